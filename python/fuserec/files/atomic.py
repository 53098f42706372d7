"""Writing a file so that it is either the old one or the whole new one."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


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
        if error.errno and (error.filename is None or str(error.filename).endswith(".partial")):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    try:
        old = path.stat()
    except FileNotFoundError:
        return _replacing(path.resolve(), None)
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        with suppress(OSError):  # the descriptor may be closed
            if os.path.samestat(old, os.fstat(descriptor)):
                stream.flush()
                return os.fdopen(os.dup(descriptor), "wb")
    if not stat.S_ISREG(old.st_mode) or path.parent == Path("/dev/fd"):
        return path.open("ab")
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    return _replacing(path.resolve(), stat.S_IMODE(old.st_mode))


@contextmanager
def _replacing(target: Path, mode: int | None) -> Iterator[BinaryIO]:
    partial = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if mode is not None:
                partial.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
