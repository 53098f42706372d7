"""How the shards of one fit on Dask exchange their sums: through an actor beside each of them.

Exchanges are numbered by the order of the calls, which is the same in all shards. A large array is cut into
a slice per shard. Each mailbox adds up one slice, in the shards' order, so the result does not depend on who
arrives first. A worker sends less than twice the array's size, however many shards there are.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FEWEST_BYTES_TO_CUT = 1 << 16
MOST_BYTES_AT_ONCE = 1 << 24


class Mailbox:
    """A Dask actor. Its methods are coroutines, so that they run in the worker's event loop and can wait."""

    def __init__(self, n_shards: int, task: Array) -> None:
        self._n_shards, self._tasks, self._is_closed = n_shards, [task], False
        self._open: dict[int, tuple[dict[int, Array | None], asyncio.Future[Array]]] = {}

    async def pop_task(self) -> Array:
        await self.require_open()
        if not self._tasks:
            raise ConnectionError("a shard cannot start again by itself, as the others have gone on")
        return self._tasks.pop()

    async def add(self, number: int, shard: int, part: Array | None) -> Array:
        """The sum of the parts that are not None, once every shard has given one."""
        await self.require_open()
        parts, total = self._open.setdefault(number, ({}, asyncio.get_running_loop().create_future()))
        parts[shard] = part
        if len(parts) == self._n_shards:
            del self._open[number]
            first, *rest = (given for _, given in sorted(parts.items()) if given is not None)
            total.set_result(sum(rest, first))
        return await total

    async def require_open(self) -> None:
        if self._is_closed:
            raise ConnectionError("the fit was stopped")

    async def close(self) -> None:
        self._is_closed = True
        while self._open:
            self._open.popitem()[1][1].set_exception(ConnectionError("the fit was stopped"))


class Peers:
    """One shard's end of the exchanges. cpp/src/support/shards.h says how the core calls it."""

    def __init__(self, index: int, mailboxes: list[Any]) -> None:
        self.index, self.size = index, len(mailboxes)
        self._mailboxes, self._n_exchanges = mailboxes, 0

    def fetch_task(self) -> Array:
        return self._answer(self._mailboxes[self.index].pop_task())

    def add(self, values: Array) -> None:
        self._exchange(values, is_sender=True)

    def broadcast(self, values: Array, sender: int) -> None:
        self._exchange(values, is_sender=sender == self.index)

    def _exchange(self, values: Array, is_sender: bool) -> None:
        for slices in self._rounds(values):
            self._n_exchanges += 1
            # Dask may hold on to what it sends, and the core's memory may be gone by then.
            answers = [
                mailbox.add(self._n_exchanges, self.index, part.copy() if is_sender else None)
                for mailbox, part in zip(self._mailboxes, slices, strict=False)
            ]
            for part, answer in zip(slices, answers, strict=True):
                part[:] = self._answer(answer)

    def _rounds(self, values: Array) -> Iterator[list[Array]]:
        for piece in np.array_split(values, 1 + values.nbytes // MOST_BYTES_AT_ONCE):
            yield np.array_split(piece, self.size if piece.nbytes >= FEWEST_BYTES_TO_CUT else 1)

    def _answer(self, pending: Any) -> Array:
        """A lost worker may never answer, but the client then closes this shard's own mailbox."""
        while True:
            with suppress(TimeoutError):
                return pending.result(timeout=2)
            if pending.done():
                return pending.result()
            self._mailboxes[self.index].require_open().result()
