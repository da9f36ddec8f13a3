"""Check anyone's sitemap, index or feed, as a stream."""

from exporters.validate.file_tree import validate
from exporters.validate.where import Validation

__all__ = ["Validation", "validate"]
