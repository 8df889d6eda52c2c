// A formula as one line of ordinary text, for titles, the table of contents and search results.
const table = (plain, small) => new Map([...plain].map((character, index) => [character, [...small][index]]));
const ABOVE = table("0123456789+−()n⊤′∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵀ′*");
const BELOW = table("0123456789+−()ijkmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₘₙₚₜₓ");
const ACCENTS = table("^~¯―˙→", "\u0302\u0303\u0304\u0304\u0307\u20d7");

const bracket = (text) => (/^[\p{L}\p{N}]+$|^.$/u.test(text) ? text : `(${text})`);

function script(text, small, sign) {
  const characters = [...text].map((character) => small.get(character));
  return characters.every(Boolean) ? characters.join("") : sign + (text.length > 1 ? `(${text})` : text);
}

const below = ([base, sub]) => base + script(sub, BELOW, "");
const above = ([base, sup]) => base + script(sup, ABOVE, "^");
const both = ([base, sub, sup]) => above([below([base, sub]), sup]);
const FORMS = {
  msub: below,
  munder: below,
  msup: above,
  mover: ([base, over]) => (ACCENTS.has(over) ? base + ACCENTS.get(over) : above([base, over])),
  msubsup: both,
  munderover: both,
  mfrac: (parts) => parts.map(bracket).join("/"),
  msqrt: ([body]) => `√${bracket(body)}`,
  mroot: ([body, index]) => `${script(index, ABOVE, "")}√${bracket(body)}`,
  mtable: (rows) => rows.join("; "),
  mtr: (cells) => cells.join(" "),
  mphantom: () => "",
};

export function plainText(node) {
  if (!node) return "";
  if (node.isToken) return node.getText().replace(/[\u2061-\u2064]/g, "");
  const parts = node.childNodes.map(plainText);
  return FORMS[node.kind]?.(parts) ?? parts.join("");
}
