"""The first commands after an upgrade, in the projects that `projects.py` describes."""

import shutil

import pytest

from tests.pipelines.store.projects import COOKIE, SITE, Project, saved_project
from tests.support.engines import KEY
from tests.support.pages import listed, urlset

NIGHTLY = {1: ("-o", "out"), 2: ("-o", "out", "--exclude", "/w/3", "--indexnow-key", KEY)}
MERGE = ("-o", "merged", "--merge-into", "sitemap.xml")
FEED = ("-o", "radio", "--format", "mrss")


@pytest.fixture
def version():
    return 2


@pytest.fixture
def project(version, vidmap, site, tmp_path):
    shutil.copytree(saved_project(version), tmp_path, dirs_exist_ok=True)
    project = Project(vidmap, site)
    project.edit_site()
    return project


@pytest.mark.parametrize("version", NIGHTLY)
@pytest.mark.parametrize("limit", [(), ("--max-pages", 2)], ids=["whole", "limited"])
def test_an_unchanged_site_gives_unchanged_files(project, version, limit):
    before = project.files()
    project.crawl(*NIGHTLY[version], *limit)
    assert project.files() == before


@pytest.mark.parametrize("version", NIGHTLY)
def test_the_first_crawl_is_guarded(project, version, site):
    before = project.files()
    for number in range(4, 12):
        del site[f"/w/{number}"]
    assert "published videos vanished" in project.crawl(*NIGHTLY[version], status=3).stderr
    assert project.files() == before


@pytest.mark.parametrize(
    ("command", "job", "flag"),
    [
        ("crawl", ("-o", "out"), ("--exclude", "/w/3")),
        ("crawl", MERGE, ("--exclude", "/w/4")),
        ("crawl", ("-o", "trial"), COOKIE),
        pytest.param("export", ("-o", "partner", "--from", "out"), ("--exclude", "/w/5")),
        pytest.param("export", FEED, ("--include", "/w/1")),
    ],
    ids=["sitemap", "merged", "credentials", "export", "feed"],
)
def test_a_job_that_lacks_a_setting_is_told_what_to_pass(project, site, command, job, flag):
    def run(*more, status=0):
        if command == "crawl":
            return project.crawl(*job, *more, status=status)
        return project.run(command, *job, *more, status=status)

    before = project.files()
    said = run(status=3).stderr
    assert (flag[0] if flag == COOKIE else " ".join(flag)) in said
    assert f"--forget {flag[0][2:]}" in said and site.hits == []
    run(*flag)
    assert project.files() == before


@pytest.mark.parametrize("version", NIGHTLY)
@pytest.mark.parametrize("place", [("-o", "new"), ("--merge-into", "theirs.xml")], ids=" ".join)
def test_no_export_takes_a_trials_pages_unasked(project, place):
    (project.folder / "theirs.xml").write_text(urlset(f"{SITE}/"))
    before = project.files()
    project.run("export", *place, status=2)
    assert project.files() == before


@pytest.mark.parametrize("version", [1])
def test_force_does_not_export_a_trials_pages(project):
    project.run("export", "-o", "out", "--force", status=2)
    assert "/members" not in listed(project.folder / "out", SITE)


@pytest.mark.parametrize("name", ["out", "trial", pytest.param("radio")])
def test_each_crawl_can_be_exported_by_name(project, name):
    project.run("export", "-o", "again", "--from", name)
    assert listed(project.folder / "again") == listed(project.folder / name)


def test_an_export_with_its_own_flag_gives_an_unchanged_file(project):
    before = project.files()
    project.run("export", "-o", "partner", "--from", "out", "--exclude", "/w/5")
    assert project.files() == before


def test_a_feeds_pattern_does_not_reach_the_sitemap_beside_it(project):
    before = project.files()
    project.crawl("-o", "radio", "--exclude", "/w/3")
    assert project.files() == before


def test_pages_that_only_the_feed_lacks_are_not_submitted_as_gone(project):
    endpoint = "--indexnow-endpoint", f"{project.site.url}/indexnow"
    said = project.run("submit", "-o", "radio", "--indexnow-key", KEY, *endpoint, status=3).stderr
    assert "Run `vidmap crawl`" in said
    project.crawl("-o", "radio", "--exclude", "/w/3", "--indexnow-key", KEY)
    project.deploy_and_submit("radio")
    assert sorted(project.submitted) == [f"{SITE}/w/0", f"{SITE}/w/1"]


@pytest.mark.parametrize("crawls_first", [False, True])
def test_changes_that_were_not_yet_submitted_are_sent_once(project, crawls_first):
    if crawls_first:
        project.crawl(*NIGHTLY[2])
    for _ in range(2):
        project.deploy_and_submit()
        assert sorted(project.submitted) == [f"{SITE}/w/0", f"{SITE}/w/1"]
