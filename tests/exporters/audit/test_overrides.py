import json

from tests.exporters.audit.pages import VideoSite


def test_overrides_that_have_no_effect_are_reported(vidmap, site):
    pages = VideoSite(site)
    pages.video("a")
    _, *arguments = pages.publish(vidmap.folder)
    (vidmap.folder / "fixes.csv").write_text("page,title,Budget\n/w/typo,Bowline,12\n")
    report = json.loads(vidmap("crawl", *arguments, "--overrides", "fixes.csv").stdout)
    rules = sorted(finding["rule"] for finding in report["findings"])
    assert rules == ["override-column-ignored", "override-unmatched"]
