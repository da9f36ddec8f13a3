"""Put Google's answer beside vidmap's, and find where the two disagree.

The API tells whether a page is indexed, and how often it was shown in video search. Only the
download of the Video indexing report tells whether a video is indexed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from exporters.audit.audit_json import ClickedPage, ListingStatus, SearchConsoleSummary
from exporters.audit.findings_store import AuditResults
from exporters.audit.own_sitemaps import PageOf
from exporters.engines.indexing_report import ReportedVideo
from exporters.engines.performance import SearchData, fetch_search_data
from exporters.engines.search_console import holds
from pipelines.model.answers import UrlInspection, VideoTraffic
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import PAGES
from pipelines.model.verdicts import Status
from pipelines.rules import finding_of
from pipelines.store import Store
from pipelines.store.codec import decode
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers

NOT_INDEXED = ("google-video-not-indexed", "google-other-canonical", "google-page-not-indexed")
_MOST_FOLLOWED = 1000
_IS_ELIGIBLE = f"status = '{Status.INDEXABLE}' AND obstacle IS NULL"
# A page that the site's sitemap names should be showing already, and so should one near the root.
_MOST_USEFUL_FIRST = f"""
    SELECT url FROM videos LEFT JOIN matches USING (url, video) WHERE {_IS_ELIGIBLE} GROUP BY url
    ORDER BY max(listing IS '{ListingStatus.RIGHT}') DESC,
        length(url) - length(replace(url, '/', '')), url
"""
_VIDEOS = f"""
    SELECT url, video, {_IS_ELIGIBLE}, keys FROM videos
    WHERE status != '{Status.LEFT_OUT}' ORDER BY url
"""


@dataclass
class _PageAnswer:
    page: Page | None = None
    traffic: VideoTraffic | None = None
    inspection: UrlInspection | None = None
    reported: list[ReportedVideo] = field(default_factory=list)


class _PageVideo(NamedTuple):
    key: str
    eligible: bool
    keys: list[str]


@dataclass
class SearchConsoleColumns:
    store: Store
    site: str
    page_of: PageOf
    providers: Providers
    asks_api: bool
    endpoint: str | None
    # The rows of the Video indexing report, if the user gave its download.
    reported: list[ReportedVideo] | None
    # Requests pages that no link led to, and gives the page at which each ends.
    look_up: Callable[[list[str]], dict[str, Page]] = lambda urls: {}

    def add_to(self, results: AuditResults) -> SearchConsoleSummary:
        """Add Google's columns to the videos, and a note for each disagreement."""
        data = None
        if self.asks_api:
            pages = [url for (url,) in results.db.execute(_MOST_USEFUL_FIRST)]
            data = fetch_search_data(self.site, pages, self.store, self.endpoint)
        has_traffic = data is not None and data.traffic is not None
        answers = self._by_page(data)
        traffic = [answer.traffic for answer in answers.values() if answer.traffic]
        for url, answer in answers.items():
            if answer.traffic:
                results.add_traffic(url, answer.traffic.clicks, None)
        disagreements: Counter[str] = Counter()
        for url, rows in groupby(results.db.execute(_VIDEOS).fetchall(), itemgetter(0)):
            answer = answers.pop(url, _PageAnswer())
            was_asked = data and any(holds(each, url) for each in data.properties)
            if has_traffic and was_asked and not answer.traffic:
                answer.traffic = VideoTraffic()
            videos = [_PageVideo(row[1], row[2], decode(row[3], list[str])) for row in rows]
            disagreements.update(self._compare(results, url, videos, answer))
        missed = [
            answer for url, answer in answers.items() if self._note_missed(results, url, answer)
        ]
        return SearchConsoleSummary(
            property=data.property if data else None,
            start=data.start if data and has_traffic else None,
            end=data.end if data and has_traffic else None,
            clicks=sum(each.clicks for each in traffic) if has_traffic else None,
            impressions=sum(each.impressions for each in traffic) if has_traffic else None,
            inspected=len(data.inspections) if data else 0,
            not_inspected=data.not_inspected if data else 0,
            reported=None if self.reported is None else len(self.reported),
            disagreements=disagreements.total() + len(missed),
            clicks_at_risk=sum(each.traffic.clicks for each in missed if each.traffic),
            not_indexed=sum(disagreements[rule] for rule in NOT_INDEXED),
            problems=[*(data.problems if data else ()), *self._download_problems()],
        )

    def _download_problems(self) -> Iterator[str]:
        rows = self.reported or []
        if rows and not any(self.page_of(row.page_url) for row in rows):
            yield f"The download of the Video indexing report has no page of {self.site}."
        elif any(row.indexed is None for row in rows):
            yield (
                "The download of the Video indexing report does not say whether its videos are "
                "indexed. The whole zip or workbook does."
            )

    def _by_page(self, data: SearchData | None) -> dict[str, _PageAnswer]:
        """Gather the answers by the page at which each of Google's URLs ends."""
        traffic = sorted(((data and data.traffic) or {}).items(), key=lambda x: -x[1].clicks)
        named = [*(url for url, _ in traffic), *(row.page_url for row in self.reported or ())]
        own = {url: page for url in named if (page := self.page_of(url))}
        unknown = (page for page in dict.fromkeys(own.values()) if not self.store.pages.get(page))
        looked_up = self.look_up(list(islice(unknown, _MOST_FOLLOWED)))
        answers: dict[str, _PageAnswer] = defaultdict(_PageAnswer)

        def answer_for(url: str) -> _PageAnswer:
            landing = looked_up.get(own[url])
            page = self.store.pages.destination_of(landing.url if landing else own[url])
            answers[page].page = self.store.pages.get(page) or landing
            return answers[page]

        for url, seen in traffic:
            if url in own:
                answer = answer_for(url)
                total = answer.traffic = answer.traffic or VideoTraffic()
                total.clicks += seen.clicks
                total.impressions += seen.impressions
        for url, inspection in data.inspections.items() if data else ():
            answers[url].inspection = inspection
        # Of several downloads' rows about one video, the last counts.
        for row in sorted(self.reported or (), key=lambda row: row.last_crawled or ""):
            if row.page_url in own:
                answer_for(row.page_url).reported.append(row)
        return answers

    def _compare(
        self, results: AuditResults, url: str, videos: list[_PageVideo], answer: _PageAnswer
    ) -> Iterator[str]:
        """Record the answer for each of a page's videos, and yield each disagreement's rule."""
        by_key = {locate(row.video_url or "", self.providers).key: row for row in answer.reported}
        known = {key for video in videos for key in video.keys}
        # Google may name a video by a URL that is not in the page's HTML.
        unplaced = next((row for key, row in by_key.items() if key not in known), None)
        has_eligible = any(video.eligible for video in videos)
        for issue in answer.inspection.video_issues if answer.inspection else ():
            results.add_findings([finding_of(Fault("google-rich-result-issue", issue), url)])
        for video in videos:
            row = next((by_key[key] for key in video.keys if key in by_key), None)
            row = row or (unplaced if video.eligible or not has_eligible else None)
            columns = _columns(answer, row)
            if video.eligible:
                fault = self._objection(url, answer.inspection, row)
            else:
                fault = _sign_of_showing(None if has_eligible else answer.traffic, row)
            if fault:
                columns["disagreement"] = fault.rule
                results.add_findings([finding_of(fault, url, video=video.key)])
                yield fault.rule
            results.set_google(url, video.key, columns)

    def _objection(
        self, url: str, inspection: UrlInspection | None, row: ReportedVideo | None
    ) -> Fault | None:
        """Say what Google holds against a video that vidmap finds eligible."""
        if row and row.indexed is False:
            return Fault("google-video-not-indexed", row.reason or "no reason is given")
        canonical = inspection and inspection.google_canonical
        if canonical and self.page_of(canonical) != url:
            return Fault("google-other-canonical", canonical)
        if inspection and inspection.page_is_indexed is False:
            return Fault("google-page-not-indexed", inspection.coverage)
        return None

    def _note_missed(self, results: AuditResults, url: str, answer: _PageAnswer) -> bool:
        """Record a page on which only Google knows of a video. Tell if the two disagree."""
        if not (answer.traffic or answer.reported):
            return False
        why, is_certain = self._why_no_video(url, answer.page)
        if traffic := answer.traffic:
            page = ClickedPage(url, traffic.clicks, traffic.impressions, f"{why.capitalize()}.")
            results.add_traffic(url, traffic.clicks, page)
        if is_certain:
            results.add_findings([finding_of(Fault("google-knows-other-video", why), url)])
        return is_certain

    def _why_no_video(self, url: str, page: Page | None) -> tuple[str, bool]:
        """Also tell whether that is certain."""
        if not self.page_of(url):
            return "a redirect leads to this page of another site", True
        if page and page.outcome is Outcome.GONE:
            return f"the page answers {page.status}", True
        if not self.store.pages.get(url):
            if self.store.tasks.pending(PAGES):
                return "the page was not visited", False
            return "no link or sitemap leads to the page", True
        if not page or page.last_error or not page.outcome:
            return "the page gave no clear answer", False
        if page.videos:
            return "its videos belong on other pages", False
        return "the page loads without a video", True


def _sign_of_showing(traffic: VideoTraffic | None, row: ReportedVideo | None) -> Fault | None:
    """Say how Google shows a video that vidmap does not find eligible."""
    if row and row.indexed:
        return Fault("google-shows-video", "the Video indexing report lists it as indexed")
    if traffic and traffic.impressions:
        times = f"{traffic.impressions:,} impression{'s' * (traffic.impressions != 1)}"
        return Fault("google-shows-video", f"its page had {times} in video search")
    return None


def _columns(answer: _PageAnswer, row: ReportedVideo | None) -> dict[str, object]:
    columns: dict[str, object] = {}
    if traffic := answer.traffic:
        columns |= {"clicks": traffic.clicks, "impressions": traffic.impressions}
    if inspection := answer.inspection:
        columns |= {
            "page_indexed": inspection.page_is_indexed,
            "page_coverage": inspection.coverage,
            "google_canonical": inspection.google_canonical,
            "page_last_crawled": inspection.last_crawl,
            "rich_result_issues": inspection.video_issues or None,
        }
    if row:
        columns |= {
            "in_indexing_report": True,
            "video_indexed": row.indexed,
            "indexing_reason": row.reason,
            "video_last_crawled": row.last_crawled,
        }
    return {name: value for name, value in columns.items() if value is not None}
