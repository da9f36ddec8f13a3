"""Recognise a response that is not what was requested, such as a firewall's bot challenge."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pipelines.model.answers import FetchResult

# These two are written for lower-case text.
CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|attention required|one moment,? please|checking your browser|ddos-guard"
    r"|pardon our interruption|(?:human|bot) verification|are you a (?:human|robot)|robot challenge"
    r"|vercel security checkpoint|making sure you.re not a bot|access to this page has been denied"
    r"|client challenge|verifying you are human|you are being redirected)\W*(?:cloudflare)?$"
)
CHALLENGE_TEXT = re.compile(
    r"verify(?:ing)? (?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|incapsula incident|enable js and disable any ad|unusual traffic from your"
)
CHALLENGE_CODE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|sucuri_cloudproxy_js"
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|AwsWafIntegration\.checkForceRefresh|gokuProps"
    r"|/\.well-known/sgcaptcha|anubis_challenge"
)
MAX_CHALLENGE_SIZE = 500_000

_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_TITLE = re.compile(r"<title[^<>]*>([^<]*)")

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|h1|p|div|form|iframe)[\s>]",
    re.I | re.S,
)


def has_challenge_header(headers: Mapping[str, str]) -> bool:
    return any(name in headers for name in _HEADERS)


def has_challenge_mark(html: str) -> bool:
    """Test a web page that came in place of a file, where any one mark is enough."""
    text = html.lower()
    title = found[1].strip() if (found := _TITLE.search(text)) else ""
    return bool(
        # A site's own page can have this title too, so it is not among the titles above.
        title == "access denied"
        or CHALLENGE_TITLE.match(title)
        or CHALLENGE_TEXT.search(text)
        or CHALLENGE_CODE.search(html)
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
