"""Bytes as text."""

import json
import re
import unicodedata
import warnings
from itertools import islice

PADDING = " \t\r\n\0\u00a0\u3000\ufeff"

_SAMPLE_LINES = 5000
_FEW_CELLS = 16
# Windows extends the first three. The last is how a row of euro signs looks.
_WINDOWS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "IBM866": "windows-1252"}


def decode(data: bytes) -> str:
    try:
        return composed(data.decode(json.detect_encoding(data)))  # UTF-8, -16 or -32, marked or not
    except UnicodeDecodeError:
        pass
    try:
        return composed(data.decode(_code_page(data)))
    except UnicodeDecodeError:
        raise ValueError("this is not text in Unicode or in one code page: save it as UTF-8") from None


def _code_page(data: bytes) -> str:
    """Judged by the distinct cells beyond ASCII. If those are few, a British domain tilts it to Western."""
    from chardetng_py import detect

    lines = b"\n".join(islice((line for line in data.splitlines() if not line.isascii()), _SAMPLE_LINES))
    cells = dict.fromkeys(cell for cell in re.split(rb"[,;\t\n]", lines) if not cell.isascii())
    guesses = (detect(b"\n".join([*cells, b""]), tld=domain) for domain in (None, b"uk"))
    plain, tilted = (_WINDOWS.get(guess, guess) for guess in guesses)
    if len(cells) >= _FEW_CELLS or plain == tilted:
        return plain
    advice = "if its letters look wrong, save it as UTF-8"
    warnings.warn(f"the file was read as {tilted}, but could be {plain}: {advice}", stacklevel=2)
    return tilted


def composed(text: str) -> str:
    """The text with each accented letter as one character, however the system stored it."""
    return unicodedata.normalize("NFC", text)
