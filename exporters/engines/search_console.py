"""A client of Google's Search Console API. It keeps its access token in memory only."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from importlib import import_module
from typing import Any, TypeVar

import msgspec

from exporters.engines.google_responses import (
    InspectionResponse,
    SitemapResponse,
    SitesResponse,
    TrafficResponse,
)
from pipelines.errors import RunError, UsageError
from pipelines.model.search import UrlInspection, VideoTraffic
from pipelines.urls import absolute, host_of

T = TypeVar("T")

_SCOPE = "https://www.googleapis.com/auth/webmasters"
_TIMEOUT = 60
_RETRIES = 2
_MOST_ROWS = 25_000
# The API spells these in two ways, such as siteOwner and SITE_OWNER.
_FULL_ACCESS = ("siteowner", "sitefulluser")
_NO_ACCESS = "siteunverifieduser"
_QUOTA_REASONS = {"quotaExceeded", "dailyLimitExceeded", "rateLimitExceeded", "RATE_LIMIT_EXCEEDED"}
_QUOTA_REASONS |= {"userRateLimitExceeded"}
_SET_UP_REASONS = {"accessNotConfigured", "SERVICE_DISABLED", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}


class SearchConsoleError(RunError):
    """A call failed. `status` is the response's, with 429 for any quota, or 0 if none came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class SitemapStatus:
    """What Google found when it last read a sitemap, which may be before this submission."""

    pending: bool = True
    last_downloaded: str | None = None
    errors: int = 0
    warnings: int = 0
    # How many videos Google read in it, not how many it indexed.
    videos: int | None = None


def require_google_extra() -> None:
    try:
        import_module("googleapiclient")
        import_module("google.auth")
    except ImportError:
        raise UsageError(
            "--search-console needs the google extra: pip install '.[google]' in a clone of vidmap."
        ) from None


class SearchConsole:
    """Several threads may call it at once. Every failure is a `SearchConsoleError`."""

    def __init__(self, endpoint: str | None, read_only: bool) -> None:
        import google.auth
        from googleapiclient.discovery import build

        scope = f"{_SCOPE}.readonly" if read_only else _SCOPE
        try:
            credentials, _ = google.auth.default(scopes=[scope])
        except (google.auth.exceptions.GoogleAuthError, ValueError, AttributeError) as error:
            # The error's own text can quote the file.
            raise SearchConsoleError(
                "Found no usable Google credentials. Set GOOGLE_APPLICATION_CREDENTIALS to the "
                "path of a service account's JSON key file."
            ) from error
        self._credentials = credentials
        options = {"api_endpoint": endpoint.rstrip("/") + "/"} if endpoint else None
        self._api = build(
            "searchconsole",
            "v1",
            _Transport(credentials),
            client_options=options,
            static_discovery=True,
        )

    def find_property(self, *urls: str) -> str:
        """Choose the property that holds the first of `urls` that any property holds."""
        entries = self._call(self._api.sites().list(), SitesResponse, urls[0]).site_entry
        access = {each.site_url: each.permission_level.replace("_", "").lower() for each in entries}
        for url in urls:
            usable = [name for name in access if _holds(name, url) and access[name] != _NO_ACCESS]
            if usable:
                return max(
                    usable, key=lambda name: (access[name] in _FULL_ACCESS, *_narrowness(name))
                )
        raise SearchConsoleError(
            f"Search Console has no property for {urls[0]} that this account may use. "
            + self._how_to_add_account()
        )

    def submit_sitemap(self, property_url: str, sitemap_url: str) -> None:
        request = self._api.sitemaps().submit(siteUrl=property_url, feedpath=sitemap_url)
        self._execute(request, property_url)

    def sitemap_status(self, property_url: str, sitemap_url: str) -> SitemapStatus:
        request = self._api.sitemaps().get(siteUrl=property_url, feedpath=sitemap_url)
        found = self._call(request, SitemapResponse, property_url)
        videos = next(
            (each.submitted for each in found.contents if each.type.lower() == "video"), None
        )
        pending = found.is_pending or not found.last_downloaded
        return SitemapStatus(pending, found.last_downloaded, found.errors, found.warnings, videos)

    def video_traffic(
        self, property_url: str, start: date, end: date
    ) -> Iterator[tuple[str, VideoTraffic]]:
        """Yield each URL that was shown in video search, as Google spells it."""
        query = {
            "type": "video",
            "dimensions": ["page"],
            "startDate": str(start),
            "endDate": str(end),
        }
        seen: set[str] = set()
        start_row = 0
        while True:
            body = query | {"rowLimit": _MOST_ROWS, "startRow": start_row}
            request = self._api.searchanalytics().query(siteUrl=property_url, body=body)
            rows = self._call(request, TrafficResponse, property_url).rows
            start_row += len(rows)
            if not (new := [row for row in rows if row.keys and row.keys[0] not in seen]):
                return
            for row in new:
                seen.add(row.keys[0])
                yield row.keys[0], VideoTraffic(round(row.clicks), round(row.impressions))

    def inspect(self, property_url: str, page_url: str) -> UrlInspection:
        body = {"siteUrl": property_url, "inspectionUrl": page_url, "languageCode": "en-US"}
        request = self._api.urlInspection().index().inspect(body=body)
        result = self._call(request, InspectionResponse, property_url).inspection_result
        issues = (
            issue.issue_message
            for kind in result.rich_results_result.detected_items
            if "video" in kind.rich_result_type.lower()
            for item in kind.items
            for issue in item.issues
        )
        index = result.index_status_result
        return UrlInspection(
            index.verdict,
            index.coverage_state,
            index.google_canonical,
            index.last_crawl_time,
            list(dict.fromkeys(issues)),
            int(time.time()),
        )

    def _call(self, request: Any, shape: type[T], subject: str) -> T:
        try:
            return msgspec.convert(self._execute(request, subject), shape, strict=False)
        except msgspec.ValidationError as error:
            raise SearchConsoleError(
                f"Search Console's response cannot be read: {error}."
            ) from error

    def _execute(self, request: Any, subject: str) -> object:
        from google.auth.exceptions import GoogleAuthError, RefreshError
        from googleapiclient.errors import HttpError

        try:
            return request.execute(num_retries=_RETRIES)
        except HttpError as error:
            raise self._refusal(error, subject) from error
        except RefreshError as error:
            raise SearchConsoleError(
                f"Google did not accept the credentials of {self._account} ({error.args[0]}). "
                "Check that the key is still valid, and this machine's clock."
            ) from error
        except (GoogleAuthError, OSError, ValueError) as error:
            raise SearchConsoleError(
                f"Could not reach Search Console ({type(error).__name__}). Try again later."
            ) from error

    def _refusal(self, error: Any, subject: str) -> SearchConsoleError:
        details = error.error_details if isinstance(error.error_details, list) else []
        reasons = {each.get("reason") for each in details if isinstance(each, dict)}
        status = 429 if reasons & _QUOTA_REASONS else error.status_code
        if status == 429:
            step = "A quota is used up, so try again later."
        elif reasons & _SET_UP_REASONS:
            step = f"Enable the Search Console API for the credentials, with the scope {_SCOPE}."
        elif status in (401, 403):
            step = self._how_to_add_account()
        else:
            step = "Try again later."
        said = f"HTTP {error.status_code}: {str(error.reason)[:300].rstrip('.')}"
        return SearchConsoleError(
            f"Search Console refused a request for {subject} ({said}). {step}", status
        )

    @property
    def _account(self) -> str:
        names = (
            getattr(self._credentials, name, "") for name in ("service_account_email", "account")
        )
        return next(filter(None, names), "the signed-in account")

    def _how_to_add_account(self) -> str:
        return f"Add {self._account} under Settings > Users and permissions, with Full permission."


class _Transport:
    """Sends the API client's requests with `requests`, since httplib2 ignores https_proxy."""

    def __init__(self, credentials: Any) -> None:
        from google.auth.transport.requests import AuthorizedSession

        self._session = AuthorizedSession(credentials)

    def request(
        self, uri: str, method: str, body: str | None, headers: dict[str, str]
    ) -> tuple[Any, bytes]:
        from httplib2 import Response

        response = self._session.request(method, uri, body, headers, timeout=_TIMEOUT)
        status = Response({"status": response.status_code})
        status.reason = response.reason
        return status, response.content


def _holds(property_url: str, url: str) -> bool:
    if (domain := property_url.removeprefix("sc-domain:")) == property_url:
        return url.startswith(absolute(property_url) or property_url)
    # In ASCII, as the URL's host is.
    root = absolute(f"https://{domain}/")
    return bool(root and f".{host_of(url).partition(':')[0]}".endswith(f".{host_of(root)}"))


def _narrowness(property_url: str) -> tuple[bool, int]:
    return not property_url.startswith("sc-domain:"), len(property_url)
