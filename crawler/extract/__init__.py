"""A page's bytes in; its facts, links and mentions of videos out. No network, clock or state."""

from crawler.extract.reader import Extraction, extract

__all__ = ["Extraction", "extract"]
