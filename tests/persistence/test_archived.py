import fuserec
import pandas as pd
import pytest
from models import archived

FILES = sorted(archived.FOLDER.glob("*.fuserec"))


def test_every_format_version_is_archived():
    versions = range(1, fuserec._core.FORMAT_VERSION + 1)
    assert {path.stem.split("-")[0] for path in FILES} == {f"v{version}" for version in versions}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_archived_model_predicts_what_it_did(path):
    answers = archived.answers(fuserec.load(path))
    expected = pd.read_csv(path.with_suffix(".csv"))[answers.columns]
    pd.testing.assert_frame_equal(answers, expected, rtol=1e-4)  # CPUs round differently
