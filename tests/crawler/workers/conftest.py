import pytest

from tests.crawler.workers.support import Cluster


@pytest.fixture
def start_cluster(tmp_path):
    """Start schedulers on loopback that stop with the test, and their workers with them."""
    clusters = []

    def start(**options):
        clusters.append(Cluster(tmp_path / f"cluster-{len(clusters)}", **options))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.close()
