"""IndexNow and Search Console on loopback. Each enforces the real service's documented limits."""

import base64
import json
import re
import time
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

from tests.support.server import Answer

KEY = "knots-key-1234"
ACCOUNT = "vidmap@project.example"
TOKEN = "mock-access-token"


class IndexNow:
    def __init__(self, server):
        self.endpoint = f"{server.url}/indexnow"
        self.batches = []
        # Called with the number of batches accepted so far. May give a status or an Answer.
        self.interfere = lambda accepted: None
        server["/indexnow"] = self._receive

    def take(self):
        """The URLs that were accepted since the last call."""
        urls = [url for batch in self.batches for url in batch]
        self.batches.clear()
        return sorted(urls)

    def _receive(self, hit):
        sent = json.loads(hit.body)
        urls, key = sent["urlList"], sent["key"]
        is_json = hit.headers["Content-Type"] == "application/json; charset=utf-8"
        if hit.method != "POST" or not is_json or not 0 < len(urls) <= 10_000:
            return Answer(status=400)
        folder = sent["keyLocation"].rpartition("/")[0] + "/"
        if not re.fullmatch(r"[A-Za-z0-9-]{8,128}", key) or not all(
            url.startswith(folder) and urlsplit(url).netloc == sent["host"] for url in urls
        ):
            return Answer(status=422)
        assert urlsplit(folder).hostname == "127.0.0.1"
        if build_opener(ProxyHandler({})).open(sent["keyLocation"]).read().decode().strip() != key:
            return Answer(status=403)
        if status := self.interfere(len(self.batches)):
            return status if isinstance(status, Answer) else Answer(status=status)
        self.batches.append(urls)
        return Answer(status=202)


class Google:
    """Routes, requests and responses are all held to the API's discovery document."""

    def __init__(self, server, folder):
        import googleapiclient

        documents = Path(googleapiclient.__file__).parent / "discovery_cache/documents"
        self._document = json.loads((documents / "searchconsole.v1.json").read_text("utf-8"))
        self.endpoint = server.url
        self.env = {
            "GOOGLE_APPLICATION_CREDENTIALS": str(_key_file(folder, f"{server.url}/token")),
            "NO_GCE_CHECK": "true",
        }
        self.properties = {}
        self.sitemaps = {}
        self.status = {"isPending": True}
        # Page URL to clicks and impressions: in the Videos tab, as a video result in the main
        # tab, and as any other result there.
        self.traffic, self.main_tab_traffic, self.other_traffic = {}, {}, {}
        self.inspections = {}
        self.inspected = []
        self.daily_quota = 2000
        # By the last word of a method's id: the response to give instead of the usual one.
        self.failures = {}
        self._times = []
        self._scopes = set()
        server["/token"] = self._grant
        server.fallback = self._call

    def _grant(self, hit):
        claims = parse_qs(hit.body.decode())["assertion"][0].split(".")[1]
        self._scopes = set(json.loads(base64.urlsafe_b64decode(claims + "=="))["scope"].split())
        return self.failures.get("token") or _json({"access_token": TOKEN, "expires_in": 3600})

    def _call(self, hit):
        method, arguments = self._route(hit)
        if hit.headers["Authorization"] != f"Bearer {TOKEN}":
            return google_error(401, "authError")
        if not self._scopes & set(method["scopes"]):
            return google_error(403, "ACCESS_TOKEN_SCOPE_INSUFFICIENT")
        name = method["id"].rpartition(".")[2]
        if name in self.failures:
            return self.failures[name]
        assert bool(hit.body) == ("request" in method)
        if hit.body:
            self._check(body := json.loads(hit.body), method["request"])
            arguments |= body
        if "siteUrl" in arguments and arguments["siteUrl"] not in self.properties:
            return google_error(403, "forbidden")
        response = getattr(self, f"_{name}")(**arguments)
        if isinstance(response, Answer):
            return response
        self._check(response, method["response"])
        return _json(response)

    def _route(self, hit):
        for method in _methods(self._document):
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", "/" + method["path"])
            found = re.fullmatch(pattern, urlsplit(hit.path).path)
            if found and method["httpMethod"] == hit.method:
                return method, {name: unquote(value) for name, value in found.groupdict().items()}
        raise AssertionError(f"The API has no {hit.method} {hit.path}")

    def _check(self, value, schema):
        schema = self._document["schemas"].get(schema.get("$ref"), schema)
        kinds = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
        assert isinstance(value, kinds.get(schema["type"], (int, float))), (value, schema)
        if "enum" in schema:
            # The service takes siteOwner and video for SITE_OWNER and VIDEO.
            allowed = {each.replace("_", "") for each in schema["enum"]}
            assert value.replace("_", "").upper() in allowed
        for name in value if isinstance(value, dict) else ():
            self._check(value[name], schema["properties"][name])
        for item in value if isinstance(value, list) else ():
            self._check(item, schema["items"])

    def _list(self):
        entries = [{"siteUrl": url, "permissionLevel": it} for url, it in self.properties.items()]
        return {"siteEntry": entries} if entries else {}

    def _submit(self, siteUrl, feedpath):
        if self.properties[siteUrl] not in ("siteOwner", "siteFullUser"):
            return google_error(403, "forbidden")
        self.sitemaps[feedpath] = siteUrl
        return Answer(status=204)

    def _get(self, siteUrl, feedpath):
        known = self.sitemaps.get(feedpath) == siteUrl
        return {"path": feedpath} | self.status if known else google_error(404, "notFound")

    def _query(self, siteUrl, type, dimensions, startDate, endDate, rowLimit, startRow, **more):
        assert dimensions == ["page"] and startDate <= endDate
        as_video = {"dimension": "searchAppearance", "operator": "equals", "expression": "VIDEO"}
        traffic = {"video": self.traffic, "web": self.main_tab_traffic}[type]
        if type == "web" and more != {"dimensionFilterGroups": [{"filters": [as_video]}]}:
            traffic = traffic | self.other_traffic
        if rowLimit > 25_000:
            return google_error(400, "invalidParameter")
        rows = [
            {"keys": [url], "clicks": clicks, "impressions": impressions}
            for url, (clicks, impressions) in traffic.items()
            if _is_under(siteUrl, url)
        ][startRow:][:rowLimit]
        return {"rows": rows} if rows else {}

    def _inspect(self, siteUrl, inspectionUrl, languageCode):
        if not _is_under(siteUrl, inspectionUrl):
            return google_error(403, "forbidden")
        self._times.append(time.time())
        this_minute = sum(at > time.time() - 60 for at in self._times)
        if len(self._times) > self.daily_quota or this_minute > 600:
            return google_error(429, "rateLimitExceeded")
        self.inspected.append(inspectionUrl)
        result = self.inspections.get(inspectionUrl, {"indexStatusResult": {"verdict": "PASS"}})
        return result if isinstance(result, Answer) else {"inspectionResult": result}


def _is_under(property_url, url):
    if property_url.startswith("sc-domain:"):
        return f".{urlsplit(url).hostname}".endswith(property_url.replace("sc-domain:", "."))
    return url.startswith(property_url)


def google_error(status, reason):
    error = {"code": status, "message": "Not this time.", "errors": [{"reason": reason}]}
    return _json({"error": error}, status)


def _json(value, status=200):
    return Answer(json.dumps(value), status, {"Content-Type": "application/json"})


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from _methods(child)


def _key_file(folder, token_uri):
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 1024).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "project", "client_email": ACCOUNT}
    path = folder / "account.json"
    path.write_text(json.dumps(account | {"private_key": key.decode(), "token_uri": token_uri}))
    return path
