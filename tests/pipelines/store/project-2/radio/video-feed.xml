<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by vidmap -->
<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" xmlns:dcterms="http://purl.org/dc/terms/">
<channel>
<title>knots.test videos</title>
<link>http://knots.test/</link>
<description>The videos of knots.test</description>
<item>
  <title>The bowline</title>
  <link>http://knots.test/w/1</link>
  <guid isPermaLink="false">4464cef78ec69faa8f19f2b8687bdd0e</guid>
  <media:content url="http://knots.test/v/1.mp4" medium="video" isDefault="true">
    <media:title>The bowline</media:title>
    <media:description>All about The bowline.</media:description>
    <media:thumbnail url="http://knots.test/t/1.png"/>
  </media:content>
</item>
<item>
  <title>Knot 10</title>
  <link>http://knots.test/w/10</link>
  <guid isPermaLink="false">26c45209888393027e7bb562b81a0c48</guid>
  <media:content url="http://knots.test/v/10.mp4" medium="video" isDefault="true">
    <media:title>Knot 10</media:title>
    <media:description>All about Knot 10.</media:description>
    <media:thumbnail url="http://knots.test/t/10.png"/>
  </media:content>
</item>
<item>
  <title>Knot 11</title>
  <link>http://knots.test/w/11</link>
  <guid isPermaLink="false">469786c56277e78195647ddef58d146f</guid>
  <media:content url="http://knots.test/v/11.mp4" medium="video" isDefault="true">
    <media:title>Knot 11</media:title>
    <media:description>All about Knot 11.</media:description>
    <media:thumbnail url="http://knots.test/t/11.png"/>
  </media:content>
</item>
</channel>
</rss>
