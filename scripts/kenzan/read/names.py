"""Read a name with its labels and indices: `w_0` is one variable, `x_i` an element of a family."""

import re
from dataclasses import dataclass, replace

from kenzan.read.tokens import Token, Tokens, descend, spell, split
from kenzan.scope import Scope

MARKS = {r"\cdot": "*", r"\star": r"\star", r"\dagger": r"\dagger", r"\circ": r"\circ"}
TRANSPOSES = {r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\text{T}"}
INDEXED_OPERATORS = {r"\sum", r"\prod", r"\lim"}


@dataclass(frozen=True)
class Name:
    """A letter and the scripts that belong to it. A power among them is handed back in `rest`."""

    token: Token
    subscript: Tokens = ()
    superscript: Tokens = ()  # a label, such as (1) or *
    primes: int = 0
    rest: Tokens = ()

    @property
    def base(self) -> str:
        return self.token.text if self.token.kind == "name" else rf"\mathrm{{{self.token.text}}}"

    def text(self, subscript: str | None = None, superscript: str | None = None) -> str:
        if not (self.subscript or self.superscript or subscript or superscript):
            return self.base + "'" * self.primes
        below = spell(self.subscript) if subscript is None else subscript
        above = MARKS.get(mark := spell(self.superscript), mark) if superscript is None else superscript
        return self.base + "'" * self.primes + (f"^{{{above}}}" if above else "") + (f"_{{{below}}}" if below else "")

    def template(self, count: int) -> str:
        return self.text(",".join("#" * count))


def is_name(token: Token) -> bool:
    return token.kind == "name" or (token.kind == "text" and bool(re.fullmatch(r"[A-Za-z][\w.-]*", token.text, re.A)))


def read_name(tokens: Tokens, at: int) -> tuple[Name, int]:
    name, at = Name(tokens[at]), at + 1
    while at < len(tokens):
        token = tokens[at]
        if token.text == "_" and token.parts and not name.subscript:
            name = replace(name, subscript=token.inside)
        elif token.text == "'" and not name.rest:
            name = replace(name, primes=name.primes + 1)
        elif token.text == "^" and token.parts and not name.superscript and _is_label(name, token.inside):
            name = replace(name, superscript=token.inside)
        elif token.text == "^" and not name.rest and not name.subscript and _next_is(tokens, at, "_"):
            name = replace(name, rest=(token,))
        else:
            break
        at += 1
    return name, at


def whole_name(tokens: Tokens) -> Name | None:
    if not tokens or not is_name(tokens[0]):
        return None
    name, end = read_name(tokens, 0)
    return name if end == len(tokens) and not name.rest else None


def _next_is(tokens: Tokens, at: int, text: str) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1].text == text


def _is_label(name: Name, script: Tokens) -> bool:
    if len(script) != 1 or spell(script) in TRANSPOSES or name.base in ("e", r"\mathrm{e}"):
        return False
    (token,) = script
    if token.text == "( )":
        return len(token.inside) == 1 and token.inside[0].kind in ("name", "number", "text")
    return token.text in MARKS or token.kind == "text" or bool(re.fullmatch(r"\\mathrm\{\w\w+\}", token.text))


def index_lists(subscript: Tokens) -> list[list[Tokens]]:
    """The ways to read a subscript as indices, the likeliest first: `ij` is two, `2k` and `n+1` are one."""
    pieces: list[Tokens] = [*split(subscript, ",")]
    if len(pieces) > 1 or not all(token.kind in ("name", "number") for token in subscript):
        return [pieces]
    singles: list[Tokens] = [
        [replace(token, text=text)]
        for token in subscript
        for text in (token.text if token.text.isdigit() else [token.text])
    ]
    return [pieces, singles] if subscript[0].kind == "number" else [singles, pieces]


def as_indexed(name: Name, scope: Scope, bound: frozenset[str] = frozenset()) -> tuple[str, list[Tokens]] | None:
    """The family that a name is an element of, and its indices; None if its scripts are mere labels."""
    if not (name.subscript or name.superscript) or name.text() in bound or scope.knows(name.text()):
        return None
    if name.superscript and name.superscript[0].parts and not name.subscript:
        index, template = name.superscript[0].inside, name.text(superscript="(#)")
        return (template, [index]) if scope.knows(template) or scope.is_index(spell(index)) else None
    words = [token for tokens in descend(name.subscript) for token in tokens if token.kind in ("name", "text")]
    if not name.subscript or any(token.kind == "text" or token.text.startswith(r"\mathrm") for token in words):
        return None
    letters = [token.text for token in name.subscript if token.kind == "name"]
    indexing = all(scope.is_index(letter) for letter in letters)
    readings = [(name.template(len(indices)), indices) for indices in index_lists(name.subscript)]
    for template, indices in readings:
        if template in scope.definitions:
            return None if name.text() in scope.seen else (template, indices)
        if template in scope.declarations and (indexing or all(scope.knows(x) or x in bound for x in letters)):
            return template, indices
        if indexing and len(indices) == len([size for size in scope.shape(name.text("")) if size.name != "1"]):
            return template, indices
    if not letters:
        return next((reading for reading in readings if reading[0] in scope.families), None)
    return readings[0] if indexing else None


def survey(scope: Scope, formulas: list[Tokens]) -> None:
    """Note how the whole page uses its letters, which settles what a single place leaves open."""
    lists = [tokens for formula in formulas for tokens in descend(formula)]
    for tokens in lists:
        for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
            if token.text in INDEXED_OPERATORS and following.text == "_" and following.parts:
                scope.indices.update([part.text for part in following.inside if part.kind == "name"][:1])
    defined = set()
    for tokens in lists:
        for at in (at for at, token in enumerate(tokens) if is_name(token)):
            name, end = read_name(tokens, at)
            indexed = as_indexed(name, scope)
            text = indexed[0] if indexed else name.text()
            after = [token.text for token in tokens[end : end + 2]]
            scope.families.update([text] * bool(indexed))
            defined.update([text] * (":=" in after))
            if name.text() == "d" and (end < len(tokens) and is_name(tokens[end])):
                continue
            if name.text() in ("E", "V") and after[:1] == ["[ ]"]:
                continue
            if after[:1] not in (["( )"], [":"]) and not (name.text() == "d" and len(tokens) <= 2 and not at):
                scope.numbers.update((text, name.text()))
    scope.families -= defined
