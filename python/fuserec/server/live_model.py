"""The model that a file holds now, or else the last good one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fuserec.fitting.summary import sizes_of
from fuserec.persistence.model_file import load
from fuserec.queries import Queries

SECONDS_BETWEEN_LOOKS = 0.25


@dataclass(frozen=True)
class Served:
    model: Queries
    sizes: dict[str, int]
    saved_at: float  # In seconds since 1970.


class LiveModel:
    """A request reads `served` once, and so is answered by one model from start to end."""

    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self._path, self._say = path, say
        self._seen = self._signature()
        self.served = self._load()
        self.error: str | None = None  # Why the file is not the model that is served.

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(SECONDS_BETWEEN_LOOKS):
                self.refresh()

        thread = threading.Thread(target=watch, name="model file")
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def refresh(self) -> None:
        # The signature is taken first, so a file that changes while it is read is read again.
        seen, self._seen = self._seen, self._signature()
        if self._seen == seen:
            return
        try:
            self.served, self.error = self._load(), None
        except Exception as error:  # Whatever is wrong with the file, the old model still works.
            self.error = str(error) or type(error).__name__
            self._say(f"Keeping the old model: {self.error}")
        else:
            self._say(f"Took up the new {self._path}.")

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _load(self) -> Served:
        saved_at = self._path.stat().st_mtime
        fitted, _ = load(self._path)
        # The first list fills the model's caches, which no request should wait for.
        Queries(fitted, n_jobs=None).recommend(fitted.codebook.users.ids.take(0))
        return Served(Queries(fitted, n_jobs=1), sizes_of(fitted), saved_at)
