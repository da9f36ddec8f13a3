// The lists of videos whose standing has changed since the last audit.

const STANDINGS = {
  absent: "Not found",
  found: "Held back",
  listed: "Not on a watch page",
  watch_page: "On a watch page, but not eligible",
  eligible: "Eligible",
};

function videoChangeList(id) {
  const rows = dataList(id, ([change, pattern]) => ({
    ...change,
    pattern,
    page: change.loc,
    keys: [change.video],
    title: change.title ?? change.video,
    message: change.why,
  }));
  const standing = (row) => `${STANDINGS[row.was]} → ${STANDINGS[row.now]}`;
  // Whatever its cause, a loss is at least a warning.
  const severity = (row) => (row.severity === "error" ? "error" : "warning");
  const why = (row) => [
    row.severity && badge(severity(row), sentenceCase(severity(row))),
    element("b", {}, `${standing(row)}. `),
    sentence(row.message),
    row.fix && nextStep(row.rule, row.fix),
  ];
  const hasClicks = rows.some((row) => "clicks" in row);
  const columns = [
    VIDEO_LINK_COLUMN,
    PAGE_COLUMN,
    { name: "why", label: "Why", text: (row) => row.message, cell: why },
    hasClicks && {
      name: "clicks",
      label: "Clicks",
      text: (row) => row.clicks,
      rank: (row) => row.clicks ?? -1,
      cell: (row) => spelled(row.clicks),
    },
    { label: "Standing", text: standing },
    { label: "Fix", text: (row) => row.fix },
    PATTERN_COLUMN,
    KEY_COLUMN,
  ].filter(Boolean);
  const sort = hasClicks ? "-clicks" : "";
  return new List({ id, noun: "video", rows, columns, sort, filters: [PATTERN_FILTER] });
}
