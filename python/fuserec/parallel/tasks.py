"""Runs tasks through joblib, and sends what they have in common to each worker once.

Left to itself, joblib pickles an argument again for every task, unless it is a bare array or table.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from threading import Lock
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from joblib import Parallel, delayed, wrap_non_picklable_objects
from joblib.parallel import get_active_backend
from numpy.typing import NDArray

_latest: dict[UUID, Any] = {}  # on a worker: what the latest call shares
_opening = Lock()


def run_in_parallel[Result](
    work: Callable[..., Result], tasks: Iterable[Any], shared: tuple[Any, ...], n_jobs: int | None
) -> Iterator[Result]:
    """`work(task, *shared)` for each task, in order. `work` must not change what is shared."""
    parcel, backend = _Parcel(uuid4(), shared), get_active_backend()[0]
    if hasattr(backend, "client"):
        return _run_on_dask(backend, work, list(tasks), parcel)
    pool = Parallel(n_jobs, return_as="generator" if backend.supports_return_generator else "list")
    return iter(pool(delayed(_run)(work, task, parcel) for task in tasks))


def _run_on_dask[Result](
    backend: Any, work: Callable[..., Result], tasks: list[Any], parcel: _Parcel
) -> Iterator[Result]:
    """Hands all tasks to the scheduler at once, so that a cluster that scales sees how much work there is.

    joblib sizes a call by the workers that are present at its start, and with one it stays on the client.
    """
    backend.effective_n_jobs(-1)  # This asks for a first worker, and waits for it.
    client = backend.client
    # On one worker alone, the parcel would draw most of the tasks to that worker.
    sent = client.scatter(parcel, broadcast=True, hash=False)
    futures = client.map(partial(_run, work), tasks, parcel=sent, **{"pure": False, **backend.submit_kwargs})
    try:
        with backend.retrieval_context():
            yield from (future.result() for future in futures)
    finally:
        client.cancel([*futures, sent])


def _run[Result](work: Callable[..., Result], task: Any, parcel: _Parcel) -> Result:
    return work(task, *parcel.contents())


class _Parcel:
    """Is pickled once, if ever. The bytes travel as an array, which local processes map from one file."""

    def __init__(
        self, key: UUID, contents: tuple[Any, ...] | None, packed: NDArray[np.uint8] | None = None
    ) -> None:
        self._key, self._contents, self._packed = key, contents, packed

    def __reduce__(self) -> tuple[Any, ...]:
        if self._packed is None:
            wrapped = wrap_non_picklable_objects(self._contents, keep_wrapper=False)
            self._packed = np.frombuffer(pickle.dumps(wrapped), np.uint8)
        return _Parcel, (self._key, None, self._packed)

    def contents(self) -> Any:
        if self._contents is not None or self._packed is None:
            return self._contents
        with _opening:
            if self._key not in _latest:
                _latest.clear()
                _latest[self._key] = pickle.loads(self._packed.data)
            self._contents = _latest[self._key]
        return self._contents
