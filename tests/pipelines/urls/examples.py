"""For each provider: URLs that must match, with the video's id, and URLs that must not."""

H32 = "0123456789abcdef" * 2
UUID = "01234567-89ab-cdef-0123-456789abcdef"
YT = "aB3dE5fG7_-"
L22 = "Ab12Cd34Ef56Gh78Ij90Kl"

# Name, id, URLs that match, URLs that do not. `@@` stands for the id.
TABLE = f"""
youtube {YT} www.youtube.com/embed/@@ www.youtube-nocookie.com/embed/@@?rel=0 youtu.be/@@
  m.youtube.com/watch?t=1&v=@@ youtube.com/shorts/@@ youtube.com/v/@@&hl=en
  ! youtube.com/embed/videoseries?list=PL1 youtube.com/embed/live_stream?channel=U
  youtube.com/user/acme youtube.com.example.org/embed/@@ notyoutube.com/embed/@@
vimeo 123456789 player.vimeo.com/video/@@?h=0a1b2c3d4e vimeo.com/@@ vimeo.com/@@/0a1b2c3d4e
  vimeo.com/channels/x/@@ vimeo.com/groups/x/videos/@@ ! vimeo.com/event/@@ vimeo.com/showcase/@@
wistia ab12cd34ef fast.wistia.net/embed/iframe/@@ acme.wistia.com/medias/@@
  fast.wistia.com/embed/medias/@@.jsonp ! fast.wistia.com/assets/external/E-v1.js
facebook 1234567890 facebook.com/acme/videos/@@ facebook.com/watch/?v=@@ facebook.com/reel/@@
  facebook.com/plugins/video.php?href=https%3A%2F%2Ffacebook.com%2Facme%2Fvideos%2F@@%2F
  ! facebook.com/plugins/like.php?href=x
instagram Ab1_cD2-eF3 instagram.com/reel/@@/ instagram.com/tv/@@/embed/ ! instagram.com/p/@@/
tiktok 7000000000000000001 tiktok.com/embed/v2/@@ tiktok.com/@a/video/@@ ! tiktok.com/@a
jwplayer Ab12Cd34 cdn.jwplayer.com/players/@@-Ef56Gh78.js content.jwplatform.com/manifests/@@.m3u8
  ! cdn.jwplayer.com/libraries/@@.js
brightcove 6300000000001 players.brightcove.net/1/default_default/index.html?videoId=@@
  ! players.brightcove.net/1/default_default/index.html?playlistId=@@
dailymotion x9ab1cd dailymotion.com/embed/video/@@ geo.dailymotion.com/player/xp.html?video=@@
  dailymotion.com/video/@@_slug dai.ly/@@ ! geo.dailymotion.com/player/xp.js
loom {H32} loom.com/embed/@@ loom.com/share/@@ ! loom.com/pricing
vidyard {L22} play.vidyard.com/@@ share.vidyard.com/watch/@@ ! play.vidyard.com/embed/v4.js
kaltura 1_ab12cd34 cdnapisec.kaltura.com/p/1/embedPlaykitJs/uiconf_id/5?iframeembed=true&entry_id=@@
  ! cdnapisec.kaltura.com/p/1/embedPlaykitJs/uiconf_id/5
cloudflare {H32} customer-a.cloudflarestream.com/@@/iframe iframe.videodelivery.net/@@
  ! embed.cloudflarestream.com/embed/sdk.latest.js
bunny {UUID} iframe.mediadelivery.net/embed/1/@@ video.bunnycdn.com/play/1/@@ ! mediadelivery.net/
mux {L22} player.mux.com/@@ stream.mux.com/@@.m3u8 ! www.mux.com/customers
videopress aB12cD34 video.wordpress.com/embed/@@ videopress.com/v/@@ ! wordpress.com/embed/@@
cloudinary intro player.cloudinary.com/embed/?public_id=@@&cloud_name=a
  res.cloudinary.com/a/video/upload/q_auto/v12/@@.mp4 res.cloudinary.com/a/video/upload/@@
  res.cloudinary.com/a/video/upload/f_auto:video/v1/@@?_a=B
  ! res.cloudinary.com/a/image/upload/@@.jpg res.cloudinary.com/a/video/upload/@@.jpg
squarespace {UUID} video.squarespace-cdn.com/content/v1/5f00aa/@@/playlist.m3u8
  ! video.squarespace-cdn.com/content/v1/5f00aa/@@/thumbnail
mediavine ab12cd34ef56gh78ij90 video.mediavine.com/videos/@@.js ! scripts.mediavine.com/tags/a.js
twitch 1234567890 player.twitch.tv/?video=v@@&parent=a.org twitch.tv/videos/@@ ! twitch.tv/acme
rumble v1ab2cd rumble.com/embed/@@/ rumble.com/embed/u4xyz.@@/ ! rumble.com/@@-title.html
drive {H32} drive.google.com/file/d/@@/view drive.google.com/open?id=@@ ! docs.google.com/forms/d/@@
rutube {H32} rutube.ru/play/embed/@@ rutube.ru/video/private/@@/?p=k ! rutube.ru/channel/1/
vk 456 vk.com/video_ext.php?oid=-1&id=@@&hash=0a vkvideo.ru/video-1_@@ ! vk.com/acme
bilibili BV1aB2cD3eF4 player.bilibili.com/player.html?bvid=@@ ! space.bilibili.com/1
panopto {UUID} a.panopto.eu/Panopto/Pages/Viewer.aspx?id=@@ ! a.panopto.eu/Panopto/Pages/Home.aspx
sproutvideo 0a1b2c3d4e5f6a7b8c videos.sproutvideo.com/embed/@@/1a2b ! sproutvideo.com/help
streamable ab12cd streamable.com/e/@@ streamable.com/@@ ! streamable.com/login
ted a_talk embed.ted.com/talks/@@.html www.ted.com/talks/@@ ! www.ted.com/speakers/a
archive an_item archive.org/embed/@@ archive.org/details/@@ ! web.archive.org/web/2020/a
ok 1234567 ok.ru/videoembed/@@ odnoklassniki.ru/video/@@ ! ok.ru/group/@@
dzen vAb12Cd34Ef5 dzen.ru/embed/@@ ! dzen.ru/video/watch/0123456789abcdef01234567
kinescope {L22} kinescope.io/embed/@@ kinescope.io/@@ ! kinescope.io/pricing
peertube {L22} tube.example.org/videos/embed/@@ tube.example.org/w/@@ ! example.org/w/a
youku XAb12 player.youku.com/embed/@@== v.youku.com/v_show/id_@@.html ! youku.com/about
tencent a0123bc4def v.qq.com/iframe/player.html?vid=@@ v.qq.com/x/page/@@.html ! v.qq.com/channel
niconico sm123 embed.nicovideo.jp/watch/@@ www.nicovideo.jp/watch/@@ ! www.nicovideo.jp/user/1
odysee @a:1/clip:2 odysee.com/$/embed/@@ odysee.com/@@ ! odysee.com/@a:1
bitchute aB1cD2eF3gH4 bitchute.com/embed/@@/ bitchute.com/video/@@/ ! bitchute.com/channel/a/
vidalytics aB1cD2eF3gH4_iJ5 fast.vidalytics.com/embeds/Ab12Cd34/@@/ ! vidalytics.com/blog
apivideo vi{L22} embed.api.video/vod/@@ ! api.video/blog
gumlet {H32[:24]} play.gumlet.io/embed/@@ gumlet.tv/watch/@@ ! gumlet.com/pricing
ibm 123456789 video.ibm.com/embed/recorded/@@ ! video.ibm.com/embed/@@
twentythree 123 a.23video.com/v.ihtml/player.html?token=0a&photo%5fid=@@ ! a.23video.com/
mediasite {H32} example.org/Mediasite/Play/@@ ! example.org/Mediasite/Catalog/@@
aparat aB12c aparat.com/video/video/embed/videohash/@@/vt/frame aparat.com/v/@@ ! aparat.com/a
blogger AD6v5 www.blogger.com/video.g?token=@@ ! www.blogger.com/navbar.g?token=@@
ooyala {H32} player.ooyala.com/player.js?embedCode=@@ ! player.ooyala.com/v3/@@
bluebillywig 4123456 a.bbvms.com/p/x/c/@@.html a.bbvms.com/p/x/c/@@.js ! a.bbvms.com/p/x/l/@@.js
glomex v-cab12 player.glomex.com/integration/1/iframe-player.html?integrationId=4a&playlistId=@@
  ! player.glomex.com/integration/1/iframe-player.html?integrationId=4a&playlistId=auto
wix ab_0f video.wixstatic.com/video/@@/720p/mp4/file.mp4 ! static.wixstatic.com/media/@@.jpg
"""


def _example(row):
    name, video_id, urls = row.split(maxsplit=2)
    good, bad = (part.split() for part in urls.replace("@@", video_id).split("!"))
    return name, (video_id, good, bad)


EXAMPLES = dict(map(_example, TABLE.replace("\n  ", " ").strip().splitlines()))
