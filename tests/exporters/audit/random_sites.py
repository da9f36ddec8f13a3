"""Loopback sites with random faults, several to a video. Each fault is named as its rule is."""

import io
from dataclasses import dataclass
from random import Random

from PIL import Image

from tests.support.pages import MP4, json_ld, links, page, png
from tests.support.server import Answer, redirect

PROSE = "".join(f"<p>{f'Day {day} of the refit went on sanding. ' * 20}</p>" for day in range(12))
# A video or a page has at most one fault of each group.
FILE_FAULTS = (
    ("media-dead",),
    ("media-blocked",),
    ("thumbnail-dead", "thumbnail-transparent"),
    ("thumbnail-blocked",),
)
PAGE_FAULTS = (
    ("missing-thumbnail",),
    ("noindex",),
    ("page-blocked",),
    ("not-a-watch-page",),
    ("click-to-load", "consent-gate"),
    ("canonical-elsewhere", "canonical-without-video"),
    ("expired",),
)
PLANTED = {rule for group in FILE_FAULTS + PAGE_FAULTS for rule in group}
BUSY = Answer("", 503)


def transparent_png():
    Image.new("RGBA", (160, 90)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@dataclass
class VideoPage:
    video: str
    language: str
    has_markup: bool
    faults: set
    # It was given a sound image of its own, in place of the one that the video's pages share.
    has_own_thumbnail: bool = False


class RandomSite:
    def __init__(self, site, seed, videos=10):
        self.site, self.random = site, Random(seed)
        # The faults of each video's files, the pages by path, and the answers of former pages.
        self.files, self.pages, self.retired = {}, {}, {}
        for _ in range(videos):
            self.add_video()

    def add_video(self):
        name = f"k{len(self.files)}"
        self.files[name] = self._draw(FILE_FAULTS, 0.2)
        for folder, language, chance in (("w", "en", 1), ("also", "en", 0.3), ("de", "de", 0.3)):
            if self.random.random() < chance:
                self.pages[f"/{folder}/{name}"] = VideoPage(
                    name, language, self.random.random() < 0.5, self._draw(PAGE_FAULTS, 0.14)
                )

    def mend(self, rule, path):
        """Follow the advice of one finding."""
        shown = self.pages[path]
        self.files[shown.video].discard(rule)
        shown.faults.discard(rule)
        shown.has_own_thumbnail |= rule == "missing-thumbnail"
        if rule == "only-on-closed-page":
            shown.faults -= {"noindex", "page-blocked", "not-a-watch-page"}

    def edit(self):
        """Make one change of the kind that a site sees between two audits."""
        path = self.random.choice(sorted(self.pages))
        shown = self.pages[path]
        match self.random.choice(["page", "page", "files", "add", "move", "delete", "language"]):
            case "page":
                shown.faults = self._draw(PAGE_FAULTS, 0.14)
            case "files":
                self.files[shown.video] = self._draw(FILE_FAULTS, 0.3)
            case "add":
                self.add_video()
            case "move":
                self.pages[f"{path}-new"] = self.pages.pop(path)
                self.retired[path] = self.random.choice([redirect(f"{path}-new"), Answer("", 404)])
            case "delete":
                del self.pages[path]
                answers = [Answer("", 404), Answer("", 410), page("The film is gone.")]
                self.retired[path] = self.random.choice(answers)
            case "language":
                shown.language = self.random.choice(["en", "de", ""])

    def publish(self, busy=0):
        """`busy` is the share of the pages and files that answer 503."""
        routes, closed = dict(self.retired), []
        for name, faults in self.files.items():
            file, thumbnail = f"/v/{name}.mp4", f"/t/{name}.png"
            if "media-dead" not in faults:
                routes[file] = MP4
            if "thumbnail-dead" not in faults:
                routes[thumbnail] = (
                    transparent_png() if "thumbnail-transparent" in faults else png()
                )
            closed += [file] * ("media-blocked" in faults)
            closed += [thumbnail] * ("thumbnail-blocked" in faults)
        for path, shown in self.pages.items():
            routes[path] = self._html(path, shown)
            if shown.has_own_thumbnail:
                routes[f"{path}.png"] = png()
            closed += [path] * ("page-blocked" in shown.faults)
        routes |= {path: BUSY for path in routes if busy and self.random.random() < busy}
        rules = "".join(f"Disallow: {path}$\n" for path in closed)
        self.site.routes = routes | {
            "/": page(links(*self.pages, "/plain"), "Home"),
            "/plain": page("<p>There is no film here.</p>"),
            "/robots.txt": f"User-agent: Googlebot\n{rules}\nUser-agent: *\nAllow: /\n",
        }

    def describe(self):
        return "\n".join(
            f"{path} {x.language} markup={x.has_markup} {sorted(x.faults | self.files[x.video])}"
            for path, x in self.pages.items()
        )

    def _draw(self, groups, chance):
        return {self.random.choice(group) for group in groups if self.random.random() < chance}

    def _html(self, path, shown):
        faults, title = shown.faults, f"Knot {shown.video}"
        file = f"/v/{shown.video}.mp4"
        thumbnail = f"{path}.png" if shown.has_own_thumbnail else f"/t/{shown.video}.png"
        has_thumbnail = "missing-thumbnail" not in faults
        poster = f' poster="{thumbnail}"' * has_thumbnail
        body = f'<video controls src="{file}"{poster}></video>'
        if "click-to-load" in faults:
            picture = f'<img src="{thumbnail}" alt="">' if has_thumbnail else "Play"
            body = f'<a href="{file}" data-fancybox>{picture}</a>'
        if "consent-gate" in faults:
            body = body.replace(" src=", " data-cookieblock-src=")
        if "not-a-watch-page" in faults:
            body, title = f"<article>{PROSE.replace('refit', path)}{body}</article>", f"Log {path}"
        head = '<meta name="robots" content="noindex">' * ("noindex" in faults)
        if "canonical-elsewhere" in faults:
            head += f'<link rel="canonical" href="https://elsewhere.example{path}">'
        if "canonical-without-video" in faults:
            head += '<link rel="canonical" href="/plain">'
        if shown.has_markup or "expired" in faults:
            head += json_ld(
                name=f"Knot {shown.video}",
                contentUrl=file,
                uploadDate="2020-03-05T10:00:00Z",
                expires=f"{2021 if 'expired' in faults else 2999}-01-01T00:00:00Z",
                **{"thumbnailUrl": thumbnail} if has_thumbnail else {},
            )
        return page(body, title, head).replace('lang="en"', f'lang="{shown.language}"')
