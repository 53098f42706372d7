"""MovieLens's own files, which have no header and code their features."""

import re
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fuserec.files.delimited import text_grid
from fuserec.files.text import decode
from fuserec.tables.columns import USUAL_NAMES, find_column

_GENRES_100K = (
    "Action|Adventure|Animation|Children's|Comedy|Crime|Documentary|Drama|Fantasy|Film-Noir|Horror|Musical|"
    "Mystery|Romance|Sci-Fi|Thriller|War|Western"
)
_OCCUPATIONS_1M = (
    "other|academic/educator|artist|clerical/admin|college/grad student|customer service|doctor/health care|"
    "executive/managerial|farmer|homemaker|K-12 student|lawyer|programmer|retired|sales/marketing|scientist|"
    "self-employed|technician/engineer|tradesman/craftsman|unemployed|writer"
)
_AGES_1M = {1: "Under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-49", 50: "50-55", 56: "56+"}
_RATINGS_HEADER, _MOVIES_HEADER = ("user", "item", "rating", "time"), ("item", "label", "genres")

# The files of each kind of release: ratings, users, items.
_RELEASES = (
    ("u.data", "u.user", "u.item"),
    ("ratings.dat", "users.dat", "movies.dat"),
    ("ratings.csv", None, "movies.csv"),
)


class MovieLens(NamedTuple):
    ratings: pd.DataFrame  # user, item, rating, timestamp
    users: pd.DataFrame | None  # user, age, gender, occupation; None where the release has none
    items: pd.DataFrame | None  # item, title, year, genres


def is_release(path: Path) -> bool:
    """Whether the path is a folder or zip with the files of a MovieLens release."""
    if path.is_file() and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return bool(_releases_under(zipfile.Path(archive)))
    return path.is_dir() and bool(_releases_under(path))


def read_release(path: Path) -> MovieLens:
    """Reads a release from its folder or zip, or from a folder that holds its folder."""
    path = path.expanduser()
    if path.is_dir():
        return _read_folder(path)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_folder(zipfile.Path(archive))
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is neither a folder nor a whole zip file: {error}") from None


def parse_features(text: str) -> pd.DataFrame | None:
    """The table of a MovieLens file of users or movies, or None if the text is no such file."""
    for first_line, parse in _FEATURE_FILES.items():
        if re.match(first_line + r"\s*$", text[:1000], re.MULTILINE):
            return parse(text)
    return None


def release_files(root: Any) -> list[Any]:
    """The files of ratings, users and items in a folder or zip. The last two may be None."""
    found = _releases_under(root)
    if len(found) != 1:
        raise ValueError(
            f"{root} holds {len(found) or 'no'} MovieLens releases: expected one u.data, ratings.dat, "
            "or ratings.csv with movies.csv"
        )
    return found[0]


def _read_folder(root: Any) -> MovieLens:
    ratings, users, items = release_files(root)
    release = MovieLens(_ratings(ratings.read_bytes()), _features(users), _features(items))
    # MovieLens numbers its ids. Its imitators may pad them with zeros, and then they stay text.
    for side, features in (("user", release.users), ("item", release.items)):
        tables = [release.ratings] if features is None else [release.ratings, features]
        if not any(table[side].str.contains(r"^0.|\D").any() for table in tables):
            for table in tables:
                table[side] = table[side].astype("int64[pyarrow]").astype("int64")
    return release


def _releases_under(root: Any) -> list[list[Any]]:
    return _releases_in(root) or [r for f in root.iterdir() if f.is_dir() for r in _releases_in(f)]


def _releases_in(folder: Any) -> list[list[Any]]:
    present = {entry.name: entry for entry in folder.iterdir()}
    return [
        [present.get(name) for name in names]
        for names in _RELEASES
        if names[0] in present and (names[0] != "ratings.csv" or names[2] in present)
    ][:1]


def _ratings(data: bytes) -> pd.DataFrame:
    text = decode(data, "utf-8")
    start = 0 if text[:1].isdigit() else _header(text[:200], _RATINGS_HEADER)
    ratings = _split(text, None, ["user", "item", "rating", "timestamp"]).iloc[start:]
    numbers = ratings.astype({"rating": "float64[pyarrow]", "timestamp": "int64[pyarrow]"})
    return numbers.astype({"rating": "float64", "timestamp": "int64"}).reset_index(drop=True)


def _header(start: str, roles: tuple[str, ...]) -> int:
    """The first row of data. Columns are taken by position, so another table of that name must not pass."""
    found = start.partition("\n")[0]
    names = found.split(",")
    if len(names) != len(roles) or any(
        find_column([name], role, *USUAL_NAMES.get(role, ())) is None
        for name, role in zip(names, roles, strict=True)
    ):
        raise ValueError(
            f"this is no MovieLens release, which would have the columns {', '.join(roles)} where this has "
            f"{found.strip()!r}: name the file of ratings, and give the features apart"
        )
    return 1


def _features(file: Any) -> pd.DataFrame | None:
    if file is None:
        return None
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The old releases are Latin-1.
        text = decode(file.read_bytes())
    if file.name == "movies.csv":
        start = _header(text[:200], _MOVIES_HEADER)
        return _with_year(_split(text, ",", ["item", "title", "genres"]).iloc[start:].reset_index(drop=True))
    table = parse_features(text)
    if table is None:
        raise ValueError(f"{file} is not laid out as MovieLens's {file.name}")
    return table


def _split(text: str, separator: str | None, names: list[str]) -> pd.DataFrame:
    grid = text_grid(text, separator, lambda _: False)[0]
    if grid.shape[1] != len(names):
        raise ValueError(f"a MovieLens file with {', '.join(names[:5])} cannot have {grid.shape[1]} columns")
    grid = grid.set_axis(names, axis=1).replace("", None)
    return grid.dropna(how="all").reset_index(drop=True)


def _year(texts: pd.Series, pattern: str) -> pd.Series:
    return texts.astype("string").str.extract(pattern, expand=False).astype("float64")


def _with_year(movies: pd.DataFrame) -> pd.DataFrame:
    year = _year(movies["title"], r".*\((\d{4})[^()]*\)")
    genres = movies["genres"].mask(movies["genres"] == "(no genres listed)")
    return movies[["item", "title"]].assign(year=year, genres=genres)


def _users_100k(text: str) -> pd.DataFrame:
    return (
        _split(text, "|", ["user", "age", "gender", "occupation", "zip"])
        .drop(columns="zip")
        .astype({"age": "int64"})
    )


def _items_100k(text: str) -> pd.DataFrame:
    genres = _GENRES_100K.split("|")
    movies = _split(text, "|", ["item", "title", "released", "video", "url", "unknown", *genres])
    listed = ["|".join(np.array(genres)[flags]) or None for flags in movies[genres].to_numpy() == "1"]
    return movies[["item", "title"]].assign(
        year=_year(movies["released"], r"(\d{4})"), genres=pd.Series(listed)
    )


def _users_1m(text: str) -> pd.DataFrame:
    users = _split(text, "::", ["user", "gender", "age", "occupation", "zip"])
    occupation = users["occupation"].astype(int).map(dict(enumerate(_OCCUPATIONS_1M.split("|"))))
    return users[["user"]].assign(
        age=users["age"].astype(int).map(_AGES_1M), gender=users["gender"], occupation=occupation
    )


def _items_1m(text: str) -> pd.DataFrame:
    return _with_year(_split(text, "::", ["item", "title", "genres"]))


_FEATURE_FILES: dict[str, Callable[[str], pd.DataFrame]] = {
    r"\d+\|\d+\|[MF]\|[a-z]+\|\w+": _users_100k,
    r"\d+(\|[^|\n]*){4}(\|[01]){19}": _items_100k,
    r"\d+::[MF]::\d+::\d+::[\d-]+": _users_1m,
    r"\d+::.*\(\d{4}\)::[^:\n]*": _items_1m,
}
