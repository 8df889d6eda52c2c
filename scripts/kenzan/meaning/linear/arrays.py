"""Vectors and matrices that are given entry by entry, as sums over unit vectors."""

from collections.abc import Callable, Iterable

from kenzan.core.op import Op
from kenzan.core.tree import ONE, TRUE, ZERO, Node, apply, bind, fresh, joined, rel, substitute, var

Entries = Callable[[Node], Node]  # from an index


def unit(index: Node, size: Node) -> Node:
    return apply(Op.UNIT, index, size)


def transposed(matrix: Node) -> Node:
    return matrix.body if matrix.op == Op.TRANSPOSE else apply(Op.TRANSPOSE, matrix)


def outer(left: Node, right: Node) -> Node:
    return apply(Op.MATMUL, left, transposed(right))


def written_out(rows: Iterable[Iterable[Node]]) -> Node:
    return Node(Op.MATRIX, (Node(Op.ROW, row) for row in rows))


def summed(term: Entries, size: Node) -> Node:
    index = fresh("k", term(ONE).free | size.free)
    return bind(Op.SUM, index, term(var(index)), apply(Op.RANGE, ONE, size))


def column(entries: Entries, size: Node) -> Node:
    return summed(lambda index: apply(Op.SCALE, entries(index), unit(index, size)), size)


def side_by_side(columns: Entries, count: Node) -> Node:
    """Numbers make a row, and columns a matrix."""
    return summed(lambda index: columns(index) * transposed(unit(index, count)), count)


def stacked(rows: Entries, count: Node) -> Node:
    """Numbers make a column, and rows a matrix."""
    return summed(lambda index: unit(index, count) * rows(index), count)


def diagonal(entries: Entries, size: Node) -> Node:
    return summed(lambda index: apply(Op.SCALE, entries(index), outer(unit(index, size), unit(index, size))), size)


def diagonal_entry(matrix: Node, index: Node) -> Node | None:
    """The entry at an index, if the matrix is a sum or product of identities and of what `diagonal` makes."""
    if matrix.op == Op.IDENTITY:
        return ONE
    if matrix.op in (Op.ADD, Op.MATMUL, Op.SCALE):
        numbers = matrix.args[:1] if matrix.op == Op.SCALE else ()
        entries = [diagonal_entry(part, index) for part in matrix.args[len(numbers) :]]
        op = Op.ADD if matrix.op == Op.ADD else Op.MUL
        return joined(op, [*numbers, *filter(None, entries)]) if all(entries) else None
    if matrix.op != Op.SUM or matrix.body.op != Op.SCALE or matrix.domain.op != Op.RANGE or matrix.condition != TRUE:
        return None
    place = unit(var(matrix.name), matrix.domain.args[1])
    is_diagonal = matrix.body.args[1] == outer(place, place) and matrix.domain.body == ONE
    return substitute(matrix.body.body, {matrix.name: index}) if is_diagonal else None


def zeros(rows: Node, columns: Node) -> Node:
    first = unit(ONE, rows)
    return apply(Op.SCALE, ZERO, first if columns == ONE else outer(first, unit(ONE, columns)))


def place(sizes: list[Node], position: int) -> Node:
    """The columns of the identity that pick one of the blocks with these sizes."""
    size = sizes[position]
    blocks = [apply(Op.IDENTITY, size) if at == position else zeros(other, size) for at, other in enumerate(sizes)]
    return written_out([each] for each in blocks)


def block(matrix: Node, rows: Node, columns: Node) -> Node:
    return apply(Op.MATMUL, apply(Op.MATMUL, transposed(rows), matrix), columns)


def delta(*pairs: tuple[Node, Node]) -> Node:
    """Kronecker's delta: 1 if the indices of each pair are equal."""
    return apply(Op.CASES, ONE, joined(Op.AND, (rel(left, "=", right) for left, right in pairs)), ZERO, TRUE)


def unsigned(determinant: Node) -> Node:
    """Bars around a Jacobian are its determinant to some readers and the absolute value of that to others."""
    return apply(Op.CASES, determinant, rel(determinant, r"\ge", 0))
