"""Finding and running the programs that make the sites."""

import os
import shutil
import subprocess

import pytest


def program(name, package):
    """Give the program's path, or skip the test and name the package that has it."""
    # Debian keeps servers in sbin, which is not on an ordinary user's PATH.
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if not found:
        pytest.skip(f"needs {name}, from the package {package}")
    return found


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
