"""The parts of Search Console's responses that vidmap reads. Google omits any empty field."""

from msgspec import Struct, field


class _Part(Struct, rename="camel"):
    pass


class SiteEntry(_Part):
    site_url: str = ""
    permission_level: str = ""


class SitesResponse(_Part):
    site_entry: list[SiteEntry] = []


class SitemapContent(_Part):
    type: str = ""
    submitted: int = 0


class SitemapResponse(_Part):
    is_pending: bool = False
    last_downloaded: str | None = None
    errors: int = 0
    warnings: int = 0
    contents: list[SitemapContent] = []


class TrafficRow(_Part):
    keys: list[str] = []
    clicks: float = 0
    impressions: float = 0


class TrafficResponse(_Part):
    rows: list[TrafficRow] = []


class IndexStatus(_Part):
    verdict: str = ""
    coverage_state: str = ""
    google_canonical: str | None = None
    last_crawl_time: str | None = None


class RichResultIssue(_Part):
    issue_message: str = ""


class RichResult(_Part):
    issues: list[RichResultIssue] = []


class RichResultsOfType(_Part):
    rich_result_type: str = ""
    items: list[RichResult] = []


class RichResults(_Part):
    detected_items: list[RichResultsOfType] = []


class InspectionResult(_Part):
    index_status_result: IndexStatus = field(default_factory=IndexStatus)
    rich_results_result: RichResults = field(default_factory=RichResults)


class InspectionResponse(_Part):
    inspection_result: InspectionResult = field(default_factory=InspectionResult)
