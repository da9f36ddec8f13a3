"""Publishing in a child process that is killed, runs out of room, or meets a lock."""

import errno
import itertools
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from exporters.publish.publisher import claim
from pipelines.errors import RunError
from tests.exporters.samples import entries, framed, plan, read_set, run, snapshot
from tests.support.pages import knots, show
from tests.support.reference import ROOT

OLD, NEW = framed(entries(9), bytes(9)), framed(entries(12, description="New."), bytes(12))
OPTIONS = {"formats": ["sitemap", "mrss", "csv"], "max_urls": 5}
# Kills itself just before its n-th step in the output folder.
DYING_RUN = """
import itertools, os, signal, sys
from tests.exporters.publish.test_crashes import NEW, publish_with_thumbnail, run, OLD

def die_at(last, out):
    steps = itertools.count()
    def hook(event, arguments):
        if event in ("os.rename", "os.remove", "os.chmod") and str(arguments[0]).startswith(out):
            if next(steps) == last:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

for last in itertools.count():
    out = f"{sys.argv[1]}/{last}"
    publish_with_thumbnail(OLD, out)
    if not os.fork():
        die_at(last, out)
        publish_with_thumbnail(NEW, out)
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""
HOLDING_RUN = """
import sys
from exporters.publish.publisher import claim
from tests.exporters.samples import plan
with claim(plan(sys.argv[1]), "vidmap crawl example.com"):
    print(flush=True)
    input()
"""


def publish_with_thumbnail(listed, out):
    return run(listed, out, bytes(len(listed)), **OPTIONS)


def test_a_kill_at_any_step_leaves_a_whole_set_and_the_next_run_tidies_up(tmp_path):
    publish_with_thumbnail(NEW, tmp_path / "unbroken")
    subprocess.run([sys.executable, "-c", DYING_RUN, tmp_path / "killed"], cwd=ROOT, check=True)
    outcomes = []
    for out in (tmp_path / "killed").iterdir():
        outcomes.append(read_set(out / "video-sitemap.xml"))
        assert outcomes[-1] in (OLD, NEW)
        feed = [replace(each, lastmod=None) for each in read_set(out / "video-feed.xml")]
        assert feed in (OLD, NEW)
        publish_with_thumbnail(NEW, out)
        assert snapshot(out) == snapshot(tmp_path / "unbroken")
    assert outcomes.count(OLD) > 10 and outcomes.count(NEW) > 5


def test_a_disk_that_fills_at_any_file_changes_nothing(tmp_path, monkeypatch):
    publish_with_thumbnail(OLD, tmp_path)
    before = snapshot(tmp_path)
    files = len(publish_with_thumbnail(NEW, tmp_path.with_name("elsewhere")).written) + 1
    for last in range(files):

        def fsync(descriptor, calls=itertools.count(), last=last):  # noqa: B008
            if next(calls) == last:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)
        with pytest.raises(RunError, match="No space left"):
            publish_with_thumbnail(NEW, tmp_path)
        assert snapshot(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_no_room_for_staging_is_a_short_error(runs, site, out):
    show(site, knots(range(3)))
    runs.crawl()
    before = snapshot(out)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("r+b"))  # noqa: SIM115
        runs.export(gzip=True)
    assert runs.status == 3 and "Nothing was replaced" in runs.error
    assert snapshot(out) == before


@pytest.mark.parametrize("same_temporary_folder", [True, False])
def test_a_second_run_is_kept_out_until_the_first_dies(tmp_path, same_temporary_folder):
    out = tmp_path / "new/out"
    env = os.environ | ({} if same_temporary_folder else {"TMPDIR": str(tmp_path)})
    command = [sys.executable, "-c", HOLDING_RUN, out]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, env=env, **pipes) as first:
        first.stdout.readline()
        with pytest.raises(RunError, match="Another run") as held, claim(plan(out), "second"):
            pass
        first.send_signal(signal.SIGKILL)
    if same_temporary_folder:
        assert f"vidmap crawl example.com (pid {first.pid}, started 2" in str(held.value)
    with claim(plan(out), "third"):
        assert list(out.iterdir()) == []


def test_an_output_that_is_a_file_fails_early(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(RunError, match="not a folder"), claim(plan(tmp_path / "out"), "run"):
        pass
