"""audit.html in a real Chromium, used as a consultant would use it."""

import json
from urllib.parse import quote

import pytest

from exporters.audit.google_columns import SearchConsoleColumns
from exporters.engines.indexing_report import ReportedVideo
from pipelines.model.measurements import Box, MeasuredPlayer, MeasuredTemplate, Measurements
from pipelines.model.page import Outcome, Page
from pipelines.model.sighting import Hidden
from pipelines.urls.providers import Providers
from tests.exporters.audit.report.reader import (
    HOSTILE,
    PLAIN_HOST,
    clipboard,
    saved,
    search,
    titles,
)
from tests.exporters.audit.stored import SITE, StoredSite, hosted_page, listing, video_page
from tests.exporters.validate.samples import urlset
from tests.support.pages import png

expect = pytest.importorskip("playwright.sync_api").expect

LONG = "How to splice " + "three-strand and eight-plait rope " * 4 + "without a fid"
CUT = "Whipping and seizing the ends of every line on board before the winter lay-up, with only"
HEBREW = "איך קושרים קשר הצלה?"
MANY = 1301


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The second audit of a site that has since lost 25 pages, and pushed one player down."""
    stored = StoredSite(tmp_path_factory.mktemp("report"))
    lost = [video_page(f"old{number}", folder="archive") for number in range(25)]
    plain = (video_page(number, duration=2000 - number) for number in range(MANY - 8))
    stored.put(*lost, *plain)
    stored.write_report()
    long = video_page("long", title=LONG[: LONG.rindex(" ", 0, 101)])
    long.videos[0].sightings[0].raw = {"name": LONG}
    stored.put(
        *(Page(page.url, Outcome.GONE, 404) for page in lost),
        video_page("hostile", title=HOSTILE, hidden=Hidden.CONSENT, duration=3723),
        video_page("cafe", title="Café bend", thumbnail=False, folder="blog"),
        video_page("formula", title='=HYPERLINK("x"), or not'),
        video_page("sailor", title="The sailor\u2019s hitch"),
        video_page(quote("קשר"), title=HEBREW, folder=quote("видео")),
        hosted_page("tube", "https://www.youtube.com/embed/Kn0t_x9Qw01"),
        hosted_page("meo", "https://player.vimeo.com/video/76979871"),
        *(long, video_page("last", title=CUT)),
    )
    stored.sitemap(urlset(listing("old0", f"{SITE}archive/old0", title="Sold boat")))
    player = MeasuredPlayer(f"{SITE}w/0", Box(8, 980, 396, 222))
    template = MeasuredTemplate(
        "/w/*", 1293, [player], example=player.page, screenshots=[png(412, 732)] * 2
    )
    stored.write_report(measurements=Measurements([template], {player.page: player}))
    return stored.out / "audit.html"


def test_the_first_screen_is_the_losses_and_the_funnel(page):
    expect(page.locator(".alert").first).to_contain_text("26 videos lost")
    expect(page.locator(".figure")).to_have_text(["1,302", "1,301", "1,301", "1,299"])
    expect(page.locator("#step-listed")).to_contain_text("from 1,318")
    expect(page.locator("#fixes li").first).to_be_in_viewport()
    page.locator("#obstacles li", has_text="consent").locator(".chip").click()
    expect(titles(page)).to_have_text([HOSTILE])


def test_a_rules_findings_can_all_be_paged_filtered_copied_and_saved(page):
    page.locator("#fixes").get_by_text("Video is in no sitemap").click()
    rule = page.locator("#rule-not-in-sitemap")
    expect(rule.locator(".shown")).to_have_text("1\u201320 of 1,301 findings")
    assert len({row["Page"] for row in saved(page, "#rule-not-in-sitemap")}) == MANY
    rule.get_by_role("button", name="Copy URLs").click()
    expect(page.locator("#notice")).to_have_text("Copied 1,301 URLs.")
    assert len(clipboard(page).splitlines()) == MANY
    rule.get_by_label("URL pattern").select_option(label="/видео/* (1)")
    assert len(saved(page, "#rule-not-in-sitemap")) == 1


def test_the_changes_are_complete(page):
    page.locator("#lost").get_by_role("button", name="Next").click()
    expect(page.locator("#lost .row")).to_have_count(6)
    reasons = [row["Why"] for row in saved(page, "#lost")]
    assert (len(reasons), reasons.count("The page answers 404.")) == (26, 25)
    page.locator("#new summary").click()
    expect(page.locator("#new")).to_contain_text("Video has no thumbnail.")


def test_an_entry_whose_page_is_gone_has_a_row(page):
    page.locator("#gone a").click()
    expect(titles(page)).to_have_text(["Sold boat"])
    titles(page).click()
    expect(page.locator("#videos .details")).to_contain_text("the page answers 404")


def test_no_cell_is_a_formula(page):
    search(page, "hyperlink")
    assert [row["Video"] for row in saved(page, "#videos")] == ['\'=HYPERLINK("x"), or not']
    page.locator("#videos").get_by_role("button", name="Copy table").click()
    expect(page.locator("#notice")).to_have_text("Copied 1 row.")
    assert clipboard(page).splitlines()[1].startswith("\"'=HYPERLINK")


def test_search_finds_what_people_paste(page):
    for typed, title in {
        LONG: LONG,
        "without a fid": LONG,
        f"{CUT} twine and a needle": CUT,
        "BEND cafe": "Café bend",
        "sailor's hitch": "The sailor\u2019s hitch",
        "https://www.youtube.com/watch?v=Kn0t_x9Qw01&t=5s": "Knot tube",
        "youtu.be/Kn0t_x9Qw01?si=abc": "Knot tube",
        "https://vimeo.com/76979871?share=copy": "Knot meo",
        f"{SITE}w/1": "Knot 1",
        f"{SITE}w/1/": "Knot 1",
        "/w/1/": "Knot 1",
        "http://www.example.com/w/12?utm_source=mail&fbclid=x#top": "Knot 12",
        f"{SITE}v/12.mp4?Expires=1&Signature=x": "Knot 12",
        f"{SITE}видео/קשר/": HEBREW,
        f"{SITE}{quote('видео/קשר').lower()}": HEBREW,
    }.items():
        assert search(page, typed).all_text_contents() == [title], typed
    assert search(page, "https://vimeo.com/769798710").count() == 0


def test_the_view_lives_in_the_url(page, site):
    page.locator("#videos").get_by_label("Status").select_option("held-back")
    linked = page.url
    site["/"] = "<p>Elsewhere</p>"
    page.goto(site.url)
    page.go_back()
    expect(titles(page)).to_have_text(["Café bend"])
    page.locator("#step-eligible .figure").click()
    expect(page.locator("#videos .shown")).to_contain_text("of 1,299 videos")
    page.go_back()
    expect(titles(page)).to_have_text(["Café bend"])
    page.goto("about:blank")
    page.goto(linked)
    expect(page.locator("#videos").get_by_label("Status")).to_have_value("held-back")
    expect(titles(page)).to_have_text(["Café bend"])


def test_a_link_to_a_rule_opens_it(page, report):
    page.goto(f"{report.as_uri()}#rule-missing-thumbnail")
    rule = page.locator("#rule-missing-thumbnail")
    expect(rule.get_by_role("link", name="/blog/cafe")).to_be_in_viewport()
    rule.get_by_text("Show these videos").click()
    expect(titles(page)).to_have_text(["Café bend"])


def test_a_printed_table_names_its_filter(page):
    page.locator("#videos").get_by_label("Status").select_option("eligible")
    search(page, "knot 12")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    caption = page.locator("#videos caption")
    expect(caption).to_be_visible()
    expect(caption).to_contain_text("Filter: Eligible; search for “knot 12”")
    assert titles(page).count() > 50 and page.locator("details:not([open])").count() == 0
    expect(page.locator("#rule-not-in-sitemap caption")).to_have_text("1\u201310 of 1,301 findings")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(titles(page)).to_have_count(50)


def test_other_scripts_read_as_they_are_written(page):
    title = search(page, "הצלה").locator("span")
    assert title.evaluate("text => getComputedStyle(text).direction") == "rtl"
    expect(page.locator("#videos td.page")).to_have_text("/видео/קשר")
    folder, name = page.locator("#videos td.page bdi bdi").all()
    assert folder.bounding_box()["x"] < name.bounding_box()["x"]
    title.click()
    details = page.locator("#videos .details")
    expect(details.locator("dt")).to_contain_text(["Title", "Thumbnail", "Video file"])
    assert "%D7" not in details.locator(".columns > div").first.inner_text()
    assert "_loc" not in details.inner_text()


def test_hostile_titles_stay_text(page):
    search(page, "onerror").click()
    first, *body, last = page.locator("pre").inner_text().splitlines()
    assert (first, last) == ('<script type="application/ld+json">', "</script>")
    markup = json.loads("".join(body))
    assert (markup["name"], markup["duration"]) == (HOSTILE, "PT1H2M3S")
    assert "<" not in "".join(body)
    page.locator("#rule-consent-gate summary").click()
    expect(page.locator("#rule-consent-gate")).to_contain_text(HOSTILE)
    assert page.locator("img[src=x]").count() == 0 and "owned" not in page.title()


def test_copy_works_over_plain_http(page, report, site):
    site["/"] = report.read_text(encoding="utf-8")
    page.goto(site.url.replace("127.0.0.1", PLAIN_HOST))
    assert page.evaluate("navigator.clipboard") is None
    search(page, "sailor").click()
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.locator("#notice")).to_have_text("Copied the VideoObject.")
    page.goto(report.as_uri())
    assert "/v/sailor.mp4" in clipboard(page)


def test_the_keyboard_keeps_its_place(page):
    videos = page.locator("#videos")
    videos.get_by_role("button", name="Length").press("Enter")
    expect(videos.locator(".row").first).to_contain_text("1:02:03")
    videos.get_by_role("button", name="Next").press("Enter")
    expect(videos.locator(".shown")).to_contain_text("51\u2013100")
    previous = videos.get_by_role("button", name="Previous")
    previous.press("Enter")
    expect(videos.locator(".shown")).to_contain_text("1\u201350")
    expect(previous).to_be_focused()


def test_it_follows_a_dark_theme_except_on_paper(page):
    def brightness():
        colour = page.evaluate("getComputedStyle(document.querySelector('.card')).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.emulate_media(media="print")
    assert brightness() == 255


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#rule-consent-gate > summary").click()
    titles(page).nth(1).click()
    expect(page.locator("pre")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_each_template_shows_its_measured_player(page):
    expect(page.locator("#players")).to_contain_text("1 measured, standing for 1,293 pages")
    expect(page.locator("#players")).to_contain_text("396 by 222 px")
    expect(page.locator("#players")).to_contain_text("outside the viewport")
    first, fold, second = (
        each.bounding_box() for each in page.locator("#players .screens > *").all()
    )
    assert first["y"] < fold["y"] < second["y"]
    page.get_by_role("button", name="Enlarge /w/0").click()
    assert page.locator("#enlarged img").first.bounding_box()["width"] > 1.5 * first["width"]
    page.keyboard.press("Escape")
    expect(page.locator("#enlarged")).to_be_hidden()


def test_thumbnails_are_requested_only_when_asked_for(page, site, tmp_path):
    stored = StoredSite(tmp_path, f"{site.url}/")
    stored.put(video_page("a", site=stored.site))
    stored.write_report()
    page.goto((tmp_path / "audit.html").as_uri())
    titles(page).click()
    expect(page.locator(".details")).to_contain_text("/t/a.png")
    assert site.hits == []
    with page.expect_response(f"{site.url}/t/a.png"):
        page.get_by_label("Load thumbnails").check()
    assert "Referer" not in site.hits[0].headers


def test_it_shows_where_google_disagrees(page, tmp_path):
    stored = StoredSite(tmp_path)
    stored.put(*map(video_page, "abc"))
    rows = [
        ReportedVideo(f"{SITE}w/b", indexed=True),
        ReportedVideo(f"{SITE}w/c", reason="Video not processed", indexed=False),
    ]
    google = SearchConsoleColumns(stored.store, SITE, str, Providers(), False, None, rows)
    stored.write_report(google=google)
    page.goto((tmp_path / "audit.html").as_uri())
    expect(page.locator("#google .row").first).to_contain_text("Google has not indexed an eligible")
    page.locator("#google").get_by_label("Disagreement").select_option("all")
    assert [row["Video indexing report"] for row in saved(page, "#google")] == [rows[1].reason]


def test_next_is_a_few_keys_from_the_search_box(page):
    videos = page.locator("#videos")
    videos.get_by_label("Search videos").focus()
    passed = []
    for _ in range(8):
        page.keyboard.press("Tab")
        passed.append(page.evaluate("document.activeElement.textContent"))
    assert "Next" in passed
