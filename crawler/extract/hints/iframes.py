"""Hints in the URL and title of an iframe from no known provider, in lower case."""

from crawler.extract.hints import WHOLE_WORD, Hint

VIDEO = Hint(r"v[ií]d[eé]o mediathek tube\b /av/ (?<![a-z])(?:vod|clips?|movies?|films?)(?![a-z])")
PLAYER = Hint("player (?<![a-z])(?:play|playout|watch|stream|tv|hls|media)(?![a-z])")
EMBED = Hint("embed iframe /e/ /v/")
OTHER_CONTENT = Hint(
    r"""audios? audio_?player podcasts? radio mp3 listen music maps? mapa karte forms? survey poll
    quiz calendar booking checkout donate chat comments? login signup subscribe newsletter captcha
    slides? slideshows? presentation photos? photostreams? gallery pdf pdfjs documents? flipbook
    charts? graphics? visuali[sz]ation games? 3d panorama tours? weather ads? adserver advert\w*
    banners? vast pixel tracking sync consent""",
    WHOLE_WORD,
)
# Services that embed adverts, posts, sound, pictures, documents, charts, maps or forms.
OTHER_SERVICES = Hint(r"""
    google(?:tagmanager|syndication|adservices)?\. doubleclick adsystem adnxs criteo taboola
    outbrain teads\. imasdk connatix primis disqus twitter\. //(?:\w+\.)?x\.com pinterest linkedin
    reddit tumblr\.com/(?!video/) //t\.me/ spotify soundcloud bandcamp mixcloud deezer tidal\.
    apple\.com libsyn megaphone simplecast buzzsprout podbean podigee \bacast art19 omny
    spreaker ivoox audioboom audiomack transistor captivate blubrry iheart tunein stitcher ausha
    redcircle \.fm/ beyondwords trinitymedia giphy tenor\. imgur flickr gettyimages slideshare
    speakerdeck scribd issuu yumpu calameo prezi canva\. genial\.?ly figma codepen jsfiddle
    codesandbox stackblitz datawrapper dwcdn flourish flo\.uri infogram tableau powerbi arcgis
    openstreetmap mapbox komoot strava matterport sketchfab kuula typeform jotform hsforms calendly
    eventbrite airtable thinglink juxtapose padlet scratch\.mit itch\.io wakelet opinionstage
    apester sutori knightlab playbuzz riddle\. h5p podcast webradio""")
# Services that embed nothing but video, and whose URLs need no rewriting.
VIDEO_SERVICES = Hint(
    r"""theplatform 3qsdn ultimedia digiteka viously vidible 5min blip vine coub viddler vzaar veoh
    metacafe vevo hulu livestream dacast lwcdn screen9 qbrick anyclip lura anvato nexx omnia brid
    sendtonews vbox7 izlesene vidio sendvid vidmoly videa synthesia heygen tella screenpal
    screencast cincopa spotlightr vooplayer viostream wowza yuja echo360 vidgrid bambuser boxcast
    mediastream mdstrm vidme tudou tv\.naver play-tv\.kakao my\.mail frontend\.vh\.yandex
    microsoftstream muse target-video""",
    r"(?<![\w-]){}\.[a-z]{2,5}$",
)
# A `<video>` that plays from one of these domains is an advert.
AD_SERVERS = Hint(
    r"""2mdn doubleclick googlesyndication teads taboola outbrain\w* adnxs criteo aniview innovid
    flashtalking amazon-adsystem""",
    r"^(?:https?:)?//(?:[\w-]+\.)*{}\.\w+/",
)
