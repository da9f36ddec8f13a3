"""Hints in the names of attributes, and of the elements that have them, in lower case."""

from crawler.extract.hints import WHOLE_TEXT, Hint

# The attribute holds a URL for some purpose other than playing it.
NOT_PLAYED = Hint(r"""
    share copy clipboard download track analytics gtm \bga- event social audio podcast""")
# The same, for an attribute that holds text or metadata.
DESCRIPTIVE = Hint(
    r"""alt [\w-]*title value content (?:form)?action placeholder aria-\w+ item\w+
    about resource srcset [\w-]*(?:name|label|caption)""",
    WHOLE_TEXT,
)
# The element shares or saves a video.
NOT_A_PLAYER = Hint("share copy download audio podcast")
# The attribute holds markup for the visitor to copy.
EMBED_CODE = Hint("share copy clipboard snippet ^value$")
# The attribute or setting holds the target of a link.
LINK = Hint("href (?<![a-z])link(?![a-z])")
# The element or attribute is there to play something.
PLAYS = Hint(r"""
    video player embed youtube vimeo \byt iframe media movie trailer mp4 hls stream lazy""")
# A link that opens a player in place, beside the lightboxes of `layout.CLICK`.
OPENS_PLAYER = Hint(r"player embed iframe \b(?:lb|fb|open|js)[-_]?video video-open")
# The attribute holds a video that plays behind the content.
BACKGROUND = Hint("background (?<![a-z])v?bg video-urls vide- parallax jarallax")
# The attribute may hold a host's poster.
HOLDS_POSTER = Hint("src style thumb bg poster")
