"""Take a frame or a duration from a video file, with ordinary throttled and guarded requests."""

import asyncio
from functools import cached_property
from importlib.util import find_spec

from crawler.fetch.checker import Checker, request_for_bytes
from crawler.media.decoder_messages import Corrupt, NoFrame, Still, Unread
from crawler.media.playlists import is_playlist
from crawler.media.remote_file import RemoteFile
from crawler.media.streams import Stream
from crawler.media.video_files import header_of, still_of_file
from crawler.net.client import Client
from crawler.net.session import Session
from exporters.publish.thumbnails import thumbnail_name
from pipelines.checks.headers import whole_seconds
from pipelines.checks.responses import describe, is_html
from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.crawl_items import CheckItem, FrameItem
from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId
from pipelines.model.tasks import Task, Validators
from pipelines.model.video import Video

_MOST_DECODERS = 8
_CLOSED = {
    "private-address": "part of it is at a private address",
    "robots-disallowed": "robots.txt closes it to vidmap",
}


class Prober:
    def __init__(self, client: Client, checker: Checker, session: Session) -> None:
        self._client = client
        self._checker = checker
        self._session = session
        self._installed = find_spec("av") is not None
        # A decoder spends about half of its life waiting for bytes.

    @cached_property
    def _turns(self) -> asyncio.Semaphore:
        # It is slow to import, and most crawls take no frame.
        import loky

        return asyncio.Semaphore(min(_MOST_DECODERS, 2 * loky.cpu_count()))

    async def probe(self, task: Task) -> FrameItem:
        if not self._installed:
            return FrameItem(task, Check(State.UNKNOWN))
        try:
            async with self._turns:
                return await self._read(task)
        except Unread as why:
            return FrameItem(task, Check(State.UNKNOWN, Fault("no-frame", task.url, str(why))))

    async def read_duration(self, task: Task) -> CheckItem:
        try:
            values = await header_of(task.url, self._get)
        except Unread:
            return CheckItem(task, Check(State.UNKNOWN))
        check = Check(State.OK, values=values)
        return CheckItem(task, check, self._checker.good_for(task.url, check))

    async def _read(self, task: Task) -> FrameItem:
        file = await RemoteFile.open(task.url, self._get)
        stream = Stream(file, self._get) if is_playlist(file.first.body) else None
        validators = Validators(await stream.digest() if stream else file.digest)
        good_for = 0 if self._session.is_on_disk(task.url) else self._session.options.recheck_after
        if validators == task.validators:
            return FrameItem(task, None, good_for)
        try:
            still = await (stream.still() if stream else still_of_file(file))
        except NoFrame as why:
            rule: RuleId = "media-corrupt" if isinstance(why, Corrupt) else "no-frame"
            return FrameItem(
                task, Check(State.BROKEN, Fault(rule, task.url, str(why))), 0, validators
            )
        return FrameItem(task, _check_of(still), good_for, validators, still.jpeg)

    async def _get(self, url: str, limit: int, offset: int | None) -> FetchResult:
        session = self._session
        url = session.scope.request_url(url)
        if not session.may_request(url):
            raise Unread("part of it is on another host, and --no-external is set")
        if fault := await self._checker.closed_to_us(url):
            raise Unread(fault.detail or _CLOSED[fault.rule])
        request = request_for_bytes(url, limit, offset)
        request.timeout = session.options.timeout
        response = await self._client.follow(request)
        if response.fault:
            raise Unread(f"the request met {response.problem}")
        if response.status not in (200, 206):
            raise Unread(f"the server {describe(response)}")
        if not offset and (is_html(response) or not response.body):
            raise Unread("the server answers with something other than the video")
        return response


def _check_of(still: Still) -> Check:
    values = Video(
        duration=whole_seconds(still.seconds),
        width=still.video_size[0],
        height=still.video_size[1],
        thumbnail_width=still.jpeg_size[0],
        thumbnail_height=still.jpeg_size[1],
    )
    return Check(State.OK, values=values, frame=thumbnail_name(still.jpeg))
