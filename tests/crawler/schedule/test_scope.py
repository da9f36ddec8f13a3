import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.config.scope import Scope
from tests.support.pages import page

SITE = "https://knots.example/"


@pytest.mark.parametrize(
    ("href", "found"),
    [
        ("/a?utm_source=x&b=1&b=2&&fbclid=y#top", ["a?b=1&b=2"]),
        ("/a?PHPSESSID=0123456789", ["a"]),
        ("/a?sid=7", ["a?sid=7"]),
        ("/a.PDF", []),
        ("/wiki/File:a.jpg", ["wiki/File:a.jpg"]),
        ("/get?file=a/b.zip", ["get?file=a/b.zip"]),
        ("//other.example/a", []),
    ],
)
def test_links_are_respelled(href, found):
    assert Scope(SITE).links([href], SITE) == [SITE + each for each in found]


@given(st.text("/ab-_\\\n", max_size=6), st.sampled_from([None, "https://www.example/docs/"]))
def test_the_shortcut_for_simple_paths_changes_nothing(path, public):
    for scope in (Scope(SITE, public), Scope(f"{SITE}docs/", public)):
        assert scope.links([f"/{path}"], SITE) == list(filter(None, [scope.page(f"/{path}", SITE)]))


def test_a_url_without_a_scheme_takes_the_public_sites(night, site):
    site["/"] = page('<video controls poster="/a.png" src="//cdn.example/a.mp4"></video>')
    ((video,),) = night(public_url=SITE, no_check=True).values()
    assert video["content_loc"] == "https://cdn.example/a.mp4"
    assert video["thumbnail_loc"] == f"{SITE}a.png"
