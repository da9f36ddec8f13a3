"""Real `dask scheduler` and `dask worker` processes on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.waiting import wait_until

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folder, workers=0, tls=None):
        """`tls` is a PEM file that holds a self-signed certificate and its key."""
        folder.mkdir()
        self.folder = folder
        self._tls = ("--tls-ca-file", tls, "--tls-cert", tls, "--tls-key", tls) if tls else ()
        self._protocol = ("--protocol", "tls" if tls else "tcp")
        self._file = folder / "scheduler.json"
        self._processes = []
        self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = [self.add_worker() for _ in range(workers)]

    @property
    def address(self):
        text = wait_until(lambda: self._file.exists() and self._file.read_text())
        return json.loads(text)["address"]

    def add_worker(self, env=None):
        return self._start("worker", "--no-nanny", "--nthreads", "2", env=env)

    def log(self):
        return (self.folder / "log").read_text()

    def await_workers(self, count):
        wait_until(lambda: self.log().count("Registered to:") >= count)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, *arguments, env=None):
        common = (*LOOPBACK, *self._tls, *self._protocol, "--scheduler-file", self._file)
        inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [DASK, *arguments, *common],
                cwd=self.folder,
                env=inherited | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | (env or {}),
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process
