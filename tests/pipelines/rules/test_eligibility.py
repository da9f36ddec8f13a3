import pytest

from pipelines.model.answers import Check, State
from pipelines.model.fault import Fault, Reason
from pipelines.model.measurements import Box, MeasuredPlayer
from pipelines.model.sighting import MARK
from pipelines.model.tasks import Kind
from pipelines.rules import Severity
from pipelines.rules.page_rules import page_findings
from tests.pipelines.rules.judging import (
    SITE,
    judged,
    meta,
    obstacles,
    page,
    player,
    prose,
    video_object,
)

ID = "Ab3_x9QwE-1"
URL = f"{SITE}/bowline"
IMAGE = meta("og:image", "/t/page.jpg")
EMBED = f'<iframe src="https://www.youtube.com/embed/{ID}"></iframe>'
WATCH = f'<iframe src="https://www.youtube.com/watch?v={ID}"></iframe>'
WRAPPER = f'<iframe src="/media/oembed?url=https%3A//youtu.be/{ID}"></iframe>'
FACADE = f'<lite-youtube videoid="{ID}"></lite-youtube>'
PADDING = f"<style>{'p{margin:0}' * 200_000}</style>"


def robots(origin, path):
    rules = Check(State.OK, text=f"User-agent: *\nDisallow: {path}\n")
    return Kind.ROBOTS, f"{origin}/robots.txt", rules


def alarms(found):
    findings = page_findings(found)
    return [one.rule for one in findings if one.severity is not Severity.NOTE]


@pytest.mark.parametrize(
    ("content", "obstacle"),
    [
        (EMBED, None),
        (EMBED.replace("src=", 'class="lazyload" data-src='), None),
        (FACADE, "click-to-load"),
        (EMBED.replace("src=", "data-cookieblock-src="), "consent-gate"),
        (WATCH, "watch-url-in-iframe"),
        (WATCH.replace("src=", 'class="lazyload" data-src='), "watch-url-in-iframe"),
        (f'<embed src="https://youtu.be/{ID}">', "watch-url-in-iframe"),
        ('<iframe src="https://vimeo.com/123456"></iframe>', "watch-url-in-iframe"),
        (WATCH + EMBED, None),
        (WRAPPER.replace("src=", 'class="lazyload" data-src='), "wrapper-blocked"),
        (WRAPPER, "wrapper-blocked"),
        (WRAPPER.replace("/media/", "/open/"), None),
        (PADDING + EMBED, "past-fetch-limit"),
        (EMBED + PADDING, None),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_player_must_load_unaided(content, obstacle):
    found = judged(page(content), checks=[robots(SITE, "/media/")])
    [one] = found.verdicts
    assert found.is_watch_page
    assert obstacles(one) == alarms(found) == ([obstacle] if obstacle else [])
    assert obstacle or one.reason is None


def test_late_markup_is_reported_but_leaves_an_early_player_eligible():
    found = judged(page(player() + PADDING + video_object()))
    assert alarms(found) == ["past-fetch-limit"]
    assert [(one.reason, one.obstacles) for one in found.verdicts] == [(None, [])]


def test_markup_that_the_limit_cuts_in_two_is_reported():
    markup = video_object(description="Long. " * 1000)
    found = judged(page(f"{player()}<!--{' ' * (2 * 2**20 - 3000)}-->{markup}"))
    assert alarms(found) == ["past-fetch-limit"]


def test_a_noindex_watch_page_is_not_eligible():
    found = judged(page(player(), '<meta name="robots" content="noindex">'))
    [one] = found.verdicts
    assert (found.is_watch_page, one.reason, one.obstacles) == (True, Reason.NOINDEX, [])


@pytest.mark.parametrize(
    ("box", "hidden", "rules"),
    [
        (Box(8, 90, 396, 223), "", []),
        (Box(8, 90, 412, 232), "", []),
        (Box(0, 60, 412, 732), "", []),
        (Box(8, 600, 396, 223), "", ["player-outside-viewport"]),
        (Box(8, 90, 560, 315), "", ["player-outside-viewport"]),
        (Box(-9999, 90, 396, 223), "", ["player-outside-viewport"]),
        (Box(8, 90, 396, 140), "", ["player-too-small"]),
        (Box(8, 900, 120, 200), "", ["player-outside-viewport", "player-too-small"]),
        (Box(8, 90, 396, 1080), "", ["player-too-tall"]),
        (Box(8, 90, 396, 223), "covered by div#cookies", ["player-hidden"]),
        (None, "", ["player-hidden"]),
    ],
)
def test_a_measured_player(box, hidden, rules):
    found = judged(page(player()), measured=MeasuredPlayer(URL, box, hidden=hidden))
    assert alarms(found) == obstacles(found.main) == rules


def test_a_player_must_fill_a_third_of_a_wide_page():
    measured = MeasuredPlayer(URL, Box(8, 90, 300, 169), Box(0, 0, 980, 1741))
    assert alarms(judged(page(player()), measured=measured)) == ["player-too-small"]


def test_a_finding_names_the_page_that_stands_for_this_one():
    measured = MeasuredPlayer(f"{SITE}/hitch", Box(8, 3000, 396, 223))
    [finding] = page_findings(judged(page(player(), video_object()), measured=measured))
    assert "396 by 223 px at x=8, y=3000" in finding.message
    assert f"Measured on {SITE}/hitch" in finding.message


def test_the_place_of_an_articles_player_is_only_a_note():
    measured = MeasuredPlayer(URL, Box(8, 3000, 396, 223))
    assert alarms(judged(page(prose(900) + player()), measured=measured)) == []


def test_a_browser_can_show_that_a_facade_loads_by_itself():
    assert alarms(judged(page(FACADE), measured=MeasuredPlayer(URL, Box(8, 90, 396, 223)))) == []
    assert alarms(judged(page(FACADE), measured=MeasuredPlayer(URL, None))) == ["click-to-load"]


@pytest.mark.parametrize(
    ("written", "rules"),
    [
        ("2024-03-05T10:00:00Z", []),
        ("2024-03-05T10:00:00.000+0100", []),
        ("2024-03-05T10:00:00", ["upload-date-without-zone"]),
        ("2024-03-05 10:00", ["upload-date-without-zone"]),
        ("2024-03-05", ["upload-date-without-time"]),
        ("5 March 2024", ["invalid-value"]),
    ],
)
def test_upload_dates(written, rules):
    found = judged(page(player(), video_object(uploadDate=written)))
    assert [one.rule for one in page_findings(found)] == rules


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({}, []),
        ({"uploadDate": None}, ["missing-property"]),
        ({"description": None}, ["missing-description"]),
        ({"contentUrl": f"{SITE}/v/removed.mp4"}, ["player-without-markup"]),
    ],
)
def test_the_markup_that_vidmap_injected_is_credited(changes, rules):
    sound = {"contentUrl": f"{SITE}/v/bowline.mp4", "description": "How to tie it."}
    injected = video_object(**MARK | sound | changes)
    found = judged(page(player() + prose(26), injected))
    assert [one.rule for one in page_findings(found)] == rules


def test_a_hosts_robots_txt_is_not_the_sites_fault():
    found = judged(page(EMBED), checks=[robots("https://www.youtube.com", "/embed/")])
    assert alarms(found) == []
    assert "refused-by-host" in [one.rule for one in page_findings(found)]


def test_the_robots_txt_of_the_sites_cdn_is():
    html = page(player().replace("/v/", "https://cdn.test/v/"))
    assert alarms(judged(html, checks=[robots("https://cdn.test", "/")])) == ["media-blocked"]


@pytest.mark.parametrize("head", ["", IMAGE])
def test_a_thumbnail_that_vidmap_derived_is_not_the_sites_fault(head):
    url = f"https://i.ytimg.com/vi/{ID}/hqdefault.jpg"
    dead = Kind.THUMBNAIL, url, Check(State.BROKEN, Fault("thumbnail-dead", url, "answers 404"))
    found = judged(page(EMBED, head), checks=[dead])
    assert found.verdicts[0].video.thumbnail_loc != url
    assert alarms(found) == []
