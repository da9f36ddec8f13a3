import pytest

from tests.exporters.publish.watch_pages.articles import Build


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Build()
