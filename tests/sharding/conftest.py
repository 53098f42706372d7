import pytest


@pytest.fixture(scope="module")
def client():
    """Three worker processes on loopback."""
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 3, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(
            **settings, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
        ) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected
