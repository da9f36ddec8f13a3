import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import UsageError
from pipelines.patterns import PatternMap, UrlPattern

SITE = "https://www.example.com"


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("/w/a", ["/w/a", "/w/a/", "/w/a/index.html"], ["/w/ab", "/w/a/b", "/w/a?b"]),
        ("/w/a/index.html", ["/w/a", "/w/a/"], ["/w/"]),
        ("/", ["/", "/index.html"], ["/a"]),
        ("http://example.com", ["/"], ["/a"]),
        ("http://example.org/a", [], ["/a"]),
        ("*://*.example.com/a", ["/a"], ["/b"]),
        ("/shows/*", ["/shows", "/shows/a/b?c"], ["/showstopper", "/de/shows/a"]),
        ("/*.html", ["/a/b.html"], ["/a/", "/a.html5"]),
        ("/a/*?page=*", ["/a/?page=2", "/a/b?page=2"], ["/a/b"]),
        ("*/print$", ["/a/print"], ["/a/print/2"]),
        ("/ab*ba", ["/abba"], ["/aba"]),
        ("/Knot_(unit)", ["/Knot_%28unit%29"], ["/Knot_unit"]),
        (r"^/\d{4}/", ["/2024/a"], ["/a/2024/"]),
    ],
)
def test_a_pattern_for_whole_urls(pattern, matched, unmatched):
    paths = [path for path in matched + unmatched if UrlPattern(pattern).matches(SITE + path)]
    assert paths == matched


def test_a_file_name_can_be_matched():
    assert UrlPattern("*.xml").matches("maps/old.xml")
    assert not UrlPattern("*.xml").matches("maps/old.txt")


def test_a_bad_regular_expression_is_named():
    with pytest.raises(UsageError, match=r"'\^/\(a' is not a valid regular expression"):
        UrlPattern("^/(a")


@given(st.lists(st.text("/ab*?", max_size=6), min_size=30), st.text("/ab?", max_size=6))
def test_a_map_finds_what_trying_each_pattern_finds(texts, path):
    patterns = [UrlPattern(text) for text in [*texts, "^/a"]]
    found = PatternMap((pattern, at) for at, pattern in enumerate(patterns))
    url = f"{SITE}/{path}"
    assert sorted(found.matching(url)) == [
        at for at, one in enumerate(patterns) if one.matches(url)
    ]


def test_a_look_up_tries_few_of_many_patterns(monkeypatch):
    shapes = ("/shows/{}/*", "/one-long-shared-folder/*/{}/", "*-{}-*")
    found = PatternMap((UrlPattern(shape.format(n)), n) for n in range(1000) for shape in shapes)
    tried = []
    matches = UrlPattern.matches
    monkeypatch.setattr(UrlPattern, "matches", lambda *both: tried.append(1) or matches(*both))
    assert list(found.matching(f"{SITE}/one-long-shared-folder/a/512/")) == [512]
    assert len(tried) < 5
