"""Each site is built once for the whole session, however many workers run the tests."""

import os
import shutil
from contextlib import ExitStack

import pytest
from filelock import FileLock

from tests.software import builds
from tests.software import wordpress as wordpress_site


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Give the folder that `build` filled, running it only if no worker has."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def once(build):
        folder = shared / f"built-{build.__name__}"
        done = folder.with_suffix(".done")
        with FileLock(folder.with_suffix(".lock")):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                build(folder)
                done.touch()
        return folder

    return once


@pytest.fixture
def wordpress(built, tmp_path):
    """Start a copy of the WordPress site with the given theme. It stops with the test."""
    installed = built(wordpress_site.install)
    with ExitStack() as stack:
        yield lambda theme: stack.enter_context(
            wordpress_site.serve(installed, tmp_path / theme, theme)
        )


@pytest.fixture
def hugo(built, tmp_path):
    """The test's own copy of the Hugo build."""
    return shutil.copytree(built(builds.hugo) / "public", tmp_path / "public")


@pytest.fixture
def mkdocs(built, tmp_path):
    """The test's own copy of the MkDocs build."""
    return shutil.copytree(built(builds.mkdocs) / "public", tmp_path / "site")


@pytest.fixture
def pelican(built, tmp_path):
    """The test's own copy of the Pelican build."""
    return shutil.copytree(built(builds.pelican) / "public", tmp_path / "output")
