import pytest

from crawler.extract.document.markers import markers_for
from pipelines.urls.providers import Providers


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        ("a.mov", True),
        ('"a.MOV?x"', True),
        ("a.mpeg", True),
        ("a.m3u8", True),
        ("a.isml/manifest", True),
        (".movable{color:red}", False),
        ("a.avif", False),
        ("site.webmanifest", False),
    ],
)
def test_a_word_that_only_begins_like_an_extension_is_no_marker(text, is_marked):
    assert markers_for(Providers({})).within(text) is is_marked
