"""Hints in the keys, variables and calls around a value in JSON or JavaScript, in lower case."""

from crawler.extract.hints import WHOLE_TEXT, Hint

# The code sets a player up.
SET_UP = Hint(r"""
    player \.setup videojs plyr clappr kwidget rumble loadsource loadmedia embedswf flashvars
    addvariable hls\. \.src$ document\.write innerhtml \.html$""")
# Only a player has this setting.
PLAYER_SETTING = Hint("poster controls playsinline playing light", WHOLE_TEXT)
# A file under this key is played.
VIDEO = Hint("video player stream source media clip movie trailer hls mp4 file content")
# A watch page under this key is only linked to.
LINK = Hint("href sameas social share footer menu (?<![a-z])(?:links?|nav|cta)(?![a-z])")
# A watch page under this key is only mentioned.
MENTION = Hint(
    "placeholder example comment i18n l10n translations tooltip referr?er (?<![a-z])help"
)
# The value is what a file is called, not where it is.
FILE_NAME = Hint("name title alt label caption", "{}$")
EMBED_CODE = Hint("shar(?:e|ing) clipboard")
AUDIO = Hint("audio radio podcast (?<![a-z])aac(?![a-z])")

ADVERT = Hint(r"(?<![a-z])(?:ads?|vast)(?![a-z]) advert (?:pre|mid|post)[\s_-]?roll banners")
ADVERT_URL = Hint("banners?/ /ads?/ advert")
BACKGROUND = Hint("background (?<![a-z])bg(?![a-z]) blank ambient")
TEASER = Hint(r"""
    related recommend trending popular suggest teaser similar latest more[\s_]?videos up[\s_]?next
    next[\s_]?video most[\s_]?(?:read|viewed|watched) hover preview""")

# The key holds the renditions of one video, or one of them.
RENDITIONS = Hint(r"""
    source stream rendition format qualit level variant encoding urls files flavou?r bitrate
    ^(?:mp4|webm|hls|dash|h26[45]|progressive|[hs]d|high|low|\d{3,4}p?)$""")
# A member of an array with this key is a rendition.
QUALITY = Hint("label quality bitrate res width height size type format")
# The key holds several videos.
SEVERAL = Hint("videos items slides clips gallery list tracks")

# The setting's value may name the provider.
PROVIDER = Hint("""
    type provider service source platform vendor host kind module component channel ^name$
    reactclass""")
# The setting is named after a provider, but holds the id of something else.
OTHER_ID = Hint("channel list user account player(?:id)?$ site app pixel partner")
