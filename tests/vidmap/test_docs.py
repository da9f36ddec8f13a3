import re
import shlex

import pytest

from crawler.config.load import load_options
from tests.support.pages import add_videos, listed, video_page
from tests.support.reference import ROOT
from tests.vidmap import reference

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / path).read_text(), re.DOTALL)


def commands(path, site):
    """The arguments of each vidmap command that a page shows, aimed at `site`."""
    lines = "".join(blocks(path, "sh")).replace("example.com", site.host).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("vidmap ")]


def anchors(path):
    prose = re.sub(r"```.*?```", "", path.read_text(), flags=re.DOTALL)
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_load_and_links_lead_somewhere(page, tmp_path):
    for settings in blocks(page, "toml"):
        (tmp_path / "vidmap.toml").write_text(settings)
        load_options("crawl", {}, tmp_path / "vidmap.toml")
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("pull request", "pull-requests.md"),
        ("multilingual", "many-sites.md"),
        ("chapter", "watch-pages.md"),
        ("undo", "bad-night.md"),
    ],
)
def test_a_search_finds_the_job(words, name):
    assert words in (ROOT / "README.md").read_text()
    assert words in (ROOT / "docs" / name).read_text()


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


def test_the_files_that_the_architecture_names_exist():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`((?:vidmap|crawler|pipelines|exporters|tests)/[\w/.]*)`", text)
    assert len(paths) > 40 and [path for path in paths if not (ROOT / path).exists()] == []
