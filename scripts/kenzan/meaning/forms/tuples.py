"""Vectors and matrices that are listed: `(x_1, \\dots, x_N)^\\top`, a column with `\\vdots`, `\\mathrm{diag}`."""

from collections.abc import Sequence
from dataclasses import dataclass

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.sizes import total
from kenzan.core.tree import INFINITY, ONE, ZERO, Node, apply, substitute
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.fitting import ANY
from kenzan.meaning.linear.vectors import is_transposed_at, shape_of
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import cells_of
from kenzan.syntax.ellipsis import DOTS
from kenzan.syntax.parser import Form
from kenzan.syntax.tokens import Token, Tokens, spell, split

ELLIPSES = (r"\dots", r"\vdots")


@dataclass(frozen=True)
class Run:
    """The items that dots stand for, with those on either side of them."""

    item: arrays.Entries  # counted from 1
    count: Node


def _items(parser: Reader, pieces: Sequence[Tokens], place: Token) -> list[Node | Run]:
    written = [DOTS if spell(piece) in ELLIPSES else parser.read(piece) for piece in pieces]
    filled = parser.within([place]).without_dots(Op.SUM, written)
    return [node if node in written else _run(node, place) for node in filled]


def _run(binder: Node, place: Token) -> Run:
    low, high = binder.domain.args
    if high == INFINITY:
        raise Fault(place, "vectors.endless")
    shift = total([low, -ONE])
    count = total([high, -shift])
    return Run(lambda index: substitute(binder.body, {binder.name: index if shift == ZERO else index + shift}), count)


def _laid_out(items: list[Node | Run], *, across: bool) -> Node:
    gather = arrays.side_by_side if across else arrays.stacked
    cells = [gather(item.item, item.count) if isinstance(item, Run) else item for item in items]
    if len(cells) == 1:
        return cells[0]
    return arrays.written_out([cells] if across else zip(cells))


def _is_tuple(tokens: Tokens) -> bool:
    """Without dots or a transpose, `(x, y)` may be an inner product or an interval."""
    pieces = split(tokens[0].inside, ",") if tokens and tokens[0].text in ("( )", "[ ]") else []
    if len(pieces) < 2:
        return False
    return is_transposed_at(tokens, 1) or any(spell(piece) in ELLIPSES for piece in pieces) or _is_tuple(tokens[1:])


def _tuple(parser: Reader) -> Node | None:
    if not _is_tuple(parser.tokens[parser.at :]):
        return None
    bracket = parser.take()
    return _laid_out(_items(parser, split(bracket.inside, ","), bracket), across=True)


def _table(parser: Reader) -> Node | None:
    """One row or one column, with dots in it."""
    table = parser.token
    rows = cells_of(table)
    cells = [cell for row in rows for cell in row]
    if table.text in ("cases", "vmatrix") or not any(spell(cell) in ELLIPSES for cell in cells):
        return None
    if len(rows) not in (1, len(cells)):
        raise Fault(table, "vectors.dotted-matrix")
    return _laid_out(_items(parser, cells, parser.take()), across=len(rows) == 1)


def _diag(parser: Reader) -> Node | None:
    if parser.scope.knows(parser.token.text) or parser.peek(1).text not in BRACKETS:
        return None
    parser.take()
    bracket = parser.take()
    items = _items(parser, split(bracket.inside, ","), bracket)
    blocks = [arrays.diagonal(item.item, item.count) if isinstance(item, Run) else item for item in items]
    if len(items) == 1:
        return blocks[0] if isinstance(items[0], Run) else _of_one(parser, blocks[0])
    return arrays.written_out([block if i == j else ZERO for j in range(len(blocks))] for i, block in enumerate(blocks))


def _of_one(parser: Reader, inside: Node) -> Node:
    """`diag(v)` for a vector, or `diag(\\alpha_i)` with an index that stands for all its values."""
    scope = parser.scope
    indices = [name for name in inside.free - parser.bound if scope.is_index(name) and not scope.knows(name)]
    if shape_of(scope, inside) or len(indices) != 1:
        return apply(Op.DIAG, inside)
    return arrays.diagonal(lambda index: substitute(inside, {indices[0]: index}), ANY)


TUPLES: dict[str, Form] = {"( )": _tuple, "[ ]": _tuple, "table": _table, r"\mathrm{diag}": _diag}
