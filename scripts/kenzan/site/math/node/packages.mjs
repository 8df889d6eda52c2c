// Which TeX is understood: all that MathJax reads in a browser by default, KaTeX's common names, and what a site adds.
import { load } from "./modules.mjs";

const USUAL = ["Base", "Ams", "AmsCd", "Bbox", "Boldsymbol", "Braket", "Bussproofs", "Cancel", "Cases",
  "Centernot", "Color", "ConfigMacros", "Enclose", "Extpfeil", "Html", "Mathtools", "Mhchem", "Newcommand", "TextMacros",
  "Unicode", "Upgreek", "Verb"];
const OPTIONAL = ["Begingroup", "Colortbl", "Empheq", "Gensymb", "Physics", "Textcomp", "Units"];
// Sites list these, but here they need no loading, or would hide an error.
const NEEDLESS = ["action", "amsmath", "amssymb", "amssymbols", "autoload", "bbm", "dsfont", "noerrors", "noundefined", "require",
  "setoptions", "tagformat"];
const FILES = new Map([...USUAL, ...OPTIONAL].map((name) => [name.toLowerCase(), name]));
const REQUIRE = /\\require\s*\{([^{}]*)\}/g;

const same = (names, tex) => names.split(" ").map((name) => [name, tex]);
const each = (pairs) => pairs.split(" ").map((pair) => pair.split("="));
export const MACROS = Object.fromEntries([
  ...same("bm", ["\\boldsymbol{#1}", 1]),
  ...same("bold", ["\\mathbf{#1}", 1]),
  ...same("mathbbm mathds", ["\\mathbb{#1}", 1]),
  ...same("shoveleft shoveright ensuremath", ["#1", 1]),
  ...same("require", ["", 1]),
  // Their tips and toggles need MathJax in the browser, so what they show at first is what is shown.
  ...same("mathtip texttip", ["#1", 2]),
  ...same("toggle", ["#1", 2, [undefined, undefined, "\\endtoggle"]]),
  ...same("R Reals reals", "\\mathbb{R}"),
  ...same("N natnums", "\\mathbb{N}"),
  ...same("C Complex cnums", "\\mathbb{C}"),
  ...each("Z=\\mathbb{Z} Q=\\mathbb{Q} argmax=\\operatorname*{arg\\,max} argmin=\\operatorname*{arg\\,min}"),
  ...each("plim=\\operatorname*{plim} infin=\\infty isin=\\in empty=\\emptyset exist=\\exists plusmn=\\pm sdot=\\cdot"),
  ...each("sub=\\subset sube=\\subseteq supe=\\supseteq bull=\\bullet alef=\\aleph"),
  ...each("larr=\\leftarrow rarr=\\rightarrow harr=\\leftrightarrow lrarr=\\leftrightarrow uarr=\\uparrow darr=\\downarrow"),
  ...each("Larr=\\Leftarrow lArr=\\Leftarrow Rarr=\\Rightarrow rArr=\\Rightarrow Harr=\\Leftrightarrow"),
  ...each("hArr=\\Leftrightarrow Lrarr=\\Leftrightarrow lrArr=\\Leftrightarrow Dagger=\\ddagger thetasym=\\vartheta"),
  ...each("degree={}^\\circ hdots=\\dots providecommand=\\newcommand gdef=\\def"),
  ...each("Alpha=A Beta=B Epsilon=E Zeta=Z Eta=H Iota=I Kappa=K Mu=M Nu=N Omicron=O Rho=P Tau=T Chi=X")
    .map(([name, letter]) => [name, `\\mathrm{${letter}}`]),
  // mhchem's own arrows need a font that is not installed.
  ...same("longrightleftharpoons longRightleftharpoons longLeftrightharpoons", "\\rightleftharpoons"),
  ...same("longleftrightarrows", "\\rightleftarrows"),
]);

const { DelimiterMap } = load("input/tex/TokenMap");
new DelimiterMap("katex-delimiters", load("input/tex/ParseMethods").default.delimiter, {
  "\\lang": "⟨",
  "\\rang": "⟩",
  "\\llbracket": "⟦",
  "\\rrbracket": "⟧",
});
load("input/tex/Configuration").Configuration.create("katex", {
  handler: { macro: ["katex-delimiters"], delimiter: ["katex-delimiters"] },
});

// A package's own meaning of a name comes before KaTeX's.
export function macrosFor(packages) {
  const { degree, ...others } = MACROS;
  return packages.includes("gensymb") ? others : MACROS;
}

// The names of the packages for TeX that may `\require` some, with each of them loaded.
export function packagesFor(tex) {
  const required = [...tex.matchAll(REQUIRE)].map(([, name]) => name.trim().replace("[tex]/", ""));
  const names = new Set([...USUAL, ...required].map((name) => name.toLowerCase()));
  NEEDLESS.forEach((name) => names.delete(name));
  for (const name of names) {
    if (!FILES.has(name)) throw Object.assign(new Error(name), { id: "UnknownPackage" });
    load(`input/tex/${name}/${FILES.get(name)}Configuration`).MhchemReplacements?.clear();
  }
  return [...names, "katex"];
}

export const optionalPackages = OPTIONAL.map((name) => name.toLowerCase());
