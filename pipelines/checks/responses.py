"""Recognise a response that is not the file that was requested."""

import re

from pipelines.checks.challenges import MAX_CHALLENGE_SIZE, has_challenge_header, has_challenge_mark
from pipelines.model.checks import Reply

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|h1|p|div|form|iframe)[\s>]",
    re.I | re.S,
)


def is_html(reply: Reply) -> bool:
    """Tell a web page by its first bytes, since servers often send the wrong Content-Type."""
    return _HTML.match(reply.body) is not None


def is_challenge(reply: Reply) -> bool:
    if has_challenge_header(reply.headers):
        return True
    return is_html(reply) and has_challenge_mark(
        reply.body[:MAX_CHALLENGE_SIZE].decode(errors="replace")
    )


def describe(reply: Reply) -> str:
    return "answers with a bot challenge" if is_challenge(reply) else f"answers {reply.status}"
