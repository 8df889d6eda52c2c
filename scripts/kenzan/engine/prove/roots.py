"""Solve an equation for a variable that occurs in just one simple function."""

from collections.abc import Iterator

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr


def zeros(algebra: Algebra, expr: Expr, x: Expr) -> Iterator[Expr]:
    """Points where the expression vanishes; perhaps not all of them."""
    if any(base.is_Add and x in t.free(base) for base in algebra.numerator(expr)[1]):
        expr = algebra.numerator(expr)[0]
    groups = dict(t.collect(expr, x))
    constant = groups.pop(t.ONE, t.ZERO)
    if len(groups) != 1:
        if len(groups) == 2 and constant is t.ZERO and algebra.context.evident(t.Pos(first := next(iter(groups)))):
            yield from zeros(algebra, algebra.normal(expr / first), x)
        yield from _of_quadratic(algebra, t.degrees(expr, x) or {})
        return
    ((part, scale),) = groups.items()
    if not algebra.holds(t.Not(t.Zero(scale))):
        return
    value = algebra.product([(-constant, 1), (scale, -1)])
    if part == x:
        yield value
    elif isinstance(part, t.Log):
        yield from zeros(algebra, algebra.normal(part.args[0] - t.Exp(value)), x)
    elif part.is_Pow and part.exp == -1 and algebra.holds(t.Not(t.Zero(value))):
        yield from zeros(algebra, algebra.normal(part.base - 1 / value), x)
    elif part.is_Pow and part.base == x and algebra.holds(t.Pos(value)):
        yield (root := algebra.normal(t.Power(value, 1 / part.exp)))
        if part.exp.is_even:
            yield -root
    elif part.has(t.Exp) and algebra.holds(t.And(t.Pos(part), t.Pos(value))):
        yield from zeros(algebra, algebra.normal(t.Log(part) - t.Log(value)), x)


def _of_quadratic(algebra: Algebra, degrees: dict[int, Expr]) -> Iterator[Expr]:
    if degrees.keys() - {0} == {1, 2} and algebra.holds(t.Not(t.Zero(degrees[2]))):
        a, b, c = degrees[2], degrees[1], degrees.get(0, t.ZERO)
        if algebra.holds(t.Pos(discriminant := algebra.normal(b**2 - 4 * a * c))):
            for sign in (1, -1):
                yield algebra.normal((sign * t.Power(discriminant, t.HALF) - b) / (2 * a))
