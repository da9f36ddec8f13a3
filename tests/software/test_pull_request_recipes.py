"""The pull-request recipes, run on shallow clones of a repository that Hugo builds."""

import os
import subprocess

import pytest
import yaml

from tests.conftest import INSTALLED
from tests.software.programs import program, run
from tests.software.recipes import blocks
from tests.support.pages import MP4, links, page, png, video_page

[WORKFLOW] = blocks("On GitHub", "yaml", "pull-requests.md")
[PIPELINE] = blocks("On GitLab", "yaml", "pull-requests.md")


class Forge:
    """A repository whose `main` has an old fault, and has gained a video since `change` left it."""

    def __init__(self, folder, public_url):
        self.folder = folder
        self._public_url = public_url
        self._origin = folder / "origin"
        self._origin.mkdir()
        self._jobs = 0
        self.git("init -q -b main")
        (self._origin / "config.toml").write_text('disableKinds = ["home", "taxonomy", "term"]')
        self.commit({"index.html": page(links("/w/a.html", "/w/b.html", "/w/old.html"), "Home")})
        self.commit(video("a") | video("b") | {"w/old.html": video_page("old")})
        self.fork_point = self.git("rev-parse HEAD")
        self.git("branch change")
        self.commit(video("later"))
        self.git("switch -q change")

    def commit(self, files):
        for name, content in files.items():
            file = self._origin / "static" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add .")
        self.git("commit -qm Edit")

    def git(self, command):
        author = "-c user.name=Ann -c user.email=ann@example.org"
        env = {"HOME": str(self.folder), "PATH": os.environ["PATH"]}
        return run(*f"git {author} {command}".split(), cwd=self._origin, env=env).strip()

    def trial_merge(self):
        self.git("switch -qC merge main")
        self.git("merge -q --no-ff --no-edit change")
        self.git("switch -q change")
        return "merge"

    def job(self, branch, depth, variables):
        """Clone the branch on a fresh machine. Give the clone, and a function that runs a step."""
        self._jobs += 1
        home = self.folder / f"job-{self._jobs}"
        self.git(f"clone -q --depth {depth} -b {branch} {self._origin.as_uri()} {home}/work")
        env = variables | {
            "HOME": str(home),
            "TMPDIR": str(home),
            "RUNNER_TEMP": str(home),
            "PATH": f"{INSTALLED.parent}:{os.environ['PATH']}",
        }
        env["VIDMAP_PUBLIC_URL"] = env["VIDMAP_PUBLIC_URL"].replace(
            "https://example.com", self._public_url
        )

        def step(script):
            return subprocess.run(["bash", "-ec", script], cwd=home / "work", env=env).returncode

        return home / "work", step


def video(name):
    return {f"w/{name}.html": video_page(name), f"v/{name}.mp4": MP4, f"t/{name}.png": png()}


def github(forge):
    """Each of these runs one job, and gives its status and the summary that it shows."""
    workflow = yaml.safe_load(WORKFLOW)
    checkout, _, base, change, summary, upload = workflow["jobs"]["audit"]["steps"]
    variables = workflow["env"] | {"GITHUB_STEP_SUMMARY": "../summary"}
    work, step = forge.job(forge.trial_merge(), checkout["with"]["fetch-depth"], variables)
    assert step(base["run"]) == 0
    status = step(change["run"])
    assert all("!cancelled()" in each["if"] for each in (summary, upload))
    assert step(summary["run"]) == 0
    assert (work / upload["with"]["path"] / "audit.html").is_file()
    return status, (work.parent / "summary").read_text()


def gitlab(forge, branch="change", **predefined):
    job = yaml.safe_load(PIPELINE)["video-audit"]
    predefined["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = forge.fork_point
    work, step = forge.job(branch, 1, job["variables"] | predefined)
    status = step("\n".join(job["script"]))
    assert job["artifacts"]["when"] == "always"
    return status, (work / job["artifacts"]["paths"][0] / "audit.md").read_text()


@pytest.fixture
def forge(tmp_path, site):
    program("hugo", "hugo")
    return Forge(tmp_path, site.url)


@pytest.mark.parametrize("check", [github, gitlab])
def test_a_change_that_takes_a_video_away_fails_and_shows_why(check, forge):
    forge.commit({"w/b.html": page("Coming soon")})
    status, summary = check(forge)
    assert status == 1
    assert "0 videos added and 1 lost" in summary and "/w/b.html" in summary


def test_a_sound_video_passes_despite_old_faults_and_a_base_that_has_moved(forge):
    forge.commit(video("c"))
    target = {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": forge.git("rev-parse main")}
    for status, summary in (github(forge), gitlab(forge, forge.trial_merge(), **target)):
        assert status == 0
        assert "1 video added and 0 lost; 0 findings new" in summary


def test_the_workflow_passes_actionlint():
    assert run(program("actionlint", "actionlint"), "-", input=WORKFLOW) == ""
