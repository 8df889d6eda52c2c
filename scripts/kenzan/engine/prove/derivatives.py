"""Derivatives. The result is not in normal form, and holds where every operation is smooth."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import enter, near
from kenzan.engine.prove.matrix_slopes import matrix_slope, takes_matrices
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.standing import is_presumed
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
    if head in (t.Call, t.Derived) and not takes_matrices(expr):
        return _of_call(expr, d)
    if head is t.Diff:
        return d(_expanded(algebra, expr))
    return _of_binder(algebra, expr, x) if head in (t.Sum, t.Int) else matrix_slope(expr, d)


def _of_call(expr: Expr, d: Callable[[Expr], Expr]) -> Expr:
    """The chain rule, with one more derivative by each argument in turn."""
    call, counts = (expr, [0] * (len(expr.args) - 1)) if isinstance(expr, t.Call) else expr.args
    raised = [sp.Tuple(*counts[:index], counts[index] + 1, *counts[index + 1 :]) for index in range(len(counts))]
    return sp.Add(*(t.Derived(call, orders) * d(arg) for orders, arg in zip(raised, call.args[1:], strict=True)))


def integrated(derived: Expr, x: Expr) -> Expr | None:
    """An undefined function with one derivative fewer by x, if x is one argument and occurs in no other."""
    call, counts = derived.args
    fewer = [count - int(arg == x) for count, arg in zip(counts, call.args[1:], strict=False)]
    if [arg for arg in call.args[1:] if x in t.free(arg)] != [x] or min(fewer) < 0 or takes_matrices(derived):
        return None
    return t.Derived(call, sp.Tuple(*fewer)) if any(fewer) else call


def _of_binder(algebra: Algebra, expr: Expr, x: Expr) -> Expr:
    """Term by term for a finite sum, and by Leibniz's rule where the integrand allows it."""
    domain = expr.domain
    ends = [(sign, end) for sign, end in zip((-1, 1), domain.args, strict=False) if x in t.free(end)]
    if x in t.free(expr.args[1]) or (ends and (expr.func is t.Sum or expr.args[1] != t.TRUE)):
        raise Stuck
    is_bounded = t.is_bounded(domain)
    variable, inner = enter(algebra, closed(algebra.normal(domain)) if is_bounded else algebra.normal(domain))
    body, condition = expr.opened(variable)
    slope = derivative(inner, body, x)
    inside = t.close(expr.func, variable, slope, domain, condition)
    if expr.func is t.Sum and is_bounded:
        return inside
    if x in t.free(body):
        both = sp.Tuple(body, slope)
        is_smooth = is_bounded and regular(inner, both, x, variable) and not is_presumed(algebra, expr)
        if not (is_smooth or (not ends and regular(inner, both, x) and _is_exponential_family(algebra, expr, x))):
            raise Stuck
    if not all(regular(algebra, t.subst(body, variable, end), x) for _, end in ends):
        raise Stuck
    algebra.note(message("rule.leibniz") if is_bounded or ends else message("rule.exponential-family"))
    return inside + sp.Add(*(sign * t.subst(body, variable, end) * derivative(algebra, end, x) for sign, end in ends))


def _is_exponential_family(algebra: Algebra, total: Expr, x: Expr) -> bool:
    """Each term is a(x) h(w) exp(b(x) u(w)). It is analytic in b where it is finite, and b passes through its value."""
    w, inner = enter(algebra, algebra.normal(total.domain))
    with algebra.trace.aside():
        body = inner.normal(total.opened(w)[0])
        if not is_opaque(body, w):
            algebra.normal(total)  # stuck unless it converges near the point too
        for factor in (factor for part in t.collect(body, w) for factor in sp.Mul.make_args(part)):
            if x in t.free(factor):
                rates = [b for b in t.collect(factor.args[0], x) if b != 1] if isinstance(factor, t.Exp) else []
                if len(rates) != 1 or w in t.free(rates[0]):
                    return False
                if not algebra.holds(algebra.normal(t.Not(t.Zero(derivative(algebra, rates[0], x))))):
                    return False
    return True


def _expanded(algebra: Algebra, expr: Expr) -> Expr:
    variable, inner = near(algebra, algebra.normal(expr.domain))
    body = expr.opened(variable)[0]
    try:
        slope = derivative(inner, body, variable)
        kinks = t.parts(slope, t.Abs, t.Power)
    except Stuck:
        value = inner.in_mode(Mode.EVALUATE).normal(body)
        slope = derivative(inner, value, variable)
        kinks = t.parts(value, t.Abs, t.Power, t.When, t.Floor, t.Asin, inside_binders=True)
    # The obligations speak of the row as it is written, and not of the kinks that its integrals turn out to have.
    if body.has(t.Int) and not all(_is_smooth(inner, part) for part in kinks if variable in t.free(part)):
        raise Stuck
    return t.subst(slope, variable, expr.domain)


def _is_smooth(algebra: Algebra, operation: Expr) -> bool:
    if isinstance(operation, t.Power) and algebra.context.evident(t.Whole(operation.args[1])):
        return True
    with algebra.trace.aside():
        return isinstance(operation, t.Abs | t.Power) and algebra.holds(
            algebra.normal(t.Not(t.Zero(operation.args[0])))
        )


def _diff(algebra: Algebra, expr: Expr) -> Expr:
    slope = algebra.normal(_expanded(algebra, expr))
    algebra.note(message("rule.derivative"), expr, "=", slope)
    return slope


DERIVATIVES = {t.Diff: _diff}
