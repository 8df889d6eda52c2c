// Where the page and the keyboard stand after a link is followed, and after Back.
const HEADER = 64; // px that the theme's bar may cover

// A row that continues a chain is read from the chain's left side, so that is kept in view if there is room.
function showChain() {
  const row = targetOf(location);
  const first = row?.dataset.from && document.getElementById(row.dataset.from);
  if (!first) return;
  const [top, bottom] = [first.getBoundingClientRect().top, row.getBoundingClientRect().bottom];
  if (top < HEADER && bottom - top < innerHeight - 2 * HEADER) scrollBy(0, top - HEADER);
}

// The link's number among the page's links is kept with the history entry. A panel is closed by then: its mark stands in.
const stops = () => [...document.querySelectorAll(".md-content :is(a, .kz-mark, .kz-scroll):not(:is(.kz-card, .kz-preview) *)")];

function stopFor(link) {
  const origin = preview.contains(link) ? opener : link;
  const card = origin?.closest(".kz-card");
  if (card) return document.querySelector(`.kz-mark[popovertarget="${card.id}"]`);
  return origin?.matches("a") ? origin : origin?.closest(".kz-display")?.querySelector(".kz-scroll");
}

function restoreFocus() {
  stops()[history.state?.kenzanStop]?.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href]");
  const index = link ? stops().indexOf(stopFor(link)) : -1;
  if (index >= 0) history.replaceState({ ...history.state, kenzanStop: index }, "");
}, true);

// On a phone Material holds the page still while the search is open, and then puts it back where it was.
document.addEventListener("click", ({ target }) => {
  const result = target.closest("a.md-search-result__link");
  if (result?.pathname !== location.pathname || !result.hash) return;
  setTimeout(() => targetOf(result)?.scrollIntoView(), 500);
});

addEventListener("hashchange", () => (history.state?.kenzanStop === undefined ? showChain() : restoreFocus()));
addEventListener("pageshow", ({ persisted }) => {
  const { type } = performance.getEntriesByType("navigation")[0];
  if (persisted || type === "back_forward") restoreFocus();
  else if (type === "navigate") showChain();
});
