"""The bytes of the tables in a file, an archive or a folder, unpacked."""

import io
import lzma
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa

from fuserec.tables.columns import list_names

MAX_BYTES = 4 << 30  # after unpacking
ZIP = b"PK\x03\x04"
_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\x04\x22\x4d\x18": "lz4"}
_is_no_table = re.compile(r"(?i)[._]|read_?me|licen[cs]e|.*\.(md|pdf|html?|docx?)$").match


def tables_in(path: Path) -> Iterator[tuple[PurePath, io.BytesIO]]:
    """Each table's path within the folder, and its bytes, which closing frees. A file has one table."""
    if not path.is_dir():
        yield PurePath(), io.BytesIO(_unpacked(_contents(path)))
        return
    parts, size = table_files(path), 0
    if not parts:
        raise ValueError("the folder holds no tables")
    for part in parts:
        data = _unpacked(_contents(part))
        _refuse_too_large(size := size + len(data))
        yield part.relative_to(path), io.BytesIO(data)


def table_files(folder: Path) -> list[Path]:
    """The files in a folder and below it, without notes, markers such as `_SUCCESS` and empty parts."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and file.stat().st_size)
    return [file for file in files if _is_table(file.relative_to(folder))]


def _is_table(path: PurePath) -> bool:
    return not (_is_no_table(path.name) or any(name[0] in "._" for name in path.parts[:-1]))


def _unpacked(data: bytes) -> bytes:
    try:
        return _decompressed(_only_member(_decompressed(data)))
    except ValueError, MemoryError:
        raise
    except Exception as error:  # Each codec has an error of its own, and Python may be built without some.
        raise ValueError(f"the file is cut short, damaged or locked ({error})") from None


def _decompressed(data: bytes) -> bytes:
    for start, codec in _CODECS.items():
        if data.startswith(start):
            return _drained(pa.CompressedInputStream(pa.BufferReader(data), codec))
    return _drained(lzma.LZMAFile(io.BytesIO(data))) if data.startswith(b"\xfd7zXZ") else data


def _only_member(data: bytes) -> bytes:
    """The one table in a zip or tar archive. Anything else, such as a workbook, is returned as it is."""
    if data.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _refuse_too_large(sum(member.file_size for member in archive.infolist()))
            names = [name for name in archive.namelist() if not name.endswith("/")]
            if "mimetype" in names:
                raise ValueError("this is an OpenDocument file, which is not read: save it as .xlsx or CSV")
            return data if "xl/workbook.xml" in names else archive.read(_only_table(names))
    if data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return _drained(tar.extractfile(_only_table([member.name for member in tar if member.isfile()])))
    return data


def _only_table(names: list[str]) -> str:
    tables = names if len(names) == 1 else [name for name in names if _is_table(PurePath(name))]
    if len(tables) != 1:
        raise ValueError(f"the archive holds {list_names(tables or names, 5)}: unpack it, and name one table")
    return tables[0]


def _contents(path: Path) -> bytes:
    """The bytes of a file, of a pipe or, for `-`, of standard input."""
    if path == Path("-"):
        return _drained(sys.stdin.buffer)
    _refuse_too_large(path.stat().st_size)
    with path.open("rb") as file:
        return file.read() if path.is_file() else _drained(file)


def _drained(stream: Any) -> bytes:
    contents = io.BytesIO()
    while block := stream.read(1 << 24):
        _refuse_too_large(contents.tell() + len(block))
        contents.write(block)
    return contents.getvalue()


def _refuse_too_large(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the file holds over {MAX_BYTES:,} bytes, which is the limit: load it yourself")
