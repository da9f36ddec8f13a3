"""Sitemaps and feeds to validate, and a way to validate text."""

import io

from exporters.validate import validate

NAMESPACES = (
    'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
    'xmlns:video="http://www.google.com/schemas/sitemap-video/1.1"'
)
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
ADDRESS = "https://example.com/video-sitemap.xml"
PAGE = "https://example.com/w/a"

REQUIRED = """<video:thumbnail_loc>https://example.com/t/a.jpg</video:thumbnail_loc>
<video:title>Knots</video:title>
<video:description>Tie a bowline.</video:description>
<video:content_loc>https://example.com/v/a.mp4</video:content_loc>
"""
EVERY_TAG = f"""{REQUIRED}\
<video:player_loc allow_embed="yes" autoplay="a=1">https://example.com/p?v=1</video:player_loc>
<video:duration>600</video:duration>
<video:expiration_date>2999-11-05T19:20:30+08:00</video:expiration_date>
<video:rating>4.2</video:rating>
<video:content_segment_loc duration="5">https://example.com/v/1.mp4</video:content_segment_loc>
<video:view_count>12345</video:view_count>
<video:publication_date>2024-11-05</video:publication_date>
<video:tag>rope</video:tag>
<video:tag>sail</video:tag>
<video:category>Sailing</video:category>
<video:family_friendly>yes</video:family_friendly>
<video:restriction relationship="allow">IE GB</video:restriction>
<video:gallery_loc title="All">https://example.com/all</video:gallery_loc>
<video:price currency="EUR" type="rent" resolution="HD">1.99</video:price>
<video:requires_subscription>No</video:requires_subscription>
<video:uploader info="https://example.com/crew">The crew</video:uploader>
<video:tvshow>
<video:show_title>Ropes</video:show_title>
<video:video_type>clip</video:video_type>
<video:episode_title>One</video:episode_title>
<video:season_number>1</video:season_number>
<video:episode_number>2</video:episode_number>
<video:premier_date>2024-01-01</video:premier_date>
</video:tvshow>
<video:platform relationship="deny">web tv</video:platform>
<video:live>no</video:live>
<video:id type="url">https://example.com/id/1</video:id>
"""

ITEM = f"""<item>
<link>{PAGE}</link>
<media:content url="https://example.com/v/a.mp4" medium="video" duration="60">
<media:player url="https://example.com/p?v=1"/>
<media:title>Knots</media:title>
<media:description>Tie a bowline.</media:description>
<media:thumbnail url="https://example.com/t/a.jpg" width="160" height="90"/>
<media:price price="19.99" currency="EUR"/>
<media:price type="subscription"/>
</media:content>
<media:restriction relationship="allow" type="country">us ca</media:restriction>
<dcterms:valid>end=2999-10-15T00:00+01:00; scheme=W3C-DTF</dcterms:valid>
<dcterms:type>live-video</dcterms:type>
</item>
"""


def entry(video=REQUIRED, loc=PAGE):
    return f"<url>\n<loc>{loc}</loc>\n<video:video>\n{video}</video:video>\n</url>\n"


def urlset(*entries):
    return f"{DECLARATION}<urlset {NAMESPACES}>\n{''.join(entries)}</urlset>\n"


def index(*children):
    listed = "".join(f"<sitemap><loc>{child}</loc></sitemap>\n" for child in children)
    return f"{DECLARATION}<sitemapindex {NAMESPACES}>\n{listed}</sitemapindex>\n"


def feed(*items):
    return (
        f'{DECLARATION}<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" '
        'xmlns:dcterms="http://purl.org/dc/terms/">\n<channel>\n<title>Ropes</title>\n'
        "<link>https://example.com/</link>\n<description>All about rope</description>\n"
        f"{''.join(items)}</channel>\n</rss>\n"
    )


def check(content, others=None, address=ADDRESS, opened=None, **options):
    files = {address: content, **(others or {})}

    def open_file(location):
        if opened is not None:
            opened.append(location)
        found = files.get(location, FileNotFoundError("HTTP 404"))
        if isinstance(found, OSError):
            raise found
        return io.BytesIO(found.encode() if isinstance(found, str) else found)

    return validate(address, open_file, **options)


def line_with(text, needle):
    return text[: text.index(needle)].count("\n") + 1
