"""Save the demo site's state file, and what it publishes, as the fixture of the current version.

Run `python -m tests.pipelines.store.make_fixture` before a release that has a new migration.
"""

import os
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.store.destinations import Destinations

import vidmap
from crawler import demo
from pipelines.store.schema import MIGRATIONS


def make(folder):
    options = {"state": "state.sqlite", "public_url": demo.PUBLIC_URL, "no_external": True}
    shutil.rmtree(folder, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch), demo.serve() as url:
        vidmap.crawl(url, out="published", format="sitemap,jsonl", **options)
        vidmap.audit(url, **options)
        shutil.copytree("published", folder / "published")
        with closing(sqlite3.connect("state.sqlite")) as db:
            drop_absolute_paths(db)
            db.execute("VACUUM INTO ?", [str(folder / "state.sqlite")])


def drop_absolute_paths(db):
    """The fixture's destination is known by its path relative to the state file."""
    destinations = Destinations(db)
    for each in destinations.all():
        each.names = [name for name in each.names if not Path(name).is_absolute()]
        each.place.out = "published"
        destinations.save(each)
    db.commit()


if __name__ == "__main__":
    os.environ["no_proxy"] = "127.0.0.1"
    make(Path(__file__).with_name(f"version-{len(MIGRATIONS)}"))
