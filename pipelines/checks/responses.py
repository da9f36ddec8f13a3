"""Recognise a response that is not the file that was requested."""

import json
import re
from typing import Any

from pipelines.checks.challenges import MAX_CHALLENGE_SIZE, has_challenge_header, has_challenge_mark
from pipelines.model.fetch import FetchResult

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|h1|p|div|form|iframe)[\s>]",
    re.I | re.S,
)


def is_html(response: FetchResult) -> bool:
    """Tell a web page by its first bytes, since servers often send the wrong Content-Type."""
    return _HTML.match(response.body) is not None


def is_challenge(response: FetchResult) -> bool:
    if has_challenge_header(response.headers):
        return True
    return is_html(response) and has_challenge_mark(
        response.body[:MAX_CHALLENGE_SIZE].decode(errors="replace")
    )


def describe(response: FetchResult) -> str:
    return (
        "answers with a bot challenge" if is_challenge(response) else f"answers {response.status}"
    )


def json_object(body: bytes) -> dict[str, Any]:
    """Read a response as a JSON object. Anything else gives an empty one."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
