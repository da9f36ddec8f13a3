from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from crawler.config.scope import Scope
from pipelines.urls import absolute
from pipelines.urls.rewrite import Rewriter

SITE = "https://example.com/"
hrefs = st.text() | st.text("/.?#%;&=:@[] \\aé2Ff")


@given(hrefs)
def test_a_page_has_one_spelling(href):
    scope = Scope(SITE)
    if url := scope.page(href, f"{SITE}a/b"):
        assert url.isascii() and url.startswith(SITE)
        assert scope.page(url) == absolute(url) == url


@given(st.lists(hrefs, max_size=8))
def test_remembering_hrefs_changes_nothing(found):
    scope = Scope(SITE)
    for base in (f"{SITE}a/", f"{SITE}b/c?d", "https://other.example/e/"):
        assert scope.links(found, base) == Scope(SITE).links(found, base)


def test_only_the_old_address_is_rewritten():
    rewrite = Rewriter("http://stage.test:80/", "https://example.com/docs/").text
    assert rewrite("//STAGE.test:80/a, http://stage.test:80.") == (
        "https://example.com/docs/a, https://example.com/docs."
    )
    assert rewrite(quote("http://stage.test:80/a", "")) == quote("https://example.com/docs/a", "")
    others = "http://stage.test:8080/ http://my.stage.test:80/"
    assert rewrite(others) == others
