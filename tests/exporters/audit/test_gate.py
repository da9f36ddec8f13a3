"""`--baseline` and audit.md, as a pull request's job uses them."""

import json
import re
import shutil
from html import escape
from pathlib import Path

import pytest

import vidmap as api
from tests.exporters.audit.random_sites import PROSE
from tests.exporters.audit.release_2 import PUBLIC_URL, SAVED, build_site
from tests.support.pages import add_videos, json_ld, page, video_page
from tests.support.server import Answer

SCRIPT = '<script src="/app.js"></script>'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dist():
    return build_site(Path("dist"))


def audit(target, out="report", state="state.sqlite", **options):
    if isinstance(target, Path):
        options["public_url"] = PUBLIC_URL
    return api.audit(target, out=out, state=state, no_external=True, **options)


def problems(report):
    """The lost videos and the new findings, each as its page's name and its rule."""
    new = [(each.url, each.rule) for each in report.findings if each.new]
    found = {*new, *((each.loc, each.rule) for each in report.lost)}
    return sorted((Path(url).stem, rule) for url, rule in found)


def described(name):
    return json_ld(
        name=f"Knot {name}",
        contentUrl=f"/v/{name}.mp4",
        thumbnailUrl=f"/t/{name}.png",
        uploadDate="2024-03-05T09:30:00Z",
    )


def test_the_same_pull_request_fails_every_time(dist, vidmap):
    def gate(state, status):
        flags = "--public-url", PUBLIC_URL, "--no-external", "--state", state
        return vidmap("audit", dist, *flags, "--baseline", "main/audit.json", status=status).stderr

    audit(dist, out="main")
    # The errors that the main branch has too do not fail it.
    gate("state.sqlite", status=0)
    (dist / "w/0.html").write_text(video_page(0).replace("</h1>", f"</h1>{PROSE}"))
    for state in ("state.sqlite", "state.sqlite", "fresh.sqlite"):
        assert "eligibility-lost" in gate(state, status=1)
    assert problems(audit(dist)) == [("0", "not-a-watch-page")]


def test_a_preview_host_is_compared_with_the_live_site(serve):
    live, preview = serve(), serve()
    for site in (live, preview):
        add_videos(site, 6)
        site["/w/4"] = video_page(4, SCRIPT, described(4))
        del site["/t/5.png"]
    audit(live.url, out="main", state="live.sqlite")
    same = audit(preview.url, baseline="main")
    assert (problems(same), same.added, same.other_changes, same.fixed) == ([], [], [], [])
    assert "baseline" in same.comparison
    del preview["/v/1.mp4"]
    preview["/w/2"] = page("The film is gone.", "Knot 2")
    preview["/w/4"] = page(SCRIPT, "Knot 4", described(4))
    for state in ("state.sqlite", "state.sqlite", "fresh.sqlite"):
        assert problems(audit(preview.url, state=state, baseline="main")) == [
            ("1", "media-dead"),
            ("2", "video-lost"),
            ("4", "player-not-seen"),
        ]


def test_a_retired_page_fails_it_unless_its_video_has_moved(site, vidmap):
    def gate(status):
        flags = "--no-external", "--state", "state.sqlite", "--baseline", "main"
        return vidmap("audit", site.url, *flags, status=status).stderr

    add_videos(site, 6)
    audit(site.url, out="main")
    site["/w/new"], site["/w/1"] = site.routes["/w/1"], Answer("", 301, {"Location": "/w/new"})
    gate(status=0)
    for answer in (Answer("", 410), Answer("", 301, {"Location": "/"})):
        site["/w/2"] = answer
        assert "video-lost" in gate(status=1)


def test_a_build_folder_is_compared_with_the_live_site(site, dist):
    site.routes = {
        f"/{file.relative_to(dist).as_posix()}".removesuffix(".html"): file.read_bytes()
        for file in dist.rglob("*.*")
    }
    site["/"] = site.routes.pop("/index")
    audit(site.url, out="main", state="live.sqlite")
    assert problems(audit(dist, baseline="main")) == []
    (dist / "v/0.mp4").unlink()
    assert problems(audit(dist, baseline="main")) == [("0", "media-dead"), ("refit", "media-dead")]


@pytest.fixture(params=["state", "baseline"])
def release_2(request):
    """The options that compare an audit with the one that release 2.0 made."""
    if request.param == "baseline":
        return {"baseline": SAVED / "audit.json"}
    return {"state": shutil.copy(SAVED / "state.sqlite", "old.sqlite")}


def test_an_unchanged_site_raises_no_alarm_after_an_upgrade(dist, release_2):
    report = audit(dist, **release_2)
    assert report.previous_audit and (problems(report), report.fixed) == ([], [])


def test_a_file_that_dies_during_an_upgrade_loses_its_videos(dist, release_2):
    (dist / "v/1.mp4").unlink()
    lost = [(x.loc.removeprefix(PUBLIC_URL), x.rule) for x in audit(dist, **release_2).lost]
    assert lost == [("/de/1.html", "media-dead"), ("/w/1.html", "media-dead")]


BAD_BASELINES = {
    "empty": lambda text: b"",
    "cut short": lambda text: text[:200].encode(),
    "html": lambda text: b"<!doctype html><p>Sign in",
    "binary": lambda text: b"PK\3\4\xff\xfe\x80\x81",
    "a list": lambda text: b"[]",
    "other json": lambda text: b'{"site": "https://knots.example/"}',
    "a bad time": lambda text: json.dumps(json.loads(text) | {"audited_at": "x"}).encode(),
    "a bad finding": pytest.param(
        lambda text: json.dumps(json.loads(text) | {"findings": [{"rule": "noindex"}]}).encode(),
    ),
    "missing": None,
}


@pytest.mark.parametrize("spoil", BAD_BASELINES.values(), ids=BAD_BASELINES)
def test_a_bad_baseline_is_refused_before_any_request(runs, site, spoil):
    add_videos(site, 1)
    if spoil:
        Path("bad.json").write_bytes(spoil((SAVED / "audit.json").read_text(encoding="utf-8")))
    runs.audit(baseline="bad.json")
    assert (runs.status, site.hits) == (2, []) and "bad.json" in runs.error


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_baseline_that_a_windows_shell_saved_is_read(dist, encoding):
    text = (SAVED / "audit.json").read_text(encoding="utf-8")
    Path("main.json").write_text(text, encoding=encoding)
    assert audit(dist, baseline="main.json").previous_audit == json.loads(text)["audited_at"]


@pytest.mark.parametrize("baseline", ["report", "report/../report/audit.json"])
def test_an_audit_does_not_overwrite_its_baseline(runs, site, baseline):
    shutil.copytree(SAVED, "report")
    runs.audit(out="report", baseline=baseline)
    assert (runs.status, site.hits) == (2, []) and "overwrite its baseline" in runs.error


def test_the_summary_keeps_a_sites_text_as_text(site):
    title = "@crew `x` ``y`` [z](/z) *bold* | #1 :tada: &amp; <b"
    add_videos(site, 13)
    site["/w/0"] = video_page(0).replace("Knot 0", escape(title))
    [written] = (each.title for each in audit(site.url).videos if each.loc.endswith("/w/0"))
    site.routes |= {f"/w/{number}": page("The film is gone.") for number in range(12)}
    site["/w/12"] = video_page(
        12, head=json_ld(contentUrl="/v/12.mp4", duration="@crew\n# [z](/z)")
    )
    audit(site.url)
    text = Path("report/audit.md").read_text(encoding="utf-8")
    outside_code = re.sub(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)", "", text)
    assert "@crew `x`" in written and written in text and "and 2 more" in text
    assert re.findall(r"@crew|\[z\]|:tada:|(?<!\\)[<`]", outside_code) == []


LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 123\n"


@pytest.mark.parametrize(
    ("file", "content", "rule"),
    [
        ("w/0.html", "", "video-lost"),
        ("v/0.mp4", LFS_POINTER, "media-dead"),
        (
            "w/0.html",
            video_page(0, head=described(0)).replace('src="/v/0', 'src="/media/0'),
            "player-file-dead",
        ),
        (
            "w/0.html",
            video_page(0, head=described(0)).replace('src="/v/0.mp4"', 'src=""'),
            "markup-without-player",
        ),
    ],
    ids=["an empty page", "a pointer for a file", "a dead player", "an empty player"],
)
def test_a_build_that_breaks_a_video_fails(dist, file, content, rule):
    audit(dist, out="main")
    (dist / file).write_text(content)
    report = audit(dist, state="fresh.sqlite", baseline="main/audit.json")
    assert ("0", rule) in problems(report) and len(report.lost) == 1


def test_taking_a_dead_thumbnail_away_is_no_fix(dist):
    (dist / "t/0.png").unlink()
    audit(dist, out="main")
    (dist / "w/0.html").write_text(video_page(0).replace(' poster="/t/0.png"', ""))
    assert audit(dist, baseline="main/audit.json").fixed == []


def test_taking_a_faulty_entry_away_is_no_fix(dist):
    file = f"<video:content_loc>{PUBLIC_URL}/v/0.mp4</video:content_loc>"
    loc = next(each.loc for each in audit(dist).videos if Path(each.loc).stem == "0")
    sitemap = (
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:video='
        f'"http://www.google.com/schemas/sitemap-video/1.1"><url><loc>{loc}</loc>%s</url></urlset>'
    )
    (dist / "sitemap.xml").write_text(sitemap % f"<video:video>{file}</video:video>")
    assert "missing-tag" in {each.rule for each in audit(dist, out="main").findings}
    (dist / "sitemap.xml").write_text(sitemap % "")
    assert audit(dist, baseline="main/audit.json").fixed == []


def test_a_sites_first_video_raises_no_alarm(dist):
    first = Path("first")
    first.mkdir()
    (first / "index.html").write_text(page("", "Home"))
    audit(first, out="main")
    for name in ("v", "t"):
        shutil.copytree(dist / name, first / name)
    (first / "0.html").write_text(video_page(0, head=described(0)))
    assert problems(audit(first, baseline="main/audit.json")) == []
