"""The MovieLens data sets of GroupLens Research, University of Minnesota."""

import os
from pathlib import Path

from fuserec.files.movielens import MovieLens, read_release

BASE_URL = "https://files.grouplens.org/datasets/movielens/"
CHECKSUMS = {
    "100k": "md5:0e33842e24a9c977be4e0107933c0723",
    "1m": "sha256:a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    # The edition of September 2018. GroupLens may replace this file.
    "latest-small": "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
}


def load_movielens(path: str | os.PathLike[str] | None = None, version: str = "100k") -> MovieLens:
    """Reads MovieLens from a folder or zip, whose contents tell the version, or else downloads `version`.

    `version` is "100k", "1m" or "latest-small". A download is checked against a checksum, and kept in the
    user's cache folder, or in the folder that `FUSEREC_CACHE` names.

    The data comes under GroupLens's terms: for research, citing Harper and Konstan, "The MovieLens
    Datasets: History and Context" (2015).
    """
    return read_release(_download(version) if path is None else Path(path))


def _download(version: str) -> Path:
    import pooch

    key = str(version).lower().removeprefix("ml-")
    if key not in CHECKSUMS:
        raise ValueError(f"version must be one of {', '.join(CHECKSUMS)}, not {version!r}")
    name = f"ml-{key}.zip"
    cache = os.environ.get("FUSEREC_CACHE") or pooch.os_cache("fuserec")
    try:
        return Path(pooch.retrieve(BASE_URL + name, CHECKSUMS[key], fname=name, path=cache))
    except OSError as error:
        raise OSError(
            f"could not download {BASE_URL + name} ({error}): fetch it yourself, and pass its path"
        ) from error
