"""Choose each video's title and description.

Each takes the best source that is not boilerplate. The sources are, in order: the user, the video's
markup, its host, its card and the page. On a page that is about the video, the page comes before
the card.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from pipelines.model.sighting import STRUCTURED_DATA
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.selection.layers import CARD, GIVEN, OEMBED, PAGE, Layers
from pipelines.selection.topic import Topic, Wording
from pipelines.values.clutter import without_clutter
from pipelines.values.plain_text import as_sentence, cut, phrase, title_parts

# A description of this many characters says something.
_SUMMARY = 40
_EVERYWHERE = 10
_PART = re.compile(r"(?:parte?|partie|teil|deel|часть) \w{1,3}", re.IGNORECASE)


def choose_titles(topic: Topic, videos: list[Layers]) -> list[Wording | None]:
    """A title for each of a page's videos. No two of those that could be listed are alike."""
    if len(videos) == 1:
        return [_best(_titles(topic, videos[0]))]
    candidates = [list(_titles(topic, video)) for video in videos]
    own = [
        options for options, video in zip(candidates, videos, strict=True) if not video.seen.ignored
    ]
    claims = Counter(words for options in own for words in {phrase(one.text) for one in options})
    # A name in the video's own markup yields only to its like, and not to a line near another.
    marked = Counter(words for options in own for words in _marked_names(options))
    taken: Counter[str] = Counter()
    titles: list[Wording | None] = [None] * len(videos)
    # The page's subject has the first claim to the page's title.
    for position in sorted(range(len(videos)), key=lambda at: not videos[at].is_subject):
        video, options = videos[position], candidates[position]
        title = _best(iter(options))
        if title and title.source not in GIVEN and not video.seen.ignored:
            is_its_own = title.source in STRUCTURED_DATA and marked[phrase(title.text)] == 1
            if not (video.is_subject or is_its_own):
                title = _distinct(topic, title, options, claims)
            title = title if title.source == OEMBED else _numbered(title, taken)
        titles[position] = title
    return titles


def choose_description(topic: Topic, video: Layers, title: Wording | None) -> Wording | None:
    """The first text that is neither shared nor the title again. Else one that is, marked so."""
    last_resort = None
    for text, source, is_shared in _descriptions(topic, video, title):
        if source in GIVEN:
            return Wording(text, source)
        if not (text := cut(without_clutter(text), MAX_DESCRIPTION)) or _repeats(
            text, title, topic
        ):
            continue
        if not is_shared:
            return Wording(text, source)
        # A series may share a text. The site's tagline, plea or notice says less than the title.
        is_of_page = text == topic.page.facts.description and (topic.is_home or not topic.own_title)
        if is_of_page or not topic.template.has_text(text, _EVERYWHERE):
            last_resort = last_resort or Wording(text, source, is_shared=True)
    if title and (not last_resort or title.source == CARD):
        return Wording(title.text, "title", is_shared=True)
    return last_resort


def _titles(topic: Topic, video: Layers) -> Iterator[Wording]:
    for source, fields in video.own:
        if title := fields.values.title:
            if source in GIVEN:
                yield Wording(title, source)
            # Plug-ins copy the page's whole `<title>` into the video's markup.
            elif title == topic.page.facts.full_title:
                yield from topic.name(topic.template.without_site_name(title), source)
            else:
                yield from topic.name(title, source)
    names = [name for card in video.seen.cards for name in card.titles]
    captions = [card.caption for card in video.seen.cards]
    of_page = [
        name for source, fields in video.social for name in topic.name(fields.values.title, source)
    ]
    of_page += [topic.title] if topic.title else []
    if topic.own_title and names and _illustrates_section(topic, video):
        yield _under(topic.own_title, names[0])
    elif video.is_subject:
        yield from (one for name in names if name in captions for one in topic.name(name, CARD))
        yield from of_page
    for name in names:
        # A numbered part, or a few words that lead in to the player, mean little by themselves.
        is_partial = _PART.fullmatch(name) or name.endswith(":")
        if is_partial and topic.own_title and not video.is_subject:
            yield _under(topic.own_title, name.rstrip(":"))
        else:
            yield from topic.name(name.rstrip(":"), CARD)
    yield from of_page


def _illustrates_section(topic: Topic, video: Layers) -> bool:
    """A dated post is about one thing, and so is its video. A manual's page is about several."""
    is_post = topic.page.facts.published or video.social
    return not is_post and any(card.is_section for card in video.seen.cards)


def _marked_names(options: list[Wording]) -> set[str]:
    return {phrase(one.text) for one in options if one.source in STRUCTURED_DATA}


def _best(options: Iterator[Wording]) -> Wording | None:
    first = next(options, None)
    return next((one for one in chain([first], options) if one and not one.is_shared), first)


def _distinct(
    topic: Topic, title: Wording, options: list[Wording], claims: Counter[str]
) -> Wording:
    """Replace a title that other videos of the page could have too, if there is one of its own."""
    own = _best(one for one in options if claims[phrase(one.text)] == 1)
    # A sentence beside the player is only a stand-in for a name.
    if not own or own == title or (title.source == OEMBED and own.text.endswith(".")):
        return title
    if own.is_shared:
        # A heading such as "Trailer" is on many pages, but tells this page's videos apart.
        return _under(topic.own_title, own.text) if topic.own_title else title
    return _under(title.text, own.text) if title.source == own.source == CARD else own


def _under(general: str, name: str) -> Wording:
    name = cut(name, max(MAX_TITLE // 2, MAX_TITLE - len(general) - 2))
    return Wording(f"{cut(general, MAX_TITLE - len(name) - 2).rstrip(':.')}: {name}", CARD)


def _numbered(title: Wording, taken: Counter[str]) -> Wording:
    words, text = phrase(title.text), title.text
    while taken[phrase(text)]:
        taken[words] += 1
        number = f" ({taken[words]})"
        text = cut(title.text, MAX_TITLE - len(number)) + number
    taken[phrase(text)] += 1
    return title._replace(text=text)


def _descriptions(topic: Topic, video: Layers, title: Wording | None) -> Iterator[Wording]:
    for source, fields in video.own:
        yield from topic.text(fields.values.description, source)
    cards, facts = video.seen.cards, topic.page.facts
    yield from (one for card in cards for one in topic.text(card.caption, CARD))
    beside = (_passage(topic, passage) for card in cards for passage in card.passages)
    social = (
        one for name, fields in video.social for one in topic.text(fields.values.description, name)
    )
    of_page = chain(topic.text(facts.description, PAGE), _lead(topic, video, title))
    if video.is_subject and not _illustrates_section(topic, video):
        yield from chain(social, of_page, beside)
        return
    if title and title.source == PAGE and not topic.is_home:
        beside = (_after_summary(topic, text) for text in beside)
    yield from chain(beside, social)
    for text in of_page:
        # The page's text is about all of its videos, so the video's name goes before it.
        if (
            title
            and title.source == CARD
            and not text.is_shared
            and not _repeats(text.text, title, topic)
        ):
            text = text._replace(text=f"{as_sentence(title.text)} {text.text}")
        yield text


def _lead(topic: Topic, video: Layers, title: Wording | None) -> Iterator[Wording]:
    """The page's first paragraphs. A very short one is joined to the next."""
    # The text before the first player may introduce them all, but a later one's is its own.
    later = () if video.is_subject else topic.page.videos[1 : 1 + len(topic.page.facts.lead)]
    taken = {x for seen in later for card in seen.cards for x in chain(*card.passages[:1])}
    lead = [x for x in topic.page.facts.lead if x not in taken and not _repeats(x, title, topic)]
    own = [text for text in lead if not topic.template.has_text(text)]
    if own:
        yield Wording(" ".join(own[: 1 if len(own[0]) >= _SUMMARY else 2]), PAGE)
    yield from (Wording(text, PAGE, is_shared=True) for text in lead if text not in own)


def _after_summary(topic: Topic, text: Wording) -> Wording:
    """A video that goes by its page's title is a part of what the page's description sums up."""
    summary = topic.page.facts.description or ""
    is_own = len(summary) >= _SUMMARY and not topic.template.has_text(summary)
    if (
        not is_own
        or text.is_shared
        or phrase(text.text[:_SUMMARY]).rpartition(" ")[0] in phrase(summary)
    ):
        return text
    return text._replace(text=f"{summary} {text.text}")


def _passage(topic: Topic, paragraphs: list[str]) -> Wording:
    own = [text for text in paragraphs if not topic.template.has_text(text)]
    return Wording(" ".join(own or paragraphs), CARD, is_shared=not own)


def _repeats(text: str, title: Wording | None, topic: Topic) -> bool:
    """Whether a text is only the video's title or the page's, perhaps with the site's name."""
    if len(text) > 2 * MAX_TITLE:
        return False
    titles = {phrase(one.text) for one in (title, topic.title) if one}
    if len(title_parts(text)) > 1 and phrase(topic.template.without_site_name(text)) in titles:
        return True
    return phrase(text) in titles or text == topic.page.facts.full_title
