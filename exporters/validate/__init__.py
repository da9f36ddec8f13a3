"""Check anyone's sitemap, index or mRSS feed, as a stream."""

from exporters.validate.files import Validator, validate
from exporters.validate.where import Validation

__all__ = ["Validation", "Validator", "validate"]
