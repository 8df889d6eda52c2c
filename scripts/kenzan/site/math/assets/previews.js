// A reference shows the row that it names, and a symbol shows its definition, without leaving the place.
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const targetOf = (link, page = document) => page.getElementById(decodeURIComponent(link.hash.slice(1)));

const HOVER_DELAY = 400; // ms; a pointer crosses many symbols on its way
const preview = make("div", { className: "kz-preview md-typeset", id: "kz-preview", popover: "manual", tabIndex: -1 });
preview.setAttribute("role", "dialog");
preview.setAttribute("aria-label", words.preview);
const pages = new Map();
let opener = null; // what the preview is about
let isPinned = false; // by a tap or a click: it then stays until the next one
let hoverTimer = 0;
let lastPointer = "mouse";

async function download(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function pageOf(link) {
  if (link.pathname === location.pathname) return document;
  if (!pages.has(link.pathname)) pages.set(link.pathname, download(link.pathname));
  try {
    return await pages.get(link.pathname);
  } catch (error) {
    pages.delete(link.pathname);
    throw error;
  }
}

function copyOf(node) {
  const copy = node.cloneNode(true);
  for (const symbol of copy.querySelectorAll(".kz-symbol")) symbol.removeAttribute("class");
  return copy;
}
const line = (nodes) => make("div", { className: "kz-formula" }, ...[...nodes].map(copyOf));

// A row that is a part of a longer formula comes with its result, or else with all the rows that it needs.
function linesOf(target) {
  if (!target.matches(".kz-row")) return [line(target.children)];
  const result = target.nextElementSibling;
  if (result?.matches(".kz-result")) return [line(result.querySelectorAll("mjx-container"))];
  const rows = [...target.ownerDocument.querySelectorAll(".kz-row")];
  const index = (id) => rows.indexOf(id ? target.ownerDocument.getElementById(id) : target);
  const printed = rows.slice(index(target.dataset.from), index(target.dataset.to) + 1);
  return printed.map((row) => line(row.querySelectorAll(".kz-cell > *")));
}

// A row that is not derived must not pass for one that is.
function caveatsOf(target) {
  const marks = target.querySelectorAll(".kz-mark:not(.kz-proved, .kz-numeric, .kz-definition)");
  const after = target.nextElementSibling;
  const supposing = [after, after?.matches(".kz-result") && after.nextElementSibling].find((next) => next?.matches?.(".kz-supposing"));
  const badges = new Map([...marks].map((mark) => [mark.title, mark.className.replace("kz-mark", "kz-badge")]));
  const shown = [...badges].map(([label, className]) => make("span", { className }, label));
  return supposing ? [make("span", {}, ...copyOf(supposing).childNodes), ...shown] : shown;
}

async function entry(link, retry) {
  const label = link.id.startsWith("kz-s-") ? words.goToDefinition : words.goToRow;
  const go = make("a", { href: link.href }, label);
  try {
    const target = targetOf(link, await pageOf(link));
    return make("div", {}, make("div", {}, ...linesOf(target)), make("footer", {}, ...caveatsOf(target), go));
  } catch {
    const again = make("button", { onclick: retry }, words.retry);
    return make("div", {}, words.unavailable, make("footer", {}, again, go));
  }
}

function placeBeside(box) {
  const room = { above: box.top - 14, below: innerHeight - box.bottom - 14 };
  Object.assign(preview.style, { left: "0", maxHeight: `${Math.max(room.above, room.below)}px` });
  const left = Math.min(box.left - 24, document.documentElement.clientWidth - preview.offsetWidth - 8);
  const isBelow = preview.offsetHeight <= room.below || room.below >= room.above;
  const top = isBelow ? box.bottom + 6 : box.top - preview.offsetHeight - 6;
  Object.assign(preview.style, { left: `${scrollX + Math.max(8, left)}px`, top: `${scrollY + top}px` });
}

async function show(element, links, { pinned = false } = {}) {
  opener?.removeAttribute("aria-describedby");
  [opener, isPinned] = [element, pinned];
  const retry = () => show(element, links, { pinned: true });
  const entries = await Promise.all(links.map((link) => entry(link, retry)));
  if (opener !== element) return;
  preview.replaceChildren(...entries);
  // Inside an open panel, a click on the preview does not close the panel.
  (element.closest(".kz-card") ?? document.body).append(preview);
  preview.showPopover();
  element.setAttribute("aria-describedby", preview.id);
  placeBeside(element.getBoundingClientRect());
}

function hide() {
  opener?.removeAttribute("aria-describedby");
  [opener, isPinned] = [null, false];
  preview.remove();
}

const definitionOf = (symbol) => document.getElementById(symbol.classList[1]);
const subjectOf = (target) => target.closest("a.kz-ref") ?? target.closest(".kz-symbol");
const linksOf = (subject) => [subject.matches("a") ? subject : definitionOf(subject)].filter(Boolean);

document.addEventListener("pointerover", ({ target, pointerType }) => {
  clearTimeout(hoverTimer);
  if (pointerType === "touch" || isPinned || preview.contains(target)) return;
  const subject = subjectOf(target);
  if (subject === opener) return;
  if (subject?.matches("a")) show(subject, [subject]);
  else hoverTimer = setTimeout(() => (subject && linksOf(subject).length ? show(subject, linksOf(subject)) : hide()), HOVER_DELAY);
});

document.addEventListener("pointerdown", ({ pointerType }) => (lastPointer = pointerType), true);

document.addEventListener("focusin", ({ target }) => {
  if (preview.contains(target) || target === opener) return;
  if (target.matches("a.kz-ref:focus-visible")) show(target, [target]);
  else if (target.matches(":focus-visible")) hide();
});

// A finger cannot hover, so its first tap on a reference previews it. Material would follow the link if it saw the tap.
document.addEventListener("click", (event) => {
  const subject = subjectOf(event.target);
  const isTap = lastPointer === "touch" && event.detail > 0;
  const previews = subject && !preview.contains(subject) && (subject.matches("a") ? isTap && subject !== opener : true);
  if (previews && linksOf(subject).length) {
    event.preventDefault();
    event.stopPropagation();
    clearTimeout(hoverTimer);
    show(subject, linksOf(subject), { pinned: true });
  } else if (event.target.closest("a") || !preview.contains(event.target)) {
    const closed = opener;
    setTimeout(() => opener === closed && hide()); // a link that is removed in mid-click is not followed
  }
}, true);

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !preview.isConnected) return;
  event.preventDefault(); // a panel underneath stays open
  const back = preview.contains(document.activeElement) && opener;
  if (back) back.focus();
  hide();
});
