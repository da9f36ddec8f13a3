"""Running a command and taking its time and memory."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

HERE = Path(__file__).parent
PEERS = HERE / "peers"
WORK = HERE / ".work"
VIDMAP = Path(sys.executable).with_name("vidmap")
OFFLINE = ("--no-check", "--no-external")
ROUNDS = 3
LAST_RELEASE = "0213a35"


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def measure(
    *command: object, allowed: Iterable[int] = (0,), env: dict[str, str] | None = None
) -> Cost:
    with TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-S", HERE / "launch.py", *map(str, command)],
            stdout=subprocess.PIPE,
            stderr=output,
            cwd=WORK,
            env=os.environ | (env or {}),
        )
        status, wall, cpu, megabytes = map(float, process.communicate()[0].split())
        if status not in allowed:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return Cost(wall, cpu, megabytes)


def medians(*contenders: Callable[[], Cost], rounds: int = ROUNDS) -> list[Cost]:
    """The contenders take turns, so that a busy moment does not fall on one alone."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        sorted(costs, key=lambda cost: cost.wall)[rounds // 2]
        for costs in zip(*results, strict=True)
    ]


def fresh(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir(parents=True)
    return WORK / name


def crawl(
    target: object,
    folder: Path,
    *flags: object,
    command: str = "crawl",
    program: Sequence[object] = (VIDMAP,),
) -> Cost:
    places = ("-o", folder / command, "--state", folder / "state.sqlite")
    return measure(*program, command, target, *places, *flags, allowed=(0, 1))


@cache
def last_release() -> Sequence[object]:
    """The command that runs the last release, taken from git and run with today's libraries."""
    folder = fresh("last-release")
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE], cwd=HERE.parent, capture_output=True, check=True
    )
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    start = f"import sys; sys.path[0] = {str(folder)!r}; from vidmap.cli import main; main()"
    return sys.executable, "-c", start
