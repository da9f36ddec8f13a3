"""A real HTTP server on loopback whose pages a test sets and whose requests it reads."""

import hashlib
import mimetypes
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Answer:
    body: object = b""  # text, bytes, or an iterator of bytes to stream
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Hit:
    path: str  # a whole URL when the server is used as a proxy
    headers: object
    status: int = 0
    body: bytes = b""
    method: str = "GET"


def redirect(location, status=301):
    return Answer(status=status, headers={"Location": location})


class Site:
    """`site["/path"] = text, bytes, an Answer, or a function from a Hit to one of those`."""

    def __init__(self, host="127.0.0.1", etags=True, tls=None):
        self.routes = {}
        self.hits = []
        self.fallback = Answer("Not found", 404)
        self.etags = etags
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        self.host = f"{host}:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path, answer):
        self.routes[path] = answer

    def __delitem__(self, path):
        del self.routes[path]

    def paths(self, status=None):
        return [hit.path for hit in self.hits if status in (None, hit.status)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, hit):
        found = self.routes.get(hit.path, self.routes.get(hit.path.split("?")[0], self.fallback))
        found = found(hit) if callable(found) else found
        return found if isinstance(found, Answer) else Answer(found)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        hit = Hit(self.path, self.headers, method=self.command)
        hit.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        site.hits.append(hit)
        answer = site.answer(hit)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        guessed = mimetypes.guess_type(urlsplit(self.path).path)[0] if answer.status == 200 else ""
        if guessed in (None, "", "text/html"):
            guessed = "text/html; charset=utf-8"
        headers = {"Content-Type": guessed}
        hit.status = answer.status
        if isinstance(body, bytes):
            if site.etags and answer.status == 200:
                headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()[:16]}"'
                if self.headers["If-None-Match"] == headers["ETag"]:
                    hit.status, body = 304, b""
            headers["Content-Length"] = str(len(body))
            body = [body]
        else:
            headers["Connection"] = "close"
        self.send_response(hit.status)
        for name, value in (headers | answer.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    do_POST = do_PUT = do_DELETE = do_CONNECT = do_GET

    def log_message(self, *args):
        pass
