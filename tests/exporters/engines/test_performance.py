import pytest

from exporters.engines import performance
from exporters.engines.performance import fetch_search_data
from exporters.engines.search_console import SearchConsole
from pipelines.model.answers import VideoTraffic
from pipelines.store import Store
from pipelines.values.durations import DAY
from tests.support.engines import ACCOUNT, google_error
from tests.support.server import Answer

SITE = "https://www.knots.example/"


@pytest.fixture
def store():
    store = Store.open(None)
    yield store
    store.close()


@pytest.fixture
def fetch(google, store):
    google.properties[SITE] = "siteRestrictedUser"

    def run(*paths):
        google.inspected.clear()
        return fetch_search_data(SITE, [SITE + path for path in paths], store, google.endpoint)

    return run


def age(store, seconds):
    store.db.execute("UPDATE url_inspections SET attempted_at = attempted_at - ?", (seconds,))


@pytest.mark.parametrize(
    ("properties", "chosen"),
    [
        ({"sc-domain:knots.example": "siteOwner", SITE: "SITE_FULL_USER"}, SITE),
        (
            {"sc-domain:knots.example": "siteOwner", SITE: "siteRestrictedUser"},
            "sc-domain:knots.example",
        ),
        ({"sc-domain:ts.example": "siteOwner", "http://www.knots.example/": "siteOwner"}, None),
        ({SITE: "siteUnverifiedUser", f"{SITE}shop/": "siteOwner"}, None),
        ({}, None),
    ],
)
def test_the_property_is_the_narrowest_with_full_access(google, properties, chosen):
    google.properties = properties
    console = SearchConsole(google.endpoint, read_only=True)
    assert console.property_of(SITE) == chosen
    assert ACCOUNT in str(console.no_property(SITE))


def test_each_property_is_asked_only_about_its_own_pages(google, store):
    google.properties = {SITE + part: "siteOwner" for part in ("shows/", "shows/old/", "news/")}
    seen, unseen, outside = f"{SITE}shows/old/a", f"{SITE}news/b", f"{SITE}shop/c"
    google.traffic = {seen: (1, 10), f"{SITE}shows/d": (2, 20)}
    pages = [*google.traffic, unseen, outside]
    data = fetch_search_data(SITE, pages, store, google.endpoint)
    assert data.traffic[seen] == VideoTraffic(1, 10) and google.inspected == [unseen]
    [problem] = data.problems
    assert outside in problem


def test_video_results_of_both_tabs_count_and_no_others(google, fetch):
    google.traffic = {f"{SITE}a": (1, 10)}
    google.main_tab_traffic = {f"{SITE}a": (2, 20), f"{SITE}b": (0, 5)}
    google.other_traffic = {f"{SITE}c": (9, 90)}
    traffic = fetch("a", "b", "c").traffic
    assert traffic == {f"{SITE}a": VideoTraffic(3, 30), f"{SITE}b": VideoTraffic(0, 5)}


@pytest.mark.parametrize(("status", "may_pass"), [(400, False), (404, False), (503, True)])
def test_only_a_refusal_that_may_pass_advises_waiting(google, fetch, status, may_pass):
    google.failures["query"] = google_error(status, "whatever")
    [problem] = fetch("a").problems
    assert "Not this time" in problem and ("later" in problem) is may_pass


def test_a_proxys_refusal_is_passed_on(google, store, serve, monkeypatch):
    proxy = serve()
    proxy.fallback = Answer(status=403)
    monkeypatch.setenv("https_proxy", f"http://user:secret@{proxy.host}")
    [problem] = fetch_search_data(SITE, [], store, "https://localhost:1").problems
    assert "the proxy answers 403" in problem and "later" not in problem and "secret" not in problem


def test_traffic_is_read_page_by_page_and_added_up(google, fetch):
    google.traffic = {f"{SITE}w/{n}": (1, 2) for n in range(25_001)}
    google.traffic |= {f"{SITE}café": (1, 5), f"{SITE}caf%c3%a9#t=30": (2, 6)}
    data = fetch("w/25000", "caf%C3%A9", "unseen")
    assert len(data.traffic) == 25_002
    assert data.traffic[f"{SITE}caf%C3%A9"] == VideoTraffic(3, 11)
    assert google.inspected == list(data.inspections) == [f"{SITE}unseen"]


def test_an_inspection_is_read_and_kept_for_a_week(google, fetch, store):
    issue = {"issues": [{"issueMessage": "Missing field uploadDate"}]}
    google.inspections = {
        f"{SITE}a": {
            "indexStatusResult": {"verdict": "NEUTRAL", "googleCanonical": f"{SITE}b"},
            "richResultsResult": {
                "detectedItems": [
                    {"richResultType": "Videos", "items": [issue, issue]},
                    {"richResultType": "Recipes", "items": [{"issues": [{"issueMessage": "x"}]}]},
                ]
            },
        },
        f"{SITE}empty": {},
    }
    first = fetch("a", "empty")
    found = first.inspections[f"{SITE}a"]
    assert (found.page_is_indexed, found.google_canonical) == (False, f"{SITE}b")
    assert found.video_issues == ["Missing field uploadDate"]
    assert first.inspections[f"{SITE}empty"].page_is_indexed is None
    assert (first.traffic, first.problems) == ({}, [])
    assert fetch("a", "empty").inspections == first.inspections and not google.inspected
    age(store, 7 * DAY)
    assert fetch("a") and google.inspected == [f"{SITE}a"]


def test_new_pages_of_every_section_come_first_within_the_quotas(google, fetch, store, monkeypatch):
    monkeypatch.setattr(performance, "INSPECTIONS_PER_AUDIT", 3)
    monkeypatch.setattr(performance, "DAILY_INSPECTIONS", 4)
    pages = ["w/1", "w/2", "w/3", "w/4", "w/5", "blog/1"]

    def inspected():
        fetch(*pages)
        return sorted(url.removeprefix(SITE) for url in google.inspected)

    assert inspected() == ["blog/1", "w/1", "w/2"]
    assert inspected() == []
    age(store, 61)
    assert inspected() == ["w/3"]
    assert fetch(*pages).not_inspected == 2
    age(store, 8 * DAY)
    assert inspected() == ["w/1", "w/4", "w/5"]


def test_a_spent_quota_ends_the_inspections_and_loses_none(google, fetch):
    google.daily_quota = 3
    pages = [f"w/{n}" for n in range(60)]
    data = fetch(*pages)
    assert len(data.inspections) == len(google.inspected) == 60 - data.not_inspected <= 3
    assert ["quota" in each for each in data.problems] == [True]
    google.daily_quota = 2000
    assert fetch(*pages).not_inspected == 0


def test_one_page_that_fails_costs_only_itself(google, fetch):
    google.inspections[f"{SITE}bad"] = google_error(500, "backendError")
    data = fetch("bad", "good")
    assert (list(data.inspections), len(data.problems)) == ([f"{SITE}good"], 1)
    fetch("bad", "good")
    assert not google.inspected


@pytest.mark.parametrize(
    ("step", "response", "said"),
    [
        ("token", Answer('{"error": "invalid_grant"}', 400), "invalid_grant"),
        ("list", google_error(403, "accessNotConfigured"), "Enable the Search Console API"),
        ("list", Answer("<html>A proxy's page"), "cannot be read"),
        ("query", google_error(403, "forbidden"), f"Add {ACCOUNT}"),
        ("query", google_error(403, "quotaExceeded"), "quota"),
        ("query", google_error(429, "rateLimitExceeded"), "quota"),
        ("query", Answer("<html>Bad gateway", 502), "HTTP 502"),
    ],
)
def test_a_failure_is_a_value(google, fetch, step, response, said):
    google.failures[step] = response
    data = fetch("a")
    assert data.traffic is None and said in data.problems[0]


@pytest.mark.parametrize("content", [None, "", "[]", '{"type": "service_account"}'])
def test_unusable_credentials_are_a_value(google, fetch, tmp_path, content):
    key_file = tmp_path / "account.json"
    key_file.unlink() if content is None else key_file.write_text(content)
    assert "GOOGLE_APPLICATION_CREDENTIALS" in fetch("a").problems[0]
