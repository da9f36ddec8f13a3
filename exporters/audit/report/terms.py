"""Explain the technical terms in a rule's words."""

import re
import tomllib
from pathlib import Path

_TERMS = tomllib.loads(Path(__file__).with_name("terms.toml").read_text(encoding="utf-8"))


def terms_in(*texts: str) -> list[tuple[str, str]]:
    """Give each term that the texts use, with its meaning."""
    text = " ".join(texts)
    return [
        (term, meaning)
        for term, (pattern, meaning) in _TERMS.items()
        if re.search(pattern, text, re.IGNORECASE)
    ]
