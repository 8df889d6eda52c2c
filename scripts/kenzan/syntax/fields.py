"""Cut a line where its reader pauses: at wide spaces, and around the words and brackets of notes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from kenzan.syntax import phrases
from kenzan.syntax.brackets import CLOSERS, OPENERS
from kenzan.syntax.chains import OPERATORS, ink, is_arrow, is_gap, is_relation, outer, relates, trimmed
from kenzan.syntax.spelling import AND, OR
from kenzan.syntax.tokens import Token, Tokens, descend, split, texts, walk, word_of
from kenzan.syntax.words import CONSTANT

TAKES_AN_EVENT = re.compile(r"\\\w+\{(?:P|Pr|1|I)\}|\\Pr|P")
RANGE = re.compile(r"(?:=|\\in \\\{) (?:[^=]+ ,|\d) \\dots")
LOOKAHEAD = 60  # tokens; no condition is longer, and a long list stays quick
NAME_PARTS = {"_", "^", "'", "|", r"\lvert", r"\rvert", r"\lvert \rvert", "d", r"\mathrm{d}"}


@dataclass
class Field:
    gap: list[Token] = field(default_factory=list)  # the spaces and stops before it
    tokens: list[Token] = field(default_factory=list)

    @property
    def is_wide(self) -> bool:
        return is_wide(self.gap)

    @property
    def inside(self) -> list[Token] | None:
        """What it holds, if it is one pair of round brackets, or of square ones after a wide space."""
        pair = self.tokens[0].text + self.tokens[-1].text
        if (pair == "()" or (pair == "[]" and self.is_wide)) and len(list(outer(self.tokens))) == 1:
            return ink(self.tokens[1:-1])
        return None


def is_wide(gap: Tokens) -> bool:
    spaces = [token.text for token in gap if token.text not in (r"\,", r"\left.") and token.kind == "space"]
    return r"\quad" in spaces or len(spaces) > 1 or "&" in texts(gap)


def joins(token: Token) -> bool:
    """Whether it needs something on either side."""
    return is_relation(token) or token.text in OPERATORS or token.text in AND | OR


def opens_note(token: Token) -> bool:
    if token.kind == "text":
        return bool(phrases.OPENS_CONDITION.match(token.text) or phrases.OPENS_HINT.match(token.text))
    return token.text in (r"\because", r"\forall")


def is_simple(tokens: Tokens) -> bool:
    """Whether it only says what some letters are: `0 < p < 1`, `z = 2x`, `i, j = 1, \\dots, n`."""
    signs = {token.text for _, token in outer(tokens) if is_relation(token)}
    sides = split([token for token in ink(tokens) if token.kind != "text"], *signs)
    if "=" not in signs:
        return bool(signs) and any(map(is_names, sides))
    is_lone = len(sides[0]) == 1  # with a script, its letter may well come again
    return is_names(sides[0]) and not (is_lone and _is_among(sides[0][0], sides[-1]))


def _is_among(letter: Token, tokens: Tokens) -> bool:
    pairs = (pair for part in descend(tokens) for pair in pairwise([*texts(part), ""]))
    return any(a == letter.text and b not in ("_", "'") for a, b in pairs)


def is_names(tokens: Tokens) -> bool:
    letters = [[token for token in piece if token.text not in NAME_PARTS] or piece for piece in split(tokens, ",")]
    return all([token.kind for token in piece] == ["name"] for piece in letters)


def letters_in(tokens: Tokens) -> set[str]:
    return {token.text for token in walk(tokens) if token.kind == "name"}


def is_range(tokens: Tokens) -> bool:
    """`k = 1, \\dots, K` or `k \\in \\{1, \\dots, K\\}`."""
    return bool(RANGE.search(" ".join(texts(ink(tokens))))) and is_simple(tokens)


def fields(line: Tokens) -> list[Field]:
    found: list[Field] = []
    gap: list[Token] = []
    items = _items(line)
    for index, item in enumerate(items):
        if is_gap(item[0]):
            gap += item
            continue
        if not found or _begins_field(found[-1], gap, item, items[index : index + LOOKAHEAD]):
            found.append(Field(gap, [*item]))
        else:
            found[-1].tokens += [*gap, *item]
        gap = []
    return found


def _items(line: Tokens) -> list[list[Token]]:
    """Single tokens, and brackets with all that they hold."""
    found: list[list[Token]] = []
    depth = 0
    for index, token in enumerate(line):
        if token.text == r"\because" and not any(later.text in CLOSERS for later in line[index:]):
            depth = 0  # the bracket closes on a later line, if at all
        if depth:
            found[-1].append(token)
        else:
            found.append([token])
        depth = max(depth + (token.text in OPENERS) - (token.text in CLOSERS), 0)
    return found


def _begins_field(current: Field, gap: Tokens, item: list[Token], ahead: list[list[Token]]) -> bool:
    first, last = item[0], current.tokens[-1]
    if is_wide(gap) or is_arrow(first) or opens_note(first) or (is_note(current) and not word_of(first)):
        return True
    if first.text == "(" and is_note(Field(tokens=item)):
        is_apart = bool(gap) and not joins(last) and not TAKES_AN_EVENT.fullmatch(last.text)
        return is_apart or r"\because" in texts(item)
    is_after_words = last.kind == "text" and not joins(last) and not opens_note(last)
    if not (is_after_words or "," in texts(gap)) or not relates(current.tokens):
        return False
    rest = trimmed([token for each in ahead for token in each])
    if is_after_words:
        return relates(rest) and not joins(first)
    return is_simple(rest) and not opens_note(current.tokens[0]) and not is_range(current.tokens)


def is_note(piece: Field) -> bool:
    """Whether it is a bracket that holds a statement or words, and so no factor."""
    inside = piece.inside
    if not inside:
        return False
    only_words = all(word_of(token) or token.text in (",", CONSTANT) for token in inside)
    marked = any(token.kind == "text" or token.text in (r"\because", r"\forall") for _, token in outer(inside))
    return only_words or marked or relates(inside)
