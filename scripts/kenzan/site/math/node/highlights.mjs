// `{\kenzanmark{class}{TeX}}` gives a part of a formula a class, and leaves its spacing and scripts as they were.
import { load } from "./modules.mjs";

const { CommandMap } = load("input/tex/TokenMap");
const SCRIPTED = new Set(["msub", "msup", "msubsup"]);

function mark(parser, name) {
  const label = parser.GetArgument(name);
  let node = parser.ParseArg(name);
  if (node.isInferred) node = parser.create("node", "mrow", node.childNodes);
  node.setProperty("kenzan", label);
  parser.Push(node);
}

new CommandMap("kenzan", { kenzanmark: mark });
load("input/tex/Configuration").Configuration.create("kenzan", { handler: { macro: ["kenzan"] } });

// The braces around a mark are there for `\frac12` and `\hat x`. Elsewhere they would turn a sign into a letter.
function withoutBraces(node) {
  const group = node.parent.isInferred && node.parent.childNodes.length === 1 && node.parent.parent;
  if (group?.kind === "TeXAtom" && !group.texClass) group.parent.replaceChild(node, group);
}

export function applyMarks(root) {
  const marked = [];
  root.walkTree((node) => node.getProperty?.("kenzan") && marked.push(node));
  for (const node of marked) {
    withoutBraces(node);
    const label = node.getProperty("kenzan");
    // A symbol is marked by its first letter, and takes its scripts along.
    const isBase = SCRIPTED.has(node.parent.kind) && node.parent.childNodes[0] === node;
    (isBase && label.startsWith("kz-symbol") ? node.parent : node).attributes.set("class", label);
  }
  return marked.length > 0;
}
