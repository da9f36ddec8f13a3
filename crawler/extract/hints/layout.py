"""Hints in the tags, classes and ids of a player and its wrappers, in lower case."""

from crawler.extract.hints import WHOLE_CLASS, Hint

# A consent manager holds the player back.
CONSENT = Hint(r"""
    consent (?<!no)(?<!no-)(?<!disable-)cookie(?!\.com|less) cmplz borlabs optanon onetrust
    usercentrics \buc-src gdpr dsgvo klaro privacy(?![-_]?(?:mode|enhanced)) iubenda _iub didomi
    tarteaucitron termly osano cmplazy cmp-src \bcky \bcli- blocked suppressed
    two-?click 2-?click""")
# The player loads on a click: in a lightbox, or in place of a picture.
CLICK = Hint(r"""
    lightbox fancybox \blity popup popover modal \bmfp magnific colorbox prettyphoto venobox fresco
    swipebox litebox foobox lightview featherlight thickbox shadowbox lightcase lightgallery facade
    \blite- lazy-?(?:yt|load-) lyte \bwyl_ youtube-player play-?b(?:utto|t)n
    (?:btn|button)-+play video-+(?:play\b|trigger|btn) play-video onclick \brll-
    deferred-media ^(?:a|button)\s""")
# The same, in the name of the wrapper of a linked picture.
GALLERY = Hint("lightbox popup fancybox lightgallery lazy")
# A lazy loader, not a consent manager, has blanked the iframe.
LAZY = Hint("lazy lozad load defer")

FURNITURE = Hint(
    r"""sidebar footer navbar navigation mega-?menu menu masthead widget-area modal popup
    related(?:[-_]\w+)? elementor-location-(?:header|footer|popup) widget_\w\S*""",
    r"(?<!\S)(?:(?:site|page|main|global|left|right|primary|secondary|td|l|c)[-_]+)?"
    r"{}(?:[-_]+(?:\d+|left|right|primary|area|widgets?|inner))?(?!\S)",
)
MAIN = Hint("main article (?:entry|post|article|main)[-_]+(?:content|body)", WHOLE_CLASS)

ADVERT = Hint(
    r"""ads? adsbygoogle advert\w* video[-_]ads? outstream\S* preroll
    (?:video-)?ad[-_]+(?:slot|unit|container|wrapper|banner|box|video)""",
    WHOLE_CLASS,
)
BACKGROUND = Hint(r"""
    (?:\b|_)(?:bg|background)[-_]*(?:video|youtube|vimeo)
    (?:\b|_)(?:video|youtube|vimeo)[-_]*(?:bg|background) mbytp""")
# The element itself is the layer behind a section.
LAYER = Hint("bg background backdrop", r"(?:hero|banner|section|slide|header|_)[-_]{}(?!\S)")
TEASER = Hint("teaser related recommend up-?next")
SOCIAL_FEED = Hint(r"\ssbi_item (?:insta(?:gram)?|tiktok|social)[-_]*(?:feed|wall|gallery)")
# A short clip that stands for a video, in a class or in the name of a file.
PREVIEW = Hint("preview hover teaser")

# A script gives a `<video>` its controls.
PLAYER_SKIN = Hint("video-js vjs plyr jw- mejs player wp-video deferred-media")
PLAY_BUTTON = Hint("(?<![a-z])play(?![a-z]) playb control")
# A `<video>` that plays by itself here is decoration.
SCENERY = Hint("hero banner backdrop background (?<![a-z])bg(?![a-z]) masthead animat")

# A script will put a player, or a menu, into this empty element.
PLAYER_PLACE = Hint(r"[\w-]*video[-_]?player player video-js jwplayer", WHOLE_CLASS)
MENU_PLACE = Hint("nav menu header sidebar include")
# The URL of a script that builds players. Those of providers are in the provider table.
PLAYER_LIBRARY = Hint(r"""
    flowplayer theoplayer bitmovin shaka clappr /hls(?:\.min|\.light|\.js|@) dash\.(?:all|js)""")
