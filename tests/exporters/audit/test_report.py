"""audit.html in a real Chromium."""

import json
import re
import shutil

import pytest

from pipelines.model.sighting import Hidden
from tests.exporters.audit.stored import StoredSite, video_page
from tests.support.server import Site

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run"),
]
HOSTILE = "</script><img src=x onerror=\"document.title='owned'\"><!--<script>{{7*7}}"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A report whose thumbnails are on a server that notes each request."""
    server = Site()
    site = f"{server.url}/"
    stored = StoredSite(tmp_path_factory.mktemp("small"), site)
    stored.put(*(video_page(number, duration=200 - number, site=site) for number in range(60)))
    stored.put(
        video_page("hostile", title=HOSTILE, hidden=Hidden.CONSENT, duration=3723, site=site),
        video_page("cafe", title="Café bend", thumbnail=False, folder="blog", site=site),
    )
    stored.write_report()
    yield stored.out / "audit.html", server
    server.close()


@pytest.fixture
def visit(browser):
    context, errors = browser.new_context(), []

    def open_report(path):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert errors == []


def titles(page):
    return page.locator("button.title")


def test_thumbnails_are_requested_only_when_asked_for(visit, small):
    path, server = small
    page = visit(path)
    titles(page).nth(1).click()
    expect(page.locator(".detail")).to_contain_text("thumbnail_loc")
    page.wait_for_load_state("networkidle")
    assert server.hits == []
    with page.expect_response(f"{server.url}/t/hostile.png"):
        page.get_by_label("Load thumbnails").check()
    assert "Referer" not in server.hits[0].headers


def test_the_first_screen(visit, small):
    page = visit(small[0])
    expect(page.locator(".headline")).to_contain_text("61 of 62")
    expect(page.locator("#unlisted")).to_have_text("61")
    expect(page.locator(".fixes li").last).to_be_in_viewport()
    page.locator(".fixes").get_by_text("Video has no thumbnail").click()
    group = page.locator("#rule-missing-thumbnail")
    expect(group.get_by_text("/blog/*")).to_be_visible()
    group.get_by_text("Show these videos").click()
    expect(titles(page)).to_have_text(["Café bend"])


def test_search_sort_and_paging_by_keyboard(visit, small):
    page = visit(small[0])
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator("#shown")).to_have_text("51\u201362 of 62 videos")
    length = page.get_by_role("button", name="Length")
    length.press("Enter")
    assert titles(page).all_text_contents()[:3] == ["Café bend", "Knot 59", "Knot 58"]
    length.press("Enter")
    expect(page.locator("tr.video").first).to_contain_text("1:02:03")
    page.get_by_label("Search videos").press_sequentially("BEND cafe")
    expect(titles(page)).to_have_text(["Café bend"])
    titles(page).press("Enter")
    expect(page.locator(".detail")).to_contain_text("Add thumbnailUrl and uploadDate")


def test_hostile_titles_stay_text(visit, small):
    page = visit(small[0])
    page.get_by_label("Search videos").fill("onerror")
    expect(titles(page)).to_have_text([HOSTILE])
    titles(page).click()
    first, *body, last = page.locator("pre").inner_text().splitlines()
    assert (first, last) == ('<script type="application/ld+json">', "</script>")
    markup = json.loads("".join(body))
    assert (markup["name"], markup["duration"]) == (HOSTILE, "PT1H2M3S")
    assert "<" not in "".join(body)
    assert HOSTILE in page.locator("#rule-consent-gate").text_content()
    assert page.locator("img").count() == 0 and "owned" not in page.title()


def test_it_fits_a_phone(visit, small):
    page = visit(small[0])
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#rule-consent-gate > summary").click()
    titles(page).nth(1).click()
    expect(page.locator("pre")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_printing_unfolds_everything(visit, small):
    page = visit(small[0])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0
    expect(titles(page)).to_have_count(62)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(titles(page)).to_have_count(50)


def test_a_hundred_thousand_videos(visit, tmp_path):
    stored = StoredSite(tmp_path)
    stored.put(*map(video_page, range(500)))
    stored.write_report()
    # One real batch, repeated under other titles: auditing them all would take 20 seconds.
    path = tmp_path / "audit.html"
    html = path.read_text(encoding="utf-8")
    [batch] = re.findall(r'<script type="application/json" class="rows">.*\n.*\n', html)
    batches = (batch.replace('["Knot ', f'["Set{number} knot ') for number in range(200))
    path.write_text(html.replace(batch, "".join(batches)), encoding="utf-8")
    page = visit(path)
    expect(page.locator("#shown")).to_contain_text("of 100,000 videos")
    assert page.locator("*").count() < 2000
    page.get_by_role("button", name="Video", exact=True).click()
    page.get_by_label("Search videos").fill("set199 499")
    titles(page).click()
    expect(page.locator("pre")).to_contain_text("/v/499.mp4")
