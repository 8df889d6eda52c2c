"""Which words of matrices are positive definite, or at least semidefinite."""

from collections.abc import Callable

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr

DEFINITE, SEMIDEFINITE, UNKNOWN = 2, 1, 0
Grade = Callable[[Expr], int]  # of a number: positive, non-negative or neither


def flipped(letter: Expr) -> Expr:
    """The transpose of a declared matrix."""
    call, kind, rows, columns = letter.args
    return letter if kind.name == "definite" else t.Matrix(call, Str("" if kind.name else "transposed"), columns, rows)


def grade(matrix: Expr, number: Grade) -> int:
    """A sum of semidefinite terms is definite if one of them is."""
    grades: list[int] = []
    for term in t.terms(matrix):
        scalar, _ = t.separate(term, lambda factor: False)
        grades.append(min(number(scalar), word_grade(t.factors(term)[2], number)))
    return max(grades, default=UNKNOWN) if all(grades) else UNKNOWN


def word_grade(word: tuple[Expr, ...], number: Grade) -> int:
    """B^T M B is semidefinite if M is."""
    if len(word) > 1 and isinstance(word[0], t.Transposed):
        outer = t.factors(word[0].args[0])[2]
        fits = word[0].args[0] == sp.Mul(*outer) and word[1:][-len(outer) :] == outer
        return min(word_grade(word[1 : -len(outer)], number), SEMIDEFINITE) if fits else UNKNOWN
    if len(word) > 1:
        ends = word[0], word[-1]
        both_definite = ends[0] == ends[1] and word_grade(ends[:1], number) == DEFINITE
        if both_definite or (isinstance(ends[0], t.Matrix) and flipped(ends[0]) == ends[1]):
            return min(word_grade(word[1:-1], number), DEFINITE if both_definite else SEMIDEFINITE)
        return UNKNOWN
    if not word or (isinstance(word[0], t.Matrix) and word[0].args[1].name == "definite"):
        return DEFINITE
    if isinstance(word[0], t.Sum):
        return min(grade(word[0].args[0], lambda scalar: int(scalar.is_Rational and scalar.p > 0)), SEMIDEFINITE)
    return DEFINITE if isinstance(word[0], t.Inverse) and grade(word[0].args[0], number) else UNKNOWN


def trace_grade(matrix: Expr, number: Grade) -> int:
    """The trace of a product of two semidefinite matrices is not negative."""
    word = t.factors(matrix)[2]
    if not word or matrix != sp.Mul(*word):
        return UNKNOWN
    rotations = [word[start:] + word[:start] for start in range(len(word))]
    pairs = [(turned[:cut], turned[cut:]) for turned in rotations for cut in range(len(word))]
    return max(min(word_grade(first, number), word_grade(second, number)) for first, second in pairs)
