"""A real server answers as the estimator does, and refuses what it should."""

import fuserec
import pandas as pd
import pytest

PAIR = {"user": "1", "item": "2"}


@pytest.fixture(scope="module")
def client(serving, model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("served") / "model.fuserec")
    with serving(path) as client:
        yield client


def assert_same_rows(answer, table):
    ids = table.columns.intersection(["user", "item", "similar_item", "because"])
    expected = table.astype(dict.fromkeys(ids, "string")).astype(object)
    assert answer["items"] == expected.where(expected.notna(), None).to_dict("records")


def test_lists_and_similar_items_are_those_of_the_estimator(client, model):
    answer = client.get("/recommend?user=7&n=3&reasons=true").json()
    assert_same_rows(answer, model.recommend(7, 3, reasons=True))
    assert answer["unknown_users"] == [] and answer["items"][0]["user"] == "7"
    assert_same_rows(client.get("/similar?item=5").json(), model.similar_items(5))
    assert_same_rows(client.get("/recommend?user=7&n=60").json(), model.recommend(7, 60))
    arguments = {
        "users": ["guest", 7],
        "history": [{"user": "guest", "item": "3", "rating": 5}],
        "events": [["guest", 4]],
        "candidates": ["1", "2", 3, "launch"],
        "exclude": ["2"],
        "diversity": 0.5,
        "at": "2024-12-24",
    }
    answer = client.post("/recommend", json=arguments).json()
    assert_same_rows(answer, model.recommend(**arguments))
    assert (answer["unknown_users"], answer["unknown_items"]) == (["guest"], ["launch"])


def test_predictions_keep_ids_as_text_and_mark_unknown_ones(client, model):
    pairs = [PAIR, {"user": "001", "item": 2}, {"user": 1, "item": "NA"}]
    mean, std = model.predict(pd.DataFrame(pairs), return_std=True)
    expected = {"predictions": [*mean], "std": [*std], "unknown_users": ["001"], "unknown_items": ["NA"]}
    assert client.post("/predict", json={"pairs": pairs}).json() == expected
    assert client.get("/recommend?user=007").json()["unknown_users"] == ["007"]
    assert client.post("/predict", json={"pairs": []}).json()["predictions"] == []


def test_health_has_the_version_size_and_age(client, model):
    health = client.get("/health").json()
    assert health["version"] == fuserec.__version__ and 0 <= health["model"]["age_seconds"] < 600
    assert (health["model"]["users"], health["model"]["ratings"]) == (120, model.summary_.n_ratings)


def test_bad_requests_name_their_cause(client):
    def post(path, **body):
        return client.post(path, json=body)

    for response, status, cause in [
        (client.get("/recommend"), 422, "user: Field required"),
        (client.get("/recommend?user="), 422, "user id is missing"),
        (client.get("/recommend?user=1&user=2"), 422, "twice"),
        (client.get("/recommend?user=1&n=1001"), 422, "n: Input should be less than or equal to 1000"),
        (client.get("/recommend?user=1&count=3"), 422, "count: Extra"),
        (client.get("/recommend?user=1&diversity=2"), 422, "diversity"),
        (client.get("/similar?item=nothing"), 404, "'nothing'"),
        (client.post("/predict", content=b'{"pairs": ['), 422, "Invalid JSON"),
        (client.post("/predict", content=b" " * 1_000_001), 413, "1,000,000 bytes"),
        (client.post("/predict", content=iter([b" " * 600_000] * 2)), 413, "1,000,000 bytes"),
        (post("/recommend"), 422, "users: Field required"),
        (post("/recommend", users=[*range(101)]), 422, "at most 100"),
        (post("/recommend", user=1, history=[[1, 2, 3]] * 10_001), 422, "history: List should have at most"),
        (post("/recommend", users=[*range(11)], n=1000), 422, "users times n"),
        (post("/recommend", user=1, history=[{f"c{k}": 1} for k in range(500)]), 422, "200,000 cells"),
        (post("/recommend", user=1, exclude=[1, [1, 2]]), 422, "exclude: its rows must all have one form"),
        (post("/recommend", user=1, history=[PAIR | {"rating": "fine!"}]), 422, "fine!"),
        (post("/recommend", user=1, context={"day": "Monday"}), 422, "'day' is not a context column"),
        (post("/predict", pairs=[{"user": 1}]), 422, "item"),
        (
            post("/predict", pairs=[{"user": {"id": 1}, "item": [2]}]),
            422,
            "pairs: Input should be a valid string",
        ),
        (client.get("/health", headers={"Host": "shop.example"}), 403, "FUSEREC_TOKEN"),
        (client.delete("/recommend"), 405, "Not Allowed"),
    ]:
        assert response.status_code == status and cause in response.json()["detail"], response.text
