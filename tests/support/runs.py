"""vidmap's commands, run in the test's own process, which is quicker than starting them."""

from pathlib import Path

import vidmap
from tests.support.pages import listed


class Runs:
    """The commands on one site and one state. Each gives its result or, if it fails, None.

    `status` and `error` then hold the last command's exit status and message.
    """

    def __init__(self, site):
        self.site = site
        self.status = self.error = None

    def crawl(self, out="out", start="", **options):
        self.site.hits.clear()
        options = {"no_check": True, "no_external": True} | options
        return self.run(vidmap.crawl, self.site.url + start, out=out, **options)

    def crawl_folder(self, folder, out=None, **options):
        usual = {"no_check": True, "no_external": True, "public_url": "https://example.com"}
        return self.run(vidmap.crawl, folder, out=out or folder, **usual | options)

    def export(self, out="out", **options):
        return self.run(vidmap.export, None, out=out, **options)

    def audit(self, **options):
        options = {"no_check": True, "no_external": True} | options
        return self.run(vidmap.audit, self.site.url, **options)

    def listed(self, out="out"):
        exists = Path(out, "video-sitemap.xml").exists()
        return listed(Path(out), self.site.url) if exists else {}

    def lose_state(self):
        for file in Path().glob("state.sqlite*"):
            file.unlink()

    def run(self, command, target, **options):
        self.status, self.error = 0, None
        try:
            return command(target, **{"state": "state.sqlite"} | options)
        except vidmap.Error as error:
            # A crash must not pass for a refusal.
            assert not str(error).startswith("vidmap failed with"), error
            self.status, self.error = error.exit_status, str(error)
            return None
