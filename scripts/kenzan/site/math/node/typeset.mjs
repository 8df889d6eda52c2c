// Typesets formulas for mathjax.py: one JSON request a line on stdin, one JSON reply a line on stdout.
// A reply depends on its request alone, so it can be cached by it. Runs in the folder that holds node_modules.
import { createInterface } from "node:readline";
import { Script, createContext } from "node:vm";
import { allowBreaks, keepShortPartsWhole } from "./breaks.mjs";
import { load } from "./modules.mjs";
import { optionalPackages } from "./packages.mjs";
import { plainText } from "./plain.mjs";
import { Reader } from "./read.mjs";

const { StyleJsonSheet } = load("util/StyleJson");

// MathJax's own guess of a Japanese character's width is 13% too wide.
const adaptor = load("adaptors/liteAdaptor").liteAdaptor({ cjkCharWidth: 0.884 });
load("handlers/html").RegisterHTMLHandler(adaptor);

class Output extends load("output/chtml").CHTML {
  processMath(wrapper, container) {
    super.processMath(wrapper, container);
    if (this.math.display) allowBreaks(adaptor, wrapper.childNodes[0]);
  }
}

const output = new Output({
  fontURL: "fonts",
  dynamicPrefix: "@mathjax/mathjax-newcm-font/js/chtml/dynamic",
  mtextInheritFont: false,
});
const page = load("mathjax").mathjax.document("", { OutputJax: output });
const reader = new Reader(page);
const serializer = new (load("core/MmlTree/SerializedMmlVisitor").SerializedMmlVisitor)();
serializer.quoteHTML = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.codePointAt(0)};`);

for (const kind of output.factory.getKinds()) output.wrapperUsage.add(kind);
const baseStyles = adaptor.textContent(output.styleSheet(page));
const loadedFonts = {};

function rulesFor(html) {
  const styles = output.font.updateStyles({});
  Object.assign(loadedFonts, output.font.updateDynamicStyles());
  for (const [name] of html.matchAll(/NCM-[A-Z0-9a-z-]+/g)) {
    for (const key of [`.${name}`, `@font-face /* ${name} */`]) if (key in loadedFonts) styles[key] = loadedFonts[key];
  }
  return new StyleJsonSheet(styles).getStyleRules().map((rule) => rule.replace(/\s+/g, " "));
}

// Drops what no style sheet reads, and the quotes that HTML does not need.
function lighten(tag) {
  return tag.replace(/ (?:texclass|overflow|data-[a-z-]+)="[^"]*"/g, "").replace(/="([\w-]+)"/g, "=$1");
}

// In half-width characters, between the places where a line may break.
function longestUnbroken(html) {
  const length = (part) => [...part.replace(/^[^>]*>|<[^>]*>/g, "").replace(/[\u3000-\u9fff]/g, "..")].length;
  return Math.max(...html.split("<mjx-break").map(length));
}

function typeset(request) {
  const item = reader.read(request);
  const mathml = serializer.visitTree(item.root).replace(/\n *| (?:xmlns|class|data-mjx-[a-z-]+)="[^"]*"/g, "");
  const text = plainText(item.root);
  if (!request.display) keepShortPartsWhole(item.root, text);
  output.font.clearCache();
  item.typeset(page);
  const container = item.typesetRoot;
  for (const child of adaptor.childNodes(container)) adaptor.setAttribute(child, "aria-hidden", "true");
  const visible = adaptor.outerHTML(container).replace(/<[^>]*>/g, lighten);
  const html = visible.replace(/(?=<\/mjx-container>$)/, () => `<mjx-assistive-mml>${mathml}</mjx-assistive-mml>`);
  return { html, text, unbroken: longestUnbroken(visible), rules: rulesFor(html) };
}

// A formula with an unknown command is still drawn, with the command in red, for the pages that may only warn.
function answer(request) {
  try {
    return request.styles ? { styles: baseStyles } : typeset(request);
  } catch (error) {
    if (error.id === "UnknownPackage") return { error: error.message, packages: optionalPackages };
    const canForgive = error.id === "UndefinedControlSequence" && !request.forgiving;
    return { ...(canForgive ? answer({ ...request, forgiving: true }) : {}), error: error.message };
  }
}

// Past the limit the process ends, since MathJax would be left half-way.
const limited = new Script("answer(request)");
const scope = createContext({ answer });
for await (const line of createInterface({ input: process.stdin })) {
  scope.request = JSON.parse(line);
  process.stdout.write(`${JSON.stringify(limited.runInContext(scope, { timeout: 1000 * process.argv[2] }))}\n`);
}
