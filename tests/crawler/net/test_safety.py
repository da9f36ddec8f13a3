import datetime
import json
import socket
import sqlite3
import ssl
from contextlib import closing
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawler.net.dns import is_metadata, is_private
from tests.support.pages import OFFLINE, add_videos, links, listed, page, png, video_page
from tests.support.server import Answer, redirect

# Names resolve by this table alone. The "public" address is only ever behind the proxy.
FAKE_RESOLVER = """
import socket
real = socket.getaddrinfo
TABLE = {"public.test": "93.184.216.34", "inner.test": "127.0.0.1", "127.0.0.1": "127.0.0.1"}
def fake(host, *arguments, **options):
    if host not in TABLE:
        raise socket.gaierror()
    return real(TABLE[host], *arguments, **options)
socket.getaddrinfo = fake
"""


@pytest.fixture
def behind_proxy(site, tmp_path):
    """`site` acts as a proxy that answers for http://public.test."""
    (tmp_path / "sitecustomize.py").write_text(FAKE_RESOLVER)
    return {"PYTHONPATH": str(tmp_path), "http_proxy": site.url, "https_proxy": site.url}


@pytest.mark.parametrize("bypass", ["", "inner.test,127.0.0.1"])
def test_a_public_site_cannot_steer_to_a_private_address(
    vidmap, site, serve, out, behind_proxy, bypass
):
    inner, public = serve(), "http://public.test"
    by_name = inner.url.replace("127.0.0.1", "inner.test")
    as_number = inner.url.replace("127.0.0.1", "2130706433")
    site[f"{public}/robots.txt"] = f"Sitemap: {by_name}/map.xml"
    site[f"{public}/"] = page(links("/a", "/b", "/out"))
    site[f"{public}/a"] = page(f'<video controls src="{as_number}/a.mp4" poster="{by_name}/a.png">')
    site[f"{public}/b"] = video_page("b")
    site[f"{public}/t/b.png"] = png()
    site[f"{public}/v/b.mp4"] = site[f"{public}/out"] = redirect(f"{inner.url}/secret", 302)
    env = behind_proxy | {"no_proxy": bypass}
    done = vidmap("crawl", public, "-o", out, "--json", env=env)
    assert {"private-address", "private-url"} <= set(json.loads(done.stdout)["totals"])

    site[f"{public}/"] = redirect(by_name)
    assert "private address" in vidmap("crawl", public, "-o", out, env=env, status=3).stderr
    assert not inner.hits
    assert all(path.startswith(public) for path in site.paths())


@pytest.mark.parametrize(
    ("address", "private", "metadata"),
    [
        ("93.184.216.34", False, False),
        ("10.0.0.1", True, False),
        ("100.64.0.1", True, False),
        ("0.0.0.0", True, False),
        ("::ffff:127.0.0.1", True, False),
        ("64:ff9b::a00:1", True, False),
        ("fe80::1", True, True),
        ("169.254.1.1", True, True),
    ],
)
def test_kinds_of_address(address, private, metadata):
    assert (is_private(ip_address(address)), is_metadata(ip_address(address))) == (
        private,
        metadata,
    )


def test_no_external_keeps_every_request_on_the_site(vidmap, site, serve, out):
    other = serve()
    add_videos(site, 1)
    site["/robots.txt"] = f"Sitemap: {other.url}/map.xml"
    site["/w/0"] = page(f'<video controls src="/v/0.mp4" poster="{other.url}/t.png"></video>')
    site["/v/0.mp4"] = redirect(f"{other.url}/v.mp4")
    vidmap("crawl", site.url, "-o", out, "--no-external")
    assert list(listed(out, site.url)) == ["/w/0"]
    assert not other.hits


def self_signed(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_certificates_are_verified(vidmap, serve, out, tmp_path):
    site = serve(tls=self_signed(tmp_path / "site.pem"))
    add_videos(site, 1)
    assert "certificate" in vidmap("crawl", site.host, "-o", out, status=3).stderr
    assert not site.hits
    vidmap("crawl", site.host, "-o", out, env={"SSL_CERT_FILE": str(tmp_path / "site.pem")})
    assert list(listed(out)) == [f"https://{site.host}/w/0"]


def test_an_unreachable_site_and_one_without_videos(crawl, vidmap, site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = vidmap(
            "crawl",
            f"http://127.0.0.1:{unused.getsockname()[1]}",
            env={"VIDMAP_JSON": "1"},
            status=3,
        )
    assert "refused" in json.loads(done.stdout)["error"]
    site["/"] = Answer("", 404)
    assert crawl(status=3) is None and "404" in crawl.done.stderr
    site["/"] = page("Only words.")
    assert crawl(status=3) is None and "No videos" in crawl.done.stderr


def test_foreign_and_newer_state_files_are_refused_untouched(crawl, vidmap, site, tmp_path):
    add_videos(site, 1)
    (tmp_path / "notes").write_text("Do not lose this.")
    crawl("--state", "newer")
    for name, statement in (("newer", "PRAGMA user_version = 99"), ("other", "CREATE TABLE t (c)")):
        with closing(sqlite3.connect(tmp_path / name)) as db:
            db.execute(statement)
    for name, cause in (("notes", "not a vidmap"), ("other", "not a vidmap"), ("newer", "newer")):
        before = (tmp_path / name).read_bytes()
        assert cause in vidmap("crawl", site.url, "--state", name, *OFFLINE, status=3).stderr
        assert (tmp_path / name).read_bytes() == before
