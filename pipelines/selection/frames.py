"""Whether a page's image is a picture of its video, and so comes before a frame of the video."""

import re

from pipelines.model.page import Page
from pipelines.model.sighting import PageVideo
from pipelines.selection.evidence import Evidence
from pipelines.selection.signs import is_subject

_GENERAL_NAME = re.compile(r"(?:logo|favicon|default|placeholder|fallback)[^/]*$", re.I)


def is_pictured(page: Page, seen: PageVideo, evidence: Evidence) -> bool:
    image = page.facts.image
    if not image or _GENERAL_NAME.search(image):
        return False
    return is_subject(page, seen, evidence) and not evidence.is_shared_image(image)
