"""Each folder here holds a state file as a release wrote it, and the files that it published."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crawler import demo
from crawler.run.job import open_state
from pipelines.model.answers import State
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.store.schema import MIGRATIONS
from tests.support.pages import OFFLINE, contents, listed, page, video_page

OPTIONS = ("--state", "state.sqlite", "--public-url", demo.PUBLIC_URL, "--no-external")
VERSIONS = sorted(Path(__file__).parent.glob("version-*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def released(request, tmp_path):
    shutil.copy(request.param / "state.sqlite", tmp_path)
    return request.param


def test_every_format_version_has_a_file():
    assert [int(folder.name[8:]) for folder in VERSIONS] == list(range(1, len(MIGRATIONS) + 1))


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
        done = vidmap("audit", url, *OPTIONS, status=1)
    assert "0 fixed, 0 new" in done.stdout


def test_the_next_crawl_builds_on_its_pages_and_history(released, vidmap, tmp_path):
    shutil.copytree(released / "published", tmp_path / "published")
    with demo.serve() as url:
        vidmap("crawl", url, "-o", "published", *OPTIONS)
    with open_state(tmp_path / "state.sqlite") as state:
        (record,) = state.files.crawled()
        assert state.saved_store(record.crawl.store) is state.main
    assert record.tallies[-1].before == len(listed(released / "published"))
    assert listed(tmp_path / "published").keys() == listed(released / "published").keys()


def test_the_next_crawl_needs_its_public_url(released, vidmap, tmp_path):
    shutil.copytree(released / "published", tmp_path / "published")
    with demo.serve() as url:
        done = vidmap(
            "crawl", url, "--state", "state.sqlite", "-o", "published", *OFFLINE, status=3
        )
    assert contents(tmp_path / "published") == contents(released / "published")
    # Version 1 did not record which folder its settings were for.
    assert released == VERSIONS[0] or f"--public-url {demo.PUBLIC_URL}" in done.stderr


def test_it_holds_one_publication(released, tmp_path):
    with open_state(tmp_path / "state.sqlite") as state:
        (record,) = state.files.crawled()
        locs = {loc for loc, _, _ in state.files.listings(record.snapshot)}
    assert (len(record.tallies), record.crawl.settings["public_url"]) == (1, demo.PUBLIC_URL)
    assert locs == listed(released / "published").keys()


@pytest.fixture
def version_1(tmp_path):
    shutil.copy(VERSIONS[0] / "state.sqlite", tmp_path)
    return tmp_path / "state.sqlite"


def test_a_trials_patterns_cannot_empty_the_files(version_1, vidmap, out):
    shutil.copytree(VERSIONS[0] / "published", out)
    with closing(sqlite3.connect(version_1)) as db, db:
        db.execute("""UPDATE meta SET value = replace(value, '"include":[]', '"include":["/x"]')""")
    vidmap("export", "--state", version_1, "-o", out, status=3)
    assert contents(out) == contents(VERSIONS[0] / "published")


def test_the_first_crawl_after_an_upgrade_is_guarded_without_files(version_1, vidmap, site):
    site["/"] = video_page("only")
    for path in listed(VERSIONS[0] / "published", demo.PUBLIC_URL):
        site[f"/{path}"] = page(head=f'<link rel="canonical" href="{demo.PUBLIC_URL}{path}">')
    done = vidmap("crawl", site.url, *OPTIONS, "--no-check", status=3)
    assert "published videos vanished" in done.stderr


def test_losses_that_were_forced_through_are_not_held_against_later_runs(version_1):
    with closing(sqlite3.connect(version_1)) as db, db:
        db.execute("UPDATE runs SET published = 11 - id, lost = iif(id = 1, 20, 1)")
    with open_state(version_1) as state:
        (record,) = state.files.all()
    assert [(each.before, each.worsened) for each in record.tallies] == [(0, 0), (10, 1)]
