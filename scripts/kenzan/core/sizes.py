"""The shape of each operation's value, from the shapes of its arguments."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, joined, num

Shape = tuple[Node, ...]  # rows and columns; empty for a number, a statement or a domain
Rule = Callable[[Node, Sequence[Shape]], Shape]


def total(sizes: Iterable[Node]) -> Node:
    """A sum of sizes, written so that equal sums are the same tree."""
    counts: Counter[Node] = Counter()
    pending = [(1, size) for size in sizes]
    while pending:
        count, size = pending.pop()
        if size.op == Op.ADD:
            pending += [(count, term) for term in size.args]
        elif size.op == Op.MUL and size.body.op == Op.NUM and size.body.value.denominator == 1:
            pending.append((count * int(size.body.value), joined(Op.MUL, size.args[1:])))
        elif size.op == Op.NUM and size.value.denominator == 1:
            counts[ONE] += count * int(size.value)
        else:
            counts[size] += count
    constant = counts.pop(ONE, 0)
    terms = [
        size if counts[size] == 1 else num(counts[size]) * size for size in sorted(counts, key=repr) if counts[size]
    ]
    return joined(Op.ADD, [*terms, num(Fraction(constant))] if constant else terms)


def number(node: Node, shapes: Sequence[Shape]) -> Shape:
    return ()


def first(node: Node, shapes: Sequence[Shape]) -> Shape:
    return shapes[0]


def scaled(node: Node, shapes: Sequence[Shape]) -> Shape:
    return shapes[1]


def product(node: Node, shapes: Sequence[Shape]) -> Shape:
    return shapes[0][0], shapes[1][1]


def transposed(node: Node, shapes: Sequence[Shape]) -> Shape:
    return shapes[0][::-1]


def identity(node: Node, shapes: Sequence[Shape]) -> Shape:
    return node.args * 2


def unit(node: Node, shapes: Sequence[Shape]) -> Shape:
    return node.args[1], ONE


def stated(node: Node, shapes: Sequence[Shape]) -> Shape:
    return node.args[1:]


def side_by_side(node: Node, shapes: Sequence[Shape]) -> Shape:
    blocks = [shape or (ONE, ONE) for shape in shapes]
    return blocks[0][0], total(columns for _, columns in blocks)


def stacked(node: Node, shapes: Sequence[Shape]) -> Shape:
    return total(rows for rows, _ in shapes), shapes[0][1]


def gradient(node: Node, shapes: Sequence[Shape]) -> Shape:
    """Of a number, the variable's shape. Of a column by a vector, a row for each entry of the column."""
    rows, columns = node.domain.args
    return (shapes[0][0], columns if rows == ONE else rows) if shapes[0] else (rows, columns)
