// Builds each list when it is first shown, follows the URL, and prepares the page for paper.

// A list that the reader has not opened prints only its first rows.
const PRINTED_IF_CLOSED = 10;
const BUILDERS = {
  videos: videoList,
  google: googleList,
  added: videoChangeList,
  lost: videoChangeList,
  other_changes: videoChangeList,
  new: changeList,
  fixed: changeList,
  "first-seen": changeList,
};
const holders = [...document.querySelectorAll(".list")].map((list) => list.closest("[id]"));
const isFold = (holder) => holder instanceof HTMLDetailsElement;
const listIn = ({ id }) => lists.get(id) ?? (BUILDERS[id] ?? ruleList)(id);

function showView() {
  const target = byId(view.read().anchor);
  for (const holder of holders) {
    if (isFold(holder) && (holder === target || Object.keys(view.of(holder.id)).length))
      holder.open = true;
    if (lists.has(holder.id)) listIn(holder).restore();
    else if (!isFold(holder) || holder.open) listIn(holder);
  }
  const opened = target?.querySelector(".linked .opener");
  if (opened) {
    opened.closest("tr").scrollIntoView();
    opened.focus({ preventScroll: true });
  } else if (target) {
    target.scrollIntoView();
    const start = target.querySelector("summary, h2") ?? target;
    if (!start.matches("summary")) start.tabIndex = -1;
    start.focus({ preventScroll: true });
  }
}

function followLink(event) {
  const anchor = event.target.closest('a[href^="#"]');
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const hash = view.following(anchor.hash);
  if (hash !== location.hash) history.pushState(null, "", hash);
  showView();
}

function prepareForPaper() {
  const closed = new Set(document.querySelectorAll("details:not([open])"));
  for (const holder of holders)
    listIn(holder).show(0, closed.has(holder) ? PRINTED_IF_CLOSED : PRINTED_ROWS);
  closed.forEach((fold) => (fold.open = true));
  const restore = () => {
    closed.forEach((fold) => (fold.open = false));
    lists.forEach((list) => list.update());
  };
  addEventListener("afterprint", restore, { once: true });
}

for (const screens of document.querySelectorAll("button.screens")) {
  screens.onclick = () => {
    const dialog = byId("enlarged");
    dialog.lastElementChild.replaceChildren(...screens.cloneNode(true).children);
    dialog.showModal();
  };
}

whenListsAreReady(() => {
  for (const fold of holders.filter(isFold)) {
    fold.addEventListener("toggle", () => fold.open && listIn(fold));
    fold.querySelector("summary").addEventListener("click", () => {
      if (!fold.open) view.save(fold.id, listIn(fold).state);
    });
  }
  addEventListener("click", followLink);
  addEventListener("hashchange", () => showView());
  addEventListener("beforeprint", prepareForPaper);
  showView();
});
