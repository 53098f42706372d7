"""Two C++ types of one name compile without a word, and the linker then gives one the other's destructor."""

import re
from collections import Counter
from pathlib import Path

CPP = Path(__file__).parents[2] / "cpp"
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$.*?^\}  // namespace$", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(
    r"^(?:class|struct|enum class) (?:FUSEREC_API |alignas\(\w+\) )?(\w+)(?: : .*)? \{", re.MULTILINE
)


def test_no_type_is_defined_twice():
    files = [path for part in ("include", "src", "bindings") for path in (CPP / part).rglob("*.*")]
    texts = (UNNAMED_NAMESPACE.sub("", path.read_text(encoding="utf-8")) for path in files)
    counts = Counter(name for text in texts for name in DEFINITION.findall(text))
    assert counts["Model"] == counts["Execution"] == 1
    assert [name for name, n in counts.items() if n > 1] == []
