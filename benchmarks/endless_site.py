"""A site of any size, made up as it is asked for: small pages of 130 links, a video on every tenth.

    python -m benchmarks.endless_site PAGES DELAY SEEDS

It prints its address. DELAY is in seconds. SEEDS is how many URLs its sitemaps name.
"""

import asyncio
import sys
import zlib

from benchmarks.benchsite import _png

VIDEO_EVERY = 10
PER_SITEMAP = 50_000
_MENU = "".join(f'<a href="/topics/story-number-{n}/">Menu</a>' for n in range(100))
_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_THUMBNAIL = _png(0x336699)
_CLIP = b"\0\0\0\x18ftypisom" + bytes(500)


class Site:
    def __init__(self, pages: int, seeds: int) -> None:
        self.origin = ""
        self._pages = pages
        self._seeds = seeds

    def answer(self, path: str) -> tuple[str, bytes] | None:
        if path.endswith(".png"):
            return "image/png", _THUMBNAIL
        if path.endswith(".mp4"):
            return "video/mp4", _CLIP
        if path.startswith("/sitemap") and self._seeds:
            return "application/xml", self._sitemap(path).encode()
        if path.endswith("/"):
            return "text/html", self._page(int(path[:-1].rpartition("-")[2] or 0)).encode()
        return None

    def _page(self, number: int) -> str:
        children = range(number * 5 + 1, min(self._pages, number * 5 + 6))
        related = (
            zlib.crc32(b"%d %d" % (number, n)) % self._pages for n in range(30 - len(children))
        )
        cards = "".join(
            f'<a href="/topics/story-number-{n}/">More</a>' for n in (*children, *related)
        )
        player = f'<video controls src="/v/{number}.mp4" poster="/t/{number}.png"></video>'
        return (
            f"<!doctype html><title>Story {number}</title><nav>{_MENU}</nav><main>"
            f"<h1>Story {number}</h1>{player if number % VIDEO_EVERY == 1 else ''}{cards}</main>"
        )

    def _sitemap(self, path: str) -> str:
        if path == "/sitemap.xml":
            starts = range(0, self._seeds, PER_SITEMAP)
            rows = "".join(
                f"<sitemap><loc>{self.origin}/sitemap-{n}</loc></sitemap>" for n in starts
            )
            return f"<sitemapindex {_NAMESPACE}>{rows}</sitemapindex>"
        start = int(path.rpartition("-")[2])
        rows = "".join(
            f"<url><loc>{self.origin}/topics/story-number-{n}/</loc><lastmod>2026-01-01</lastmod></url>"
            for n in range(start, min(self._seeds, start + PER_SITEMAP))
        )
        return f"<urlset {_NAMESPACE}>{rows}</urlset>"


async def serve(site: Site, delay: float) -> None:
    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                found = site.answer(request.split(b" ", 2)[1].decode())
                kind, body = found or ("text/plain", b"")
                head = f"HTTP/1.1 {200 if found else 404} -\r\nContent-Type: {kind}\r\n"
                if delay:
                    await asyncio.sleep(delay)
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0)
    site.origin = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    print(site.origin, flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(Site(int(sys.argv[1]), int(sys.argv[3])), float(sys.argv[2])))
