"""Read a named distribution, as a density such as N(x | 0, 1) or as a law such as N(0, 1)."""

import re
from dataclasses import dataclass

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, apply, rel, within
from kenzan.meaning.chance.table import DISTRIBUTIONS, Distribution, guard
from kenzan.meaning.joints import supported
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import Name
from kenzan.syntax.tokens import Token, Tokens, spell, split

WORDS = [word for row in DISTRIBUTIONS for word in row.words.split()]
BY_WORD = {word: [row for row in DISTRIBUTIONS if word in row.words.split()] for word in WORDS}
STYLED = re.compile(r"\\math(?:rm|cal|bb)\{(.*)\}")


@dataclass(frozen=True)
class Law:
    """A named distribution with its parameters."""

    row: Distribution
    parameters: tuple[Node, ...]
    shape: tuple[Node, ...]  # of its values

    @property
    def support(self) -> Node:
        return apply(Op.MATRICES, *self.shape) if self.shape else self.row.support(*self.parameters)

    @property
    def conditions(self) -> list[Node]:
        found = [part for pair in zip(self.parameters, self.row.ranges, strict=True) for part in within(*pair)]
        if self.support == Node(Op.INTERVAL, self.parameters, "[]"):  # they are its ends
            found.append(rel(self.parameters[0], "<", self.parameters[1]))
        return found

    def formula(self, point: Node) -> Node:
        return self.row.density(*self.shape[: self.row.rank], point, *self.parameters)

    def at(self, point: Node) -> Node:
        value = self.formula(point)
        needed = [*self.conditions, *(() if self.shape else within(point, self.support))]
        if self.row.is_guarded and needed:
            value = guard(*needed) * value
        return supported(self.row.formula, value, point, self.support, *self.parameters)


def word_of(token: Token) -> str:
    """A name without its font."""
    return styled[1] if (styled := STYLED.fullmatch(token.text)) else token.text


def is_standard(parser: Reader, tokens: Tokens) -> bool:
    """Whether the tokens open with a named distribution and its bracket. A page's own meaning wins."""
    if len(tokens) < 2 or tokens[1].text != "( )" or word_of(tokens[0]) not in BY_WORD:
        return False
    text = Name(tokens[0]).base
    scope = parser.scope
    return not (scope.arity(text) or text in scope.joints.defined or text in scope.unusable or text == r"\mathbb{N}")


def read_law(parser: Reader, token: Token, parameters: Tokens, point: Node | None = None) -> Law:
    rows = BY_WORD[word_of(token)]
    values = tuple(parser.read(piece) for piece in split(parameters, ","))
    if len(values) != len(rows[0].ranges):
        raise Fault(token, "chance.parameter-count", name=spell([token]), formula=rows[0].formula)
    shapes = [shape for value in (point, *values) if value and (shape := shape_of(parser.scope, value))]
    row = next((row for row in rows if bool(row.rank) == bool(shapes)), None)
    if row is None and shapes:
        raise Fault(token, "chance.needs-numbers", name=spell([token]))
    if row and not shapes:
        return Law(row, values, ())
    shape = next((each for each in shapes if each[0].op != Op.ANY_SIZE), ())
    if not (row and shape):
        raise Fault(token, "chance.needs-vectors", name=spell([token]))
    values = tuple(_sized(parser.scope, value, shape[0]) for value in values)
    return Law(row, values, shape if row.rank == 2 else (shape[0], ONE))


def _sized(scope: Scope, value: Node, size: Node) -> Node:
    """An identity matrix learns its size from its neighbour."""
    is_open = [side.op for side in shape_of(scope, value)] == [Op.ANY_SIZE] * 2
    return value * apply(Op.IDENTITY, size) if is_open else value


def standard_density(parser: Reader) -> Node | None:
    token, bracket = parser.token, parser.peek(1)
    if not is_standard(parser, [token, bracket]):
        return None
    pieces = split(bracket.inside, r"\mid", ";")
    if len(pieces) != 2:
        if token.text == word_of(token) and token.kind != "text":
            return None  # a bare N or Gamma, which has other meanings
        raise Fault(token, "chance.density-without-point", formula=BY_WORD[word_of(token)][0].formula)
    parser.at += 2
    is_listed = any(part.text == "," for part in pieces[0])
    point = parser.read([bracket.instead("( )", "bracket", pieces[0])] if is_listed else pieces[0])
    return read_law(parser, token, pieces[1], point).at(point)
