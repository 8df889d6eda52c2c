"""Other forms of one inverse or determinant: Woodbury's identity, the determinant lemma, and inversion by blocks.

A sum of two words is A (1 + c w). Turning w round changes neither the determinant nor, but for a term, the inverse.
So each is brought to the least of these turns, and equal ones then look equal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.definite import is_schur_complement
from kenzan.engine.prove.partitions import block, complement, det, eliminations, inverse, is_invertible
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


def _common_factors(algebra: Algebra, matrix: Expr) -> tuple[Expr, Expr, Expr]:
    """P, M and Q, such that the matrix is P M Q and no square letter opens or closes all the words of M."""
    words, left, right = by_word(matrix), t.ONE, t.ONE
    for end in (0, -1):
        while (
            len(words) > 1 and all(words) and len(ends := {word[end] for word in words}) == 1 and is_square(tuple(ends))
        ):
            words = {word[:-1] if end else word[1:]: scale for word, scale in words.items()}
            left, right = (left, ends.pop() * right) if end else (left * ends.pop(), right)
    return left, algebra.normal(sp.Add(*(scale * sp.Mul(*word) for word, scale in words.items()))), right


def _least_update(algebra: Algebra, size: Expr, *matrices: Expr) -> Update | None:
    updates = (update for matrix in matrices for update in _updates(algebra, matrix, size))
    return min(updates, key=lambda update: _rank(update.core), default=None)


def other_determinant(algebra: Algebra, matrix: Expr, size: Expr) -> Expr | None:
    """The determinant of a sum by way of a simpler one; None if it is in its standard form."""
    if len(by_word(matrix)) < 2 or is_schur_complement(matrix, algebra.context):
        return None
    left, core, right = _common_factors(algebra, matrix)
    if core != matrix:
        return algebra.normal(det(left, size) * det(core, size) * det(right, size))
    mirror = algebra.normal(t.Transposed(matrix))
    if update := _least_update(algebra, size, matrix, mirror):
        if update.core in (matrix, mirror):
            return None
        algebra.note(message("matrix.determinant-lemma"))
        return algebra.normal(det(update.base, size) * det(update.core, update.size))
    scale = _monic(algebra, matrix)
    return None if scale == 1 else algebra.normal(t.Power(scale, size) * det(matrix / scale, size))


def other_inverses(algebra: Algebra, atoms: list[Expr], *, shared: bool) -> dict[Expr, Expr]:
    """Each in its standard form, or if `shared`, by way of the first one that has the same standard form."""
    found, firsts = {}, dict[Expr, Expr]()
    for atom in atoms:
        form = _plainer_inverse(algebra, *atom.args[:2])
        if form is None and (update := _least_update(algebra, atom.args[1], atom.args[0])):
            turned = inverse(update.core, update.size)
            if shared and update.size != 1:
                own = 1 - update.right * atom * update.base * update.left
                if (turned := firsts.setdefault(update.core, own)) == own:
                    continue
            whole = turned if update.left.is_commutative else 1 - update.left * turned * update.right
            form = whole * inverse(update.base, atom.args[1])
        elif form is None:
            scale = _monic(algebra, atom.args[0])
            form = inverse(atom.args[0] / scale, atom.args[1]) / scale
        if (normal := algebra.normal(form)) != atom:
            found[atom] = normal
    return found


def _plainer_inverse(algebra: Algebra, matrix: Expr, size: Expr) -> Expr | None:
    if ways := eliminations(algebra, matrix, size):
        return _by_blocks(algebra, matrix, *ways[0])
    left, core, right = _common_factors(algebra, matrix)
    return None if core == matrix else inverse(right, size) * inverse(core, size) * inverse(left, size)


def _by_blocks(algebra: Algebra, matrix: Expr, pivot: Expr, other: Expr) -> Expr:
    corner = inverse(block(algebra, matrix, pivot, pivot), shape(pivot)[1])
    schur = inverse(complement(algebra, matrix, pivot, other), shape(other)[1])
    left = other - pivot * corner * block(algebra, matrix, pivot, other)
    right = flipped(other) - block(algebra, matrix, other, pivot) * corner * flipped(pivot)
    return pivot * corner * flipped(pivot) + left * schur * right
