"""Which pages have which videos. Temporary tables keep memory flat, and the state file as it is."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import Final, NamedTuple

from pipelines.model.page import Outcome
from pipelines.model.reasons import Reason
from pipelines.model.tasks import Kind


class Sign:
    """Bits that tell how closely a page is tied to a video. A higher one tells more."""

    LISTING: Final = 1 << 0
    # Another video is the page's subject.
    BESIDE_SUBJECT: Final = 1 << 1
    SHOWN_TWICE: Final = 1 << 2
    # The page's words or URL come close to the video's title or id.
    ECHOED: Final = 1 << 3
    PICTURED: Final = 1 << 4
    IN_MAIN: Final = 1 << 5
    DESCRIBED: Final = 1 << 6
    # Outside header, footer, sidebar and pop-up.
    CONTENT: Final = 1 << 7
    CARD: Final = 1 << 8
    # The page's heading, or its title, is the video's title.
    HEADED: Final = 1 << 9
    TITLED: Final = 1 << 10
    # The VideoObject names this page as its own.
    POINTED_AT: Final = 1 << 11
    PUBLISHED: Final = 1 << 12

    SUBJECT: Final = CARD | HEADED | TITLED | POINTED_AT | PUBLISHED
    TIES: Final = tuple(1 << bit for bit in range(2, 13))


class Presence(NamedTuple):
    """A video on a page, when it is on other pages too."""

    video: str
    url: str
    # Among the page's videos.
    position: int
    signs: int
    label: int | None
    # How many videos the page's content has.
    crowd: int
    heading: int
    language: str
    work: int
    address: str
    likeness: int


class Tally(NamedTuple):
    """The pages, in one language, that show the same signs for one video."""

    video: str
    language: str
    signs: int
    works: int
    # The page with the fewest videos and the shortest URL, after what it is sorted by.
    ranked_url: str

    @property
    def url(self) -> str:
        return self.ranked_url.partition(" ")[2]


class Ruling(NamedTuple):
    """The pages of a tally do not list the video, apart from `spared`."""

    video: str
    language: str
    signs: int
    spared: str
    reason: Reason
    detail: str


_TABLES = {
    "appearance": "url, position, video, PRIMARY KEY (url, position)",
    "alias": "key, video, PRIMARY KEY (key, video)",
    "presence": f"{', '.join(Presence._fields)}, PRIMARY KEY (video, url, position)",
    "ruling": f"{', '.join(Ruling._fields)}, PRIMARY KEY (video, language, signs)",
    "loser": "url, position, reason, detail, PRIMARY KEY (url, position)",
}


class VideoIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._taken_at: int | None = None

    @property
    def is_taken(self) -> bool:
        return self._taken_at is not None

    @property
    def is_current(self) -> bool:
        return self._taken_at == self._db.total_changes

    @contextmanager
    def taking(self) -> Iterator[None]:
        nested = self._db.in_transaction
        for name, shape in _TABLES.items():
            self._db.execute(f"CREATE TEMP TABLE IF NOT EXISTS {name} ({shape}) WITHOUT ROWID")
            self._db.execute(f"DELETE FROM temp.{name}")
        try:
            yield
        finally:
            if not nested:
                self._db.commit()
        self._taken_at = self._db.total_changes

    def count_in(self, appearances: Iterable[tuple[str, int, list[str]]]) -> None:
        """Each is a page's URL, a video's position there, and its identities."""

        def rows() -> Iterator[tuple[str, int, str]]:
            for url, position, (video, *aliases) in appearances:
                for alias in aliases:
                    self._db.execute("INSERT OR IGNORE INTO alias VALUES (?, ?)", (alias, video))
                yield url, position, video

        self._db.executemany("INSERT INTO appearance VALUES (?, ?, ?)", rows())
        # A player that several videos share is no name for any of them.
        self._db.execute(
            """
            UPDATE appearance SET video = known.video
            FROM (SELECT key, video FROM alias GROUP BY key HAVING count(*) = 1) AS known
            WHERE known.key = appearance.video
            """
        )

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

    def drop_copies(self) -> None:
        """Of the pages with one address, or one likeness, the shortest URL keeps the video."""
        for alike in ("address", "likeness"):
            self._db.execute(
                f"""
                INSERT INTO loser
                SELECT url, position, ?, 'The page is a copy of ' || original || '.'
                FROM presence JOIN (
                    SELECT video, {alike},
                        substr(min(printf('%05d', length(url)) || url), 6) AS original
                    FROM presence GROUP BY video, {alike} HAVING count(*) > 1
                ) USING (video, {alike})
                WHERE url != original
                """,
                (Reason.NOT_CANONICAL,),
            )
            self._db.execute(
                "DELETE FROM presence WHERE (url, position) IN (SELECT url, position FROM loser)"
            )

    def match_headings(self) -> None:
        """A page is also headed by a video if its heading is what other pages call the video."""
        self._db.execute(
            f"""
            UPDATE presence SET signs = signs | {Sign.HEADED}
            WHERE (video, heading) IN (SELECT video, label FROM presence WHERE label != heading)
            """
        )

    def mark_listings(self, gathered: int, repeated: int) -> None:
        """Find the lists that do not say that they are.

        One has `gathered` videos that are each on a less crowded page too, though on fewer than
        `repeated` in all. Another is the folder above a page with the video.
        """
        self._db.execute(
            f"""
            WITH spread AS (
                SELECT video, min(crowd) AS least FROM presence WHERE signs & {Sign.CONTENT}
                GROUP BY video HAVING count(*) < :repeated AND least < max(crowd)
            ), gallery AS (
                SELECT url FROM spread JOIN presence USING (video)
                WHERE least < crowd AND signs & {Sign.CONTENT}
                GROUP BY url HAVING count(*) >= :gathered
            )
            UPDATE presence AS above SET signs = signs | {Sign.LISTING}
            WHERE NOT signs & {Sign.SUBJECT | Sign.LISTING} AND (url IN gallery OR EXISTS (
                SELECT 1 FROM presence AS below WHERE below.video = above.video
                AND below.url > rtrim(above.url, '/') || '/'
                AND below.url < rtrim(above.url, '/') || '0'
                AND below.signs & {Sign.CONTENT | Sign.LISTING} = {Sign.CONTENT}
                AND below.language = above.language
                AND below.heading != above.heading AND below.work != above.work
            ))
            """,
            {"gathered": gathered, "repeated": repeated},
        )

    def tallies(self) -> Iterator[Tally]:
        query = """
            SELECT video, language, signs, count(DISTINCT work),
                min(printf('%05d%05d %s', crowd, length(url), url))
            FROM presence GROUP BY video, language, signs ORDER BY video, language, signs
        """
        return starmap(Tally, self._db.execute(query))

    def urls(self, video: str, language: str) -> list[str]:
        """One page of each work that has the video."""
        query = "SELECT min(url) FROM presence WHERE video = ? AND language = ? GROUP BY work"
        return [url for (url,) in self._db.execute(query, (video, language))]

    def pages_under(self, folder: str, at_most: int) -> int:
        """Pages, copies aside, whose URL starts with `folder`."""
        query = f"""
            SELECT count(*) FROM (
                SELECT 1 FROM tasks JOIN pages USING (id)
                WHERE url >= ?1 AND url < ?1 || char(127) AND kind = {Kind.PAGE} AND outcome = ?2
                AND coalesce(json_extract(facts, '$.canonical'), url) = url LIMIT ?3
            )
        """
        return int(self._db.execute(query, (folder, Outcome.OK, at_most)).fetchone()[0])

    def enforce(self, rulings: Iterable[Ruling]) -> None:
        """A page keeps the video if one of its translations does."""
        self._db.executemany("INSERT INTO ruling VALUES (?, ?, ?, ?, ?, ?)", rulings)
        self._db.execute(
            """
            INSERT INTO loser SELECT url, position, reason, detail FROM (
                SELECT url, position, reason, detail,
                    max(coalesce(url = spared, true)) OVER (PARTITION BY video, work) AS kept
                FROM presence LEFT JOIN ruling USING (video, language, signs)
            ) WHERE NOT kept
            """
        )

    def losses(self, url: str) -> dict[int, tuple[Reason, str]]:
        """By position, why videos of this page are not listed on it."""
        rows = self._db.execute("SELECT position, reason, detail FROM loser WHERE url = ?", (url,))
        return {position: (Reason(reason), detail) for position, reason, detail in rows}
