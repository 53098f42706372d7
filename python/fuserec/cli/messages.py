"""What goes to standard error."""

import re
import sys
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def one_line(text: object) -> str:
    """Users' text may hold line breaks, and codes that a terminal would obey."""
    return _CONTROLS.sub(" ", str(text)).strip()


def say(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"fuserec: warning: {_with_flags(str(message))}")


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, KeyError) and error.args:
        return _with_flags(str(error.args[0]))
    if isinstance(error, ValueError | OSError):
        return _with_flags(str(error))
    return f"{type(error).__name__}: {error} (FUSEREC_TRACEBACK=1 shows where)"


def _with_flags(message: str) -> str:
    """Spells the library's parameters as options, outside quotes: `user_col` is `--user-col`."""
    names = r"(?:user|item|rating|time|label)_col|context_cols|(?:user|item|precision)_fusion|precision_prior"
    names += r"|n_factors|n_jobs|max_iter|max_pairs|rating_range|random_state|test_size|n_groups"
    names += r"|missing_rating|rating_levels|feature_kinds"
    message = re.sub(r"`(at|validation|encoding|separator)`", r"--\1", message)
    message = message.replace("max_iter or tol", "max_iter or --tol")
    return re.sub(
        rf"(?<![^ ])(?:{names})(?![^ ,.:;])", lambda name: "--" + name[0].replace("_", "-"), message
    )
