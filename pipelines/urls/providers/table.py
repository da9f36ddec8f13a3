"""The video hosts that vidmap knows. Each row needs examples in the tests."""

from pipelines.urls.providers.provider import Placeholder, Provider, maybe, param

END = r"(?![\w-])"
LAST = r"/?(?:\?|$)"
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
YOUTUBE = r"(?!videoseries|live_stream)[\w-]{11}"
KALTURA = r"(?=.*?entry_?id(?:=|/|%5D=)(?P<id>\d_[a-z0-9]{8}))"
VIMEO_HASH = maybe(param("h", r"\w+", "hash"))

# fmt: off
BUILT_IN = (
    Provider(
        "youtube",
        ("youtube.com", "youtube-nocookie.com", "youtu.be", "ytimg.com", "youtube.googleapis.com"),
        embeds=(rf"^/embed/(?P<id>{YOUTUBE})(?:\?|$)",),
        pages=(
            rf"^/watch(?:_popup)?/?{param('v', YOUTUBE)}",
            rf"^/(?:shorts|live|watch)/(?P<id>{YOUTUBE}){END}",
            rf"^//youtu\.be/(?P<id>{YOUTUBE}){END}",
        ),
        loaders=(
            rf"^/+(?:v|e|embed)/+(?P<id>{YOUTUBE}){END}",
            # The next word of a post may be stuck to the id.
            rf"^//(?:youtu\.be/|youtube\.com/watch\?v=)(?P<id>{YOUTUBE})",
            rf"^/(?:embed/?|get_video_info){param('(?:v|video_id|playlist)', YOUTUBE)}",
        ),
        posters=(rf"^/vi(?:_webp)?/(?P<id>{YOUTUBE})/",),
        playlists=(r"^/embed/(?:videoseries|live_stream)",
                   r"^/(?:embed/?|playlist)(?=\?).*[?&]list="),
        player="https://www.youtube.com/embed/{id}",
        thumbnail="https://i.ytimg.com/vi/{id}/hqdefault.jpg",
        oembed="https://www.youtube.com/oembed",
        watch=("https://www.youtube.com/watch?v={id}",),
        refusals={400: "video-deleted", 401: "embedding-disabled", 403: "video-private"},
        placeholder=Placeholder(
            r"(?!\d{11})[\w-]{11}",
            r"youtube|(?<![a-z])yt(?:(?![a-z])|id|video|player|embed)|lazyyt|lyte|js-modal-btn",
            named=r"(?:\blyte_|\bWYL_| youtube (?=\S*[A-Z]\S*[A-Z]))([\w-]{11})(?![\w-])",
            library=r"""youtube[\w-]{0,9}\.com/(?:iframe_api|player_api|embed/["'`$])""",
        ),
        script="iframe_api|player_api",
        words=("youtu", "-yt", "yt-", "yt_", "ytid", '"yt"', "'yt'", " yt ", '"yt ', ' yt"',
               "lazyyt", "lyte", "wyl_"),
    ),
    Provider(
        "vimeo", ("vimeo.com",),
        embeds=(rf"^//player\.vimeo\.com/video/(?P<id>\d+){VIMEO_HASH}{LAST}",),
        pages=(
            rf"^/(?P<id>\d+)/(?P<hash>[0-9a-f]{{10}}){END}",
            rf"^/(?:channels/[^/]+/|(?:groups|album|showcase)/[^/]+/videos?/|(?:manage/)?videos?/)?"
            rf"(?P<id>\d+){VIMEO_HASH}{LAST}",
        ),
        loaders=(r"^/moogaloop\.swf" + param("clip_id", r"\d+"),
                 rf"^/video/(?P<id>\d+){VIMEO_HASH}&"),
        files=(r"^/(?:external|progressive_redirect/(?:playback|download))/(?P<id>\d+)",),
        playlists=(r"^/(?:event|showcase|album)/\d+(?:/embed|/?$|/?\?)",),
        player="https://player.vimeo.com/video/{id}[?h={hash}]", keep=("h",),
        oembed="https://vimeo.com/api/oembed.json", watch=("https://vimeo.com/{id}/{hash}",),
        refusals={403: "embedding-disabled"}, hides_protected=True,
        placeholder=Placeholder(
            r"\d{5,12}", fields={"hash": ("hash", "h", "plyrembedhash", "vimeohash", "videohash")},
            library=r"""player\.vimeo\.com/video/["'`$]""",
            background=r"data-vimeo-background=(?:1|true|)(?!\S)",
        ),
        script=r"vimeo\.com/api/player", words=("vimeo",),
    ),
    Provider(
        "wistia", ("wistia.com", "wistia.net", "wi.st"),
        embeds=(rf"^/embed/iframe/(?P<id>[a-z0-9]{{10}}){END}",),
        pages=(rf"^/(?:medias|m)/(?P<id>[a-z0-9]{{10}}){END}",),
        loaders=(r"^/embed/(?:medias/)?(?P<id>[a-z0-9]{10})(?:\.jsonp?|\.js|/?$|/?\?)",),
        files=(r"^/embed/medias/(?P<id>[a-z0-9]{10})\.m3u8",),
        posters=(r"^/embed/medias/(?P<id>[a-z0-9]{10})/swatch",),
        playlists=(r"^/embed/(?:channel|playlists)/",),
        player="https://fast.wistia.net/embed/iframe/{id}",
        oembed="https://fast.wistia.com/oembed.json", white_label=True,
        watch=("https://fast.wistia.com/embed/iframe/{id}",),
        placeholder=Placeholder(
            "[a-z0-9]{10}", "wistia(?![_-](?:channel|playlist))",
            keys=("mediahashedid", "hashedid"),
            named=r"^(?!.*wistia_(?:channel|playlist))"
            r".*\bwistia_(?:async_|(?=[a-z]*\d))([a-z0-9]{10})\b",
            link=r"[?&#]wvideo=([a-z0-9]{10})\b",
            background="^(?=.*autoPlay=true)(?=.*endVideoBehavior=loop)(?=.*playbar=false)",
        ),
        script="wistia", words=("wistia", "wvideo="),
    ),
    Provider(
        "facebook", ("facebook.com",),
        embeds=(
            r"^(?:/v[\d.]+)?/plugins/video\.php.*?[?&]href=[^&]*?"
            r"(?:(?:videos|reel)(?:/|%2F)(?:[^&]*?(?:/|%2F))??|v(?:=|%3D))(?P<id>\d{5,})(?![\w.-])",
            rf"^(?:/v[\d.]+)?/plugins/video\.php{param('href')}",
            r"^/video/embed" + param("video_id", r"\d+"),
        ),
        pages=(
            rf"^/(?:[^/?]+/videos/(?:[^/?]+/)?|reel/)(?P<id>\d{{5,}}){LAST}",
            r"^/(?:watch(?:/live)?/?|(?:video/)?video\.php)" + param("v", r"\d+"),
        ),
        loaders=(r"^/v/(?P<id>\d+)",),
        player="https://www.facebook.com/plugins/video.php?href={url}", keep=("href", "video_id"),
    ),
    Provider(
        "instagram", ("instagram.com",),
        embeds=(r"^/(?:reels?|tv)/(?P<id>[\w-]{5,})/embed",),
        pages=(rf"^/(?:[\w.]+/)?(?P<kind>reel|tv)s?/(?P<id>[\w-]{{6,}}){LAST}",),
        player="https://www.instagram.com/{kind}/{id}/embed/",
    ),
    Provider(
        "tiktok", ("tiktok.com",),
        embeds=(r"^/(?:embed(?:/v\d)?|player/v1)/(?P<id>\d{10,})",),
        pages=(r"^/@(?P<user>[^/]*)/video/(?P<id>\d{10,})",),
        playlists=(r"^/embed/@",),
        # TikTok closes its older players to crawlers.
        player="https://www.tiktok.com/player/v1/{id}", one_player=True,
        oembed="https://www.tiktok.com/oembed",
        watch=("https://www.tiktok.com/@{user}/video/{id}",),
        placeholder=Placeholder(r"\d{15,20}", strict=True), words=("tiktok",),
    ),
    Provider(
        "jwplayer", ("jwplayer.com", "jwplatform.com", "jwpsrv.com"),
        embeds=(r"^/players/(?P<id>[a-z0-9]{8})(?:-[a-z0-9]{8})?\.html",),
        pages=(rf"^/previews/(?P<id>[a-z0-9]{{8}})(?P<skin>-[a-z0-9]{{8}})?{END}",),
        loaders=(
            r"^/players/(?P<id>[a-z0-9]{8})(?P<skin>-[a-z0-9]{8})?\.js",
            rf"^/(?:v2/media|feeds|jw6)/(?P<id>[a-z0-9]{{8}})(?:\.\w+)?{LAST}",
        ),
        files=(r"/(?:manifests|videos)/(?P<id>[a-z0-9]{8})(?:-\w+)?\.(?:m3u8|mp4|webm|mov)",),
        posters=(r"^/(?:v2/media|thumbs)/(?P<id>[a-z0-9]{8})(?:/poster|-\d+\.|\.jpg)",),
        playlists=(r"^/v2/playlists/", r"^/players/.*[?&]search="),
        player="https://cdn.jwplayer.com/players/{id}{skin}.html",
        thumbnail="https://cdn.jwplayer.com/v2/media/{id}/poster.jpg?width=720", white_label=True,
        placeholder=Placeholder(
            "[A-Za-z0-9]{8}", r"jwp|\bjw(?![a-z])|jw(?:video|media|id)|botr_",
            "https://cdn.jwplayer.com/players/{id}[-{player}].html",
            fields={"player": ("player", "playerid")},
            elsewhere=(r"\.com\\?/(?:libraries\\?/|players\\?/\w{8}-)(?P<player>\w{8})\.js",),
            named=r"\b(?:botr|jwplayer)_([A-Za-z0-9]{8})_[A-Za-z0-9]{8}_div",
            library=r"jwp\w+\.com/libraries/",
        ),
        script="jwplayer|jwplatform", words=("jwp", "jw-", "botr_"),
    ),
    Provider(
        "brightcove", ("brightcove.net", "brightcove.com"),
        embeds=(r"^/(?P<account>\d+)/[\w-]+/index\.html"
                + param("videoId", r"\d+|ref(?::|%3A)[^&]+"),),
        playlists=(r"^/\d+/.*[?&]playlistId=",),
        identity="{account}/{id}", keep=("videoId",),
        oembed="https://oembed.brightcove.com/", white_label=True,
        placeholder=Placeholder(
            r"\d{10,}|ref:[\w.-]+", r"brightcove|\baccount(?:id)?\b|video-js",
            "https://players.brightcove.net/{account}/{player|default}_{embed|default}"
            "/index.html?videoId={id}",
            keys=("bcvideoid",), strict=True, library=r"players\.brightcove\.net/",
            fields={"account": ("account", "accountid", "bcaccount", "videoaccount"),
                    "player": ("player", "playerid"), "embed": ("embed",)},
            elsewhere=(
                r"players\.brightcove\.net/(?P<account>\d+)/(?P<player>[\w-]+)_(?P<embed>\w+)/",
            ),
        ),
        script="brightcove", words=("brightcove",),
    ),
    Provider(
        "dailymotion", ("dailymotion.com", "dai.ly"),
        embeds=(r"^/embed/video/(?P<id>[a-z0-9]+)",
                r"^/player(?:/\w+)?\.html" + param("video", "[a-z0-9]+")),
        pages=(r"^/video/(?P<id>[a-z0-9]+)", r"^//dai\.ly/(?P<id>[a-z0-9]+)"),
        loaders=(r"^/(?:swf(?:/video)?|crawler/video|embed)/(?P<id>[xk][a-z0-9]+)",
                 r"^/player(?P<skin>/\w+)?\.js" + param("video", "[a-z0-9]+")),
        files=(r"^/cdn/.*/video/(?P<id>[a-z0-9]+)\.(?:m3u8|mp4)",),
        posters=(r"^/thumbnail/(?:\w+/)?video/(?P<id>[a-z0-9]+)",),
        playlists=(r"^/(?:embed/)?playlist/", r"^/player(?!.*[?&]video=).*[?&]playlist="),
        player="https://geo.dailymotion.com/player{skin|}.html?video={id}", keep=("video",),
        thumbnail="https://www.dailymotion.com/thumbnail/video/{id}",
        oembed="https://www.dailymotion.com/services/oembed",
        watch=("https://www.dailymotion.com/video/{id}",), white_label=True,
        placeholder=Placeholder(
            "[xk][a-z0-9]{4,20}", r"dailymotion|\bdm[.-]?player|dm(?:video)?id\b",
            keys=("video",), library=r"dailymotion\.com/(?:libs/)?player/\w+\.js",
        ),
        script="dailymotion", words=("dailymotion", "dmid"),
    ),
    Provider(
        "loom", ("loom.com",),
        embeds=(r"^/embed/(?P<id>[0-9a-f]{32})",),
        pages=(r"^/share/(?:[\w-]+-)?(?P<id>[0-9a-f]{32})",),
        player="https://www.loom.com/embed/{id}",
        oembed="https://www.loom.com/v1/oembed", watch=("https://www.loom.com/share/{id}",),
        placeholder=Placeholder("[0-9a-f]{32}", r"\bloom"),
    ),
    Provider(
        "vidyard", ("vidyard.com",),
        embeds=(rf"^//play\.vidyard\.com/(?P<id>[\w-]{{18,}})(?:\.html)?{LAST}",),
        pages=(r"^/(?:watch|share)/(?P<id>[\w-]{18,})",),
        loaders=(r"^/(?P<id>[\w-]{18,})\.js",),
        posters=(r"^/(?P<id>[\w-]{18,})\.jpg",),
        player="https://play.vidyard.com/{id}", thumbnail="https://play.vidyard.com/{id}.jpg",
        oembed="https://api.vidyard.com/dashboard/v1.1/oembed",
        watch=("https://share.vidyard.com/watch/{id}",), white_label=True,
        placeholder=Placeholder(r"[\w-]{18,24}", keys=("uuid",)),
        script="vidyard", words=("vidyard",),
    ),
    Provider(
        "kaltura", ("kaltura.com",),
        embeds=(
            rf"^{KALTURA}(?=.*iframeembed=true)/p/(?P<partner>\d+)/",
            rf"^{KALTURA}/index\.php/extwidget/preview/partner_id/(?P<partner>\d+)",
            rf"^{KALTURA}/(?:html5/.*mwEmbedFrame|embed/secure/iframe)",
        ),
        loaders=(rf"^{KALTURA}/p/(?P<partner>\d+)/(?P<embed>(?:sp/\d+/)?embed\w+Js[^?]*)",),
        files=(rf"^{KALTURA}/p/(?P<partner>\d+)/.*(?:playManifest|serveFlavor|flvclipper|/raw/)",),
        posters=(rf"^{KALTURA}/p/(?P<partner>\d+)/.*thumbnail/",),
        playlists=(r"^/p/\d+/.*(?:playlist_id=|kpl0Id)",),
        player="https://{host}/p/{partner}/{embed}?iframeembed=true&entry_id={id}",
        keep=("iframeembed", "entry_id", "wid", "uiconf_id", "ks"),
        thumbnail="https://cdnapisec.kaltura.com/p/{partner}/thumbnail/entry_id/{id}/width/640",
        white_label=True,
        placeholder=Placeholder(
            r"\d_[a-z0-9]{8}", "kaltura|kwidget|entryid",
            "https://cdnapisec.kaltura.com/p/{partner}/embedPlaykitJs[/uiconf_id/{uiconf}]"
            "?iframeembed=true&entry_id={id}",
            keys=("entryid",),
            fields={"partner": ("partner", "partnerid", "wid"), "uiconf": ("uiconf", "uiconfid")},
            elsewhere=(r"(?:kaltura\.com\\?/p\\?/|partnerId\W{1,4})(?P<partner>\d+)",
                       r"(?:uiconf_id|uiConfId)\W{1,4}(?P<uiconf>\d+)"),
        ),
        script="kaltura", words=("kaltura", "kwidget", "entry_id", "entryid"),
    ),
    Provider(
        "cloudflare", ("cloudflarestream.com", "videodelivery.net"),
        embeds=(
            rf"^//(?P<customer>customer-[^/]+)/(?P<id>[0-9a-f]{{32}})/(?:iframe|watch){LAST}",
            rf"^/(?P<id>[0-9a-f]{{32}}|eyJ[\w.-]+)(?:/iframe|/watch)?{LAST}",
        ),
        loaders=(r"^/embed/.*\.js" + param("video", "[0-9a-f]{32}"),),
        files=(r"^//(?P<customer>customer-[^/]+)/(?P<id>[0-9a-f]{32})/(?:manifest|downloads)/",
               r"^/(?P<id>[0-9a-f]{32}|eyJ[\w.-]+)/(?:manifest|downloads)/"),
        player="https://iframe.videodelivery.net/{id}",
        thumbnail="https://{customer|videodelivery.net}/{id}/thumbnails/thumbnail.jpg",
        white_label=True,
        placeholder=Placeholder(r"[0-9a-f]{32}|eyJ[\w-]+\.[\w.-]+", "cloudflare|^stream "),
        words=("<stream",),
    ),
    Provider(
        "bunny", ("mediadelivery.net", "video.bunnycdn.com"),
        embeds=(rf"^/embed/(?P<library>\d+)/(?P<id>{UUID})",),
        pages=(rf"^/play/(?P<library>\d+)/(?P<id>{UUID})",),
        player="https://{host}/embed/{library}/{id}",
        oembed="https://video.bunnycdn.com/OEmbed", white_label=True,
    ),
    Provider(
        "mux", ("mux.com",),
        embeds=(rf"^//player\.mux\.com/(?P<id>[a-z0-9]{{8,}})(?={LAST})"
                + maybe(param("thumbnail-token", group="thumbnail_token")
                        + "|" + param("thumbnail-time", r"[\d.]+", "time")),),
        files=(r"^//stream\.mux\.com/(?P<id>[a-z0-9]{8,})(?:\.m3u8|/[\w-]+\.mp4|$|\?)",),
        posters=(r"^//image\.mux\.com/(?P<id>[a-z0-9]{8,})/",),
        keep=("playback-token", "thumbnail-token"),
        thumbnail="https://image.mux.com/{id}/thumbnail.webp[?token={thumbnail_token}][?time={time}]",
        white_label=True,
        placeholder=Placeholder(
            "[A-Za-z0-9]{8,}", "playbackid",
            "https://player.mux.com/{id}[?playback-token={token}][&thumbnail-token={picture}]"
            "[&thumbnail-time={time}]",
            keys=("playbackid",),
            fields={"token": ("playbacktoken",), "picture": ("thumbnailtoken",),
                    "time": ("thumbnailtime",)},
        ),
        words=("playback",),
    ),
    Provider(
        "videopress",
        ("videopress.com", "video.wordpress.com", "videos.files.wordpress.com", "v.wordpress.com"),
        embeds=(rf"^/embed/(?P<id>[a-z0-9]{{8}}){END}",),
        pages=(rf"^/v/(?P<id>[a-z0-9]{{8}}){END}",),
        loaders=(r"^//v\.wordpress\.com/(?P<id>[a-z0-9]{8})$",),
        files=(r"^/(?P<id>[a-z0-9]{8})/[^/]+\.(?:mp4|mov|m3u8|ogv)",),
        player="https://videopress.com/embed/{id}",
        oembed="https://public-api.wordpress.com/oembed/?for={site}",
        watch=("https://videopress.com/v/{id}",),
        placeholder=Placeholder("[A-Za-z0-9]{8}", keys=("guid",)), words=("videopress",),
    ),
    Provider(
        "cloudinary", ("cloudinary.com",),
        embeds=(rf"^/embed/?{param('cloud_name', group='cloud')}{param('public_id')}",),
        files=(r"^/(?P<cloud>[\w-]+)/video/upload/(?:(?:[a-z]{1,2}_[^/]+/)*v\d+/|"
               r"(?:(?:[cfgqwh]|ac|ar|br|du|eo|fl|so|sp|vc)_[^/]+/)*)"
               r"(?P<id>[^?.]+(?=\?|$)|[^?]+(?=\.(?:mp4|webm|mov|ogv|m3u8|mpd)(?:\?|$)))",),
        identity="{cloud}/{id}", keep=("cloud_name", "public_id"),
        thumbnail="https://res.cloudinary.com/{cloud}/video/upload/{id}.jpg", white_label=True,
    ),
    Provider(
        "squarespace", ("video.squarespace-cdn.com",),
        files=(r"^/content/v1/(?P<library>\w+)/(?P<id>[\w-]{36})/playlist\.m3u8",),
        thumbnail="https://video.squarespace-cdn.com/content/v1/{library}/{id}/thumbnail",
        white_label=True,
    ),
    Provider(
        "mediavine", ("mediavine.com",),
        embeds=(rf"^//embed\.mediavine\.com/videos/(?P<id>[a-z0-9]{{16,}})(?:/iframe)?{LAST}",),
        loaders=(r"^/videos/(?P<id>[a-z0-9]{16,})\.js",),
        player="https://embed.mediavine.com/videos/{id}", white_label=True,
        placeholder=Placeholder(
            "[a-z0-9]{16,24}", "mediavine|mv-video", named=r"\bmv-video-id-([a-z0-9]{16,24})\b"
        ),
        words=("mediavine", "mv-video"),
    ),
    Provider(
        "twitch", ("twitch.tv",),
        embeds=(
            r"^//player\.twitch\.tv/(?=.*?[?&]video=v?(?P<id>\d+))",
            rf"^//clips\.twitch\.tv/embed{param('clip')}",
            rf"^//player\.twitch\.tv/{param('channel')}",
        ),
        pages=(r"^/videos/(?P<id>\d+)",),
        playlists=(r"^/(?!.*[?&]video=).*[?&]collection=",),
        player="https://player.twitch.tv/?video=v{id}&parent={site}",
        keep=("video", "channel", "clip", "parent"),
    ),
    Provider(
        "rumble", ("rumble.com",),
        embeds=(rf"^/embed/(?:\w+\.)?(?P<id>v[a-z0-9]+){END}",),
        loaders=(r"^/embedJS/\w+\.(?P<id>v[a-z0-9]+)",),
        player="https://rumble.com/embed/{id}/", oembed="https://rumble.com/api/Media/oembed.json",
        placeholder=Placeholder("v[a-z0-9]{4,9}", keys=("video",)), words=("rumble",),
    ),
    Provider(
        "drive", ("drive.google.com", "docs.google.com"),
        embeds=(r"^/file/d/(?P<id>[\w-]{25,})/preview",),
        pages=(rf"^{maybe(param('resourcekey', group='key'))}/(?:file/d/|open\?id=)"
               r"(?P<id>[\w-]{25,})",),
        player="https://drive.google.com/file/d/{id}/preview?resourcekey={key}",
        keep=("resourcekey",), thumbnail="https://drive.google.com/thumbnail?id={id}", mixed=True,
    ),
    Provider(
        "rutube", ("rutube.ru",),
        embeds=(rf"^/(?:play/|video/)?embed/(?P<id>(?P<hex>[0-9a-f]{{32}})|\d+){END}"
                + maybe(param("p", group="key")),),
        pages=(r"^/(?:video(?:/private)?|shorts)/(?P<id>(?P<hex>[0-9a-f]{32}))"
               + maybe(param("p", group="key")),),
        player="https://rutube.ru/play/embed/{id}[?p={key}]", keep=("p",),
        oembed="https://rutube.ru/api/oembed/",
        # The oldest videos have a number, and no watch page that can be derived from it.
        watch=("https://rutube.ru/video/private/{hex}/?p={key}", "https://rutube.ru/video/{hex}/"),
        placeholder=Placeholder("[0-9a-f]{32}"), words=("rutube",),
    ),
    Provider(
        "vk", ("vk.com", "vk.ru", "vkvideo.ru", "vkontakte.ru"),
        embeds=(r"^/(?:video|clip)_ext\.php" + param("oid", r"-?\d+", "owner") + param("id"),),
        pages=(r"^/(?:video|clip)(?P<owner>-?\d+)_(?P<id>\d+)",),
        identity="{owner}_{id}", player="https://{host}/video_ext.php?oid={owner}&id={id}",
        keep=("oid", "id", "hash"),
    ),
    Provider(
        "bilibili", ("bilibili.com",),
        embeds=tuple(
            r"^/(?:player|blackboard/\w+)\.html" + param(name)
            + maybe(param("(?:p|page)", r"(?!1\b)\d+", "part"))
            for name in ("bvid", "aid")
        ),
        pages=(r"^/video/(?P<id>BV\w{10})" + maybe(param("p", r"(?!1\b)\d+", "part")),),
        identity="{id}/{part}", player="https://player.bilibili.com/player.html?bvid={id}&p={part}",
        keep=("bvid", "aid", "cid", "page", "p"),
    ),
    Provider(
        "panopto", ("panopto.com", "panopto.eu"),
        embeds=(rf"^/Panopto/Pages/Embed\.aspx{param('id', UUID)}",),
        pages=(rf"^/Panopto/Pages/Viewer\.aspx{param('id', UUID)}",),
        playlists=(r"^/Panopto/Pages/(?!.*[?&]id=).*[?&](?:pid|folderID)=",),
        player="https://{host}/Panopto/Pages/Embed.aspx?id={id}", keep=("id",),
        thumbnail="https://{host}/Panopto/Services/FrameGrabber.svc/FrameRedirect"
        "?objectId={id}&mode=Delivery",
    ),
    Provider(
        "sproutvideo", ("sproutvideo.com", "vids.io"),
        embeds=(r"^/embed/(?P<id>[0-9a-f]{16,})/[0-9a-f]+",),
        pages=(r"^/videos/(?P<id>[0-9a-f]{16,})",),
        playlists=(r"^/playlist/",),
        oembed="https://sproutvideo.com/oembed.json",
        watch=("https://sproutvideo.com/videos/{id}",), white_label=True,
    ),
    Provider(
        "streamable", ("streamable.com",),
        embeds=(rf"^/[eso]/(?P<id>[a-z0-9]+){END}",),
        pages=(rf"^/(?!login|signup|pricing|terms|privacy|blog)(?P<id>[a-z0-9]{{4,7}}){LAST}",),
        player="https://streamable.com/e/{id}",
        oembed="https://api.streamable.com/oembed.json", watch=("https://streamable.com/{id}",),
    ),
    Provider(
        "ted", ("ted.com",),
        embeds=(r"^//embed(?:-ssl)?\.ted\.com/talks/(?:lang/[\w-]+/)?(?P<id>\w+)",),
        pages=(r"^/talks/(?:lang/[\w-]+/)?(?P<id>\w+)",),
        playlists=(r"^/playlists/",),
        player="https://embed.ted.com/talks/{id}",
        oembed="https://www.ted.com/services/v1/oembed.json",
        watch=("https://www.ted.com/talks/{id}",),
    ),
    Provider(
        "archive", ("archive.org",),
        embeds=(r"^/embed/(?P<id>[^/?&]+)(?P<file>/[^?]+)?",),
        pages=(r"^/details/(?P<id>[^/?@]+)(?P<file>/[^?]+)?",),
        identity="{id}{file}", player="https://archive.org/embed/{id}{file}",
        thumbnail="https://archive.org/services/img/{id}", mixed=True,
    ),
    Provider(
        "ok", ("ok.ru", "odnoklassniki.ru"),
        embeds=(r"^/videoembed/(?P<id>\d+)",), pages=(r"^/(?:video|live)/(?P<id>\d+)",),
        player="https://ok.ru/videoembed/{id}",
    ),
    Provider("dzen", ("dzen.ru",), embeds=(r"^/embed/(?P<id>[\w-]{6,})",)),
    Provider(
        "kinescope", ("kinescope.io",),
        embeds=(r"^/embed/(?!pl/)(?P<id>[\w-]{6,})",),
        pages=(rf"^/(?P<id>[a-z0-9]{{20,24}}|\d{{6,}}){LAST}",),
        playlists=(r"^/(?:embed/)?pl/",),
        player="https://kinescope.io/embed/{id}", white_label=True,
    ),
    Provider(
        "peertube",
        embeds=(rf"^/videos/embed/(?P<id>{UUID}|[a-z0-9]{{22}}){LAST}",),
        pages=(rf"^/(?:w|videos/watch)/(?P<id>{UUID}|(?-i:(?=.*[A-Z]))[a-z0-9]{{22}}){LAST}",),
        playlists=(r"^/video-playlists/embed/",),
        identity="{host}/{id}", player="{origin}/videos/embed/{id}",
        oembed="{origin}/services/oembed",
        watch=("{origin}/videos/watch/{id}",), words=("/w/", "/videos/embed/", "/videos/watch/"),
    ),
    Provider(
        "youku", ("youku.com",),
        embeds=(r"^/embed/(?P<id>X[a-z0-9]+)",),
        pages=(r"^/v_show/id_(?P<id>X[a-z0-9]+)(?P<padding>=*)",),
        loaders=(r"^/player\.php/(?:.*/)?sid/(?P<id>X[a-z0-9]+)(?P<padding>=*)",),
        player="https://player.youku.com/embed/{id}{padding}",
    ),
    Provider(
        "tencent", ("v.qq.com", "video.qq.com"),
        embeds=(rf"^/txp/iframe/player\.html{param('vid')}",),
        pages=(r"^/x/(?:page|cover/\w+)/(?P<id>\w{11})\.html",),
        loaders=(rf"^/(?:iframe/(?:player|preview)\.html|TPout\.swf){param('vid')}",),
        player="https://v.qq.com/txp/iframe/player.html?vid={id}", keep=("vid",),
    ),
    Provider(
        "niconico", ("nicovideo.jp",),
        embeds=(rf"^//embed\.nicovideo\.jp/watch/(?P<id>(?:[a-z]{{2}})?\d+){LAST}",),
        pages=(rf"^/watch/(?P<id>(?:[a-z]{{2}})?\d+){LAST}",),
        loaders=(r"^/(?:thumb_)?watch/(?P<id>(?:[a-z]{2})?\d+)",),
        player="https://embed.nicovideo.jp/watch/{id}",
    ),
    Provider(
        "odysee", ("odysee.com",),
        embeds=(r"^/(?:\$|%24)/embed/(?P<id>(?P<name>(?!%40)[^/?@]+)/(?P<claim>[0-9a-f]+)|[^?]+)"
                r"(?:\?|$)",),
        pages=(r"^/(?P<id>@[^/?]+/[^/?]+|[^/?@$]+[:/][0-9a-f]{1,40}(?=\?|$))",),
        player="https://odysee.com/$/embed/{id}", keep=("signature", "signature_ts"),
        oembed="https://odysee.com/$/oembed",
        watch=("https://odysee.com/{name}:{claim}", "https://odysee.com/{id}"),
    ),
    Provider(
        "bitchute", ("bitchute.com",),
        embeds=(r"^/embed/(?P<id>[\w-]+)",), pages=(r"^/video/(?P<id>[\w-]+)",),
        player="https://www.bitchute.com/embed/{id}/",
        oembed="https://api.bitchute.com/oembed/",
        watch=("https://www.bitchute.com/video/{id}/",),
    ),
    # No player URL is known, so structured data must give the file.
    Provider(
        "vidalytics", ("vidalytics.com",),
        loaders=(r"^/embeds/[\w-]{8}/(?P<id>[\w-]{16})/",), white_label=True,
        placeholder=Placeholder(
            r"[\w-]{16}", url="https://fast.vidalytics.com/embeds/{account}/{id}/",
            named=r"\bvidalytics_embed_([\w-]+)",
            elsewhere=(r"vidalytics\.com/embeds/(?P<account>[\w-]{8})/",),
        ),
        script="vidalytics", words=("vidalytics",),
    ),
    Provider(
        "apivideo", ("api.video",),
        embeds=(rf"^//embed\.api\.video/(?:vod|live)/(?P<id>[vl]i[a-z0-9]+){LAST}",),
        files=(r"^/vod/(?P<id>vi[a-z0-9]+)/.*\.(?:m3u8|mp4)",),
        thumbnail="https://cdn.api.video/vod/{id}/thumbnail.jpg", white_label=True,
    ),
    Provider(
        "gumlet", ("gumlet.io", "gumlet.tv", "gumlet.com"),
        embeds=(r"^/embed/(?P<id>[0-9a-f]{24})",), pages=(r"^/watch/(?P<id>[0-9a-f]{24})",),
        files=(r"^/[0-9a-f]{24}/(?P<id>[0-9a-f]{24})/.*\.(?:m3u8|mp4|mpd)",),
        player="https://play.gumlet.io/embed/{id}",
        oembed="https://api.gumlet.com/v1/oembed", white_label=True,
    ),
    Provider(
        "ibm", ("video.ibm.com", "ustream.tv"),
        embeds=(r"^/embed/recorded/(?P<id>\d+)",), pages=(r"^/recorded/(?P<id>\d+)",),
        playlists=(r"^/embed/\d+",),
        player="https://{host}/embed/recorded/{id}",
        oembed="https://video.ibm.com/oembed", watch=("https://video.ibm.com/recorded/{id}",),
    ),
    Provider(
        "twentythree", ("23video.com", "twentythree.net", "twentythree.com"),
        embeds=(r"^/[\w.]+\.ihtml(?:/player\.html)?" + param("photo(?:_|%5f)id", r"\d+"),),
        identity="{host}/{id}", keep=("photo_id", "token"), white_label=True,
    ),
    Provider(
        "mediasite",
        embeds=(r"^/Mediasite/Play/(?P<id>[0-9a-f-]{32,38})",), identity="{host}/{id}", keep=None,
        words=("mediasite",),
    ),
    Provider(
        "aparat", ("aparat.com",),
        embeds=(r"^/video/video/embed/videohash/(?P<id>[a-z0-9]+)",),
        pages=(r"^/v/(?P<id>[a-z0-9]+)",), loaders=(r"^/embed/(?P<id>[a-z0-9]+)",),
        player="https://www.aparat.com/video/video/embed/videohash/{id}/vt/frame",
    ),
    Provider(
        "blogger", ("blogger.com",), embeds=(rf"^/video\.g{param('token')}",), keep=("token",),
    ),
    Provider(
        "ooyala", ("ooyala.com",),
        embeds=(rf"^/.*frame\.html{param('ec')}",),
        loaders=(rf"^/(?:player|iframe)\.(?:js|swf){param('(?:embedCode|ec)')}",),
        player="https://player.ooyala.com/iframe.html?ec={id}", keep=("ec", "pbid", "pcode"),
        white_label=True,
        placeholder=Placeholder(r"[\w-]{32}", keys=("embedcode",)), words=("ooyala",),
    ),
    Provider(
        "bluebillywig", ("bbvms.com",),
        embeds=(r"^/p/[\w-]+/c/(?P<id>\d+)\.html",),
        loaders=(r"^/p/(?P<playout>[\w-]+)/c/(?P<id>\d+)\.js",),
        playlists=(r"^/p/[\w-]+/l/",),
        identity="{host}/{id}", player="https://{host}/p/{playout}/c/{id}.html", white_label=True,
    ),
    Provider(
        "glomex", ("player.glomex.com",),
        embeds=(r"^/integration/[^/]+/\w[\w-]*\.html" + param("playlistId", r"v-[a-z0-9]+"),),
        playlists=(r"^/integration/.*[?&]playlistId=(?!v-)",),
        keep=("integrationId", "playlistId"), white_label=True,
        placeholder=Placeholder(
            "v-[a-z0-9]{8,}",
            url="https://player.glomex.com/integration/1/iframe-player.html"
            "?integrationId={account}&playlistId={id}",
            keys=("playlistid",), fields={"account": ("integrationid",)},
        ),
        words=("glomex",),
    ),
    Provider(
        "wix", ("video.wixstatic.com",),
        files=(r"^/video/(?P<id>\w+)/(?:.*/)?[^/]+\.(?:mp4|m3u8)",),
    ),
)
# fmt: on
