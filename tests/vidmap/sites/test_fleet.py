import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import vidmap as api
from crawler.config.sites import load
from tests.support.pages import listed, page, video_page
from tests.support.sites import hold, process_of, serve_sites, write_sites
from tests.support.waiting import is_running, wait_until
from vidmap.sites import fleet, site_process


@pytest.fixture
def released():
    yield (event := threading.Event())
    event.set()


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def test_shared_overrides_bring_nothing_of_another_site_into_a_report(vidmap, serve, tmp_path):
    servers, tables = serve_sites(serve, "ab")
    rows = (f"{site.url}/w/0,The private title of {name}\n" for name, site in servers.items())
    (tmp_path / "titles.csv").write_text("page,title\n" + "".join(rows))
    write_sites(tmp_path, tables, "no_external = true\nfail_on = 'never'\noverrides = 'titles.csv'")
    vidmap("audit")
    report = "".join(file.read_text() for file in (tmp_path / "vidmap-audit/a").iterdir())
    assert "private title of a" in report
    assert "private title of b" not in report and f"{servers['b'].url}/" not in report


def test_each_command_works_on_every_site(vidmap, serve, tmp_path):
    servers, tables = serve_sites(serve, "ab")
    write_sites(tmp_path, tables, "no_external = true\nfail_on = 'new'")
    quiet = vidmap("crawl")
    assert quiet.stdout.splitlines() == [
        f"{name}  2 videos listed; 2 added, 0 changed, 0 removed" for name in "ab"
    ]
    assert "Attention" not in quiet.stderr
    assert list(listed(tmp_path / "b", servers["b"].url)) == ["/w/0", "/w/1"]

    servers["b"]["/w/1"] = video_page("dead")
    alarm = vidmap("crawl", "--site", "b", status=1).stderr
    assert "dead.png" in alarm and alarm.endswith("Attention needed: b\n")

    vidmap("export", "--site", "a", "--format", "csv")
    assert [path.parent.name for path in tmp_path.glob("*/videos.csv")] == ["a"]
    past = json.loads(vidmap("history", "--json").stdout)["sites"]
    assert [(x["name"], x["status"], x["runs"][0]["command"]) for x in past] == [
        ("a", 0, "export"),
        ("b", 0, "crawl"),
    ]

    servers["a"]["/video-sitemap.xml"] = (tmp_path / "a/video-sitemap.xml").read_bytes()
    a, b = json.loads(vidmap("submit", "--json", status=3).stdout)["sites"]
    assert (a["status"], a["pages"], b["status"]) == (0, 2, 3) and b["error"]


@pytest.mark.parametrize("wrong", [{"auth": "no colon"}, {"overrides": "absent.csv"}])
def test_one_wrong_setting_stops_all_before_any_request(here, serve, tmp_path, wrong):
    servers, tables = serve_sites(serve, "ab")
    write_sites(tmp_path, tables | {"b": tables["b"] | wrong})
    with pytest.raises(api.Error, match=r"^Site b: ") as caught:
        api.crawl()
    assert caught.value.exit_status == 2
    assert servers["a"].hits == servers["b"].hits == []


def test_an_index_of_someone_elses_is_kept(here, serve, tmp_path):
    servers, tables = serve_sites(serve, "a")
    write_sites(tmp_path, tables)
    (tmp_path / "index.html").write_text("My home page")
    with pytest.raises(api.Error, match="not vidmap's overview"):
        api.audit(out=".")
    assert (tmp_path / "index.html").read_text() == "My home page" and not servers["a"].hits


def test_credentials_stay_with_their_site_and_ctrl_c_leaves_all_resumable(
    vidmap, serve, tmp_path, released
):
    servers, tables = serve_sites(serve, "ab")
    # It shares a's host, and so has ended by the time that a starts.
    first = {"first": {"target": f"{servers['a'].url}/", "out": "first", "max_pages": 1}}
    write_sites(tmp_path, first | tables, "no_external = true\nconcurrency = 1")
    for server in servers.values():
        hold(server, "/t/1.png", released)
    secret = {"VIDMAP_SITE_A_COOKIE": "id=sesame"}
    with vidmap.start("crawl", "-v", env=secret) as parent:
        wait_until(lambda: all("/t/1.png" in each.paths() for each in servers.values()))
        children = [process_of(name, parent.pid) for name in servers]
        seen = repr([(each.cmdline(), each.environ()) for each in children])
        parent.send_signal(signal.SIGINT)
        printed = "".join(parent.communicate(timeout=60))
    assert parent.returncode == 130 and "Traceback" not in printed
    assert "first  not published" in printed
    assert not any(map(is_running, children))

    released.set()
    vidmap("crawl", "--site", "a,b", env=secret)
    for name, server in servers.items():
        assert server.paths().count("/w/0") == 1
        assert len(listed(tmp_path / name, server.url)) == 2
        cookies = {hit.headers["Cookie"] for hit in server.hits if hit.path.startswith("/w/")}
        assert cookies == {"id=sesame" if name == "a" else None}
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "sesame" not in seen + printed and b"sesame" not in files


def test_no_site_outlives_a_killed_parent(vidmap, serve, tmp_path, released):
    servers, tables = serve_sites(serve, "a")
    write_sites(tmp_path, {"a": tables["a"] | {"timeout": 300}})
    hold(servers["a"], "/w/0", released)
    with vidmap.start("crawl") as parent:
        wait_until(lambda: "/w/0" in servers["a"].paths())
        child = process_of("a", parent.pid)
        parent.kill()
    assert wait_until(lambda: not is_running(child))


def test_sites_of_one_host_take_turns_within_the_machines_bound(here, serve, tmp_path, monkeypatch):
    _, tables = serve_sites(serve, "acd")
    write_sites(tmp_path, {"a": tables["a"], "b": tables["a"] | {"out": "b"}} | tables)
    monkeypatch.setattr(fleet, "most_at_once", lambda: 2)
    together = []
    outcomes = fleet.run_sites(load("crawl", {}, None), lambda now, _: together.append({*now}))
    assert [each.status for each in outcomes.values()] == [0] * 4
    assert together[0] == {"a", "c"} and max(map(len, together)) == 2
    assert not any({"a", "b"} <= each for each in together)


def test_a_frozen_process_is_ended_and_the_api_reports_it(
    here, serve, tmp_path, monkeypatch, released
):
    servers, tables = serve_sites(serve, "ab")
    write_sites(tmp_path, tables)
    hold(servers["b"], "/w/0", released)
    started = {}

    def start(name, *arguments):
        started[name] = site_process.SiteProcess(name, *arguments)
        return started[name]

    monkeypatch.setattr(fleet, "SiteProcess", start)
    with ThreadPoolExecutor(1) as thread:
        audit = thread.submit(api.audit)
        wait_until(lambda: "/w/0" in servers["b"].paths())
        (frozen := process_of("b")).suspend()
        # Spare the test the two minutes.
        started["b"]._most_silence = 0.5
        with pytest.raises(api.Error, match=r"^b: It made no progress") as caught:
            audit.result()
    a, b = caught.value.report.sites
    assert (a.status, a.result.funnel.found, b.status, b.result) == (0, 2, 3, None)
    assert not is_running(frozen)


def test_an_audit_prints_tables_for_the_languages_that_it_left_out(vidmap, serve, tmp_path):
    servers, tables = serve_sites(serve, ["en", "de", "fr"])
    links = "".join(
        f'<link rel="alternate" hreflang="{name}" href="{server.url}/w/0">'
        for name, server in servers.items()
    )
    servers["en"]["/w/0"], servers["en"]["/w/1"] = video_page(0, head=links), page()
    del tables["fr"]
    write_sites(tmp_path, tables, "no_external = true\nfail_on = 'never'")
    shown = vidmap("audit", "--site", "en").stdout
    assert shown.count("[[site]]") == 1 and f'target = "{servers["fr"].host}"' in shown
    assert vidmap("audit", servers["en"].url, "-o", "alone").stdout.count("[[site]]") == 3
