"""The word lists by which extraction guesses what markup is for.

Each word needs an example in tests/crawler/extract/hints, and a test fails unless the example's
result changes when the word is taken away.
"""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

# Where in a text a hint's words count. `{}` stands for any one of them.
ANYWHERE = "{}"
WHOLE_WORD = "(?<![a-z]){}(?![a-z])"
WHOLE_CLASS = r"(?<!\S){}(?!\S)"
WHOLE_TEXT = "^{}$"


class Hint:
    """Words that suggest one thing. Each is a regular expression without spaces."""

    def __init__(self, words: str, where: str = ANYWHERE) -> None:
        self.words = words.split()
        self.where = where

    @cached_property
    def search(self) -> Callable[[str], re.Match[str] | None]:
        """Look for the words in a short text. Pages repeat their names, so answers are kept."""
        pattern = self.where.replace("{}", f"(?:{'|'.join(self.words) or '(?!)'})")
        return lru_cache(maxsize=512)(re.compile(pattern).search)
