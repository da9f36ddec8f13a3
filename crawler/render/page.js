// Runs in each page before the page's own scripts.
(() => {
  // The page may replace these.
  const { Promise, Set, WeakSet } = window;
  const blobs = [];
  const createObjectURL = URL.createObjectURL;
  URL.createObjectURL = (object) => {
    blobs.push(createObjectURL(object));
    return blobs.at(-1);
  };

  // These do not pass through requests that vidmap could answer.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }
  window.open = () => null;

  // No media is fetched, and a player that learned of it would take itself off the page.
  const hush = (event) => event.target.closest?.("video") && event.stopImmediatePropagation();
  addEventListener("error", hush, true);
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    root.addEventListener("error", hush, true);
    return root;
  };
  HTMLMediaElement.prototype.play = async () => {};

  // The clock stands still while a script runs, so a loop that watches it would never end.
  let readings = 0;
  const creeping = (now) => () => now() + Math.floor(++readings / 1000);
  performance.now = creeping(performance.now.bind(performance));
  Date.now = creeping(Date.now);
  window.Date = new Proxy(Date, {
    construct: (date, given, type) =>
      Reflect.construct(date, given.length ? given : [date.now()], type),
  });

  const nextFrame = requestAnimationFrame.bind(window);
  const drawn = () => new Promise(nextFrame);

  function* elements(root = document) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }

  const seen = new WeakSet();
  const isNewPlayer = (element) => /^(video|iframe)$/.test(element.localName) && !seen.has(element);
  const hasNewPlayer = () => [...elements()].some(isNewPlayer);

  function snapshot() {
    const all = [...elements()];
    for (const element of all.filter(isNewPlayer)) seen.add(element);
    const videos = all.filter((element) => element.localName === "video");
    // Frameworks set only the property, and decoration is told by the attribute.
    for (const video of videos) if (video.muted) video.setAttribute("muted", "");
    const sources = videos.map((video) => video.src || video.querySelector("source")?.src);
    const root = document.documentElement;
    const shadowRoots = all.map((element) => element.shadowRoot).filter(Boolean);
    const start = root.cloneNode().outerHTML.replace(/<\/html>$/, "");
    return {
      url: location.href,
      html: `<!doctype html>${start}${root.getHTML({ shadowRoots })}</html>`.toWellFormed(),
      blobs: blobs.filter((blob) => sources.includes(blob)),
      bare_players: sources.filter((source) => !source).length,
    };
  }

  const hasMore = (box) => box.scrollTop + box.clientHeight < box.scrollHeight - 1;
  const scrolls = (box) =>
    box.clientHeight > 200 && hasMore(box) && /auto|scroll/.test(getComputedStyle(box).overflowY);

  // Moves the page and its scrolling panes down a screen, and tells whether any moved.
  function scroll() {
    const boxes = new Set([document.scrollingElement, ...[...elements()].filter(scrolls)]);
    let moved = false;
    for (const box of boxes) {
      if (!box) continue;
      const before = box.scrollTop;
      const screen = Math.min(box.clientHeight, innerHeight);
      box.scrollBy({ top: screen * 0.9, behavior: "instant" });
      moved ||= box.scrollTop > before;
    }
    return moved;
  }

  function shows(selector) {
    try {
      return [...elements()].some((element) => element.matches(selector));
    } catch (error) {
      return error.name === "SyntaxError" && "invalid";
    }
  }

  const value = { snapshot, scroll, drawn, hasNewPlayer, shows, elements };
  Object.defineProperty(window, "__vidmap", { value });
})();
