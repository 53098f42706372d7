import fuserec
import pytest
from fuserec.cli import main


@pytest.fixture(scope="module")
def shop(films, files):
    films.ratings.drop(columns="rating").to_csv(files / "views.csv", index=False)
    inputs = [f"--events={files}/views.csv", f"--items={files}/items.csv", "--time-col=timestamp"]
    assert main(["fit", *inputs, "-o", str(files / "shop.fuserec")]) == 0
    return files / "shop.fuserec"


def test_a_guest_gets_the_list_that_python_gives(run, shop, tmp_path):
    (tmp_path / "visit.csv").write_text("user,item\nguest,1\nguest,2\n")
    result = run(
        "recommend", shop, "--user=guest", "--events", tmp_path / "visit.csv", "--reasons", "--diversity=.3"
    )
    lists = result.table()
    expected = fuserec.load(shop).recommend(
        "guest", events=[("guest", 1), ("guest", 2)], reasons=True, diversity=0.3
    )
    assert list(lists) == list(expected) and lists.title.tolist() == expected.title.tolist()
    assert "Unknown" not in result.err


def test_similar_lists_what_python_does(run, shop):
    similar = run("similar", shop, "--item=1", "-n", 3).table()
    assert similar.title.tolist() == fuserec.load(shop).similar_items(1, 3).title.tolist()


def test_evaluate_takes_events_alone(run, shop, files):
    out = run("evaluate", "--events", files / "views.csv").out
    assert "recall@10" in out and "most popular" in out and "RMSE" not in out


def test_mistakes_say_what_to_do(run, shop, files, tmp_path):
    assert "go in --events" in run("fit", files / "views.csv", "-o", tmp_path / "m").error()
    assert "--events" in run("fit", "-o", tmp_path / "m").error()
    for command in (["predict", shop, files / "views.csv"], ["groups", shop]):
        assert "fitted on events alone" in run(*command).error()
