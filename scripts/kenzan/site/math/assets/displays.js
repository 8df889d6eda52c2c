// A display's buttons, and the arrow that says that it goes on past the edge.
function copyButton(display) {
  const button = make("button", { className: "kz-copy" }, words.copy);
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(display.dataset.tex);
    button.textContent = words.copied;
    setTimeout(() => (button.textContent = words.copy), 1500);
  });
  return button;
}

// A stop at every symbol would make a page too long for the keyboard, so one button lists a display's symbols.
function symbolsButton(links) {
  const button = make("button", { className: "kz-symbols" }, words.symbols);
  button.addEventListener("click", async () => {
    await show(button, links, { pinned: true });
    preview.focus({ preventScroll: true });
  });
  return button;
}

function addTools({ target }) {
  const display = target.closest(".kz-display");
  if (!display || display.querySelector(".kz-tools")) return;
  const definitions = [...display.querySelectorAll(".kz-symbol")].map(definitionOf).filter(Boolean);
  const links = [...new Map(definitions.map((link) => [link.href, link])).values()]; // one given may declare several
  const buttons = links.length ? [symbolsButton(links), copyButton(display)] : [copyButton(display)];
  display.append(make("span", { className: "kz-tools" }, ...buttons));
}
document.addEventListener("pointerover", addTools);
document.addEventListener("focusin", addTools);

function showCue(box) {
  box.parentElement.classList.toggle("kz-cut", box.scrollWidth - box.clientWidth - box.scrollLeft > 2);
}
const widths = new ResizeObserver((entries) => entries.forEach(({ target }) => showCue(target.closest(".kz-scroll"))));
document.addEventListener("scroll", ({ target }) => target.matches?.(".kz-scroll") && showCue(target), true);

function prepare() {
  for (const rows of document.querySelectorAll(".kz-scroll, .kz-rows")) widths.observe(rows);
  // Material puts each table in a scroll box that the keyboard cannot reach.
  for (const box of document.querySelectorAll(".md-typeset__scrollwrap")) box.tabIndex = 0;
}
document.documentElement.classList.add("kz-loaded");
prepare();
window.document$?.subscribe(prepare); // for each page under Material's instant navigation
