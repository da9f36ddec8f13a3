"""Long articles that each hold a video, and reading the watch pages that are made of them."""

import json
from pathlib import Path

import lxml.html

import vidmap
from tests.support.pages import contents, links, listed, page
from tests.support.runs import Runs

PUBLIC = "https://example.com"
DATED = '<meta property="article:published_time" content="2024-02-11">'
PROSE = "Lay the rope over the rail, take a turn, and haul until the strands bed down. "


def player(name, inside=""):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png">{inside}</video>'


def article(name, after="", *, head=DATED, title=None, video=None):
    before, rest = (f"<p>{name} {count}. {PROSE * count}</p>" for count in (20, 60))
    body = f"<article>{before}{video or player(name)}{after}{rest}</article>"
    return page(body, title or f"Tying the {name}", head)


def articles(*names):
    return {f"/blog/{name}": article(name) for name in names}


def pages_in(folder):
    """Each watch page's file, by the name of its video."""
    files = sorted(Path(folder).glob("*-????????.html"))
    return {file.stem.rpartition("-")[0]: file for file in files}


def parsed(file):
    return lxml.html.fromstring(file.read_text(encoding="utf-8"))


def markup(file):
    (text,) = parsed(file).xpath("//script[@type='application/ld+json']/text()")
    return json.loads(text)


def findings_on_pages(audit):
    return [(each.rule, each.message) for each in audit.findings if "/videos/" in each.url]


class Build:
    """A build folder, dist, that is published into itself."""

    def __init__(self):
        self.folder = Path("dist")
        self.runs = Runs(None)

    def put(self, files):
        """A path with no suffix is an article."""
        for path, text in files.items():
            file = self.folder / (path[1:] if "." in path else f"{path[1:]}/index.html")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        paths = sorted(f"/blog/{each.name}/" for each in self.folder.glob("blog/*"))
        (self.folder / "index.html").write_text(page(links(*paths), "Home"))

    def crawl(self, files=(), **options):
        self.put(dict(files))
        return self.runs.crawl_folder(self.folder, **{"watch_pages": "videos"} | options)

    def audit(self):
        offline = {"no_check": True, "no_external": True, "public_url": PUBLIC}
        return self.runs.run(vidmap.audit, self.folder, out="audit", **offline)

    def pages(self):
        return pages_in(self.folder / "videos")

    def listed(self):
        return listed(self.folder, PUBLIC)

    def contents(self):
        return contents(self.folder)

    def objects(self):
        objects = json.loads((self.folder / "video-markup.json").read_text(encoding="utf-8"))
        return {loc.removeprefix(PUBLIC): each for loc, each in objects.items()}
