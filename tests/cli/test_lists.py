import pandas as pd
import pytest


def test_recommend_gives_pythons_lists_for_all_or_some(run, saved, fitted):
    pd.testing.assert_frame_equal(run("recommend", saved).table(), fitted.recommend(), check_dtype=False)
    options = "--user 7 --user 3 -n 4 --rank-by rating --include-seen"
    expected = fitted.recommend([7, 3], n=4, rank_by="rating", exclude_seen=False)
    pd.testing.assert_frame_equal(
        run("recommend", saved, *options.split()).table(), expected, check_dtype=False
    )


def test_recommend_keeps_to_candidates_less_exclusions(run, saved, tmp_path):
    texts = {
        "history": "user,item,rating\nnew,1,5\n",
        "candidates": "1\n2\n3\n4\n",
        "exclude": "user,item\nnew,2\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    result = run("recommend", saved, "--user", "new", *(f"--{name}={tmp_path / name}" for name in texts))
    assert sorted(result.table()["item"]) == [3, 4] and result.err == ""


def test_an_empty_history_changes_nothing(run, saved, tmp_path):
    (tmp_path / "today").write_text("user,item,rating\n")
    assert run("recommend", saved, "--history", tmp_path / "today") == run("recommend", saved)


def test_candidates_may_be_pairs(run, saved, tmp_path):
    (tmp_path / "pairs").write_text("userId,movieId\n1,5\n2,6\n")
    table = run("recommend", saved, "--include-seen", "--candidates", tmp_path / "pairs").table()
    assert table[["user", "item"]].to_numpy().tolist() == [[1, 5], [2, 6]]


def test_an_unknown_user_is_never_silent(run, saved):
    assert "'nobody'" in run("recommend", saved, "--user", "nobody").err
    assert "'nobody'" in run("explain", saved, "--user", "nobody", "--item", "1").err


def test_an_occasion_that_the_model_would_ignore_is_refused(run, saved):
    assert "--time-col" in run("recommend", saved, "--at", "2024-05-01").error()
    assert "'mood'" in run("recommend", saved, "--context", "mood=good").error()
    assert "NAME=VALUE" in run("recommend", saved, "--context", "good").error(code=2)


def test_explain_adds_up_to_the_prediction(run, saved, fitted):
    terms = run("explain", saved, "--user", "1", "--item", "1").table()
    assert terms["contribution"].sum() == pytest.approx(fitted.predict([(1, 1)])[0], abs=1e-4)


def test_graph_gives_pythons_links(run, saved, fitted):
    pd.testing.assert_frame_equal(
        run("graph", saved, "-n", "2").table(), fitted.item_graph(2), check_dtype=False
    )


def test_groups_gives_pythons_segments(run, saved, fitted):
    members = run("groups", saved, "-n", "3", "--members").table().set_index("user")["group"]
    pd.testing.assert_series_equal(members, fitted.user_groups(n_groups=3))
    result = run("groups", saved, "-n", "3")
    assert result.table()["size"].tolist() == members.value_counts().tolist() and "stability" in result.err
    items = run("groups", saved, "--side", "item", "--feature", "age").table()
    assert list(items.columns) == ["item", "title", "group"]
    assert items["group"].tolist() == fitted.item_groups("age").tolist()
    assert len(run("groups", saved, "--by", "precision", "-n", "2").table()) == len(members)


@pytest.mark.parametrize(
    "options", ["--feature year -n 3", "--feature year --by taste", "--by precision --side item"]
)
def test_groups_ignores_no_option(run, saved, options):
    assert any(option in run("groups", saved, *options.split()).error() for option in options.split()[::2])


def test_effects_gives_pythons_table(run, saved, fitted):
    pd.testing.assert_frame_equal(run("effects", saved).table().set_index("user"), fitted.feature_effects())
    assert list(run("effects", saved, "--of", "items").table().columns) == ["item", "title", "age"]
    assert "--context-cols" in run("effects", saved, "--of", "context").error()


def test_report_writes_one_page(run, saved, tmp_path):
    assert run("report", saved, "-o", tmp_path / "report.html", "--n-groups", "2").out == ""
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h1>Report on films.fuserec</h1>" in page and "into 2 segments" in page


def test_a_history_of_other_items_or_on_another_scale_is_never_silent(run, saved, tmp_path):
    (tmp_path / "today").write_text("user,item,rating\nnew,Alien,5\nnew,1,80\n")
    messages = run("recommend", saved, "--user", "new", "--history", tmp_path / "today").err
    assert "1 of 2 items ('Alien')" in messages and "1 rating outside the model's range, 1 to 5" in messages


def test_a_history_without_users_names_the_missing_column(run, saved, tmp_path):
    (tmp_path / "today").write_text("item,rating\n1,5\n")
    assert "has no user column" in run("recommend", saved, "--history", tmp_path / "today").error()


def test_the_users_of_bare_pairs_are_not_ranked_as_items(run, saved, tmp_path):
    (tmp_path / "pairs").write_text("1,5\n2,6\n")
    assert "add a header" in run("recommend", saved, "--candidates", tmp_path / "pairs").error()


def test_lists_as_json(run, saved, fitted, tmp_path):
    assert run("recommend", saved, "--user", 7, "-o", tmp_path / "top.json").code == 0
    pd.testing.assert_frame_equal(pd.read_json(tmp_path / "top.json"), fitted.recommend(7), check_dtype=False)
