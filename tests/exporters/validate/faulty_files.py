"""For each file rule, files that break it and no other: (rule, content, text on its line)."""

import gzip

from tests.exporters.validate.samples import (
    EVERY_TAG,
    ITEM,
    PAGE,
    REQUIRED,
    entry,
    feed,
    index,
    urlset,
)

GOOD = urlset(entry())
FEED = feed(ITEM)
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/">
<entry><link rel="edit" href="/edit"/><link href="{PAGE}"/><content>Text</content>
<media:group><media:title>Knots</media:title><media:description>Tie them.</media:description>
<media:content url="https://example.com/v/a.mp4" medium="video"/>
<media:thumbnail url="https://example.com/t/a.jpg"/></media:group></entry></feed>"""
WATCH = "https://www.youtube.com/watch?v=AAAAAAAAAAA"
OTHER_FILES = {
    "https://example.com/inner.xml": index("https://example.com/good.xml"),
    "https://example.com/good.xml": GOOD,
    "https://example.com/closed.xml": PermissionError("HTTP 403"),
}


def swapped(rule, old, new, text=GOOD):
    assert old in text
    return rule, text.replace(old, new), new


def added(rule, tags):
    return rule, urlset(entry(f"{REQUIRED}{tags}\n")), tags


def without(rule, old, at, text=GOOD):
    assert old in text
    return rule, text.replace(old, ""), at


def child(rule, name):
    return rule, index(f"https://example.com/{name}"), name


TITLE = "<video:title>Knots</video:title>\n"
FILE = "https://example.com/v/a.mp4"
UPLOADER = '<video:uploader info="https://example.org/me">Me</video:uploader>'
MANY = "".join(f"https://example.com/{number}\n" for number in range(50_001))

FAULTY_FILES = [
    child("sitemap-unreadable", "gone.xml"),
    child("sitemap-not-checked", "closed.xml"),
    child("nested-index", "inner.xml"),
    ("not-a-sitemap", "<!DOCTYPE html><html><p>Not found", None),
    ("not-a-sitemap", "<svg/>", None),
    ("not-a-sitemap", PAGE.encode("utf-16"), None),
    ("not-a-sitemap", "Not found", None),
    ("malformed-xml", f"Warning: x is not set\n{GOOD}", None),
    ("invalid-url", f"My pages\n{PAGE}\n", "My pages"),
    swapped("malformed-xml", "Knots", "1 < 2"),
    ("malformed-xml", GOOD[:-40], None),
    swapped("malformed-xml", "Knots", "Knots & bends"),
    swapped("malformed-xml", "Knots", "Ship&rsquo;s knots"),
    swapped("malformed-xml", "Knots", "Kn\x08ots"),
    swapped("malformed-xml", "</video:title>", "</video:titel>"),
    ("malformed-xml", GOOD.replace("Knots", "N\xe6uds").encode("latin-1"), None),
    ("malformed-xml", GOOD + "<p>cached</p>", "cached"),
    ("leading-whitespace", "\n" + GOOD, None),
    swapped("not-utf-8", "UTF-8", "ISO-8859-1"),
    ("not-utf-8", GOOD.replace("UTF-8", "UTF-16").encode("utf-16"), None),
    ("bad-gzip", gzip.compress(GOOD.encode())[:-20], None),
    ("empty-sitemap", urlset(), None),
    ("empty-sitemap", "", None),
    ("empty-sitemap", feed(), None),
    ("too-many-urls", MANY, "https://example.com/50000"),
    ("wrong-namespace", GOOD.replace("http://www.sitemaps", "https://www.sitemaps"), "<urlset"),
    ("wrong-namespace", GOOD.replace("video/1.1", "video/1.0"), "<video:video>"),
    ("wrong-namespace", FEED.replace("mrss/", "mrss"), "<media:content"),
    swapped("wrong-namespace", TITLE, "<title>Knots</title>\n"),
    without("missing-tag", TITLE, "<video:video>"),
    without("missing-tag", f"<video:content_loc>{FILE}</video:content_loc>", "<video:video>"),
    without("missing-tag", f"<loc>{PAGE}</loc>", "<url>"),
    without("missing-tag", "<media:title>Knots</media:title>", "<media:content", FEED),
    without("missing-tag", f"<link>{PAGE}</link>", "<item>", FEED),
    without("missing-tag", "<title>Ropes</title>", "<rss", FEED),
    ("missing-tag", feed(ITEM, f"<item><link>{PAGE}/b</link></item>"), "/b<"),
    added("unknown-tag", "<video:length>5</video:length>"),
    swapped("unknown-tag", "Knots", "<b>Knots</b>"),
    added("too-many-tags", "<video:tag>a</video:tag>" * 33),
    added("video-tag-order", "<video:live>no</video:live><video:duration>5</video:duration>"),
    swapped("tag-order", "</loc>", "</loc><priority>1</priority><lastmod>2024-01-01</lastmod>"),
    swapped("stray-text", "<video:video>", "<video:video>oops"),
    added("missing-attribute", "<video:restriction>IE</video:restriction>"),
    without("missing-attribute", ' medium="video"', "<media:content", FEED),
    swapped("unknown-attribute", "<video:title>", '<video:title lang="en">'),
    added("invalid-tag-value", "<video:duration>0</video:duration>"),
    added("invalid-tag-value", "<video:duration>PT1M</video:duration>"),
    added("invalid-tag-value", '<video:restriction relationship="deny">UK</video:restriction>'),
    added("invalid-tag-value", "<video:live>true</video:live>"),
    swapped("invalid-tag-value", TITLE, "<video:title> </video:title>\n"),
    swapped("invalid-tag-value", 'duration="60"', 'duration="1:00"', FEED),
    swapped("invalid-tag-value", "EUR", "euro", FEED),
    swapped("text-too-long", "Knots", "K" * 101),
    swapped("text-too-long", "Knots", "K" * 101, FEED),
    added("text-too-long", f"<video:uploader>{'u' * 256}</video:uploader>"),
    added("invalid-date", "<video:publication_date>2023-02-29</video:publication_date>"),
    swapped("invalid-date", "2999-10-15T00:00+01:00", "15/10/2999", FEED),
    added("date-zone", "<video:publication_date>2024-01-01T10:00:00</video:publication_date>"),
    swapped("invalid-url", FILE, "/v/a.mp4"),
    swapped("invalid-url", FILE, "rtmp://example.com/live"),
    swapped("invalid-url", PAGE, f"{PAGE}?a[]=1"),
    swapped("invalid-url", PAGE, PAGE + "a" * 2048),
    swapped("unescaped-url", PAGE, f"{PAGE}/nœud"),
    swapped("url-fragment", PAGE, f"{PAGE}#play"),
    ("duplicate-url", urlset(entry(), entry(loc=f" {PAGE}")), f" {PAGE}"),
    swapped("other-site", PAGE, "https://www.example.com/w/a"),
    swapped("video-is-page", f"content_loc>{FILE}", f"content_loc>{PAGE}"),
    swapped("video-is-page", '"https://example.com/p?v=1"', f'"{PAGE}"', FEED),
    swapped("content-is-page", FILE, "https://example.com/watch.html"),
    swapped("content-is-page", FILE, "https://www.youtube.com/watch?v=AAAAAAAAAAA"),
    added("player-is-watch-page", f"<video:player_loc>{WATCH}</video:player_loc>"),
    swapped("player-is-watch-page", "https://example.com/p?v=1", WATCH, FEED),
    swapped("implausible-date", "</loc>", "</loc><lastmod>1940-12-22</lastmod>"),
    swapped("implausible-date", "</loc>", "</loc><lastmod>1401-07</lastmod>"),
    added("implausible-date", "<video:publication_date>2567-01-01</video:publication_date>"),
    swapped("invalid-url", FILE, "not a url", ATOM),
    without("missing-tag", f'<link href="{PAGE}"/>', "<entry>", ATOM),
    without("missing-tag", "<media:title>Knots</media:title>", "<media:content", ATOM),
    swapped("listed-media-format", "a.mp4", "a.mpd"),
    swapped("listed-thumbnail-format", "a.jpg", "a.tiff"),
    added("listed-expired", "<video:expiration_date>2020-01-01</video:expiration_date>"),
    swapped("listed-expired", "end=2999", "end=2020", FEED),
    added("uploader-domain", UPLOADER),
    added("deprecated-tag", '<video:price currency="EUR">1.99</video:price>'),
    ("no-videos", urlset(f"<url><loc>{PAGE}</loc></url>"), None),
]

EVERY_TAG_FILE = urlset(entry(EVERY_TAG))
