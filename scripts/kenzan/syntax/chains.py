"""Rows as the reader takes them in, and the chains that they form."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.syntax.brackets import CLOSERS, OPENERS
from kenzan.syntax.spelling import LOGIC, RELATIONS
from kenzan.syntax.tokens import Token, Tokens, spell, text_at

OPERATORS = {"+", "-", r"\times", r"\cdot", "/", r"\pm", r"\mp"}
PUNCTUATION = {",", ".", ";", r"\square"}


@dataclass
class Row:
    """A statement, or a link of one, with its notes. The lines that only continue its last side are part of it."""

    tokens: list[Token] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # its number and its \label
    because: list[Token] = field(default_factory=list)
    conditions: list[Tokens] = field(default_factory=list)
    remarks: list[Tokens] = field(default_factory=list)  # words set apart from the formula
    decoration: list[Token] = field(default_factory=list)  # its number, and the brackets and words that open notes
    display: int = 0  # where its display begins
    column: int = 0  # of an alignment with several
    explains: bool = False  # `where m := …`, which the formula before it needs

    @property
    def spelled(self) -> str:
        return r" \quad ".join(map(spell, [self.tokens, *self.conditions]))

    @property
    def notes(self) -> list[Tokens]:
        return [self.because, self.decoration, *self.conditions, *self.remarks]

    def absorb(self, more: "Row") -> None:
        self.tokens += more.tokens
        self.tags += more.tags
        self.because += more.because
        self.conditions += more.conditions
        self.remarks += more.remarks
        self.decoration += more.decoration


@dataclass(eq=False)
class Chain:
    rows: list[Row] = field(default_factory=list)
    inline: bool = False
    before_arrow: bool = False  # a later chain of its display has one
    may_continue: bool = False  # it stands where it could be more of the side before it

    @property
    def tokens(self) -> list[Token]:
        return [token for row in self.rows for token in row.tokens]

    def row_of(self, relation: Token) -> Row:
        return next(row for row in self.rows if any(token is relation for token in row.tokens))


def is_relation(token: Token) -> bool:
    return token.text in RELATIONS and token.kind == "sign"


def is_arrow(token: Token) -> bool:
    return token.text in LOGIC and token.kind == "sign"


def is_gap(token: Token) -> bool:
    return token.kind == "space" or (token.kind == "sign" and (token.text == "&" or token.text in PUNCTUATION))


def outer(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """The tokens outside brackets that are not yet paired, with the outermost opening brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        if depth <= 0 and token.text not in CLOSERS:
            yield index, token
        depth += (token.text in OPENERS) - (token.text in CLOSERS)


def first_relation(tokens: Tokens) -> int | None:
    return next((index for index, token in outer(tokens) if is_relation(token)), None)


def relates(tokens: Tokens) -> bool:
    return first_relation(tokens) is not None


def bars_to_brackets(tokens: Tokens) -> list[Token]:
    """`F \\Big|_{x=a}` as `[F]_{x=a}`, where F is the term before the bar."""
    found: list[Token] = []
    start = 0
    for index, token in enumerate(tokens):
        if token.text == r"\mid" and found[start:] and text_at(tokens, index + 1) in ("_", "^"):
            found[start:] = [Token("[ ]", found[start].offset, token.end, "bracket", (tuple(found[start:]),))]
        elif (token.kind == "bracket" or token.text == r"\frac") and r"\mid" in spell([token]):
            found.append(token.instead(token.text, token.kind, *map(bars_to_brackets, token.parts)))
        else:
            found.append(token)
            start = len(found) if token.text in ("+", "-", ",") or is_relation(token) else start
    return found


def ink(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind != "space" and token.text != "&"]


def trimmed(tokens: Tokens) -> list[Token]:
    end = len(tokens)
    while end and is_gap(tokens[end - 1]):
        end -= 1
    return list(tokens[:end])
