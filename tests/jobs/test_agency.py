"""An agency audits a client's site, and again a month later."""

import csv
import json

from tests.jobs import client_site


def test_the_second_audit_tells_what_was_fixed(vidmap, site, tmp_path):
    client_site.build(site)
    report = tmp_path / "vidmap-audit"

    vidmap("audit", site.url, status=1)
    with (report / "audit.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = {(r["rule"], r["url"].removeprefix(site.url)): r for r in csv.DictReader(sheet)}
    lasting = {("nested-index", "/sitemap.xml.gz"), ("listed-but-gone", "/guides/kayaks")}
    mended = {
        ("malformed-xml", "/maps/videos-2.xml.gz"),
        ("thumbnail-dead", "/guides/stoves"),
        ("not-in-sitemap", "/guides/ropes"),
        ("not-in-sitemap", "/guides/lamps"),
    }
    assert set(rows) == lasting | mended
    assert rows["malformed-xml", "/maps/videos-2.xml.gz"]["line"] == "11"
    assert "XML is not well-formed" in (report / "audit.html").read_text()

    client_site.build(site, repaired=True)
    assert "4 fixed, 0 new" in vidmap("audit", site.url, status=1).stdout
    fixed = json.loads((report / "audit.json").read_text())["fixed"]
    assert {(each["rule"], each["url"].removeprefix(site.url)) for each in fixed} == mended
