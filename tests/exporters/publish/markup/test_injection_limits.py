"""`--inject` changes every page or none, and nothing but the pages and their copies."""

import gzip
import resource
from pathlib import Path

import pytest

from tests.support.pages import OFFLINE, build, contents, json_ld, knots, video_page

DATED = '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'
MEGABYTE = 1_000_000


@pytest.fixture
def dist(tmp_path):
    return build(tmp_path / "dist", knots(range(5), head=DATED))


@pytest.mark.parametrize("large", [0, 4])
def test_a_page_that_cannot_be_written_leaves_every_file_as_it_was(vidmap, dist, large):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 * MEGABYTE, 2 * MEGABYTE))

    page = dist / f"w/{large}.html"
    page.write_text(page.read_text() + " " * 3 * MEGABYTE)
    before = contents(dist)
    command = "crawl", dist, "-o", dist, "--public-url", "https://example.com", "--inject"
    vidmap(*command, *OFFLINE, status=3, preexec_fn=limit_file_size)
    assert contents(dist) == before
    vidmap(*command, *OFFLINE)
    assert all(b"data-vidmap" in page.read_bytes() for page in dist.glob("w/*.html"))


def test_only_a_true_copy_is_kept_in_step(runs, dist):
    copy, other = dist / "w/0.html.gz", dist / "w/1.html.gz"
    copy.write_bytes(gzip.compress((dist / "w/0.html").read_bytes()))
    other.write_bytes(handout := gzip.compress(b"<title>A handout to print</title>"))
    assert runs.crawl_folder(dist, inject=True)
    assert b"data-vidmap" in gzip.decompress(copy.read_bytes()) == (dist / "w/0.html").read_bytes()
    assert other.read_bytes() == handout


def test_a_copy_outside_the_folder_is_left_alone(runs, dist):
    outside = Path("archive.gz").absolute()
    outside.write_bytes(before := gzip.compress((dist / "w/0.html").read_bytes()))
    (dist / "w/0.html.gz").symlink_to(outside)
    assert runs.crawl_folder(dist, inject=True)
    assert outside.read_bytes() == before


def test_a_page_that_a_limited_run_did_not_read_gets_no_second_object(runs, dist):
    def marked_up(number):
        own = json_ld(
            name=f"Knot {number}",
            description=f"How to tie knot {number}.",
            contentUrl=f"https://example.com/v/{number}.mp4",
            thumbnailUrl=f"https://example.com/t/{number}.png",
            uploadDate="2024-03-05T10:00:00Z",
        )
        return video_page(number, head=own)

    build(dist, {f"/w/{number}": marked_up(number) for number in range(7)})
    assert runs.crawl_folder(dist, inject=True)
    before = contents(dist)
    runs.lose_state()
    assert runs.crawl_folder(dist, inject=True, max_pages=3)
    assert contents(dist) == before
