// TeX to MathML.
import { applyMarks } from "./highlights.mjs";
import { load } from "./modules.mjs";
import { macrosFor, packagesFor } from "./packages.mjs";
import { plainText } from "./plain.mjs";

const { TeX } = load("input/tex");
load("input/tex/noundefined/NoUndefinedConfiguration");

const CHANGES_STATE = /\\(?:[gex]?def|let|(?:re)?new[a-z]+|Newextarrow|providecommand|Declare[A-Za-z]+|definecolor|mathtoolsset|label)(?![A-Za-z])/;
const SPECIAL_IN_TEXT = new Set(["MathModeOnly", "MathMacro", "Misplaced", "CantUseHash2"]);
const SAFE_LINK = /^(?:https?:|mailto:|[^:]*$)/i;
// The environments that hold a display's rows are gone by now, so these are inside a brace or a sentence.
const NESTED = /\\(begin|end)\s*\{(align|alignat|flalign|gather|multline|eqnarray|equation)\*?\}/g;
const INNER = { align: "aligned", alignat: "alignedat", flalign: "aligned", eqnarray: "darray" };

function nestable(tex) {
  return tex.replace(NESTED, (_, edge, name) => {
    const columns = name === "eqnarray" && edge === "begin" ? "{rcl}" : "";
    return `\\${edge}{${INNER[name] ?? "gathered"}}${columns}`;
  });
}

// The TeX source only adds weight, and a formula that is shown twice must not repeat an anchor.
function tidy(node) {
  if (!node.attributes) return;
  for (const name of ["data-latex", "data-latex-item", "id"]) node.attributes.unset(name);
  if (!SAFE_LINK.test(node.attributes.getExplicit("href") ?? "")) node.attributes.unset("href");
}

export class Reader {
  #page;
  #kept = null;

  constructor(page) {
    this.#page = page;
  }

  // `marked` is `tex` with marks. They are left out where they would change what the formula says.
  read({ marked, ...request }) {
    const item = this.#leniently(request);
    if (!marked) return item;
    try {
      const other = this.#leniently({ ...request, tex: marked });
      return plainText(other.root) === plainText(item.root) ? other : item;
    } catch {
      return item;
    }
  }

  // Text such as `\text{max_iter}` is set letter by letter if it cannot be read as LaTeX, as MathJax 3 sets it.
  #leniently(request) {
    try {
      return this.#compile(request);
    } catch (error) {
      if (!SPECIAL_IN_TEXT.has(error.id)) throw error;
      return this.#compile({ ...request, literal: true });
    }
  }

  #compile({ preamble, tex, display, literal, forgiving }) {
    const packages = packagesFor(preamble + tex).filter((name) => !(literal && name === "textmacros"));
    if (forgiving) packages.push("noundefined");
    const key = JSON.stringify([preamble, packages]);
    const input = this.#kept?.key === key ? this.#kept.input : this.#input(preamble, packages);
    this.#kept = null; // an error leaves the parser half-way
    const item = new this.#page.options.MathItem(nestable(tex), input, display);
    item.start.node = this.#page.adaptor.body(this.#page.document);
    item.setMetrics(16, 8, 1_000_000, 1);
    item.compile(this.#page);
    if (!CHANGES_STATE.test(tex)) this.#kept = { key, input };
    if (applyMarks(item.root)) item.root.setInheritedAttributes({}, display, 0, false);
    item.root.walkTree(tidy);
    return item;
  }

  #input(preamble, packages) {
    const input = new TeX({
      packages: [...packages, "kenzan"],
      macros: macrosFor(packages),
      environments: { darray: ["\\begin{array}", "\\end{array}"] },
      maxBuffer: 200_000,
      formatError: (_, error) => { throw error; },
    });
    input.setAdaptor(this.#page.adaptor);
    input.setMmlFactory(this.#page.mmlFactory);
    new this.#page.options.MathItem(preamble, input, false).compile(this.#page);
    return input;
  }
}
