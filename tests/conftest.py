import compileall
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.reference import ROOT
from tests.support.runs import Runs
from tests.support.server import Site

INSTALLED = Path(sys.executable).with_name("vidmap")
DAY = 24 * 60 * 60

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """Start loopback servers that stop with the test."""
    sites = []

    def start(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def runs(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Runs(site)


@pytest.fixture
def pass_days(monkeypatch):
    """A function that moves this process's clock."""
    real_time, passed = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real_time() + sum(passed) * DAY)
    return passed.append


class Program:
    """The installed command, run in a scratch folder with a state folder of its own."""

    def __init__(self, folder, path=INSTALLED):
        self.folder = folder
        self.path = path
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("VIDMAP_") and not name.lower().endswith("_proxy")
        } | {"XDG_STATE_HOME": str(folder / "state")}

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def __call__(self, *arguments, status=0, timeout=120, **options):
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)


@pytest.fixture
def vidmap(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def wheel_folder(tmp_path_factory):
    """The project, built as a wheel and unpacked outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("vidmap-*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    compileall.compile_dir(folder / "installed", quiet=1)
    return folder / "installed"


@pytest.fixture
def python(tmp_path, wheel_folder):
    """An interpreter that imports vidmap from the wheel, and other modules from `tmp_path`."""
    program = Program(tmp_path, sys.executable)
    program.env["PYTHONPATH"] = os.pathsep.join(map(str, [wheel_folder, tmp_path]))
    return program
