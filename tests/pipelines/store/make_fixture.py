"""Save the demo site's state file, and what it publishes, as the fixture of the current version.

Run `python -m tests.pipelines.store.make_fixture` before a release that has a new migration.
"""

import os
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import vidmap
from crawler import demo
from pipelines.store.schema import MIGRATIONS

NEUTRAL_FOLDER = "/project"


def make(folder):
    options = {"state": "state.sqlite", "public_url": demo.PUBLIC_URL, "no_external": True}
    shutil.rmtree(folder, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch), demo.serve() as url:
        vidmap.crawl(url, out="published", format="sitemap,jsonl", **options)
        vidmap.audit(url, **options)
        shutil.copytree("published", folder / "published")
        save_state(Path.cwd() / "state.sqlite", folder)


def save_state(state, folder):
    """Copy a state file, as if its project had been in a folder that tells nothing."""
    paths = {"real": str(state.parent), "neutral": NEUTRAL_FOLDER}
    columns = """
        SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table'
    """
    with closing(sqlite3.connect(state)) as db:
        for table, column in db.execute(columns).fetchall():
            db.execute(
                f'UPDATE "{table}" SET "{column}" = replace("{column}", :real, :neutral)'
                f' WHERE instr("{column}", :real)',
                paths,
            )
        db.commit()
        db.execute("VACUUM INTO ?", [str(folder / state.name)])
    assert paths["real"].encode() not in (folder / state.name).read_bytes()


if __name__ == "__main__":
    os.environ["no_proxy"] = "127.0.0.1"
    make(Path(__file__).with_name(f"version-{len(MIGRATIONS)}"))
