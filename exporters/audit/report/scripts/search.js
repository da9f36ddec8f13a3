// Finding rows by words, or by a URL as it was pasted from elsewhere.

const BEYOND_ASCII = /[^ -~]/;
// Unicode does not take these apart into a letter and an accent.
const PLAIN_LETTERS = {
  ...{ ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i" },
  ...{ ß: "ss", æ: "ae", œ: "oe", þ: "th" },
};
// A title may have been cut to fit a sitemap, at a word after this many characters.
const SHORTEST_CUT_TITLE = 50;

/** Text without case, accents, quotation marks and the differences between dashes. */
function folded(text) {
  let plain = readable(text);
  if (BEYOND_ASCII.test(plain)) {
    plain = plain
      .normalize("NFKD")
      .replace(/[\p{M}\p{Cf}\p{Pi}\p{Pf}„‚ʼ′]/gu, "")
      .replace(/\p{Pd}/gu, "-")
      .toLowerCase()
      .replace(/[łøđðħıßæœþ]/g, (letter) => PLAIN_LETTERS[letter]);
  }
  return plain.replace(/['"`]/g, "").replaceAll("%20", " ").toLowerCase();
}

/** What two spellings of one URL share: its place, and its parameters apart from that. */
function urlParts(text) {
  const full = text.startsWith("/") && !text.startsWith("//") ? settings.origin + text : text;
  try {
    const url = new URL(`https://${full.replace(/^(https?:)?\/\//i, "")}`);
    const path = folded(url.pathname).replace(/\/+$/, "");
    return { host: url.host.replace(/^www\./, ""), path, parameters: url.searchParams };
  } catch {
    return null;
  }
}

/** The pasted URL may have more parameters, such as tracking or a signature. */
function isSameUrl(pasted, url) {
  const own = urlParts(url);
  if (own?.host !== pasted.host || own.path !== pasted.path) return false;
  return [...own.parameters].every(([name, value]) =>
    pasted.parameters.getAll(name).includes(value),
  );
}

/** A hosted video's key is like `youtube:ID`, and every URL of that video holds the id. */
function holdsId(url, key) {
  const id = key.match(/^[\w-]+:(?!\d+\/|\/\/)(?:.*[/:])?(.+)/)?.[1];
  const at = id ? url.indexOf(id) : -1;
  return at > 0 && !/[a-z0-9]/i.test(url[at - 1] + (url[at + id.length] ?? ""));
}

const textOf = (row) =>
  (row.searchText ??= folded(
    [row.title, row.page, row.message, row.player, ...row.keys].join(" "),
  ));

function withUrl(rows, query) {
  const pasted = /^\S*\/\S*$/.test(query) && urlParts(query);
  if (!pasted) return [];
  const isElsewhere = pasted.host !== urlParts(settings.origin).host;
  return rows.filter(
    (row) =>
      (isElsewhere && row.keys.some((key) => holdsId(query, key))) ||
      (textOf(row).includes(pasted.path) &&
        [row.page, ...row.keys].some((url) => isSameUrl(pasted, url))),
  );
}

function withWords(rows, query) {
  const text = folded(query)
    .replace(/https?:\/\/(www\.)?/g, "")
    .replace(/\s+/g, " ");
  const words = text.split(" ").filter(Boolean);
  const mayBeCut = (row) =>
    text.length > SHORTEST_CUT_TITLE && row.title?.length >= SHORTEST_CUT_TITLE;
  return rows.filter(
    (row) =>
      words.every((word) => textOf(row).includes(word)) ||
      (mayBeCut(row) && text.startsWith(folded(row.title))),
  );
}

const wordsOf = (text) => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? ""} `;

/** How well a row matches. Whole words beat parts of words, and its title beats the rest. */
function score(row, phrase) {
  const title = (row.titleWords ??= wordsOf(folded(row.title ?? "")));
  const all = (row.allWords ??= wordsOf(textOf(row)));
  const words = phrase.trim().split(" ");
  const tests = [
    title === phrase,
    title.includes(phrase),
    words.every((word) => title.includes(` ${word} `)),
    all.includes(phrase),
    title.includes(phrase.trimEnd()),
    words.every((word) => all.includes(` ${word} `)),
    words.every((word) => title.includes(word)),
  ];
  return tests.includes(true) ? tests.length - tests.indexOf(true) : 0;
}

/** A whole URL finds its own rows. A path may also be the start of longer ones. */
function search(rows, typed, keepsOrder) {
  const query = typed.trim();
  if (!query) return rows;
  const exact = withUrl(rows, query);
  if (exact.length && !query.startsWith("/")) return exact;
  const found = new Set([...exact, ...withWords(rows, query)]);
  if (keepsOrder) return rows.filter((row) => found.has(row));
  const [phrase, isExact] = [wordsOf(folded(query)), new Set(exact)];
  return [...found]
    .map((row) => [isExact.has(row) ? 99 : score(row, phrase), row])
    .sort(([a], [b]) => b - a)
    .map(([, row]) => row);
}
