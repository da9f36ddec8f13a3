import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.model.fault import Reason
from pipelines.model.sighting import Card, Region, Syntax
from tests.pipelines.world import SITE, World, markup, sighting, video

TITLE = "Join our sailing school"
YOUTUBE = "https://www.youtube.com/embed/AAAAAAAAAAA"


def promo(region=Region.BODY, *more, described=False):
    declared = [markup(name=TITLE, thumbnailUrl="/t/promo.jpg")] if described else []
    return video("promo", *more, *declared, sighting(region=region, name=TITLE))


def add_others(world, count, folder="/other"):
    for number in range(count):
        world.add(f"{folder}/{number}")


@pytest.mark.parametrize("pages", [5, 8, 200])
@pytest.mark.parametrize("region", [Region.FURNITURE, Region.BODY, Region.MAIN])
@pytest.mark.parametrize("described", [False, True])
def test_a_promo_is_listed_only_where_it_is_the_subject(world, pages, region, described):
    world.add("/", promo(region, described=described))
    for number in range(pages):
        own = [video(f"own{number}")] if number == 1 else []
        world.add(f"/post-{number}", *own, promo(region, described=described))
    assert set(world.reasons("promo").values()) == {Reason.FURNITURE}
    world.add("/school", promo(region, described=described), title=f"{TITLE} | Sail Co")
    assert world.listed("promo") == ["/school"]
    assert world.listed("own1") == ["/post-1"]


@pytest.mark.parametrize(
    ("seen", "facts"),
    [
        (promo(), {"heading": TITLE.upper()}),
        (promo(), {"title": "Sailing school: join today"}),
        (promo(Region.MAIN), {}),
        (promo(described=True), {}),
        (promo(Region.BODY, sighting(Syntax.OPEN_GRAPH, Region.HEAD)), {}),
        (promo(Region.BODY, sighting(region=Region.BODY)), {}),
    ],
)
def test_any_sign_that_the_other_pages_lack_shows_the_subject(world, seen, facts):
    for number in range(20):
        world.add(f"/{number}", promo())
    world.add("/subject", seen, **facts)
    assert world.listed("promo") == ["/subject"]


def test_a_promo_can_name_its_own_page(world):
    for number in range(20):
        world.add(f"/{number}", promo(Region.BODY, markup(url=f"{SITE}/7")))
    assert world.listed("promo") == ["/7"]


def test_markup_that_every_page_makes_its_own_shows_nothing(world):
    for number in range(20):
        claim = markup(name=f"Post {number}", url=f"{SITE}/{number}")
        world.add(f"/{number}", promo(Region.BODY, claim), title=f"Post {number}")
    assert world.listed("promo") == []


def test_a_heading_above_a_promo_shows_nothing(world):
    for number in range(20):
        world.add(f"/{number}", promo())
    under_heading = sighting(region=Region.BODY, card=Card(titles=["News"]))
    world.add("/news", video("promo", under_heading), video("x"), heading="News")
    assert world.listed("promo") == []
    world.add("/school", video("promo", region=Region.BODY), video("y"), title=TITLE)
    assert world.listed("promo") == ["/school"]


def test_a_promo_of_one_section(world):
    add_others(world, 50)
    for number in range(5):
        world.add(f"/courses/{number}", promo(Region.MAIN))
    world.add("/videos/school", promo(Region.MAIN), heading=TITLE)
    assert world.listed("promo") == ["/videos/school"]


def test_a_sidebar_video_stays_on_the_articles_that_embed_it(world):
    for number in range(100):
        world.add(f"/{number}", promo(Region.MAIN if number < 4 else Region.FURNITURE))
    assert world.listed("promo") == ["/0", "/1", "/2", "/3"]


def test_furniture_alone(world):
    world.add("/a", video("once", region=Region.FURNITURE), promo(Region.FURNITURE))
    world.add("/b", promo(Region.FURNITURE))
    assert (world.listed("once"), world.listed("promo")) == (["/a"], [])


@pytest.mark.parametrize(("articles", "others"), [(2, 0), (3, 0), (6, 30)])
def test_a_video_stays_on_each_article_that_embeds_it(world, articles, others):
    add_others(world, others, "/news")
    world.add("/news/watch", video("knot", markup(name="Knots"), sighting()), title="Knots")
    for number in range(1, articles):
        world.add(f"/news/story-{number}", video("knot"))
    assert len(world.listed("knot")) == articles


def test_lists_yield_to_the_post(world):
    teaser = video("knot", sighting(card=Card(titles=["Knots"], link=f"{SITE}/first-post")))
    for path in ["/?s=rope", *(f"/subject-{number}" for number in range(15))]:
        world.add(path, teaser, listing=True)
    world.add("/", video("knot"))
    world.add("/latest", video("knot"), listing=True, heading="Knots")
    world.add("/first-post", video("knot"))
    reasons = world.reasons("knot")
    assert reasons.pop("/first-post") is None
    assert set(reasons.values()) == {Reason.LISTING_PAGE}


@pytest.mark.parametrize("path", ["/ai", "/tag/rope", "/blog/", "/boats/reviews", "/page/2"])
def test_a_url_does_not_make_a_list(world, path):
    world.add(path, video("knot"))
    world.add("/roundup", video("knot"))
    assert world.listed("knot") == sorted([path, "/roundup"])


def test_an_unmarked_gallery_yields_but_keeps_what_only_it_has(world):
    world.add("/gallery", *map(video, ["one", "two", "three", "extra"]))
    for name in ("one", "two", "three"):
        world.add(f"/watch-{name}", video(name))
    assert (world.listed("two"), world.listed("extra")) == (["/watch-two"], ["/gallery"])


def test_a_video_found_only_on_lists_is_listed_once(world):
    world.add("/", video("knot"), video("other"))
    world.add("/tag/rope", video("knot"), listing=True)
    world.add("/tag/sailing", video("knot"), listing=True)
    world.add("/post", video("knot"), noindex=True)
    assert world.listed("knot") == ["/tag/rope"]


def test_a_related_video_leaves_another_videos_watch_page(world):
    one, two = (video(name, sighting(name=name)) for name in ("one", "two"))
    world.add("/a", one, two, title="One")
    world.add("/b", two, one, title="Two")
    assert world.reasons("two") == {"/a": Reason.TEASER, "/b": None}


@pytest.mark.parametrize("told_by", ["hreflang", "lang"])
@pytest.mark.parametrize("page", ["", "knots"])
def test_thirty_translations_stay(world, told_by, page):
    codes = [first + second for first in "abcde" for second in "uvwxyz"]
    paths = [f"/{page}?l={code}" for code in codes]
    for code, path in zip(codes, paths, strict=True):
        world.add(
            path,
            video("knot"),
            title="Knots",
            language=code if told_by == "lang" else "en",
            translations=[SITE + other for other in paths] if told_by == "hreflang" else [],
        )
    assert world.listed("knot") == paths


def test_a_promos_subject_keeps_its_translations(world):
    for number in range(20):
        paths = [f"/en/{number}", f"/de/{number}"]
        for path in paths:
            heading = TITLE if path == "/en/7" else None
            world.add(path, promo(), heading=heading, translations=[SITE + one for one in paths])
    assert world.listed("promo") == ["/de/7", "/en/7"]


def test_copies_without_a_canonical_are_listed_once(world):
    for path in ("/w/a", "/w/a/", "/amp/w/a", "/w/a.amp.html", "/w/a?print=1", "/old/17"):
        world.add(path, video("knot"), title="Knots", lead=["Three knots for a beginner."])
    world.add("/w/a/2/", video("knot"), title="Knots, page 2", lead=["The second knot."])
    world.add("/w/a/replies", video("knot"), title="Replies to Knots", lead=["Thank you!"])
    assert world.listed("knot") == ["/w/a"]


def test_pages_told_apart_by_their_query_are_no_copies(world):
    for number in range(12):
        world.add(f"/watch?v={number}", video(f"own{number}"), promo(), title="Videos")
    assert (len(world.listed("own")), world.listed("promo")) == (12, [])


def test_a_video_is_known_by_any_of_its_urls(world):
    world.add("/post", video(f"knot {YOUTUBE}"))
    world.add("/tag/a", video("knot"), listing=True)
    assert world.listed("knot") == ["/post"]


def test_a_player_shared_by_all_does_not_make_them_one_video(world):
    for number in range(12):
        world.add(f"/{number}", video(f"own{number} /player"))
    assert len(world.listed("own")) == 12


def test_one_judge_sees_the_store_change(world):
    judge = world.judge()
    world.add("/", video("knot"))
    assert [bool(judged.entry()) for judged in judge.pages()] == [True]
    world.add("/post", video("knot"))
    for _ in range(2):
        assert [bool(judged.entry()) for judged in judge.pages()] == [False, True]


PATHS = ["/", "/a", "/a/", "/a/amp", "/a/b", "/b", "/c", "/d", "/tag/a", "/tag/b", "/de/a"]
VIDEOS = st.lists(st.sampled_from(["one", "two", "three"]), unique=True)


@given(st.dictionaries(st.sampled_from(PATHS), VIDEOS), st.randoms())
def test_the_crawl_order_does_not_matter(pages, random):
    results = []
    for _ in range(2):
        world = World()
        for path in random.sample(sorted(pages), len(pages)):
            world.add(path, *map(video, pages[path]))
        results.append(list(world.judge().pages()))
        for name in ("one", "two", "three"):
            # Too few pages for furniture: the video is listed somewhere.
            if 0 < len(world.reasons(name)) <= 3:
                assert world.listed(name)
    assert results[0] == results[1]
