"""Projects as users of earlier releases left them: a state, and all the files that it published.

`python -m tests.pipelines.store.projects VERSION PROGRAM` makes one with that release's command.
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conftest import Program
from tests.pipelines.store.make_fixture import save_state
from tests.support.engines import KEY
from tests.support.pages import OFFLINE, add_videos, contents, links, page, urlset, video_page
from tests.support.server import Answer, Site

SITE = "http://knots.test"
COOKIE = ("--cookie", "role=member")


def saved_project(version):
    return Path(__file__).with_name(f"project-{version}")


class Project:
    """Twelve public videos and one for members. A proxy serves them, so no URL has a port."""

    def __init__(self, program, site):
        self.folder, self.site, self.submitted = program.folder, site, []
        self._program = program
        program.env |= {"http_proxy": site.url, "no_proxy": "127.0.0.1"}
        paths = add_videos(site, 12)
        site["/"] = lambda hit: page(links(*paths, *["/members"] * _is_member(hit)), "Home")
        site["/members"] = lambda hit: video_page("m") if _is_member(hit) else Answer("", 401)
        site["/indexnow"] = lambda hit: self.submitted.extend(json.loads(hit.body)["urlList"]) or ""
        site.fallback = self._as_proxy

    def edit_site(self):
        del self.site["/w/0"]
        self.site["/w/1"] = video_page(1).replace("Knot 1", "The bowline")

    def run(self, *arguments, status=0):
        return self._program(*arguments, "--state", "state.sqlite", status=status)

    def crawl(self, *arguments, status=0):
        return self.run("crawl", SITE, *OFFLINE, *arguments, status=status)

    def deploy_and_submit(self, out="out"):
        self.site.routes |= {f"/{x}": data for x, data in contents(self.folder / out).items()}
        self.run(
            "submit",
            "-o",
            out,
            "--indexnow-key",
            KEY,
            "--indexnow-endpoint",
            f"{self.site.url}/indexnow",
        )

    def files(self):
        return {name: data for name, data in contents(self.folder).items() if name.endswith(".xml")}

    def _as_proxy(self, hit):
        if not hit.path.startswith(SITE):
            return Answer("Not found", 404)
        return self.site.answer(replace(hit, path=hit.path.removeprefix(SITE)))


def _is_member(hit):
    return COOKIE[1] in (hit.headers["Cookie"] or "")


def use_version_1(project):
    project.edit_site()
    project.crawl("-o", "out")
    project.crawl("-o", "trial", *COOKIE)


def use_version_2(project):
    """The second crawl to each place relies on that version's keeping of --exclude."""
    (project.folder / "sitemap.xml").write_text(urlset(f"{SITE}/", f"{SITE}/w/2"))
    project.crawl("-o", "out", "--exclude", "/w/3", "--indexnow-key", KEY)
    project.deploy_and_submit()
    project.edit_site()
    project.crawl("-o", "out", "--indexnow-key", KEY)
    project.run("export", "-o", "partner", "--exclude", "/w/5")
    project.crawl("-o", "radio", "--exclude", "/w/3")
    project.run("export", "-o", "radio", "--format", "mrss", "--include", "/w/1", "--force")
    project.crawl("-o", "merged", "--merge-into", "sitemap.xml", "--exclude", "/w/4")
    project.crawl("-o", "merged", "--merge-into", "sitemap.xml")
    project.crawl("-o", "trial", *COOKIE)


def make(version, program):
    shutil.rmtree(saved := saved_project(version), ignore_errors=True)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        use = {"1": use_version_1, "2": use_version_2}[version]
        use(Project(Program(folder, program), Site()))
        shutil.copytree(folder, saved, ignore=shutil.ignore_patterns("state*"))
        for state in folder.glob("state.sqlite*"):
            if state.read_bytes().startswith(b"SQLite format"):
                save_state(state, saved)


if __name__ == "__main__":
    make(*sys.argv[1:])
