"""Bytes as text."""

# Windows's Western code page is the only 8-bit one. Among several, short files are often guessed wrong.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    return str(match)
