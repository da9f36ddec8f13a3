"""Serve or build one of the sites, to try vidmap on it by hand.

    python -m tests.software wordpress --theme twentytwentytwo --port 8022
    python -m tests.software hugo FOLDER
    python -m tests.software mkdocs FOLDER
    python -m tests.software pelican FOLDER

The pages embed YouTube and Vimeo videos that do not exist, so crawl them with --no-external.
"""

import argparse
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.software import builds, wordpress


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sites = parser.add_subparsers(dest="site", required=True)
    served = sites.add_parser("wordpress")
    served.add_argument("--theme", choices=wordpress.THEMES, default=wordpress.THEMES[-1])
    served.add_argument("--port", type=int, default=0)
    for name in ("hugo", "mkdocs", "pelican"):
        sites.add_parser(name).add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if arguments.site == "wordpress":
        serve(arguments.theme, arguments.port)
    else:
        getattr(builds, arguments.site)(arguments.folder.resolve())
        print(arguments.folder / "public")


def serve(theme, port):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as name, suppress(KeyboardInterrupt):
        folder = Path(name)
        wordpress.install(folder / "installed")
        with wordpress.serve(folder / "installed", folder / "served", theme, port) as site:
            print(f"Serving {site.root} at {site.url} until interrupted.", flush=True)
            signal.pause()


if __name__ == "__main__":
    try:
        main()
    except pytest.skip.Exception as missing:
        sys.exit(f"This site {missing.msg}.")
