import io

import matplotlib
import numpy as np
import pytest
from fuserec import FusedRecommender, plot
from fuserec.plot.errors import draw_calibration
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")


def row_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


@pytest.mark.parametrize("name", plot.__all__)
def test_pictures_render_without_global_state(model, name):
    settings, draw = matplotlib.rcParams.copy(), getattr(plot, name)
    figure = draw(model)
    figure.savefig(io.BytesIO(), dpi=30)
    assert figure.axes and figure.canvas.manager is None and matplotlib.rcParams.copy() == settings
    own = Figure().subfigures(1, 2)[0]
    assert draw(model, figure=own) is own and own.axes
    with pytest.raises(NotFittedError):
        draw(FusedRecommender())


@pytest.mark.parametrize("name", plot.__all__)
def test_pictures_refuse_a_model_without_ratings(shop, name):
    with pytest.raises(ValueError, match=f"plot.{name} needs ratings, but .* events alone"):
        getattr(plot, name)(shop)


def test_tuning_path_has_every_candidate_and_marks_the_chosen(model):
    search = model.search_
    for axes in plot.tuning_path(model).axes:
        tried, chosen = (points.get_offsets()[:, 1] for points in axes.collections)
        np.testing.assert_array_equal(chosen, search["score"][search["chosen"]])
        np.testing.assert_array_equal(tried, search["score"][~search["chosen"]])


def test_each_arc_joins_the_two_items_of_a_link(films):
    model = FusedRecommender().fit(films[0])
    [axes] = plot.item_graph(model, 6).axes
    names = row_labels(axes)
    arcs = [{names[round(arc.center[1] + way * arc.height / 2)] for way in (-1, 1)} for arc in axes.patches]
    links = model.item_graph(6)[["item_a", "item_b"]].to_numpy()
    assert len(arcs) == 6 and arcs == [{f"item {a}", f"item {b}"} for a, b in links]


def test_profiles_show_the_effects_of_flags_as_they_are(model):
    axes = plot.group_profiles(model, 4).axes[0]
    shown = axes.collections[0].get_array()[row_labels(axes).index("genres=Horror")]
    np.testing.assert_allclose(shown, model.group_effects("user", 4)["genres=Horror"])


@pytest.mark.parametrize("too_sure", [1, 2])
def test_calibration_shows_a_known_error(too_sure):
    rng = np.random.default_rng(0)
    mean, std = rng.normal(size=40_000), rng.uniform(0.2, 1, 40_000)
    figure = draw_calibration(rng.normal(mean, std), mean, std / too_sure)
    ratings, errors, intervals = (axes.lines[0].get_xydata().T for axes in figure.axes)
    np.testing.assert_allclose(*ratings, atol=0.05)
    np.testing.assert_allclose(too_sure * errors[0], errors[1], rtol=0.05)
    assert dict(intervals.T)[0.9] == pytest.approx({1: 0.9, 2: 0.589}[too_sure], abs=0.01)


def test_nothing_to_show_is_said(films):
    quick = FusedRecommender(effort="quick").fit(films[0])
    untuned = FusedRecommender(0, effort="quick").fit(films[0])
    for figure in (plot.tuning_path(quick), plot.item_graph(quick), plot.calibration(untuned)):
        assert not figure.axes and figure.texts[0].get_text()
    assert len(plot.calibration(untuned, films[0]).axes) == len(plot.calibration(quick).axes) == 3
