"""Describe one video of one page, as audit.json's `videos` does."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from exporters.audit.markup_to_paste import full_title, markup_to_paste
from exporters.audit.reconcile import SitemapMatch
from exporters.formats.rows import video_record
from pipelines.checks.robots import robots_url
from pipelines.model.fault import Fault, Reason
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import INCOMPLETE, JudgedPage, Status, Verdict, key_of, status_of
from pipelines.rules import RULES, Finding, finding_of
from pipelines.rules.access import access_faults, closures_of, missing_field_faults, url_obstacles
from pipelines.rules.catalogue import OBSTACLES
from pipelines.rules.markup_rules import REQUIRED_PROPERTIES, Markup
from pipelines.rules.site_rules import CLOSED_BY_SITE, is_copy
from pipelines.selection.visibility import has_player
from pipelines.store.codec import encode
from pipelines.store.stored_checks import Checks

# The parts of a page that `parts` names beside the fields that its markup gives.
PLAYER, MARKUP, PICTURE = "player", "markup", "picture"

_LACKS = {
    Reason.MISSING_THUMBNAIL: "thumbnail",
    Reason.UNUSABLE_THUMBNAIL: "thumbnail",
    Reason.MISSING_TITLE: "title",
    Reason.UNUSABLE_MEDIA: "media",
    Reason.DELETED: "media",
    Reason.PRIVATE: "media",
}
# These explain a lack, but are also reported where there is none.
_OTHER_CAUSES = ("private-url", "refused-by-host", "oembed-unknown", "video-restricted")
_REFUSED_THUMBNAIL = ("thumbnail-transparent", "thumbnail-too-small", "thumbnail-needs-referer")


class VideoRow(NamedTuple):
    url: str
    video: str
    language: str
    status: Status
    watch_page: bool
    # Its place in `STANDINGS`.
    step: int
    # The step might be higher, had every check been answered.
    in_doubt: bool
    obstacle: str | None
    # As JSON: the rules of all its obstacles, and those whose fix alone makes it eligible.
    obstacles: str
    sole_fixes: str
    # The checks that were never sent, although it counts as indexable.
    unverified: str | None
    # It counts as indexable only because the site's sitemap gives what the page lacks.
    needs_sitemap: bool
    # What the page has that could be taken away to silence a finding.
    parts: str
    title: str
    duration: int
    thumbnail: str | None
    player: str | None
    # All its identities, as JSON.
    keys: str
    # Its record in audit.json.
    json: str


class PageRows:
    """Makes the rows of one page."""

    def __init__(self, judged: JudgedPage, checks: Checks, timezone: str | None) -> None:
        self._timezone = timezone
        self._judged = judged
        self._checks = checks
        self._markup = Markup(judged.page)

    def lacks(self, verdict: Verdict, match: SitemapMatch | None) -> set[str]:
        """Name what the video needs before it can be listed, once its page is open to Google."""
        is_supplied = (match and match.completes) or self._markup.gives_thumbnail(verdict)
        reasons = set(verdict.reasons) - (INCOMPLETE if is_supplied else set())
        lacks = {_LACKS[reason] for reason in reasons if reason in _LACKS}
        return lacks | {"thumbnail"} if _has_only_refused_thumbnail(verdict, match) else lacks

    def status(self, verdict: Verdict, match: SitemapMatch | None) -> Status:
        if not INCOMPLETE.issuperset(verdict.reasons):
            return status_of(verdict)
        if not self.lacks(verdict, match):
            return Status.INDEXABLE
        return status_of(verdict) if verdict.reason else Status.HELD_BACK

    def row(self, verdict: Verdict, status: Status, match: SitemapMatch | None) -> VideoRow:
        judged, video, (key, *aliases) = self._judged, verdict.video, verdict.seen.keys
        faults = [*verdict.obstacles, *url_obstacles(verdict)]
        needs = [] if status is Status.LEFT_OUT else self._needs(verdict, match, faults)
        obstacles = list(dict.fromkeys(rule for fixes in needs for rule in sorted(fixes)))
        is_listed, watch_page = status is Status.INDEXABLE, not verdict.misplacements
        step = 1 + is_listed * (1 + watch_page + (not faults))
        is_unanswered = is_listed and faults and all(RULES[x].unchecked for x in obstacles)
        unverified, parts = " ".join(_unsent_checks(verdict, self._checks)), self._parts(verdict)
        record: dict[str, Any] = {
            "loc": judged.page.url,
            "video": key,
            "status": status,
            "watch_page": watch_page,
            "eligible": is_listed and not faults,
            **video_record(video),
            "sources": verdict.sources,
            "found_in": list(dict.fromkeys(x.via or x.syntax for x in verdict.seen.sightings)),
        }
        optional = {
            "aliases": aliases,
            "reason": verdict.reason,
            "obstacle": faults and faults[0].rule,
            "obstacle_detail": verdict.misplacements and verdict.misplacements[0].value,
            "obstacles": obstacles,
            "player": verdict.player,
            "unverified": unverified,
            "parts": parts,
        }
        record |= {name: value for name, value in optional.items() if value}
        if verdict.reason:
            record["detail"] = verdict.detail
        if status is not Status.LEFT_OUT:
            listed = match.usable if match else None
            record["markup"] = markup = markup_to_paste(
                judged, verdict, listed, self._checks, self._timezone
            )
            record["markup_lacks"] = [name for name in REQUIRED_PROPERTIES if name not in markup]
        sole_fixes = set.intersection(*needs) if needs else set()
        return VideoRow(
            url=judged.page.url,
            video=key,
            language=judged.page.facts.main_language,
            status=status,
            watch_page=watch_page,
            step=step,
            in_doubt=status is Status.UNCHECKED or bool(is_unanswered),
            obstacle=record.get("obstacle"),
            obstacles=encode(obstacles),
            sole_fixes=encode([rule for rule in sole_fixes if not RULES[rule].unchecked]),
            unverified=unverified or None,
            needs_sitemap=is_listed and verdict.reason is not None,
            parts=parts,
            title=full_title(judged.page, verdict) or "",
            duration=video.duration or 0,
            thumbnail=video.thumbnail_loc,
            player=video.player_loc,
            keys=encode(verdict.seen.keys),
            json=encode(record),
        )

    def _needs(
        self, verdict: Verdict, match: SitemapMatch | None, obstacles: list[Fault]
    ) -> list[set[str]]:
        """For each thing that stands in the video's way, the rules of which any fix removes it."""
        page, lacks = self._judged.page, self.lacks(verdict, match)
        closures: list[str] = [fault.rule for fault in closures_of(verdict, page)]
        rules: list[str] = [OBSTACLES[fault.rule].id for fault in obstacles]
        if verdict.misplacements:
            # A page of its own puts the player in view, too.
            rules = [rule for rule in rules if "browser" not in RULES[rule].needs]
        if is_copy(self._judged) and not CLOSED_BY_SITE.isdisjoint(closures):
            closures = ["only-on-closed-page", *(x for x in closures if x not in CLOSED_BY_SITE)]
            rules = [rule for rule in rules if rule != "not-a-watch-page"]
        needs = [{rule} for rule in closures]
        faults = (*access_faults(verdict, page), *missing_field_faults(verdict)) if lacks else ()
        for lack in sorted(lacks):
            others = {fault.rule for fault in faults if fault.rule in _OTHER_CAUSES}
            needs += _needs_for(lack, faults) or [{*others} or {"not-checked"}]
        return needs + [{rule} for rule in rules]

    def _parts(self, verdict: Verdict) -> str:
        fields = self._markup.fields_given(verdict)
        parts = [PLAYER] * has_player(verdict) + [MARKUP] * (fields is not None)
        parts += [PICTURE] * any(each.fields.thumbnails for each in verdict.seen.sightings)
        return " ".join([*parts, *(fields or ())])


def _needs_for(lack: str, faults: Sequence[Fault]) -> list[set[str]]:
    """Any one of the URLs that were tried will do, but only once all its faults are mended."""
    kinds = (lack, "video") if lack == "media" else (lack,)
    urls = {fault.value for fault in faults if RULES[fault.rule].blocks in kinds}
    blocking = [fault for fault in faults if RULES[fault.rule].blocks in (*kinds, "eligibility")]
    by_url = {tuple(sorted({x.rule for x in blocking if x.value == url})) for url in urls}
    return [set(rules) for rules in product(*sorted(by_url)) if rules]


def _has_only_refused_thumbnail(verdict: Verdict, match: SitemapMatch | None) -> bool:
    """A crawl lists a transparent or tiny thumbnail if it has no other, but Google refuses it."""
    refused = {fault.value for fault in verdict.faults if fault.rule in _REFUSED_THUMBNAIL}
    refused -= set(verdict.host_thumbnails)
    listed = match.usable.thumbnail_loc if match and match.usable else None
    return verdict.video.thumbnail_loc in refused and (listed is None or listed in refused)


def _unsent_checks(verdict: Verdict, checks: Checks) -> list[str]:
    """Name each as the rules that need it do."""
    if verdict.reason:
        return []
    wanted = {
        "thumbnail-check": (Kind.THUMBNAIL, verdict.video.thumbnail_loc),
        "media-check": (Kind.MEDIA, verdict.video.content_loc),
        "host": (Kind.OEMBED, verdict.seen.oembed),
    }
    # A signed URL has a finding of its own, and is never requested.
    signed = {fault.value for fault in verdict.faults if fault.rule == "signed-url"}
    return [
        name
        for name, (kind, url) in wanted.items()
        if url and url not in signed and not checks.get(kind, url)
    ]


def rests_on(rule: str, unverified: str) -> bool:
    """Tell whether a rule needs one of these checks."""
    return not RULES[rule].needs.isdisjoint(unverified.split())


def unchecked_players(judged: JudgedPage, checks: Checks) -> Iterator[Finding]:
    """Report each player whose host's robots.txt, its only check, gave no answer."""
    for verdict in judged.verdicts:
        if verdict.reason is None and (player := verdict.video.player_loc):
            check = checks.get(Kind.ROBOTS, robots_url(player))
            if check and check.fault:
                yield finding_of(check.fault, judged.page.url, video=key_of(verdict))
