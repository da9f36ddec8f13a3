import pytest

from tests.judge.world import World


@pytest.fixture
def world():
    world = World()
    yield world
    world.store.close()
