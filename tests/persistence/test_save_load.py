import copy
import json
import os
import pickle
import subprocess
import sys
import threading

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender, ModelFileError, _core
from models import archived
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and pipes")


@pytest.fixture(scope="module", params=archived.RECIPES)
def model(request):
    return archived.fit(request.param)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fuserec"


@pytest.fixture
def saved(path):
    archived.fit("context", effort="quick").save(path)
    return path


def reloaded(model, path):
    model.save(path)
    return fuserec.load(path)


def assert_same_answers(a, b):
    assert_frame_equal(archived.answers(a), archived.answers(b), check_exact=True)


def test_loading_changes_nothing(model, path):
    loaded = reloaded(model, path)
    assert_same_answers(loaded, model)
    assert (loaded.get_params(), loaded.params_) == (model.get_params(), model.params_)
    assert loaded.summary_ == model.summary_
    for table in ("search_", "user_coef_", "item_coef_"):
        assert_frame_equal(getattr(loaded, table), getattr(model, table), check_exact=True)
    assert_frame_equal(loaded.item_graph(), model.item_graph())
    assert_frame_equal(loaded.user_precision(101), model.user_precision(101))
    np.testing.assert_equal(*(fit.fitted_.held_out and vars(fit.fitted_.held_out) for fit in (loaded, model)))
    first = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == first


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_pickling_and_copying_change_nothing(model, duplicate):
    assert_same_answers(duplicate(model), model)


def test_the_thesis_recipe_has_precision_values_of_its_users_own():
    model = archived.fit("thesis")
    diagonals = pd.DataFrame(
        pd.Series(np.diag(omega), omega.index) for omega in map(model.user_precision, range(100, 130))
    )
    assert diagonals.nunique().max() > 1


def test_the_same_fit_gives_the_same_bytes(tmp_path):
    for n_jobs in (1, 2):
        archived.fit("context", n_jobs=n_jobs).save(tmp_path / str(n_jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize(
    "ids", [[3, -1, 2**62], [2**63 + 1, 5, 7], [0.5, 2.0, 7.25], ["7", "8", "9"], ["007", "a\0b", "é\n"]]
)
def test_ids_come_back_as_they_were(ids, path):
    ratings = pd.DataFrame({"user": ids * 2, "item": [1, 1, 1, 2, 2, 2], "rating": [1, 2, 5, 2, 3, 4]})
    model = FusedRecommender().fit(ratings)
    loaded = reloaded(model, path)
    pd.testing.assert_index_equal(loaded.user_coef_.index, model.user_coef_.index)
    assert loaded.known(ratings).all(axis=None)


def test_unusual_parameters_are_kept_as_strict_json(path):
    ratings = pd.DataFrame({0: [1, 1, 2, 2], 1: ["a", "b"] * 2, 2: [1.0, 2, 4, 3]})
    precision = pd.DataFrame([[2, -0.5], [-0.5, 1]], index=["a", "b"], columns=["a", "b"])
    kept = {"user_fusion": np.inf, "rating_range": (0, np.inf), "user_col": 0, "item_col": 1, "rating_col": 2}
    model = FusedRecommender(np.int64(0), precision=precision, item_fusion=np.array([0.5]), **kept)
    loaded = reloaded(model.set_params(random_state=np.random.default_rng(0)).fit(ratings), path)
    assert_frame_equal(loaded.precision, precision)
    assert {name: getattr(loaded, name) for name in kept} == kept
    assert (loaded.n_factors, loaded.item_fusion, loaded.random_state) == (0, [0.5], None)
    assert np.array_equal(loaded.predict(ratings), model.predict(ratings))
    json.loads(_core.load(path)[3], parse_constant=pytest.fail)


@pytest.mark.parametrize("named", [False, True])
def test_a_model_without_python_metadata_opens(saved, named):
    core, users, items, _ = _core.load(saved)
    _core.save(saved, core, users if named else [], items if named else [], "a C++ program's own note")
    user, item, time, level = [0, 5], [2, 3], [10.0, 20.0], [1, 0]
    pairs = pd.DataFrame({"user": user, "item": item, "time": time, "context0": level})
    if named:
        pairs = pairs.assign(user=np.array(users)[user], item=np.array(items)[item])
    expected = core.predict(_core.Rows(user, item, time=time, context=np.c_[level]))[0]
    loaded = fuserec.load(saved)
    assert np.array_equal(loaded.predict(pairs), expected)
    assert loaded.item_coef_.columns.tolist() == ["intercept", "x0"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: b"user,item,rating\n" * 9, "is not a fuserec model"),
        (lambda whole: whole[:20], "is cut short"),
        (lambda whole: whole[:-1], "is cut short"),
        (lambda whole: whole + b"\n", "is damaged"),
        (lambda whole: whole.replace(b"friends", b"enemies"), "checksum"),
        (lambda whole: whole[:8] + b"\x63" + whole[9:], "version 99.*upgrade"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, change, message):
    saved.write_bytes(change(saved.read_bytes()))
    with pytest.raises(ModelFileError, match=f"model.fuserec.*{message}") as refusal:
        fuserec.load(saved)
    assert isinstance(refusal.value, ValueError)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text[:-5],
        lambda text: '{"fuserec":' + "[" * 100_000,
        lambda text: text.replace('"search"', '"other"'),
        lambda text: text.replace('"levels":["comedy",', '"levels":['),
        lambda text: text.replace('"levels":["alone",', '"levels":['),
        lambda text: text.replace('"kind":"text"', '"kind":"int"'),
    ],
)
def test_bad_metadata_is_refused_though_the_checksum_is_right(saved, change):
    core, users, items, text = _core.load(saved)
    _core.save(saved, core, users, items, change(text.decode()))
    with pytest.raises(ModelFileError, match="metadata"):
        fuserec.load(saved)


def test_the_systems_errors_name_the_path(saved, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        fuserec.load(tmp_path / "absent")
    with pytest.raises(OSError, match=tmp_path.name):
        fuserec.load(tmp_path)
    with pytest.raises(FileNotFoundError, match="absent"):
        fuserec.load(saved).save(tmp_path / "absent" / "model")
    with pytest.raises(NotFittedError):
        FusedRecommender().save(saved)


@posix
@pytest.mark.parametrize("on_limit", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "kill"])
def test_a_save_that_stops_halfway_leaves_the_old_file(saved, on_limit):
    old = saved.read_bytes()
    code = f"""
import resource, signal, sys
from fuserec import _core
model = _core.load(sys.argv[1])[0]
signal.signal(signal.SIGXFSZ, signal.{on_limit})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
_core.save(sys.argv[1], model, [], [], "")
"""
    run = subprocess.run([sys.executable, "-c", code, saved], capture_output=True, text=True)
    assert saved.read_bytes() == old
    if on_limit == "SIG_IGN":
        assert f"File too large: '{saved}'" in run.stderr
        assert list(saved.parent.iterdir()) == [saved]
    else:
        assert run.returncode < 0


@posix
def test_a_model_goes_through_a_pipe(saved, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    model = fuserec.load(saved)
    threading.Thread(target=model.save, args=[pipe], daemon=True).start()
    assert_same_answers(fuserec.load(pipe), model)
