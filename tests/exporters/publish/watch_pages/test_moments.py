"""Key moments, broadcasts and dates, from a site's pages to the markup."""

import struct

import pytest

from tests.exporters.publish.watch_pages.articles import (
    DATED,
    PUBLIC,
    Build,
    article,
    findings_on_pages,
    markup,
    pages_in,
    player,
)
from tests.support.pages import MP4, json_ld, png, show, video_page

MOMENTS = [(0, "Lay"), (20, "Turn"), (70, "Haul")]
LIST = "<ul><li>0:00 Lay</li><li>0:20 - Turn</li><li>1:10 Haul</li></ul>"
LINKS = '<p><a href="?t=0">0:00</a> Lay<br><a href="?t=20">0:20</a> Turn<br>'
LINKS += '<a href="?t=70">1:10</a> Haul</p>'
TRACK = "WEBVTT\n\n00:00.000 --> 00:20.000\nLay\n\n00:20.000 --> 01:10.000\n<b>Turn</b>\n\n"
TRACK += "01:10.000 --> 01:30.000\nHaul\n"
CHAPTERS = {
    "list": LIST,
    "links": LINKS,
    "fragments": LINKS.replace("?t", "#t"),
    "words": '<p><a href="?t=0">Lay</a> <a href="?t=20">Turn</a> <a href="?t=70">Haul</a></p>',
    "start": LINKS.replace("?t", "?start"),
    "lines": "<p>00:00 Lay\n00:20 Turn\n01:10 Haul</p>",
    "last": "<ol><li>Lay (0:00)<li>Turn (0:20)<li>Haul (1:10)</ol>",
    "table": "<table><tr><td>0:00<td>Lay<tr><td>0:20<td>Turn<tr><td>1:10<td>Haul</table>",
    "ranges": "<p>0:00 - 0:20 Lay<br>0:20 - 1:10 Turn<br>1:10 - 1:30 Haul</p>",
    "hours": "<p>[00:00:00] Lay<br>[00:00:20] Turn<br>[00:01:10] Haul</p>",
}
OTHER_LISTS = {
    "timetable": "<p>09:00 Doors<br>10:00 Talk<br>11:00 Lunch</p>",
    "midnight": "<h2>Schedule</h2><p>00:00 News<br>01:00 Film<br>03:00 Weather</p>",
    "clock": "<p>0:00 am Ferry<br>1:00 am Bus<br>2:00 am Train</p>",
    "transcript": f"<h2>Transcript</h2>{LIST}",
    "speech": "<p>0:00 Hello there.<br>0:15 Today we tie knots.<br>0:31 Take a rope,</p>",
    "paging": '<p><a href="?start=10">2</a> <a href="?start=20">3</a> '
    '<a href="?start=10">Next</a> <a href="?start=90">Last page</a></p>',
    "paging-words": '<p><a href="?start=10">Page 2</a> <a href="?start=20">Page 3</a></p>',
    "paging-german": '<p><a href="?start=10">Weiter</a> <a href="?start=90">Ende</a></p>',
}


def moments(video_object):
    return [(clip["startOffset"], clip["name"]) for clip in video_object.get("hasPart", [])]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The VideoObject of each watch page, from one crawl."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("moments"))
        build = Build()
        build.put({f"/blog/{x}": article(x, y) for x, y in (CHAPTERS | OTHER_LISTS).items()})
        for name, text in {"track": TRACK, "bad-track": "<html>Oops", "no-track": None}.items():
            video = player(name, f'<track kind="chapters" src="/{name}.vtt">')
            build.put({f"/blog/{name}": article(name, video=video)})
            build.put({f"/{name}.vtt": text} if text else {})
        short = json_ld(contentUrl="/v/too-short.mp4", duration="PT45S")
        build.crawl({"/blog/too-short": article("too-short", LIST, head=DATED + short)})
        return {name: markup(file) for name, file in build.pages().items()}


@pytest.mark.parametrize("name", [*CHAPTERS, "track"])
def test_chapters_become_clips_of_the_watch_page(written, name):
    assert moments(written[name]) == MOMENTS
    clip = written[name]["hasPart"][1]
    assert clip["endOffset"] == 70 and clip["url"].endswith(".html?t=20")


@pytest.mark.parametrize("name", [*OTHER_LISTS, "bad-track", "no-track", "too-short"])
def test_other_lists_are_not_chapters(written, name):
    assert moments(written[name]) == []


def test_a_forums_links_to_other_topics_are_not_chapters(runs, site):
    topics = '<p><a href="?t=41">Wet rope</a> <a href="?t=97">Which bend?</a></p>'
    show(site, {"/topic.php?t=12": article("bend", topics)})
    runs.crawl(watch_pages="videos")
    assert moments(markup(pages_in("out/videos")["bend"])) == []


def test_a_files_own_chapters_are_read_with_its_duration(runs, site):
    def box(kind, content):
        return struct.pack(">I", 8 + len(content)) + kind + content

    marks = b"".join(struct.pack(">QB", x * 10**7, len(y)) + y.encode() for x, y in MOMENTS)
    header = box(b"mvhd", bytes(12) + struct.pack(">II", 1, 90) + bytes(80))
    chapters = box(b"udta", box(b"chpl", b"\1" + bytes(7) + b"\3" + marks))
    show(site, {"/blog/bend": article("bend")})
    site["/v/bend.mp4"], site["/t/bend.png"] = MP4[:24] + box(b"moov", header + chapters), png()
    runs.crawl(watch_pages="videos", no_check=False)
    assert moments(markup(pages_in("out/videos")["bend"])) == MOMENTS


def test_a_sites_own_page_has_clips_only_if_it_can_seek(build):
    def urls(**options):
        build.crawl(watch_pages=None, format=["jsonld"], **options)
        clips = [objects[0].get("hasPart") for objects in build.objects().values()]
        return [each and each[1]["url"].removeprefix(f"{PUBLIC}/blog") for each in clips]

    for name in ("fragments", "links", "list"):
        build.put({f"/blog/{name}": video_page(name, CHAPTERS[name], DATED)})
    assert urls() == [None, "/links/?t=20", None]
    assert urls(seek_param="at") == ["/fragments/?at=20", "/links/?at=20", "/list/?at=20"]


@pytest.mark.parametrize(("zone", "offset"), [(None, "+00:00"), ("Asia/Kolkata", "+05:30")])
def test_a_bare_day_is_noon_in_the_zone(build, zone, offset):
    pages = {"/blog/bend": article("bend"), "/blog/hitch": video_page("hitch", head=DATED)}
    build.crawl(pages, format=["sitemap", "jsonld"], timezone=zone)
    ((own,),) = build.objects().values()
    dates = {own["uploadDate"], markup(build.pages()["bend"])["uploadDate"]}
    assert dates == {f"2024-02-11T12:00:00{offset}"}


def test_jsonld_replaces_a_flawed_object_and_does_not_double_a_sound_one(build):
    for name, date in {"sound": "2024-03-05T10:00:00Z", "flawed": "2024-03-05"}.items():
        own = json_ld(name=name, contentUrl=f"/v/{name}.mp4", thumbnailUrl=f"/t/{name}.png",
                      uploadDate=date, author="The Loft")  # fmt: skip
        build.put({f"/blog/{name}": video_page(name, head=own)})
    build.crawl(watch_pages=None, format=["jsonld"])
    assert list(build.objects()) == ["/blog/flawed/"]
    author = build.objects()["/blog/flawed/"][0]["author"]
    assert author == {"@type": "Organization", "name": "The Loft"}


def event(start, end):
    dates = {"startDate": f"{start}-01-01T10:00:00+00:00", "endDate": f"{end}-01-01T11:00:00+00:00"}
    return {"@type": "BroadcastEvent", "isLiveBroadcast": True, **dates}


def test_broadcasts_are_kept_and_only_a_running_one_is_live(build):
    events = {
        "coming": event(2098, 2098),
        "over": event(2020, 2020),
        "running": event(2020, 2099),
        "several": [event(2020, 2020), event(2021, 2099)],
    }
    for name, each in events.items():
        head = DATED + json_ld(contentUrl=f"/v/{name}.mp4", publication=each)
        build.put({f"/blog/{name}": article(name, head=head)})
    build.crawl()
    assert {name: markup(file)["publication"] for name, file in build.pages().items()} == events
    assert [x[0].get("live") for x in build.listed().values()] == [None, None, "yes", "yes"]
    assert findings_on_pages(build.audit()) == []


def test_a_scheduled_stream_is_not_dead_and_a_declared_channel_is_a_video(runs, site):
    channel = "https://www.youtube.com/embed/live_stream?channel=UCabcdefghijklmnopqrstuv"
    declared = json_ld(embedUrl=channel, thumbnailUrl="/t/on.png", publication=event(2020, 2099))
    pages = {
        f"/{x}": video_page(x, head=json_ld(contentUrl=f"/v/{x}.mp4", publication=event(y, y)))
        for x, y in {"coming": 2098, "over": 2020}.items()
    }
    pages["/on"] = video_page("on", head=declared).replace(
        player("on"), f'<iframe src="{channel}"></iframe>'
    )
    show(site, pages)
    for path in pages:
        site[f"/t{path}.png"] = png()
    runs.crawl(no_check=False)
    assert {x: y[0].get("live") for x, y in runs.listed().items()} == {
        "/coming": None,
        "/on": "yes",
    }
