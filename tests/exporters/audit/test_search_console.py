"""Google's columns, from a mock of the API and from a download of the Video indexing report."""

import csv
import zipfile

import pytest

import vidmap
from tests.support.engines import Google, google_error
from tests.support.pages import add_videos, page, video_page

pytest.importorskip("googleapiclient")


@pytest.fixture
def google(serve, site, tmp_path, monkeypatch):
    mock = Google(serve(etags=False), tmp_path)
    mock.properties[f"{site.url}/"] = "siteOwner"
    for name, value in mock.env.items():
        monkeypatch.setenv(name, value)
    return mock


@pytest.fixture
def audit(site, tmp_path):
    add_videos(site, 5)
    site["/w/4"] = video_page(4, head='<meta name="robots" content="noindex">')

    def run(**options):
        where = {"out": tmp_path, "state": tmp_path / "state", "no_external": True}
        return vidmap.audit(site.url, **where, **options)

    return run


def disagreements(report, site):
    found = (each for each in report.findings if each.rule.startswith("google-"))
    return {each.url.removeprefix(site.url): each.rule for each in found}


def download(path, reason, *rows, day="2026-03-01"):
    with zipfile.ZipFile(path, "w") as archive:
        table = "".join(f"{url},{video},{day}\n" for url, video in rows)
        archive.writestr("Table.csv", f"Video page,Video URL,Last crawled\n{table}")
        archive.writestr(
            "Metadata.csv", f"Property,Value\nSitemap,All known pages\nIssue,{reason}\n"
        )
    return path


def test_googles_rich_result_errors_are_findings(audit, google, site):
    items = [{"issues": [{"issueMessage": "Missing field uploadDate", "severity": "ERROR"}]}]
    google.inspections[f"{site.url}/w/1"] = {
        "indexStatusResult": {"verdict": "PASS"},
        "richResultsResult": {"detectedItems": [{"richResultType": "Videos", "items": items}]},
    }
    report = audit(search_console=True, google_endpoint=google.endpoint)
    [found] = (each for each in report.findings if each.rule == "google-rich-result-issue")
    assert found.url == f"{site.url}/w/1" and "Missing field uploadDate" in found.message


def test_the_api_gives_traffic_and_the_pages_status(audit, google, site, tmp_path):
    url = f"{site.url}/w/"
    google.traffic = {f"{url}0": (3, 40), f"{url}0?utm_source=x": (1, 2), f"{url}4": (0, 9)}
    google.traffic[f"{site.url}/"] = 0, 1
    statuses = {
        1: {"verdict": "NEUTRAL", "coverageState": "Crawled - currently not indexed"},
        2: {"verdict": "NEUTRAL", "coverageState": "Duplicate", "googleCanonical": f"{url}0"},
        3: {"verdict": "PASS", "coverageState": "Indexed", "googleCanonical": f"{url}3"},
    }
    google.inspections = {f"{url}{n}": {"indexStatusResult": s} for n, s in statuses.items()}
    report = audit(search_console=True, google_endpoint=google.endpoint)
    assert [(video.clicks, video.impressions, video.page_indexed) for video in report.videos] == [
        *((4, 42, None), (0, 0, False), (0, 0, False), (0, 0, True), (0, 9, None)),
    ]
    assert {video.video_indexed for video in report.videos} == {None}
    assert disagreements(report, site) == {
        "/": "google-knows-other-video",
        "/w/1": "google-page-not-indexed",
        "/w/2": "google-other-canonical",
        "/w/4": "google-shows-video",
    }
    assert report.search_console.disagreements == 4
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as sheet:
        assert {row["impressions"] for row in csv.DictReader(sheet) if row["url"] == f"{url}0"} == {
            "42"
        }


def test_a_failure_of_the_service_costs_only_its_columns(audit, google):
    plain = audit()
    google.failures["query"] = google_error(403, "forbidden")
    report = audit(search_console=True, google_endpoint=google.endpoint)
    assert (report.videos, report.findings) == (plain.videos, plain.findings)
    assert report.search_console.problems and report.search_console.impressions is None


def test_the_download_tells_which_videos_are_not_indexed(audit, site, tmp_path):
    rows = [(f"{site.url}/w/{n}", f"{site.url}/v/{n}.mp4") for n in (1, 4)]
    path = download(tmp_path / "report.zip", "Video isn't on a watch page", *rows)
    report = audit(search_console_export=path)
    assert [video.video_indexed for video in report.videos] == [None, False, None, None, False]
    assert report.videos[1].indexing_reason == "Video isn't on a watch page"
    assert disagreements(report, site) == {"/w/1": "google-video-not-indexed"}


def test_the_newest_download_counts_whatever_its_name(audit, site, tmp_path):
    row = f"{site.url}/w/1", f"{site.url}/v/1.mp4"
    newer = download(tmp_path / "a.zip", "Video isn't on a watch page", row, day="2026-04-01")
    older = download(tmp_path / "b.zip", "Thumbnail could not be reached", row)
    video = audit(search_console_export=[newer, older]).videos[1]
    assert video.indexing_reason == "Video isn't on a watch page"


def test_a_download_that_says_too_little_is_not_taken_for_a_verdict(audit, site, tmp_path):
    path = tmp_path / "Table.csv"
    path.write_text(f"Video page,Video URL\n{site.url}/w/1,{site.url}/v/1.mp4\n")
    report = audit(search_console_export=path)
    assert report.videos[1].in_indexing_report and not disagreements(report, site)
    assert "does not say" in report.search_console.problems[0]


def test_a_bad_download_stops_the_audit_before_it_crawls(audit, site, tmp_path):
    (tmp_path / "page.csv").write_text(page("Sign in"))
    with pytest.raises(vidmap.Error, match=r"page\.csv"):
        audit(search_console_export=tmp_path / "page.csv")
    assert site.hits == []
