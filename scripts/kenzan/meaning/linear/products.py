"""What arithmetic means for matrices. Each function gets a node whose arguments are settled, one at least a matrix."""

from functools import reduce

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import HALF, ONE, ZERO, Node, apply, bind, fresh, joined, num, substitute, var
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.fitting import ANY, Fitter, is_zero

HIGHEST_POWER = 16


def addition(fitter: Fitter, node: Node) -> Node:
    return Node(Op.ADD, fitter.alike(node.args))


def comparison(fitter: Fitter, node: Node) -> Node:
    """Two vectors differ if the distance between them is not zero."""
    if node.name not in ("=", r"\ne"):
        raise Fault(fitter.offset, "shapes.ordering", sign=node.name)
    left, right = fitter.alike(node.args)
    if node.name == "=":
        return Node(Op.REL, (left, right), "=")
    gap = left if is_zero(node.args[1]) else left + apply(Op.SCALE, -ONE, right)
    return Node(Op.REL, (_squares(gap), ZERO), ">")


def product(fitter: Fitter, node: Node) -> Node:
    numbers = [arg for arg in node.args if not fitter.shape(arg)]
    if node.op == Op.MUL and any(map(is_zero, numbers)):
        # The zero may be a vector. The matrices stay in sight, since they must still be defined.
        return joined(Op.MUL, [_squares(fitter.sized(arg)) if fitter.shape(arg) else arg for arg in node.args])
    chain: list[Node] = []
    for matrix in filter(fitter.shape, node.args):
        chain.append(matrix)
        rows = [index for index, link in enumerate(chain) if fitter.shape(link)[0] == ONE]
        if fitter.shape(matrix)[1] == ONE and rows:  # from a row to a column is a number
            numbers.append(fitter.collapsed(reduce(fitter.times, chain[rows[-1] :])))
            del chain[rows[-1] :]
    if not chain:
        return joined(Op.MUL, numbers)
    matrix = reduce(fitter.times, chain)
    return apply(Op.SCALE, joined(Op.MUL, numbers), matrix) if numbers else matrix


def quotient(fitter: Fitter, node: Node) -> Node:
    top, bottom = node.args
    if fitter.shape(bottom):
        raise Fault(fitter.offset, "shapes.divisor", formula=latex(bottom))
    return apply(Op.SCALE, ONE / bottom, top)


def inverse(fitter: Fitter, node: Node) -> Node:
    matrix = fitter.square(node.body)
    return _of_diagonal(fitter, matrix, -ONE) or apply(Op.INVERSE, matrix)


def power(fitter: Fitter, node: Node) -> Node:
    base, exponent = node.args
    if fitter.shape(exponent):
        raise Fault(fitter.offset, "shapes.exponent-is-matrix")
    if exponent in (var("T"), var("t")):
        return apply(Op.TRANSPOSE, base)
    if exponent in (-var("T"), -var("t")):
        return inverse(fitter, apply(Op.INVERSE, apply(Op.TRANSPOSE, base)))
    if diagonal := _of_diagonal(fitter, fitter.square(base), exponent):
        return diagonal
    if (halves := _halves(exponent)) and base.op in (Op.VAR, Op.CALL) and base.name in fitter.definite:
        base, exponent = apply(Op.ROOT, base), num(halves)
    if exponent.op != Op.NUM or exponent.value.denominator != 1 or abs(exponent.value) > HIGHEST_POWER:
        raise Fault(fitter.offset, "shapes.power", highest=HIGHEST_POWER)
    if exponent == ZERO:
        return apply(Op.IDENTITY, fitter.shape(base)[0])
    factor = apply(Op.INVERSE, base) if exponent.value < 0 else base
    return reduce(fitter.times, [factor] * int(abs(exponent.value)))


def _halves(exponent: Node) -> int:
    """The k of an exponent k/2, or 0."""
    if exponent.op == Op.MUL and exponent.args[:-1] == (-ONE,):
        return -_halves(exponent.args[1])
    whole = exponent.op == Op.DIV and exponent.body.op == Op.NUM and exponent.body.value.denominator == 1
    return int(exponent.body.value) if whole and exponent.args[1] == num(2) else 0


def _of_diagonal(fitter: Fitter, matrix: Node, exponent: Node) -> Node | None:
    index = var(fresh("k", matrix.free | exponent.free))
    if not matrix.has(Op.UNIT) or (entry := arrays.diagonal_entry(matrix, index)) is None:
        return None
    return arrays.diagonal(lambda at: substitute(entry, {index.name: at}) ** exponent, fitter.shape(matrix)[0])


def of_square(fitter: Fitter, node: Node) -> Node:
    return apply(node.op, fitter.sized(fitter.square(node.body)))


def bars(fitter: Fitter, node: Node) -> Node:
    if ONE in fitter.shape(node.body):
        return norm(fitter, apply(Op.NORM, node.body))
    return of_square(fitter, apply(Op.DET, node.body))


def _squares(matrix: Node) -> Node:
    return apply(Op.TRACE, apply(Op.MATMUL, apply(Op.TRANSPOSE, matrix), matrix))


def norm(fitter: Fitter, node: Node) -> Node:
    """The name of the node is the norm's subscript."""
    matrix = fitter.sized(node.body)
    rows, columns = fitter.shape(matrix)
    if ONE not in (rows, columns) and node.name != "F":
        raise Fault(fitter.offset, "shapes.norm")
    if node.name != "1":
        return _squares(matrix) ** HALF
    index = fresh("k", matrix.free)
    size = apply(Op.ABS, entry(fitter, apply(Op.ENTRY, matrix, var(index))))
    return bind(Op.SUM, index, size, apply(Op.RANGE, ONE, columns if rows == ONE else rows))


def entry(fitter: Fitter, node: Node) -> Node:
    indices, shape = list(node.args[1:]), fitter.shape(node.body)
    if ONE in shape and len(indices) == 1:
        indices.insert(shape.index(ONE), ONE)
    if len(indices) != 2 or any(map(fitter.shape, indices)):
        raise Fault(fitter.offset, "shapes.indices", formula=latex(node.body))
    return apply(Op.ENTRY, fitter.sized(node.body), *indices)


def diagonal(fitter: Fitter, node: Node) -> Node:
    vector = fitter.sized(node.body)
    rows, columns = fitter.shape(vector)
    if ONE not in (rows, columns):
        raise Fault(fitter.offset, "shapes.diag", formula=latex(vector))
    size = columns if rows == ONE else rows
    return arrays.diagonal(lambda index: entry(fitter, apply(Op.ENTRY, vector, index)), size)


def cases(fitter: Fitter, node: Node) -> Node:
    pairs = zip(fitter.alike(node.args[::2]), node.args[1::2], strict=True)
    return Node(Op.CASES, (part for pair in pairs for part in pair))


def gradient(fitter: Fitter, node: Node) -> Node:
    """Entry (i, j) of a column by a vector is the derivative of entry i by entry j. A row by a column is its mirror."""
    shape, (rows, columns) = fitter.shape(node.body), node.domain.args
    if not shape or (shape[1] == ONE and ONE in (rows, columns)):
        return node
    if shape[0] == ONE and columns == ONE:
        return apply(Op.TRANSPOSE, bind(Op.GRADIENT, node.name, apply(Op.TRANSPOSE, node.body), node.domain))
    raise Fault(fitter.offset, "shapes.tensor")


def blocks(fitter: Fitter, rows: list[list[Node]]) -> Node:
    """A matrix that is written out in rows: its cells are numbers or blocks."""
    if _is_identity(rows):
        return rows[0][0]
    if any(fitter.shape(cell) for row in rows for cell in row):
        rows = _fitted(fitter, rows)
    return fitter.collapsed(arrays.written_out(rows))


def _is_identity(rows: list[list[Node]]) -> bool:
    """With blocks of no stated size, it is one identity of no stated size."""
    unit = apply(Op.IDENTITY, ANY)
    return rows == [[unit if i == j else ZERO for j in range(len(rows))] for i in range(len(rows))]


def _fitted(fitter: Fitter, rows: list[list[Node]]) -> list[list[Node]]:
    heights = [_extent(fitter, row, 0) for row in rows]
    widths = [_extent(fitter, list(column), 1) for column in zip(*rows, strict=True)]
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if fitter.shape(cell) == (ANY, ANY):  # an identity is square
                heights[i], widths[j] = _known(heights[i], widths[j]), _known(widths[j], heights[i])
    if len(heights) == len(widths):  # what is still open is settled by the blocks on the diagonal being square
        heights, widths = list(map(_known, heights, widths)), list(map(_known, widths, heights))
    return [
        [_cell(fitter, cell, height, width, rows[0][0]) for cell, width in zip(row, widths, strict=True)]
        for row, height in zip(rows, heights, strict=True)
    ]


def _known(size: Node, other: Node) -> Node:
    return other if size == ANY else size


def _extent(fitter: Fitter, cells: list[Node], axis: int) -> Node:
    sizes = [(fitter.shape(cell) or (ONE, ONE))[axis] for cell in cells if not is_zero(cell)]
    return next((size for size in sizes if size != ANY), ANY)


def _cell(fitter: Fitter, cell: Node, height: Node, width: Node, corner: Node) -> Node:
    shape = (fitter.sized(height), fitter.sized(width))
    return cell if shape == (ONE, ONE) and not fitter.shape(cell) else fitter.fitted(cell, shape, corner)
