"""Bytes as text."""

import unicodedata
from typing import Any

# In order of preference, where the bytes read equally well in several.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "cp1251", "cp932", "utf_16_le", "utf_16_be"]


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    if not readings:
        raise ValueError("this is not text in UTF-8, UTF-16 or a common Windows encoding: save it as UTF-8")
    return composed(str(min(readings, key=_doubt)))


def _doubt(reading: Any) -> tuple[bool, float, int]:
    # Valid UTF-8 is hardly ever an accident. The library's ranking, made for prose, misreads short tables.
    place = min(map(_ENCODINGS.index, reading.could_be_from_charset))
    return place > 0, reading.chaos, place


def composed(text: str) -> str:
    """The text with each accented letter as one character, however the system stored it."""
    return unicodedata.normalize("NFC", text)
