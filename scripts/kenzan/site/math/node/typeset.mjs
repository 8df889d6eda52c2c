// Typesets formulas for mathjax.py: one JSON request a line on stdin, one JSON reply a line on stdout.
// A reply depends on its request alone, so it can be cached by it. Runs in the folder that holds node_modules.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Script, createContext } from "node:vm";
import { highlightChanges } from "./changes.mjs";
import { plainText } from "./plain.mjs";

const require = createRequire(join(process.cwd(), "package.json"));
const load = (name) => require(`@mathjax/src/js/${name}.js`);
const { mathjax } = load("mathjax");
const { TeX } = load("input/tex");
const { StyleJsonSheet } = load("util/StyleJson");

// Left out on purpose: `noundefined` and `noerrors` hide typos; `html` and `require` let TeX write markup or load code.
const PACKAGES = ["Base", "Ams", "AmsCd", "Bbox", "Boldsymbol", "Braket", "Cancel", "Cases", "Centernot", "Color",
  "Enclose", "ConfigMacros", "Mathtools", "Newcommand", "TextMacros", "Upgreek"];
const MACROS = { bm: ["\\boldsymbol{#1}", 1], mathbbm: ["\\mathbb{#1}", 1], mathds: ["\\mathbb{#1}", 1] };
const CHANGES_STATE = /\\(?:[gex]?def|let|(?:re)?new[a-z]+|Declare[A-Za-z]+|definecolor|mathtoolsset|label)(?![A-Za-z])/;
// The TeX source only adds weight, and `\mmlToken` must not make links or anchors.
const DROPPED = ["data-latex", "data-latex-item", "href", "id"];

for (const name of PACKAGES) load(`input/tex/${name.toLowerCase()}/${name}Configuration`);
mathjax.asyncLoad = require;
mathjax.asyncIsSynchronous = true;

// MathJax's own guess of a Japanese character's width is 13% too wide.
const adaptor = load("adaptors/liteAdaptor").liteAdaptor({ cjkCharWidth: 0.884 });
load("handlers/html").RegisterHTMLHandler(adaptor);
const output = new (load("output/chtml").CHTML)({
  fontURL: "fonts",
  dynamicPrefix: "@mathjax/mathjax-newcm-font/js/chtml/dynamic",
  mtextInheritFont: false,
});
const page = mathjax.document("", { OutputJax: output });
const serializer = new (load("core/MmlTree/SerializedMmlVisitor").SerializedMmlVisitor)();
serializer.quoteHTML = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.codePointAt(0)};`);

for (const kind of output.factory.getKinds()) output.wrapperUsage.add(kind);
const baseStyles = adaptor.textContent(output.styleSheet(page));
const loadedFonts = {};
let reader = null;

function compile(preamble, tex, display) {
  if (reader?.preamble !== preamble) {
    reader = null;
    const input = new TeX({
      packages: PACKAGES.map((name) => name.toLowerCase()),
      macros: MACROS,
      maxBuffer: 200_000,
      formatError: (_, error) => { throw error; },
    });
    input.setAdaptor(adaptor);
    input.setMmlFactory(page.mmlFactory);
    new page.options.MathItem(preamble, input, false).compile(page);
    reader = { preamble, input };
  }
  const item = new page.options.MathItem(tex, reader.input, display);
  if (CHANGES_STATE.test(tex)) reader = null;
  item.start.node = adaptor.body(page.document);
  item.setMetrics(16, 8, 1_000_000, 1);
  item.compile(page);
  item.root.walkTree((node) => DROPPED.forEach((name) => node.attributes?.unset(name)));
  return item;
}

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

function typeset({ preamble, tex, display, against }) {
  const item = compile(preamble, tex, display);
  const mathml = serializer.visitTree(item.root).replace(/\n *| (?:xmlns|data-mjx-[a-z-]+)="[^"]*"/g, "");
  const text = plainText(item.root);
  if (against) highlightChanges(item.root, compile(preamble, against, display).root);
  output.font.clearCache();
  item.typeset(page);
  const container = item.typesetRoot;
  for (const child of adaptor.childNodes(container)) adaptor.setAttribute(child, "aria-hidden", "true");
  const visible = adaptor.outerHTML(container).replace(/<[^>]*>/g, lighten);
  const html = visible.replace(/(?=<\/mjx-container>$)/, () => `<mjx-assistive-mml>${mathml}</mjx-assistive-mml>`);
  return { html, text, unbroken: longestUnbroken(visible), rules: rulesFor(html) };
}

function answer(request) {
  try {
    return request.styles ? { styles: baseStyles } : typeset(request);
  } catch (error) {
    reader = null;
    return { error: error.message };
  }
}

// Past the limit the process ends, since MathJax would be left half-way.
const limited = new Script("answer(request)");
const scope = createContext({ answer });
for await (const line of createInterface({ input: process.stdin })) {
  scope.request = JSON.parse(line);
  process.stdout.write(`${JSON.stringify(limited.runInContext(scope, { timeout: 1000 * process.argv[2] }))}\n`);
}
