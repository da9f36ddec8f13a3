"""A client of Google's Search Console API. It keeps its access token in memory only."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import re
import ssl
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

import msgspec

from exporters.engines.google_credentials import SearchConsoleError, load_credentials
from exporters.engines.google_responses import (
    InspectionResponse,
    SitemapResponse,
    SitesResponse,
    TrafficResponse,
)
from pipelines.errors import UsageError
from pipelines.model.answers import TRANSIENT, UrlInspection, VideoTraffic
from pipelines.urls import absolute, host_of

T = TypeVar("T")

_SCOPE = "https://www.googleapis.com/auth/webmasters"
_TIMEOUT = 60
_RETRIES = 2
_MOST_ROWS = 25_000
# The Videos tab, and the video results of the main tab.
_AS_VIDEO = {"dimension": "searchAppearance", "operator": "equals", "expression": "VIDEO"}
_VIDEO_RESULTS: tuple[dict[str, Any], ...] = (
    {"type": "video"},
    {"type": "web", "dimensionFilterGroups": [{"filters": [_AS_VIDEO]}]},
)
# The API spells these in two ways, such as siteOwner and SITE_OWNER.
_FULL_ACCESS = ("siteowner", "sitefulluser")
_NO_ACCESS = "siteunverifieduser"
_QUOTA_REASONS = {"quotaExceeded", "dailyLimitExceeded", "rateLimitExceeded", "RATE_LIMIT_EXCEEDED"}
_QUOTA_REASONS |= {"userRateLimitExceeded"}
_SET_UP_REASONS = {"accessNotConfigured", "SERVICE_DISABLED", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}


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
        from googleapiclient.discovery import build

        credentials = load_credentials(f"{_SCOPE}.readonly" if read_only else _SCOPE)
        self._credentials = credentials
        options = {"api_endpoint": endpoint.rstrip("/") + "/"} if endpoint else None
        self._api = build(
            "searchconsole",
            "v1",
            _Transport(credentials),
            client_options=options,
            static_discovery=True,
        )

    def property_of(self, url: str) -> str | None:
        """Choose, of the properties that this account may use, one that holds the URL."""
        access = self._access
        return max(
            (name for name in access if holds(name, url) and access[name] != _NO_ACCESS),
            key=lambda name: (access[name] in _FULL_ACCESS, *_narrowness(name)),
            default=None,
        )

    def no_property(self, url: str) -> SearchConsoleError:
        return SearchConsoleError(
            f"Search Console has no property for {url} that this account may use. "
            f"Verify one that holds this URL. {self._how_to_add_account()}"
        )

    @cached_property
    def _access(self) -> dict[str, str]:
        entries = self._call(self._api.sites().list(), SitesResponse, "the properties").site_entry
        return {each.site_url: each.permission_level.replace("_", "").lower() for each in entries}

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
        """Yield each URL that was shown as a video, once for each tab, as Google spells it."""
        period = {"dimensions": ["page"], "startDate": str(start), "endDate": str(end)}
        for tab in _VIDEO_RESULTS:
            yield from self._traffic(property_url, period | tab)

    def _traffic(
        self, property_url: str, query: dict[str, Any]
    ) -> Iterator[tuple[str, VideoTraffic]]:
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
            raise SearchConsoleError(f"Could not reach Search Console: {_cause(error)}") from error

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
        elif status in TRANSIENT:
            step = "Try again later."
        else:
            step = "The same request would be refused again, so mend what Google names."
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
        import requests
        import wassima
        from google.auth.transport.requests import AuthorizedSession, Request

        # `requests` alone trusts only the roots that it ships.
        context = ssl.create_default_context(cadata=wassima.generate_ca_bundle())
        context.load_default_certs()

        class Adapter(requests.adapters.HTTPAdapter):
            def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
                host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
                return host, {**pool, "ssl_context": context}

        for_tokens = requests.Session()
        self._session = AuthorizedSession(credentials, auth_request=Request(for_tokens))
        for session in (for_tokens, self._session):
            session.mount("https://", Adapter())

    def request(
        self, uri: str, method: str, body: str | None, headers: dict[str, str]
    ) -> tuple[Any, bytes]:
        from httplib2 import Response

        response = self._session.request(method, uri, body, headers, timeout=_TIMEOUT)
        status = Response({"status": response.status_code})
        status.reason = response.reason
        return status, response.content


def holds(property_url: str, url: str) -> bool:
    if (domain := property_url.removeprefix("sc-domain:")) == property_url:
        return url.startswith(absolute(property_url) or property_url)
    # In ASCII, as the URL's host is.
    root = absolute(f"https://{domain}/")
    return bool(root and f".{host_of(url).partition(':')[0]}".endswith(f".{host_of(root)}"))


def _narrowness(property_url: str) -> tuple[bool, int]:
    return not property_url.startswith("sc-domain:"), len(property_url)


def _cause(error: Exception) -> str:
    """Say why a request got no answer. The error's whole text may hold a proxy's password."""
    if tunnel := re.search(r"Tunnel connection failed: (\d+)([\w -]*)", str(error)):
        is_transient = int(tunnel[1]) in TRANSIENT
        step = "Try again later." if is_transient else "Check the proxy's rules and credentials."
        return f"the proxy answers {tunnel[1]}{tunnel[2]}. {step}"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate cannot be trusted. Name your own authority in SSL_CERT_FILE."
    return f"{type(error).__name__}. Try again later."
