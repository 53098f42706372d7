"""One fit over the workers of a Dask cluster. docs/cluster.md describes it."""

import time
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import distributed

from fuserec import _core
from fuserec.fitting.trials import OnProgress
from fuserec.parallel.peers import Array, Mailbox, Peers

MOST_ATTEMPTS = 6
# The ways in which the loss of a worker reaches the client. Dask reports a lost actor as a RuntimeError.
LOSSES = (OSError, RuntimeError, CancelledError, distributed.KilledWorker)


def fit_on_workers(
    client: distributed.Client,
    data: _core.Data,
    options: _core.Options,
    threads: int,
    on_progress: OnProgress,
) -> _core.Model:
    """There is a shard per worker that is present at the start. `threads` is 0 for as many as each has."""
    fit, most_shards = _core.ShardedFit(data, options), len(_workers(client))
    while n_shards := fit.next_stage(most_shards, threads, on_progress):
        # The shards stay the same when workers are lost, so a second attempt has the same result.
        for attempt in range(1, MOST_ATTEMPTS + 1):
            try:
                _run_stage(client, fit, n_shards, threads)
                break
            except LOSSES as error:
                if attempt == MOST_ATTEMPTS:
                    advice = "if they ran out of memory, give the cluster more of them"
                    raise RuntimeError(f"the fit lost a worker {attempt} times: {advice}") from error
                time.sleep(attempt)  # The scheduler may not have noticed yet.
    return fit.model()


def _workers(client: distributed.Client) -> list[str]:
    client.submit(int, pure=False).result()  # A cluster that scales down to nothing starts a worker for this.
    return sorted(client.nthreads())


def _run_stage(client: distributed.Client, fit: _core.ShardedFit, n_shards: int, threads: int) -> None:
    workers = _workers(client)
    hosts = [workers[shard % len(workers)] for shard in range(n_shards)]
    mailboxes: list[distributed.Future] = []
    results: list[distributed.Future] = []
    try:
        for shard, host in enumerate(hosts):
            task = client.scatter(fit.task(shard), workers=[host], hash=False, timeout=5)
            mailboxes.append(client.submit(Mailbox, n_shards, task, actor=True, workers=[host], pure=False))
            del task
        _wait(client, mailboxes, hosts)
        for shard, host in enumerate(hosts):
            results.append(client.submit(_run_shard, shard, mailboxes, threads, workers=[host], pure=False))
        _wait(client, results, hosts)
        for shard, result in enumerate(results):
            _wait(client, [result], hosts)
            fit.take(shard, result.result())
    finally:
        _close(client, mailboxes, hosts)
        client.cancel([*results, *mailboxes])


def _wait(client: distributed.Client, futures: list[distributed.Future], hosts: list[str]) -> None:
    """Raises the first error. Dask alone would wait for ever for a lost worker to which a task is tied."""
    while pending := [future for future in futures if future.status != "finished"]:
        ended = [future for future in pending if future.done()]
        # A loss comes first, as Dask may report it to the other shards as a plain RuntimeError.
        if not set(hosts) <= set(client.nthreads()):
            raise ConnectionError("a worker was lost")
        for future in ended:
            future.result()
        with suppress(TimeoutError):
            distributed.wait(pending, timeout=1, return_when="FIRST_COMPLETED")


def _close(client: distributed.Client, mailboxes: list[distributed.Future], hosts: list[str]) -> None:
    """This ends the shards that are still running, which Dask cannot do."""
    present = client.nthreads()
    for mailbox, host in zip(mailboxes, hosts, strict=False):
        if host in present and mailbox.status == "finished":
            with suppress(*LOSSES):
                mailbox.result(timeout=5).close().result(timeout=5)


def _run_shard(index: int, mailboxes: list[Any], threads: int) -> Array:
    distributed.secede()  # All shards must run at once, also if a worker has more of them than threads.
    return _core.run_shard(Peers(index, mailboxes), threads or distributed.get_worker().state.nthreads)
