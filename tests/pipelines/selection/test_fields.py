import pytest

from pipelines.model.answers import Check, State
from pipelines.model.fault import Fault, Reason
from pipelines.model.sighting import Region, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import Video
from tests.pipelines.world import SITE, markup, sighting, video

YOUTUBE = "https://www.youtube.com/embed/AAAAAAAAAAA"
DERIVED = "https://i.ytimg.com/vi/AAAAAAAAAAA/hqdefault.jpg"
SIGNED = "https://cdn.example.com/a.mp4?Expires=1750000000&Signature=x"


def answer(world, kind, url, rule, state=State.BROKEN):
    world.store.checks.put(kind, url, Check(state, Fault(rule, url, "as tested")))


def rules(verdict):
    return [fault.rule for fault in verdict.faults if fault.rule != "boilerplate-description"]


def test_each_field_takes_its_best_source(world):
    card = sighting(Syntax.OPEN_GRAPH, Region.HEAD, description="Card", thumbnailUrl="/card.jpg")
    seen = video(YOUTUBE, markup(duration=60), sighting(name="Label", duration=5), card)
    hosts = Video(title="At the host", description="By the host", uploader="Ana")
    world.store.checks.put(Kind.OEMBED, seen.oembed, Check(State.OK, values=hosts))
    verdict = world.verdict(seen)
    assert verdict.video == Video(
        DERIVED, "Label", "By the host", player_loc=YOUTUBE, duration=60, uploader="Ana"
    )
    assert verdict.sources == {
        "thumbnail_loc": "provider",
        "title": "element",
        "description": "oembed",
        "player_loc": "json-ld",
        "duration": "json-ld",
        "uploader": "oembed",
    }


def test_the_page_and_then_the_title_fill_what_is_left(world):
    assert world.verdict(video("a"), title="Knots").video == Video(
        f"{SITE}/logo.png", "Knots", "Knots", f"{SITE}/v/a.mp4"
    )
    assert world.verdict(video("a"), image=None).reason is Reason.MISSING_THUMBNAIL
    assert world.verdict(video("a"), title=None).reason is Reason.MISSING_TITLE
    assert world.verdict(video("/w/a")).reason is Reason.NO_URL


def test_thumbnails_give_way_one_by_one_and_each_is_checked_in_turn(world):
    page = world.add("/w/a", video("a", markup(thumbnailUrl=["/1.jpg", "/2.jpg"])))
    judge, tried = world.judge(), []
    for path in ("/1.jpg", "/2.jpg", "/logo.png"):
        tried.append(SITE + path)
        assert [
            one.url for one in judge.check_requests(page) if one.kind is Kind.THUMBNAIL
        ] == tried
        assert judge.page(page).entry().videos[0].thumbnail_loc == SITE + path
        answer(world, Kind.THUMBNAIL, SITE + path, "thumbnail-dead")
    [verdict] = judge.page(page).verdicts
    assert (verdict.reason, rules(verdict)) == (Reason.UNUSABLE_THUMBNAIL, ["thumbnail-dead"] * 3)


def test_a_poor_thumbnail_is_listed_only_for_want_of_a_better(world):
    answer(world, Kind.THUMBNAIL, f"{SITE}/1.jpg", "thumbnail-too-small", State.OK)
    seen = video("a", sighting(thumbnailUrl="/1.jpg"))
    assert world.verdict(seen).video.thumbnail_loc == f"{SITE}/logo.png"
    assert world.verdict(seen, image=None).video.thumbnail_loc == f"{SITE}/1.jpg"


def test_unknown_removes_nothing(world):
    seen = video(f"a {YOUTUBE}")
    before = world.verdict(seen)
    answer(world, Kind.OEMBED, seen.oembed, "oembed-unknown", State.UNKNOWN)
    answer(world, Kind.MEDIA, f"{SITE}/v/a.mp4", "media-unknown", State.UNKNOWN)
    answer(world, Kind.THUMBNAIL, DERIVED, "thumbnail-unknown", State.UNKNOWN)
    after = world.verdict(seen)
    assert (after.video, after.reason, len(rules(after))) == (before.video, None, 3)


def test_a_dead_file_gives_way_with_its_size(world):
    answer(world, Kind.MEDIA, f"{SITE}/v/a.mp4", "media-dead")
    listed = world.verdict(video("a b", markup(contentSize="2 MB"))).video
    assert (listed.content_loc, listed.file_size) == (f"{SITE}/v/b.mp4", None)
    assert world.verdict(video(f"a {YOUTUBE}")).video.content_loc is None
    assert world.verdict(video("a")).reason is Reason.UNUSABLE_MEDIA


def test_a_signed_file_gives_way_to_the_player(world):
    with_player, alone = world.verdict(video(f"{SIGNED} /player/1")), world.verdict(video(SIGNED))
    assert (with_player.video.content_loc, rules(with_player)) == (None, ["signed-url-avoided"])
    assert (alone.video.content_loc, alone.reason, rules(alone)) == (SIGNED, None, ["signed-url"])


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("video-deleted", Reason.DELETED),
        ("video-private", Reason.PRIVATE),
        ("embedding-disabled", Reason.UNUSABLE_MEDIA),
    ],
)
def test_a_player_that_its_host_refuses(world, rule, reason):
    answer(world, Kind.OEMBED, video(YOUTUBE).oembed, rule)
    assert world.verdict(video(YOUTUBE)).reason is reason
    with_file = world.verdict(video(f"a {YOUTUBE}"))
    assert (with_file.reason, with_file.video.player_loc) == (None, None)


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("Googlebot-Image", ["thumbnail-blocked"]),
        ("Googlebot-Video", ["media-blocked"]),
        ("Googlebot", ["media-blocked", "player-blocked", "thumbnail-blocked"]),
        ("vidmap", []),
    ],
)
def test_each_url_is_held_to_its_own_hosts_robots(world, agent, expected):
    cdn = "https://cdn.example.com"
    closed = Check(State.OK, text=f"User-agent: {agent}\nDisallow: /")
    world.store.checks.put(Kind.ROBOTS, f"{cdn}/robots.txt", closed)
    seen = video(f"{cdn}/a.mp4 {cdn}/player/1", sighting(thumbnailUrl=f"{cdn}/a.jpg"))
    assert rules(world.verdict(seen)) == expected


def test_an_expired_signature_is_never_listed(world):
    verdict = world.verdict(video(SIGNED.replace("1750000000", "1600000000")))
    assert (verdict.reason, rules(verdict)) == (Reason.UNUSABLE_MEDIA, ["media-dead"])


@pytest.mark.parametrize("host", ["localhost:8000", "10.0.0.7", "[::1]", "nas.local", "intranet"])
def test_a_public_site_lists_nothing_on_a_private_host(world, host):
    verdict = world.verdict(
        video(f"http://{host}/a.mp4 b", sighting(thumbnailUrl=f"http://{host}/a.jpg"))
    )
    assert (verdict.video.content_loc, verdict.video.thumbnail_loc) == (
        f"{SITE}/v/b.mp4",
        f"{SITE}/logo.png",
    )
    assert rules(verdict) == ["private-url"] * 2


def test_a_duration_is_read_from_the_file_only_if_nothing_states_it(world):
    url, checks = f"{SITE}/v/a.mp4", world.store.checks
    checks.put(Kind.MEDIA, url, Check(State.OK, values=Video(), duration_follows=True))
    for stated, is_asked in (({}, True), ({"duration": 9}, False)):
        page = world.add("/w/a", video("a", markup(**stated)))
        assert (
            Kind.DURATION in [one.kind for one in world.judge().check_requests(page)]
        ) is is_asked
    checks.put(Kind.DURATION, url, Check(State.OK, values=Video(duration=61)))
    verdict = world.verdict(video("a"))
    assert (verdict.video.duration, verdict.sources["duration"]) == (61, "check")


def test_a_pages_image_stays_checked_while_a_frame_stands_in_for_it(world):
    world.store.checks.put(Kind.FRAME, f"{SITE}/v/a.mp4", Check(State.OK, frame="a.jpg"))
    answer(world, Kind.THUMBNAIL, f"{SITE}/cover.jpg", "thumbnail-dead")
    page = world.add("/w/a", video("a"), image=f"{SITE}/cover.jpg")
    judge = world.judge(output_url=f"{SITE}/")
    assert judge.page(page).verdicts[0].video.thumbnail_loc == f"{SITE}/a.jpg"
    assert (Kind.THUMBNAIL, f"{SITE}/cover.jpg", page.url) in judge.check_requests(page)


def test_the_checks_that_a_page_needs(world):
    seen = video(f"a {YOUTUBE}")
    page = world.add("/w/a", seen, video("loop", ignored=Reason.DECORATION))
    hosts = (SITE, "https://www.youtube.com", "https://i.ytimg.com")
    assert set(world.judge().check_requests(page)) == {
        (Kind.OEMBED, seen.oembed, page.url),
        (Kind.MEDIA, f"{SITE}/v/a.mp4", page.url),
        (Kind.THUMBNAIL, DERIVED, page.url),
        *((Kind.ROBOTS, f"{host}/robots.txt", None) for host in hosts),
    }
    assert world.judge(excluded=lambda url: True).check_requests(page) == []


@pytest.mark.parametrize(
    ("dates", "live"),
    [
        ({"startDate": "2025-06-01T11:00:00Z"}, True),
        ({"startDate": "2025-06-01T11:00:00Z", "endDate": "2025-06-01T13:00:00Z"}, True),
        ({"startDate": "2025-05-01", "endDate": "2025-05-02"}, None),
        ({"startDate": "2025-05-01", "endDate": "May"}, None),
        ({"startDate": "2025-07-01"}, None),
    ],
)
def test_live(world, dates, live):
    seen = video("a", markup(publication={"isLiveBroadcast": True, **dates}))
    assert world.verdict(seen).video.live is live


@pytest.mark.parametrize(("url", "kept"), [(f"{SITE}/ana", True), ("https://example.org/", False)])
def test_uploader_info_must_be_on_the_pages_host(world, url, kept):
    listed = world.verdict(video("a", markup(author={"name": "Ana", "url": url}))).video
    assert (listed.uploader, listed.uploader_info) == ("Ana", url if kept else None)
