"""Find the video sitemaps that search engines are not told of."""

from collections.abc import Iterable, Iterator, Mapping


def unannounced(
    guessed: Iterable[str],
    announced: Iterable[str],
    children: Mapping[str, list[str]],
    video_files: Iterable[str],
) -> Iterator[str]:
    """Yield each guessed file that leads to videos which no announced file leads to.

    `children` gives the files that each index names.
    """
    hidden = set(video_files) - _reached_from(announced, children)
    # An index comes first, since announcing it announces its children too.
    for url in sorted(guessed, key=lambda each: each not in children):
        reached = _reached_from([url], children)
        if reached & hidden:
            hidden -= reached
            yield url


def _reached_from(roots: Iterable[str], children: Mapping[str, list[str]]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (url := pending.pop()) not in reached:
            reached.add(url)
            pending += children.get(url, ())
    return reached
