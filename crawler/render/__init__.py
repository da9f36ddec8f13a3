"""Reading pages in Chromium. Playwright is imported only when the first page needs it."""

from crawler.render.renderer import Renderer

__all__ = ["Renderer"]
