"""Put together one video's entry, with each field from the best source that has it."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import astuple

from pipelines.model.answers import State
from pipelines.model.fault import Fault, Objection, Reason
from pipelines.model.sighting import track_of
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import Verdict
from pipelines.model.video import Broadcast, Chapter, Video, VideoUrl
from pipelines.selection.check_results import CheckResults
from pipelines.selection.layers import CARD, OEMBED, OVERRIDE, PAGE, PROVIDER, SELECTOR, Layers
from pipelines.selection.locations import (
    FILE,
    FRAME,
    PLAYER,
    THUMBNAIL,
    Choice,
    Role,
    choose,
    dead_player,
)
from pipelines.selection.topic import Topic, Wording
from pipelines.selection.wording import choose_description
from pipelines.urls import host_of
from pipelines.urls.identity import locate
from pipelines.urls.signatures import is_signed
from pipelines.values.chapters import settled
from pipelines.values.dates import instant

_CHECK, _FRAME = "check", "frame"
_CHOSEN = ("title", "description", "content_loc", "player_loc")
_FILE_FACTS = ("mime_type", "file_size")
_MERGED = [
    (at, name)
    for at, name in enumerate(Video.__struct_fields__)
    if name not in _CHOSEN and not name.startswith("thumbnail_")
]
_REASONS = {"video-deleted": Reason.DELETED, "video-private": Reason.PRIVATE}
_GENERAL_IMAGE = re.compile(r"(?:logo|favicon|default|placeholder|fallback)[^/]*$", re.IGNORECASE)


class EntryBuilder:
    """Works out one verdict, as far as the video itself decides it."""

    def __init__(self, topic: Topic, layers: Layers, checks: CheckResults) -> None:
        self._topic = topic
        self._page = topic.page
        self._layers = layers
        self._seen = layers.seen
        self._overrides = layers.overrides
        self._checks = checks
        self._policy = checks.policy
        self._fields: dict[str, Any] = {}
        self._file_chapters: tuple[Chapter, ...] = ()
        self._verdict = Verdict(layers.seen, Video(), is_subject=layers.is_subject)
        self._sources = self._verdict.sources
        self._faults = self._verdict.faults

    def verdict(self, title: Wording | None) -> Verdict:
        self._merge_values()
        self._word(title)
        no_media = self._choose_media()
        no_thumbnail = self._choose_thumbnail() if self._exists(no_media) else None
        self._choose_chapters()
        verdict = self._verdict
        verdict.video = video = Video(**self._fields)
        objections = list(
            filter(None, (self._expiry(video), no_media, no_thumbnail, _no_title(video)))
        )
        if objections:
            verdict.reason, verdict.detail = objections[0]
            verdict.reasons = [reason for reason, _ in objections]
        return verdict

    def look_up(self) -> None:
        """Ask for the checks that the verdict needs, without wording the entry."""
        self._merge_values()
        if self._exists(self._choose_media()):
            self._choose_thumbnail()
        self._choose_chapters()
        if self._policy.watch_pages_url and (captions := track_of(self._seen, "captions")):
            self._checks.check(Kind.CAPTIONS, captions)
        # Whether the page's image beats the frame is known only once the site has been learned.
        if self._sources.get("thumbnail_loc") == _FRAME and (image := self._page.facts.image):
            self._choose(THUMBNAIL, [_image(image, PAGE)])

    def _exists(self, no_media: Objection | None) -> bool:
        """A dead file can be restored, so its thumbnail matters. A host withdraws both at once."""
        is_withdrawn = self._layers.oembed.state is State.BROKEN
        return not no_media or not (is_withdrawn or no_media[0] is Reason.NO_URL)

    def _offer(self, name: str, value: object, source: str) -> None:
        """Set a field, unless a better source has set it or an override has removed it."""
        removed = name in self._overrides and source != OVERRIDE
        if value is not None and name not in self._fields and not removed:
            self._fields[name], self._sources[name] = value, source

    def _put(self, name: str, value: object, source: str) -> None:
        if value is None:
            self._fields.pop(name, None)
            self._sources.pop(name, None)
        else:
            self._fields[name], self._sources[name] = value, source

    def _word(self, title: Wording | None) -> None:
        description = choose_description(self._topic, self._layers, title)
        for name, wording in (("title", title), ("description", description)):
            if wording:
                self._offer(name, wording.text, wording.source)
                if wording.is_shared:
                    self._verdict.fallbacks.append(name)

    def _merge_values(self) -> None:
        for source, fields in (*self._layers.own, *self._layers.social):
            values = astuple(fields.values)
            for at, name in _MERGED:
                if values[at] is not None and values[at] != ():
                    self._offer(name, values[at], source)
        if any(map(self._is_on_air, self._fields.get("broadcasts", ()))):
            self._offer("live", True, self._sources["broadcasts"])
        if self._sources.get("uploader_type") != self._sources.get("uploader"):
            self._put("uploader_type", None, "")
        published = self._page.facts.published
        if self._layers.is_subject and published and not self._policy.is_future(published):
            self._offer("publication_date", published, PAGE)
        if "uploader_info" in self._fields and not self._uploader_info_fits():
            self._put("uploader_info", None, "")

    def _has_begun(self, broadcast: Broadcast) -> bool:
        return bool(broadcast.start and self._policy.has_come(instant(broadcast.start).timestamp()))

    def _is_on_air(self, broadcast: Broadcast) -> bool:
        is_over = broadcast.end and self._policy.has_passed(broadcast.end)
        return self._has_begun(broadcast) and not is_over

    def _is_scheduled(self) -> bool:
        """Whether it is a stream that has yet to begin, and so has no file to check."""
        broadcasts = self._fields.get("broadcasts", ())
        is_coming = any(each.start and not self._has_begun(each) for each in broadcasts)
        return is_coming and not self._fields.get("live")

    def _choose_chapters(self) -> None:
        """Take those that the page can seek to, or else the first source's."""
        offers = [(self._sources.get("chapters", ""), self._fields.get("chapters", ()))]
        if track := track_of(self._seen, "chapters"):
            offers.append(
                ("track", (self._checks.check(Kind.CHAPTERS, track).values or Video()).chapters)
            )
        offers += ((CARD, card.chapters) for card in self._seen.cards)
        offers.append((_CHECK, self._file_chapters))
        duration = self._fields.get("duration")
        usable = [(source, settled(chapters, duration)) for source, chapters in offers if chapters]
        source, chapters = max(
            usable, key=lambda x: (any(each.url for each in x[1]), bool(x[1])), default=("", ())
        )
        self._put("chapters", chapters or None, source)

    def _uploader_info_fits(self) -> bool:
        source = self._sources.get("uploader")
        if source is None or self._sources["uploader_info"] not in (source, OVERRIDE):
            return False
        return host_of(self._fields["uploader_info"]) == host_of(self._page.url)

    def _choose_media(self) -> Objection | None:
        oembed = self._layers.oembed
        refusal = oembed.fault if oembed.state is State.BROKEN else None
        if oembed.fault:
            self._faults.append(oembed.fault)
        files = self._media_candidates("content_loc", self._seen.files)
        players = self._media_candidates("player_loc", self._seen.players)
        role = FILE._replace(check=None) if self._is_scheduled() else FILE
        file, player = self._choose(role, files), None if refusal else self._choose(PLAYER, players)
        if file and player and file.is_doubtful != player.is_doubtful:
            file, player = (None, player) if file.is_doubtful else (file, None)
        self._record("content_loc", file, files)
        self._record("player_loc", player, players)
        self._describe_file(file)
        if file and role.check:
            dead = dead_player(self._seen, file.candidate.url, self._checks)
            self._verdict.player_faults = [dead] if dead else []
        if file or player:
            return None
        if refusal:
            return _REASONS.get(refusal.rule, Reason.UNUSABLE_MEDIA), _sentence(refusal)
        if files or players:
            return Reason.UNUSABLE_MEDIA, _sentence(self._faults[-1])
        return Reason.NO_URL, "It has no file or player of its own."

    def _media_candidates(self, name: str, candidates: list[VideoUrl]) -> list[VideoUrl]:
        selected = (getattr(card.selected, name, None) for card in self._seen.cards)
        if name in self._overrides:
            candidates = [VideoUrl(url, OVERRIDE)] if (url := self._overrides[name]) else []
        elif url := next(filter(None, selected), None):
            # A host's watch page, as the selector may have found it, is listed as its player.
            place = locate(url, self._policy.providers)
            candidates = [VideoUrl(place.url or url, SELECTOR, place.signed)]
        return [candidate for candidate in candidates if candidate.url != self._page.url]

    def _describe_file(self, file: Choice | None) -> None:
        # The type and size that a page states are those of its first file.
        is_first = file and any(one.url == file.candidate.url for one in self._seen.files[:1])
        for name in _FILE_FACTS:
            if not is_first and name not in self._overrides:
                self._put(name, None, "")
        if not (file and file.values):
            return
        for name in _FILE_FACTS:
            self._offer(name, getattr(file.values, name), _CHECK)
        self._file_chapters = file.values.chapters
        if not ({"duration", "live"} & {*self._fields} or "duration" in self._overrides):
            header = file.values
            if self._checks.check(Kind.MEDIA, file.candidate.url).duration_follows:
                header = self._checks.check(Kind.DURATION, file.candidate.url).values or header
            self._offer("duration", header.duration, _CHECK)
            self._offer("live", header.live, _CHECK)
            self._file_chapters = header.chapters

    def _choose_thumbnail(self) -> Objection | None:
        tried = self._own_thumbnails()
        choice = self._choose(THUMBNAIL, list(tried.values()))
        # The page's image may be its logo, so even a picture that will expire is better.
        if not choice or choice.is_poor:
            choice = self._fall_back(tried, choice)
        self._record("thumbnail_loc", choice, list(tried.values()))
        self._verdict.host_thumbnails = [
            x.url for x in tried.values() if x.source in (OEMBED, PROVIDER)
        ]
        if choice:
            self._describe_thumbnail(choice)
            return None
        if tried:
            return Reason.UNUSABLE_THUMBNAIL, _sentence(self._faults[-1])
        return Reason.MISSING_THUMBNAIL, "It has no poster or thumbnail, and the page has no image."

    def _own_thumbnails(self) -> dict[str, VideoUrl]:
        candidates: dict[str, VideoUrl] = {}
        for source, fields in (*self._layers.own, *self._layers.social):
            for url in fields.thumbnails:
                stated = fields.values if url == fields.thumbnails[0] else None
                candidates.setdefault(url, _image(url, source, stated))
        return candidates

    def _fall_back(self, tried: dict[str, VideoUrl], choice: Choice | None) -> Choice | None:
        for role, candidate in self._other_thumbnails():
            if candidate.url not in tried:
                tried[candidate.url] = candidate
                found = self._choose(role, [candidate])
                if found and not found.is_poor:
                    return found
                choice = choice or found
        return choice

    def _other_thumbnails(self) -> Iterator[tuple[Role, VideoUrl]]:
        """Yield them one at a time, so that a file is read only if no picture will do."""
        for card in self._seen.cards:
            if card.picture:
                yield THUMBNAIL, _image(card.picture, CARD)
        image = self._page.facts.image
        images = [(THUMBNAIL, _image(image, PAGE))] if image else []
        file, output_url = self._fields.get("content_loc"), self._policy.output_url
        # A video at a host has its thumbnail there, even if the host is silent today.
        if file and output_url and not self._seen.oembed:
            if image and self._layers.is_subject and not self._is_site_image(image):
                yield from images
            check = self._checks.check(Kind.FRAME, file)
            if check.fault:
                # The last fault must stay the one that says why a thumbnail was refused.
                self._faults.insert(0, check.fault)
            if check.frame:
                yield FRAME, VideoUrl(output_url + check.frame, _FRAME, stated=check.values)
        yield from images

    def _is_site_image(self, url: str) -> bool:
        return bool(_GENERAL_IMAGE.search(url)) or self._topic.template.has_image(url)

    def _describe_thumbnail(self, choice: Choice) -> None:
        candidate = choice.candidate
        if candidate.source == PAGE and self._is_site_image(candidate.url):
            self._verdict.fallbacks.append("thumbnail_loc")
        if candidate.source == _FRAME:
            self._describe_by_frame(candidate.stated or Video())
        for values, source in ((choice.values, _CHECK), (candidate.stated, candidate.source)):
            if values and values.thumbnail_width and values.thumbnail_height:
                self._put("thumbnail_width", values.thumbnail_width, source)
                self._put("thumbnail_height", values.thumbnail_height, source)
                return

    def _describe_by_frame(self, measured: Video) -> None:
        self._faults.append(Fault("frame-used", self._fields["content_loc"]))
        self._offer("duration", measured.duration, _FRAME)
        if not self._fields.keys() & {"width", "height"}:
            self._offer("width", measured.width, _FRAME)
            self._offer("height", measured.height, _FRAME)

    def _choose(self, role: Role, candidates: list[VideoUrl]) -> Choice | None:
        return choose(role, candidates, self._checks, self._faults) if candidates else None

    def _record(self, name: str, choice: Choice | None, candidates: list[VideoUrl]) -> None:
        if choice:
            self._put(name, choice.candidate.url, choice.candidate.source)
        if choice and choice.candidate.signed:
            self._faults.append(Fault("signed-url", choice.candidate.url, f"listed as {name}"))
        elif candidates and candidates[0].signed:
            url = candidates[0].url
            if all(fault.value != url for fault in self._faults):
                self._faults.append(Fault("signed-url-avoided", url))

    def _expiry(self, video: Video) -> Objection | None:
        if video.expiration_date and self._policy.has_passed(video.expiration_date):
            by = "the overrides" if self._sources["expiration_date"] == OVERRIDE else "the page"
            return Reason.EXPIRED, f"It expired on {video.expiration_date}, according to {by}."
        return None


def _no_title(video: Video) -> Objection | None:
    return None if video.title else (Reason.MISSING_TITLE, "Neither it nor the page has a title.")


def _image(url: str, source: str, stated: Video | None = None) -> VideoUrl:
    return VideoUrl(url, source, "=" in url and is_signed(url), stated)


def _sentence(fault: Fault) -> str:
    return f"{fault.value}: {fault.detail}."
