"""The error that ends a run when the site's start page or robots.txt cannot be fetched."""

from urllib.request import getproxies, proxy_bypass

from crawler.net.client import SITE_PATIENCE
from pipelines.errors import RunError
from pipelines.model.answers import TRANSIENT
from pipelines.model.fault import Cause, Fault
from pipelines.urls import host_of

_OWN_AUTHORITY = "name your own authority in SSL_CERT_FILE."
_PROXY = "Check the credentials in https_proxy and http_proxy, or name the host in no_proxy."
# By the cause of the failure, or else by the response's status.
_NEXT_STEPS: dict[Cause | int, str] = {
    401: "Set VIDMAP_AUTH to the right user:password. It goes only to the host named.",
    403: "Allow vidmap's user agent on the site, or give credentials.",
    407: _PROXY,
    Cause.PROXY_REFUSED: _PROXY,
    Cause.PRIVATE_ADDRESS: "Name that address yourself, or pass --allow-private.",
    Cause.REDIRECT_LOOP: "If the site needs a cookie, give it with --cookie.",
    Cause.CERTIFICATE_EXPIRED: "Renew it, or correct this machine's clock.",
    Cause.CERTIFICATE_NAME: "Use a host name that the certificate covers, or have it issued anew.",
    Cause.CERTIFICATE_CHAIN: f"Have the server send its intermediate too, or {_OWN_AUTHORITY}",
    Cause.CERTIFICATE_UNTRUSTED: f"Get one from a public authority, or {_OWN_AUTHORITY}",
}


class Unreachable(RunError):
    def __init__(self, url: str, problem: str, cause: Cause | int) -> None:
        may_pass = cause in TRANSIENT or cause == 200
        usual = "Check the URL, or try again later." if may_pass else "Check the URL."
        step = _NEXT_STEPS.get(cause, usual)
        # Without TLS, a proxy's refusal looks like the site's.
        is_proxied = url.startswith("http:") and "http" in getproxies()
        if cause == 403 and is_proxied and not proxy_bypass(host_of(url)):
            step += " The answer came through http_proxy, so it may be the proxy that refuses."
        super().__init__(f"Cannot fetch {url}: met {problem}. {step}")
        self.cause = cause


def robots_error(url: str, fault: Fault) -> RunError:
    """Explain why the robots.txt that governs `url` lets no page be crawled."""
    match fault.cause:
        case Cause.CRAWL_DELAY:
            return RunError(
                f"The robots.txt of {host_of(url)} {fault.detail}, and vidmap waits at most "
                f"{SITE_PATIENCE}. Lower it, or give vidmap a group of its own there."
            )
        case None | Cause.OTHER_HOST:
            return RunError(
                f"Cannot read the robots.txt of {host_of(url)} ({fault.detail}), so no page may "
                "be crawled. Repair it, or try again later."
            )
        case Cause.PRIVATE_ADDRESS:
            return Unreachable(url, "a private address", fault.cause)
    return Unreachable(url, fault.detail, fault.cause)
