"""The shop of docs/shop.md, from its first file to its first night."""

import re
import shlex
from pathlib import Path

import fuserec
from fuserec.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "shop.md").read_text(encoding="utf-8")


def commands(program):
    return [shlex.split(line)[1:] for line in PAGE.splitlines() if line.startswith(f"{program} ")]


def ask_everything(client):
    """The page's requests go to the test's own server, whatever port the page names."""
    answers = []
    for url, *body in commands("curl"):
        path = url.removeprefix("http://127.0.0.1:8000")
        assert path.startswith("/")
        response = client.post(path, content=body[1]) if body else client.get(path)
        answers.append(response.raise_for_status().json()["items"])
    return answers


def test_the_shop_is_fitted_served_and_updated(serving, wait_for, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    fit, (_, path, *_), update = commands("fuserec")
    assert main(fit) == 0
    with serving(path) as client:
        before, n_events = ask_everything(client), client.get("/health").json()["model"]["events"]
        assert [len(items) for items in before] == [5, 5, 5]
        assert main(update) == 0
        wait_for(lambda: client.get("/health").json()["model"]["events"] == n_events + 200)
        after = ask_everything(client)
    assert after != before
    assert [row["score"] for row in after[0]] == fuserec.load(path).recommend(7, 5)["score"].tolist()
