"""Decide whether a page can be listed at all, and with which date."""

from datetime import UTC, datetime

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.page import Page
from pipelines.model.reasons import Objection, Reason
from pipelines.model.video import MAX_URL_LENGTH
from pipelines.selection.check_results import CheckResults
from pipelines.selection.policy import Policy
from pipelines.values.dates import lastmod, w3c_date
from pipelines.values.durations import DAY

# How long a page may give no definite answer before it is dropped.
UNKNOWN_FOR = 30 * DAY


def page_objection(page: Page, checks: CheckResults) -> Objection | None:
    policy = checks.policy
    if policy.excluded(page.url):
        return Reason.EXCLUDED, "The page is excluded in the settings."
    if not checks.allows(page.url, GOOGLEBOT):
        return Reason.PAGE_BLOCKED, "robots.txt closes the page to Googlebot."
    if page.facts.noindex and policy.obey_site_blocks:
        return Reason.NOINDEX, "The page is marked noindex."
    last_day = page.facts.unavailable_after and w3c_date(page.facts.unavailable_after)
    if last_day and policy.has_passed(last_day):
        return Reason.EXPIRED, f"The page is marked unavailable after {last_day}."
    if page.unknown_since is not None and policy.has_come(page.unknown_since + UNKNOWN_FOR + 1):
        since = datetime.fromtimestamp(page.unknown_since, UTC)
        return Reason.PAGE_UNKNOWN, f"The page has not answered properly since {since:%Y-%m-%d}."
    if len(page.url) > MAX_URL_LENGTH:
        return Reason.URL_TOO_LONG, f"The page's URL is over {MAX_URL_LENGTH} characters long."
    return None


def lastmod_of(page: Page, policy: Policy) -> str | None:
    dates = (lastmod(text) for text in (page.facts.lastmod, page.sitemap_lastmod) if text)
    return next((date for date in dates if date and not policy.is_future(date)), None)
