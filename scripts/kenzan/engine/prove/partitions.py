"""Whether a matrix is invertible, and the blocks that it is made of."""

from collections.abc import Iterator
from itertools import product

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr
from kenzan.engine.prove.words import end_letters, flipped, is_place, place, placed, shape


def det(matrix: Expr, size: Expr) -> Expr:
    return t.Det(matrix, size, size)


def inverse(matrix: Expr, size: Expr) -> Expr:
    return t.Inverse(matrix, size, size)


def is_invertible(algebra: Algebra, matrix: Expr, size: Expr) -> bool:
    nonzero = t.Not(t.Zero(det(matrix, size)))
    return algebra.context.evident(nonzero) or algebra.holds(algebra.normal(nonzero))


def halves(algebra: Algebra, matrix: Expr, size: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The places of the two parts that the blocks of a matrix cut it into, in either order."""
    ends = [letter for end in (0, -1) for letter in end_letters(matrix, end) if is_place(letter)]
    for offset, extent, total in map(placed, ends):
        cut = offset or extent
        at_an_end = total == size and (offset == 0 or offset + extent == size)
        if at_an_end and all(algebra.context.evident(t.Pos(part)) for part in (cut, size - cut)):
            first, second = place(t.ZERO, cut, size), place(cut, size - cut, size)
            yield from ((first, second), (second, first))
            return


def block(algebra: Algebra, matrix: Expr, row: Expr, column: Expr) -> Expr:
    return algebra.times(flipped(row), matrix, column)


def complement(algebra: Algebra, matrix: Expr, pivot: Expr, other: Expr) -> Expr:
    """Schur's: what is left of the other block on the diagonal once the pivot's is eliminated."""
    a, b, c, d = (block(algebra, matrix, row, column) for row, column in product((pivot, other), repeat=2))
    return d if t.ZERO in (b, c) else algebra.normal(d - c * inverse(a, shape(pivot)[1]) * b)


def eliminations(algebra: Algebra, matrix: Expr, size: Expr) -> list[tuple[Expr, Expr]]:
    """The halves whose first block is invertible, from the one that leaves the shortest complement."""
    found = [
        (pivot, other)
        for pivot, other in halves(algebra, matrix, size)
        if is_invertible(algebra, block(algebra, matrix, pivot, pivot), shape(pivot)[1])
    ]
    return sorted(found, key=lambda pair: len(t.terms(complement(algebra, matrix, *pair))))
