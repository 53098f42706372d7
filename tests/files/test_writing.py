import csv
import io
import os
import signal
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from fuserec.files import atomic_write, read_table, write_table, writing

IDS = ["=1+1", "@x", "-5", "-a", "+49", "'=b", "'c", "007", "NA", 'é, "q"', "a\nb"]
TABLE = pd.DataFrame({"user": IDS, "item": 1234567890123456789, "score": -1.25})
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


def python(code, *arguments, **options):
    start = "import os, sys\nfrom fuserec.files import atomic_write\n"
    return subprocess.run([sys.executable, "-c", start + code, *arguments], check=False, **options)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet", "XLSX"])
def test_ids_read_back_the_same(tmp_path, suffix):
    write_table(TABLE, tmp_path / f"out.{suffix}")
    assert read_table(tmp_path / f"out.{suffix}").astype(str).equals(TABLE.astype(str))


def test_text_cannot_run_as_a_formula(tmp_path, capsys):
    table = pd.DataFrame({"=name": ["=1+1", " =2", "-5", -6, "a\r=3", None], "score": -1.25})
    write_table(table, None)
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out, newline="")))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "' =2", "-5", "-6", "a\n=3", ""]
    assert rows[1][1] == "-1.25"
    write_table(table, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (-1.25, "n")]


def test_numbers_keep_every_digit_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_BLOCK_ROWS", 2)
    table = pd.DataFrame({"x": [0.1 + 0.2, -1e-300, None, float("inf"), 3.0], "known": [True] * 4 + [False]})
    write_table(table, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", engine="pyarrow").equals(table)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    return path


def test_an_interrupt_leaves_only_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), atomic_write(old) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix
def test_a_kill_leaves_the_old_file(old):
    code = "with atomic_write(sys.argv[1]) as f: f.write(b'new'); f.flush(); os.kill(os.getpid(), 9)"
    assert python(code, old).returncode == -signal.SIGKILL
    assert old.read_text() == "old"


@posix
def test_running_out_of_room_leaves_only_the_old_file(old):
    code = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))\n"
    code += "with atomic_write(sys.argv[1]) as f: f.write(b'x' * 200)"
    assert f"File too large: '{old}'" in python(code, old, capture_output=True, text=True).stderr
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix
def test_links_and_permissions_stay(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old.name)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix
def test_standard_output_is_written_in_place(old):
    with old.open("a") as log:
        python("print(1)\nwith atomic_write('/dev/stdout') as f: f.write(b'2')\nprint(3)", stdout=log)
    assert old.read_text() == "old1\n23\n"


def test_errors_name_the_target(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent.out\.csv'"):
        write_table(TABLE, tmp_path / "absent" / "out.csv")


@posix
@pytest.mark.parametrize("n_rows", [1, 5000])
def test_a_workbook_that_runs_out_of_room_fails_once(tmp_path, n_rows):
    code = "import pandas, resource; from fuserec.files import write_table\n"
    code += "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))\n"
    code += f"try: write_table(pandas.DataFrame({{'x': range({n_rows})}}), sys.argv[1])\n"
    code += "except OSError as error: print(error.strerror)"
    done = python(code, tmp_path / "new.xlsx", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("File too large\n", "")
