import pytest

from exporters.formats.rows import csv_head, render_csv
from pipelines.model.fault import Reason
from pipelines.model.sighting import Region
from pipelines.overrides import load_overrides
from tests.pipelines.values.test_fields import EVERYTHING
from tests.pipelines.world import SITE, markup, video

YOUTUBE = "https://www.youtube.com/embed/AAAAAAAAAAA"


def rules(*rows):
    return load_overrides([], rows)


def videos(world, overrides):
    pages = world.judge(overrides=overrides).pages()
    return [verdict.video for judged in pages for verdict in judged.verdicts]


@pytest.mark.parametrize(
    ("selector", "changed"),
    [
        ({"page": "/w/café"}, [0, 1]),
        ({"page": "http://www.example.com/w/caf%C3%A9/"}, [0, 1]),
        ({"page": "example.com/w/b"}, [2]),
        ({"page": "/w/*"}, [0, 1, 2]),
        ({"page": "https://example.org/w/b"}, []),
        ({"video": "AAAAAAAAAAA"}, [0]),
        ({"video": "youtu.be/AAAAAAAAAAA?si=x"}, [0]),
        ({"video": "/v/knot.mp4"}, [1, 2]),
        ({"video": "knot.mp4", "page": "/w/b"}, [2]),
        ({"content_loc": f"{SITE}/v/knot.mp4", "loc": f"{SITE}/w/b"}, [2]),
        ({"video": "BBBBBBBBBBB"}, []),
    ],
)
def test_what_a_row_selects(world, selector, changed):
    world.add("/w/caf%C3%A9", video(YOUTUBE), video("knot"))
    world.add("/w/b", video("knot"))
    overrides = rules(selector | {"title": "New"})
    first, *others = videos(world, overrides)
    titles = [listed.title for listed in (*others, first)]
    assert [at for at, title in enumerate(titles) if title == "New"] == changed
    assert len(overrides.unmatched()) == (0 if changed else 1)


def test_the_more_particular_row_wins(world):
    world.add("/w/a", video("knot", markup(duration=60)), image=None)
    overrides = rules(
        {"video": "knot", "title": "By video", "player": "https://youtu.be/AAAAAAAAAAA"},
        {"page": "/w/a", "title": "By page", "thumbnail": "/t/a.jpg", "duration": "(none)"},
        {"page": "/*", "thumbnail": "/t/any.jpg", "family_friendly": True},
    )
    [listed] = videos(world, overrides)
    assert (listed.title, listed.thumbnail_loc) == ("By video", f"{SITE}/t/a.jpg")
    assert (listed.player_loc, listed.duration, listed.family_friendly) == (YOUTUBE, None, True)


def test_exclusion_and_expiry_are_deliberate(world):
    knot = video("knot")
    for path in ("/a", "/b", "/tag/a"):
        world.add(path, knot, listing=path == "/tag/a")
    overrides = rules({"page": "/a", "exclude": "yes"}, {"page": "/b", "expires": "2025-05-31"})
    assert world.reasons("knot", overrides=overrides) == {
        "/a": Reason.EXCLUDED,
        "/b": Reason.EXPIRED,
        "/tag/a": Reason.LISTING_PAGE,
    }


def test_a_video_can_be_forced_in(world):
    for path in ("/a", "/b"):
        world.add(
            path, video("promo", region=Region.FURNITURE), video("loop", ignored=Reason.DECORATION)
        )
    overrides = rules({"page": "/b", "include": "yes"})
    assert world.listed(".mp4", overrides=overrides) == ["/b"]
    assert world.listed("promo", overrides=overrides) == ["/b"]


def test_a_video_that_was_not_found_can_be_added(world):
    world.add("/a/")
    world.add("/b", video("knot"))
    watch = "https://youtu.be/AAAAAAAAAAA"
    overrides = rules(
        *({"page": page, "video": watch, "include": 1} for page in ("/a", "/b", "/c"))
    )
    assert [listed.player_loc for listed in videos(world, overrides)] == [YOUTUBE, None, YOUTUBE]
    assert [fault.detail for fault in overrides.unmatched()] == [f"{watch} on /c"]


def test_vidmaps_own_csv_changes_nothing_until_it_is_edited(world, tmp_path):
    world.add("/w/a", video(f"knot {YOUTUBE}", markup(**EVERYTHING)), video("b"), title="=Knots")
    [entry] = [judged.entry() for judged in world.judge().pages()]
    path, exported = tmp_path / "videos.csv", csv_head(SITE) + render_csv(entry)
    path.write_text(exported)
    overrides = load_overrides([path])
    assert (videos(world, overrides), overrides.unmatched()) == (entry.videos, [])
    path.write_text(exported.replace("Sail Co", "Ana"))
    assert [listed.uploader for listed in videos(world, load_overrides([path]))] == ["Ana", None]
