"""The Python API, called as scripts and notebooks call it."""

import json
import pickle
from datetime import timedelta

import pytest

import vidmap as api
from tests.support.pages import add_videos, json_ld, listed, page, video_page

OFFLINE = {"no_check": True, "no_external": True}

# It has no main guard, on purpose.
SCRIPT = """
import asyncio, gc, logging, signal, sys, threading, warnings
import vidmap

def process_state():
    loggers = [logging.getLogger(name) for name in ("", "scrapy", "twisted", "py.warnings")]
    return (
        [(each.level, list(each.handlers)) for each in loggers], warnings.showwarning,
        gc.get_threshold(), gc.get_freeze_count(), gc.isenabled(), signal.getsignal(signal.SIGINT),
    )

def crawl(out):
    print(vidmap.crawl(sys.argv[1], out=out, no_check=True, no_external=True).listed_videos)

async def in_a_notebook():
    crawl("c")

before = process_state()
crawl("a")
thread = threading.Thread(target=crawl, args=["b"])
thread.start()
thread.join()
asyncio.run(in_a_notebook())
assert process_state() == before
"""
EXTRACT = """
import sys, vidmap
[video] = vidmap.extract('<video controls src="a.mp4" title="A knot">', "https://a.test/w/")
print(video.title, video.content_loc, sorted({"scrapy", "twisted"} & set(sys.modules)))
"""
# The reactor refuses any loop but a selector's, and the default one on Windows is no selector.
OTHER_DEFAULT_LOOP = """
import asyncio, sys, vidmap
asyncio.new_event_loop = asyncio.BaseEventLoop
print(vidmap.crawl(sys.argv[1], no_check=True, no_external=True).listed_videos)
"""
FAILING_REACTOR = """
import sys, vidmap
from twisted.internet import asyncioreactor
asyncioreactor.install = lambda loop: int("no loop")
try:
    vidmap.crawl(sys.argv[1])
except vidmap.Error as error:
    print(error)
"""


def test_it_runs_again_in_a_thread_and_in_a_loop_and_leaves_the_process_alone(python, site):
    add_videos(site, 3)
    (python.folder / "script.py").write_text(SCRIPT)
    done = python("script.py", site.url)
    assert (done.stdout.split(), done.stderr) == (["3", "3", "3"], "")


def test_extract_needs_neither_scrapy_nor_state(python):
    assert python("-c", EXTRACT).stdout == "A knot https://a.test/w/a.mp4 []\n"
    assert not (python.folder / "state").exists()


def test_the_reactor_chooses_its_own_loop(python, site):
    add_videos(site, 1)
    assert python("-c", OTHER_DEFAULT_LOOP, site.url).stdout == "1\n"


def test_a_reactor_that_cannot_start_is_an_error_and_no_hang(python, site):
    assert "could not start" in python("-c", FAILING_REACTOR, site.url, timeout=60).stdout


def test_each_result_has_the_json_keys_as_attributes(vidmap, site, out, tmp_path):
    add_videos(site, 2)
    state = tmp_path / "s.sqlite"
    report = api.crawl(site.url, out=out, state=state, max_time=timedelta(hours=1), **OFFLINE)
    assert (report.published, report.listed_videos, report.pages.visited) == (True, 2, 3)
    assert api.export(state=state, out=out, format=["sitemap", "csv"]).added == 0
    validation = api.validate(out / "video-sitemap.xml")
    assert (validation.videos, validation.counts["error"]) == (2, 0)
    audit = api.audit(site.url, out=tmp_path / "audit", state=state, **OFFLINE)
    for result, document in (
        (report, vidmap("export", "--state", state, "-o", out, "--json").stdout),
        (validation, vidmap("validate", out / "video-sitemap.xml", "--json").stdout),
        (audit, (tmp_path / "audit/audit.json").read_text()),
    ):
        assert [key for key in json.loads(document) if not hasattr(result, key)] == []
    assert len(audit.videos) == 2


def test_a_refusal_is_an_error_with_the_report(site, out, tmp_path):
    add_videos(site, 20)
    options = {"out": out, "state": tmp_path / "s.sqlite", **OFFLINE}
    api.crawl(site.url, **options)
    site.routes |= {f"/w/{number}": page("Back soon") for number in range(15)}
    with pytest.raises(api.Error, match="Nothing was replaced") as refusal:
        api.crawl(site.url, **options)
    assert (refusal.value.exit_status, refusal.value.report.published) == (3, False)
    assert len(listed(out)) == 20
    assert pickle.loads(pickle.dumps(refusal.value)).report == refusal.value.report


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        (lambda: api.crawl("a.test", max_page=3), 2, "Did you mean max_pages"),
        (lambda: api.crawl("a.test", rate=float("nan")), 2, "requests a second"),
        (lambda: api.crawl("a.test", rate=1e-9), 2, "requests a second"),
        (lambda: api.export("a.test", render="auto"), 2, "not an option of export"),
        (lambda: api.export(state="/no/such/state"), 3, "no state file"),
        (lambda: api.extract("<p>", "nowhere in particular"), 2, "not an http"),
    ],
)
def test_statuses_2_and_3_are_errors(call, status, words):
    with pytest.raises(api.Error, match=words) as error:
        call()
    assert error.value.exit_status == status


def test_extract_reads_text_and_bytes_alike():
    markup = json_ld(name="Узел", contentUrl="/v/a.mp4", duration="PT1M")
    html = f'<meta charset="windows-1251">{markup.encode().decode("unicode_escape")}'
    for given in (html, html.encode("cp1251")):
        [video] = api.extract(given, "https://a.test/a")
        assert (video.title, video.duration, video.thumbnail_loc) == ("Узел", 60, None)


def test_inspect_reads_an_mhtml_archive(vidmap):
    from email.message import EmailMessage

    archive = EmailMessage()
    html = video_page("a", '<iframe src="cid:frame@saved"></iframe>')
    archive.add_related(html, subtype="html", cte="quoted-printable")
    archive.add_related("<p>", subtype="html", cid="<frame@saved>")
    saved, frame = archive.iter_parts()
    saved["Content-Location"] = "https://a.test/w/a"
    frame["Content-Location"] = "https://www.youtube.com/embed/abcdefghijk"
    (vidmap.folder / "page.mhtml").write_bytes(archive.as_bytes())
    done = vidmap("inspect", "page.mhtml", "--json", "--no-external")
    shown = json.loads(done.stdout)
    assert "leaves out every script" in done.stderr and "player-without-markup" not in done.stdout
    assert [video.get("content_loc") or video["player_loc"] for video in shown["videos"]] == [
        "https://a.test/v/a.mp4",
        "https://www.youtube.com/embed/abcdefghijk",
    ]
