"""The classical inequalities for vectors and matrices, as lemmas about the traces in a goal."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import definite, words
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.tactics import Goal, Way, by_lemmas
from kenzan.engine.prove.terms import Expr, Stuck

MOST_TRACES = 8
MOST_VECTORS = 4


def cauchy_schwarz(goal: Goal) -> Iterator[Way]:
    """tr(U' M V)^2 <= tr(U' M U) tr(V' M V), for a semidefinite M, wherever the goal speaks of all three."""
    algebra, traces = goal.algebra, t.parts(goal.gap, t.Trace)
    lemmas = []
    for atom in traces[:MOST_TRACES] if not goal.is_equation else ():
        for left, middle, right in _cuts(algebra, words.letters(atom.args[0]), t.parts(goal.gap, t.Matrix)):
            with suppress(Stuck), algebra.trace.aside():
                rows, columns = words.shape(left)[0], words.shape(right)[1]
                first = algebra.normal(t.Trace(left * middle * t.Transposed(left), rows, rows))
                second = algebra.normal(t.Trace(t.Transposed(right) * middle * right, columns, columns))
                if {*t.parts(first * second, t.Trace)} <= {*traces} and first != atom:
                    lemmas += [t.NonNeg(first), t.NonNeg(second), t.NonNeg(first * second - atom**2)]
    yield from by_lemmas(goal.without(cauchy_schwarz), message("rule.cauchy-schwarz"), lemmas, lemmas[2:3])


def _cuts(algebra: Algebra, word: words.Word, letters: tuple[Expr, ...]) -> Iterator[tuple[Expr, Expr, Expr]]:
    for start in range(1, len(word)):
        for end in range(start, len(word)):
            middle = sp.Mul(*word[start:end])
            left, right = sp.Mul(*word[:start]), sp.Mul(*word[end:])
            if middle == 1 or definite.grade(middle, algebra.context):
                yield left, middle, right
            for letter in letters if middle == 1 else ():  # u'v = u' M (M^-1 v)
                if words.kind(letter) == "definite" and words.shape(letter)[0] == words.shape(right)[0]:
                    yield left, letter, t.Inverse(letter, *words.shape(letter)) * right
                    yield left * t.Inverse(letter, *words.shape(letter)), letter, right


def complete_the_square(goal: Goal) -> Iterator[Way]:
    """Take d'A d away from a gap that is quadratic in a vector, where d is that vector less the vertex."""
    algebra = goal.algebra
    both_ways = (each for letter in t.parts(goal.gap, t.Matrix) for each in (letter, words.flipped(letter)))
    vectors = [letter for letter in dict.fromkeys(both_ways) if words.shape(letter)[1] == 1 and not words.kind(letter)]
    for vector in vectors[:MOST_VECTORS] if goal.gap.is_commutative and not goal.is_equation else ():
        matrix, linear = map(algebra.normal, _quadratic(goal.gap, vector))
        size = words.shape(vector)[0]
        grade = definite.grade(matrix, algebra.context) if matrix is not t.ZERO else definite.UNKNOWN
        if grade == definite.DEFINITE:
            inverse = 1 / matrix if matrix.is_commutative else t.Inverse(matrix, size, size)
            vertices = [-inverse * linear / 2]
        else:
            vertices = [other for other in vectors if grade and other != vector and words.shape(other)[0] == size]
        for vertex in vertices:
            square, length = (t.Transposed(vector - vertex) * middle * (vector - vertex) for middle in (matrix, t.ONE))
            rest, below = goal.gap - square, goal.without(complete_the_square)
            formula = (t.NonNeg(square),)
            yield Way(message("rule.complete-square"), [below.of(rest)], formula)
            if grade == definite.DEFINITE and isinstance(goal.statement, t.Pos):
                subgoals = [below.asking(t.Zero(rest)), below.asking(t.Pos(length))]
                yield Way(message("rule.complete-square"), subgoals, formula)


def _quadratic(gap: Expr, vector: Expr) -> tuple[Expr, Expr]:
    """A and b such that the gap is v'A v + b'v and other terms. A is symmetric."""
    matrix, linear, row = t.ZERO, t.ZERO, words.flipped(vector)
    for term in t.terms(gap):
        traces = [base for base in t.factors(term)[1] if isinstance(base, t.Trace) and base.has(vector, row)]
        if len(traces) == 1 and traces[0].args[1] == 1 and not (scale := term / traces[0]).has(vector, row):
            word = words.letters(traces[0].args[0])
            middle = sp.Mul(*word[word[0] == row : len(word) - (word[-1] == vector)])
            turned = middle if middle.is_commutative else t.Transposed(middle)
            if (word[0], word[-1]) == (row, vector):
                matrix += scale * (middle + turned) / 2
            elif word[0] == row or word[-1] == vector:
                linear += scale * (middle if word[0] == row else turned)
    return matrix, linear


def trace_and_determinant(goal: Goal) -> Iterator[Way]:
    """log det A <= tr A - n if the eigenvalues are positive, as for a product of two definite matrices."""
    algebra, lemmas = goal.algebra, []
    for atom in t.parts(goal.gap, t.Trace) if not goal.is_equation else ():
        matrix, size = atom.args[:2]
        letters = words.letters(matrix)
        if len(letters) <= 2 and all(definite.grade(each, algebra.context) == definite.DEFINITE for each in letters):
            lemmas.append(t.NonNeg(atom - size - t.Log(t.Det(matrix, size, size))))
    yield from by_lemmas(goal.without(trace_and_determinant), message("rule.log-determinant"), lemmas)
