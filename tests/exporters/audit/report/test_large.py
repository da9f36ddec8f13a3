"""A report whose lists are long enough to be zipped."""

import pytest

from tests.exporters.audit.report.reader import saved, search
from tests.exporters.audit.stored import StoredSite, video_page

expect = pytest.importorskip("playwright.sync_api").expect

VIDEOS = 2600


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    stored = StoredSite(tmp_path_factory.mktemp("large"))
    stored.put(*map(video_page, range(VIDEOS - 1)), video_page("z", title="Łódź </script> bend"))
    stored.write_report()
    return stored.out / "audit.html"


def test_the_last_rows_are_zipped_and_can_be_found_opened_and_saved(page, report):
    assert "Łódź" not in report.read_text()
    expect(page.locator("#videos .shown")).to_contain_text("of 2,600 videos")
    assert len(saved(page, "#videos")) == VIDEOS
    expect(search(page, "lodz")).to_have_text(["Łódź </script> bend"])
    page.locator("#videos .opener").click()
    expect(page.locator("#videos tr.details")).to_contain_text("VideoObject")


def test_a_link_opens_its_video_once_the_lists_are_unzipped(page):
    expect(page.locator("#videos .row").first).to_be_attached()
    search(page, "lodz").click()
    page.reload()
    expect(page.locator("#videos .linked .opener")).to_have_text("Łódź </script> bend")
