"""audit.html as its client reads it, from real audits of a site that changes."""

import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import vidmap
from exporters.audit.report.terms import terms_in
from pipelines.rules import RULES
from tests.exporters.audit.report.reader import HOSTILE, saved, search, titles
from tests.support.engines import Google
from tests.support.pages import MP4, links, png, video_page
from tests.support.pages import page as html
from tests.support.server import Site, redirect

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("googleapiclient")

TITLES = {
    "a": "Part 4 of the rigging course",
    "b": "Part 14",
    "c": "Parting a rope",
    "d": "Part 4",
    "lodz": "A regatta in Łódź",
    "mended": "Mended at last",
    "quiet": "Never shown",
    "double": "Shown elsewhere",
    "flawed": "Flawed markup",
}
DYING = ("a", "b", "c", "d")
CLICKS = {"/w/a": 5, "/w/b": 700, "/w/d": 60, "/w/lodz": 1, "/old": 20, "/broken": 4000}
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30" onload="alert(1)">
<script>top.document.title = "owned"</script><rect width="90" height="30" fill="teal"/></svg>"""
OWN_WORDS = re.compile(r"vidmap|(?<![\w-])--[a-z]")
# The width of A4 within the report's margins, and the height of Letter, in CSS pixels.
SHEET = {"width": 688, "height": 950}


def audit(site, folder, **options):
    """Playwright keeps an event loop running in the test's own thread."""
    options = {"out": folder, "state": folder / "state", "no_external": True} | options
    with ThreadPoolExecutor(1) as thread:
        thread.submit(vidmap.audit, site.url, **options).result()
    return options["out"] / "audit.html"


def fill(site, names):
    for name in names:
        site[f"/w/{name}"] = video_page(name).replace(f"Knot {name}", TITLES[name])
        site[f"/v/{name}.mp4"], site[f"/t/{name}.png"] = MP4, png()
    site["/"] = html(links(*(f"/w/{name}" for name in names)), "Home")


def tell_google(google, url):
    google.properties[f"{url}/"] = "siteOwner"
    google.traffic = {url + path: (clicks, 10 * clicks) for path, clicks in CLICKS.items()}
    unseen = {"verdict": "NEUTRAL", "coverageState": "Crawled - currently not indexed"}
    copy = {"verdict": "NEUTRAL", "coverageState": "Duplicate", "googleCanonical": f"{url}/w/lodz"}
    item = {"issues": [{"issueMessage": 'Missing field "uploadDate"'}]}
    google.inspections = {
        f"{url}/w/quiet": {"indexStatusResult": unseen},
        f"{url}/w/double": {"indexStatusResult": copy},
        f"{url}/w/flawed": {
            "indexStatusResult": {"verdict": "PASS"},
            "richResultsResult": {"detectedItems": [{"richResultType": "Videos", "items": [item]}]},
        },
    }


@pytest.fixture(scope="module")
def audits(tmp_path_factory):
    """Between the first two audits, four files die and a thumbnail is put back."""
    site, service, folder = Site(), Site(etags=False), tmp_path_factory.mktemp("client")
    google = Google(service, folder)
    tell_google(google, site.url)
    (folder / "logo.svg").write_text(SVG)
    fill(site, TITLES)
    site["/old"] = redirect("/w/lodz")
    try:
        del site.routes["/t/mended.png"]
        first = audit(site, folder, out=folder / "first")
        site["/t/mended.png"] = png()
        for name in DYING:
            del site.routes[f"/v/{name}.mp4"]
        with pytest.MonkeyPatch.context() as patch:
            for name, value in google.env.items():
                patch.setenv(name, value)
            second = audit(
                site,
                folder,
                search_console=True,
                google_endpoint=google.endpoint,
                report_by=HOSTILE,
                report_logo=folder / "logo.svg",
            )
        third = audit(site, folder, out=folder / "third")
        member = audit(site, folder, out=folder / "member", cookie=["member=1"])
    finally:
        site.close()
        service.close()
    return SimpleNamespace(first=first, second=second, third=third, member=member)


@pytest.fixture
def report(audits):
    return audits.second


def test_the_best_match_comes_first_in_every_list(page):
    expected = ["Part 4", "Part 4 of the rigging course"]
    assert search(page, "part 4").all_text_contents()[:2] == expected
    expect(search(page, "lodz regatta")).to_have_text([TITLES["lodz"]])
    for name in ("rule-media-dead", "new"):
        page.locator(f"#{name} > summary").click()
    for name in ("rule-media-dead", "new", "lost", "google"):
        page.locator(f"#{name}").get_by_role("searchbox").fill("part 4")
        assert page.locator(f"#{name} td.title").all_text_contents()[:2] == expected, name


def test_an_opened_video_has_a_link_that_opens_it_alone(page, report):
    search(page, "regatta").click()
    link = page.get_by_role("link", name="Link to this video").get_attribute("href")
    page.goto("about:blank")
    page.goto(report.as_uri() + link)
    opened = page.locator("#videos .opener[aria-expanded=true]")
    expect(opened).to_have_text([TITLES["lodz"]])
    expect(opened).to_be_in_viewport()


def test_a_top_fix_opens_its_whole_list_and_back_undoes_a_search(page):
    fix, rows = page.locator("#fixes a[href='#rule-media-dead']"), "#rule-media-dead .row"
    fix.click()
    box = page.locator("#rule-media-dead").get_by_role("searchbox")
    box.press_sequentially("rope")
    expect(page.locator(rows)).to_have_count(1)
    page.go_back()
    expect(page.locator(rows)).to_have_count(len(DYING))
    box.fill("rope")
    fix.click()
    expect(page.locator(rows)).to_have_count(len(DYING))


@pytest.mark.parametrize("change", ["lost", "new"])
def test_a_change_for_the_worse_leads_to_its_video_and_its_fix(page, report, change):
    page.goto(f"{report.as_uri()}#{change}")
    row = page.locator(f"#{change} .row", has_text=TITLES["c"])
    expect(row.locator(".badge")).to_have_text("Error")
    expect(row).to_contain_text(RULES["media-dead"].fix)
    row.get_by_role("link", name="About this fix").click()
    expect(page.locator("#rule-media-dead .fix")).to_be_in_viewport()
    row.get_by_role("link", name=TITLES["c"]).click()
    expect(page.locator("#videos .details")).to_contain_text("/v/c.mp4")


def test_a_fixed_row_reads_as_fixed(page):
    page.locator("#fixed > summary").click()
    row = page.locator("#fixed .row")
    expect(row.locator(".badge")).to_have_text("Fixed")
    expect(row).to_contain_text("No longer so: Thumbnail is dead")
    row.get_by_role("link", name=TITLES["mended"]).click()
    expect(page.locator("#videos .linked .status")).to_have_text("Eligible")


def test_it_says_what_it_is_compared_with_or_why_not(page, audits):
    for report, words in (
        (audits.first, "first audit of the site"),
        (audits.third, "Compared with the audit of"),
        (audits.member, "those saw the site in another way"),
    ):
        page.goto(report.as_uri())
        expect(page.locator("#comparison")).to_contain_text(words)


def test_every_click_has_a_row(page):
    rows = saved(page, "#google")
    clicks = {row["Page"].split("/", 3)[3]: int(row["Clicks"] or 0) for row in rows}
    assert sum(clicks.values()) == sum(CLICKS.values())
    assert (clicks["w/lodz"], clicks["broken"]) == (21, 4000)
    expect(page.locator("#google .row", has_text="/broken")).to_contain_text("404")
    assert page.locator("#lost td.clicks").all_text_contents()[:3] == ["700", "60", "5"]


def test_googles_objections_are_shown(page):
    flawed = page.locator("#google .row", has_text=TITLES["flawed"])
    expect(flawed).to_contain_text('Missing field "uploadDate"')
    page.locator("#google dl > div", has_text="not indexed").get_by_role("link").click()
    shown = page.locator("#google .opener").all_text_contents()
    assert sorted(shown) == [TITLES["quiet"], TITLES["double"]]


def test_paper_starts_with_the_advice_and_cuts_no_column(page):
    page.set_viewport_size(SHEET)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#fixes li").first).to_be_in_viewport(ratio=1)
    # A browser moves a grid's row, or a block that may not break, whole to the next sheet.
    styles = page.locator(".cards, .cards > *").evaluate_all(
        "all => all.map(x => getComputedStyle(x)).map(x => `${x.display} ${x.breakInside}`)"
    )
    assert set(styles) == {"block auto"}
    edges = page.locator("table").evaluate_all(
        "all => all.map(table => table.getBoundingClientRect().right)"
    )
    assert len(edges) > 5 and max(edges) <= SHEET["width"]


def test_the_senders_name_and_logo_are_shown_and_cannot_run(page):
    expect(page.locator(".sender")).to_have_text(f"Prepared by {HOSTILE}")
    assert page.locator("header img").evaluate("image => image.naturalWidth") == 90
    assert "owned" not in page.title()


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"%PDF-1.7", "is not a PNG"), (png() + bytes(2**21), "over 2 MB"), (None, "Cannot read")],
    ids=["document", "large", "missing"],
)
def test_a_wrong_logo_stops_the_audit_before_it_crawls(site, tmp_path, content, words):
    if content:
        (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(vidmap.Error, match=words) as refusal:
        audit(site, tmp_path, report_logo=tmp_path / "logo.png")
    assert (refusal.value.exit_status, site.hits) == (2, [])


def test_terms_are_explained_where_they_stand(page, audits):
    page.goto(audits.first.as_uri())
    [(_, meaning)] = terms_in("thumbnail")
    search(page, "mended").click()
    page.locator("#rule-thumbnail-dead > summary").click()
    for place in ("#fixes", "#rule-thumbnail-dead", "#videos .details"):
        terms = page.locator(f"{place} .terms", has_text=f"thumbnail: {meaning}")
        expect(terms.first).to_be_visible()


@pytest.mark.parametrize(("place", "term"), [("#lost", "markup"), ("#google", "canonical")])
def test_a_list_explains_the_terms_in_its_rows(page, place, term):
    expect(page.locator(f"{place} tbody")).to_contain_text(term)
    assert term in page.locator(f"{place} dfn").all_text_contents()


def test_the_advice_names_none_of_vidmaps_commands(page):
    for title in titles(page).all():
        title.click()
    expect(page.locator("#videos .details")).to_have_count(len(TITLES))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    text = page.locator("main").inner_text()
    assert RULES["not-in-sitemap"].fix in text and OWN_WORDS.findall(text) == []


def test_no_rule_has_advice_that_needs_vidmap():
    said = {rule.id: f"{rule.title} {rule.fix}" for rule in RULES.values()}
    assert [text for text in said.values() if OWN_WORDS.search(text)] == []
