"""The funnel, the order of the fixes, and the VideoObject to paste."""

import io

import pytest
from PIL import Image

import vidmap
from tests.exporters.audit.stored import listing
from tests.exporters.validate.samples import urlset
from tests.support.pages import MP4, json_ld, links, page, png, video_page
from tests.support.server import Answer

NOINDEX = '<meta name="robots" content="noindex">'
PROSE = "".join(f"<p>{f'Day {day} of the refit went on sanding. ' * 20}</p>" for day in range(12))
WHEN = "2024-03-05T09:30:00+01:00"


@pytest.fixture
def audit(site, tmp_path):
    files = {"/t/": png(), "/v/": MP4}
    site.fallback = lambda hit: files.get(hit.path[:3], Answer("", 404))

    def run(pages):
        site.routes |= {"/": page(links(*pages), "Home")} | pages
        return vidmap.audit(site.url, out=tmp_path, state=tmp_path / "state", no_external=True)

    return run


def article(name):
    player = f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'
    return page(f"<article>{PROSE.replace('refit', name)}{player}</article>", f"Refit {name}")


def test_the_funnel_and_what_keeps_the_rest_out(audit):
    report = audit(
        {f"/blog/{name}": article(name) for name in ("oak", "ash")}
        | {"/w/a": video_page("a"), "/w/b": video_page("b", head=NOINDEX)}
    )
    funnel = report.funnel
    assert (funnel.found, funnel.listed, funnel.watch_page, funnel.eligible) == (4, 3, 1, 1)
    assert report.eligible == 1
    pairs = [(video.watch_page, video.eligible) for video in report.videos]
    assert pairs == [(False, False), (False, False), (True, True), (True, False)]
    [obstacle] = report.obstacles
    assert (obstacle.pattern, obstacle.videos) == ("/blog/*", 2)
    assert "page of its own" in obstacle.fix


@pytest.mark.parametrize(
    ("mode", "size", "rule"),
    [("RGBA", (640, 360), "thumbnail-transparent"), ("RGB", (40, 20), "thumbnail-too-small")],
)
def test_a_refused_thumbnail_holds_a_video_back_unless_it_has_another(
    audit, site, mode, size, rule
):
    Image.new(mode, size).save(clear := io.BytesIO(), "PNG")
    site["/t/a.png"] = site["/t/b.png"] = clear.getvalue()
    other = '<meta property="og:image" content="/t/other.png">'
    report = audit({"/w/a": video_page("a"), "/w/b": video_page("b", head=other)})
    statuses = [(video.status, video.eligible) for video in report.videos]
    assert statuses == [("held-back", False), ("indexable", True)]
    assert (report.fixes[0].rule, report.fixes[0].gained) == (rule, 1)


def test_a_player_page_that_is_closed_to_googlebot_is_an_obstacle(audit, site):
    site["/robots.txt"] = "User-agent: Googlebot\nDisallow: /player/\n"
    site["/player/8"] = '<video controls src="/v/a.mp4" poster="/t/a.png"></video>'
    iframe = '<iframe src="/player/8" width="640" height="360" allowfullscreen></iframe>'
    [video] = audit({"/w/a": page(iframe, "Knot a")}).videos
    assert (video.status, video.obstacle) == ("indexable", "wrapper-blocked")


def test_fixes_are_ranked_by_videos_gained(audit, site):
    site["/t/dead.png"] = Answer("", 404)
    report = audit(
        {f"/closed/{n}": video_page(f"c{n}", head=NOINDEX) for n in range(3)}
        | {f"/w/{n}": video_page(n) for n in range(5)}
        | {f"/blog/{name}": article(name) for name in ("oak", "ash")}
        | {"/w/dead": video_page("dead")}
    )
    assert [(fix.rule, fix.gained) for fix in report.fixes] == [
        ("noindex", 3),
        ("not-a-watch-page", 2),
        ("thumbnail-dead", 1),
        ("not-in-sitemap", 0),
    ]


def test_the_markup_keeps_the_pages_other_properties(audit, site):
    site["/t/gone.png"] = Answer("", 404)
    kept = {
        "@id": "https://example.com/a#film",
        "name": "Knot a",
        "inLanguage": "cy",
        "transcript": "Pass the end through.",
        "keywords": "rope, knots",
        "publisher": {"@type": "Organization", "name": "Harbour", "logo": "https://example.com/l"},
    }
    thumbnails = [f"{site.url}/t/{name}.png" for name in ("gone", "a", "a-wide")]
    head = json_ld(contentUrl="/v/a.mp4", thumbnailUrl=thumbnails, duration="1:05", **kept)
    [video] = audit({"/a": video_page("a", head=head)}).videos
    assert kept.items() <= video.markup.items()
    assert (video.markup["thumbnailUrl"], video.markup["duration"]) == (thumbnails[1:], "PT1M5S")


def test_a_length_that_a_sitemap_cannot_hold_is_kept(audit):
    head = json_ld(contentUrl="/v/a.mp4", duration="PT9H30M")
    assert audit({"/a": video_page("a", head=head)}).videos[0].markup["duration"] == "PT9H30M"


def test_a_dead_file_keeps_its_thumbnail(audit, site):
    site["/v/a.mp4"] = Answer("", 404)
    [video] = audit({"/a": video_page("a")}).videos
    assert video.markup["thumbnailUrl"] == f"{site.url}/t/a.png"
    assert video.markup["contentUrl"] == f"{site.url}/v/a.mp4"


def test_the_sites_sitemap_completes_the_markup(audit, site):
    tags = {"thumbnail_loc": f"{site.url}/t/still.png", "content_loc": f"{site.url}/v/a.mp4"}
    site["/sitemap.xml"] = urlset(listing("a", f"{site.url}/a", publication_date=WHEN, **tags))
    [video] = audit({"/a": page('<video controls src="/v/a.mp4"></video>', "Knot a")}).videos
    assert (video.markup["thumbnailUrl"], video.markup["uploadDate"]) == (
        tags["thumbnail_loc"],
        WHEN,
    )
    assert (video.markup_lacks, video.eligible) == ([], True)


def test_the_videos_of_a_post_take_its_date(audit):
    players = "".join(
        f'<video controls src="/v/{x}.mp4" poster="/t/{x}.png"></video>' for x in "ab"
    )
    head = f'<meta property="article:published_time" content="{WHEN}">'
    videos = audit({"/post": page(players, "Two hitches", head)}).videos
    assert [video.markup["uploadDate"] for video in videos] == [WHEN, WHEN]


def test_a_long_title_is_pasted_whole(audit):
    title = "Splicing " + "three-strand and eight-plait rope " * 4 + "by hand"
    player = '<video controls src="/v/a.mp4" poster="/t/a.png"></video>'
    [video] = audit({"/a": page(player, title).replace("</title>", " | Harbour</title>")}).videos
    assert (len(video.title) <= 100, video.markup["name"]) == (True, title)
