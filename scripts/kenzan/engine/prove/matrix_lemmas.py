"""Other forms of one inverse or determinant: Woodbury's identity, the determinant lemma, and inversion by blocks.

A sum of two words is A (1 + c w). Turning w round changes neither the determinant nor, but for a term, the inverse.
So each is brought to the least of these turns, and equal ones then look equal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.determinants import block, complement, det, halves, inverse, is_invertible
from kenzan.engine.prove.terms import Expr
from kenzan.engine.prove.words import by_word, flipped, is_square, shape


@dataclass(frozen=True)
class Update:
    """The matrix is base (1 + left right), and core is 1 + right left."""

    base: Expr
    left: Expr
    right: Expr
    core: Expr
    size: Expr  # of the core


def _updates(algebra: Algebra, matrix: Expr, size: Expr) -> Iterator[Update]:
    words = by_word(matrix)
    if len(words) != 2:
        return
    for first, second in permutations(words):
        base = algebra.times(words[first], sp.Mul(*first))
        if is_invertible(algebra, base, size):
            ratio = by_word(algebra.normal(inverse(base, size) * words[second] * sp.Mul(*second)))
            if len(ratio) == 1:
                ((word, scale),) = ratio.items()
                for cut in range(len(word)):
                    left, right = scale * sp.Mul(*word[:cut]), sp.Mul(*word[cut:])
                    yield Update(base, left, right, algebra.normal(1 + right * left), shape(word[cut])[0])


def _rank(core: Expr) -> tuple[int, object]:
    word = list(by_word(core) or [()])[-1]
    return len(word), t.ORDER(sp.Mul(*word))


def _monic(algebra: Algebra, matrix: Expr) -> Expr:
    """The positive number to take out, so that multiples of one matrix look alike."""
    scale = next(iter(by_word(matrix).values()))
    sign = algebra.sign(scale)
    return sign * scale if sign else t.ONE


def _common_factors(algebra: Algebra, matrix: Expr, size: Expr) -> tuple[Expr, Expr, Expr]:
    """P, M and Q, such that the matrix is P M Q and no square letter opens or closes all the words of M."""
    words, left, right = by_word(matrix), t.ONE, t.ONE
    for end in (0, -1):
        while (
            len(words) > 1 and all(words) and len(ends := {word[end] for word in words}) == 1 and is_square(tuple(ends))
        ):
            words = {word[:-1] if end else word[1:]: scale for word, scale in words.items()}
            left, right = (left, ends.pop() * right) if end else (left * ends.pop(), right)
    return left, algebra.normal(sp.Add(*(scale * sp.Mul(*word) for word, scale in words.items()))), right


def other_determinant(algebra: Algebra, matrix: Expr, size: Expr) -> Expr:
    left, core, right = _common_factors(algebra, matrix, size)
    if core != matrix:
        return det(left, size) * det(core, size) * det(right, size)
    updates = [*_updates(algebra, matrix, size), *_updates(algebra, algebra.normal(t.Transposed(matrix)), size)]
    if update := min(updates, key=lambda update: _rank(update.core), default=None):
        return det(update.base, size) * det(update.core, update.size)
    scale = _monic(algebra, matrix)
    return t.Power(scale, size) * det(matrix / scale, size)


def other_inverse(algebra: Algebra, matrix: Expr, size: Expr) -> Expr:
    for pivot, other in halves(algebra, matrix, size):
        if is_invertible(algebra, block(algebra, matrix, pivot, pivot), shape(pivot)[1]):
            return _by_blocks(algebra, matrix, pivot, other)
    left, core, right = _common_factors(algebra, matrix, size)
    if core != matrix:
        return inverse(right, size) * inverse(core, size) * inverse(left, size)
    if update := min(_updates(algebra, matrix, size), key=lambda update: _rank(update.core), default=None):
        turned = inverse(update.core, update.size)
        whole = turned if update.left.is_commutative else 1 - update.left * turned * update.right
        return whole * inverse(update.base, size)
    scale = _monic(algebra, matrix)
    return inverse(matrix / scale, size) / scale


def _by_blocks(algebra: Algebra, matrix: Expr, pivot: Expr, other: Expr) -> Expr:
    corner = inverse(block(algebra, matrix, pivot, pivot), shape(pivot)[1])
    schur = inverse(complement(algebra, matrix, pivot, other), shape(other)[1])
    left = other - pivot * corner * block(algebra, matrix, pivot, other)
    right = flipped(other) - block(algebra, matrix, other, pivot) * corner * flipped(pivot)
    return pivot * corner * flipped(pivot) + left * schur * right
