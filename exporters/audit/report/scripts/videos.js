// The table of videos.

// How far along the funnel a video gets, worst first.
const STEPS = {
  "held-back": "Not indexable",
  unchecked: "Not checked",
  "no-watch-page": "Not on a watch page",
  "player-unseen": "Player problem",
  eligible: "Eligible",
  "sitemap-only": "Only in the sitemap",
  "left-out": "Left out",
};
const FUNNEL = { found: "Found", listed: "Listed", "watch-page": "On a watch page" };
const LISTINGS = {
  gone: "Gone",
  different: "Differs",
  unlisted: "Missing",
  unchecked: "Not checked",
  elsewhere: "On another page",
  right: "Right",
};

function videoOf(row, place) {
  const video = { place };
  settings.videoFields.forEach((name, column) => (video[name] = row[column]));
  video.title ||= video.keys[0];
  video.step = stepOf(video);
  video.rules = Object.keys(video.ranks);
  const count = (rank) => video.rules.filter((rule) => video.ranks[rule] === rank).length;
  return Object.assign(video, { errors: count(0), warnings: count(1) });
}

function stepOf({ status, obstacle, onWatchPage }) {
  if (status !== "indexable") return status || "sitemap-only";
  if (!obstacle) return "eligible";
  return onWatchPage ? "player-unseen" : "no-watch-page";
}

const allVideos = () => dataList("videos", videoOf);

/** The values of the status filter that a video has. */
function statusesOf({ step, status, onWatchPage, obstacle }) {
  if (status === "indexable")
    return [step, "found", "listed", onWatchPage ? "watch-page" : "", obstacle];
  return status === "held-back" || status === "unchecked" ? [step, "found"] : [step];
}

function findingBadges({ errors, warnings, rules }) {
  const counts = [
    [errors, "error"],
    [warnings, "warning"],
  ].filter(([count]) => count);
  if (counts.length)
    return counts.map(([count, severity]) => badge(severity, counted(count, severity)));
  return rules.length ? muted(counted(rules.length, "note")) : "";
}

const worstFirst = (names, value) => (value ? -Object.keys(names).indexOf(value) : -99);
const STATUS_COLUMN = {
  name: "status",
  label: "Status",
  text: (video) => STEPS[video.step],
  rank: (video) => worstFirst(STEPS, video.step),
  cell: (video) => badge(video.step, STEPS[video.step]),
};
const TITLE_COLUMN = {
  name: "title",
  label: "Video",
  text: (video) => video.title,
  cell: (video) =>
    element(
      "button",
      { type: "button", className: "opener" },
      element("span", { dir: "auto" }, video.title),
    ),
};
const VIDEO_COLUMNS = [
  TITLE_COLUMN,
  PAGE_COLUMN,
  STATUS_COLUMN,
  {
    name: "listing",
    label: "Site’s sitemap",
    text: (video) => LISTINGS[video.listing],
    rank: (video) => worstFirst(LISTINGS, video.listing),
    cell: (video) => video.listing && badge(video.listing, LISTINGS[video.listing]),
  },
  {
    name: "duration",
    label: "Length",
    rank: (video) => video.duration,
    cell: (video) => clock(video.duration),
  },
  {
    name: "findings",
    label: "Findings",
    text: (video) => video.rules.join(" "),
    cell: findingBadges,
    rank: (video) => video.errors * 1e4 + video.warnings * 100 + video.rules.length,
  },
  { label: "Obstacle", text: (video) => settings.obstacles[video.obstacle]?.[0] },
  { label: "Length in seconds", text: (video) => video.duration || "" },
  PATTERN_COLUMN,
  KEY_COLUMN,
];
const STATUS_FILTER = {
  name: "status",
  label: "Status",
  valuesOf: statusesOf,
  labelOf: (value) => FUNNEL[value] ?? STEPS[value] ?? settings.obstacles[value][0],
  order: [
    ...new Set([
      ...Object.keys(FUNNEL),
      "eligible",
      ...Object.keys(STEPS),
      ...Object.keys(settings.obstacles),
    ]),
  ],
};

/** Makes a row's title open its details. They stay open while the reader sorts or searches. */
function opensDetails() {
  const opened = new Set();
  return (video, row) => {
    const opener = row.querySelector(".opener");
    const cell = element("td", { colSpan: row.cells.length });
    const details = element("tr", { className: "details" }, cell);
    const refresh = async () => {
      opener.ariaExpanded = String(opened.has(video));
      if (opened.has(video)) cell.replaceChildren(detailsOf(video, await recordOf(video)));
      opened.has(video) ? row.after(details) : details.remove();
    };
    opener.onclick = () => {
      if (!opened.delete(video)) opened.add(video);
      refresh();
    };
    refresh();
    if (wantsThumbnails()) recordOf(video).then((record) => opener.prepend(thumbnail(record)));
  };
}

function videoList() {
  const thumbnails = element("input", {
    type: "checkbox",
    id: "thumbnails",
    onchange: () => list.update(),
  });
  const list = new List({
    id: "videos",
    noun: "video",
    rows: allVideos(),
    columns: VIDEO_COLUMNS,
    pageSize: 50,
    sort: "-findings",
    filters: [
      STATUS_FILTER,
      PATTERN_FILTER,
      {
        name: "rule",
        label: "Finding",
        valuesOf: (video) => video.rules,
        labelOf: (id) => settings.rules[id].title,
      },
      {
        name: "sitemap",
        label: "Site’s sitemap",
        valuesOf: (video) => [video.listing],
        labelOf: (value) => `Sitemap: ${LISTINGS[value].toLowerCase()}`,
      },
    ],
    decorate: opensDetails(),
    extras: [element("label", {}, thumbnails, " Load thumbnails from the web")],
  });
  return list;
}
