"""Read what a page's URL, `og:type` and schema.org types say that it is."""

import re
from urllib.parse import unquote

from pipelines.model.outline import Outline

_VIDEO_URL = re.compile(
    r"//(?:videos?|watch|tv|play|player|clips|media(?:thek|space))\."
    r"|[/_-](?:[vw][ií]d[eé]o(?:s|lar)?|vidio|видео|watch|player|clips?|episodes?|shorts|reels?"
    r"|av|v|talks?|lessons?|lectures?|webinars?|sermons?|screencasts?|highlights|mediathek)"
    r"/(?!page/)[^/?]"
    r"|/(?:watch|video|player)(?:\.\w+)?/?\?|/video[-_]?\d"
)
_SUBJECTS = {
    "recipe": "a recipe",
    "product": "a product",
    "productgroup": "a product",
    "softwareapplication": "an application",
    "review": "a review",
    "jobposting": "a job",
    "realestatelisting": "a property",
    "profilepage": "a person",
}
# Each is just over the most that the watch-page rules allow such a page. See `words_to_count`.
_WORDS_ON_A_VIDEO_PAGE = 750
_WORDS_ON_OTHER_PAGES = 500


class Declarations:
    def __init__(self, url: str, outline: Outline) -> None:
        types = outline.types
        self.video_type = outline.og_type.startswith("video")
        self.video_url = _VIDEO_URL.search(unquote(url).lower()) is not None
        self.article = any(name.endswith(("article", "blogposting")) for name in types)
        # Publishing tools call every post an Article, but only a newsroom says NewsArticle.
        self.news = any(name.endswith("newsarticle") for name in types)
        self.main_entity = "videoobject" in types and not self.article
        names = () if self.video_url else (*types, *re.split("[:.]", outline.og_type))
        # What else the page is about, such as "a recipe". A video URL outweighs it.
        self.subject = next((_SUBJECTS[name] for name in names if name in _SUBJECTS), None)

    @property
    def words_to_count(self) -> int:
        """Extraction stops counting here, since more text would not change the page's verdict."""
        if self.subject and not self.video_type:
            return 0
        is_video_page = self.video_type or self.video_url or self.main_entity
        return _WORDS_ON_A_VIDEO_PAGE if is_video_page else _WORDS_ON_OTHER_PAGES
