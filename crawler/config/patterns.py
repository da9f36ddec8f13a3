"""The pages that `--include` and `--exclude` leave out."""

from collections.abc import Sequence

from pipelines.patterns import UrlPattern


class Exclusions:
    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [UrlPattern(pattern, prefix=True) for pattern in include]
        self._exclude = [UrlPattern(pattern, prefix=True) for pattern in exclude]

    def __call__(self, url: str) -> bool:
        if any(pattern.matches(url) for pattern in self._exclude):
            return True
        return bool(self._include) and not any(pattern.matches(url) for pattern in self._include)
