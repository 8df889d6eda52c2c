// Panels open without a script. Where scripts run, their contents wait as text until they are asked for.
function unpack(card) {
  const packed = card?.querySelector(":scope > noscript");
  if (packed) packed.outerHTML = packed.innerHTML;
}

// On a phone a panel rises from the bottom, and the page moves so that the panel's row stays above it.
function uncover(card) {
  const row = document.querySelector(`.kz-mark[popovertarget="${card.id}"]`).closest(".kz-row").getBoundingClientRect();
  const sheet = card.getBoundingClientRect();
  if (row.bottom > sheet.top && row.top < sheet.bottom) scrollBy(0, row.bottom - sheet.top + 8);
}

document.addEventListener("beforetoggle", ({ target }) => target.matches(".kz-card") && unpack(target), true);
document.addEventListener("toggle", ({ target, newState }) => {
  if (!target.matches(".kz-card") || newState !== "open") return;
  uncover(target);
  for (const box of target.querySelectorAll(".kz-formula, .kz-change")) if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
}, true);
document.addEventListener("click", ({ target }) => target.closest(".kz-card a")?.closest(".kz-card").hidePopover());
unpack(document.querySelector(".kz-card:popover-open"));
