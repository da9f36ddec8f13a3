"""What any reply can be instead of the thing that was asked for."""

import re

from pipelines.model.checks import Reply

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|h1|p|div|form|iframe)[\s>]",
    re.I | re.S,
)
_CHALLENGE = re.compile(
    rb"<title>\s*(?:just a moment|attention required|one moment|access denied|are you)"
    rb"|cf[-_]chl|captcha-delivery|px-captcha|sgcaptcha|_incapsula_resource|unusual traffic"
    rb"|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human",
    re.I,
)


def is_html(reply: Reply) -> bool:
    """By its first bytes: servers label files wrongly more often than not at all."""
    return _HTML.match(reply.body) is not None


def is_challenge(reply: Reply) -> bool:
    if "cf-mitigated" in reply.headers or "x-amzn-waf-action" in reply.headers:
        return True
    return is_html(reply) and _CHALLENGE.search(reply.body) is not None


def describe(reply: Reply) -> str:
    return "answers with a bot challenge" if is_challenge(reply) else f"answers {reply.status}"
