from pathlib import Path

import pytest

from pipelines.model.answers import Check, State
from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Outcome
from pipelines.model.sighting import Syntax
from pipelines.model.tasks import Kind
from tests.pipelines.world import NOW, SITE, sighting, video

DAY = 86_400
ERROR = Fault("page-unreachable")


def canonical_faults(world):
    return [f.rule for judged in world.judge().pages() for f in judged.faults if "canon" in f.rule]


def test_variants_yield_to_their_canonical_through_redirects_and_chains(world):
    world.add("/w/a", video("knot"), canonical=f"{SITE}/w/a")
    world.add("/old", outcome=Outcome.MOVED, redirect=f"{SITE}/w/a")
    world.add("/b", video("knot"), canonical=f"{SITE}/old")
    world.add("/c", video("knot"), canonical=f"{SITE}/b")
    assert (world.listed("knot"), canonical_faults(world)) == (["/w/a"], [])


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        (None, "canonical-unvisited"),
        ({"outcome": Outcome.GONE, "status": 404}, "canonical-broken"),
        ({}, "canonical-without-video"),
        ({"canonical": f"{SITE}/one"}, "canonical-loop"),
        ({"outcome": Outcome.MOVED, "redirect": f"{SITE}/one"}, "canonical-redirects"),
    ],
)
def test_a_useless_canonical_is_reported_and_the_page_listed_once(world, target, rule):
    if target is not None:
        world.add("/target", **target)
    for path in ("/one", "/other/copy"):
        world.add(path, video("knot"), title="Knots", canonical=f"{SITE}/target")
    assert world.listed("knot") == ["/one"]
    assert canonical_faults(world)[0] == rule


def test_a_canonical_that_is_noindex_is_broken(world):
    world.add("/a", video("knot"), canonical=f"{SITE}/b")
    world.add("/b", video("knot"), noindex=True)
    assert (world.listed("knot"), canonical_faults(world)) == (["/a"], ["canonical-broken"])


def test_two_pages_that_point_at_each_other_do_not_both_vanish(world):
    world.add("/a", video("knot"), canonical=f"{SITE}/b")
    world.add("/b", video("knot"), canonical=f"{SITE}/a")
    assert world.listed("knot") == ["/a", "/b"]


def test_a_temporary_redirect_yields_only_to_a_page_with_the_video(world):
    world.add("/old", video("knot"), video("kept"), last_error=ERROR, redirect=f"{SITE}/new")
    world.add("/new", video("knot"), canonical=f"{SITE}/old")
    assert (world.listed("knot"), world.listed("kept")) == (["/new"], ["/old"])


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"canonical": "https://example.org/a"}, Reason.NOT_CANONICAL),
        ({"noindex": True}, Reason.NOINDEX),
        ({"unavailable_after": "2025-05-01"}, Reason.EXPIRED),
        ({"unavailable_after": "2025-07-01"}, None),
        ({"last_error": ERROR, "unknown_since": int(NOW.timestamp()) - 29 * DAY}, None),
        (
            {"last_error": ERROR, "unknown_since": int(NOW.timestamp()) - 31 * DAY},
            Reason.PAGE_UNKNOWN,
        ),
        ({"last_error": ERROR, "redirect": "https://login.example.org/"}, None),
    ],
)
def test_what_a_page_says_about_itself(world, facts, reason):
    verdict = world.verdict(video("knot"), **facts)
    assert (verdict.reason, verdict.video.title) == (reason, "Page /w/a")


def test_a_staging_sites_own_blocks_are_ignored(world):
    closed = Check(State.OK, text="User-agent: *\nDisallow: /")
    for origin in (SITE, "https://cdn.example.com"):
        world.store.checks.put(Kind.ROBOTS, f"{origin}/robots.txt", closed)
    world.add("/a", video("knot"), video("https://cdn.example.com/far.mp4"), noindex=True)
    assert world.reasons("knot") == {"/a": Reason.PAGE_BLOCKED}
    assert world.listed("knot", obey_site_blocks=False) == ["/a"]
    assert world.reasons("far", obey_site_blocks=False) == {"/a": Reason.UNUSABLE_MEDIA}


def test_lastmod_is_only_what_the_site_declares(world):
    world.add("/a", video("a"), lastmod="2024-01-01", sitemap_lastmod="2024-02-02")
    world.add("/b", video("b"), sitemap_lastmod="2024-02-02T10:00+01:00")
    world.add("/c", video("c"), sitemap_lastmod="yesterday")
    lastmods = [judged.lastmod for judged in world.judge().pages()]
    assert lastmods == ["2024-01-01", "2024-02-02T10:00:00+01:00", None]


def test_published_entries_stand_until_their_pages_are_visited(world):
    published = video("knot", sighting(Syntax.PUBLISHED, name="As it was", thumbnailUrl="/t.jpg"))
    for number in range(12):
        world.add(f"/{number}", published, outcome=None, title=None, image=None)
    titles = [judged.entry().videos[0].title for judged in world.judge().pages()]
    assert titles == ["As it was"] * 12


# These explain why an earlier run's video is absent. They are shown only as sentences.
ABSENCES = {"not-on-page", "page-deleted", "page-retired", "page-not-found", "not-seen", "dropped"}


def test_every_reason_is_documented():
    manual = (Path(__file__).parents[3] / "docs/selection.md").read_text()
    assert {reason for reason in Reason if f"| `{reason}` |" not in manual} <= ABSENCES
