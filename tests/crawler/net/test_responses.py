"""Responses as servers really send them, and failures told apart by their cause."""

import datetime
import gzip
import socket
import socketserver
import ssl
import threading
from contextlib import ExitStack
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from twisted.web._newclient import HTTPClientParser

from crawler import reactor
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import parse_target
from crawler.net.messages import FetchRequest, content_type_in
from crawler.net.session import Session
from crawler.spiders.download import connect
from pipelines.model.fault import Cause
from tests.support.pages import add_videos, links, page, video_page
from tests.support.server import Answer


@pytest.fixture
def fetch(monkeypatch):
    """Fetch one URL, on behalf of a site that is on a private address unless told otherwise."""
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as held:
        session = Session(
            Options(timeout=5), parse_target("http://a.test"), Scope("http://a.test/")
        )
        send = held.enter_context(connect(session))

        def run(url, private=True):
            session.private = private
            return reactor.submit(send(FetchRequest(url))).result()

        yield run


@pytest.fixture
def receive(fetch):
    """Fetch from a server that sends these very bytes."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(server.response)

    def run(response):
        server.response = response
        return fetch(f"http://127.0.0.1:{server.server_address[1]}/a")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 200 OK\r\nLink: " + b"</a.css>; rel=preload, " * 5000,
        b"HTTP/1.1 200 OK\r\nX Powered By: PHP\r\nCache-Control : no\r\n: empty\r\nN\xe4me: 1",
        b"HTTP/1.1 200 OK\r\n X-Indented: 1\r\nno colon",
        b"HTTP/1.1 200 OK\r\nContent-Length: unknown",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: identity",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK",
        b"\r\nhttp/1.1  200",
        b"HTTP/1.1 203 Non-Authoritative Information",
    ],
    ids=lambda head: repr(head[9:40]),
)
def test_what_a_browser_reads_is_read(receive, head):
    response = receive(head + b"\r\nContent-Type : text/html\r\nConnection: close\r\n\r\n<p>Knots")
    assert (response.status, response.headers["content-type"]) == (200, "text/html")
    assert response.body == b"<p>Knots"


@pytest.mark.parametrize("end", [b"\r\n", b"  \r\n", b" ;a=b\r\n", b"\n"])
def test_chunks_as_servers_write_them(receive, end):
    newline = b"\n" if end == b"\n" else b"\r\n"
    chunks = b"".join(b"%x" % len(data) + end + data + newline for data in (b"\nKn", b"ots", b""))
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
    assert receive(head + chunks).body == b"\nKnots"
    assert receive(head + chunks[:10]).cause is Cause.CUT_SHORT


def test_headers_have_a_limit_and_twisted_keeps_its_own(receive):
    response = receive(b"HTTP/1.1 200 OK\r\n" + b"X-Padding: 1234567890\r\n" * 12_000 + b"\r\n")
    assert response.cause is Cause.CONNECTION_FAILED
    assert HTTPClientParser.MAX_LENGTH <= 65536


@pytest.mark.parametrize(
    ("lines", "path"),
    [
        (b"Location: /b\r\nlocation: /b", "/b"),
        (b"Location: /caf\xe9?q=\xe9", "/caf%E9?q=%E9"),
        ("Location: /café, b".encode(), "/caf%C3%A9,%20b"),
    ],
)
def test_a_redirect_leads_where_it_does_in_a_browser(receive, lines, path):
    response = receive(b"HTTP/1.1 301 Moved\r\n" + lines + b"\r\nConnection: close\r\n\r\n")
    assert response.location == response.url.removesuffix("/a") + path


@pytest.mark.parametrize(
    ("values", "content_type"),
    [
        (["text/html; charset=gbk", "text/html"], "text/html; charset=gbk"),
        (["text/html; charset=gbk", "text/html; charset=utf-8"], "text/html; charset=utf-8"),
        (["text/plain; charset=gbk, text/html"], "text/html"),
        (["text/html", "application/pdf"], "application/pdf"),
        (["text/html", "*/*", ""], "text/html"),
        (['video/mp4; codecs="avc1, mp4a/x"'], 'video/mp4; codecs="avc1, mp4a/x"'),
        (["nonsense"], ""),
    ],
)
def test_the_last_valid_content_type_counts(values, content_type):
    assert content_type_in([value.encode() for value in values]) == content_type


def test_only_a_middlewares_error_is_logged_and_only_once(receive, monkeypatch, caplog):
    assert receive(b"nonsense\r\n\r\n").cause is Cause.CONNECTION_FAILED
    monkeypatch.setattr("crawler.net.middlewares.absolute", {}.__getitem__)
    assert receive(b"").fault and receive(b"").fault
    logged = (
        each.exc_info[0]
        for each in caplog.records
        if each.name == "crawler.net.fetcher" and each.exc_info
    )
    assert list(logged) == [KeyError]


@pytest.fixture
def names(monkeypatch):
    """Each name resolves to the next address in its list, where None is a failure."""
    real, table = socket.getaddrinfo, {"127.0.0.1": ["127.0.0.1"]}

    def look_up(host, *arguments, **options):
        if not (address := table[host].pop(0)):
            raise socket.gaierror
        return real(address, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


def test_a_lookup_is_repeated_until_it_succeeds_and_then_serves_every_connection(
    fetch, site, names
):
    names["flaky.test"] = [None, "127.0.0.1", None]
    site["/"] = Answer("Knots", headers={"Connection": "close"})
    url = f"{site.url}/".replace("127.0.0.1", "flaky.test")
    assert fetch(url).cause is Cause.UNKNOWN_HOST
    assert [fetch(url).status, fetch(url).status] == [200, 200]


def test_a_name_that_fails_the_first_lookup_does_not_pass_the_guard(fetch, site, names):
    names["late.test"] = [None, "127.0.0.1"]
    url = f"{site.url}/".replace("127.0.0.1", "late.test")
    causes = [fetch(url, private=False).cause for _ in range(2)]
    assert causes == [Cause.UNKNOWN_HOST, Cause.PRIVATE_ADDRESS] and not site.hits


def certificate(name, issuer=None, days=1, address="127.0.0.1"):
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days)
    signer, issuer_name = (issuer[0], issuer[1].subject) if issuer else (key, subject)
    return key, (
        x509.CertificateBuilder(
            issuer_name, subject, key.public_key(), 1, end - datetime.timedelta(9), end
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .add_extension(x509.BasicConstraints(name != "leaf", None), True)
        .sign(signer, hashes.SHA256())
    )


def test_each_fault_of_a_certificate_has_its_own_cause(
    serve, names, tmp_path, monkeypatch, request
):
    pem, root = serialization.Encoding.PEM, certificate("root")
    (tmp_path / "root.pem").write_bytes(root[1].public_bytes(pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    fetch = request.getfixturevalue("fetch")
    for cause, (key, leaf) in {
        None: certificate("leaf", root),
        Cause.CERTIFICATE_EXPIRED: certificate("leaf", root, days=-1),
        Cause.CERTIFICATE_NAME: certificate("leaf", root, address="127.0.0.2"),
        Cause.CERTIFICATE_CHAIN: certificate("leaf", certificate("intermediate", root)),
        Cause.CERTIFICATE_UNTRUSTED: certificate("leaf"),
    }.items():
        secret = key.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (tmp_path / "leaf.pem").write_bytes(secret + leaf.public_bytes(pem))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(tmp_path / "leaf.pem")
        assert fetch(f"{serve(tls=tls).url}/gift-certificate").cause is cause
    # The guard's lookup served every connection, through TLS as well.
    assert names["127.0.0.1"] == []


def test_an_authority_in_the_systems_store_is_trusted(vidmap, serve, tmp_path):
    pem, root = serialization.Encoding.PEM, certificate("root")
    key, leaf = certificate("leaf", root)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "leaf.pem").write_bytes(secret + leaf.public_bytes(pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "leaf.pem")
    add_videos(site := serve(tls=tls), 1)
    store = [b"no certificate", root[1].public_bytes(serialization.Encoding.DER)]
    (tmp_path / "wassima.py").write_text(f"def root_der_certificates(): return {store!r}")
    vidmap("crawl", site.url, "--no-external", env={"PYTHONPATH": str(tmp_path)})


def test_apaches_etag_for_a_zipped_page_is_revalidated(crawl, site):
    def apache(hit):
        if '"5e"' in (hit.headers["If-None-Match"] or "").split(", "):
            return Answer(status=304, headers={"ETag": '"5e"'})
        headers = {"ETag": '"5e-gzip"', "Content-Encoding": "gzip"}
        return Answer(gzip.compress(video_page("a").encode()), headers=headers)

    site.routes |= {"/": page(links("/a")), "/a": apache}
    assert crawl() == crawl() and "/a" in site.paths(304)


def test_an_absurd_crawl_delay_is_refused_at_once(crawl, vidmap, site, out):
    add_videos(site, 1)
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    assert crawl(status=3, timeout=60) is None and site.paths() == ["/robots.txt"]
    assert "Crawl-delay of 3600 seconds" in crawl.done.stderr
    assert "Knot 0" in vidmap("inspect", f"{site.url}/w/0", "--no-external", timeout=60).stdout
