"""Writing a file so that it is either the old one or the whole new one."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fuserec import _core


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Opens a binary file that takes the place of `path` only once the block has ended without error.

    A symbolic link is followed, and the file keeps its permissions. Devices, pipes and this process's own
    output, such as /dev/stdout, are written directly.
    """
    try:
        with _opened(Path(path).expanduser()) as file:
            yield file
    except OSError as error:
        if error.errno and error.filename is None:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        with suppress(OSError):  # the file may be new, or the descriptor closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                stream.flush()
                return os.fdopen(os.dup(descriptor), "wb")
    return _replacing(path)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    replacement = _core.AtomicFile(path)
    try:
        with os.fdopen(os.dup(replacement.fileno()), "wb") as file:
            yield file
        replacement.commit()
    finally:
        replacement.discard()
