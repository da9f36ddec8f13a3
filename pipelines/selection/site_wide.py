"""Site-wide selection: of the pages that have a video, which list it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.selection import likeness
from pipelines.selection.evidence import Evidence
from pipelines.selection.signs import heading_of, in_content, ties_of
from pipelines.store.video_index import Presence, Ruling, Sign, Tally, VideoIndex

# So many articles can each have embedded a video on purpose; this many cannot.
FEW = 3
MANY = 10
# A page that gathers this many videos from other pages is a list of them.
GATHERED = 3


def select(
    video_index: VideoIndex, get_page: Callable[[str], Page | None], evidence: Evidence
) -> None:
    """Decide for every video that was counted in on more than one page."""
    video_index.describe(
        presence
        for url, rows in groupby(video_index.shared(), itemgetter(0))
        if (page := get_page(url))
        for presence in _presences(page, rows, evidence)
    )
    video_index.drop_copies()
    video_index.match_headings()
    video_index.mark_listings(GATHERED, MANY)
    video_index.enforce(
        ruling
        for _, tallies in groupby(video_index.tallies(), attrgetter("video"))
        for ruling in _rulings(list(tallies), video_index)
    )


def _presences(
    page: Page, rows: Iterable[tuple[str, int, str]], evidence: Evidence
) -> Iterator[Presence]:
    ties = ties_of(page, evidence)
    of_page = (
        sum(map(in_content, page.videos)),
        heading_of(page),
        likeness.language(page),
        likeness.work(page),
        likeness.plain_address(page),
        likeness.likeness(page),
    )
    for url, position, video in rows:
        signs, label = ties[position]
        yield Presence(video, url, position, signs, label, *of_page)


def _rulings(tallies: list[Tally], video_index: VideoIndex) -> Iterator[Ruling]:
    if furniture := _is_furniture(tallies, video_index):
        keepers = _subjects(tallies)
        better = f"its subject is {keepers[0].url}" if keepers else "no page has it as its subject"
        detail = f"It is repeated on {_works(tallies):,} pages, and {better}."
    else:
        keepers = _watch_pages(tallies)
        detail = f"It belongs on {keepers[0].url}."
    for tally in tallies:
        kept = tally in keepers
        # Of several lists with nothing to choose between them, one is enough.
        if not kept or tally.signs & Sign.LISTING:
            spared = tally.url if kept else ""
            reason = Reason.FURNITURE if furniture else _reason(tally)
            yield Ruling(tally.video, tally.language, tally.signs, spared, reason, detail)


def _reason(tally: Tally) -> Reason:
    if not tally.signs & Sign.CONTENT:
        return Reason.FURNITURE
    return Reason.LISTING_PAGE if tally.signs & Sign.LISTING else Reason.TEASER


def _is_furniture(tallies: list[Tally], video_index: VideoIndex) -> bool:
    if not _with(Sign.CONTENT, tallies):
        return _works(tallies) > 1
    posts = _without(Sign.LISTING, tallies)
    for language, works in _works_by_language(posts or tallies).items():
        if works >= MANY:
            return True
        if works > FEW and _fills_a_folder(
            video_index.urls(tallies[0].video, language), video_index
        ):
            return True
    return False


def _fills_a_folder(urls: list[str], video_index: VideoIndex) -> bool:
    """Whether these are at least half of the pages of the site, or of a section of it."""
    folders = Counter(
        "/".join(parts[:depth]) + "/"
        for parts in (url.partition("?")[0].split("/") for url in urls)
        for depth in range(3, len(parts))
    )
    return any(
        count > FEW and video_index.pages_under(folder, 2 * count + 1) <= 2 * count
        for folder, count in folders.items()
    )


def _subjects(tallies: list[Tally]) -> list[Tally]:
    """The pages most closely tied to a repeated video. What most of its pages show is no sign."""
    total = _works(tallies)
    rare = min(max(FEW, total // MANY), MANY - 1, total - 1)
    telling = sum(sign for sign in Sign.TIES if _works(_with(sign, tallies)) <= rare)
    marked = _with(telling, tallies)
    # A like word or a second player does not lift a video out of the footer.
    marked = _with(Sign.CONTENT | Sign.SUBJECT & telling | Sign.DESCRIBED & telling, marked)
    marked = _without(Sign.LISTING, marked) or marked
    if named := _with(Sign.SUBJECT & telling, marked):
        marked = named
    return _best_of_each_language(marked, lambda tally: tally.signs & telling)


def _watch_pages(tallies: list[Tally]) -> list[Tally]:
    shown = _with(Sign.CONTENT | Sign.SUBJECT, tallies) or tallies
    posts = _without(Sign.LISTING, shown)
    if not posts:
        return _best_of_each_language(shown, lambda tally: tally.signs & Sign.SUBJECT)
    if subjects := _with(Sign.SUBJECT, posts):
        return subjects + _without(Sign.SUBJECT | Sign.BESIDE_SUBJECT, posts)
    return posts


def _best_of_each_language(tallies: list[Tally], merit: Callable[[Tally], int]) -> list[Tally]:
    best = []
    for _, group in groupby(tallies, attrgetter("language")):
        ranked = sorted(group, key=lambda tally: (-merit(tally), tally.ranked_url))
        equals = [tally for tally in ranked if merit(tally) == merit(ranked[0])]
        best += equals[:1] if ranked[0].signs & Sign.LISTING else equals
    return best


def _with(signs: int, tallies: list[Tally]) -> list[Tally]:
    return [tally for tally in tallies if tally.signs & signs]


def _without(signs: int, tallies: list[Tally]) -> list[Tally]:
    return [tally for tally in tallies if not tally.signs & signs]


def _works_by_language(tallies: list[Tally]) -> dict[str, int]:
    works: dict[str, int] = {}
    for tally in tallies:
        works[tally.language] = works.get(tally.language, 0) + tally.works
    return works


def _works(tallies: list[Tally]) -> int:
    """Translations count once."""
    return max(_works_by_language(tallies).values(), default=0)
