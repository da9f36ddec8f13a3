import pytest

from tests.pipelines.world import World


@pytest.fixture
def world():
    world = World()
    yield world
    world.store.close()
