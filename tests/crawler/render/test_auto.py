import pytest

from crawler.render.auto import FIRST_SAMPLE, FRUITLESS_PAGES, RenderSign, Sampler, sign_of
from pipelines.model.page import PageFacts
from tests.crawler.render.apps import HELPERS, shell
from tests.support.pages import links, page, video_page

URL = "https://knots.example/shop/1"


def fruitless(sampler, sign=RenderSign.SHELL):
    for _ in range(FRUITLESS_PAGES):
        assert sampler.is_worth_rendering(URL, sign)
        sampler.note(URL, sign, False, set())
    return sampler


@pytest.fixture
def sampler():
    sampler = Sampler()
    sampler.site_is_an_app = False
    return sampler


def test_auto_finds_what_always_finds_and_renders_less(site, crawl):
    seen = "<script>fetch('/seen?' + location.pathname)</script>"
    late = f"<script>{HELPERS}setTimeout(() => (slot.innerHTML = player('c')), 2000)</script>"
    site["/"] = page(links("/a", "/b", "/c") + seen)
    site["/a"] = video_page("a", links("/") + seen)
    site["/b"] = shell("show('b')") + seen
    site["/c"] = page(f"<p>{'Words. ' * 200}</p><div id=slot></div>{late}{seen}")
    expected = {f"/{name}": [f"/v/{name}.mp4"] for name in "abc"}
    assert crawl(render="always") == expected
    assert sum("/seen" in path for path in site.paths()) == 4
    crawl()
    assert crawl() == expected
    assert {path for path in site.paths() if "/seen" in path} == {"/seen?/b", "/seen?/c"}
    assert set(site.paths(304)) == {"/", "/a"}


def test_a_pattern_that_never_gains_is_only_sampled(sampler):
    fruitless(sampler)
    assert (
        sum(sampler.is_worth_rendering(URL, RenderSign.SHELL) for _ in range(7 * FIRST_SAMPLE)) == 3
    )
    assert sampler.is_worth_rendering("https://knots.example/watch/1", RenderSign.SHELL)
    assert sampler.is_worth_rendering(URL, RenderSign.PLAYER)


def test_one_video_keeps_a_pattern_for_good(sampler):
    sampler.note(URL, RenderSign.SHELL, True, set())
    assert fruitless(fruitless(sampler)).is_worth_rendering(URL, RenderSign.SHELL)


def test_new_links_are_a_gain_but_a_menu_is_not(sampler):
    for number in range(2 * FRUITLESS_PAGES):
        sampler.note(URL, RenderSign.SHELL, False, {f"/item/{number}"})
    assert sampler.is_worth_rendering(URL, RenderSign.SHELL)
    for _ in range(FRUITLESS_PAGES):
        sampler.note(URL, RenderSign.SHELL, False, {"/item/0"})
    assert not sampler.is_worth_rendering(URL, RenderSign.SHELL)


def test_an_app_is_rendered_whole():
    assert fruitless(Sampler()).is_worth_rendering(URL, RenderSign.SHELL)


@pytest.mark.parametrize(
    ("body", "sign"),
    [
        ('<div class="video-slot"></div>', RenderSign.HINT),
        ("<knot-film></knot-film>", RenderSign.HINT),
        ("<p>Loading…</p>", RenderSign.HINT),
        ("<p>Loading a rope too hard weakens it.</p><div class=clear></div>", None),
    ],
)
def test_hints_of_a_player_to_come(body, sign):
    assert sign_of(PageFacts(), page(f"{body}<script src=/a.js></script>").encode()) is sign
    assert sign_of(PageFacts(), page(body).encode()) is None
