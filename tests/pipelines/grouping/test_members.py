from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.urls import absolute, parsed

STARTS = ["", "/", "//", "https://", "http://a.org", "https://A.org:443", "http://0x7f.1:80/"]
PIECES = [*"/.?#:@%~!$&'()*+,;=_-\\ \t\nZaé|", "..", "%2e", "a.org", "xn--", "8080"]
BASES = [None, "https://a.org/b/c?d#e", "HTTP://user:secret@A.org:80", "ftp://a.org/"]


@settings(max_examples=1000)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES)), st.sampled_from(BASES))
def test_shortcut_agrees_with_the_parser(start, pieces, base):
    href = start + "".join(pieces)
    assert absolute(href, base) == parsed(href, base)
