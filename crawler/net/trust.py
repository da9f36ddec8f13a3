"""Trust the certificate authorities that the system trusts, and those in `SSL_CERT_FILE`.

Twisted by itself asks OpenSSL, which knows no system store on Windows or macOS.
"""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from OpenSSL import SSL, crypto
from twisted.internet._sslverify import IOpenSSLTrustRoot
from twisted.internet.ssl import optionsForClientTLS
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer


@implementer(IPolicyForHTTPS)
class SystemTrustPolicy:
    """Wraps Scrapy's TLS policy, whose settings for ciphers and versions still hold."""

    def __init__(self, scrapy_policy: Any) -> None:
        options = scrapy_policy._get_cert_options_kwargs()
        # Scrapy asks for every request, and each new context would load all the roots again.
        roots: Any = _SystemRoots()
        self._for_host = lru_cache(maxsize=64)(
            lambda host: optionsForClientTLS(host, roots, extraCertificateOptions=dict(options))
        )

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return self._for_host(hostname.decode("ascii"))


@implementer(IOpenSSLTrustRoot)
class _SystemRoots:
    def _addCACertsToContext(self, context: SSL.Context) -> None:
        # This reads SSL_CERT_FILE and SSL_CERT_DIR.
        context.set_default_verify_paths()
        store = context.get_cert_store()
        assert store
        for root in _system_roots():
            store.add_cert(root)


@cache
def _system_roots() -> list[crypto.X509]:
    import wassima

    roots = []
    for der in wassima.root_der_certificates():
        # A store may hold a certificate that OpenSSL cannot read.
        with suppress(crypto.Error):
            roots.append(crypto.load_certificate(crypto.FILETYPE_ASN1, der))
    return roots
