"""The same calls on a Dask cluster."""

import os

import joblib
import pytest
from distributed import Client, LocalCluster

import diskel

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def test_a_cluster_gives_the_same_results(client, figures, kinds):
    def work():
        hits = diskel.Gallery(figures, kinds).search_all(figures[:40], rerank=True)
        return hits, diskel.distance_matrix(figures).tolist()

    expected = work()
    with joblib.parallel_config("dask"):
        assert work() == expected
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_a_worker_may_die_midway(client, figures, tmp_path):
    test_process, mark, victim = os.getpid(), tmp_path / "died", figures[30].shape

    class Fatal:
        @property
        def shape(self):
            if os.getpid() != test_process and not mark.exists():
                mark.touch()
                os._exit(1)
            return victim

    with joblib.parallel_config("dask"):
        matrix = diskel.distance_matrix([*figures[:30], Fatal(), *figures[31:]])
    assert mark.exists()
    assert (matrix == diskel.distance_matrix(figures)).all()
