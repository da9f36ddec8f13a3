"""What a user is told when a proxy will not pass a request on."""

import pytest

from tests.support.pages import OFFLINE, add_videos
from tests.support.server import Answer


@pytest.fixture
def refusal(vidmap, site, serve):
    def run(scheme, status):
        proxy = serve()
        proxy.fallback = Answer("Not through here", status)
        env = {f"{scheme}_proxy": f"http://user:secret@{proxy.host}"}
        said = vidmap("crawl", f"{scheme}://{site.host}", *OFFLINE, env=env, status=3).stderr
        assert "secret" not in said and "later" not in said and not site.hits
        return said

    return run


def test_a_refused_tunnel_is_blamed_on_the_proxy(refusal):
    assert "a proxy that answers 407 Proxy Authentication Required" in refusal("https", 407)


def test_a_proxy_that_has_no_tunnels_is_not_waited_for(refusal):
    assert "a proxy that answers 501" in refusal("https", 501)


def test_a_refusal_without_tls_may_be_the_proxys(refusal):
    assert "may be the proxy" in refusal("http", 403)


def test_no_proxy_may_name_a_port(crawl, site, serve):
    add_videos(site, 1)
    proxy = serve()
    assert crawl(env={"http_proxy": proxy.url, "no_proxy": site.host}) and not proxy.hits
