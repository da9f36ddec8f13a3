"""Decide whether a page can be listed at all, and with which date."""

from datetime import UTC, datetime, timedelta

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.page import Page
from pipelines.model.reasons import Objection, Reason
from pipelines.model.video import MAX_URL_LENGTH
from pipelines.selection.check_results import CheckResults
from pipelines.values.dates import has_passed, instant, lastmod, w3c_date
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
    if last_day and has_passed(last_day, policy.now):
        return Reason.EXPIRED, f"The page is marked unavailable after {last_day}."
    if page.unknown_since is not None:
        since = datetime.fromtimestamp(page.unknown_since, UTC)
        if (policy.now - since).total_seconds() > UNKNOWN_FOR:
            detail = f"The page has not answered properly since {since:%Y-%m-%d}."
            return Reason.PAGE_UNKNOWN, detail
    if len(page.url) > MAX_URL_LENGTH:
        return Reason.URL_TOO_LONG, f"The page's URL is over {MAX_URL_LENGTH} characters long."
    return None


def lastmod_of(page: Page, now: datetime) -> str | None:
    dates = (lastmod(text) for text in (page.facts.lastmod, page.sitemap_lastmod) if text)
    return next((date for date in dates if date and not is_future(date, now)), None)


def is_future(date: str, now: datetime) -> bool:
    # Somewhere it is already tomorrow, but a later date is simply wrong.
    return instant(date) > now + timedelta(days=1)
