"""Read a letter with the scripts that belong to it, and the ways to take those scripts apart."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from kenzan.core.template import SLOT
from kenzan.syntax.tokens import Token, Tokens, descend, rewritten, spell, split, text_at, walk

MARKS = {r"\cdot": "*", r"\star": r"\star", r"\dagger": r"\dagger", r"\circ": r"\circ"}
TRANSPOSES = {r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\text{T}"}
# What parts a subscript without being arithmetic: `x_{i,j}`, `\mu_{t|s}`, `x_{1:n}`, `z_{\setminus i}`.
SEPARATORS = {",", ";", ":", "<", ">", r"\le", r"\ge", r"\ne", r"\mid", r"\to", r"\setminus", r"\backslash", r"\neg"}
INCREMENT = r"\Delta"
ENCLOSING = ("( )", "[ ]")
MARGINS = {"+", ".", r"\cdot", r"\bullet"}  # at either end of a subscript, a place that has been summed over
ACCENTED = re.compile(r"\\(?:bar|hat|tilde|check)\{(.+)\}")
COMMAND_BEFORE_SLOT = re.compile(rf"\\[a-z]+(?={SLOT})")
LETTER = r"\\[a-zA-Z]+|[a-zA-Z]"
# People often type these labels without `\mathrm`.
LABELS = {
    *("min", "max", "new", "old", "obs", "mis", "out", "opt", "est", "avg", "eff", "ref", "sum", "tot", "err"),
    *("prev", "next", "cur", "best", "final"),
    *("init", "true", "test", "train", "pred", "post", "prior", "mean", "null", "emp", "ML", "MLE", "MAP", "LS", "OLS"),
}


@dataclass(slots=True, unsafe_hash=True)  # only `read_name` changes one, while it makes it
class Name:
    """A letter and the scripts that belong to it. A power among them is handed back in `rest`."""

    token: Token
    subscript: tuple[Token, ...] = ()
    superscript: Tokens = ()  # a label, such as (1) or *
    primes: int = 0
    rest: Tokens = ()
    base: str = field(init=False)  # the letter

    def __post_init__(self) -> None:
        self.base = self.token.text if self.token.kind == "name" else rf"\mathrm{{{self.token.text}}}"

    @property
    def counter(self) -> Tokens:
        """What the brackets of `x^{(t)}` hold."""
        return self.superscript[0].inside if self.superscript and self.superscript[0].text in ENCLOSING else ()

    def text(self, subscript: str | None = None, superscript: str | None = None) -> str:
        """With other scripts in place of its own, where they are given."""
        if not (self.subscript or self.superscript or self.primes or subscript or superscript):
            return self.base
        if subscript is None and self.subscript:
            subscript = spell(self.subscript)
        if superscript is None and self.superscript:
            superscript = MARKS.get(mark := spell(self.superscript), mark)
        above, below = f"^{{{superscript}}}" if superscript else "", f"_{{{subscript}}}" if subscript else ""
        return self.base + "'" * self.primes + above + below

    def tokens(self) -> list[Token]:
        """What reads back as this name."""
        scripts = {"^": self.superscript, "_": self.subscript}
        written = [self.token.instead(text, "sign", part) for text, part in scripts.items() if part]
        return [self.token, *[self.token.instead("'")] * self.primes, *written]

    def template(self, count: int) -> str:
        return self.text(",".join(SLOT * count))


def is_name(token: Token) -> bool:
    return token.kind == "name" or (token.kind == "text" and bool(re.fullmatch(r"[A-Za-z][\w.-]*", token.text, re.A)))


def is_word(token: Token) -> bool:
    return token.kind == "text" or token.text.startswith(r"\mathrm")


def read_name(tokens: Tokens, at: int, iterated: Container[str] = ()) -> tuple[Name, int]:
    """`iterated` has what the page shows to be part of a name: with `x^{(t)}` the script of `x^{(t+1)}` is no power.

    It may also hold a letter with its label, such as `w^S`, and the Δ of `\\Delta x`.
    """
    name, at = Name(tokens[at]), at + 1
    if name.base == INCREMENT and INCREMENT in iterated and at < len(tokens) and tokens[at].kind == "name":
        name, at = Name(replace(name.token, text=f"{INCREMENT} {tokens[at].text}", end=tokens[at].end)), at + 1
    while at < len(tokens) and (token := tokens[at]).text in ("_", "^", "'"):
        if token.text == "_" and token.parts and not name.subscript:
            name.subscript = token.inside
        elif token.text == "'" and not name.rest:
            name.primes += 1
        elif token.text == "^" and token.parts and not name.superscript and _is_label(name, token.inside, iterated):
            name.superscript = token.inside
        elif token.text == "^" and not name.rest and not name.subscript and text_at(tokens, at + 1) == "_":
            name.rest = (token,)
        else:
            break
        at += 1
    return name, at


def whole_name(tokens: Tokens, iterated: Container[str] = ()) -> Name | None:
    if not tokens or not is_name(tokens[0]):
        return None
    name, end = read_name(tokens, 0, iterated)
    return name if end == len(tokens) and not name.rest else None


def _is_label(name: Name, script: Tokens, iterated: Container[str]) -> bool:
    if spell(script) in TRANSPOSES or name.base in ("e", r"\mathrm{e}"):
        return False
    if len(script) != 1 or f"{name.base}^{spell(script)}" in iterated:
        return len(script) == 1 or spell(script) in LABELS
    (token,) = script
    if token.text in ENCLOSING:
        simple = len(token.inside) == 1 and token.inside[0].kind in ("name", "number", "text")
        return simple or spell(token.inside) in LABELS or name.base in iterated
    return token.text in MARKS or token.kind == "text" or bool(re.fullmatch(r"\\mathrm\{([A-Z]|\w\w+)\}", token.text))


def underived(name: Name) -> tuple[Name, int]:
    """The name without the marks that may stand for derivatives, and how many they would stand for."""
    if not (name.primes or name.superscript or "dot" in name.base):
        return name, 0
    order = spell(name.counter)
    plain, count = replace(name, primes=0), name.primes
    if order.isdigit():
        plain, count = replace(plain, superscript=()), count + int(order)
    if dotted := re.fullmatch(r"\\(d+)ot\{(.*)\}", name.base):
        plain, count = replace(plain, token=replace(name.token, text=dotted[2])), count + len(dotted[1])
    return plain, count


def names_in(tokens: Tokens, iterated: Container[str] = ()) -> Iterator[Name]:
    """Every name at any depth, also those in another's scripts."""
    return (name for part in descend(tokens) for name, _, _ in placed_names(part, iterated))


def placed_names(tokens: Tokens, iterated: Container[str] = ()) -> Iterator[tuple[Name, int, int]]:
    """The names outside brackets and scripts, each with where it begins and ends."""
    for at, token in enumerate(tokens):
        if token.kind in ("name", "text") and is_name(token):
            name, end = read_name(tokens, at, iterated)
            yield name, at, end


def is_label(script: Tokens) -> bool:
    """Whether a script is a word or a mark, which no letter can enter."""
    if len(script) == 1 and not script[0].parts:
        return is_word(script[0]) or script[0].kind not in ("name", "number")
    if not script or spell(script) in LABELS:
        return True
    tokens = [*walk(script)]
    kinds = ("name",) if any(map(is_word, tokens)) else ("name", "number")
    return not any(token.kind in kinds and not is_word(token) for token in tokens)


def script_letters(name: Name) -> frozenset[str]:
    """The names that a reader may take to vary in the scripts."""
    if not (name.subscript or name.superscript):
        return frozenset()
    pieces = [*split(name.subscript, *SEPARATORS), name.counter]
    found = [each for piece in pieces if not is_label(piece) for each in names_in(piece)]
    return frozenset(each.text() for each in found if not is_word(each.token))


def named_after(name: Name) -> frozenset[str]:
    """The x of `\\sigma_x` and of `\\Delta x`."""
    _, increment, letter = name.base.partition(f"{INCREMENT} ")
    return frozenset([letter]) if increment else script_letters(name)


def accented_letters(name: Name) -> frozenset[str]:
    """The letters under a wide accent, as in `\\widehat{f(x_i)}`, which is one token."""
    accented = ACCENTED.fullmatch(name.base)
    if not accented:
        return frozenset()
    inside = re.sub(r"\\mathrm\{\w*\}|\\(boldsymbol|mathcal)", "", accented[1])
    return frozenset() if re.fullmatch(rf"\{{?({LETTER})\}}?", inside) else frozenset(re.findall(LETTER, inside))


class Cut(NamedTuple):
    """A script, with a slot for each index that has been cut out of it."""

    text: str
    indices: tuple[Tokens, ...] = ()


@lru_cache(maxsize=4096)  # every question about a name asks for them again
def cuts(subscript: tuple[Token, ...]) -> list[Cut]:
    """The ways to read a subscript as indices, the likeliest first: `ij` is two, `2k` and `n+1` are one."""
    if len(subscript) == 1 and subscript[0].text in ENCLOSING:
        return [Cut(subscript[0].text.replace(" ", cut.text), cut.indices) for cut in cuts(subscript[0].inside)]
    pieces = split(subscript, *SEPARATORS)
    if len(pieces) > 1:
        signs = [token.text for token in subscript if token.text in SEPARATORS]
        return _joined(pieces, signs)
    if spell(subscript) in LABELS:
        return []
    singles = _singles(subscript)
    if len(singles) < 2:
        return _joined(pieces, [])
    apart = _joined(singles, [","] * len(singles))
    is_multiple = subscript[0].kind == "number" and subscript[0].text not in ("0", "1")
    return _joined(pieces, []) + apart if is_multiple else apart


def index_lists(subscript: Tokens) -> list[list[Tokens]]:
    """The readings of a subscript that holds nothing but indices."""
    return [list(cut.indices) for cut in cuts(tuple(subscript)) if set(cut.text) <= {SLOT, ","}]


def _singles(subscript: Tokens) -> list[list[Token]]:
    """Each digit, and each letter with its own scripts; nothing if there is arithmetic among them."""
    found: list[list[Token]] = []
    for token in subscript:
        if token.text.isdigit():
            found += [[token.instead(digit, token.kind)] for digit in token.text]
        elif is_name(token):
            found.append([token])
        elif found and token.text in ("_", "'"):
            found[-1].append(token)
        else:
            return []
    return found


def _joined(pieces: list[list[Token]], signs: list[str]) -> list[Cut]:
    found = [_cut_piece(piece) for piece in pieces]
    indices = tuple(index for cut in found for index in cut.indices)
    text = "".join(sign + cut.text for sign, cut in zip(["", *signs], found, strict=False))
    return [Cut(COMMAND_BEFORE_SLOT.sub(lambda command: f"{command[0]} ", text), indices)] if indices else []


def _cut_piece(piece: Tokens) -> Cut:
    """Arithmetic is one index. Among words and marks, as in `\\mathrm{pa}_k` and `\\cdot j`, each letter is one."""
    if is_label(piece):
        return Cut(spell(piece))
    has_words = any(map(is_word, walk(piece)))
    if not has_words and MARGINS.isdisjoint((piece[0].text, piece[-1].text)):
        return Cut(SLOT, (piece,))
    slotted = rewritten(piece, lambda token: token.instead(SLOT, token.kind) if _is_index(token) else token)
    return Cut(spell(slotted), tuple([token] for token in walk(piece) if _is_index(token)))


def _is_index(token: Token) -> bool:
    return token.kind in ("name", "number") and not is_word(token)
