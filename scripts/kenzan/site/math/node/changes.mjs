// Highlights the symbols of one side of a step that the other side does not have.
const POSITIONAL = new Set(["mfrac", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mroot"]);
const LARGEST = 1000; // symbols a side; matching takes cubic time at worst
const isGlue = (symbol) => symbol.node.kind === "mo" && !symbol.node.attributes.get("largeop");

// A symbol that moves into a denominator, or gains an exponent, has changed: its place is part of its key.
function symbols(node, place = "") {
  if (!node) return [];
  if (node.isToken) return /[^\s\u2061-\u2064]/.test(node.getText()) ? [{ node, key: place + node.getText() }] : [];
  return node.childNodes.flatMap((child, index) => {
    const isPlaced = POSITIONAL.has(node.kind) && (index > 0 || (child?.kind === "mi" && node.kind !== "mfrac"));
    return symbols(child, isPlaced ? `${node.kind}${index} ` : place);
  });
}

function longestRun(ours, theirs) {
  let best = { at: 0, other: 0, size: 0 };
  let previous = [];
  ours.forEach((symbol, at) => {
    previous = theirs.map(({ key }, other) => (key === symbol.key ? (previous[other - 1] ?? 0) + 1 : 0));
    previous.forEach((size, other) => {
      const found = { at: at - size + 1, other: other - size + 1, size };
      if (size > best.size) best = found;
    });
  });
  return best;
}

function sharedEnds(ours, theirs) {
  const prefix = (a, b) => a.slice(0, [...a, {}].findIndex(({ key }, index) => !key || key !== b[index]?.key));
  const front = prefix(ours, theirs);
  return [...front, ...prefix(ours.slice(front.length).reverse(), theirs.slice(front.length).reverse())];
}

// Runs are matched in order. Away from the ends, one symbol, or brackets and signs alone, is a coincidence.
function shared(ours, theirs) {
  const { at, other, size } = longestRun(ours, theirs);
  const run = ours.slice(at, at + size);
  if (size < 2 || run.every(isGlue)) return sharedEnds(ours, theirs);
  const before = shared(ours.slice(0, at), theirs.slice(0, other));
  return [...before, ...run, ...shared(ours.slice(at + size), theirs.slice(other + size))];
}

function paint(node, kept) {
  const inside = symbols(node);
  if (!inside.length) return;
  if (!node.isInferred && node.kind !== "math" && inside.every((symbol) => !kept.has(symbol.node))) {
    node.attributes.set("class", "kz-changed");
  } else if (!node.isToken) {
    node.childNodes.forEach((child) => paint(child, kept));
  }
}

export function highlightChanges(root, other) {
  const [ours, theirs] = [symbols(root), symbols(other)];
  if (Math.max(ours.length, theirs.length) > LARGEST) return;
  paint(root, new Set(shared(ours, theirs).map((symbol) => symbol.node)));
}
