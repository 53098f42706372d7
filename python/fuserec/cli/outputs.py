"""Checks an output path before the work that will fill it."""

import errno
import os
import tempfile
from pathlib import Path


def check_output(output: str | None, *inputs: str | list[str] | None) -> None:
    """Refuses a path that cannot be written, or that is one of the inputs."""
    if output is None or output == "-":
        return
    path = Path(output).expanduser()
    if not output or path.is_dir() or output.endswith(("/", os.sep)):
        raise ValueError(f"the output {output!r} is a folder: name a file")
    if path.exists():
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), output)
        if not path.is_file():  # a device or a pipe
            return
        names = (name for given in inputs for name in ([given] if isinstance(given, str) else given or ()))
        for source in (Path(name).expanduser() for name in names):
            if any(file.exists() and path.samefile(file) for file in _files_read(source)):
                raise ValueError(f"the output {output!r} is also an input: name another file")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, output) from None


def _files_read(source: Path) -> list[Path]:
    from fuserec.files.archives import table_files
    from fuserec.files.movielens import is_release, release_files

    if not source.is_dir():
        return [source]
    return [file for file in release_files(source) if file] if is_release(source) else table_files(source)
