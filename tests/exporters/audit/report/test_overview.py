import json
import re
import threading
from datetime import UTC, datetime, timedelta

import msgspec

from exporters.audit.report.overview import Overview
from exporters.audit.report.overview_rows import SiteRow
from exporters.audit.report.sender import Sender
from tests.support.pages import page, video_page
from tests.support.server import Answer
from tests.support.sites import hold, process_of, serve_sites, write_sites
from tests.support.waiting import wait_until


def rows_of(tab, folder):
    """The text of each site's cells, in the page's order."""
    tab.goto((folder / "index.html").as_uri())
    rows = tab.locator("tbody tr").all()
    cells = ([" ".join(x.split()) for x in row.locator("td").all_inner_texts()] for row in rows)
    return {each[0].split()[0]: each[1:] for each in cells}


def test_twelve_sites_of_which_three_fail(vidmap, serve, tmp_path, tab):
    sound = [f"s{number}" for number in range(8)]
    servers, tables = serve_sites(serve, [*sound, "faulty", "dead", "hung", "killed"], videos=3)
    released, folder = threading.Event(), tmp_path / "vidmap-audit"
    servers["faulty"]["/t/0.png"] = Answer("Not found", 404)
    servers["dead"].close()
    servers["hung"].routes, servers["hung"].fallback = {}, lambda hit: released.wait(120) and ""
    tables["hung"]["timeout"] = 0.2
    hold(servers["killed"], "/w/1", released)
    write_sites(tmp_path, dict(reversed(tables.items())))
    with vidmap.start("audit", "--json") as parent:
        wait_until(lambda: "/w/1" in servers["killed"].paths())
        process_of("killed", parent.pid).kill()
        stdout, stderr = parent.communicate(timeout=180)
    released.set()

    assert parent.returncode == 3
    assert stderr.endswith("Attention needed: killed, hung, dead, faulty\n")
    statuses = {each["name"]: each["status"] for each in json.loads(stdout)["sites"]}
    assert statuses == dict.fromkeys(sound, 0) | {"faulty": 1, "dead": 3, "hung": 3, "killed": 3}
    assert {path.parent.name for path in folder.glob("*/audit.html")} == {*sound, "faulty"}
    handed_over = "".join(path.read_text() for path in (folder / "s0").iterdir())
    assert set(re.findall(r"127\.0\.0\.1:\d+", handed_over)) == {servers["s0"].host}

    rows = rows_of(tab, folder)
    assert list(rows)[:4] == ["killed", "hung", "dead", "faulty"] and len(rows) == 12
    assert tab.inner_text("h1") == "4 of 12 sites need attention"
    assert all(rows[name][0].startswith("Run failed") for name in ("killed", "hung", "dead"))
    assert "killed by signal 9" in rows["killed"][4]
    assert rows["faulty"][1] == "2 of 3" and "thumbnail" in rows["faulty"][4].lower()
    assert {rows[name][1] for name in sound} == {"3 of 3"}
    tab.click("#site-s3 a")
    assert tab.inner_text("h1") == servers["s3"].host

    # The next run takes three sites: one has lost a video, one is down, and one resumes.
    servers["s0"]["/w/0"] = page(title="Knot 0")
    servers["s0"]["/w/1"] = video_page(1, head='<meta name="robots" content="noindex">')
    servers["s1"].close()
    vidmap("audit", "--site", "s0,s1", "--site", "killed", status=3)
    old = msgspec.json.decode((file := folder / "_overview/s2.json").read_bytes(), type=SiteRow)
    old.audit.at = (datetime.now(UTC) - timedelta(days=9)).isoformat()
    file.write_bytes(msgspec.json.encode(old))
    Overview(folder, {name: x.url for name, x in servers.items()}, Sender()).write()
    rows = rows_of(tab, folder)
    assert list(rows)[3:6] == ["s0", "s2", "faulty"]
    assert rows["s0"][1:3] == ["1 of 2", "\N{MINUS SIGN}2 over 2 audits"]
    assert "2 videos lost" in rows["s0"][3]
    assert rows["s1"][0].startswith("Run failed") and rows["s1"][1].startswith("3 of 3 on ")
    assert rows["s2"][0].startswith("Stale") and rows["killed"][1] == "3 of 3"


def test_a_sites_text_stays_text(tmp_path, tab):
    text = '</td><img src="x"><script>document.title = "run"</script>'
    overview = Overview(tmp_path, {"a": text, "b": "b.example"}, Sender(text))
    overview.check()
    overview.note_failure("a", text)
    overview.write()
    rows = rows_of(tab, tmp_path)
    assert (rows["a"][4], rows["b"][0]) == (text, "Not audited yet")
    assert tab.locator("img, script").count() == 0
