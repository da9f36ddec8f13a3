"""Results of robots.txt fetches, oEmbed lookups and URL checks, and frames taken from videos."""

import sqlite3
import time

from msgspec.structs import replace

from pipelines.model.answers import Check, CheckRequest, State
from pipelines.model.tasks import Kind, Validators
from pipelines.model.video import Video
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Runs
from pipelines.store.tasks import Tasks, lane_of
from pipelines.urls.identity import keys_of
from pipelines.urls.providers import Providers
from pipelines.urls.signatures import expires_at, stable_url

_IS_CHECK = f"kind >= {Kind.ROBOTS}"
# A run's job stands for its command and settings, which decide the checks that it wants.
_THIS_JOB = "(SELECT job FROM runs WHERE id = :run)"
_PUT = "REPLACE INTO checks (id, result, checked_at, good_until, stable_url) VALUES (?, ?, ?, ?, ?)"

_BUILT_IN = Providers()


class Checks:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks, runs: Runs) -> None:
        self._db = db
        self._tasks = tasks
        self._runs = runs

    def get(self, kind: Kind, url: str) -> Check | None:
        row = self._db.execute(
            "SELECT result FROM tasks JOIN checks USING (id) WHERE url = ? AND kind = ?",
            (url, int(kind)),
        ).fetchone()
        return decode(row[0], Check) if row else None

    def put(self, kind: Kind, url: str, check: Check, good_for: float = 0) -> None:
        """Save a result that stands for `good_for` seconds.

        An unknown result never replaces a definite one, but casts its doubt on a sound one.
        """
        if check.state is State.UNKNOWN:
            earlier = self.get(kind, url)
            if earlier and earlier.state is not State.UNKNOWN:
                if earlier.fault or kind not in (Kind.THUMBNAIL, Kind.MEDIA, Kind.OEMBED):
                    return
                check = replace(earlier, fault=check.fault)
        now = int(time.time())
        id_ = self._tasks.id_of(kind, url)
        self._db.execute(_PUT, (id_, encode(check), now, int(now + good_for), _stable(kind, url)))

    def request(self, request: CheckRequest) -> bool:
        """Queue a check unless it is done or still good. Return whether it awaits an answer."""
        self._inherit(request.kind, request.url)
        return self._queue(request)

    def recheck(self, request: CheckRequest) -> bool:
        """Like `request`, but only an answer that this run got for this very URL counts."""
        self._db.execute(
            "DELETE FROM checks WHERE id IN"
            " (SELECT id FROM tasks WHERE url = ? AND kind = ? AND tried < ?)",
            (request.url, int(request.kind), self._runs.current),
        )
        return self._queue(request)

    def keep(self, request: CheckRequest) -> None:
        """Save a check from `prune` without queuing it."""
        query = "UPDATE tasks SET named = ? WHERE url = ? AND kind = ?"
        self._db.execute(query, (self._runs.current, request.url, int(request.kind)))

    def has_results(self) -> bool:
        """Return whether any result is stored beside that of the site's robots.txt."""
        return bool(self._db.execute("SELECT 1 FROM checks LIMIT 1 OFFSET 1").fetchone())

    def expire_after(self, seconds: float) -> None:
        """Shorten the life of each result to `seconds`. One dated in the future expires now."""
        self._db.execute(
            """
            UPDATE checks SET good_until = iif(checked_at > :now, 0, checked_at + :life)
            WHERE checked_at > :now OR good_until > checked_at + :life
            """,
            {"now": time.time(), "life": int(seconds)},
        )

    def queue_expired(self) -> None:
        """Queue the expired checks that this job wanted last time, to run alongside the pages.

        A URL that rotates is left out, since its page will probably give a new one.
        """
        self._db.execute(
            f"""
            UPDATE tasks SET due = iif(
                named IN (SELECT id FROM runs WHERE job = {_THIS_JOB}) AND NOT EXISTS (
                    SELECT 1 FROM checks
                    WHERE id = tasks.id AND (good_until > :now OR stable_url NOT NULL)),
                tried, NULL)
            WHERE {_IS_CHECK}
            """,
            {"run": self._runs.current, "now": time.time()},
        )

    def prune(self) -> None:
        """Forget the checks that this run did not request, unless another job wanted them last."""
        self._db.execute(
            f"""
            DELETE FROM tasks WHERE {_IS_CHECK} AND named < :run
            AND named NOT IN (SELECT id FROM runs WHERE job != {_THIS_JOB})
            """,
            {"run": self._runs.current},
        )

    def _queue(self, request: CheckRequest) -> bool:
        # The stored lane is another host's if the site has moved since.
        lane = lane_of(request.kind, request.url)
        (due,) = self._db.execute(
            """
            INSERT INTO tasks (url, kind, lane, due, named, referer) VALUES (?1, ?2, ?3, 0, ?4, ?5)
            ON CONFLICT DO UPDATE SET lane = ?3, named = ?4, referer = coalesce(referer, ?5),
                due = coalesce(due, iif(
                    tried = ?4
                    OR id IN (SELECT id FROM checks WHERE id = tasks.id AND good_until > ?6),
                    NULL, tried))
            RETURNING due
            """,
            (
                request.url,
                int(request.kind),
                lane,
                self._runs.current,
                request.referer,
                time.time(),
            ),
        ).fetchall()[0]
        if due is not None:
            self._tasks.waiting.add(lane)
        return due is not None

    def _inherit(self, kind: Kind, url: str) -> None:
        """Give a URL with a new signature or cache-buster the good result of an earlier one."""
        stable, now = _stable(kind, url), time.time()
        # `Frames.request` has copied a frame's result by now, but without its remaining life.
        if not stable or (kind is not Kind.FRAME and self.get(kind, url)):
            return
        query = """
            SELECT result, checked_at, good_until FROM checks CROSS JOIN tasks USING (id)
            WHERE stable_url = ? AND good_until > ? AND kind = ?
        """
        earlier = self._db.execute(query, (stable, now, int(kind))).fetchone()
        if earlier and (expires_at(url) or now) >= now:
            self._db.execute(_PUT, (self._tasks.id_of(kind, url), *earlier, stable))


def _stable(kind: Kind, url: str) -> str | None:
    """Return the stable form of a file's URL, or None if nothing in it rotates."""
    stable = url if kind in (Kind.ROBOTS, Kind.OEMBED) else stable_url(url)
    return stable if stable != url else None


class Frames:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks, checks: Checks) -> None:
        self._db = db
        self._tasks = tasks
        self._checks = checks

    def request(self, request: CheckRequest) -> None:
        """Queue a frame. A file whose URL was signed anew keeps what is known about it."""
        if not self._checks.get(Kind.FRAME, request.url):
            query = "SELECT result, jpeg, file FROM frames JOIN checks USING (id) WHERE video = ?"
            if row := self._db.execute(query, (_identity(request.url),)).fetchone():
                check, jpeg, file = row
                self.put(request.url, decode(check, Check), jpeg, file and decode(file, Validators))
        self._checks.request(request)

    def put(
        self,
        url: str,
        check: Check | None,
        jpeg: bytes = b"",
        validators: Validators | None = None,
        good_for: float = 0,
    ) -> None:
        """No check means that the file is unchanged. An unread or damaged one keeps its frame."""
        kept = self._checks.get(Kind.FRAME, url)
        fault = check.fault if check else None
        if kept and kept.frame and (not check or (fault and fault.rule == "media-corrupt")):
            check = replace(kept, fault=fault)
        elif check and check.state is not State.UNKNOWN:
            self._db.execute(
                "REPLACE INTO frames VALUES (?, ?, ?, ?, ?)",
                (
                    self._tasks.id_of(Kind.FRAME, url),
                    _identity(url),
                    validators and encode(validators),
                    check.frame,
                    jpeg,
                ),
            )
        if check := check or kept:
            # A fault is looked at again in every run, so that a repair shows at once.
            self._checks.put(Kind.FRAME, url, check, 0 if check.fault else good_for)

    def jpeg(self, name: str) -> bytes | None:
        row = self._db.execute("SELECT jpeg FROM frames WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None


def _identity(url: str) -> str:
    return next(iter(keys_of(Video(content_loc=url), _BUILT_IN)), url)
