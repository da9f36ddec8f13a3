"""Pages as each browser saves them."""

import pytest

from crawler.run.saved_page import read_saved_page
from pipelines.errors import UsageError
from tests.support.files import saved, zipped
from tests.support.pages import page, png, video_page

URL, PLAYER = "https://knots.example/w/a", "https://player.example/embed/7?a=1"


def from_chromium(url, html):
    return f"<!DOCTYPE html>\n<!-- saved from url=({len(url):04}){url} -->\n{html}"


def test_the_servers_html_is_left_alone(tmp_path):
    result = read_saved_page(saved(tmp_path / "a.html", video_page("a")))
    assert (result.html.decode(), result.url, result.caveat) == (video_page("a"), None, "")


def test_a_complete_page_gets_its_url_and_its_player_back(tmp_path):
    body = (
        '<iframe src="./R &amp; S_files/7.html"></iframe><video poster="./R &amp; S_files/a.png">'
    )
    copies = {"7.html": from_chromium(PLAYER, page()), "a.png": png()}
    saved(tmp_path, {"Renamed.html": from_chromium(URL, page(body)), "R & S_files": copies})
    result = read_saved_page(tmp_path / "Renamed.html")
    assert f'<iframe src="{PLAYER}"></iframe><video poster="">' in result.html.decode()
    assert result.url == URL and "posters" in result.caveat


def test_singlefile_records_the_url(tmp_path):
    html = f"<!DOCTYPE html> <html><!--\n Page saved with SingleFile \n url: {URL} \n-->"
    result = read_saved_page(saved(tmp_path / "a.html", html))
    assert result.url == URL and "posters" in result.caveat


def test_firefoxs_copies_are_not_taken_for_urls(tmp_path):
    html = page('<video src="Reef%20knot_files/a.mp4"></video>')
    result = read_saved_page(saved(tmp_path / "Reef knot.htm", html))
    assert b"a.mp4" not in result.html and result.caveat


def test_a_player_that_firefox_copied_is_known_by_its_canonical(tmp_path):
    copy = page(head=f'<link rel="canonical" href="{PLAYER}">')
    html = page('<iframe src="Knoten-Dateien/7.htm"></iframe>')
    saved(tmp_path, {"Knoten.htm": html, "Knoten-Dateien/7.htm": copy})
    assert f'src="{PLAYER}"'.encode() in read_saved_page(tmp_path / "Knoten.htm").html


WRONG_KINDS = {
    "no HTML": "page,title\n/a,Reef knot\n",
    "view of a page's source": '<html><body id="viewsource"><pre>&lt;video&gt;</pre>',
    "a picture": png(),
    "a zip": zipped({"a.html": page()}),
}


@pytest.mark.parametrize("kind", WRONG_KINDS)
def test_another_kind_of_file_is_named(tmp_path, kind):
    with pytest.raises(UsageError, match=kind):
        read_saved_page(saved(tmp_path / "a.html", WRONG_KINDS[kind]))
