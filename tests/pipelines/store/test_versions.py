"""Each folder here holds a state file as a release wrote it, and the files that it published."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from crawler import demo
from pipelines.model.checks import State
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.store.schema import MIGRATIONS
from tests.support.pages import contents

VERSIONS = sorted(Path(__file__).parent.glob("version-*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def released(request, tmp_path):
    shutil.copy(request.param / "state.sqlite", tmp_path)
    return request.param


def test_every_earlier_format_version_has_a_file():
    assert [int(folder.name[8:]) for folder in VERSIONS] == list(range(1, len(MIGRATIONS)))


def test_it_opens_whole(released, tmp_path):
    with closing(Store.open(tmp_path / "state.sqlite")) as store:
        assert store.site == demo.PUBLIC_URL
        assert len(list(store.pages.with_videos())) == 7
        assert store.pages.get(f"{demo.PUBLIC_URL}knots/granny-knot/").status == 404
        dead = store.checks.get(Kind.MEDIA, f"{demo.PUBLIC_URL}media/sheet-bend.mp4")
        assert dead.state is State.BROKEN


def test_it_exports_what_it_did(released, vidmap, out):
    vidmap("export", "--state", "state.sqlite", "-o", out, "--format", "sitemap,jsonl")
    assert contents(out) == contents(released / "published")


def test_a_later_audit_builds_on_it(released, vidmap):
    with demo.serve() as url:
        done = vidmap("audit", url, "--state", "state.sqlite", "--no-external", status=1)
    assert "0 fixed, 0 new" in done.stdout
