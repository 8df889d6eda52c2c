// Stands in for Material's search worker. Japanese has no spaces between words, and an index of guessed words misses
// compounds such as 変数変換; looking for the typed text itself misses nothing.
const [SETUP, READY, QUERY, RESULT] = [0, 1, 2, 3];
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const CONTEXT = 40; // characters shown before the first hit
let sections = [];

const plain = (html) =>
  html.replace(/<\/?(?:code|su[bp])>/g, "").replace(/<[^>]*>/g, " ").replace(/&(?:lt|gt|amp);/g, (name) => ENTITIES[name]);
const escapeHtml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
// Only letters and digits count, and the point in a number: pasted math has lost its brackets and bars, and 11.10 is not 1.110.
const fold = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").normalize("NFC").replace(/(?!(?<=\d)\.\d)[^\p{L}\p{N}]/gu, "");
const NUMBER = /^(?:式|eq(?:uation)?)?([a-z]?\d[\d.]*[a-z]?)$/;

// What was typed, or its letters with anything between them, so that t分布 finds "t 分布".
function pattern(typed) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const loose = (word) => [...fold(word)].map(literal).join("[^\\p{L}\\p{N}]*");
  return new RegExp(`(${[...typed.map(literal), ...typed.map(loose)].join("|")})`, "iu");
}

function highlight(text, hits) {
  return text.split(hits).map((part, index) => (index % 2 ? `<mark>${escapeHtml(part)}</mark>` : escapeHtml(part))).join("");
}

function show(section, score, terms, hits) {
  const start = Math.max(0, section.text.search(hits) - CONTEXT);
  const excerpt = (start ? "…" : "") + section.text.slice(start, start + 4 * CONTEXT);
  return {
    location: section.location,
    title: highlight(section.title, hits),
    text: highlight(excerpt, hits),
    score,
    terms: Object.fromEntries(terms.map((term) => [term, true])),
  };
}

// A number that is asked for by itself puts its own row first, and no other.
function score(section, terms) {
  if (section.location.includes("#eq-") && !section.text) {
    const [asked, own] = [terms.join(""), section.foldedTitle].map((text) => text.match(NUMBER)?.[1]);
    return asked && asked === own ? 1000 : 0;
  }
  const counts = terms.map((term) => 10 * section.foldedTitle.includes(term) + section.foldedText.split(term).length - 1);
  return counts.every(Boolean) ? section.boost * counts.reduce((sum, count) => sum + count) : 0;
}

// Material wants the hits grouped by page, best first, each group with its page's own entry.
function search(query) {
  const typed = query.split(/\s+/).filter(fold);
  const [terms, hits] = [typed.map(fold), pattern(typed)];
  const pages = new Map();
  const scored = terms.length ? sections.map((section) => [section, score(section, terms)]) : [];
  for (const [section, points] of scored.filter(([, points]) => points).sort((a, b) => b[1] - a[1])) {
    if (!pages.has(section.page)) pages.set(section.page, []);
    pages.get(section.page).push(show(section, points, terms, hits));
  }
  for (const [page, group] of pages) {
    const top = sections.find((section) => section.location === page);
    if (top && !group.some((hit) => hit.location === page)) group.push(show(top, 0, terms, hits));
  }
  return [...pages.values()];
}

function read({ location, title, text, tags = [], boost = 1 }) {
  [title, text] = [plain(title), plain(text).replace(/\s+/g, " ")];
  const page = location.split("#")[0];
  return { location, page, title, text, boost, foldedTitle: fold(title + tags.join()), foldedText: fold(text) };
}

self.addEventListener("message", ({ data: { type, data } }) => {
  if (type === SETUP) {
    sections = data.docs.map(read);
    self.postMessage({ type: READY });
  } else if (type === QUERY) {
    self.postMessage({ type: RESULT, data: { items: search(data), suggest: [] } });
  }
});
