import json

import pytest

from tests.crawler.media.videos import Picture, Ranged
from tests.support.pages import links, listed, page


class Gallery:
    """A site with a page for each video file, and what a crawl makes of it."""

    def __init__(self, site, vidmap, folder):
        self.site, self.vidmap = site, vidmap
        self.out, self.files = folder / "out", folder / "files"
        self.files.mkdir()
        self.pages = []

    def serve(self):
        """Every file in `files`, under /v/."""
        for path in self.files.iterdir():
            self.site[f"/v/{path.name}"] = Ranged(path)

    def show(self, name, head="", attributes="", body=""):
        player = f'<video controls src="/v/{name}" {attributes}></video>'
        self.pages.append(path := f"/w/{name.partition('.')[0]}")
        self.site[path] = page(player + body, f"Knot {name}", head)
        self.site["/"] = page(links(*self.pages), "Home")

    def crawl(self, *arguments, **options):
        """Gives the video that is listed for each page, by the page's name."""
        self.site.hits.clear()
        flags = ("-o", self.out, "--no-external", "--json", *arguments)
        self.report = json.loads(self.vidmap("crawl", self.site.url, *flags, **options).stdout)
        entries = listed(self.out) if self.report["published"] else {}
        return {loc.rpartition("/")[2]: videos[0] for loc, videos in entries.items()}

    def findings(self, name):
        own = (each for each in self.report["findings"] if each["url"].endswith(f"/w/{name}"))
        return {each["rule"]: each["message"] for each in own}

    def picture(self, video):
        folder, name = video["thumbnail_loc"].split("/")[-2:]
        return Picture((self.out / folder / name).read_bytes())

    def frames(self):
        return sorted(path.name for path in self.out.glob("video-thumbnails/*"))


@pytest.fixture
def gallery(site, vidmap, tmp_path):
    return Gallery(site, vidmap, tmp_path)
