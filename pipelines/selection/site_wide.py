"""Decide, for a video that several pages have, which of them list it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from pipelines.model.fault import Reason
from pipelines.selection.canonicals import Canonical
from pipelines.selection.check_results import CheckResults
from pipelines.selection.linked_pages import LinkedPages
from pipelines.selection.roles import BRIEF
from pipelines.selection.signs import SignReader
from pipelines.selection.teasers import teased_page
from pipelines.selection.topic import Topic, in_content, was_teaser
from pipelines.selection.visibility import is_gated
from pipelines.store.video_index import PageGroup, Presence, Ruling, Sign, VideoIndex
from pipelines.urls import without_query
from pipelines.values.plain_text import phrase

# Up to this many articles may each have embedded a video, however small the site.
FEW = 3
# From this many pages on, a video is listed on only one of them, or on those that are about it.
MANY = 10
# No editor embeds one video this often.
COUNTLESS = 100
# Shares of the pages of a site or a section.
HALF = 0.5
NEARLY_ALL = 0.7


def select(
    video_index: VideoIndex,
    topic_at: Callable[[str], Topic | None],
    pages: LinkedPages,
    checks: CheckResults,
    links: Iterable[tuple[str, list[int]]],
) -> None:
    """Record in the index which pages lose which videos. `links` are those of a sample of pages."""
    video_index.describe(
        presence
        for url, rows in groupby(video_index.shared(), itemgetter(0))
        if (topic := topic_at(url))
        for presence in _presences(topic, rows, pages, checks)
    )
    video_index.drop_copies(links)
    video_index.match_headings()
    video_index.mark_listings(FEW, MANY)
    video_index.enforce(
        ruling
        for _, groups in groupby(video_index.groups(), attrgetter("video"))
        for ruling in _rulings(list(groups), video_index)
    )


def _presences(
    topic: Topic, rows: Iterable[tuple[str, int, str]], pages: LinkedPages, checks: CheckResults
) -> Iterator[Presence]:
    page, facts = topic.page, topic.page.facts
    reader = SignReader(topic, checks)
    signs = reader.of_page()
    own_text = topic.own_text
    language = (facts.language or "").lower()
    of_page = (
        sum(map(in_content, page.videos)),
        "" if topic.is_home else phrase(topic.own_title),
        own_text is not None,
        language,
        hash(frozenset((page.url, *facts.translations))),
        _content_hash(topic),
    )
    has_wrong_canonical = bool(Canonical(page, pages).faults())
    for url, position, video in rows:
        seen = page.videos[position]
        is_teaser = was_teaser(seen) or teased_page(page, seen, pages)
        found = signs[position] | (Sign.LISTING if is_teaser else 0)
        card_title = next((phrase(title) for card in seen.cards for title in card.titles), None)
        label, is_self_hosted = reader.label_of(seen), not seen.provider
        is_hindered = has_wrong_canonical or is_gated(seen) or not (seen.posters or seen.oembed)
        yield Presence(
            video, url, position, found, label, card_title, is_self_hosted, is_hindered, *of_page
        )


def _content_hash(topic: Topic) -> int:
    """Equal for pages with the same main content, whatever their URLs look like."""
    page, facts = topic.page, topic.page.facts
    videos = [seen.keys[0] for seen in page.videos if seen.keys and in_content(seen)]
    # Regional versions can be alike word for word.
    if page.url in facts.translations or not (videos or topic.own_text or topic.own_title):
        return hash(page.url)
    # A watch page repeats its article's title and description, but is no copy of it.
    if facts.generated:
        return hash(page.url)
    # Comments may add videos to a page that is otherwise the same.
    videos = videos[:1] if topic.own_title else videos
    # An owner's watch page may begin as its article does, and then end.
    is_brief = facts.outline.words <= BRIEF
    return hash((facts.title, topic.own_title, topic.own_text, facts.language, is_brief, *videos))


def _rulings(groups: list[PageGroup], video_index: VideoIndex) -> Iterator[Ruling]:
    share = _share_of_pages(groups, video_index)
    is_furniture = share >= NEARLY_ALL
    is_repeated = share >= HALF or _works(_without(Sign.LISTING, groups)) >= MANY
    keepers = _subjects(groups) if is_repeated else _watch_pages(groups)
    only_one = is_repeated and not is_furniture and not keepers
    if only_one:
        articles = _without(Sign.LISTING, _with(Sign.CONTENT, groups)) or groups
        keepers = _best_of_each_language(articles, lambda group: group.signs & Sign.IN_MAIN, True)
    if is_repeated:
        better = f"is listed on {keepers[0].url}" if keepers else "no page has it as its subject"
        detail = f"It is repeated on {_works(groups):,} pages, and {better}."
    else:
        detail = f"It belongs on {keepers[0].url}."
    for group in groups:
        is_kept = group in keepers
        # Of several lists with nothing to choose between them, one is enough.
        if not is_kept or only_one or group.signs & Sign.LISTING:
            keep_url = group.url if is_kept else ""
            reason = Reason.FURNITURE if is_repeated else _reason(group)
            yield Ruling(group.video, group.language, group.signs, keep_url, reason, detail)


def _reason(group: PageGroup) -> Reason:
    if not group.signs & Sign.CONTENT:
        return Reason.FURNITURE
    return Reason.LISTING_PAGE if group.signs & Sign.LISTING else Reason.TEASER


def _share_of_pages(groups: list[PageGroup], video_index: VideoIndex) -> float:
    """How much of the site, or of a section, has the video. It is 1 for evident furniture."""
    if not _with(Sign.CONTENT, groups):
        return _works(groups) > 1
    works = _works_by_language(_without(Sign.LISTING, groups) or groups)
    if max(works.values()) >= COUNTLESS:
        return 1
    by_language = (video_index.urls(groups[0].video, one) for one in works if works[one] > FEW)
    return max(
        (share for urls in by_language for share in _folder_shares(urls, video_index)), default=0
    )


def _folder_shares(urls: list[str], video_index: VideoIndex) -> Iterator[float]:
    """For each folder with more than a few of these pages, the share of its pages that they are."""
    folders = Counter(
        "/".join(parts[:depth]) + "/"
        for parts in (without_query(url).split("/") for url in urls)
        for depth in range(3, len(parts))
    )
    for folder, count in folders.items():
        if count > FEW:
            yield count / max(count, video_index.pages_under(folder, at_most=2 * count + 1))


def _subjects(groups: list[PageGroup]) -> list[PageGroup]:
    """The pages most closely tied to a repeated video, by signs that few of its pages show."""
    total = _works(groups)
    rare = min(max(FEW, total // MANY), MANY - 1, total - 1)
    telling = sum(sign for sign in Sign.TIES if _works(_with(sign, groups)) <= rare)
    marked = _with(telling, groups)
    # A similar word or a second player does not lift a video out of the footer.
    marked = _with(Sign.CONTENT | Sign.SUBJECT & telling | Sign.DESCRIBED & telling, marked)
    marked = _without(Sign.LISTING, marked) or marked
    if named := _with(Sign.SUBJECT & telling, marked):
        marked = named
    return _best_of_each_language(marked, lambda group: group.signs & telling)


def _watch_pages(groups: list[PageGroup]) -> list[PageGroup]:
    shown = _with(Sign.CONTENT | Sign.SUBJECT, groups) or groups
    posts = _without(Sign.LISTING, shown)
    if not posts:
        return _best_of_each_language(
            shown, lambda group: group.signs & (Sign.SUBJECT | Sign.NAMED)
        )
    if subjects := _with(Sign.SUBJECT, posts):
        return subjects + _without(Sign.SUBJECT | Sign.BESIDE_SUBJECT, posts)
    return posts


def _best_of_each_language(
    groups: list[PageGroup], merit: Callable[[PageGroup], int], only_one: bool = False
) -> list[PageGroup]:
    best = []
    for _, alike in groupby(groups, attrgetter("language")):
        ranked = sorted(alike, key=lambda group: (-merit(group), group.ranked_url))
        equals = [group for group in ranked if merit(group) == merit(ranked[0])]
        best += equals[:1] if only_one or ranked[0].signs & Sign.LISTING else equals
    return best


def _with(signs: int, groups: list[PageGroup]) -> list[PageGroup]:
    return [group for group in groups if group.signs & signs]


def _without(signs: int, groups: list[PageGroup]) -> list[PageGroup]:
    return [group for group in groups if not group.signs & signs]


def _works_by_language(groups: list[PageGroup]) -> dict[str, int]:
    works: dict[str, int] = {}
    for group in groups:
        works[group.language] = works.get(group.language, 0) + group.works
    return works


def _works(groups: list[PageGroup]) -> int:
    """How many pages there are, counting a page and its translations as one."""
    return max(_works_by_language(groups).values(), default=0)
