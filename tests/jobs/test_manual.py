"""The manual's six jobs. Each command is read from its page, and must print what the page shows."""

import re
import subprocess

import pytest

from tests.conftest import INSTALLED
from tests.exporters.publish.watch_pages.articles import pages_in
from tests.jobs import rope_shop
from tests.support.pages import contents, listed, page, video_page
from tests.support.reference import ROOT
from tests.support.server import Answer

_HOST = re.compile(r"(https://)?((?:de\.)?example\.com)")
_TARGET = re.compile(r'(?<=[ "])(?:de\.)?example\.com(?!/)')
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+\+00:00")
# tests/software/ runs the CI jobs, and tests/exporters/publish/watch_pages/ uses the template.
_TESTED_ELSEWHERE = {"pull-requests.md": {"yaml"}, "watch-pages.md": {"html"}}


class Job:
    """One page's code blocks, taken in order in a scratch folder, with example.com on loopback."""

    def __init__(self, name, program, sites):
        self._program = program
        self._sites = sites
        self.steps = []
        text = (ROOT / "docs" / name).read_text(encoding="utf-8")
        for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
            if language == "console":
                self.steps += [(language, each) for each in re.split(r"(?m)^\$ ", block)[1:]]
            elif language not in _TESTED_ELSEWHERE.get(name, ()):
                self.steps.append((language, block))

    def save_settings(self):
        (self._program.folder / "vidmap.toml").write_text(self._local(self._take("toml")))

    def run(self, status=0):
        """Run the next command. The page's lines must be printed in order; `...` is any others."""
        command, *shown = self._take("console").splitlines()
        done = self.shell(command)
        printed = self._public(done.stdout + re.sub(r"(?m)^Crawling .*\n", "", done.stderr))
        assert done.returncode == status, printed
        lines = (r"(?:.*\n)*" if x == "..." else re.escape(self._public(x)) + "\n" for x in shown)
        assert re.fullmatch("".join(lines), printed), f"$ {command}\n{printed}"

    def cron_command(self):
        return self._take("crontab").split(maxsplit=5)[5]

    def shell(self, command):
        env = self._program.env
        return subprocess.run(
            ["sh", "-c", self._local(command)],
            cwd=self._program.folder,
            env=env | {"PATH": f"{INSTALLED.parent}:{env['PATH']}", "VIDMAP_NO_EXTERNAL": "1"},
            capture_output=True,
            text=True,
            timeout=120,
        )

    def _take(self, language):
        found, text = self.steps.pop(0)
        assert found == language
        return text

    def _local(self, text):
        text = text.replace("/opt/vidmap/bin", str(INSTALLED.parent))
        text = text.replace("/srv/site", str(self._program.folder))
        # A target with no scheme would wait for https to fail first.
        text = _TARGET.sub(lambda x: self._sites[x[0]].url, text)
        return _HOST.sub(lambda x: ("http://" if x[1] else "") + self._sites[x[2]].host, text)

    def _public(self, text):
        for host, site in self._sites.items():
            text = text.replace(site.url, f"https://{host}")
        return _TIME.sub("TIME", text.replace(str(self._program.folder), "/srv/site"))


@pytest.fixture
def german(serve):
    return serve()


@pytest.fixture
def open_job(vidmap, site, german):
    """Give the job of a page, and fail afterwards if any of its blocks was not used."""
    site.routes, german.routes = rope_shop.files(), rope_shop.files()
    jobs = []

    def open_(name):
        jobs.append(Job(name, vidmap, {"example.com": site, "de.example.com": german}))
        return jobs[-1]

    yield open_
    assert [step for job in jobs for step in job.steps] == []


def test_a_nightly_sitemap(open_job, site, tmp_path):
    job = open_job("guide.md")
    job.run()
    job.save_settings()
    job.run()
    assert len(listed(tmp_path / "public")) == 6
    job.run()
    night = job.cron_command()

    def mail():
        done = job.shell(night)
        return done.stdout + done.stderr

    assert mail() == ""
    site["/watch/reef"] = video_page("dead")
    assert "media-dead" in mail()
    assert mail() == ""


def test_an_audit_for_a_client(open_job, site, tmp_path):
    job = open_job("audit.md")
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    del site["/t/reef.png"]
    job.run(status=1)
    assert "Acme SEO" in (tmp_path / "vidmap-audit/audit.html").read_text()
    job.save_settings()
    site.routes = rope_shop.files()
    job.run()


def test_a_pull_request_check(open_job, tmp_path):
    job = open_job("pull-requests.md")
    rope_shop.build(tmp_path / "base")
    rope_shop.build(tmp_path / "dist")
    (tmp_path / "dist/watch/reef.html").write_text(page("Coming soon", "The reef"))
    job.run()
    job.run(status=1)


def test_making_videos_eligible(open_job, site, tmp_path):
    job = open_job("watch-pages.md")
    job.run()
    job.run()
    assert tuple(pages_in(tmp_path / "public/videos")) == rope_shop.IN_ARTICLES
    for name, content in contents(tmp_path / "public").items():
        site[f"/{name}".removesuffix("index.html")] = content
    job.run()


def test_many_sites_and_languages(open_job, german, tmp_path):
    job = open_job("many-sites.md")
    del german["/t/reef.png"]
    job.save_settings()
    job.run()
    assert [len(listed(tmp_path / "www" / name)) for name in ("shop", "shop-de")] == [6, 5]
    job.run(status=1)
    job.run()


def test_finding_and_undoing_a_bad_night(open_job, site, tmp_path):
    job = open_job("bad-night.md")
    (tmp_path / "vidmap.toml").write_text(f'target = "{site.url}"\nout = "public"')
    job.shell("vidmap crawl").check_returncode()
    published = contents(tmp_path / "public")
    site["/watch/bowline"] = rope_shop.watch_page("bowline", "Test upload")
    site["/watch/reef"] = Answer("Not found", 404)
    job.shell("vidmap crawl").check_returncode()
    job.run()
    job.run()
    site.routes = rope_shop.files()
    job.run()
    assert contents(tmp_path / "public") != published
    job.run()
    assert contents(tmp_path / "public") == published
