"""The installed package carries the licences of the code that its extension includes."""

from importlib.metadata import distributions

import pytest


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("cpp/third_party/eigen/COPYING.MPL2", "Mozilla Public License"),
        ("pybind11/LICENSE", "Redistributions in binary form"),
    ],
)
def test_the_package_carries_the_notice(path, words):
    installed = next(iter(distributions(name="fuserec")), None)
    if installed is None:
        pytest.skip("fuserec runs from its sources, and is not installed")
    assert words in installed.read_text(f"licenses/{path}")
