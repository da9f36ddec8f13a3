"""A WordPress publisher, whose editor asks why a video is missing."""

import json

import pytest

from tests.conftest import Program
from tests.jobs.wordpress import PROMO, Newspaper, has_video, path_of, video_id
from tests.support.pages import listed
from tests.support.server import Site

POSTS = 40


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """The program after a crawl, with the site gone: the state must answer alone."""
    vidmap, site = Program(tmp_path_factory.mktemp("publisher")), Site()
    try:
        Newspaper(site, POSTS).noindex.add(9)
        done = vidmap("crawl", site.url, "--no-external")
    finally:
        site.close()
    return vidmap, site.url, done.stdout


def test_each_video_is_listed_on_its_post_alone(crawled):
    vidmap, url, summary = crawled
    players = {
        path: [video["player_loc"].rpartition("/")[2] for video in videos]
        for path, videos in listed(vidmap.folder, url).items()
    }
    posts = {path_of(n): [video_id(n)] for n in range(POSTS) if has_video(n) and n != 9}
    # The video of the post that is marked noindex stays off its archives too.
    assert players == posts
    assert "Held back  2 noindex\nLeft out   43 furniture" in summary


def test_the_summary_shortens_a_long_list_of_warnings(crawled):
    assert "... and 10 more" in crawled[2]


@pytest.mark.parametrize(
    "question",
    [
        "skipper's log day 9",
        "Harbour story 9",
        f"https://youtu.be/{video_id(9)}",
        path_of(9).removesuffix("/"),
    ],
)
def test_the_editor_gets_an_answer_in_one_command(crawled, question):
    vidmap, url, _ = crawled
    answer = vidmap("why", question).stdout
    assert f"{url}{path_of(9)}: Not listed: noindex." in answer
    assert answer.count("Skipper") == 1


def test_a_post_with_only_the_promo_is_said_to_have_no_video(crawled):
    vidmap, url, _ = crawled
    told = json.loads(vidmap("why", path_of(10), url, "--json").stdout)
    (promo,) = told["videos"]
    assert (promo["player_loc"][-11:], promo["reason"]) == (PROMO, "furniture")
    assert "held no video of its own" in told["answer"]


def test_an_empty_question_is_bad_usage(vidmap):
    assert "Name a page" in vidmap("why", " ", status=2).stderr
