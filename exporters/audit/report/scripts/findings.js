// The lists of findings: one for each rule, and those of what changed since the last audit.

const CHANGES = { new: "New", first_seen: "First seen" };
const ruleOf = (row) => settings.rules[row.rule];

function findingOf([page, pattern, key, message, rank, file, line, change], rule) {
  return { page, pattern, keys: key ? [key] : [], message, rank, file, line, change, rule };
}

const findingsOf = (rule) => dataList(`rule-${rule}`, (row) => findingOf(row, rule));

function placeOf({ page, file, line }) {
  const parts = [file && file !== page && readable(pathOf(file)), line && `line ${number(line)}`];
  return parts.filter(Boolean).join(", ");
}

function findingColumns(withRule) {
  const cell = (row) => [
    withRule && element("b", {}, `${ruleOf(row).title}. `),
    !withRule && row.change && badge(row.change, CHANGES[row.change]),
    sentence(row.message),
    placeOf(row) && muted(` (${placeOf(row)})`),
  ];
  return [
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
    columns: findingColumns(false),
    filters: [PATTERN_FILTER, changeFilter],
  });
}

function changeList(id) {
  const faults = Object.values(settings.rules).filter((rule) => rule.severity !== "note");
  const rows =
    id === "fixed"
      ? dataList("fixed", (row) => findingOf(row, row.at(-1)))
      : faults.flatMap((rule) =>
          findingsOf(rule.id).filter((row) => row.change === id.replace("-", "_")),
        );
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
    columns: findingColumns(true),
    filters: [ruleFilter, PATTERN_FILTER],
  });
}

function lostList() {
  const rows = dataList("lost", ([page, pattern, key, title, message]) => ({
    page,
    pattern,
    keys: [key],
    title: title ?? key,
    message,
  }));
  const columns = [
    {
      name: "title",
      label: "Video",
      text: (row) => row.title,
      cell: (row) => element("b", { dir: "auto" }, row.title),
    },
    PAGE_COLUMN,
    { name: "why", label: "Why", text: (row) => row.message, cell: (row) => sentence(row.message) },
    PATTERN_COLUMN,
    KEY_COLUMN,
  ];
  return new List({ id: "lost", noun: "video", rows, columns, filters: [PATTERN_FILTER] });
}
