// Building elements. The site's text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const badge = (kind, label) => element("span", { className: `badge ${kind}` }, label);
const muted = (...children) => element("span", { className: "muted" }, ...children);
const button = (label, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, label);

/** Text that runs in its own direction, whatever surrounds it. */
const isolated = (text) => element("bdi", {}, text);

function severityBadge({ rule, rank }) {
  return settings.rules[rule].unchecked
    ? badge("unchecked", "Not checked")
    : badge(SEVERITIES[rank], sentenceCase(SEVERITIES[rank]));
}

/** A URL's parts keep their order from left to right, even where they are in Hebrew or Arabic. */
function urlText(url) {
  const parts = readable(url).split(/([/?&=])/);
  return element(
    "bdi",
    { dir: "ltr" },
    ...parts.map((part) => (/[^ -~]/.test(part) ? isolated(part) : part)),
  );
}

function link(url) {
  return isWeb(url)
    ? element("a", { href: url, rel: "noreferrer" }, urlText(pathOf(url)))
    : isolated(url);
}

/** A finding's sentence, with the titles and URLs in it set apart. */
function sentence(message) {
  const parts = message.split(/("[^"]*"|https?:\/\/[^\s")]+)/);
  const shown = (part) => (isWeb(part) ? urlText(pathOf(part)) : isolated(part));
  return element("span", {}, ...parts.map((part, place) => (place % 2 ? shown(part) : part)));
}

/** Explains the technical terms of a rule. */
function termsOf({ terms }) {
  const explained = terms.flatMap(([term, meaning]) => [element("dfn", {}, term), `: ${meaning}. `]);
  return terms.length ? element("p", { className: "terms" }, ...explained) : "";
}
