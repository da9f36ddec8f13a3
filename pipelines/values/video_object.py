"""Turn a VideoObject's properties, as they were written, into valid sitemap values."""

import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any, TypeVar

from pipelines.model.fault import Fault
from pipelines.model.sighting import Fields
from pipelines.model.video import (
    FIELD_OF_PROPERTY,
    FIELDS,
    MAX_DURATION,
    MAX_TAGS,
    MAX_TITLE,
    MAX_UPLOADER,
    MAX_URL_LENGTH,
    Broadcast,
    Chapter,
    Form,
    Price,
    Restriction,
    Video,
)
from pipelines.urls import absolute, without_query
from pipelines.values import numbers, restrictions
from pipelines.values.chapters import chapters_in
from pipelines.values.dates import DEADLINE_YEARS, GREGORIAN_YEARS, foreign_year, w3c_date
from pipelines.values.durations import seconds
from pipelines.values.plain_text import plain
from pipelines.values.prices import price
from pipelines.values.shapes import Scalar, first, members, objects, scalars

T = TypeVar("T")

# What a template leaves behind when it has no value.
_UNFILLED = re.compile(
    r"null|undefined|NaN|Array|\[object \w+\]|\{\{.*\}\}|\{%.*%\}|<[%?].*[%?]>"
    r"|[$#]\{[^{}]*\}|%%?\w+%%?|None|<no value>|<nil>|\[\w+(?::[\w-]+)+\]"
)
_IN_HOURS = re.compile(r"PT[1-9]\d?H(?:\d+M)?(?:\d+S)?")
_MIME_TYPE = re.compile(r"(?:video|application|audio)/[\w.+-]{1,60}", re.A)
_VIEWS = re.compile(r"(?:Watch|View)Action|UserPlays", re.I)
_OTHER_INTERACTION = re.compile(r"User(?!Plays|PageVisits)|like|comment|download|share", re.I)
_MAX_TAG = 256
_MAX_QUOTED = 200
# Each thumbnail may cost a request.
_MAX_THUMBNAILS = 8


def fields_of(raw: dict[str, object], page_url: str) -> Fields:
    """Give the valid values among a VideoObject's properties, and a record of the others."""
    reader = _Reader(raw, page_url)
    video = reader.video()
    thumbnails = reader.thumbnails()
    if thumbnails:
        video.thumbnail_width, video.thumbnail_height = next(iter(thumbnails.values()))
    return Fields(video, list(thumbnails)[:_MAX_THUMBNAILS], reader.rejected)


def is_unfilled(value: object) -> bool:
    """Whether it is what a template prints when it has no value."""
    return isinstance(value, str) and _UNFILLED.fullmatch(value.strip()[:_MAX_QUOTED]) is not None


def offset_of(clip: dict[str, Any], name: str) -> int | None:
    """Read a Clip's start or end, in seconds."""
    number = numbers.decimal(first(clip.get(name)))
    return int(number) if number is not None and 0 <= number <= 100 * MAX_DURATION else None


def seeks_page(url: str, page_url: str) -> bool:
    """Whether a URL is the page's own with a query added, as Google asks of a key moment."""
    is_same_page = without_query(url).rstrip("/") == without_query(page_url).rstrip("/")
    return is_same_page and "?" in url and url != page_url


class _Reader:
    def __init__(self, raw: dict[str, object], page_url: str) -> None:
        self.raw = raw
        self.page_url = page_url
        self.rejected: list[Fault] = []

    def video(self) -> Video:
        present = {FIELD_OF_PROPERTY[name] for name in self.raw.keys() & FIELD_OF_PROPERTY.keys()}
        video = Video(**{name: self.field(name) for name in FIELDS if name in present})
        if "uploader" in present:
            self.add_uploader(video)
        if "description" in present and not video.chapters:
            # The line breaks are gone from the description that was read.
            written = str(first(self.raw.get("description")) or "")
            video.chapters = tuple(chapters_in(written.splitlines())) if "0:0" in written else ()
        return video

    def field(self, name: str) -> Any:
        """Read a field by its form. URLs are left out, since each has several candidates."""
        field = FIELDS[name]
        properties = field.properties.split()
        match field.form:
            case Form.TEXT if name != "uploader":
                return self.text(field.limit, *properties)
            case Form.DATE:
                return self.date(name, self.values(*properties))
            case Form.DEADLINE:
                return self.date(name, self.values(*properties), DEADLINE_YEARS)
            case Form.FLAG if name == "requires_subscription":
                return self.subscription()
            case Form.FLAG:
                return self.flag(name, field.own_property)
            case Form.COUNT:
                return self.read(name, self.views(), numbers.count, "is not a count")
            case Form.MIME_TYPE:
                return next(filter(None, map(_mime_type, self.values(*properties))), None)
            case Form.BYTES:
                return numbers.byte_size(first(self.raw[field.own_property]))
            case Form.PIXELS:
                return _pixels(self.raw[field.own_property])
        return _OWN_READERS[field.form](self) if field.form in _OWN_READERS else None

    def values(self, *names: str, keys: tuple[str, ...] = ()) -> Iterator[Scalar]:
        for name in names:
            if name in self.raw:
                for value in scalars(self.raw[name], *keys):
                    if is_unfilled(value):
                        self.reject(name, value, "is a placeholder that was never filled in")
                    else:
                        yield value

    def reject(self, field: str, value: object, why: str) -> None:
        quoted = str(value)[:_MAX_QUOTED].encode(errors="replace").decode()
        if len(self.rejected) < MAX_TAGS:
            self.rejected.append(Fault("invalid-value", quoted, f"{field} {why}"))

    def read(
        self, field: str, values: Iterator[Scalar], reader: Callable[[Scalar], T | None], why: str
    ) -> T | None:
        """Give the first value that can be read, and record those before it as rejected."""
        for value in values:
            if (result := reader(value)) is not None:
                return result
            self.reject(field, value, why)
        return None

    def text(self, limit: int, *names: str) -> str | None:
        texts = (plain(value, limit) for value in self.values(*names, keys=("text", "name")))
        return next(filter(None, texts), None)

    def date(
        self, field: str, values: Iterator[Scalar], years: Container[int] = GREGORIAN_YEARS
    ) -> str | None:
        for value in values:
            if found := w3c_date(value, years=years):
                return found
            self.reject(field, value, foreign_year(value) or "is not a complete, unambiguous date")
        return None

    def flag(self, field: str, name: str) -> bool | None:
        return self.read(field, self.values(name, keys=("@id",)), numbers.flag, "is not yes or no")

    def duration(self) -> int | None:
        for value in self.values("duration", keys=("value", "name")):
            length = seconds(value)
            if length is None:
                self.reject("duration", value, "is not a duration")
            elif 1 <= length <= MAX_DURATION:
                return length
            # Only a sitemap limits a video's length, so a duration in hours is valid markup.
            elif not (length and _IN_HOURS.fullmatch(str(value))):
                self.reject("duration", value, f"is {length} seconds, outside 1 to {MAX_DURATION}")
        return None

    def rating(self) -> float | None:
        stated = next(members(self.raw.get("aggregateRating")), None)
        details = stated if isinstance(stated, dict) else {}
        # A rating that nobody gave is a template's zero.
        if numbers.count(first(details.get("ratingCount", details.get("reviewCount")))) == 0:
            return None
        best = first(details.get("bestRating"))
        why = f"is not a number from 0 to {plain(best, 20) or 5}"
        scaled = partial(numbers.rating, best=best)
        return self.read("rating", scalars(stated, "ratingValue"), scaled, why)

    def views(self) -> Iterator[Scalar]:
        for counter in objects(self.raw.get("interactionStatistic")):
            kinds = scalars(counter.get("interactionType"), "@type", "@id", "name")
            if any(_VIEWS.search(str(kind)) for kind in kinds):
                yield from scalars(counter.get("userInteractionCount"))
        for value in self.values("interactionCount"):
            if not _OTHER_INTERACTION.search(str(value)):
                yield value

    def tags(self) -> tuple[str, ...]:
        values = list(self.values("keywords", keys=("name",)))
        # The members of a real list may hold commas of their own.
        if len(values) == 1:
            values = [*re.split("[,;、\uff0c]", plain(values[0], MAX_TAGS * _MAX_TAG) or "")]
        tags = dict.fromkeys(filter(None, (plain(value, _MAX_TAG) for value in values)))
        return tuple(tags)[:MAX_TAGS]

    def restriction(self) -> Restriction | None:
        allowed, denied = self.countries("regionsAllowed"), self.countries("ineligibleRegion")
        result = restrictions.restriction(allowed, denied)
        if allowed and not result:
            self.reject("restriction", " ".join(allowed), "is both allowed and ineligible")
        return result

    def countries(self, name: str) -> list[str]:
        keys = ("addressCountry", "identifier", "name", "address")
        listed = restrictions.countries(self.values(name, keys=keys))
        for unknown in listed.unknown:
            self.reject("restriction", unknown, "is not a country")
        return listed.known

    def platform(self) -> Restriction | None:
        listed = restrictions.platforms(self.values("platform", keys=("name",)))
        for unknown in listed.unknown:
            self.reject("platform", unknown, "is not web, mobile or tv")
        return restrictions.restriction(listed.known, [])

    def subscription(self) -> bool | None:
        details = objects(self.raw.get("requiresSubscription"))
        if any("@type" in found and "@value" not in found for found in details):
            return True
        required = self.flag("requires_subscription", "requiresSubscription")
        if required is None and self.flag("requires_subscription", "isAccessibleForFree") is False:
            return True
        return required

    def add_uploader(self, video: Video) -> None:
        for party in members([self.raw.get(name) for name in ("author", "creator", "publisher")]):
            name = plain(first(party, "name"), MAX_UPLOADER)
            if name and not (name.startswith(("http://", "https://")) or is_unfilled(name)):
                details = party if isinstance(party, dict) else {}
                video.uploader, video.uploader_info = name, self.url(first(details.get("url")))
                if str(first(details.get("@type"))).endswith("Person"):
                    video.uploader_type = "Person"
                return

    def chapters(self) -> Iterator[Chapter]:
        for clip in objects(self.raw.get("hasPart")):
            start, end = (offset_of(clip, name) for name in ("startOffset", "endOffset"))
            if start is not None and (title := plain(first(clip.get("name")), MAX_TITLE)):
                url = self.url(first(clip.get("url")))
                url = url if url and seeks_page(url, self.page_url) else None
                yield Chapter(start, title, end if end and end > start else None, url)

    def prices(self) -> Iterator[Price]:
        for offer in objects(self.raw.get("offers")):
            stated = next(objects(offer.get("priceSpecification")), {}) | offer
            amount = first([stated.get("price"), stated.get("lowPrice")])
            if amount is None or numbers.decimal(amount) == 0 or str(amount).lower() == "free":
                continue
            terms = scalars([stated.get("category"), stated.get("businessFunction")], "@id", "name")
            if found := price(amount, first(stated.get("priceCurrency")), str(list(terms))):
                yield found
            else:
                self.reject("price", amount, "is not an amount with an ISO 4217 currency")

    def broadcasts(self) -> Iterator[Broadcast]:
        for event in objects(self.raw.get("publication")):
            if numbers.flag(first(event.get("isLiveBroadcast"), "@id")):
                faults = len(self.rejected)
                start = self.date("live", scalars(event.get("startDate")), DEADLINE_YEARS)
                end = self.date("live", scalars(event.get("endDate")), DEADLINE_YEARS)
                # An end that cannot be read must not make it live for ever.
                if len(self.rejected) == faults:
                    yield Broadcast(start, end)

    def thumbnails(self) -> dict[str, tuple[int | None, int | None]]:
        """Give each URL, with the width and height that are declared for it."""
        found: dict[str, tuple[int | None, int | None]] = {}
        names = ("thumbnailUrl", "thumbnail", "image")
        for image in members([self.raw.get(name) for name in names]):
            details = image if isinstance(image, dict) else {}
            size = _pixels(details.get("width")), _pixels(details.get("height"))
            for written in scalars(image, "contentUrl", "url", "@id"):
                if not (url := self.url(written)):
                    self.reject("thumbnail_loc", written, "is not the http(s) URL of an image")
                elif not any(found.get(url, ())):
                    found[url] = size
        return found

    def url(self, written: object) -> str | None:
        if not isinstance(written, str) or is_unfilled(written) or "{{" in written:
            return None
        text = re.sub(r"&(?:amp;|#0?38;)+", "&", written.strip()).encode(errors="ignore").decode()
        url = absolute(text, self.page_url)
        return url if url and url != self.page_url and len(url) <= MAX_URL_LENGTH else None


_OWN_READERS: dict[Form, Callable[[_Reader], object]] = {
    Form.DURATION: _Reader.duration,
    Form.RATING: _Reader.rating,
    Form.TAGS: _Reader.tags,
    Form.COUNTRIES: _Reader.restriction,
    Form.PLATFORMS: _Reader.platform,
    Form.CHAPTERS: lambda reader: tuple(reader.chapters()),
    Form.BROADCASTS: lambda reader: tuple(reader.broadcasts()),
    Form.PRICES: lambda reader: tuple(reader.prices()),
}


def _mime_type(value: Scalar) -> str | None:
    name = str(value).partition(";")[0].strip()
    return name if _MIME_TYPE.fullmatch(name) else None


def _pixels(value: object) -> int | None:
    return None if value is None else numbers.pixels(first(value, "value", "name"))
