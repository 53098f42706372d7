"""Bytes as text."""

import math
import re
import unicodedata
from typing import Any

PADDING = " \t\r\n\0\u00a0\u3000\ufeff"

# In order of preference, where the bytes can be read in several.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "cp1251", "cp932", "utf_16_le", "utf_16_be"]
_CYRILLIC, _JAPANESE = "\u0401\u0406\u0410-\u0451\u0454\u0456\u0457", "\u3041-\u30ff\u4e00-\u9fff"
_WORDS = {
    encoding: re.compile(rf"(?<![A-Za-z{letters}])[{letters}]{{{shortest},}}+(?![A-Za-z])")
    for encoding, letters, shortest in (("cp1251", _CYRILLIC, 3), ("cp932", _JAPANESE, 2))
}


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise ValueError("this is not text in UTF-8, UTF-16 or a common Windows encoding: save it as UTF-8")
    return composed(str(min(readings, key=_doubt)))


def _doubt(reading: Any) -> tuple[bool, bool, float, int]:
    """Ranks the valid readings. The library's own ranking is made for prose, and garbles tables of names.

    Valid UTF-8 is hardly ever an accident. Nor are whole Cyrillic or Japanese words: read in those encodings,
    Western text gives stray letters inside Latin words.
    """
    place, text = min(map(_ENCODINGS.index, reading.could_be_from_charset)), str(reading)
    in_words = 0.0
    if words := _WORDS.get(_ENCODINGS[place]):
        n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        in_words = sum(map(len, words.findall(text))) / max(n_beyond_ascii, 1)
    start = text[:1000]
    misaligned = start.count("\0") > len(start) / 5 or not start.encode("ascii", "ignore")  # as UTF-16 can be
    return misaligned, place > 0, -in_words if in_words > 0.5 else 0, place


def composed(text: str) -> str:
    """The text with each accented letter as one character, however the system stored it."""
    return unicodedata.normalize("NFC", text)
