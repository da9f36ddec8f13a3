import pytest


@pytest.fixture
def quick_retries(monkeypatch):
    """A URL that answers 503 is asked for again at once."""
    monkeypatch.setattr("crawler.net.client.RETRY_DELAYS", (0, 0))
