"""The cron, systemd and Actions recipes, run for several nights against a site on loopback."""

import configparser
import os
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
    install = yaml.safe_load(WORKFLOW)["jobs"]["crawl"]["steps"][1]["run"]
    pip = f"{sys.executable} -m pip install --no-deps --no-index --no-build-isolation -t {tmp_path}"
    env = os.environ | {"SOURCE": f"git+file://localhost{ROOT}"}
    run(install.replace("pipx install", pip), shell=True, env=env)
    assert (tmp_path / "bin/vidmap").is_file()
