// What an opened row of the video table shows.

const FIELDS = {
  title: "Title",
  description: "Description",
  thumbnail_loc: "Thumbnail",
  content_loc: "Video file",
  player_loc: "Player",
  duration: "Length",
  publication_date: "Published",
  expiration_date: "Expires",
  tag: "Tags",
  uploader: "Uploader",
  uploader_info: "Uploader’s page",
  rating: "Rating",
  view_count: "Views",
  family_friendly: "Family-friendly",
  restriction: "Countries",
  platform: "Devices",
  requires_subscription: "Needs a subscription",
  live: "Live",
  price: "Price",
  mime_type: "File type",
  file_size: "File size in bytes",
  width: "Width",
  height: "Height",
  thumbnail_width: "Thumbnail width",
  thumbnail_height: "Thumbnail height",
};
const SOURCES = {
  "json-ld": "JSON-LD",
  microdata: "microdata",
  rdfa: "RDFa",
  opengraph: "Open Graph",
  twitter: "the Twitter card",
  element: "the player",
  script: "a script",
  network: "the player’s requests",
  published: "the published sitemap",
  override: "an override",
  selector: "a selector",
  oembed: "the video’s host",
  provider: "the video’s host",
  card: "beside the player",
  page: "the page",
  frame: "the video file",
  check: "the file",
  title: "the title",
};

const packedRecords = document.querySelectorAll("script[data-records]");
const records = [];

/** A video's record, as in audit.json. Records are zipped, so that a large report stays small. */
async function recordOf({ place }) {
  const batch = Math.floor(place / settings.batch);
  records[batch] ??= unzip(packedRecords[batch]).then(JSON.parse);
  return (await records[batch])[place % settings.batch];
}

const wantsThumbnails = () => byId("thumbnails")?.checked;
const subheading = (text) => element("h3", {}, text);
const paragraph = (...children) => element("p", {}, ...children);

function thumbnail({ thumbnail_loc: src }) {
  return wantsThumbnails() && isWeb(src) ? element("img", { src, alt: "" }) : "";
}

function detailsOf(video, record) {
  const facts = element(
    "div",
    {},
    thumbnail(record),
    paragraph(element("a", { href: linkTo(video), className: "screen-only" }, "Link to this video")),
    ...statusOf(video, record),
    ...findingsAbout(video, record.obstacles ?? []),
    subheading(video.status ? "Fields, and where they come from" : "What the sitemap says"),
    fieldsOf(record),
    record.found_in &&
      paragraph(
        muted("Found in the page’s HTML as ", element("code", {}, record.found_in.join(", "))),
      ),
  );
  return element("div", { className: "columns" }, facts, record.markup && markupOf(record));
}

function statusOf(video, record) {
  if (video.betterPage) {
    return [
      subheading(STEPS[video.step]),
      paragraph("This video is counted by its page ", link(video.betterPage), "."),
    ];
  }
  if (record.obstacles?.length) {
    const detail = record.obstacle_detail?.replace(/^./, (c) => c.toUpperCase());
    const item = (id) => {
      const isPurpose = id === "not-a-watch-page";
      const rule = isPurpose ? settings.obstacles[video.obstacle] : settings.rules[id];
      const said = `${isPurpose ? `${detail}. ` : ""}${rule.fix}`;
      return element("li", {}, element("b", {}, `${rule.title}. `), said, termsOf(rule));
    };
    return [subheading("What stands in its way"), element("ul", {}, ...record.obstacles.map(item))];
  }
  return record.detail && video.status !== "indexable"
    ? [subheading(STEPS[video.step]), paragraph(sentence(record.detail))]
    : [];
}

function findingsAbout({ page, keys, rules, betterPage }, obstacles) {
  const isAbout = (finding) =>
    finding.page === page && finding.keys.every((key) => key === keys[0]);
  const shown = rules
    .flatMap((rule) => findingsOf(rule).filter(isAbout))
    .sort((a, b) => a.rank - b.rank)
    .flatMap((each) => {
      const said = [severityBadge(each), sentence(each.message)];
      if (obstacles.includes(each.rule) && !betterPage) return [paragraph(...said)];
      return [paragraph(...said, muted(` ${ruleOf(each).fix}`)), termsOf(ruleOf(each))];
    });
  return shown.length ? [subheading("Findings"), ...shown] : [];
}

function fieldsOf(record) {
  const entries = Object.entries(FIELDS).flatMap(([name, label]) => {
    const [value, source] = [record[name], record.sources?.[name]];
    if (value === undefined) return [];
    const shown = /_(loc|info)$/.test(name)
      ? link(value)
      : isolated(name === "duration" ? clock(value) : spelled(value));
    return [
      element("dt", {}, label),
      element("dd", {}, shown, source && element("small", {}, `from ${SOURCES[source] ?? source}`)),
    ];
  });
  return element("dl", { className: "fields" }, ...entries);
}

function markupOf({ markup, markup_lacks: lacks }) {
  const json = JSON.stringify(markup, null, 2).replaceAll("<", "\\u003c");
  const code = element(
    "pre",
    { dir: "ltr" },
    `\x3cscript type="application/ld+json">\n${json}\n\x3c/script>`,
  );
  const copyMarkup = () => {
    getSelection().selectAllChildren(code);
    copyAndTell(
      code.textContent,
      "the VideoObject",
      "The text is selected: copy it with the keyboard.",
    );
  };
  const advice =
    lacks.length &&
    paragraph(`Add ${lacks.join(" and ")}, which Google requires and the page does not give.`);
  return element(
    "div",
    {},
    subheading("VideoObject to paste"),
    paragraph(muted("This code describes the video to search engines. It goes into the page’s HTML.")),
    advice,
    code,
    button("Copy", copyMarkup, "copy"),
  );
}
