"""The value of a term at a point, as a ball that certainly holds it."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from math import floor
from operator import add, mul
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr, Stuck

BITS, GRID = 256, 10**9
MOST_TERMS = 2_000
FUNCTIONS: dict[Any, Callable[..., arb]] = {
    **{t.Exp: arb.exp, t.Log: arb.log, t.Abs: abs, t.Gamma: arb.gamma, t.Floor: arb.floor, t.Erf: arb.erf},
    **{t.Sin: arb.sin, t.Cos: arb.cos, t.Atan: arb.atan, t.Asin: arb.asin, t.Power: pow, sp.Pow: pow},
    sp.Add: lambda *terms: reduce(add, terms),
    sp.Mul: lambda *factors: reduce(mul, factors),
}


def truth(statement: Expr, point: Mapping[Expr, Fraction]) -> bool | None:
    """None if it cannot be told: a value is missing or undefined, or a ball holds zero."""
    with ctx.workprec(BITS):
        values = {atom: arb(fmpq(value.numerator, value.denominator)) for atom, value in point.items()}
        return _truth(statement, {**values, t.PI: arb.pi()})


def enclosure(constant: Expr) -> tuple[Expr, Expr]:
    """Short fractions strictly below and above it."""
    with ctx.workprec(BITS):
        scaled = _value(constant, {t.PI: arb.pi()}) * GRID
    nearest = floor(float(scaled))  # off by far less than 1, since the constants are small
    return sp.Rational(nearest - 1, GRID), sp.Rational(nearest + 2, GRID)


def _truth(statement: Expr, values: dict[Expr, arb]) -> bool | None:
    head = statement.func
    if head in (t.And, t.Or):
        found: bool | None = head is t.And
        for part in statement.args:
            if (one := _truth(part, values)) == (head is t.Or):
                return one
            found = None if one is None else found
        return found
    if head is t.Not:
        return None if (one := _truth(statement.args[0], values)) is None else not one
    if head not in (t.Pos, t.NonNeg, t.Zero, t.Whole):
        return None
    try:
        value = _value(statement.args[0], values)
    except Stuck:
        return None
    if head is t.Whole:
        return bool(value.is_integer()) if value.is_exact() or not value.contains_integer() else None
    if value.is_zero():
        return head is not t.Pos
    return None if value.contains(0) else head is not t.Zero and bool(value > 0)


def _value(expr: Expr, values: dict[Expr, arb]) -> arb:
    if expr not in values:
        if not (found := _computed(expr, values)).is_finite():
            raise Stuck
        values[expr] = found
    return values[expr]


def _computed(expr: Expr, values: dict[Expr, arb]) -> arb:
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr.func in FUNCTIONS:
        return FUNCTIONS[expr.func](*(_value(arg, values) for arg in expr.args))
    if isinstance(expr, t.Polygamma):
        order, x = int(expr.args[0]), _value(expr.args[1], values)
        return (-1) ** (order + 1) * arb.fac_ui(order) * arb(order + 1).zeta(x) if order else x.digamma()
    if isinstance(expr, t.When) and (holds := _truth(expr.args[0], values)) is not None:
        return _value(expr.args[1 if holds else 2], values)
    if isinstance(expr, t.Sum) and isinstance(expr.domain, t.Range) and not t.free(expr.domain):
        low, high = expr.domain.args
        if low.is_Integer and high.is_Integer and high - low < MOST_TERMS and not expr.args[0].has(t.Binder):
            term, index = t.When(expr.args[1], expr.args[0], t.ZERO), expr.args[3]
            return sum((_value(term, {**values, index: arb(k)}) for k in range(low, high + 1)), arb(0))
    raise Stuck
