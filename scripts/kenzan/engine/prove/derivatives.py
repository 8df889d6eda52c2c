"""Derivatives. The result is not in normal form, and holds where every operation is smooth."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import enter, near
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.terms import Expr, Stuck

SLOPES: dict[Any, Callable[[Expr], Expr]] = {
    t.Exp: t.Exp,
    t.Log: lambda x: 1 / x,
    t.Abs: lambda x: x / t.Abs(x),
    t.Gamma: lambda x: t.Gamma(x) * t.Polygamma(t.ZERO, x),
    t.Sin: t.Cos,
    t.Cos: lambda x: -t.Sin(x),
    t.Atan: lambda x: 1 / (1 + x**2),
    t.Asin: lambda x: t.Power(1 - x**2, -t.HALF),
    t.Erf: lambda x: 2 * t.Exp(-(x**2)) * t.Power(t.PI, -t.HALF),
    t.Floor: lambda x: t.ZERO,
}


def derivative(algebra: Algebra, expr: Expr, x: Expr) -> Expr:
    if x not in t.free(expr):
        return t.ZERO
    head, args = expr.func, expr.args

    def d(part: Expr) -> Expr:
        return derivative(algebra, part, x)

    if expr.is_Symbol or expr.is_Add:
        return sp.Add(*map(d, args)) if args else t.ONE
    if expr.is_Mul:
        return sp.Add(*(sp.Mul(*args[:index], d(arg), *args[index + 1 :]) for index, arg in enumerate(args)))
    if expr.is_Pow and expr.is_commutative:
        return args[1] * args[0] ** (args[1] - 1) * d(args[0])
    if head in SLOPES:
        return SLOPES[head](args[0]) * d(args[0])
    if head is t.Power:
        return args[1] * t.Power(args[0], args[1] - 1) * d(args[0]) + expr * t.Log(args[0]) * d(args[1])
    if head is t.Polygamma:
        return t.Polygamma(args[0] + 1, args[1]) * d(args[1])
    if head is t.When:
        return t.When(args[0], d(args[1]), d(args[2]))
    if head in (t.Call, t.Derived):
        return _of_call(expr, d)
    if head is t.Diff:
        return d(_expanded(algebra, expr))
    return _of_binder(algebra, expr, x) if head in (t.Sum, t.Int) else _of_matrices(algebra, expr, d)


def _of_call(expr: Expr, d: Callable[[Expr], Expr]) -> Expr:
    """The chain rule, with one more derivative by each argument in turn."""
    call, counts = (expr, [0] * (len(expr.args) - 1)) if isinstance(expr, t.Call) else expr.args
    raised = [sp.Tuple(*counts[:index], counts[index] + 1, *counts[index + 1 :]) for index in range(len(counts))]
    return sp.Add(*(t.Derived(call, orders) * d(arg) for orders, arg in zip(raised, call.args[1:], strict=True)))


def _of_matrices(algebra: Algebra, expr: Expr, d: Callable[[Expr], Expr]) -> Expr:
    if isinstance(expr, t.Trace | t.Transposed | t.Entry):
        return expr.func(d(expr.args[0]), *expr.args[1:])
    if isinstance(expr, t.Inverse):
        return -expr * d(expr.args[0]) * expr
    if expr.is_Pow:
        return d(expr.base) * expr.base ** (expr.exp - 1) + expr.base * d(expr.base ** (expr.exp - 1))
    if isinstance(expr, t.Det) and algebra.holds(algebra.normal(t.Not(t.Zero(expr)))):
        return expr * t.Trace(t.Inverse(*expr.args) * d(expr.args[0]), *expr.args[1:])
    raise Stuck


def _of_binder(algebra: Algebra, expr: Expr, x: Expr) -> Expr:
    """Term by term for a finite sum, and by Leibniz's rule where the integrand is smooth on the closed range."""
    domain = expr.domain
    if isinstance(domain, t.Set) or x in t.free(expr.args[1]):
        raise Stuck
    variable, inner = enter(algebra, closed(algebra.normal(domain)))
    body, condition = expr.opened(variable)
    slope = derivative(inner, body, x)
    if slope is not t.ZERO and not t.is_finite(domain):
        raise Stuck
    inside = t.close(expr.func, variable, slope, domain, condition)
    if expr.func is t.Sum:
        if x in t.free(domain):
            raise Stuck
        return inside
    smooth = is_opaque(body, variable) or slope is t.ZERO or regular(inner, slope, x, variable)
    ends = [(sign, end) for sign, end in zip((-1, 1), domain.args, strict=False) if x in t.free(end)]
    if not smooth or (
        ends and (condition != t.TRUE or not all(regular(algebra, t.subst(body, variable, end), x) for _, end in ends))
    ):
        raise Stuck
    algebra.note(message("rule.leibniz"))
    return inside + sp.Add(*(sign * t.subst(body, variable, end) * derivative(algebra, end, x) for sign, end in ends))


def _expanded(algebra: Algebra, expr: Expr) -> Expr:
    variable, inner = near(algebra, algebra.normal(expr.domain))
    body = expr.opened(variable)[0]
    try:
        slope = derivative(inner, body, variable)
    except Stuck:
        slope = derivative(inner, inner.in_mode(Mode.EVALUATE).normal(body), variable)
    return t.subst(slope, variable, expr.domain)


def _diff(algebra: Algebra, expr: Expr) -> Expr:
    slope = algebra.normal(_expanded(algebra, expr))
    algebra.note(message("rule.derivative"), expr, "=", slope)
    return slope


DERIVATIVES = {t.Diff: _diff}
