"""Read a letter with the scripts that belong to it."""

import re
from dataclasses import dataclass, replace

from kenzan.syntax.tokens import Token, Tokens, spell, split

MARKS = {r"\cdot": "*", r"\star": r"\star", r"\dagger": r"\dagger", r"\circ": r"\circ"}
TRANSPOSES = {r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\text{T}"}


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
