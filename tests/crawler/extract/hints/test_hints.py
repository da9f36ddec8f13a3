"""Each hint word must have an example that shows its effect.

The examples for a module of hints are in the TOML file of the same name, in a table for each hint:

    page      markup in which `{}` stands for a sample, and `@YT` and `@ID` for a YouTube video
    samples   texts as pages write them, separated by spaces
    gives     words that must be in the `outcome` of each such page

A hint whose words need different pages has an array of such tables.
"""

import pkgutil
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from crawler.extract import hints
from tests.crawler.extract.reading import URL, read, videos

ID = "aB3dE5fG7_-"
HINTS = {
    f"{module.name}.{name}": hint
    for module in pkgutil.iter_modules(hints.__path__)
    for name, hint in vars(import_module(f"{hints.__name__}.{module.name}")).items()
    if isinstance(hint, hints.Hint)
}
EXAMPLES = {
    f"{file.stem}.{name}": tables if isinstance(tables, list) else [tables]
    for file in Path(__file__).parent.glob("*.toml")
    for name, tables in tomllib.loads(file.read_text(encoding="utf-8")).items()
}


def pages_of(name):
    for table in EXAMPLES[name]:
        markup = table["page"].replace("@YT", "https://www.youtube.com/embed/@ID")
        for sample in table["samples"].split():
            yield sample, markup.replace("{}", sample).replace("@ID", ID), table.get("gives", "")


def outcome(html):
    """The number of videos, how each is ignored, hidden and placed, and the page's true facts."""
    found, facts = videos(html), read(html).facts
    words = {str(len(found)), *(name for name in facts.__struct_fields__ if getattr(facts, name))}
    for video in found:
        first = video.sightings[0]
        words |= {video.ignored or "listed", first.hidden or "visible", first.region}
    return words


@pytest.mark.parametrize("module", sorted({name.partition(".")[0] for name in HINTS | EXAMPLES}))
def test_each_hint_has_examples(module):
    assert [name for name in HINTS.keys() ^ EXAMPLES.keys() if name.startswith(f"{module}.")] == []


@pytest.mark.parametrize("name", sorted(HINTS.keys() & EXAMPLES.keys()))
def test_each_word_has_an_effect(name, monkeypatch):
    hint, pages = HINTS[name], list(pages_of(name))
    assert [
        sample for sample, html, gives in pages if not set(gives.split()) <= outcome(html)
    ] == []

    def has_effect(word):
        others = hints.Hint(" ".join(one for one in hint.words if one != word), hint.where)
        # The samples that spell the word are tried first, to save time.
        for _, html, _ in sorted(pages, key=lambda page: not re.search(word, page[0], re.I)):
            before = read(html, URL)
            with monkeypatch.context() as patch:
                patch.setattr(hint, "search", others.search)
                if read(html, URL) != before:
                    return True
        return False

    assert [word for word in hint.words if not has_effect(word)] == []
