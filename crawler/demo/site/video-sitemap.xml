<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
        xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">
  <url>
    <loc>https://knots.example/knots/bowline/</loc>
    <video:video>
      <video:thumbnail_loc>https://knots.example/media/bowline.svg</video:thumbnail_loc>
      <video:title>Tie a bowline</video:title>
      <video:description>A fixed loop that will not slip or jam.</video:description>
      <video:content_loc>https://knots.example/media/bowline.mp4</video:content_loc>
    </video:video>
  </url>
  <url>
    <loc>https://knots.example/knots/clove-hitch/</loc>
    <video:video>
      <video:thumbnail_loc>https://knots.example/media/clove-hitch.svg</video:thumbnail_loc>
      <video:title>Lesson two</video:title>
      <video:description>A quick hitch for fenders.</video:description>
      <video:content_loc>https://knots.example/media/clove-hitch.mp4</video:content_loc>
    </video:video>
  </url>
  <url>
    <loc>https://knots.example/knots/granny-knot/</loc>
    <video:video>
      <video:thumbnail_loc>https://knots.example/media/granny-knot.svg</video:thumbnail_loc>
      <video:title>The granny knot</video:title>
      <video:description>The one to avoid.</video:description>
      <video:content_loc>https://knots.example/media/granny-knot.mp4</video:content_loc>
    </video:video>
  </url>
</urlset>
