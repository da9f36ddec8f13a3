// The report's data, and how its values are spelled for people.

const listCache = new Map();

/** The rows of one of the lists that the file holds. Each list is parsed when first needed. */
function dataList(name, rowOf = (row) => row) {
  if (!listCache.has(name)) {
    const parts = [...document.querySelectorAll(`script[data-list="${name}"]`)];
    listCache.set(name, parts.flatMap((part) => JSON.parse(part.textContent)).map(rowOf));
  }
  return listCache.get(name);
}

const [settings] = dataList("settings");
const SEVERITIES = ["error", "warning", "note"];

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentenceCase = (name) => name.replace(/[-_]/g, " ").replace(/^./, (c) => c.toUpperCase());
const isWeb = (url) => /^https?:\/\//.test(url ?? "");
const pathOf = (url) =>
  url.startsWith(`${settings.origin}/`) ? url.slice(settings.origin.length) : url;

/** Writes percent-encoded letters as letters. Invisible characters stay encoded. */
function readable(text) {
  if (!text.includes("%")) return text;
  return text.replace(/(%[89a-f][0-9a-f])+/gi, (encoded) => {
    try {
      return decodeURIComponent(encoded).replace(/[\p{C}\p{Z}]/gu, encodeURIComponent);
    } catch {
      return encoded;
    }
  });
}

function clock(seconds) {
  if (!seconds) return "";
  return new Date(seconds * 1000)
    .toISOString()
    .slice(11, 19)
    .replace(/^(00:)?0?/, "");
}

function spelled(value) {
  if (value === undefined || value === null) return "";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return number(value);
  if (Array.isArray(value)) return value.map(spelled).join(", ");
  return typeof value === "object" ? Object.values(value).map(spelled).join(" ") : value;
}
