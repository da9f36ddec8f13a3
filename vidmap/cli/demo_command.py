"""`vidmap demo`."""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler import demo
from crawler.config.options import Options
from vidmap.cli import audit_command, crawl_command
from vidmap.cli.terminal import say

DEFAULT_FOLDER = "vidmap-demo"


def run(options: Options) -> int:
    out = Path(options.out or DEFAULT_FOLDER)
    os.environ["no_proxy"] = "127.0.0.1"
    with demo.serve() as url, TemporaryDirectory() as scratch:
        settings = Options(
            target=url,
            public_url=demo.PUBLIC_URL,
            no_external=True,
            state=str(Path(scratch, "demo.sqlite")),
            format=("sitemap", "mrss", "csv"),
        )
        say(f"$ vidmap crawl {demo.PUBLIC_URL}", bold=True)
        status = crawl_command.run(replace(settings, out=str(out)))
        say(f"\n$ vidmap audit {demo.PUBLIC_URL}", bold=True)
        # The site's faults are there to be found.
        return status or audit_command.run(
            replace(settings, out=str(out / "audit"), fail_on="never")
        )
