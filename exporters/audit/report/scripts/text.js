// The report's data, and how its values are spelled for people.

const listCache = new Map();
const unzippedParts = new Map();

/** The text of an element that holds it zipped, in base64. */
function unzip({ textContent }) {
  const letters = atob(textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Calls `then` once every list can be read, which is at once unless some are long. */
function whenListsAreReady(then) {
  const zipped = [...document.querySelectorAll('script[data-list][type="text/plain"]')];
  if (!zipped.length) return then();
  Promise.all(zipped.map(async (part) => unzippedParts.set(part, await unzip(part)))).then(then);
}

/** The rows of one of the lists that the file holds. Each list is parsed when first needed. */
function dataList(name, rowOf = (row) => row) {
  if (!listCache.has(name)) {
    const parts = [...document.querySelectorAll(`script[data-list="${name}"]`)];
    const rows = parts.flatMap((part) => JSON.parse(unzippedParts.get(part) ?? part.textContent));
    listCache.set(name, rows.map(rowOf));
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
