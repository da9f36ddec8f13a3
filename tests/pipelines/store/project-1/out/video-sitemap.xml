<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by vidmap -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">
<url>
  <loc>http://knots.test/w/1</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/1.png</video:thumbnail_loc>
    <video:title>The bowline</video:title>
    <video:description>All about The bowline.</video:description>
    <video:content_loc>http://knots.test/v/1.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/10</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/10.png</video:thumbnail_loc>
    <video:title>Knot 10</video:title>
    <video:description>All about Knot 10.</video:description>
    <video:content_loc>http://knots.test/v/10.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/11</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/11.png</video:thumbnail_loc>
    <video:title>Knot 11</video:title>
    <video:description>All about Knot 11.</video:description>
    <video:content_loc>http://knots.test/v/11.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/2</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/2.png</video:thumbnail_loc>
    <video:title>Knot 2</video:title>
    <video:description>All about Knot 2.</video:description>
    <video:content_loc>http://knots.test/v/2.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/3</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/3.png</video:thumbnail_loc>
    <video:title>Knot 3</video:title>
    <video:description>All about Knot 3.</video:description>
    <video:content_loc>http://knots.test/v/3.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/4</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/4.png</video:thumbnail_loc>
    <video:title>Knot 4</video:title>
    <video:description>All about Knot 4.</video:description>
    <video:content_loc>http://knots.test/v/4.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/5</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/5.png</video:thumbnail_loc>
    <video:title>Knot 5</video:title>
    <video:description>All about Knot 5.</video:description>
    <video:content_loc>http://knots.test/v/5.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/6</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/6.png</video:thumbnail_loc>
    <video:title>Knot 6</video:title>
    <video:description>All about Knot 6.</video:description>
    <video:content_loc>http://knots.test/v/6.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/7</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/7.png</video:thumbnail_loc>
    <video:title>Knot 7</video:title>
    <video:description>All about Knot 7.</video:description>
    <video:content_loc>http://knots.test/v/7.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/8</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/8.png</video:thumbnail_loc>
    <video:title>Knot 8</video:title>
    <video:description>All about Knot 8.</video:description>
    <video:content_loc>http://knots.test/v/8.mp4</video:content_loc>
  </video:video>
</url>
<url>
  <loc>http://knots.test/w/9</loc>
  <video:video>
    <video:thumbnail_loc>http://knots.test/t/9.png</video:thumbnail_loc>
    <video:title>Knot 9</video:title>
    <video:description>All about Knot 9.</video:description>
    <video:content_loc>http://knots.test/v/9.mp4</video:content_loc>
  </video:video>
</url>
</urlset>
