"""The edits that put videos in one urlset."""

from collections.abc import Iterable, Iterator

from exporters.formats.sitemap import url_element, video_block
from exporters.publish.merge.editable import OWN_PAGE, OWN_VIDEOS, Edit, EditableSitemap, Item
from exporters.publish.plan import Plan
from pipelines.model.video import Entry


class UrlsetEditor:
    """Collects edits. `clear` every item first, so that earlier merges take up no room."""

    def __init__(self, document: EditableSitemap, plan: Plan) -> None:
        self._document = document
        self._plan = plan
        self._prefix, self._declaration = document.video_prefix()
        self._edits: list[Edit] = []
        self._size = len(document.data)
        self._urls = len(document.items)

    def clear(self, item: Item, entry: Entry | None) -> None:
        """Take out what vidmap wrote here earlier, and the videos that `entry` replaces."""
        marked = item.comment in (OWN_VIDEOS, OWN_PAGE)
        if not marked and not entry:
            return
        spans = [item.comment_span] if marked else []
        if self._is_own_page(item):
            spans.append(item.span)
            self._urls -= 1
        else:
            spans += item.videos
        self._edits += (Edit(*span) for span in spans)
        self._size -= sum(end - start for start, end in spans)

    def fill(self, item: Item, entry: Entry) -> bool:
        """Put the entry's videos in a cleared item, if there is room."""
        start = item.span.start
        if self._is_own_page(item):
            return self._add([Edit(start, start, self._page(entry))], new_urls=1)
        mark = self._document.encode(f"\n<!-- {OWN_VIDEOS} -->")
        blocks = self._document.encode(self._blocks(entry))
        edits = [Edit(start, start, mark), Edit(item.content_end, item.content_end, blocks)]
        return self._add(edits, new_urls=0)

    def append(self, entries: Iterable[Entry]) -> bool:
        """Add a `url` for each entry, if there is room for all."""
        for entry in entries:
            end = self._document.end
            if not self._add([Edit(end, end, self._page(entry))], new_urls=1):
                return False
        return True

    def result(self) -> Iterator[bytes]:
        return self._document.edited(self._edits)

    def _add(self, edits: list[Edit], new_urls: int) -> bool:
        if self._declaration:
            edits.append(self._declaration)
        size = self._size + sum(len(edit.text) for edit in edits)
        if size > self._plan.max_bytes or self._urls + new_urls > self._plan.max_urls:
            return False
        self._edits += edits
        self._declaration = None
        self._size = size
        self._urls += new_urls
        return True

    def _is_own_page(self, item: Item) -> bool:
        # A page that someone has since given images or hreflang is theirs too.
        return item.comment == OWN_PAGE and not item.has_other_extensions

    def _page(self, entry: Entry) -> bytes:
        url = url_element(entry, self._blocks(entry), self._document.prefix)
        return self._document.encode(f"\n<!-- {OWN_PAGE} -->\n{url}")

    def _blocks(self, entry: Entry) -> str:
        # Text is escaped, so these can only be tags.
        blocks = "".join(map(video_block, entry.videos))
        return blocks.replace("<video:", f"<{self._prefix}:").replace(
            "</video:", f"</{self._prefix}:"
        )
