<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by vidmap -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">
<url>
  <loc>https://knots.example/knots/bowline/</loc>
  <video:video>
    <video:thumbnail_loc>https://knots.example/media/bowline.svg</video:thumbnail_loc>
    <video:title>Tie a bowline</video:title>
    <video:description>A fixed loop that will not slip or jam.</video:description>
    <video:content_loc>https://knots.example/media/bowline.mp4</video:content_loc>
    <video:duration>2</video:duration>
    <video:publication_date>2026-03-05T09:30:00+01:00</video:publication_date>
    <video:tag>rope</video:tag>
    <video:tag>sailing</video:tag>
  </video:video>
</url>
<url>
  <loc>https://knots.example/knots/clove-hitch/</loc>
  <video:video>
    <video:thumbnail_loc>https://knots.example/media/clove-hitch.svg</video:thumbnail_loc>
    <video:title>The clove hitch</video:title>
    <video:description>A quick hitch for fenders.</video:description>
    <video:content_loc>https://knots.example/media/clove-hitch.mp4</video:content_loc>
    <video:duration>2</video:duration>
  </video:video>
</url>
<url>
  <loc>https://knots.example/knots/figure-eight/</loc>
  <video:video>
    <video:thumbnail_loc>https://i.ytimg.com/vi/DemoKnot008/hqdefault.jpg</video:thumbnail_loc>
    <video:title>A figure eight that holds</video:title>
    <video:description>The stopper knot for every sheet.</video:description>
    <video:player_loc>https://www.youtube-nocookie.com/embed/DemoKnot008</video:player_loc>
  </video:video>
</url>
<url>
  <loc>https://knots.example/knots/reef-knot/</loc>
  <video:video>
    <video:thumbnail_loc>https://knots.example/video-thumbnails/88df0ff9b5dba186.jpg</video:thumbnail_loc>
    <video:title>The reef knot</video:title>
    <video:description>Right over left, then left over right.</video:description>
    <video:content_loc>https://knots.example/media/reef-knot.mp4</video:content_loc>
    <video:duration>2</video:duration>
  </video:video>
</url>
<url>
  <loc>https://knots.example/knots/round-turn/</loc>
  <video:video>
    <video:thumbnail_loc>https://knots.example/media/round-turn.svg</video:thumbnail_loc>
    <video:title>A round turn and two half hitches</video:title>
    <video:description>Make fast to a ring or a post.</video:description>
    <video:content_loc>https://knots.example/media/round-turn.mp4</video:content_loc>
    <video:duration>2</video:duration>
    <video:publication_date>2026-05-20T08:00:00Z</video:publication_date>
  </video:video>
</url>
</urlset>
