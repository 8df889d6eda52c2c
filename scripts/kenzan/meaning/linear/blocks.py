"""A matrix that is written out in rows: its cells are numbers or blocks."""

from kenzan.core.op import Op
from kenzan.core.tree import ONE, ZERO, Node, apply
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.fitting import ANY, Fitter, is_zero


def matrix(fitter: Fitter, rows: list[list[Node]]) -> Node:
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
