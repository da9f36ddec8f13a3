"""Answer one page's requests, since the browser has no network of its own.

This speaks the DevTools protocol, because Playwright's routes never see a redirect's target.
"""

import asyncio
import re
import time
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error

from crawler.net.messages import TIMEOUT, FetchRequest, FetchResult
from crawler.net.session import Session
from crawler.render.blocking import is_needless, is_prefetch, is_tracker
from crawler.render.relay import Relay
from crawler.render.rendering import Gap, Rendering
from pipelines.model.fault import Cause
from pipelines.urls import absolute, host_of, without_query

_MOST_REQUESTS = 500
_MOST_REPEATS = 10
_MOST_RELOADS = 2
_MOST_IMAGES = 40

_FILES = ("Script", "Stylesheet")
_CALLS = ("XHR", "Fetch", "Preflight")
_SENT = (*_FILES, *_CALLS, "Other")
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_OWN_HEADERS = frozenset({"accept-encoding", "content-length", "host", "user-agent"})
_NOT_PASSED_ON = frozenset(
    {"content-disposition", "content-encoding", "content-length", "link", "transfer-encoding"}
)
# Scripts wait for an image to load, or swap a poster that does not.
_BLANK_IMAGE = b'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="360"/>'

# Such style sheets hardly move a player.
_FONTS_OR_ICONS = re.compile(r"font|icon|typekit", re.IGNORECASE)

Event = dict[str, Any]


class _Pending(NamedTuple):
    url: str
    kind: str
    began: float


class Traffic:
    def __init__(
        self,
        relay: Relay,
        session: Session,
        page: FetchResult,
        rendering: Rendering,
        loads_images: bool,
    ) -> None:
        """Real images matter only to the layout, so without `loads_images` each is blank."""
        self._loads_images = loads_images
        self._relay = relay
        self._session = session
        self._page = page
        self._rendering = rendering
        self._main_frame: str | None = None
        self._pending: dict[asyncio.Task[None], _Pending] = {}
        self._first_urls: dict[str, str] = {}
        self._asked: Counter[tuple[str, int]] = Counter()
        self._sent = self._images = self._reloads = 0
        self._unanswered = False
        self._closed = False
        # The URL that the page tried to navigate to. The navigation is never allowed.
        self.destination: str | None = None
        # As it loads, a page may set a cookie and ask for itself again.
        self.may_reload = True

    async def attach(self, devtools: CDPSession) -> None:
        self._devtools = devtools
        devtools.on("Fetch.requestPaused", self._on_request)
        await devtools.send("Fetch.enable")

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    @property
    def stalled(self) -> bool:
        """Whether the page waits only for calls that are slow, or that will never be answered."""
        long_ago = time.monotonic() - self._relay.slow_call
        slow = (each.kind in _CALLS and each.began < long_ago for each in self._pending.values())
        return (self.busy or self._unanswered) and all(slow)

    async def finish(self, seconds: float) -> None:
        """Wait for the open requests. Those that take longer count as timed out."""
        if self._pending:
            await asyncio.wait(list(self._pending), timeout=seconds)
        for task, (url, kind, _) in self._pending.items():
            if not task.done() and kind in _SENT:
                self._note(kind, url, FetchResult.failure(url, TIMEOUT))

    def close(self) -> None:
        self._closed = True
        for request in self._pending:
            request.cancel()

    def _on_request(self, event: Event) -> None:
        url, kind = absolute(event["request"]["url"]), event["resourceType"]
        if self._closed or not url or (kind in _SENT and self._is_too_many(event, url)):
            # A refusal would only make a polling script ask again.
            self._unanswered = True
            return
        task = asyncio.ensure_future(self._serve(event, url))
        self._pending[task] = _Pending(url, kind, time.monotonic())
        task.add_done_callback(self._pending.pop)

    def _is_too_many(self, event: Event, url: str) -> bool:
        self._sent += 1
        if self._sent > _MOST_REQUESTS:
            self._rendering.note(Gap.FAILED, f"it made over {_MOST_REQUESTS} requests")
            return True
        request = url, hash(_body(event))
        self._asked[request] += 1
        return self._asked[request] > _MOST_REPEATS

    async def _serve(self, event: Event, url: str) -> None:
        reply = await self._reply_to(event, url)
        if not (reply and await self._tell("Fetch.fulfillRequest", event, _response(reply))):
            await self._tell("Fetch.failRequest", event, {"errorReason": "Aborted"})

    async def _tell(self, command: str, event: Event, details: dict[str, Any]) -> bool:
        """Returns False if the browser refused a header, withdrew the request, or is gone."""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(self._session.options.timeout):
                await self._devtools.send(command, {"requestId": event["requestId"], **details})
                return True
        return False

    async def _reply_to(self, event: Event, url: str) -> FetchResult | None:
        kind = event["resourceType"]
        if kind == "Document":
            return await self._document(event, url)
        if kind == "Image":
            return await self._image(event, url)
        request = event["request"]
        if is_needless(url) or is_prefetch(request["headers"]) or request["method"] not in _METHODS:
            return None
        if kind in _CALLS:
            return await self._call(event, url)
        # A worker's script is of no named type.
        if kind in _FILES or (kind == "Other" and without_query(url).endswith("js")):
            return await self._fetch(event, url)
        return None

    async def _document(self, event: Event, url: str) -> FetchResult | None:
        if not self._main_frame:
            self._main_frame = event["frameId"]
            return self._page
        if event["frameId"] == self._main_frame and event["request"]["method"] == "GET":
            scope = self._session.scope
            if scope.page(url) != scope.page(self._page.url):
                self.destination = self.destination or url
            elif self.may_reload and self._reloads < _MOST_RELOADS:
                self._reloads += 1
                return await self._fetch(event, url)
        # Status 204 leaves the page or iframe as it is.
        return FetchResult(url, 204, {}, b"")

    async def _image(self, event: Event, url: str) -> FetchResult | None:
        if not self._loads_images:
            headers = _cors_headers(event) | {"content-type": "image/svg+xml"}
            return FetchResult(url, 200, headers, _BLANK_IMAGE)
        self._images += 1
        if self._images > _MOST_IMAGES or is_tracker(url):
            return None
        return await self._fetch(event, url)

    async def _call(self, event: Event, url: str) -> FetchResult | None:
        streams = self._rendering.streams
        first_url = self._first_urls.get(event.get("redirectedRequestId", ""), url)
        self._first_urls[event["requestId"]] = first_url
        streams.note_request(first_url)
        if streams.is_media(url):
            return FetchResult(url, 200, _cors_headers(event), b"")
        if reply := await self._fetch(event, url):
            streams.note_reply(first_url, reply)
        return reply

    async def _fetch(self, event: Event, url: str) -> FetchResult | None:
        kind = event["resourceType"]
        send = self._relay.send_once if kind in (*_FILES, "Image") else self._relay.send
        answer = await send(_request_for(event, url))
        self._note(kind, url, answer)
        if answer.fault:
            return None
        # Where a staging site stands in for the public one, the two count as one origin.
        extra = _cors_headers(event) if answer.url != url else {}
        return FetchResult(url, answer.status, answer.headers | extra, answer.body)

    def _note(self, kind: str, url: str, answer: FetchResult) -> None:
        if kind == "Image" or not (gap := self._gap(kind, answer)):
            return
        why = f"{self._session.scope.publicise(without_query(url), str)} {_trouble(answer)}"
        if kind != "Stylesheet":
            self._rendering.note(gap, why)
        elif not _FONTS_OR_ICONS.search(url):
            self._rendering.missing_style = why

    def _gap(self, kind: str, answer: FetchResult) -> Gap | None:
        if _refusal(answer):
            return Gap.FORBIDDEN
        if answer.fault or answer.transient or answer.status >= 500:
            return Gap.BROKEN if self._is_own(answer.url) else Gap.FAILED
        # A host that answers every path with the app's shell does so for a missing script too.
        missing = answer.status >= 400 or answer.body[:15].lower().startswith(b"<!doctype html")
        return Gap.FAILED if answer.status in (401, 403) or (kind == "Script" and missing) else None

    def _is_own(self, url: str) -> bool:
        return f".{host_of(url)}".endswith(f".{self._session.scope.host.removeprefix('www.')}")


def _request_for(event: Event, url: str) -> FetchRequest:
    request = event["request"]
    headers = {
        name.title(): value
        for name, value in request["headers"].items()
        if name.lower() not in _OWN_HEADERS
    }
    return FetchRequest(url, headers, method=request["method"], body=_body(event), no_media=True)


def _body(event: Event) -> bytes:
    parts = event["request"].get("postDataEntries", ())
    return b"".join(b64decode(part.get("bytes", "")) for part in parts)


def _response(reply: FetchResult) -> dict[str, Any]:
    headers = [
        {"name": name, "value": line}
        for name, lines in reply.headers.items()
        if name not in _NOT_PASSED_ON
        for line in lines.splitlines()
    ]
    return {
        "responseCode": reply.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "Relayed",
        "responseHeaders": headers,
        "body": b64encode(reply.body).decode(),
    }


def _cors_headers(event: Event) -> dict[str, str]:
    """The headers that let a script of another origin read the reply."""
    asked = event["request"]["headers"]
    return {
        "access-control-allow-origin": asked.get("Origin", "*"),
        "access-control-allow-credentials": "true",
        "access-control-allow-headers": asked.get("Access-Control-Request-Headers", "*"),
    }


def _refusal(answer: FetchResult) -> str | None:
    """Say why vidmap itself refused to send the request, if it did."""
    if answer.cause is Cause.OTHER_HOST:
        return "is on another host, and was not requested"
    if answer.cause is Cause.PRIVATE_ADDRESS:
        return "is on a private address"
    if answer.fault and answer.fault.rule == "robots-disallowed":
        return "is closed by robots.txt"
    return None


def _trouble(answer: FetchResult) -> str:
    if answer.cause is Cause.HOST_ABANDONED:
        return "is on a host that does not answer"
    failure = "is not a script" if answer.status == 200 else f"met {answer.problem}"
    return _refusal(answer) or failure
