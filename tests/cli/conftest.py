import io
from dataclasses import dataclass

import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.cli import main
from fuserec.datasets import make_films


@dataclass
class Result:
    code: int
    out: str
    err: str

    def table(self, **settings):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), **settings)

    def error(self, code=1):
        """The one line that says what went wrong."""
        assert (self.code, self.out) == (code, "")
        assert self.err.count("fuserec: error: ") == 1 and "Traceback" not in self.err
        assert self.err.splitlines()[-1].startswith("fuserec: error: ")
        return self.err.splitlines()[-1]


@pytest.fixture
def run(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def films():
    return make_films(120)


@pytest.fixture(scope="session")
def files(films, tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    for name, table in films._asdict().items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def fitted(films):
    return FusedRecommender().fit(films.ratings, user_features=films.users, item_features=films.items)


@pytest.fixture(scope="session")
def saved(files):
    """The same model as `fitted`, made by the command line."""
    features = [f"--{name}={files / name}.csv" for name in ("users", "items")]
    assert main(["fit", str(files / "ratings.csv"), *features, "-o", str(files / "films.fuserec")]) == 0
    return files / "films.fuserec"
