"""The cron, systemd and Actions recipes, run for several nights against a site on loopback."""

import configparser
import os
import re
import subprocess
import sys

import pytest
import yaml

from tests.conftest import INSTALLED
from tests.software.programs import program, run
from tests.software.recipes import blocks
from tests.support.engines import KEY, IndexNow
from tests.support.pages import MP4, add_videos, listed, png, video_page
from tests.support.reference import ROOT
from tests.support.server import Answer

[WORKFLOW] = blocks("GitHub Actions", "yaml")
STEPS = yaml.safe_load(WORKFLOW)["jobs"]["crawl"]["steps"]
SITEMAP = "public/video-sitemap.xml"


class Host:
    """A machine that runs a recipe's commands, and a site that serves its folder `public`."""

    def __init__(self, folder, site, indexnow):
        self.folder = folder
        self.public = folder / "public"
        self._replacements = {
            "/opt/vidmap/bin": str(INSTALLED.parent),
            "https://example.com": site.url,
            "example.com": site.host,
            "/var/www/html": "public",
            "/var/lib/vidmap": "lib",
            "your-own-key": KEY,
            "${{ secrets.INDEXNOW_KEY }}": KEY,
            "vidmap submit": f"vidmap submit --indexnow-endpoint {indexnow.endpoint}",
            "sleep 60": "exit 1",
        }
        site.fallback = self._serve

    def shell(self, command, env):
        # As little of an environment as cron gives.
        env = {"HOME": str(self.folder), "PATH": f"{INSTALLED.parent}:/usr/bin:/bin"} | env
        return subprocess.run(
            ["sh", "-ec", self._local(command)],
            cwd=self.folder,
            env={name: self._local(value) for name, value in env.items()},
            capture_output=True,
            text=True,
            timeout=120,
        )

    def _local(self, text):
        for theirs, ours in self._replacements.items():
            text = text.replace(theirs, ours)
        return text

    def _serve(self, hit):
        file = self.public / hit.path[1:]
        return file.read_bytes() if file.is_file() else Answer("Not found", 404)


def cron(host):
    """Each of these runs one night, and gives the text of its alarm, if there is one."""
    *settings, job = blocks("cron", "crontab")[0].splitlines()
    done = host.shell(job.split(maxsplit=5)[5], dict(line.split("=") for line in settings))
    return done.stdout + done.stderr


def systemd(host):
    unit = configparser.ConfigParser()
    unit.read_string(blocks("systemd", "ini")[0])
    service = unit["Service"]
    env = dict([service["Environment"].split("=")])
    return failures(host.shell(service[name], env) for name in ("ExecStart", "ExecStopPost"))


def actions(host):
    if not (host.folder / ".git").exists():
        setup = "git init -q --bare origin.git; git init -q; git remote add origin origin.git"
        host.shell(f"{setup}; git config push.default current", {})
    workflow = yaml.safe_load(WORKFLOW)
    _, *steps = (step for step in workflow["jobs"]["crawl"]["steps"] if "run" in step)
    assert [step["if"] for step in steps[1:]] == ["${{ !cancelled() }}"] * 2
    alarm = failures(host.shell(step["run"], workflow["env"]) for step in steps)
    pushed = host.shell("git -C origin.git show HEAD:public/video-sitemap.xml", {}).stdout
    assert pushed == (host.public / "video-sitemap.xml").read_text()
    return alarm


def failures(commands):
    return "".join(done.stdout + done.stderr for done in commands if done.returncode)


@pytest.mark.parametrize("night", [cron, systemd, actions])
def test_a_recipe_publishes_submits_and_raises_each_alarm_once(night, site, serve, tmp_path):
    indexnow = IndexNow(serve())
    host = Host(tmp_path, site, indexnow)
    paths = add_videos(site, 6)
    assert night(host) == ""
    assert indexnow.take() == [site.url + path for path in paths]

    site["/w/0"] = site.routes["/w/0"].replace("/v/0.mp4", "/v/gone.mp4")
    assert "media-dead" in night(host)
    assert list(listed(host.public, site.url)) == paths[1:]
    assert indexnow.take() == [f"{site.url}/w/0"]
    assert (night(host), indexnow.take()) == ("", [])


def test_a_static_site_is_submitted_after_its_deploy(site, serve, tmp_path):
    indexnow = IndexNow(serve())
    host = Host(tmp_path, site, indexnow)
    for name, content in {
        "a.html": video_page("a").encode(),
        "v/a.mp4": MP4,
        "t/a.png": png(),
    }.items():
        (host.public / name).parent.mkdir(exist_ok=True)
        (host.public / name).write_bytes(content)
    build, submit = blocks("A static site in CI", "sh")
    commands = (build.removeprefix("hugo\n"), submit)
    assert failures(host.shell(each, {"VIDMAP_INDEXNOW_KEY": KEY}) for each in commands) == ""
    assert indexnow.take() == [f"{site.url}/a.html"]


class Repository:
    """A remote, a colleague's clone, and the job's shallow clone with a new sitemap in it."""

    def __init__(self, folder):
        self.folder = folder
        self._shell("git init -q --bare -b main origin; git init -q -b main colleague")
        self.push("README", "Knots")
        self.push(SITEMAP, "old")
        self._shell('git clone -q --depth 1 "file://$PWD/origin" job')
        (folder / "job" / SITEMAP).write_text("crawled\n")

    def push(self, name, text):
        self._shell(self._pushing(name, text))

    def push_during_the_jobs_pushes(self, times):
        hook = self.folder / "job/.git/hooks/pre-push"
        hook.write_text(
            f'#!/bin/sh\nunset GIT_DIR; cd "$HOME"; echo >> pushes; n=$(wc -l < pushes)\n'
            f'[ "$n" -gt {times} ] || {{ {self._pushing("README", "$n")}; }}\n'
        )
        hook.chmod(0o755)

    def commit(self):
        """Run the step Commit, as Actions does but without its pauses. Give its exit status."""
        [step] = (step["run"] for step in STEPS if step.get("name") == "Commit")
        return self._shell(f"sleep() {{ :; }}; cd job\n{step}", check=False).returncode

    def file(self, name):
        return self._shell(f"git -C origin show main:{name}").stdout.strip()

    def subjects(self):
        return self._shell("git -C origin log --format=%s main").stdout.splitlines()

    def _pushing(self, name, text):
        author = "-c user.name=Ann -c user.email=ann@example.org"
        return (
            f"cd colleague; mkdir -p public; echo {text} > {name}; git add .; "
            f"git {author} commit -qm {text}; git push -q ../origin main"
        )

    def _shell(self, command, check=True):
        env = {"HOME": str(self.folder), "PATH": os.environ["PATH"]}
        return subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=env,
            capture_output=True,
            text=True,
            check=check,
        )


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


@pytest.mark.parametrize(("name", "kept"), [("README", "edited"), (SITEMAP, "crawled")])
def test_the_commit_lands_on_what_was_pushed_during_the_crawl(repository, name, kept):
    repository.push(name, "edited")
    assert repository.commit() == 0
    assert (repository.file(SITEMAP), repository.file(name)) == ("crawled", kept)
    assert repository.subjects() == ["Update the video sitemap", "edited", "old", "Knots"]


def test_a_file_that_the_job_changed_elsewhere_is_no_hindrance(repository, tmp_path):
    repository.push("LICENSE", "MIT")
    (tmp_path / "job/README").write_text("Built")
    assert repository.commit() == 0
    assert (repository.file(SITEMAP), repository.file("README")) == ("crawled", "Knots")


@pytest.mark.parametrize(("races", "lands"), [(4, True), (5, False)])
def test_the_push_is_tried_five_times(repository, races, lands):
    repository.push_during_the_jobs_pushes(races)
    assert (repository.commit() == 0) is lands
    assert repository.file(SITEMAP) == ("crawled" if lands else "old")
    assert repository.file("README") == str(races)


def test_a_sitemap_that_was_pushed_already_is_not_committed_again(repository):
    repository.push(SITEMAP, "crawled")
    assert repository.commit() == 0
    assert repository.subjects() == ["crawled", "old", "Knots"]


def test_a_re_run_starts_from_the_last_attempt_and_saves_under_a_key_of_its_own():
    checkout, restore, save = (step["with"] for step in STEPS if "uses" in step)
    assert checkout["ref"] == "${{ github.ref }}"
    assert (restore["path"], restore["key"]) == (save["path"], save["key"])
    assert re.findall(r"github\.(\w+)", save["key"]) == ["run_id", "run_attempt"]
    assert restore["restore-keys"] == save["key"].partition("$")[0]


def test_no_action_needs_node_20():
    assert min(int(step["uses"].partition("@v")[2]) for step in STEPS if "uses" in step) >= 5


def test_systemd_accepts_the_units(tmp_path):
    names = [tmp_path / "vidmap.service", tmp_path / "vidmap.timer"]
    for name, text in zip(names, blocks("systemd", "ini"), strict=True):
        name.write_text(text.replace("/opt/vidmap/bin", str(INSTALLED.parent)))
    assert run(program("systemd-analyze", "systemd"), "verify", "--man=no", *names) == ""


def test_the_workflow_passes_actionlint():
    assert run(program("actionlint", "actionlint"), "-", input=WORKFLOW) == ""


def test_the_workflow_installs_from_a_git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git clone")
    install = STEPS[1]["run"]
    pip = f"{sys.executable} -m pip install --no-deps --no-index --no-build-isolation -t {tmp_path}"
    env = os.environ | {"SOURCE": f"git+file://localhost{ROOT}"}
    run(install.replace("pipx install", pip), shell=True, env=env)
    assert (tmp_path / "bin/vidmap").is_file()
