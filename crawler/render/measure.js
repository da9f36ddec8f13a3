// Finds and measures a page's players. It is run once the page has loaded, after page.js.
window.__vidmapPlayers = (() => {
  const { elements } = __vidmap;
  const PLAYER_PART = /poster|thumb|preview|control|(?<!dis)play|spinner|vjs|plyr|\bjw|mejs/i;
  const LOADING_SCREEN = /load|splash|spinner/i;
  const MOST_PLAYERS = 200;
  const FRAME_LEVELS = 3;
  // A band that is flatter than any film is a folded box, not a frame.
  const WIDEST = 3;

  const parentOf = (element) =>
    element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;
  // The element and all its ancestors, across shadow roots.
  const lineOf = (element) => (element ? [element, ...lineOf(parentOf(element))] : []);
  const players = () =>
    [...elements()]
      .filter((element) => /^(video|iframe|embed|object)$/.test(element.localName))
      .slice(0, MOST_PLAYERS);

  function nameOf(element) {
    const [firstClass] = element.classList;
    const mark = element.id ? `#${element.id}` : firstClass ? `.${firstClass}` : "";
    return (element.localName + mark).slice(0, 60).toWellFormed();
  }

  // Neither iframes nor media are loaded, so this does what their loading would have done.
  function prepare() {
    for (const element of players()) {
      if (element.localName === "iframe" && element.src) element.dispatchEvent(new Event("load"));
      if (element.localName === "video") assumeWidescreen(element);
    }
  }

  // Where only its file would give a video a size, the file is taken to be 640 by 360.
  function assumeWidescreen(video) {
    const hasDefaultSize = video.offsetWidth === 300 && video.offsetHeight === 150;
    if (hasDefaultSize && !video.hasAttribute("width")) {
      // A width in the page's style sheets wins over this attribute.
      video.width = Math.min(640, parentOf(video).clientWidth || innerWidth);
    }
    if (getComputedStyle(video).aspectRatio === "auto") video.style.aspectRatio = "auto 16 / 9";
  }

  function settle() {
    for (const animation of document.getAnimations()) {
      if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
    // Hit testing passes over elements that ignore the pointer, although they can be seen.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { pointer-events: auto !important }");
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }

  function scrollBack() {
    for (const element of elements()) {
      if (element.scrollTop) element.scrollTo({ top: 0, behavior: "instant" });
    }
  }

  function isFilled(element) {
    const { backgroundColor, backdropFilter } = getComputedStyle(element);
    const alpha = backgroundColor.match(/(?:rgba.*,|\/)\s*([\d.]+)\)/);
    return !alpha || Number(alpha[1]) >= 0.3 || blurs(backdropFilter);
  }

  const blurs = (filter) => Number(filter?.match(/blur\(([\d.]+)px/)?.[1]) >= 2;

  const hasPicture = (element) =>
    /^(img|iframe|canvas|video)$/.test(element.localName) ||
    getComputedStyle(element).backgroundImage.includes("url(");

  const isShown = (element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

  // A player's own poster and controls lie on top of it too, but are no larger than it is.
  function covers(element, player, box) {
    if (!isShown(element)) return false;
    const area = box.width * box.height;
    const line = lineOf(element);
    const wrapper = lineOf(player).find((one) => line.includes(one));
    const { width, height } = element.getBoundingClientRect();
    if (element.matches(":modal")) return true;
    if (width * height > 1.5 * area) return isFilled(element) || hasPicture(element);
    if (element.matches("button, [role=button]")) return false;
    const names = line.slice(0, line.indexOf(wrapper)).map((one) => `${one.id} ${one.classList}`);
    return isFilled(element) && !hasPicture(element) && !PLAYER_PART.test(names.join(" "));
  }

  // Why a player in view cannot be seen, judged at nine points. It is "" if most of it can.
  function obstruction(player, box, screen) {
    const line = lineOf(player);
    const reasons = [];
    for (const across of [0.2, 0.5, 0.8]) {
      for (const down of [0.2, 0.5, 0.8]) {
        const [x, y] = [box.x + across * box.width, box.y + down * box.height];
        if (x < 0 || y < 0 || x >= screen.width || y >= screen.height) continue;
        const stack = player.getRootNode().elementsFromPoint(x, y);
        const depth = stack.indexOf(player);
        const above = depth < 0 ? stack : stack.slice(0, depth);
        const cover = above.find((one) => !line.includes(one) && covers(one, player, box));
        const isClipped = depth < 0 && !line.some((one) => one.inert);
        if (cover) reasons.push(`covered by ${nameOf(cover)}`);
        else reasons.push(isClipped ? "cut off by its container" : "");
      }
    }
    const found = reasons.filter(Boolean);
    return found.length > reasons.length / 2 ? found[0] : "";
  }

  function whyHidden(player, box, screen) {
    if (!isShown(player)) {
      const hiders = lineOf(player).filter(
        (one) => !isShown(one) && getComputedStyle(one).display !== "contents",
      );
      return `hidden by the style of ${nameOf(hiders.at(-1) ?? player)}`;
    }
    const blurred = lineOf(player).find((one) => blurs(getComputedStyle(one).filter));
    if (blurred) return `blurred by the style of ${nameOf(blurred)}`;
    return box.width < 2 || box.height < 2 ? "without a size" : obstruction(player, box, screen);
  }

  // Some libraries make the element taller than their frame, and show only a band of it.
  function boxOf(player) {
    const box = player.getBoundingClientRect();
    for (const wrapper of lineOf(player).slice(1, 1 + FRAME_LEVELS)) {
      const { top, bottom, height } = wrapper.getBoundingClientRect();
      const isFrame = /hidden|clip/.test(getComputedStyle(wrapper).overflowY);
      const isSpanned = top >= box.top - 1 && bottom <= box.bottom + 1;
      if (isFrame && isSpanned && height > box.width / WIDEST) {
        return new DOMRect(box.x, top, box.width, height);
      }
    }
    return box;
  }

  function urlOf(player) {
    // lazysizes navigates an iframe without setting its `src`.
    const lazy = player.matches(".lazyloading, .lazyloaded") && player.dataset.src;
    if (lazy) return Object.assign(document.createElement("a"), { href: lazy }).href;
    return player.src || player.data || player.querySelector("source")?.src || "";
  }

  function measure() {
    scrollBack();
    settle();
    // A page with no viewport tag is laid out wider than the screen, and shown zoomed out.
    const isQuirky = document.compatMode === "BackCompat";
    const width = (isQuirky ? document.body : document.documentElement).clientWidth;
    const screen = { x: 0, y: 0, width, height: Math.round((width * outerHeight) / outerWidth) };
    const found = players().map((player) => {
      const box = boxOf(player);
      const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
      const url = urlOf(player);
      return {
        tag: player.localName,
        url: url.slice(0, 4096),
        fullscreen: player.hasAttribute("allowfullscreen") || /fullscreen/.test(player.allow),
        box: { x, y, width, height },
        hidden: whyHidden(player, box, screen),
      };
    });
    const loading = !isShown(document.body) || found.some((one) => LOADING_SCREEN.test(one.hidden));
    return { viewport: screen, players: found, loading };
  }

  function outline(box) {
    const mark = document.documentElement.appendChild(document.createElement("div"));
    mark.style.cssText = `all: initial; position: absolute; box-sizing: border-box;
      left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px;
      border: ${Math.round(innerWidth / 70)}px solid #e6007e; background: #e6007e22`;
    // A popover is drawn above everything else, dialogs included.
    mark.popover = "manual";
    mark.showPopover();
  }

  return { prepare, measure, outline };
})();
