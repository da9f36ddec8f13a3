// The table of videos.

// How far along the funnel a video gets, worst first.
const STEPS = {
  "held-back": "Held back",
  unchecked: "Not checked",
  "no-watch-page": "Not on a watch page",
  "player-unseen": "Not eligible",
  eligible: "Eligible",
  "second-page": "Has a better page",
  "sitemap-only": "Only in the sitemap",
  "left-out": "Left out",
  "no-video": "No video here",
};
const FUNNEL = {
  found: "Found",
  listed: "Listed",
  "watch-page": "On a watch page",
  unlisted: "Found, but not listed",
  unfit: "On a watch page, but not eligible",
};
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

function stepOf({ status, obstacle, onWatchPage, betterPage }) {
  if (betterPage) return "second-page";
  if (status !== "indexable") return status || "sitemap-only";
  if (!obstacle) return "eligible";
  if (!onWatchPage) return "no-watch-page";
  return settings.obstacles[obstacle].unchecked ? "unchecked" : "player-unseen";
}

const allVideos = () => dataList("videos", videoOf);
const linkTo = (video) => `#videos?${new URLSearchParams({ "videos.open": idOf(video) })}`;
let videosById;

/** The video that a finding or a change is about. One that names none stands for its page's. */
function videoAt(row) {
  videosById ??= new Map(
    allVideos()
      .toReversed()
      .flatMap((video) => [video, { ...video, keys: [] }].map((each) => [idOf(each), video])),
  );
  return videosById.get(idOf(row));
}

/** The values of the status filter that a video has. Only its best page counts in the funnel. */
function statusesOf({ step, status, onWatchPage, obstacle, betterPage }) {
  if (betterPage || !["indexable", "held-back", "unchecked"].includes(status)) return [step];
  if (status !== "indexable") return [step, "found", "unlisted"];
  const isUnfit = onWatchPage && obstacle;
  return [step, "found", "listed", onWatchPage ? "watch-page" : "", isUnfit ? "unfit" : "", obstacle];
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
  cell: (video) => {
    const title = element("span", { dir: "auto" }, video.title);
    const hasRecord = "place" in video;
    return hasRecord ? element("button", { type: "button", className: "opener" }, title) : muted(title);
  },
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
  { label: "Obstacle", text: (video) => settings.obstacles[video.obstacle]?.title },
  { label: "Length in seconds", text: (video) => video.duration || "" },
  PATTERN_COLUMN,
  KEY_COLUMN,
];
const STATUS_FILTER = {
  name: "status",
  label: "Status",
  valuesOf: statusesOf,
  labelOf: (value) => FUNNEL[value] ?? STEPS[value] ?? settings.obstacles[value].title,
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
  return (video, row, list) => {
    const opener = row.querySelector(".opener");
    if (!opener) return;
    if (list.state.open === idOf(video)) {
      opened.add(video);
      row.classList.add("linked");
    }
    const cell = element("td", { colSpan: row.cells.length });
    const details = element("tr", { className: "details" }, cell);
    const refresh = async () => {
      opener.ariaExpanded = String(opened.has(video));
      if (opened.has(video)) cell.replaceChildren(detailsOf(video, await recordOf(video)));
      opened.has(video) ? row.after(details) : details.remove();
    };
    opener.onclick = () => {
      if (!opened.delete(video)) opened.add(video);
      list.noteOpened(opened.has(video) && video);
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
