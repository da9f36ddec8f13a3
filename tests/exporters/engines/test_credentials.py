"""Key files, good and bad."""

import json
from pathlib import Path

import pytest

from exporters.engines.google_credentials import SearchConsoleError, load_credentials
from tests.support.engines import ACCOUNT
from tests.support.files import saved

VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"
BAD_KEYS = {
    "is empty": lambda key: "",
    "is not JSON": lambda key: "robot@project.example",
    "JSON is broken": lambda key: json.dumps(key)[:-40],
    "private key alone": lambda key: key["private_key"],
    "an API key": lambda key: "AIzaSyExample",
    "type is unknown": lambda key: json.dumps(key | {"type": "robot"}),
    "P12": lambda key: b"0\x82\x09\xff\xfe\x80\x81",
    "OAuth client": lambda key: json.dumps({"web": {"client_id": "1"}}),
    "no Google key": lambda key: json.dumps([key]),
    "lacks client_email": lambda key: json.dumps(key | {"client_email": ""}),
    "damaged": lambda key: json.dumps(key).replace("\\n", "\\\\n"),
}


@pytest.fixture
def key_file(google):
    return Path(google.env[VARIABLE])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_that_windows_saved_again_works(key_file, encoding):
    saved(key_file, key_file.read_text().encode(encoding))
    assert load_credentials("scope").service_account_email == ACCOUNT


def test_each_bad_key_has_its_cause_and_is_never_quoted(key_file):
    key = json.loads(key_file.read_text())
    for cause, spoil in BAD_KEYS.items():
        saved(key_file, spoil(key))
        with pytest.raises(SearchConsoleError, match=cause) as raised:
            load_credentials("scope")
        assert key["private_key"].splitlines()[1] not in str(raised.value)


def test_the_variable_must_name_a_file(key_file, monkeypatch):
    for value, cause in ((key_file.read_text(), "key's content"), (f"{key_file}x", "be read")):
        monkeypatch.setenv(VARIABLE, value)
        with pytest.raises(SearchConsoleError, match=cause):
            load_credentials("scope")
