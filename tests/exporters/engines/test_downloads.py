"""Several downloads from Search Console together, and downloads of its other reports."""

import pytest

from exporters.engines.indexing_report import read_indexing_report
from pipelines.errors import UsageError
from tests.support.files import saved, xlsx, zipped

SITE = "https://knots.example/"


def download(name, reason, folder=""):
    return {
        f"{folder}Table.csv": f"URL,Video URL,Last crawled\n{SITE}{name},{SITE}v.mp4,2026-01-05\n",
        f"{folder}Metadata.csv": f"Property,Value\nSitemap,All known pages\nIssue,{reason}\n",
    }


FIRST, SECOND = ("a", "Invalid thumbnail"), ("b", "Not on a watch page")
TOGETHER = {
    "zips in a zip": zipped(
        {"1.zip": zipped(download(*FIRST)), "2.zip": zipped(download(*SECOND))}
    ),
    "folders in a zip": zipped(download(*FIRST, "1/") | download(*SECOND, "2/")),
    "folder": {"1.zip": zipped(download(*FIRST)), "2": download(*SECOND)},
}


@pytest.mark.parametrize("case", TOGETHER)
def test_each_download_keeps_its_reason(tmp_path, case):
    videos = read_indexing_report(saved(tmp_path / "all", TOGETHER[case]), SITE)
    assert [(each.page_url.removeprefix(SITE), each.reason) for each in videos] == [FIRST, SECOND]


def test_downloads_that_were_unzipped_into_one_folder_are_refused(tmp_path):
    folder = saved(tmp_path / "all", download(*FIRST) | download(*SECOND, "Copy of "))
    with pytest.raises(UsageError, match="mixes the files of several downloads"):
        read_indexing_report(folder, SITE)


OTHER_REPORTS = {
    "Performance report": xlsx(
        [["Seiten", "Klicks", "Impressionen", "CTR"], [f"{SITE}a", 4, 80, 0.05]], {"D2": "0.00%"}
    ),
    "Page indexing report": f"URL,Last crawled\n{SITE}a,2026-01-05\n",
    "overrides": f"page,video,expires\n{SITE}a,{SITE}v.mp4,2030-01-05\n",
    "rich result reports": f"URL,Item name,Last crawled\n{SITE}a,A video of knots,2026-01-05\n",
    "a list of pages": f"Old,New\n{SITE}a,{SITE}b\n",
}


@pytest.mark.parametrize("kind", OTHER_REPORTS)
def test_another_report_is_named(tmp_path, kind):
    with pytest.raises(UsageError, match=f"{kind}, not the Video indexing report"):
        read_indexing_report(saved(tmp_path / "download", OTHER_REPORTS[kind]), SITE)


def test_one_clear_date_settles_its_column(tmp_path):
    rows = f"URL;Video;Gecrawlt\n{SITE}a;;03/02/2026\n{SITE}b;;17/02/2026\n{SITE}c;;46023\n"
    videos = read_indexing_report(saved(tmp_path / "Tabelle.csv", rows), SITE)
    assert [each.last_crawled for each in videos] == ["2026-02-03", "2026-02-17", "2026-01-01"]
