import pytest

from tests.support.engines import Google


@pytest.fixture
def google(serve, tmp_path, monkeypatch):
    mock = Google(serve(etags=False), tmp_path)
    for name, value in (mock.env | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    # The client library waits a random time before each retry.
    monkeypatch.setattr("googleapiclient.http.random.random", lambda: 0)
    return mock
