import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from fuserec.datasets import load_movielens, movielens

# Invented rows in each release's layout.
RELEASES = {
    "100k": {
        "u.data": b"7\t2\t4\t99\n",
        "u.user": b"7|31|F|writer|00000\n",
        "u.item": b"2|Caf\xe9, Le (1990)|01-Jan-1990||url|0|1|0|0|0|1" + b"|0" * 13 + b"\n",
    },
    "1m": {
        "ratings.dat": b"7::2::4::99\n",
        "users.dat": b"7::F::25::20::00000\n",
        "movies.dat": b"2::Caf\xe9, Le (1990)::Action|Comedy\n",
    },
    "latest-small": {
        "ratings.csv": b"userId,movieId,rating,timestamp\r\n7,2,4.0,99\r\n",
        "movies.csv": 'movieId,title,genres\r\n2,"Café, Le (1990)",Action|Comedy\r\n'.encode(),
    },
}
USERS = {"100k": [[7, 31, "F", "writer"]], "1m": [[7, "25-34", "F", "writer"]], "latest-small": None}


def write_release(root, version):
    folder = root / f"ml-{version}"
    folder.mkdir()
    for name, data in RELEASES[version].items():
        (folder / name).write_bytes(data)
    return folder, shutil.make_archive(folder, "zip", root, folder.name)


@pytest.mark.parametrize("version", RELEASES)
def test_folder_zip_and_parent(tmp_path, version):
    for path in (*write_release(tmp_path, version), tmp_path):
        ratings, users, items = load_movielens(path)
        assert ratings.to_dict("records") == [{"user": 7, "item": 2, "rating": 4, "timestamp": 99}]
        assert items.to_dict("records") == [
            {"item": 2, "title": "Café, Le (1990)", "year": 1990, "genres": "Action|Comedy"}
        ]
        assert (None if users is None else users.to_numpy().tolist()) == USERS[version]


def test_other_paths_are_refused(tmp_path):
    with pytest.raises(ValueError, match="no MovieLens"):
        load_movielens(tmp_path)
    with pytest.raises(FileNotFoundError):
        load_movielens(tmp_path / "absent")
    with pytest.raises(ValueError, match="version must be"):
        load_movielens(version="2k")


def test_download_is_checked_and_cached(tmp_path, monkeypatch):
    _, archive = write_release(tmp_path, "100k")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(movielens, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("FUSEREC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            with pytest.raises(ValueError, match="does not match"):
                load_movielens()
            assert not list((tmp_path / "cache").iterdir())
            with pytest.raises(OSError, match="could not download"):
                load_movielens(version="1m")
            digest = hashlib.sha256((tmp_path / archive).read_bytes()).hexdigest()
            monkeypatch.setitem(movielens.CHECKSUMS, "100k", digest)
            assert len(load_movielens().ratings) == 1
            (tmp_path / archive).unlink()
            assert len(load_movielens().ratings) == 1
        finally:
            server.shutdown()


def test_real_releases(data_folder):
    ratings, users, items = load_movielens(data_folder / "ml-100k/raw")
    assert (len(ratings), len(users), len(items)) == (100_000, 943, 1682)
    assert items.year.isna().sum() == 1
    ratings, users, items = load_movielens(data_folder / "formats/ml-latest-small")
    assert (len(ratings), users, len(items)) == (100_836, None, 9742)
    assert items.year.notna().mean() > 0.99
    assert [table.dropna().shape for table in load_movielens(data_folder / "formats/ml-1m")] == [(200, 4)] * 3
