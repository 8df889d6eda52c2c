// Where a formula may break. A long display is put in nested boxes, and on a narrow screen a box that does not fit
// wraps: at relations first, then at operators, between factors, and last inside brackets.
import { load } from "./modules.mjs";

const { OP, BIN, REL, OPEN, CLOSE, PUNCT } = load("core/MmlTree/MmlNode").TEXCLASS;
const FITS = 12; // ems that have room on any phone
const SLIGHT = 1.5; // ems, such as those of `dx`, that are not worth a line
const SHORT = 14; // characters
const APPLIED = "\u2061";

const core = (node) => (["msub", "msup", "msubsup"].includes(node.kind) ? core(node.childNodes[0]) : node);
const classOf = (node) => (node.isEmbellished ? node.coreMO() : core(node)).texClass;
const textOf = (node) => (core(node).isToken ? core(node).getText() : "");
const isFenced = (node) => core(node).getProperty("open") !== undefined;

// Between two factors one of which stands out, but never between a function and its argument.
function partsFactors({ node: before }, { node }) {
  if ([OP, BIN, REL, OPEN].includes(classOf(before)) || textOf(before) === APPLIED) return false;
  if ([BIN, REL, CLOSE, PUNCT].includes(classOf(node)) || node.kind === "mspace") return false;
  const ends = isFenced(before) || [CLOSE, PUNCT].includes(classOf(before)) || ["mfrac", "mspace"].includes(before.kind);
  const starts = classOf(node) === OP || node.kind === "mfrac" || (isFenced(node) && before.kind === "msup");
  return ends || starts;
}

const follows = ({ node }) => ![BIN, REL, OPEN].includes(classOf(node));
const isSign = (kind) => (before, piece) => classOf(piece.node) === kind && follows(before);
const outside = (rule) => (before, piece) => piece.depth === 0 && rule(before, piece);
const RULES = [
  outside((before, piece) => isSign(REL)(before, piece) || (before.node.kind === "mspace" && before.width >= 1)),
  outside(isSign(BIN)),
  outside(partsFactors),
  isSign(BIN),
  partsFactors,
];

function pieces(row) {
  let depth = 0;
  return row.childNodes.filter((wrapper) => wrapper.dom?.[0]).map((wrapper) => {
    const { node } = wrapper;
    const { L, w, R, rscale } = wrapper.getOuterBBox();
    const piece = { wrapper, node, depth, width: (L + w + R) * rscale };
    if (!isFenced(node)) depth = Math.max(0, depth + (classOf(node) === OPEN) - (classOf(node) === CLOSE));
    return piece;
  });
}

const widthOf = (run) => run.reduce((sum, { width }) => sum + width, 0);

function cut(run, rule) {
  const parts = [[]];
  run.forEach((piece, index) => {
    const isWorthIt = widthOf(parts.at(-1)) > 0 && widthOf(run.slice(index)) > SLIGHT;
    if (isWorthIt && rule(run[index - 1], piece)) parts.push([]);
    parts.at(-1).push(piece);
  });
  return parts;
}

function box(adaptor, name, run) {
  const made = adaptor.node(name);
  adaptor.insert(made, run[0].wrapper.dom[0]);
  for (const { wrapper } of run) adaptor.append(made, wrapper.dom[0]);
}

function group(adaptor, run) {
  const isLong = widthOf(run) > FITS;
  const parts = isLong && RULES.map((rule) => cut(run, rule)).find((found) => found.length > 1);
  box(adaptor, parts ? "kz-wrap" : "kz-keep", run);
  if (parts) parts.forEach((part) => group(adaptor, part));
  else if (isLong) run.filter(({ node }) => node.getProperty("kenzan")).forEach(({ wrapper }) => allowBreaks(adaptor, wrapper));
}

// `row` is the wrapper of a row of nodes that has been drawn.
export function allowBreaks(adaptor, row) {
  if (row.node.isToken || !row.node.kind.endsWith("row") || isFenced(row.node)) return;
  if (row.getOuterBBox().w > FITS) group(adaptor, pieces(row));
}

function forbidBreak(node) {
  const breakable = node.isEmbellished ? node.coreMO() : node;
  if (["mo", "mspace"].includes(breakable.kind)) breakable.attributes.set("linebreak", "nobreak");
}

// MathJax would break inline math before any sign: in `x = 1`, in `(-x)`, and inside short brackets.
export function keepShortPartsWhole(root, text) {
  const nodes = root.childNodes[0].childNodes;
  if (text.length <= SHORT) return nodes.forEach(forbidBreak);
  const opened = [];
  nodes.forEach((node, index) => {
    if (opened.at(-1) === index - 1) forbidBreak(node);
    if (isFenced(node)) return;
    if (classOf(node) === OPEN) opened.push(index);
    const start = classOf(node) === CLOSE ? opened.pop() : undefined;
    if (index - start <= SHORT / 2) nodes.slice(start, index).forEach(forbidBreak);
  });
}
