"""One video on one page: each field from the best source that has it."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import astuple

from pipelines.model.checks import Check, State
from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.sighting import CARDS, Candidate, PageVideo
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import Verdict
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE, Video
from pipelines.selection.eligibility import Objection
from pipelines.selection.evidence import Evidence
from pipelines.selection.frames import is_pictured
from pipelines.selection.locations import (
    FILE,
    FRAME,
    PLAYER,
    THUMBNAIL,
    Choice,
    Option,
    Role,
    choose,
)
from pipelines.selection.policy import Policy
from pipelines.urls import host_of
from pipelines.urls.identity import is_signed
from pipelines.values.dates import has_passed, instant
from pipelines.values.text import cut

_OVERRIDE, _OEMBED, _PROVIDER, _PAGE, _CHECK = "override", "oembed", "provider", "page", "check"
_FRAME = "frame"
_CHOSEN = ("thumbnail_loc", "content_loc", "player_loc", "thumbnail_width", "thumbnail_height")
_FILE_FACTS = ("mime_type", "file_size")
_MERGED = [(at, name) for at, name in enumerate(Video.__struct_fields__) if name not in _CHOSEN]
_NO_LOOKUP = Check(State.UNKNOWN)
_REASONS = {Flaw.VIDEO_DELETED.value: Reason.DELETED, Flaw.VIDEO_PRIVATE.value: Reason.PRIVATE}

# A source, its values and its thumbnails.
_Layer = tuple[str, Video, list[str]]


class Resolution:
    """Works out one verdict, as far as the video itself decides it."""

    def __init__(
        self,
        page: Page,
        seen: PageVideo,
        overrides: dict[str, Any],
        evidence: Evidence,
        policy: Policy,
    ) -> None:
        self._page = page
        self._seen = seen
        self._overrides = overrides
        self._evidence = evidence
        self._now = policy.now
        self._output_url = policy.output_url
        self._fields: dict[str, Any] = {}
        self._sources: dict[str, str] = {}
        self._faults: list[Fault] = []
        # The host's answer is about the page's player, not one that the user put in its place.
        asked = None if "player_loc" in overrides else seen.oembed
        self._oembed = evidence.check(Kind.OEMBED, asked) if asked else _NO_LOOKUP
        self._layers = self._ranked_layers()

    def verdict(self) -> Verdict:
        self._merge_values()
        media_lack = self._choose_media()
        # A picture of a video that nobody can watch is not worth a request.
        thumbnail_lack = None if media_lack else self._choose_thumbnail()
        video = Video(**self._fields)
        lack = self._expiry(video) or media_lack or thumbnail_lack or _title_lack(video)
        reason, detail = lack or (None, "")
        return Verdict(self._seen, video, self._sources, reason, detail, self._faults)

    def _ranked_layers(self) -> list[_Layer]:
        own: list[_Layer] = []
        cards: list[_Layer] = []
        if self._overrides:
            own.append(_layer(_OVERRIDE, Video(**self._overrides)))
        for sighting in self._seen.sightings:
            layer = sighting.syntax.value, sighting.values, sighting.thumbnails
            (cards if sighting.syntax in CARDS else own).append(layer)
        if answer := self._oembed.values:
            own.append(_layer(_OEMBED, answer))
        if self._seen.derived_thumbnail:
            own.append((_PROVIDER, Video(), [self._seen.derived_thumbnail]))
        return own + cards

    def _offer(self, name: str, value: object, source: str) -> None:
        removed = name in self._overrides and source != _OVERRIDE
        if value is not None and name not in self._fields and not removed:
            self._fields[name], self._sources[name] = value, source

    def _put(self, name: str, value: object, source: str) -> None:
        if value is None:
            self._fields.pop(name, None)
            self._sources.pop(name, None)
        else:
            self._fields[name], self._sources[name] = value, source

    def _merge_values(self) -> None:
        for source, video, _ in self._layers:
            values = astuple(video)
            for at, name in _MERGED:
                if values[at] is not None and values[at] != ():
                    self._offer(name, values[at], source)
        facts = self._page.facts
        self._offer("title", cut(facts.title or facts.heading or "", MAX_TITLE) or None, _PAGE)
        self._offer("description", cut(facts.description or "", MAX_DESCRIPTION) or None, _PAGE)
        self._offer("description", self._fields.get("title"), "title")
        self._decide_live()
        if "uploader_info" in self._fields and not self._uploader_info_fits():
            self._put("uploader_info", None, "")

    def _decide_live(self) -> None:
        for sighting in self._seen.sightings:
            start, end = sighting.broadcast or (None, None)
            if start and instant(start) <= self._now and not (end and has_passed(end, self._now)):
                self._offer("live", True, sighting.syntax.value)

    def _uploader_info_fits(self) -> bool:
        source = self._sources.get("uploader")
        if source is None or self._sources["uploader_info"] not in (source, _OVERRIDE):
            return False
        return host_of(self._fields["uploader_info"]) == host_of(self._page.url)

    def _choose_media(self) -> Objection | None:
        refusal = self._oembed.fault if self._oembed.state is State.BROKEN else None
        if self._oembed.fault:
            self._faults.append(self._oembed.fault)
        files = self._media_options("content_loc", self._seen.files)
        players = self._media_options("player_loc", self._seen.players)
        file, player = self._choose(FILE, files), None if refusal else self._choose(PLAYER, players)
        if file and player and file.doubtful != player.doubtful:
            file, player = (None, player) if file.doubtful else (file, None)
        self._record("content_loc", file, files)
        self._record("player_loc", player, players)
        self._describe_file(file, first=bool(file and file.option.url == self._declared_file()))
        if file or player:
            return None
        if refusal:
            return _REASONS.get(refusal.rule, Reason.UNUSABLE_MEDIA), _sentence(refusal)
        if files or players:
            return Reason.UNUSABLE_MEDIA, _sentence(self._faults[-1])
        return Reason.NO_URL, "It has no file or player of its own."

    def _media_options(self, name: str, candidates: list[Candidate]) -> list[Option]:
        options = [Option(found.url, found.source, found.signed) for found in candidates]
        if name in self._overrides:
            options = [Option(self._overrides[name], _OVERRIDE)] if self._overrides[name] else []
        return [option for option in options if option.url != self._page.url]

    def _declared_file(self) -> str | None:
        return self._seen.files[0].url if self._seen.files else None

    def _describe_file(self, file: Choice | None, first: bool) -> None:
        """The type and size that a page states are those of its first file."""
        for name in _FILE_FACTS:
            if not first and name not in self._overrides:
                self._put(name, None, "")
            if file and file.values:
                self._offer(name, getattr(file.values, name), _CHECK)

    def _choose_thumbnail(self) -> Objection | None:
        options = self._thumbnail_options()
        choice = self._choose(THUMBNAIL, list(options.values()))
        # The page's image may be its logo: even a picture that will expire is better.
        if not choice or choice.poor:
            choice = self._fall_back(options, choice)
        self._record("thumbnail_loc", choice, list(options.values()))
        if choice:
            self._describe_thumbnail(choice)
            if choice.option.source == _FRAME:
                self._describe_by_frame(choice.option.stated or Video())
            return None
        if options:
            return Reason.UNUSABLE_THUMBNAIL, _sentence(self._faults[-1])
        return Reason.MISSING_THUMBNAIL, "It has no poster or thumbnail, and the page has no image."

    def _thumbnail_options(self) -> dict[str, Option]:
        options: dict[str, Option] = {}
        for source, video, urls in self._layers:
            for url in urls:
                if url not in options:
                    stated = video if url == urls[0] else None
                    options[url] = Option(url, source, _expires(url), stated)
        return options

    def _fall_back(self, tried: dict[str, Option], choice: Choice | None) -> Choice | None:
        for role, option in self._fallbacks():
            if option.url not in tried:
                tried[option.url] = option
                found = self._choose(role, [option])
                if found and not found.poor:
                    return found
                choice = choice or found
        return choice

    def _fallbacks(self) -> Iterator[tuple[Role, Option]]:
        """One at a time, so that a file is read only if nothing before its frame will do."""
        image = self._page.facts.image
        images = [(THUMBNAIL, Option(image, _PAGE, _expires(image)))] if image else []
        file = self._fields.get("content_loc")
        # A video at a host has its thumbnail there, even if the host is silent today.
        if file and self._output_url and not self._seen.oembed:
            if is_pictured(self._page, self._seen, self._evidence):
                yield from images
            check = self._evidence.check(Kind.FRAME, file)
            if check.frame:
                yield FRAME, Option(self._output_url + check.frame, _FRAME, stated=check.values)
            elif check.fault:
                # The last fault stays the one that tells why a thumbnail was refused.
                self._faults.insert(0, check.fault)
        yield from images

    def _describe_by_frame(self, measured: Video) -> None:
        self._faults.append(Flaw.FRAME_USED.of(self._fields["content_loc"]))
        self._offer("duration", measured.duration, _FRAME)
        if not self._fields.keys() & {"width", "height"}:
            self._offer("width", measured.width, _FRAME)
            self._offer("height", measured.height, _FRAME)

    def _describe_thumbnail(self, choice: Choice) -> None:
        for values, source in (
            (choice.values, _CHECK),
            (choice.option.stated, choice.option.source),
        ):
            if values and values.thumbnail_width and values.thumbnail_height:
                self._put("thumbnail_width", values.thumbnail_width, source)
                self._put("thumbnail_height", values.thumbnail_height, source)
                return

    def _choose(self, role: Role, options: list[Option]) -> Choice | None:
        return choose(role, options, self._evidence, self._faults) if options else None

    def _record(self, name: str, choice: Choice | None, options: list[Option]) -> None:
        if choice:
            self._put(name, choice.option.url, choice.option.source)
        if choice and choice.option.signed:
            self._faults.append(Flaw.SIGNED_URL.of(choice.option.url, f"listed as {name}"))
        elif options and options[0].signed:
            self._faults.append(Flaw.SIGNED_URL_AVOIDED.of(options[0].url))

    def _expiry(self, video: Video) -> Objection | None:
        if video.expiration_date and has_passed(video.expiration_date, self._now):
            return Reason.EXPIRED, f"It expired on {video.expiration_date}."
        return None


def _layer(source: str, video: Video) -> _Layer:
    return source, video, [video.thumbnail_loc] if video.thumbnail_loc else []


def _title_lack(video: Video) -> Objection | None:
    return None if video.title else (Reason.MISSING_TITLE, "Neither it nor the page has a title.")


def _expires(url: str) -> bool:
    return "=" in url and is_signed(url)


def _sentence(fault: Fault) -> str:
    return f"{fault.value}: {fault.detail}."
