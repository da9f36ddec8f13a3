"use strict";
// The site's text only ever enters the page as text nodes, never as markup.

const PAGE_SIZE = 50;
const PRINTED_ROWS = 500;
const STATUSES = {
  "held-back": "Not indexable",
  unchecked: "Not checked",
  indexable: "Indexable",
  "left-out": "Left out",
};
const LISTINGS = {
  gone: "Gone",
  different: "Differs",
  unlisted: "Unlisted",
  unchecked: "Not checked",
  elsewhere: "On another page",
  right: "Listed",
};

const byId = (id) => document.getElementById(id);
const { origin, rules } = JSON.parse(byId("settings").textContent);
const packedDetails = document.querySelectorAll("script.details");
const unpackedDetails = [];
const videos = [...document.querySelectorAll("script.rows")].flatMap((script, batch) =>
  JSON.parse(script.textContent).map((row, place) => videoOf(row, batch, place)),
);
const view = { matches: videos, start: 0, size: PAGE_SIZE, column: "", direction: 1 };
const opened = new Set();

function videoOf([title, page, key, status, listing, duration, broken], batch, place) {
  const count = (severity) => broken.filter((id) => rules[id].severity === severity).length;
  const [errors, warnings] = [count("error"), count("warning")];
  const weight = errors * 1e4 + warnings * 100 + broken.length;
  return { title, page, key, status, listing, duration, broken, errors, warnings, weight, batch, place };
}

// Details are gzipped in batches, so that a large report opens without reading them.
async function detailsOf({ batch, place }) {
  unpackedDetails[batch] ??= (() => {
    const bytes = Uint8Array.from(atob(packedDetails[batch].textContent), (c) => c.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  })();
  return (await unpackedDetails[batch])[place];
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const badge = (kind, label) => element("span", { className: `badge ${kind}` }, label);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isWeb = (url) => /^https?:\/\//.test(url ?? "");
const wantsThumbnails = () => byId("thumbnails").checked;

function link(url) {
  const label = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  return isWeb(url) ? element("a", { href: url, rel: "noreferrer" }, label) : label;
}

function thumbnail({ thumbnail_loc: src }) {
  return wantsThumbnails() && isWeb(src) ? element("img", { src, alt: "" }) : "";
}

function clock(seconds) {
  if (!seconds) return "";
  return new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^(00:)?0?/, "");
}

function spelled(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(spelled).join(", ");
  return typeof value === "object" ? Object.values(value).map(spelled).join(" ") : String(value);
}

function tally(video) {
  const notes = video.broken.length - video.errors - video.warnings;
  const counts = [[video.errors, "error"], [video.warnings, "warning"]].filter(([count]) => count);
  if (counts.length) return counts.map(([count, severity]) => badge(severity, counted(count, severity)));
  return notes ? [element("span", { className: "muted" }, counted(notes, "note"))] : [];
}

function rowOf(video) {
  const title = element("button", { type: "button", className: "link title" }, video.title || video.key);
  const cells = [
    [title],
    [link(video.page)],
    [badge(video.status, STATUSES[video.status])],
    [video.listing && badge(video.listing, LISTINGS[video.listing])],
    [clock(video.duration)],
    tally(video),
  ];
  const row = element("tr", { className: "video" }, ...cells.map((cell) => element("td", {}, ...cell)));
  const detail = element("tr", { className: "detail" });
  const show = async () => {
    title.setAttribute("aria-expanded", opened.has(video));
    if (!opened.has(video)) return detail.remove();
    detail.replaceChildren(element("td", { colSpan: cells.length }, panelOf(await detailsOf(video))));
    if (opened.has(video)) row.after(detail);
  };
  title.onclick = () => {
    if (!opened.delete(video)) opened.add(video);
    show();
  };
  show();
  if (wantsThumbnails()) detailsOf(video).then(([details]) => title.prepend(thumbnail(details)));
  return row;
}

function panelOf([details, findings]) {
  const heading = (text) => element("h3", {}, text);
  const fields = Object.entries(details.sources).flatMap(([name, source]) => {
    const value = details[name];
    if (value === undefined) return [];
    const shown = name.endsWith("_loc") ? link(value) : spelled(value);
    return [element("dt", {}, name), element("dd", {}, shown, element("small", {}, source))];
  });
  const explained = details.status !== "indexable";
  const facts = element(
    "div", {},
    thumbnail(details),
    explained && heading(`${STATUSES[details.status]}: ${details.reason.replaceAll("-", " ")}`),
    explained && details.detail && element("p", {}, details.detail),
    heading("Fields and their sources"),
    element("dl", { className: "fields" }, ...fields),
    heading("Found in"),
    element("p", {}, details.found_in.join(", ")),
    findings.length && heading("Findings"),
    ...findings.map(findingOf),
  );
  const markup = details.markup && element("div", {}, heading("VideoObject to paste"), ...snippetOf(details));
  return element("div", { className: "columns" }, facts, markup);
}

function findingOf([id, message]) {
  const rule = rules[id];
  const label = rule.unchecked ? badge("unchecked", "not checked") : badge(rule.severity, rule.severity);
  return element("p", {}, label, `${message} `, element("span", { className: "muted" }, rule.fix));
}

function snippetOf({ markup, markup_lacks: lacks }) {
  const json = JSON.stringify(markup, null, 2).replaceAll("<", "\\u003c");
  const code = element("pre", {}, `\x3cscript type="application/ld+json">\n${json}\n\x3c/script>`);
  const copy = element("button", { type: "button", className: "copy" }, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent);
    copy.textContent = "Copied";
  };
  const advice = lacks.length && element("p", {}, `Add ${lacks.join(" and ")}, which Google requires and the page does not give.`);
  return [advice, code, copy];
}

function render() {
  const { matches, start, size } = view;
  const shown = matches.slice(start, start + size);
  const number = (value) => value.toLocaleString("en");
  byId("rows").replaceChildren(...shown.map(rowOf));
  byId("shown").textContent = shown.length
    ? `${number(start + 1)}–${number(start + shown.length)} of ${counted(matches.length, "video")}`
    : "No videos match.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + size >= matches.length;
}

// Searching ignores case and accents.
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function readable(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

const has = (video, field, value) => (field === "rule" ? video.broken.includes(value) : video[field] === value);

function search() {
  // A video's key is its URL without the scheme.
  const words = folded(readable(byId("search").value)).replace(/https?:\/\//g, "").split(/\s+/).filter(Boolean);
  const [field, wanted] = byId("filter").value.split(":");
  const hasWord = (video, word) =>
    (video.text ??= folded(`${video.title} ${readable(video.page)} ${video.key}`)).includes(word);
  const passes = (video) => !field || has(video, field, wanted);
  view.matches = videos.filter((video) => passes(video) && words.every((word) => hasWord(video, word)));
  view.start = 0;
  render();
}

function sortBy(column) {
  const firstDirection = column === "weight" ? -1 : 1;
  view.direction = view.column === column ? -view.direction : firstDirection;
  view.column = column;
  const order = Object.keys({ status: STATUSES, listing: LISTINGS }[column] ?? {});
  const rank = (value) => (order.length ? order.indexOf(value) : value);
  const isText = column === "title" || column === "page";
  const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => rank(a) - rank(b);
  videos.sort((a, b) => view.direction * compare(a[column], b[column]));
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = view.direction > 0 ? "ascending" : "descending";
    button.parentElement.ariaSort = button.dataset.sort === column ? direction : null;
  }
  search();
}

function addFilters(label, field, names) {
  const options = Object.entries(names)
    .filter(([value]) => videos.some((video) => has(video, field, value)))
    .map(([value, name]) => new Option(name, `${field}:${value}`));
  if (options.length) byId("filter").append(element("optgroup", { label }, ...options));
}

function turn(pages) {
  view.start += pages * view.size;
  render();
  byId("videos").scrollIntoView();
}

addFilters("Status", "status", STATUSES);
addFilters("Sitemap", "listing", LISTINGS);
addFilters("Finding", "rule", Object.fromEntries(Object.entries(rules).map(([id, rule]) => [id, rule.title])));
byId("search").oninput = byId("filter").onchange = search;
byId("thumbnails").checked = false;
byId("thumbnails").onchange = render;
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
for (const button of document.querySelectorAll("[data-sort]")) {
  button.onclick = () => sortBy(button.dataset.sort);
}
for (const button of document.querySelectorAll("[data-rule]")) {
  button.hidden = !videos.some((video) => has(video, "rule", button.dataset.rule));
  button.onclick = () => {
    byId("search").value = "";
    byId("filter").value = `rule:${button.dataset.rule}`;
    search();
    byId("filter").focus({ preventScroll: true });
    byId("videos").scrollIntoView();
  };
}
for (const anchor of document.querySelectorAll(".fixes a")) {
  anchor.onclick = () => byId(anchor.hash.slice(1)).toggleAttribute("open", true);
}

// Paper cannot unfold or turn pages.
addEventListener("beforeprint", () => {
  const folds = document.querySelectorAll("details:not([open])");
  const { start } = view;
  folds.forEach((fold) => (fold.open = true));
  Object.assign(view, { start: 0, size: PRINTED_ROWS });
  render();
  const restore = () => {
    folds.forEach((fold) => (fold.open = false));
    Object.assign(view, { start, size: PAGE_SIZE });
    render();
  };
  addEventListener("afterprint", restore, { once: true });
});

sortBy("weight");
