"""The normal form of determinants and inverses. Each is broken down as far as the matrix's form allows."""

from itertools import permutations, product

import sympy as sp
from sympy.combinatorics import Permutation

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.matrix_lemmas import other_determinant
from kenzan.engine.prove.partitions import block, complement, det, halves, inverse, is_invertible
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import (
    by_word,
    end_letters,
    flipped,
    inner_letters,
    is_square,
    is_unit,
    minus,
    shape,
    unit,
)

LARGEST_WRITTEN_OUT = 4


def is_small(size: Expr) -> bool:
    return bool(size.is_Integer and size <= LARGEST_WRITTEN_OUT)


def _is_listed(matrix: Expr, size: Expr) -> bool:
    """Whether it is small and given entry by entry."""
    return is_small(size) and any(map(is_unit, inner_letters(matrix)))


def _leibniz(matrix: Expr, size: Expr, rows: list[int], columns: list[int]) -> Expr:
    total = t.ZERO
    for order in permutations(range(len(rows))):
        places = [(sp.Integer(rows[i]), sp.Integer(columns[j])) for i, j in enumerate(order)]
        sign = Permutation(list(order) or [0]).signature()
        total += sign * sp.Mul(*(t.Entry(matrix, row, column, size, size) for row, column in places))
    return total


def cofactor_quotient(matrix: Expr, size: Expr, row: Expr, column: Expr) -> Expr:
    """One entry of the inverse of a small matrix."""
    everything = list(range(1, size + 1))
    rows, columns = ([index for index in everything if index != left] for left in (column, row))
    cofactor = (-1) ** (row + column) * _leibniz(matrix, size, rows, columns)
    return cofactor / _leibniz(matrix, size, everything, everything)


def _diagonal(algebra: Algebra, matrix: Expr, size: Expr) -> tuple[Expr, Expr] | None:
    """An index and the entry at it, if all the entries off the diagonal are 0."""
    found = inner_letters(matrix)
    if not found or not all(map(is_unit, found)):
        return None
    row, inner = enter(algebra, t.Range(t.ONE, size))
    column, inner = enter(inner, t.Range(t.ONE, size))
    apart = assume(inner, t.Not(t.Zero(row - column)))
    is_diagonal = apart.normal(t.Entry(matrix, row, column, size, size)) is t.ZERO
    return (row, t.Entry(matrix, row, row, size, size)) if is_diagonal else None


def _orthogonal(algebra: Algebra, letter: Expr) -> Expr | None:
    """The transpose of a named square matrix, if that is its inverse."""
    if not (algebra.context.solved and isinstance(letter, t.Matrix) and is_square((letter,))):
        return None
    turned = algebra.normal(flipped(letter))
    return turned if algebra.times(turned, letter) == 1 else None


def _rotated(algebra: Algebra, matrix: Expr) -> tuple[Expr, Expr] | None:
    """An orthogonal U and a matrix M without it, such that this one is U M U^T."""
    for letter in end_letters(matrix, 0):
        turned = _orthogonal(algebra, letter)
        if turned is not None and not (core := algebra.times(turned, matrix, letter)).has(letter.args[0]):
            algebra.note(message("matrix.orthogonal"), letter)
            return letter, core
    return None


def _by_blocks(algebra: Algebra, matrix: Expr, size: Expr) -> Expr | None:
    for pivot, other in halves(algebra, matrix, size):
        corner, extent = block(algebra, matrix, pivot, pivot), shape(pivot)[1]
        triangular = t.ZERO in (block(algebra, matrix, pivot, other), block(algebra, matrix, other, pivot))
        if triangular or is_invertible(algebra, corner, extent):
            algebra.note(message("matrix.schur"))
            return algebra.normal(det(corner, extent) * det(complement(algebra, matrix, pivot, other), size - extent))
    return None


def _rank_one_update(algebra: Algebra, matrix: Expr, size: Expr) -> Expr | None:
    """det(A + u v') = det(A) (1 + v' A^-1 u), for an invertible A."""
    for word, scale in by_word(matrix).items():
        if any(shape(letter)[1] == 1 for letter in word[:-1]):
            term = algebra.times(scale, sp.Mul(*word))
            if (rest := minus(matrix, term)) is not t.ZERO and is_invertible(algebra, rest, size):
                algebra.note(message("matrix.rank-one"))
                return algebra.normal(det(rest, size) * (1 + t.Trace(inverse(rest, size) * term, size, size)))
    return None


def _det(algebra: Algebra, expr: Expr) -> Expr:
    matrix, size = algebra.normal(expr.args[0]), algebra.normal(expr.args[1])
    if size == 1 and matrix.is_commutative:
        return matrix
    if _is_listed(matrix, size) or (is_small(size) and Mode.COMPONENTS in algebra.modes):
        everything = list(range(1, size + 1))
        return algebra.normal(_leibniz(matrix, size, everything, everything))
    if rotated := _rotated(algebra, matrix):
        return algebra.normal(det(rotated[1], size))
    if diagonal := _diagonal(algebra, matrix, size):
        algebra.note(message("matrix.diagonal"))
        return algebra.normal(t.close(t.Prod, *diagonal, t.Range(t.ONE, size)))
    for rule in (_by_blocks, _rank_one_update, other_determinant):
        if (found := rule(algebra, matrix, size)) is not None:
            return found
    return _det_of_factors(algebra, matrix, size)


def _factors(matrix: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """A number and square matrices whose product it is."""
    words = by_word(matrix) or {(): t.ZERO}
    (word, scale), *others = words.items()
    if not others:
        return scale, word if is_square(word) else (sp.Mul(*word),)
    return t.ONE, (matrix,)


def _det_of_factors(algebra: Algebra, matrix: Expr, size: Expr) -> Expr:
    scale, factors = _factors(matrix)
    found = []
    for factor in factors:
        inner, exponent = (factor.args[0], -1) if isinstance(factor, t.Inverse) else (factor, 1)
        if inner != matrix:
            found.append((algebra.normal(det(inner, size)), exponent))
        else:
            found.append((algebra.atom(det(min(inner, algebra.normal(t.Transposed(inner)), key=t.ORDER), size)), 1))
    algebra.note(message("matrix.determinant"))
    return algebra.product([(algebra.normal(t.Power(scale, size)), 1), *found])


def _inverse(algebra: Algebra, expr: Expr) -> Expr:
    matrix, size = algebra.normal(expr.args[0]), algebra.normal(expr.args[1])
    if _is_listed(matrix, size):
        places = product(map(sp.Integer, range(1, size + 1)), repeat=2)
        cells = (cofactor_quotient(matrix, size, i, j) * unit(i, size) * flipped(unit(j, size)) for i, j in places)
        return algebra.normal(sp.Add(*cells))
    if (turned := _orthogonal(algebra, matrix)) is not None:
        return turned
    if rotated := _rotated(algebra, matrix):
        return algebra.normal(rotated[0] * inverse(rotated[1], size) * flipped(rotated[0]))
    if diagonal := _diagonal(algebra, matrix, size):
        index, entry = diagonal
        algebra.note(message("matrix.diagonal"))
        cell = unit(index, size) * flipped(unit(index, size)) / entry
        return algebra.normal(t.close(t.Sum, index, cell, t.Range(t.ONE, size)))
    scale, factors = _factors(matrix)
    if factors == (matrix,) and not isinstance(matrix, t.Inverse):
        return inverse(matrix, size)
    undone = [
        factor.args[0] if isinstance(factor, t.Inverse) else algebra.normal(inverse(factor, size)) for factor in factors
    ]
    return algebra.product([(scale, -1), *((factor, 1) for factor in reversed(undone))])


def _adjugate(algebra: Algebra, expr: Expr) -> Expr:
    """It comes from the derivative of a determinant, which exists whether or not the matrix is invertible."""
    matrix, size = algebra.normal(expr.args[0]), algebra.normal(expr.args[1])
    if is_invertible(algebra, matrix, size):
        return algebra.normal(det(matrix, size) * inverse(matrix, size))
    raise Stuck


DETERMINANTS = {t.Det: _det, t.Inverse: _inverse, t.Adjugate: _adjugate}
