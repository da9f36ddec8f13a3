"""Check the URLs that a crawl starts from, and take their secrets out."""

from dataclasses import replace
from pathlib import Path

from crawler.config.options import Options
from crawler.config.secrets import UrlSecret, split_secrets
from crawler.config.target import Target, safe_to_show
from pipelines.errors import UsageError
from pipelines.urls import absolute


def without_url_secrets(options: Options, target: Target) -> tuple[Options, Target]:
    """Move the secrets of the start URL and of each `--sitemap` into `options.url_secrets`."""
    secret = None
    if target.url:
        url, secret = split_secrets(target.url)
        target = replace(target, url=url)
    sitemaps = [_split_sitemap(each, target.url or options.public_url) for each in options.sitemap]
    options = replace(
        options,
        target=str(target),
        sitemap=tuple(plain for plain, _ in sitemaps),
        url_secrets=tuple(
            filter(None, (*options.url_secrets, secret, *(found for _, found in sitemaps)))
        ),
    )
    return options, target


def _split_sitemap(given: str, site: str | None) -> tuple[str, UrlSecret | None]:
    if is_local(given):
        return given, None
    # A sitemap may be named by its path on the site.
    is_path = given.startswith("/") and not given.startswith("//")
    if not (is_path or ("://" in given and absolute(given))):
        raise UsageError(f"The sitemap {safe_to_show(given)} is neither a file nor a URL.")
    plain, secret = split_secrets((is_path and absolute(given, site)) or given, "sitemap")
    return (plain, secret) if secret else (given, None)


def is_local(sitemap: str) -> bool:
    """Tell whether `--sitemap` names a file or an unzipped download, and not a URL."""
    return "://" not in sitemap and sitemap != "/" and Path(sitemap).exists()
