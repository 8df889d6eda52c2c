"""The signs that a number may have, and what a comparison with zero says of them."""

from functools import cache, lru_cache
from itertools import product

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr

Signs = frozenset[int]
ANY, POSITIVE, NONNEGATIVE = Signs({-1, 0, 1}), Signs({1}), Signs({0, 1})
NONZERO, NULL = Signs({-1, 1}), Signs({0})
ALLOWED = {t.Pos: POSITIVE, t.NonNeg: NONNEGATIVE, t.Zero: NULL}


@lru_cache(maxsize=100_000)
def comparison(statement: Expr) -> tuple[Expr, Signs] | None:
    if isinstance(statement, t.Not) and isinstance(statement.args[0], t.Zero):
        return statement.args[0].args[0], NONZERO
    return (statement.args[0], ALLOWED[statement.func]) if statement.func in ALLOWED else None


@lru_cache(maxsize=100_000)
def monomials(expr: Expr) -> frozenset[Expr]:
    """The terms of a number, or of what a statement compares with zero, without their coefficients."""
    if isinstance(expr, t.Or):
        return frozenset[Expr]().union(*map(monomials, expr.args))
    compared = comparison(expr)
    return frozenset(term.as_coeff_Mul()[1] for term in t.terms(compared[0] if compared else expr)) - {t.ONE}


@lru_cache(maxsize=100_000)
def as_multiple(expr: Expr, other: Expr) -> tuple[Expr, Expr] | None:
    """c and r such that the expression is c * other + r, where r is no longer than the expression."""
    mine = {rest: scale for scale, rest in (term.as_coeff_Mul() for term in t.terms(expr))}
    for scale, rest in (term.as_coeff_Mul() for term in t.terms(other)):
        if rest in mine and rest != 1:
            remainder = expr - (ratio := mine[rest] / scale) * other
            if len(t.terms(remainder)) <= len(mine):
                return ratio, remainder
    return None


@cache
def times(a: Signs, b: Signs) -> Signs:
    return Signs(x * y for x, y in product(a, b))


@cache
def plus(a: Signs, b: Signs) -> Signs:
    return Signs(sign for x, y in product(a, b) for sign in (ANY if x * y < 0 else [x or y]))
