// The table that puts Google's answer beside vidmap's.

const MISSED = "google-knows-other-video";
const GOOGLE_GROUPS = {
  all: "Google and this audit disagree",
  "not-indexed": "Eligible, but not indexed",
  issues: "Google reports an issue with the markup",
};

function pageInIndex({ page_indexed: isIndexed, page_coverage: coverage }) {
  return coverage || { true: "Page is indexed", false: "Page is not indexed" }[isIndexed] || "";
}

function indexingReport({
  in_indexing_report: isNamed,
  video_indexed: isIndexed,
  indexing_reason: reason,
}) {
  if (!isNamed) return "";
  return (
    reason ||
    { true: "Video is indexed", false: "Video is not indexed" }[isIndexed] ||
    "Named in the download"
  );
}

function googleList() {
  const missed = new Set(findingsOf(MISSED).map((finding) => finding.page));
  const pages = dataList("clicked", ([{ loc, why, ...google }, pattern]) => ({
    ...{ page: loc, pattern, keys: [], title: why, step: "no-video" },
    google: { ...google, disagreement: missed.has(loc) ? MISSED : undefined },
  }));
  const rows = [...allVideos().filter((video) => video.google), ...pages];
  const has = (name) => rows.some((video) => name in video.google);
  const figure = (name, label) => ({
    name,
    label,
    text: (video) => video.google[name],
    rank: (video) => video.google[name] ?? -1,
    cell: (video) => spelled(video.google[name]),
  });
  const words = (name, label, spell) => ({
    name,
    label,
    text: (video) => spell(video.google),
    cell: (video) => isolated(spell(video.google)),
  });
  const disagreementOf = (video) => settings.rules[video.google.disagreement]?.title ?? "";
  const issuesOf = (video) => video.google.rich_result_issues ?? [];
  const columns = [
    TITLE_COLUMN,
    PAGE_COLUMN,
    { ...STATUS_COLUMN, label: "This audit" },
    has("impressions") && figure("impressions", "Impressions"),
    has("clicks") && figure("clicks", "Clicks"),
    has("page_coverage") && words("inspection", "The page in Google", pageInIndex),
    has("in_indexing_report") && words("report", "Video indexing report", indexingReport),
    {
      name: "disagreement",
      label: "Disagreements and issues",
      text: disagreementOf,
      rank: (video) => (disagreementOf(video) ? 1e12 : 0) + (video.google.impressions ?? 0),
      cell: (video) =>
        [disagreementOf(video), ...issuesOf(video).map((issue) => `Markup: ${issue}`)]
          .filter(Boolean)
          .map((text) => element("span", { className: "disagrees" }, text)),
    },
    has("page_coverage") && {
      label: "Google’s canonical",
      text: (video) => video.google.google_canonical,
    },
    has("page_coverage") && {
      label: "Rich result issues",
      text: (video) => spelled(video.google.rich_result_issues),
    },
    PATTERN_COLUMN,
    KEY_COLUMN,
  ].filter(Boolean);
  const disagreementFilter = {
    name: "disagreement",
    label: "Disagreement",
    valuesOf: (video) => [
      ...(disagreementOf(video) ? ["all", video.google.disagreement] : []),
      settings.notIndexed.includes(video.google.disagreement) ? "not-indexed" : "",
      issuesOf(video).length ? "issues" : "",
    ],
    labelOf: (value) => GOOGLE_GROUPS[value] ?? settings.rules[value].title,
  };
  const filters = [disagreementFilter, STATUS_FILTER, PATTERN_FILTER];
  return new List({
    id: "google",
    noun: "video",
    rows,
    columns,
    filters,
    sort: "-disagreement",
    decorate: opensDetails(),
  });
}
