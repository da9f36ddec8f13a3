"""A real WordPress on loopback, from Debian's packages: installed once, copied to be served."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.software import wordpress_posts as posts
from tests.software.expected import write_media
from tests.software.programs import program, run

PACKAGE = Path("/usr/share/wordpress")
FILES = Path(__file__).with_name("wordpress_files")
THEMES = ("twentytwentyone", "twentytwentytwo")
SMALL_DATABASE = ("--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M")


@dataclass
class WordPress:
    url: str
    root: Path  # the folder that is served
    env: dict

    def php(self, code):
        """Run PHP inside the site, as its administrator, and give what it prints."""
        start = "$_SERVER['HTTP_HOST'] = ''; require 'wp-load.php'; wp_set_current_user(1);"
        return run("php", "-r", start + code, cwd=self.root, env=self.env)


def install(folder):
    """Make `folder/root` and `folder/database`, with the posts written."""
    _require_packages()
    root = folder / "root"
    unwanted = shutil.ignore_patterns("languages", "plugins", ".htaccess", "wp-config.php")
    shutil.copytree(PACKAGE, root, ignore=unwanted)
    shutil.copy(FILES / "wp-config.php", root)
    (root / "wp-content/mu-plugins").mkdir()
    shutil.copy(FILES / "offline.php", root / "wp-content/mu-plugins")
    write_media(root / "wp-content/uploads", posts.LIBRARY)
    run(
        program("mariadb-install-db", "mariadb-server"),
        *_database_options(folder),
        "--auth-root-authentication-method=normal",
        "--skip-test-db",
    )
    content = {
        "name": posts.NAME,
        "tagline": posts.TAGLINE,
        "embeds": posts.EMBEDS,
        "library": posts.LIBRARY,
        "posts": posts.POSTS,
    }
    with _database(folder) as env:
        env["SITE_URL"] = posts.FIRST_URL
        run("php", FILES / "install.php", input=json.dumps(content), cwd=root, env=env)


@contextmanager
def serve(installed, folder, theme, port=0):
    """Serve a copy of the installed site, which the caller is free to add to."""
    root = folder / "root"
    shutil.copytree(installed / "root", root, copy_function=os.link)
    shutil.copytree(installed / "database", folder / "database")
    address = ("127.0.0.1", port or _free_port())
    host = "{}:{}".format(*address)
    with _database(folder) as env:
        env["SITE_URL"] = f"http://{host}"
        run("php", FILES / "move.php", posts.FIRST_URL, theme, cwd=root, env=env)
        command = ["php", "-S", host, "-t", root, FILES / "router.php"]
        with _server(command, folder / "php.log", socket.AF_INET, address, env):
            yield WordPress(env["SITE_URL"], root, env)


def _require_packages():
    program("mariadbd", "mariadb-server")
    modules = run(program("php", "php-cli"), "-m").split()
    for module, package in (("mysqli", "php-mysql"), ("gd", "php-gd"), ("SimpleXML", "php-xml")):
        if module not in modules:
            pytest.skip(f"needs the package {package}")
    for theme in THEMES:
        if not (PACKAGE / "wp-content/themes" / theme).is_dir():
            pytest.skip(f"needs the packages wordpress and wordpress-theme-{theme}")


def _database_options(folder):
    return [
        "--no-defaults",
        f"--datadir={folder / 'database'}",
        f"--user={getpass.getuser()}",
        *SMALL_DATABASE,
    ]


@contextmanager
def _database(folder):
    """Run MariaDB with no network. Give the environment in which WordPress finds it."""
    with ExitStack() as stack:
        # A socket's path may have only about 100 bytes, which pytest's folders can exceed.
        path = f"{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
        command = [program("mariadbd", "mariadb-server"), *_database_options(folder)]
        command += ["--skip-networking", f"--socket={path}"]
        stack.enter_context(_server(command, folder / "database.log", socket.AF_UNIX, path))
        yield os.environ | {"SITE_SOCKET": path}


@contextmanager
def _server(command, log, family, address, env=None):
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=env) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _listens(family, address):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def _listens(family, address):
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
