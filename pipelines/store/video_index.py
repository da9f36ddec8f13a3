"""Which pages have which videos. The tables are temporary, so the state file does not change."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import Final, NamedTuple

from pipelines.model.fault import Objection, Reason
from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind


class Sign:
    """Bits that tell how closely a page is tied to a video. A higher one tells more."""

    # The page is a list, or has no title of its own.
    LISTING: Final = 1 << 0
    # Another video is the page's subject.
    BESIDE_SUBJECT: Final = 1 << 1
    # The page gives the video a title.
    NAMED: Final = 1 << 2
    SHOWN_TWICE: Final = 1 << 3
    # The page's words or URL come close to the video's title or id.
    ECHOED: Final = 1 << 4
    # The page's image is the video's thumbnail.
    PICTURED: Final = 1 << 5
    IN_MAIN: Final = 1 << 6
    # The page has structured data for it.
    DESCRIBED: Final = 1 << 7
    # It is outside header, footer, sidebar and pop-up.
    CONTENT: Final = 1 << 8
    SOCIAL_TAG: Final = 1 << 9
    # The page's heading, or its title, is the video's title.
    HEADED: Final = 1 << 10
    TITLED: Final = 1 << 11
    # The VideoObject names this page as its own.
    POINTED_AT: Final = 1 << 12
    # The published sitemap has it on this page.
    PUBLISHED: Final = 1 << 13

    SUBJECT: Final = SOCIAL_TAG | HEADED | TITLED | POINTED_AT | PUBLISHED
    TIES: Final = tuple(1 << bit for bit in range(3, 14))


class Presence(NamedTuple):
    """A video on a page, when it is on other pages too."""

    video: str
    url: str
    # Among the page's videos.
    position: int
    signs: int
    # The words of what the page calls the video.
    label: str | None
    # The words of its card's heading.
    card_title: str | None
    is_self_hosted: bool
    # Something on this page stands in the video's way, which a copy of the page may not have.
    is_hindered: bool
    # How many videos the page's content has.
    crowd: int
    # The words of the page's own title. Empty if it has none.
    heading: str
    has_text: bool
    language: str
    # Equal for a page and its translations.
    work: int
    # Equal for pages with the same main content.
    content: int


class PageGroup(NamedTuple):
    """The pages, in one language, that show the same signs for one video."""

    video: str
    language: str
    signs: int
    works: int
    # The URL of the page with the fewest videos and the shortest URL, behind a key that sorts so.
    ranked_url: str

    @property
    def url(self) -> str:
        return self.ranked_url.partition(" ")[2]


class Ruling(NamedTuple):
    """Drop the video from each page of a group, except `keep_url`."""

    video: str
    language: str
    signs: int
    keep_url: str
    reason: Reason
    detail: str


_TABLES = {
    "appearance": "url, position, video, PRIMARY KEY (url, position)",
    "alias": "key, video, PRIMARY KEY (key, video)",
    "presence": f"{', '.join(Presence._fields)}, PRIMARY KEY (video, url, position)",
    "ruling": f"{', '.join(Ruling._fields)}, PRIMARY KEY (video, language, signs)",
    "loser": "url, position, reason, detail, PRIMARY KEY (url, position)",
    "unlisted": "url, position, PRIMARY KEY (url, position)",
}
# Joins each presence `above` to those of the same video whose URLs continue its own.
_STEM = "rtrim(replace(replace(above.url || ' ', '.html ', ''), ' ', ''), '/')"
_BELOW = f"""
    presence AS above JOIN presence AS below ON below.video = above.video
    AND below.url > {_STEM} || '.' AND below.url < {_STEM} || '@'
    AND substr(below.url, length({_STEM}) + 1, 1) IN ('.', '/', '?')
    AND length(below.url) > length(above.url)
    AND below.language = above.language AND below.work != above.work
"""
# The presences whose page holds nothing but a title and this video's player.
_BARE = f"""
    SELECT * FROM presence WHERE crowd = 1 AND NOT has_text AND card_title IS NULL AND label IS NULL
    AND signs & {Sign.CONTENT | Sign.LISTING | Sign.SUBJECT | Sign.DESCRIBED} = {Sign.CONTENT}
"""


class VideoIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._built_at: int | None = None

    @property
    def is_built(self) -> bool:
        return self._built_at is not None

    @property
    def is_current(self) -> bool:
        return self._built_at == self._db.total_changes

    @contextmanager
    def building(self) -> Iterator[None]:
        nested = self._db.in_transaction
        for name, shape in _TABLES.items():
            self._db.execute(f"CREATE TEMP TABLE IF NOT EXISTS {name} ({shape}) WITHOUT ROWID")
            self._db.execute(f"DELETE FROM temp.{name}")
        try:
            yield
        finally:
            if not nested:
                self._db.commit()
        self._built_at = self._db.total_changes

    def add(self, appearances: Iterable[tuple[str, int, list[str]]]) -> None:
        """Add videos, each given as its page's URL, its position there and its keys."""

        def rows() -> Iterator[tuple[str, int, str]]:
            for url, position, (video, *aliases) in appearances:
                for alias in aliases:
                    self._db.execute("INSERT OR IGNORE INTO alias VALUES (?, ?)", (alias, video))
                yield url, position, video

        self._db.executemany("INSERT INTO appearance VALUES (?, ?, ?)", rows())
        # A key that several videos share, such as a common player, identifies none of them.
        self._db.execute(
            """
            UPDATE appearance SET video = known.video
            FROM (SELECT key, video FROM alias GROUP BY key HAVING count(*) = 1) AS known
            WHERE known.key = appearance.video
            """
        )

    def has(self, key: str) -> bool:
        # Few sites need this index, so it is made on first use.
        self._db.execute("CREATE INDEX IF NOT EXISTS temp.appearance_videos ON appearance (video)")
        query = "SELECT 1 FROM appearance WHERE video = ?1 UNION SELECT 1 FROM alias WHERE key = ?1"
        return self._db.execute(query, (key,)).fetchone() is not None

    def shared(self) -> Iterator[tuple[str, int, str]]:
        """URL, position and identity of each video that several pages have, by URL."""
        return self._db.execute(
            """
            SELECT url, position, video FROM appearance
            WHERE video IN (SELECT video FROM appearance GROUP BY video HAVING count(*) > 1)
            ORDER BY url
            """
        )

    def describe(self, presences: Iterable[Presence]) -> None:
        marks = ", ".join("?" * len(Presence._fields))
        self._db.executemany(f"INSERT INTO presence VALUES ({marks})", presences)

    def drop_copies(self, links: Iterable[tuple[str, list[int]]]) -> None:
        """Leave one of the pages that have the same main content. `links` are ids, by page."""
        # A page below a post that adds no title or text of its own is a comment page, a later
        # page, a print version or an attachment page.
        self._drop(
            f"""
            SELECT below.url, below.position, min(above.url) AS original FROM {_BELOW}
            WHERE above.heading != '' AND NOT above.signs & {Sign.LISTING}
            AND (above.card_title IS NOT below.heading OR above.heading = below.heading) AND (
                below.heading = above.heading
                OR above.crowd = 1 AND above.signs & {Sign.CONTENT}
                AND NOT below.signs & ~above.signs & {Sign.SUBJECT | Sign.DESCRIBED}
                AND (instr(below.heading, above.heading) OR below.heading = ''
                    OR below.is_self_hosted AND above.has_text AND NOT below.has_text
                    AND above.label IS NOT below.heading))
            GROUP BY below.url, below.position
            """
        )
        self._drop_bare_copies()
        self._db.execute("DROP TABLE IF EXISTS temp.copy")
        self._db.execute(
            f"""
            CREATE TEMP TABLE copy AS
            SELECT DISTINCT id, url, content, 0 AS is_linked FROM presence JOIN tasks USING (url)
            WHERE kind = {Kind.PAGE} AND (video, content) IN (
                SELECT video, content FROM presence GROUP BY video, content HAVING count(*) > 1)
            """
        )
        if self._db.execute("SELECT 1 FROM copy").fetchone():
            self._drop_unlinked_copies(links)

    def _drop_bare_copies(self) -> None:
        """Of pages with only the same player, drop those below another and those with a query."""
        # A page with other videos below it is a section's front page, and no original.
        self._drop(
            f"""
            SELECT below.url, below.position, min(above.url) AS original FROM {_BELOW}
            WHERE (above.url, above.position) IN (SELECT url, position FROM ({_BARE}))
            AND (below.url, below.position) IN (SELECT url, position FROM ({_BARE}))
            AND NOT EXISTS (
                SELECT 1 FROM (
                    SELECT video FROM appearance
                    WHERE url > {_STEM} || '/' AND url < {_STEM} || '0' LIMIT 20
                ) WHERE video != above.video)
            GROUP BY below.url, below.position
            """
        )
        self._drop(
            f"""
            SELECT url, position, original FROM ({_BARE}) JOIN (
                SELECT video, language, min(url) AS original FROM ({_BARE})
                WHERE NOT instr(url, '?') GROUP BY video, language
            ) USING (video, language)
            WHERE instr(url, '?')
            """
        )

    def _drop_unlinked_copies(self, links: Iterable[tuple[str, list[int]]]) -> None:
        self._db.execute("CREATE INDEX temp.copy_ids ON copy (id)")
        self._db.execute("CREATE INDEX temp.copy_urls ON copy (url)")
        # Copies link to one another, which shows nothing.
        self._db.executemany(
            """
            UPDATE copy SET is_linked = 1 WHERE id IN (SELECT value FROM json_each(?2))
            AND content IS NOT (SELECT content FROM copy WHERE url = ?1)
            """,
            ((url, str(ids)) for url, ids in links if ids),
        )
        self._drop(
            """
            SELECT url, position, original FROM presence JOIN (
                SELECT video, presence.content, substr(
                    min(printf('%d%d%05d', NOT is_linked, is_hindered, length(url)) || url), 8
                ) AS original
                FROM presence JOIN copy USING (url) GROUP BY video, presence.content
            ) USING (video, content)
            WHERE url != original
            """
        )

    def _drop(self, copies: str) -> None:
        self._db.execute(
            f"""
            INSERT INTO loser
            SELECT url, position, ?, 'The page is a copy of ' || original || '.' FROM ({copies})
            """,
            (Reason.NOT_CANONICAL,),
        )
        self._db.execute(
            "DELETE FROM presence WHERE (url, position) IN (SELECT url, position FROM loser)"
        )

    def match_headings(self) -> None:
        """Mark the pages whose heading is what other pages call the video."""
        self._db.execute(
            f"""
            UPDATE presence SET signs = signs | {Sign.HEADED}
            WHERE (video, heading) IN (SELECT video, label FROM presence WHERE label != heading)
            """
        )

    def mark_listings(self, few: int, many: int) -> None:
        """Mark the lists whose teasers have no links, by where else their videos are.

        A gallery has `few` videos that it leaves unnamed or that are each on a less crowded page
        too, or else has only the latter kind. A single video leaves a page that is `few` times as
        crowded as another, a card that bears the heading of another of its pages, and a section's
        front page if a page below that has it. Videos on `many` pages show nothing, since they may
        be furniture.
        """
        self._db.execute(
            f"""
            WITH better AS (
                SELECT video, min(iif(crowd = 1 OR signs & {Sign.NAMED}, crowd, NULL)) AS least
                FROM presence WHERE signs & {Sign.CONTENT | Sign.LISTING} = {Sign.CONTENT}
                GROUP BY video HAVING count(*) < :many AND least NOT NULL
            ), gallery AS (
                SELECT url FROM better JOIN presence USING (video)
                WHERE (least < crowd OR crowd >= :few AND NOT signs & {Sign.NAMED})
                AND signs & {Sign.CONTENT}
                GROUP BY url HAVING count(*) >= min(:few, max(crowd))
            ), outranked AS (
                SELECT url, position FROM better JOIN presence USING (video)
                WHERE crowd >= :few * least AND signs & {Sign.CONTENT}
                UNION
                SELECT url, position FROM presence WHERE card_title != heading
                AND (video, card_title) IN (SELECT video, heading FROM presence)
                UNION
                SELECT above.url, above.position FROM {_BELOW}
                WHERE (above.crowd > 1 OR NOT above.has_text)
                AND below.signs & {Sign.CONTENT | Sign.LISTING} = {Sign.CONTENT}
            )
            UPDATE presence SET signs = signs | {Sign.LISTING}
            WHERE NOT signs & {Sign.SUBJECT} AND (url IN gallery OR (url, position) IN outranked)
            """,
            {"few": few, "many": many},
        )

    def groups(self) -> Iterator[PageGroup]:
        query = """
            SELECT video, language, signs, count(DISTINCT work),
                min(printf('%05d%05d %s', crowd, length(url), url))
            FROM presence GROUP BY video, language, signs ORDER BY video, language, signs
        """
        return starmap(PageGroup, self._db.execute(query))

    def urls(self, video: str, language: str) -> list[str]:
        """One page of each work that has the video."""
        query = "SELECT min(url) FROM presence WHERE video = ? AND language = ? GROUP BY work"
        return [url for (url,) in self._db.execute(query, (video, language))]

    def pages_under(self, folder: str, at_most: int) -> int:
        """Count the canonical pages whose URL starts with `folder`."""
        query = f"""
            SELECT count(*) FROM (
                SELECT 1 FROM tasks JOIN pages USING (id)
                WHERE url >= ?1 AND url < ?1 || char(127) AND kind = {Kind.PAGE} AND outcome = ?2
                AND coalesce(json_extract(facts, '$.canonical'), url) = url
                AND json_extract(facts, '$.generated') IS NULL LIMIT ?3
            )
        """
        return int(self._db.execute(query, (folder, Outcome.OK, at_most)).fetchone()[0])

    def enforce(self, rulings: Iterable[Ruling]) -> None:
        """Record the losses. A page keeps the video if one of its translations does."""
        self._db.executemany("INSERT INTO ruling VALUES (?, ?, ?, ?, ?, ?)", rulings)
        self._db.execute(
            """
            INSERT INTO loser SELECT url, position, reason, detail FROM (
                SELECT url, position, reason, detail,
                    max(coalesce(url = keep_url, true)) OVER (PARTITION BY video, work) AS kept
                FROM presence LEFT JOIN ruling USING (video, language, signs)
            ) WHERE NOT kept
            """
        )
        self._db.execute(
            """
            INSERT OR IGNORE INTO unlisted SELECT url, position FROM (
                SELECT url, position, min(printf('%05d%s', length(url), url))
                FROM appearance LEFT JOIN loser USING (url, position)
                WHERE video IN (SELECT video FROM ruling)
                GROUP BY video HAVING count(reason) = count(*))
            """
        )

    def unlisted(self, url: str) -> list[int]:
        """The positions of the videos that every page loses. Each is given for one page only."""
        rows = self._db.execute("SELECT position FROM unlisted WHERE url = ?", (url,))
        return [position for (position,) in rows]

    def losses(self, url: str) -> dict[int, Objection]:
        """Why videos of this page are not listed on it, by their position."""
        rows = self._db.execute("SELECT position, reason, detail FROM loser WHERE url = ?", (url,))
        return {position: (Reason(reason), detail) for position, reason, detail in rows}
