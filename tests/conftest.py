import os
import sys
from pathlib import Path

import pytest

# Some tests run a small slice of a benchmark.
sys.path.append(str(Path(__file__).parent.parent / "bench"))


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real rating sets, which may not be shipped with the project."""
    folder = os.environ.get("FUSEREC_DATA")
    if not folder:
        pytest.skip("FUSEREC_DATA is unset: it names the folder of real rating sets")
    return Path(folder)


@pytest.fixture(scope="session")
def samples():
    """Invented files in the layouts of real exports."""
    return Path(__file__).parent / "samples"
