// The lists of findings: one for each rule, and those of what changed since the last audit.

const CHANGES = { new: "New", first_seen: "First seen", fixed: "Fixed" };
const ruleOf = (row) => settings.rules[row.rule];

function findingOf([page, pattern, key, title, message, rank, file, line, change], rule) {
  return { page, pattern, keys: key ? [key] : [], title, message, rank, file, line, change, rule };
}

const findingsOf = (rule) => dataList(`rule-${rule}`, (row) => findingOf(row, rule));

function placeOf({ page, file, line }) {
  const parts = [file && file !== page && readable(pathOf(file)), line && `line ${number(line)}`];
  return parts.filter(Boolean).join(", ");
}

/** The title of a row's video, as a link that opens the video if the table still has it. */
function videoLink(row) {
  const video = videoAt(row);
  const title = element("span", { dir: "auto" }, row.title || video?.title);
  return video ? element("a", { href: linkTo(video) }, title) : title;
}

const VIDEO_LINK_COLUMN = { name: "title", label: "Video", text: (row) => row.title, cell: videoLink };

/** What to do, with a link to the rule's own list if it has one. */
function nextStep(rule, fix) {
  const more = byId(`rule-${rule}`) && element("a", { href: `#rule-${rule}` }, "About this fix");
  return element("span", { className: "next-step" }, element("b", {}, "Next step. "), `${fix} `, more);
}

function findingCell(row, withRule) {
  const said = [sentence(row.message), placeOf(row) && muted(` (${placeOf(row)})`)];
  if (!withRule) return [row.change && badge(row.change, CHANGES[row.change]), ...said];
  const title = element("b", {}, `${ruleOf(row).title}. `);
  if (row.change !== "fixed")
    return [severityBadge(row), title, ...said, nextStep(row.rule, ruleOf(row).fix)];
  const was = element("span", { className: "muted next-step" }, "The last audit said: ", ...said);
  return [badge("fixed", "Fixed"), "No longer so: ", title, was];
}

function findingColumns(rows, withRule) {
  const cell = (row) => findingCell(row, withRule);
  return [
    ...(rows.some((row) => row.title) ? [VIDEO_LINK_COLUMN] : []),
    PAGE_COLUMN,
    { name: "message", label: "Finding", text: (row) => row.message, cell },
    { label: "Severity", text: (row) => SEVERITIES[row.rank] },
    { label: "Rule", text: (row) => row.rule },
    { label: "Fix", text: (row) => ruleOf(row).fix },
    PATTERN_COLUMN,
    KEY_COLUMN,
    { label: "File", text: (row) => row.file },
    { label: "Line", text: (row) => row.line },
    { label: "Change", text: (row) => CHANGES[row.change] },
  ];
}

function ruleList(id) {
  const changeFilter = {
    name: "change",
    label: "Change",
    valuesOf: (row) => [row.change],
    labelOf: (value) => CHANGES[value],
  };
  const rows = findingsOf(id.slice("rule-".length));
  return new List({
    id,
    noun: "finding",
    rows,
    columns: findingColumns(rows, false),
    filters: [PATTERN_FILTER, changeFilter],
  });
}

function changeList(id) {
  const rows =
    id === "fixed"
      ? dataList("fixed", (row) => findingOf(row, row.at(-1)))
      : Object.keys(settings.rules)
          .flatMap(findingsOf)
          .filter((row) => row.change === id.replace("-", "_"))
          .sort((a, b) => a.rank - b.rank);
  const ruleFilter = {
    name: "rule",
    label: "Finding",
    valuesOf: (row) => [row.rule],
    labelOf: (rule) => settings.rules[rule].title,
  };
  return new List({
    id,
    noun: "finding",
    rows,
    columns: findingColumns(rows, true),
    filters: [ruleFilter, PATTERN_FILTER],
  });
}
