"""Frames taken from video files. What else was learned from a file is kept with the checks."""

import sqlite3

from msgspec.structs import replace

from pipelines.model.checks import Check, CheckRequest, State
from pipelines.model.tasks import Kind, Validators
from pipelines.model.video import Video
from pipelines.store.checks import Checks
from pipelines.store.codec import decode, encode
from pipelines.store.tasks import Tasks
from pipelines.urls.identity import keys_of
from pipelines.urls.providers import Providers

_BUILT_IN = Providers()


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
