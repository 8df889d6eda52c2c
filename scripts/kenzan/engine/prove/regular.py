"""Whether a term is defined and continuous wherever the context allows its variables to be."""

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import enter
from kenzan.engine.prove.terms import Expr

ROUGH = (t.When, t.Floor, t.Binomial, t.Sup, t.Lim, t.Diff, t.Expect, t.Tending)


def is_opaque(expr: Expr, variable: Expr) -> bool:
    """Whether an undefined function of the variable occurs. The page takes the integrals of such terms to be finite."""
    holders = t.parts(expr, t.Call, t.Int, inside_binders=True)
    return any(
        variable in t.free(part)
        if isinstance(part, t.Call)
        else variable in t.free(part.domain) and is_opaque(part.args[0], part.args[3])
        for part in holders
    )


def closed(domain: Expr) -> Expr:
    return t.between(domain.args[0], domain.args[1], "[]") if isinstance(domain, t.Interval) else domain


def interior(domain: Expr) -> Expr:
    return t.between(domain.args[0], domain.args[1]) if isinstance(domain, t.Interval) else domain


def regular(algebra: Algebra, expr: Expr, *variables: Expr) -> bool:
    if t.free(expr).isdisjoint(variables):
        return True
    if isinstance(expr, ROUGH):
        return False
    if isinstance(expr, t.Binder):
        if not t.is_finite(expr.domain) or expr.args[1] != t.TRUE:
            return False
        variable, inner = enter(algebra, closed(expr.domain))
        return regular(algebra, expr.domain, *variables) and regular(
            inner, expr.opened(variable)[0], variable, *variables
        )
    return all(regular(algebra, arg, *variables) for arg in expr.args) and _is_in_domain(algebra, expr)


def is_defined(algebra: Algebra, expr: Expr) -> bool:
    """The operations outside every binder are inside their domains."""
    return all(_is_in_domain(algebra, part) for part in t.parts(expr, sp.Pow, t.Log, t.Gamma, t.Power))


def _is_in_domain(algebra: Algebra, operation: Expr) -> bool:
    with algebra.trace.aside():
        return algebra.holds(algebra.normal(_condition(operation)))


def _condition(expr: Expr) -> Expr:
    if expr.is_Pow and expr.exp < 0:
        return t.Not(t.Zero(expr.base))
    if isinstance(expr, t.Log | t.Gamma | t.Polygamma):
        return t.Pos(expr.args[-1])
    if isinstance(expr, t.Inverse):
        return t.Not(t.Zero(t.Det(*expr.args)))
    if isinstance(expr, t.Power):
        base, exponent = expr.args
        whole = t.And(t.Whole(exponent), t.Or(t.NonNeg(exponent), t.Not(t.Zero(base))))
        return t.Or(t.Pos(base), t.And(t.NonNeg(base), t.Pos(exponent)), whole)
    return t.NonNeg(1 - expr.args[0] ** 2) if isinstance(expr, t.Asin) else t.TRUE
