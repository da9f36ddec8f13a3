// Write the videos of ../write_videos.py with npm's `sitemap`: FOLDER COUNT.
const { createWriteStream } = require("node:fs");
const { Readable } = require("node:stream");
const { SitemapAndIndexStream, SitemapStream } = require("sitemap");

const [folder, count] = process.argv.slice(2);
const site = "https://example.com/";

function* entries() {
  for (let number = 1e6; number < 1e6 + Number(count); number++) {
    const video = {
      thumbnail_loc: `${site}thumbs/${number}.jpg`,
      title: `Ropes & knots, lesson ${number}`,
      description: `How to tie knot ${number}, when to use it, and how to undo it under load.`,
      content_loc: `${site}media/${number}.mp4`,
      duration: 60 + (number % 600),
      publication_date: "2026-03-05T09:30:00+01:00",
      tag: ["rope", "sailing"],
    };
    yield { url: `${site}watch/${number}`, video: [video] };
  }
}

const index = new SitemapAndIndexStream({
  limit: 50000,
  getSitemapStream(part) {
    const stream = new SitemapStream();
    return [`${site}${part}.xml`, stream, stream.pipe(createWriteStream(`${folder}/${part}.xml`))];
  },
});
Readable.from(entries()).pipe(index).pipe(createWriteStream(`${folder}/index.xml`));
