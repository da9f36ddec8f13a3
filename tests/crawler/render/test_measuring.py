"""Audits that measure players in a real browser."""

import io
import json
from base64 import b64decode

import pytest
from lxml import html
from PIL import Image

import vidmap
from crawler.render.survey import SAMPLES
from tests.support.pages import contents, links, page, png
from tests.support.server import Site

PHONE = '<meta name="viewport" content="width=device-width, initial-scale=1">'
WIDE = "width:100%;aspect-ratio:16/9"
SPACER = '<div style="height:3000px"></div>'
SCREEN = "position:fixed;inset:0"
EMBED = "https://www.youtube.com/embed/Ab3_x9QwE-"
RULES = ("player-hidden", "player-outside-viewport", "player-too-small", "player-too-tall")


def player(style=WIDE):
    return f'<video controls style="{style}" src="/v/NAME.mp4" poster="/t/a.png"></video>'


def overlaid(name):
    overlay = f'<div class="{name}" style="position:absolute;inset:0;background:#000"></div>'
    return f'<div style="position:relative">{player()}{overlay}</div>'


LAZY = f"""
<iframe id="f" class="lazy" style="{WIDE}" data-src="{EMBED}2"></iframe>
<script>
new IntersectionObserver(([it]) => it.isIntersecting && (f.src = f.dataset.src)).observe(f)
</script>
"""
GATE = f'<div class="consent"><iframe data-src="{EMBED}3"></iframe></div>'
BLUE_HALF = '<div style="width:50%;height:3000px;background:#00f"></div>'
# Each layout, its finding, and words of the finding's message.
LAYOUTS = {
    "sound": (f'{"<img src=/logo.png>" * 3}{player()}<div style="{SCREEN}"></div>', None, ""),
    "poster": (overlaid("vjs-poster"), None, ""),
    "button": (overlaid("big").replace("<div class", "<div role=button class"), None, ""),
    "unsized": ('<video controls src="/v/NAME.mp4"></video>', None, ""),
    "embed": (
        f'<iframe src="/advert"></iframe><iframe style="{WIDE}" src="{EMBED}0"></iframe>',
        None,
        "",
    ),
    "navigated": (
        f'<iframe id="f" class="lazyload" style="{WIDE}" data-src="{EMBED}4"></iframe><script>'
        'f.contentWindow.location.replace(f.dataset.src); f.className = "lazyloaded"</script>',
        None,
        "",
    ),
    "cropped": (
        f'<div style="{WIDE};overflow:hidden">{player("width:100%;height:900px")}</div>',
        None,
        "",
    ),
    "carousel": (player(f"{WIDE};position:absolute;left:-100%") + player(), None, ""),
    "low": (SPACER + player(), "player-outside-viewport", "396 by 223 px at x=8, y=30"),
    "wide": (
        f'<iframe width=560 height=315 src="{EMBED}1"></iframe>',
        "player-outside-viewport",
        "564 by 319",
    ),
    "lazy": (SPACER + LAZY, "player-outside-viewport", "y=30"),
    "small": (player("width:120px;height:70px"), "player-too-small", "120 by 70"),
    "tall": (player("width:100%;height:1300px"), "player-too-tall", "396 by 1,300"),
    "tab": (f'<div id="tab" hidden>{player()}</div>', "player-hidden", "style of div#tab"),
    "folded": (
        f'<div style="height:0;overflow:hidden">{player()}</div>',
        "player-hidden",
        "cut off",
    ),
    "banner": (
        f'{player()}<div id="cookies" style="{SCREEN};background:#0008"></div>',
        "player-hidden",
        "covered by div#cookies",
    ),
    "blurred": (
        f'{player()}<div id="wall" style="{SCREEN};backdrop-filter:blur(8px)"></div>',
        "player-hidden",
        "covered by div#wall",
    ),
    "notice": (overlaid("notice"), "player-hidden", "covered by div.notice"),
    "loading": (
        f'{player()}<div id="preloader" style="{SCREEN};background:#fff"></div>'
        '<script src="https://cdn.example.org/a.js"></script>',
        "not-measured",
        "cdn.example.org/a.js",
    ),
    "unstyled": (
        '<link rel="stylesheet" href="https://cdn.example.org/a.css">' + player("width:100px"),
        "not-measured",
        "cdn.example.org/a.css",
    ),
}


def fill(site, bodies):
    site["/t/a.png"], site["/logo.png"] = png(640, 360), png(40, 40)
    for number, (path, body) in enumerate(bodies.items()):
        site[path] = page(body.replace("NAME", str(number)), f"Knot {number}", PHONE)
    site["/"] = page(links(*bodies))


def audit(target, folder, render="auto", **options):
    state = folder / "state.sqlite"
    vidmap.audit(
        target, out=folder, state=state, render=render, no_external=True, no_check=True, **options
    )
    return json.loads((folder / "audit.json").read_text(encoding="utf-8"))


def layout_findings(report):
    return [one for one in report["findings"] if one["rule"] in (*RULES, "not-measured")]


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    site, folder = Site(), tmp_path_factory.mktemp("layouts")
    bodies = {f"/{name}/1": body for name, (body, _, _) in LAYOUTS.items()}
    fill(site, bodies | {"/gate/1": GATE, "/desktop/1": BLUE_HALF + player()})
    site["/desktop/1"] = site.routes["/desktop/1"].replace(PHONE, "")
    try:
        return audit(site.url, folder), folder
    finally:
        site.close()


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(audited, name):
    _, rule, words = LAYOUTS[name]
    found = [one for one in layout_findings(audited[0]) if one["url"].endswith(f"/{name}/1")]
    assert [one["rule"] for one in found] == ([rule] if rule else [])
    assert all(words in one["message"] for one in found)
    [video] = [one for one in audited[0]["videos"] if one["loc"].endswith(f"/{name}/1")]
    assert (video["watch_page"], video.get("obstacle")) == (True, rule if rule in RULES else None)


def cards(folder):
    """The report's player cards, by the first part of their URL pattern."""
    report = html.fromstring((folder / "audit.html").read_bytes())
    figures = report.get_element_by_id("players").iter("figure")
    return {one.find(".//code").text_content().split("/")[1]: one for one in figures}


def verdict(card):
    return card.find_class("verdict")[0].text


def screens(card):
    encoded = (image.get("src").partition(",")[2] for image in card.iter("img"))
    return [Image.open(io.BytesIO(b64decode(one))) for one in encoded]


def has_outline(picture):
    colours = picture.getcolors(picture.width * picture.height)
    return any(red > 180 and green < 70 for _, (red, green, _) in colours)


def test_each_card_gives_a_verdict_in_words(audited):
    shown = cards(audited[1])
    openings = {None: "Passes", "not-measured": "Could not be measured"}
    assert {name: verdict(shown[name]).partition(":")[0] for name in LAYOUTS} == {
        name: openings.get(rule, "Fails") for name, (_, rule, _) in LAYOUTS.items()
    }
    assert verdict(shown["gate"]) == "Fails: player loads only after consent."


def test_each_card_pictures_the_first_screen_and_outlines_the_player(audited):
    shown = cards(audited[1])
    # The player in a closed tab has no box to outline.
    unusual = {"tab": [False], "loading": [], "unstyled": []}
    unusual |= {"low": [False, True], "lazy": [False, True]}
    assert {name: list(map(has_outline, screens(shown[name]))) for name in LAYOUTS} == {
        name: unusual.get(name, [True]) for name in LAYOUTS
    }
    assert max(len(one.get("src")) for card in shown.values() for one in card.iter("img")) < 20_000
    assert shown["low"].find_class("fold-line")[0].text.startswith("The fold")


def test_a_page_without_a_viewport_tag_is_pictured_as_a_phone_shrinks_it(audited):
    first, further = screens(cards(audited[1])["desktop"])
    assert first.size == further.size == (412, 732)
    # The page's blue left half fills half of the screen, from top to bottom.
    reds = [first.getpixel((x, y))[0] for y in (100, 700) for x in (190, 230)]
    assert [red < 100 for red in reds] == [True, False] * 2
    assert has_outline(further)


def test_auto_measures_a_few_pages_of_each_template_even_if_unchanged(site, tmp_path):
    bodies = {f"/w/{n}": (SPACER if n % 2 else "") + player() for n in range(10)}
    fill(site, bodies)
    vidmap.crawl(
        site.url,
        out=tmp_path / "site",
        state=tmp_path / "state.sqlite",
        no_check=True,
        render="auto",
    )
    published = contents(tmp_path / "site")
    report = audit(site.url, tmp_path)
    assert set(site.paths(304)) >= set(bodies)
    assert [(one["pages"], len(one["players"])) for one in report["templates"]] == [
        (5, SAMPLES)
    ] * 2
    found = layout_findings(report)
    assert [one["url"] for one in found] == [f"{site.url}/w/{n}" for n in range(1, 10, 2)]
    assert sum("Measured on" in one["message"] for one in found) == 5 - SAMPLES
    assert report["eligible"] == 5
    vidmap.export(out=tmp_path / "site", state=tmp_path / "state.sqlite")
    assert contents(tmp_path / "site") == published


def test_more_pages_are_measured_where_the_samples_disagree(site, tmp_path):
    fill(site, {f"/w/{n}": f'<link rel="stylesheet" href="/{n}.css">{player()}' for n in range(5)})
    site["/1.css"] = site["/2.css"] = "video { display: none }"
    found = layout_findings(audit(site.url, tmp_path))
    assert [one["url"] for one in found] == [f"{site.url}/w/1", f"{site.url}/w/2"]
    assert verdict(cards(tmp_path)["w"]).startswith("Mixed: of 5 measured pages, 3 pass")


def test_a_build_folder_is_measured_with_its_styles(tmp_path):
    folder = tmp_path / "dist"
    folder.mkdir()
    (folder / "a.css").write_text("video { margin-top: 900px }")
    (folder / "knot.html").write_text(
        page(player(), head=f'{PHONE}<link rel="stylesheet" href="a.css">')
    )
    report = audit(folder, tmp_path / "audit", "always", public_url="https://knots.example")
    assert [(one["rule"], one["url"]) for one in layout_findings(report)] == [
        ("player-outside-viewport", "https://knots.example/knot.html")
    ]
