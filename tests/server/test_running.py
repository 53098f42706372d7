"""The token, and a model file that changes under the server."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fuserec.server.running import resolve

TOKEN = {"Authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def path(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("replaced") / "model.fuserec")
    return path


@pytest.fixture(scope="module")
def client(serving, path):
    with serving(path, token="sesame") as client:
        yield client


def test_only_loopback_goes_without_a_token():
    assert resolve("127.0.0.1", 0, None)[1] == ("127.0.0.1", 0)
    assert resolve("0.0.0.0", 0, "sesame")[1] == ("0.0.0.0", 0)  # Nothing listens here.
    with pytest.raises(ValueError, match="set FUSEREC_TOKEN"):
        resolve("0.0.0.0", 0, None)


def test_every_request_needs_the_token(client):
    for route in ("/health", "/recommend?user=1", "/similar?item=1"):
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "sesame"}):
            assert client.get(route, headers=headers).status_code == 401
        assert client.get(route, headers=TOKEN).status_code == 200
    assert client.post("/predict", json={"pairs": []}).status_code == 401


def test_a_new_file_is_taken_up_and_a_bad_one_is_not_and_no_request_fails(client, model, path, wait_for):
    def ask():
        return client.get("/recommend?user=ann", headers=TOKEN).raise_for_status().text

    def keep_asking():
        answers = {ask()}
        while len(answers) < 3 and not done.wait(0.005):
            answers.add(ask())
        return answers

    def health():
        return client.get("/health", headers=TOKEN).json()

    old, done = ask(), threading.Event()
    updated = pickle.loads(pickle.dumps(model)).update([("ann", 1, 5), ("ann", 2, 1)])
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            path.write_bytes(path.read_bytes()[:-100])
            wait_for(lambda: health()["reload_error"])
            assert ask() == old
            updated.save(path)
            wait_for(lambda: health()["model"]["users"] == 121 and not health()["reload_error"])
            new = ask()
            path.unlink()
            wait_for(lambda: health()["reload_error"])
        finally:
            done.set()
    assert old != new == ask() and asking.result() <= {old, new}
    assert list(path.parent.iterdir()) == []
