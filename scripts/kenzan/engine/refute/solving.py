"""Values that may solve an equation among the givens. The caller checks each against the equation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random

from flint import arb, arb_mat, fmpq

from kenzan.engine.refute.numbers import Inconclusive, Value, basis, blurred, entries, identity, size, unit_matrix

MOST_UNKNOWNS = 64
Gap = Callable[[Value], Value]  # between the sides, for a value of the unknown


def root(f: Callable[[Value], Value]) -> Value:
    """By the secant method: exactly if the root is a simple fraction, else as a ball around it."""
    a: Value = fmpq(0)
    b: Value = fmpq(1, 4)
    at_a, at_b = f(a), f(b)
    for _ in range(40):
        slope = (at_b - at_a) / (b - a)
        if arb(slope).contains(0):
            break
        a, at_a, b = b, at_b, b - at_b / slope
        b = b if isinstance(b, fmpq) and b.height_bits() < 64 else arb(b).mid()
        if not abs(b) < 10**9:
            break
        if (at_b := f(b)) == 0:
            return b
        if arb(at_b).contains(0) or size(b - a) < 1e-45:
            simple = fmpq(*Fraction(float(b)).limit_denominator(10_000).as_integer_ratio())
            return simple if f(simple) == 0 else blurred(arb(b), 4 * size(at_b / slope))
    raise Inconclusive


def matrices(gap: Gap, start: arb_mat, rng: Random) -> Iterator[arb_mat]:
    """The least special come first: they keep most of the matrix that was drawn."""
    with suppress(Inconclusive, ZeroDivisionError):
        yield _if_linear(gap, start)
    if not isinstance(gap(start), arb_mat):
        with suppress(Inconclusive):
            yield start * arb(root(lambda t: gap(start * arb(t).exp()))).exp()
    kinds = _kinds(start)
    yield from rng.sample(kinds, len(kinds))
    yield from (_unit(start), 0 * start)


def is_scalar(matrix: arb_mat) -> bool:
    """Whether it is a multiple of the identity."""
    return bool(matrix.overlaps(_unit(matrix) * matrix[0, 0]))


def _unit(like: arb_mat) -> arb_mat:
    return unit_matrix(like.nrows(), like.ncols())


def _if_linear(gap: Gap, start: arb_mat) -> arb_mat:
    """One step of Newton's method, by least squares."""
    rows, columns = start.nrows(), start.ncols()
    if rows * columns > MOST_UNKNOWNS:
        raise Inconclusive
    here = gap(start)
    slopes, miss = arb_mat([entries(gap(start + move) - here) for move in basis(start)]), arb_mat([entries(here)])
    across = slopes.transpose()
    if slopes.nrows() >= slopes.ncols():
        step = slopes * (across * slopes).solve(miss.transpose())
    else:
        step = (slopes * across).solve(slopes * miss.transpose())
    return start - arb_mat(rows, columns, step.entries())


def _kinds(matrix: arb_mat) -> list[arb_mat]:
    """One with orthonormal rows or columns; if square, a symmetric and a skew one, and two projections."""
    unit, rows, columns = _unit(matrix), matrix.nrows(), matrix.ncols()
    if rows < columns:
        return [each.transpose() for each in _kinds(matrix.transpose())]
    skew, one = matrix * unit.transpose() - unit * matrix.transpose(), identity(fmpq(rows))
    orthonormal = (one - skew) * (one + skew).inv() * unit
    if rows > columns:
        return [orthonormal]
    direction = arb_mat(rows, 1, orthonormal.entries()[:rows])
    projection = direction * direction.transpose()
    oblique = projection + projection * matrix * (one - projection)
    return [orthonormal, matrix + matrix.transpose(), skew, projection, oblique]
