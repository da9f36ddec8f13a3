"""Words that tell a page's own text from what accompanies any video."""

from crawler.extract.hints import WHOLE_WORD, Hint

# In a class or id: the box is a transcript, comments, teasers or furniture.
BESIDE_CONTENT = Hint(
    "transcript captions related recommend up-?next playlist teaser sidebar footer newsletter"
    " comment(?!ary) cookie consent onetrust modal menu author[-_]*(?:bio|box|info)"
    r" speakers?[-_]*(?:bio|box|info|desc|profile)"
)
# A class that describes the box's post or layout, and not the box.
DESCRIBING_CLASS = Hint(r"^has- ^with- ^no- ^tag- ^category- -open$")
# In the classes of the body or the article.
VIDEO_POST = Hint(r"(?:single|format|type|template)[-_]+videos? video-(?:page|post)", WHOLE_WORD)
# In an image's class or URL.
ICON = Hint(r"icon logo avatar \.svg")

# In a short heading.
TRANSCRIPT = Hint("trans[ck]r[iy][pbcçt] trascrizione расшифровка транскри 文字起こし 文字稿")
COMMENTS = Hint(
    r"comments \d\scomment commentaires commenti coment[aá]rios kommentare replies комментари\w+",
    WHOLE_WORD,
)
MORE_VIDEOS = Hint(
    r"related recommended (?:up|watch)\snext you\s(?:may|might)\salso more\s(?:from|episodes|like)"
    r" (?:more|other|latest|popular|más|autres|weitere)\svid[eé]os"
    r" relacionados similaires ähnliche correlati похожие",
    WHOLE_WORD,
)
TALK = Hint(
    r"^abstract$ ^(?:about\sthe\s)?(?:speaker|presenter)s?:?$ ^slides ^presentation\smaterial"
    r" ^record(?:ing|ed\s(?:video|talk|session)) ^(?:talk|session)\s(?:video|recording)"
    r" ^watch\sthe\s(?:talk|session|recording|replay) ^aufzeichnung ^grabación ^発表資料"
)
INGREDIENTS = Hint("^ingr[eé]dient ^zutaten ^ингредиенты")
# On a button.
BUY = Hint(
    r"add\sto\s(?:cart|basket|bag) buy\snow warenkorb au\spanier al\scarr(?:ito|ello) корзину"
)

TICKETS = Hint(
    r"^(?:buy|get|book|find)\s(?:your\s)?tickets? ^tickets?\s(?:kaufen|sichern) ^comprar\sentradas"
    r" ^billetterie ^купить.билет"
)
