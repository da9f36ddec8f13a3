"""The site that the manual's jobs show: three watch pages, and three articles with a video."""

from tests.exporters.publish.watch_pages.articles import DATED, article
from tests.support.pages import MP4, json_ld, links, page, png

WATCHED = ("bowline", "reef", "clove")
IN_ARTICLES = ("bend", "hitch", "splice")


def watch_page(name, title=None):
    title = title or f"The {name}"
    markup = json_ld(
        name=title,
        description=f"How to tie the {name}, step by step.",
        thumbnailUrl=f"/t/{name}.png",
        contentUrl=f"/v/{name}.mp4",
        uploadDate="2024-02-11T09:00:00+00:00",
    )
    player = f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'
    return page(player, title, DATED + markup)


def files():
    """Each page and file, by its path."""
    pages = {f"/watch/{name}": watch_page(name) for name in WATCHED}
    pages |= {f"/blog/{name}": article(name) for name in IN_ARTICLES}
    pages["/search"] = page("Search the shop.", "Search")
    media = {f"/v/{name}.mp4": MP4 for name in WATCHED + IN_ARTICLES}
    media |= {f"/t/{name}.png": png() for name in WATCHED + IN_ARTICLES}
    return {"/": page(links(*pages), "Home")} | pages | media


def build(folder):
    """Write the site as a build folder, in which /watch/reef is watch/reef.html."""
    for path, content in files().items():
        is_page = isinstance(content, str)
        file = folder / (f"{path[1:] or 'index'}.html" if is_page else path[1:])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if is_page else content)
