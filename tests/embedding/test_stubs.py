import subprocess
import sys
from pathlib import Path

from fuserec import _core

# What pybind11 gives every class, and a stub has no reason to name.
PYBIND11 = r"""
fuserec\._core\.[A-Z]\w+
fuserec\._core\.\w+\.__(init|getstate|setstate|index|int|members)__
"""


def test_the_stubs_match_the_extension(tmp_path):
    stubs = Path(_core.__file__).with_name("_core.pyi").read_text()
    names = [name for name in dir(_core) if not name.startswith("_")]
    assert [name for name in names if f" {name}" not in stubs and f"\n{name}:" not in stubs] == []

    (tmp_path / "allowed").write_text(PYBIND11)
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\nignore_missing_imports = True\n")
    options = ["--allowlist=allowed", "--mypy-config-file=mypy.ini", "--concise"]
    command = [sys.executable, "-m", "mypy.stubtest", "fuserec._core", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
