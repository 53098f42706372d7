import shutil

import fuserec
import pandas as pd


def test_update_replaces_a_model_and_a_retry_or_an_error_leaves_it(run, saved, tmp_path):
    path, ratings, views = (tmp_path / name for name in ("model.fuserec", "today.csv", "views.csv"))
    shutil.copy(saved, path)
    ratings.write_text("user,item,rating\nann,1,5\nann,007,1\n")
    views.write_text("user,item\nann,2\n")
    command = ("update", path, ratings, "--events", views, "-o", path)
    assert "1 more user, 1 more item, 2 more ratings, 1 more event." in run(*command).err
    expected = fuserec.load(saved).update([("ann", 1, 5), ("ann", "007", 1)], events=[("ann", 2)])
    lists = [model.recommend("ann").astype({"item": str}) for model in (fuserec.load(path), expected)]
    pd.testing.assert_frame_equal(*lists)

    once = path.read_bytes()
    assert "already had" in run(*command).err
    ratings.write_text("user,item,rating\nbob,1,5\nbob,2,7\n")
    assert "the rating 7 is outside" in run(*command).error()
    assert "RATINGS" in run("update", path, "-o", path).error()
    assert "also an input" in run("update", path, ratings, "-o", ratings).error()
    assert path.read_bytes() == once
