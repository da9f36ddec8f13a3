"""What a run would change, what it changed, and what earlier runs did."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.pages import OFFLINE, build, contents, knots, show, video_page

STATE = ("--state", "state.sqlite")
DATED = '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'
COUNTS = ("added", "changed", "removed")


@pytest.fixture
def crawl(vidmap, site):
    def run(*more, **options):
        done = vidmap("crawl", site.url, "-o", "out", *STATE, *OFFLINE, "--json", *more, **options)
        return json.loads(done.stdout)

    return run


@pytest.fixture
def history(vidmap):
    return lambda *target: json.loads(vidmap("history", *target, *STATE, "--json").stdout)["runs"]


def counts(run):
    return tuple(run[name] for name in COUNTS)


def busy_night():
    """After `knots(range(8))`, it adds two videos, changes one and removes one."""
    redone = video_page(2).replace("All about Knot 2.", "The knot that never slips.")
    return knots(range(1, 10)) | {"/w/2": redone}


def test_a_changed_entry_gives_the_old_and_new_value_of_each_field(runs, site, crawl):
    show(site, knots(range(8)))
    runs.crawl()
    show(site, busy_night() | {"/w/3": video_page(3, head=DATED).replace("/t/3", "/t/better")})
    changed = {each["loc"]: each["fields"] for each in crawl()["changes"]["changed"]}
    assert changed == {
        f"{site.url}/w/2": {"description": ["All about Knot 2.", "The knot that never slips."]},
        f"{site.url}/w/3": {
            "thumbnail_loc": [f"{site.url}/t/3.png", f"{site.url}/t/better.png"],
            "publication_date": [None, runs.listed()["/w/3"][0]["publication_date"]],
        },
    }


def test_a_dry_run_reports_what_the_real_run_then_does(runs, site, crawl, out):
    show(site, knots(range(8)))
    runs.crawl()
    before = contents(out)
    show(site, busy_night())
    dry = crawl("--dry-run")
    assert (dry["published"], dry["dry_run"], counts(dry)) == (False, True, (2, 1, 1))
    assert contents(out) == before
    real = crawl()
    assert real["published"] and not real.get("dry_run")
    assert (counts(real), real["changes"]) == (counts(dry), dry["changes"])


def test_a_dry_run_has_the_status_of_a_refusal(runs, site, crawl, out):
    show(site, knots(range(12)))
    runs.crawl()
    before = contents(out)
    show(site, knots(range(3)))
    dry = crawl("--dry-run", status=3)
    assert (dry["published"], dry["dry_run"], dry["removed"]) == (False, True, 9)
    assert runs.crawl(dry_run=True, force=True).removed == 9
    assert not runs.crawl() and runs.status == 3
    assert contents(out) == before


def test_a_dry_run_leaves_the_alarm_to_the_real_run(runs, site, crawl):
    show(site, knots(range(4)))
    runs.crawl()
    site["/w/1"] = video_page(1).replace(' poster="/t/1.png"', "")
    crawl("--fail-on", "new", "--dry-run", status=1)
    crawl("--fail-on", "new", status=1)


def test_a_dry_run_records_neither_settings_nor_entries(runs, site, out):
    show(site, knots(range(12)))
    assert runs.crawl(dry_run=True, exclude="/w/7", format=["sitemap", "csv"]).added == 11
    assert not out.exists()
    show(site, knots(range(3)))
    assert runs.crawl(dry_run=True).added == 3
    assert runs.crawl(exclude="/w/2").added == 2
    assert runs.crawl(dry_run=True, forget="exclude").added == 1
    assert not runs.crawl(dry_run=True) and "--forget exclude" in runs.error


def test_a_dry_export_writes_nothing(runs, site, vidmap, out):
    show(site, knots(range(8)))
    runs.crawl()
    before = contents(out)
    done = vidmap("export", "-o", "out", *STATE, "--exclude", "/w/4", "--dry-run", "--json")
    dry = json.loads(done.stdout)
    assert (dry["published"], dry["dry_run"], counts(dry)) == (False, True, (0, 0, 1))
    assert contents(out) == before
    assert runs.export().written == []


def test_a_dry_run_injects_nothing(runs):
    folder = build(Path("dist"), knots(range(3), head=DATED))
    before = contents(folder)
    assert runs.crawl_folder(folder, inject=True, dry_run=True).added == 3
    assert contents(folder) == before


def test_the_history_has_each_run_newest_first(runs, site, crawl, history, vidmap, pass_days):
    pass_days(-2)
    show(site, knots(range(8)))
    runs.crawl()
    pass_days(1)
    show(site, knots([0]))
    assert not runs.crawl()
    show(site, busy_night())
    assert runs.crawl(dry_run=True)
    last = crawl()
    site.hits.clear()
    newest, refused, first = found = history()
    assert [run["published"] for run in found] == [True, False, True]
    assert (counts(newest), counts(first)) == ((2, 1, 1), (8, 0, 0))
    assert newest["changes"] == last["changes"]
    assert refused.keys() >= {*COUNTS, "changes"}
    ages = (datetime.now(UTC) - datetime.fromisoformat(run["at"]) for run in found)
    assert [round(age / timedelta(days=1)) for age in ages] == [0, 1, 2]
    assert history(site.url) == found
    assert vidmap("history", *STATE).stdout.strip()
    assert site.hits == []


def test_the_history_goes_back_ninety_days(runs, site, history, pass_days):
    for days, videos in ((-95, 2), (10, 3), (85, 5)):
        pass_days(days)
        show(site, knots(range(videos)))
        assert runs.crawl()
    assert [run["added"] for run in history()] == [2, 1]


def test_why_tells_what_is_published_from_what_was_refused(runs, site, vidmap):
    def why(path):
        done = vidmap("why", site.url + path, *STATE)
        return (done.stdout + done.stderr).lower()

    show(site, knots(range(10)))
    runs.crawl()
    show(site, knots([0, 1, "new"]))
    assert not runs.crawl()
    assert "refus" in why("/w/new")
    assert "publish" in why("/w/5")
    assert runs.crawl(force=True)
    assert "refus" not in why("/w/new")
