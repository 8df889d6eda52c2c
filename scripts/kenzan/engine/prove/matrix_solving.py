"""What an equation between matrices lets us replace, and by what."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.linear_maps import as_unknown, coefficients
from kenzan.engine.prove.partitions import inverse, is_invertible
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import Word, by_word, end_letters, is_named, is_place, kind, minus, shape

Solution = tuple[Expr, Expr]


def matrix_solutions(algebra: Algebra, gap: Expr) -> Iterator[Solution]:
    """A letter that stands alone, since it can be replaced everywhere; else an unknown vector; else a word."""
    if gap.is_commutative:
        return
    gap = cleared(algebra, gap)
    words = {word: scale for word, scale in by_word(gap).items() if word and not all(map(is_place, word))}
    usable = [word for word, scale in words.items() if algebra.holds(t.Not(t.Zero(scale)))]

    def solved(word: Word) -> Solution:
        return sp.Mul(*word), algebra.normal(-_without(gap, word) / words[word])

    alone = [word for word in usable if len(word) == 1 and not _without(gap, word).has(word[0].args[0])]
    alone.sort(key=lambda word: (_reluctance(word[0], len(words)), not words[word].is_Rational))
    yield from map(solved, alone)
    yield from _unknown_vectors(algebra, gap)
    usable.sort(key=_plainness)
    yield from (solved(word) for word in usable if len(word) > 1 or not _without(gap, word).has(word[0]))


def _plainness(word: Word) -> tuple[int, int, bool]:
    """The longest word is replaced, or the one with the most sums, or the transpose."""
    return -len(word), -t.height(sp.Mul(*word)), not sp.Mul(*word).has(Str("transposed"))


def _reluctance(letter: Expr, count: int) -> int:
    """A sum is not found again inside a longer word, and the inverse of several sums hardly cancels."""
    if kind(letter) == "definite":
        return 1 if count <= 2 else 3
    return 0 if isinstance(letter, t.Matrix) else 2


def _without(gap: Expr, word: Word) -> Expr:
    return sp.Add(*(term for term in t.terms(gap) if t.factors(term)[2] != word))


def cleared(algebra: Algebra, gap: Expr) -> Expr:
    """Without an inverse that every word opens or closes with, or that stands between a sum and its cancelling."""
    for end in (0, 0, -1, -1):
        ends = end_letters(gap, end)
        inverses = [letter for letter in ends if isinstance(letter, t.Inverse)]
        if len(inverses) == 1 and (len(ends) == 1 or (inverses[0].has(t.Sum) and _is_under_a_sum(inverses[0], gap))):
            matrix = inverses[0].args[0]
            gap = algebra.times(gap, matrix) if end else algebra.times(matrix, gap)
    return gap


def _is_under_a_sum(letter: Expr, gap: Expr) -> bool:
    return any(isinstance(word[0], t.Sum) and word[0].has(letter) for word in by_word(gap) if word)


def _unknown_vectors(algebra: Algebra, gap: Expr) -> Iterator[Solution]:
    """M w + b = 0, where M is invertible. The inverse of a sum over the data would hardly cancel again."""
    if gap.is_commutative or shape(gap)[1] != 1:
        return
    size = shape(gap)[0]
    for vector in (letter for letter in end_letters(gap, -1) if is_named(letter) and shape(letter) == (size, 1)):
        with suppress(Stuck):
            matrix, constant = _linear_in(algebra, gap, vector)
            for sign in () if matrix.has(t.Sum) else (1, -1):
                if is_invertible(algebra, signed := algebra.normal(sign * matrix), size):
                    yield vector, algebra.normal(-sign * inverse(signed, size) * constant)


def _linear_in(algebra: Algebra, gap: Expr, vector: Expr) -> tuple[Expr, Expr]:
    variable, space, moved, _ = as_unknown(algebra, gap, vector)
    constant = sp.Add(*(term for term in t.terms(moved) if variable not in t.free(term)))
    return coefficients(algebra, minus(moved, constant), variable, space), constant
