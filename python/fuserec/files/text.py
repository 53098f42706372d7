"""Bytes as text."""

import re
import unicodedata
import warnings

PADDING = " \t\r\n\0\u00a0\u3000\ufeff"

# What spreadsheets and databases export. Every further candidate would only add wrong guesses.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1258))),
)
_SAMPLE_BYTES = 200_000


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text in this encoding, or else in the detected one, which is named unless it is Unicode."""
    import chardet

    detected = encoding or chardet.detect(_sample(data), include_encodings=_ENCODINGS)["encoding"]
    chosen = detected or "utf-8"  # The detector takes text with many control characters for binary.
    try:
        text = composed(data.decode(chosen).removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        if detected is None:
            raise ValueError("this is neither text nor a format that is read: save it as CSV") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not {chosen} text: give `encoding`, or save it as UTF-8") from None
    except LookupError:
        raise ValueError(f"`encoding` is {chosen!r}, which is not known: try utf-8 or cp1252") from None
    is_guess = encoding is None and not chosen.lower().startswith("utf")
    if is_guess and not text.isascii() and (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)):
        advice = "if that looks wrong, give `encoding`"
        warnings.warn(f"the file was read as {chosen}, as in {word[0]!r}: {advice}", stacklevel=2)
    return text


def _sample(data: bytes) -> bytes:
    """The stretch where the first byte beyond ASCII is, since the detector judges by the start alone."""
    blocks = range(0, 0 if data.isascii() else len(data), 4096)
    start = next((at for at in blocks if not data[at : at + 4096].isascii()), 0)
    return data[start : start + _SAMPLE_BYTES]


def composed(text: str) -> str:
    """The text with each accented letter as one character, however the system stored it."""
    return unicodedata.normalize("NFC", text)
