"""Hints that tell a page's words and pictures from its clutter. All are in lower case."""

from crawler.extract.hints import WHOLE_CLASS, WHOLE_WORD, Hint
from pipelines.urls.providers import PROVIDER_NAMES

# Classes, ids and roles

# It holds something other than the page's running text.
CLUTTER = Hint(
    """meta byline authors? date tags terms share sharing social breadcrumbs? comments? related
    pagination navigation navbar menu sidebar footer toc newsletter cookie consent headerlink
    sr-only screen-reader-text visually-?hidden material-icons vjs-no-js contentinfo
    mw-editsection transcript (?:theme-)?admonition(?:block)? (?:markdown-)?alert custom-block
    (?:kg-)?callout(?:-card)? reading-time notice--\\w+ prompt-(?:tip|info|warning|danger)
    book-hint klaro nav-tabs tabs__item w-form-(?:done|fail)""",
    r"(?<!\S)(?:(?:post|entry|article|publication|page|site|wp-block(?:-post)?)[-_]+)?{}"
    r"(?:[-_]+(?:area|list|links?|buttons?|box|bar|info|wrap|wrapper|section|posts|notice|banner"
    r"|icons?|bio|respond|form|name|title))?(?!\S)",
)
TITLE = Hint("title name heading headline", r"(?<![a-z])(?<!speaker[-_])(?<!author[-_]){}(?!\S)")
BADGE = Hint(r"(?:vp)?badge chip pill ribbon (?<!\S)tag(?!\S)", r"(?<![a-z]){}(?![a-z])")
ACCORDION = Hint("accordion collapsible")
CAPTION = Hint("caption(?:[-_]text)? video[-_]+label", r"{}(?!\S)")
POPUP = Hint("^dialog modal popup lightbox mfp-hide", r"(?<![^\s-]){}(?!\S)")
PUBLISHED = Hint("published pubdate (?:entry|post)[-_]+date")
BYLINE = Hint("date meta byline dateline", r"(?<![a-z]){}(?![a-z])")
MODIFIED = Hint("updated modified")
# An image that is no picture of a video. Its file's name counts too.
ORNAMENT = Hint(r"icons? logo avatar play spinner loading blank spacer emoji svg$", WHOLE_WORD)
FEATURED = Hint("wp-post-image featured?[-_]+(?:image|img) post-thumbnail entry-cover")

# Text

# A title made of nothing but these and providers' names says nothing about the video.
GENERIC = Hint(
    r"""you\Wtube facebook jw v[ií]d[eé]os? видео player play embed(?:ded|ly)? iframe frame content
    media watch click to the this an? of from for on it open close external remote html untitled
    document title preview thumbnail placeholder button lecteur reproductor de abspielen null
    undefined here below now more read learn view see details info download loading comments? page
    related share fig(?:ure)? featured latest enjoy check out our my mp4 ver смотреть
    how von auf ansehen eingebettete[sr] sur di van lettore""",
    rf"^(?:[\W\d_]|(?:{'|'.join(PROVIDER_NAMES)}|{{}})(?:(?![^\W\d_])|(?=video|player|embed|i?frame)))*+$",
)
# What a player's label says before a colon and the video's name.
INSTRUCTION = Hint(r"play (?:play\s|youtube\s)?video embedded\svideo(?:\sfor)?", r"^{}\s*:\s")
# A short line that gives credit.
CREDIT = Hint(r"""
    © \bcourtesy\b \bcc[\s-](?:by|0)\b all\srights\sreserved with\spermission ^\W*copyright\b
    ^\(c\) ^\W*via\b ^\W*(?:\w+\s)?(?:cr[eé]dit(?:o?s)?|sources?|quelle|fuente|источник)\s*:
    ^\W*(?:footage|photo|foto|[ck]amera)\s*:
    ^\W*(?:(?:video|film|footage|music|shot|\w+ed)\s)?by\s(?!the\b)""")
# A line from the site's software, and not from its author.
NOTICE = Hint(r"""
    browser\s(?:does\snot|doesn.t|cannot) (?:enable|requires?)\sjavascript privacy\spolicy
    \b(?:load|accept|allow|show)\w*\b.*\b(?:external|third.party)\scontent platzhalterinhalt
    datenschutzerklärung (?:accept|allow|consent|site\suses)\b.*\bcookies\b
    ^\W*\d+\smin(?:ute)?s?\.?\s(?:read|de\slect|lese) ^\W*(?:\w+\s)?(?:reading\stime|lesezeit)\b
    ^(?:note|tip|warning|caution|important): ^was\sthis\s\w+\s(?:helpful|useful)
    ^(?:if\syou\s)?(?:cannot|can.t)\s(?:see|view|play)\sth\w+\svideo
    ^(?:please\s)?subscribe\sto\s(?:our|my)\b
    ^(?:(?:this\sentry\swas\s)?posted|published|(?:last\s)?updated|filed)\s(?:on|in|by|under)\b""")

# Videos behind a password or a payment

LOCK_ATTRIBUTE = Hint(
    """password passcode pwd pin access-code locked protected paywall(?:ed)? paid premium
    members-only""",
    r"^data-(?:[\w-]+-)?{}(?:-hash)?$",
)
LOCK_CLASS = Hint(
    "locked paywall(?:ed)? protected (?:paid|premium)[-_]content (?:members?|subscribers?)[-_]only",
    "(?<![a-z])(?<!un-)(?<!no-){}(?![a-z])",
)
# On the button that stands in for a file's player.
UNLOCK = Hint(
    r"unlock rent password (?:buy|pay|subscribe|log\s?in|sign\sin)\sto\swatch", WHOLE_WORD
)
INVISIBLE = Hint("hidden d-none is-hidden hide", WHOLE_CLASS)
