"""A WordPress newspaper with Yoast, Complianz and AMP. Pages are made on request."""

import json
import re

from tests.support.pages import png, sitemap_index, urlset
from tests.support.server import Answer

PROMO = "PromoPromo1"
PER_ARCHIVE = 10
PER_SITEMAP = 1000
TAGS = ("harbour", "weather", "council")
MODIFIED = "2026-03-04T09:30:00+00:00"


def video_id(number):
    return f"Yt{number:09}"


def path_of(number):
    return f"/2026/03/harbour-story-{number}/"


def has_video(number):
    return number % 3 == 0


def gated_player(video, title):
    return (
        '<div class="cmplz-placeholder-parent"><iframe data-placeholder-image='
        f'"/wp-content/uploads/complianz/placeholders/youtube{video}-maxresdefault.webp" '
        'data-category="marketing" data-service="youtube" class="cmplz-placeholder-element '
        'cmplz-iframe cmplz-iframe-styles cmplz-video" data-cmplz-target="src" '
        f'data-src-cmplz="https://www.youtube.com/embed/{video}?feature=oembed" title="{title}" '
        'width="640" height="360" src="about:blank" allowfullscreen></iframe></div>'
    )


class Newspaper:
    def __init__(self, site, posts):
        self.url = site.url
        self.posts = range(posts)
        self.noindex = set()
        site.fallback = self._answer
        site["/robots.txt"] = (
            f"User-agent: *\nDisallow: /wp-admin/\n\nSitemap: {site.url}/sitemap_index.xml\n"
        )
        parts = {
            f"/post-sitemap{at // PER_SITEMAP + 1}.xml": self.posts[at : at + PER_SITEMAP]
            for at in self.posts[::PER_SITEMAP]
        }
        site["/sitemap_index.xml"] = sitemap_index(*(site.url + path for path in parts))
        for path, numbers in parts.items():
            site[path] = urlset(*((site.url + path_of(n), MODIFIED) for n in numbers))
        site["/wp-content/uploads/logo.png"] = png()

    def _answer(self, hit):
        post = re.fullmatch(r"/2026/03/harbour-story-(\d+)/(amp/)?|/\?p=(\d+)", hit.path)
        if post and post[3]:
            return Answer(status=301, headers={"Location": self.url + path_of(int(post[3]))})
        if post and int(post[1]) in self.posts:
            return self._amp(int(post[1])) if post[2] else self._post(int(post[1]))
        if archive := re.fullmatch(r"/(?:tag/(\w+)/)?(?:page/(\d+)/)?", hit.path):
            return self._archive(archive[1], int(archive[2] or 1))
        return Answer("Nothing here", 404)

    def _embed(self, number):
        if not has_video(number):
            return ""
        return (
            '<figure class="wp-block-embed is-type-video wp-block-embed-youtube">'
            '<div class="wp-block-embed__wrapper">'
            f"{gated_player(video_id(number), f'Skipper&#8217;s log, day {number}')}</div></figure>"
        )

    def _post(self, number):
        url, title, tag = self.url + path_of(number), f"Harbour story {number}", TAGS[number % 2]
        graph = [
            {"@type": "Article", "headline": title, "datePublished": MODIFIED},
            {"@type": "WebPage", "@id": url, "url": url, "dateModified": MODIFIED},
        ]
        head = (
            f'<meta name="description" content="What happened on day {number}.">'
            '<meta property="og:type" content="article">'
            f'<meta property="og:title" content="{title}">'
            f'<link rel="shortlink" href="{self.url}/?p={number}">'
            '<script type="application/ld+json" class="yoast-schema-graph">'
            f"{json.dumps({'@context': 'https://schema.org', '@graph': graph})}</script>"
        )
        amp = f'<a href="{url}amp/">Mobile version</a>' if number % 30 == 0 else ""
        body = (
            f'<article class="post-{number} post type-post hentry"><h1 class="entry-title">{title}'
            f'</h1><div class="entry-content"><p>The tide turned.</p>{self._embed(number)}</div>'
            f'<footer class="entry-footer"><a href="/tag/{tag}/" rel="tag">{tag}</a>{amp}</footer>'
            "</article>"
        )
        head += f'<link rel="amphtml" href="{url}amp/">'
        robots = "noindex" if number in self.noindex else "index"
        return self._theme(url, title, "single single-post", body, head, robots)

    def _amp(self, number):
        player = f'<amp-youtube data-videoid="{video_id(number)}" width="16" height="9">'
        return (
            f'<!doctype html><html amp lang="en-GB"><head><title>Harbour story {number}</title>'
            f'<link rel="canonical" href="{self.url}{path_of(number)}"></head><body><article>'
            f"<h1>Harbour story {number}</h1>"
            f"{player + '</amp-youtube>' if has_video(number) else ''}</article></body></html>"
        )

    def _archive(self, tag, page):
        posts = self.posts[TAGS.index(tag) :: 2] if tag else self.posts[: 2 * PER_ARCHIVE]
        shown = posts[(page - 1) * PER_ARCHIVE : page * PER_ARCHIVE]
        folder = f"{self.url}/tag/{tag}/" if tag else f"{self.url}/"
        body = "".join(
            f'<article class="post hentry"><h2 class="entry-title"><a href="{path_of(n)}">'
            f'Harbour story {n}</a></h2><div class="entry-content">{self._embed(n)}</div></article>'
            for n in shown
        )
        if page * PER_ARCHIVE < len(posts):
            body += f'<a class="next page-numbers" href="{folder}page/{page + 1}/">Older</a>'
        url = folder if page == 1 else f"{folder}page/{page}/"
        kind = f"archive tag tag-{tag}" if tag else "home blog"
        return self._theme(url, f"{tag} Archives" if tag else "News", kind, body)

    def _theme(self, url, title, kind, body, head="", robots="index"):
        return (
            f'<!doctype html><html lang="en-GB"><head><meta charset="UTF-8"><title>{title} - The '
            f"Quay Times</title><meta name='robots' content='{robots}, follow, "
            f"""max-video-preview:-1'><link rel="canonical" href="{url}">{head}"""
            f'<meta property="og:image" content="{self.url}/wp-content/uploads/logo.png"></head>'
            f'<body class="{kind}"><a href="/">The Quay Times</a><div class="row">'
            f'<div class="col-8">{body}</div><div class="col-4"><h3>Subscribe</h3>'
            f"{gated_player(PROMO, 'Why subscribe')}</div></div></body></html>"
        )
