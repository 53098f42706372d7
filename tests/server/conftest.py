import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films


@pytest.fixture(scope="session")
def serving():
    """Runs `fuserec serve` as a process on a free loopback port, and gives a client for it."""

    @contextmanager
    def serving(path, token=""):
        command = [sys.executable, "-m", "fuserec", "serve", str(path), "--port", "0"]
        environment = os.environ | {"FUSEREC_TOKEN": token}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+", line := process.stderr.readline())
                assert address, line
                with httpx.Client(base_url=address[0], trust_env=False, timeout=30) as client:
                    yield client
            finally:
                process.terminate()
            assert "Traceback" not in process.stderr.read()

    return serving


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait_for


@pytest.fixture(scope="module")
def model():
    ratings, _, items = make_films(120)
    return FusedRecommender(time_col="timestamp").fit(ratings, item_features=items)
