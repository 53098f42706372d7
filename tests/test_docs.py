"""Runs the examples of README.md and docs/.

A page's blocks run in order, in one namespace and one folder of generated data. Of shell blocks, only the
lines that call fuserec or printf are run: the others install and build. `<!-- not run: reason -->` on the
line before a block leaves it out.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fuserec.cli import COMMANDS, build_parser, main
from fuserec.datasets import make_films

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
REAL_DATA = {"ml-latest-small": "formats/ml-latest-small", "ml-100k": "ml-100k/raw"}


def examples(page):
    """The language and the code of each block that should run."""
    found = []
    for skipped, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python" and not skipped:
            found.append(("python", code))
        elif language in ("sh", "bash", "shell", "console") and not skipped:
            lines = (line.removeprefix("$ ") for line in code.replace("\\\n", " ").splitlines())
            found += [("sh", line) for line in lines if line.startswith(("fuserec ", "printf "))]
    return found


def write_data(folder):
    ratings, users, items = make_films(250)
    ratings["companion"] = np.where(ratings["timestamp"] % 2, "family", "alone")
    tables = {"ratings": ratings, "users": users, "items": items, "movies": items}
    for name, table in (tables | {"pairs": ratings[["user", "item"]].head(20)}).items():
        table.to_csv(folder / f"{name}.csv", index=False)


def run_line(line):
    """A plain call of fuserec runs in this process, which spares starting Python."""
    if line.startswith("fuserec ") and not re.search(r"[|<>$&;]", line):
        try:
            return main(shlex.split(line, comments=True)[1:])
        except SystemExit as stop:
            return stop.code
    prelude = f'fuserec() {{ {shlex.quote(sys.executable)} -m fuserec "$@"; }}; '
    return subprocess.run(["bash", "-c", prelude + line], check=False).returncode


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, request, tmp_path, monkeypatch):
    blocks, namespace = examples(page), {"__name__": "__main__"}
    write_data(tmp_path)
    for name, source in REAL_DATA.items():
        if any(name in code for _, code in blocks):
            (tmp_path / name).symlink_to(request.getfixturevalue("data_folder").resolve() / source)
    monkeypatch.chdir(tmp_path)
    for language, code in blocks:
        if language == "python":
            exec(compile(code, os.fspath(page), "exec"), namespace)
        else:
            assert run_line(code) == 0, code


def test_the_manual_names_every_command_and_only_real_options():
    text = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert [command for command in COMMANDS if f"fuserec {command}" not in text] == []
    parsers = next(action.choices for action in build_parser()._actions if action.dest == "command")
    helps = " ".join(parser.format_help() for parser in parsers.values())
    flags = r"(?<![\w!-])--[a-z][a-z-]*"
    assert set(re.findall(flags, text)) - set(re.findall(flags, helps)) <= {"--version"}
