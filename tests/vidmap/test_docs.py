import re
import shlex
import subprocess

import pytest

from crawler.config.load import load_options
from tests.conftest import INSTALLED
from tests.exporters.publish.watch_pages.articles import articles, pages_in
from tests.support.pages import OFFLINE, add_videos, contents, links, listed, page, show, video_page
from tests.support.reference import ROOT
from tests.vidmap import reference

GUIDE = ROOT / "docs/guide.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / path).read_text(), re.DOTALL)


def commands(path, site):
    """The arguments of each vidmap command that a page shows, aimed at `site`."""
    lines = "".join(blocks(path, "sh")).replace("example.com", site.host).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("vidmap ")]


def test_the_option_reference_matches_help():
    assert reference.PAGE.read_text() == reference.updated_page()


def test_the_readmes_commands_work(vidmap, site, tmp_path):
    add_videos(site, 2)
    site["/watch/bowline"] = site["/w/0"] = video_page(0).replace("Knot 0", "The bowline")
    shown = [vidmap(*each).stdout for each in commands("README.md", site)]
    assert len(shown) == 6
    assert f"{site.url}/w/0: Listed." in shown[3]
    for name in ("video-sitemap.xml", "video-feed.xml", "vidmap-audit/audit.html"):
        assert (tmp_path / name).is_file()


def test_the_commands_for_a_clients_audit_and_for_watch_pages_work(vidmap, site, tmp_path):
    show(site, articles("bend", "hitch"))
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    for each in commands("docs/audit.md", site)[:2]:
        vidmap(*each, *OFFLINE, "--fail-on", "never")
    assert "Acme SEO" in (tmp_path / "vidmap-audit/audit.html").read_text()
    crawl = commands("docs/watch-pages.md", site)[0]
    shown = vidmap(*(word.replace("/var/www/html", "www") for word in crawl), *OFFLINE).stdout
    assert "2 videos on watch pages" in shown
    assert list(pages_in(tmp_path / "www/videos")) == ["bend", "hitch"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_load_and_links_lead_somewhere(page, tmp_path):
    for settings in blocks(page, "toml"):
        (tmp_path / "vidmap.toml").write_text(settings)
        load_options("crawl", {}, tmp_path / "vidmap.toml")
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_version_completion_and_demo(vidmap, tmp_path):
    version = vidmap("--version").stdout.split()[1]
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()
    assert "_VIDMAP_COMPLETE" in vidmap("completion", "bash").stdout
    typed = {
        "_VIDMAP_COMPLETE": "bash_complete",
        "COMP_WORDS": "vidmap crawl --gz",
        "COMP_CWORD": "2",
    }
    assert "--gzip" in vidmap(env=typed).stdout
    vidmap("demo")
    assert "/knots/bowline/" in listed(tmp_path / "vidmap-demo", "https://knots.example")
    assert (tmp_path / "vidmap-demo/audit/audit.html").is_file()


def test_the_guide_leads_to_a_nightly_job(vidmap, site, tmp_path):
    add_videos(site, 2)
    site["/watch/bowline"] = site["/w/0"] = video_page(0).replace("Knot 0", "The bowline")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        text = text.replace("example.com", site.host)
        if language == "toml":
            (tmp_path / "vidmap.toml").write_text(text)
        elif text.startswith("vidmap "):
            vidmap(*shlex.split(text)[1:])
        elif language == "crontab":
            job = text.split(maxsplit=5)[5].replace("/srv/site", str(tmp_path))
    job = job.replace("/opt/vidmap/bin/vidmap", str(INSTALLED))

    def mail():
        return subprocess.check_output(job, shell=True, env=vidmap.env, text=True)

    assert list(listed(tmp_path / "public", site.url)) == ["/w/0", "/w/1"]
    assert mail() == ""
    site["/w/1"] = video_page("dead")
    assert "dead" in mail()
    assert mail() == ""


def test_a_bad_night_is_found_and_undone(vidmap, site, tmp_path):
    add_videos(site, 8)
    good = site["/watch/bowline"] = video_page("bowline")
    site["/"] = page(links("/watch/bowline", *(f"/w/{number}" for number in range(8))))
    (tmp_path / "vidmap.toml").write_text(f'target = "{site.url}"\nout = "public"')
    vidmap("crawl", *OFFLINE)
    published = contents(tmp_path / "public")
    site["/watch/bowline"] = good.replace("Knot bowline", "A mistake")
    vidmap("crawl", *OFFLINE)
    history, why, dry_run, crawl = commands("docs/bad-night.md", site)
    assert 'title from "Knot bowline" to "A mistake"' in vidmap(*history).stdout
    assert "A mistake" in vidmap(*why).stdout
    site["/watch/bowline"] = good
    assert "1 changed" in vidmap(*dry_run, *OFFLINE).stdout
    assert contents(tmp_path / "public") != published
    vidmap(*crawl, *OFFLINE)
    assert contents(tmp_path / "public") == published


def test_the_files_that_the_architecture_names_exist():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`((?:vidmap|crawler|pipelines|exporters|tests)/[\w/.]*)`", text)
    assert len(paths) > 40 and [path for path in paths if not (ROOT / path).exists()] == []
