"""Load Google's credentials, and name the cause where a key file is of no use."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import json
import os
from pathlib import Path
from typing import Any

from pipelines.errors import RunError

_VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"
_NEW_KEY = "In Google Cloud's console, open the service account, and add a JSON key under Keys."
# By how the file starts.
_NOT_JSON = {
    "-----BEGIN": "a private key alone, without its account",
    "AIza": "an API key, which Search Console does not take",
    "ewog": "in base64, and must be decoded first",
    "{\\rtf": "rich text",
    "<": "a web page",
    "": "not JSON",
}


class SearchConsoleError(RunError):
    """A call failed. `status` is the response's, with 429 for any quota, or 0 if none came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def load_credentials(scope: str) -> Any:
    """Use the key file that the variable names, or else Google's other defaults."""
    import google.auth
    from google.oauth2.service_account import Credentials

    named = os.environ.get(_VARIABLE)
    key = _read_key(named) if named else None
    try:
        if key and key["type"] == "service_account":
            return Credentials.from_service_account_info(key, scopes=[scope])
        return google.auth.default(scopes=[scope])[0]
    except (google.auth.exceptions.GoogleAuthError, ValueError, AttributeError, TypeError) as error:
        # The error's own text can quote the file.
        if key and key["type"] != "service_account":
            raise _unusable(f"whose type is unknown, or lacks its values. {_NEW_KEY}") from error
        if key:
            raise _unusable(f"whose private key or other values are damaged. {_NEW_KEY}") from error
        raise SearchConsoleError(
            f"Found no usable Google credentials. Set {_VARIABLE} to the path of a service "
            "account's JSON key file."
        ) from error


def _read_key(named: str) -> dict[str, Any]:
    if named.lstrip().startswith("{"):
        raise SearchConsoleError(
            f"{_VARIABLE} holds a key's content. Save that in a file, and give the file's path."
        )
    try:
        key = json.loads(Path(named).expanduser().read_bytes())
    except OSError as error:
        raise _unusable(f"that cannot be read: {error.strerror}. Check the path.") from error
    except json.JSONDecodeError as error:
        start = error.doc.lstrip()
        if not start.startswith("{") or start.startswith("{\\"):
            kind = next(kind for mark, kind in _NOT_JSON.items() if start.startswith(mark))
            raise _unusable(f"that is {kind if start else 'empty'}. {_NEW_KEY}") from None
        place = f"{error.msg.removesuffix(' at')} on line {error.lineno}"
        raise _unusable(f"whose JSON is broken: {place}. Use it as it was downloaded.") from None
    except ValueError:
        raise _unusable(f"that is not text, such as a P12 key. {_NEW_KEY}") from None
    if isinstance(key, dict) and key.keys() & {"installed", "web"}:
        raise _unusable(f"of an OAuth client, not of a service account. {_NEW_KEY}")
    if not isinstance(key, dict) or "type" not in key:
        raise _unusable(f"that is JSON, but no Google key. {_NEW_KEY}")
    needed = ("client_email", "private_key", "token_uri") * (key["type"] == "service_account")
    if missing := [name for name in needed if not key.get(name)]:
        raise _unusable(f"that lacks {' and '.join(missing)}. {_NEW_KEY}")
    return key


def _unusable(cause: str) -> SearchConsoleError:
    return SearchConsoleError(f"{_VARIABLE} names a file {cause}")
