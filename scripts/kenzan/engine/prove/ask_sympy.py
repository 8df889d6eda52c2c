"""Ask SymPy's own integrator and limit finder, on small terms only."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr, Stuck

NATIVE: dict[Any, Any] = {
    **{t.Exp: sp.exp, t.Log: sp.log, t.Power: sp.Pow, t.Abs: sp.Abs, t.Gamma: sp.gamma, t.Polygamma: sp.polygamma},
    **{t.Sin: sp.sin, t.Cos: sp.cos, t.Atan: sp.atan, t.Asin: sp.asin, t.Erf: sp.erf, t.Floor: sp.floor},
    **{t.Binomial: sp.binomial, sp.Add: sp.Add, sp.Mul: sp.Mul, sp.Pow: sp.Pow},
}
WITHOUT_ANTIDERIVATIVE = (t.Gamma, t.Binomial, t.Floor)
BY_PARTS = (t.Log, t.Atan, t.Asin, t.Erf)  # integration by parts removes one of these, but not two
INTEGRATOR_COST = 300  # in the steps of `Work`
LARGEST = 45  # subexpressions; SymPy's time grows steeply with the size


def _to_native(algebra: Algebra, expr: Expr, x: Expr, names: dict[Expr, Expr]) -> Expr:
    """Whatever does not depend on x becomes a symbol that knows its sign."""
    if expr.is_Rational or expr == t.PI:
        return expr if expr.is_Rational else sp.pi
    if expr.is_Symbol or (x not in t.free(expr) and isinstance(expr, t.Term | sp.Add) and t.free(expr) - {t.PI}):
        if expr not in names:
            sign = algebra.sign(expr)
            names[expr] = sp.Symbol(f"c{len(names)}", real=True, positive=sign > 0 or None, negative=sign < 0 or None)
        return names[expr]
    if expr.func not in NATIVE:
        raise Stuck
    if isinstance(expr, t.Exp):
        groups = t.collect(expr.args[0], x).items()
        pairs = [(part.args[0], scale) if isinstance(part, t.Log) else (None, scale * part) for part, scale in groups]
        return sp.Mul(
            *(
                (sp.E if base is None else _to_native(algebra, base, x, names)) ** _to_native(algebra, power, x, names)
                for base, power in pairs
            )
        )
    return NATIVE[expr.func](*(_to_native(algebra, arg, x, names) for arg in expr.args))


def _from_native(expr: Expr, names: dict[Expr, Expr]) -> Expr:
    if expr.is_Rational or expr in t.INFINITIES:
        return expr
    if isinstance(expr, sp.Piecewise):
        return _from_native(next((value for value, when in expr.args if not when.has(sp.Eq)), sp.nan), names)
    found = {native: ours for ours, native in names.items()} | {sp.pi: t.PI, sp.E: t.Exp(t.ONE)}
    if expr in found:
        return found[expr]
    head = (
        t.Power
        if expr.is_Pow and not expr.exp.is_Integer
        else next((ours for ours, native in reversed(NATIVE.items()) if expr.func is native), None)
    )
    if head is None:
        raise Stuck
    args = [_from_native(arg, names) for arg in expr.args]
    return t.Log(t.Abs(*args)) if head is t.Log else head(*args)


def _is_small(expr: Expr) -> bool:
    return sum(1 for _ in sp.preorder_traversal(expr)) <= LARGEST


@lru_cache(maxsize=1024)
def _integrated(native: Expr, x: Expr) -> Expr | None:
    from sympy.integrals.manualintegrate import manualintegrate
    from sympy.integrals.rationaltools import ratint

    with suppress(
        ArithmeticError, LookupError, NotImplementedError, RecursionError, TypeError, ValueError, sp.PolynomialError
    ):
        return ratint(native, x, real=True) if native.is_rational_function(x) else manualintegrate(native, x)
    return None


def antiderivative(algebra: Algebra, body: Expr, x: Expr) -> Expr | None:
    """A guess, for the caller to check."""
    algebra.work.spend(INTEGRATOR_COST)
    names: dict[Expr, Expr] = {}
    native = _to_native(algebra, body, x, names)
    found = _integrated(native, names[x]) if _is_small(native) and not _is_hopeless(body, x) else None
    return None if found is None else _from_native(found, names)


def _is_hopeless(body: Expr, x: Expr) -> bool:
    """The shapes on which SymPy searches for long, and mostly in vain. It has no budget that could be counted."""
    powers = [t.factors(term)[1] for term in t.terms(body)]
    below = [base for found in powers for base, count in found.items() if base.is_Add and count < 0]
    degree = max((t.factors(term)[1].get(x, 0) for base in below for term in t.terms(base)), default=0)
    functions = [part for part in t.parts(body, t.Term) if x in t.free(part)]
    inner = [part.args[0] for part in functions if not isinstance(part, t.Exp | t.Log | t.Power)]
    exponents = {part for exponential in t.parts(body, t.Exp) for part in t.collect(exponential.args[0], x)} - {t.ONE}
    plain = {part for part in exponents if not isinstance(part, t.Log)}
    waves = max(sum(abs(count) for base, count in found.items() if isinstance(base, t.Sin | t.Cos)) for found in powers)
    divisors = {base for found in powers for base, count in found.items() if count < 0}
    return any(
        (
            any(isinstance(part, WITHOUT_ANTIDERIVATIVE) for part in functions),
            not all(t.linear_in(u, x) for u in inner),
            any(len({base for base in found if isinstance(base, BY_PARTS)} & {*functions}) > 1 for found in powers),
            degree > 2 or len(below) > 3 or (degree == 2 and functions),
            len({part.args[0] for part in functions if isinstance(part, t.Sin | t.Cos)}) > 1,
            waves > 4 or (waves and (x in divisors or plain - {x})),
            any(isinstance(part, t.Log | t.Power) and _is_sum_of_waves(part.args[0]) for part in functions),
            any(x in found for found in powers) and any(base.has(t.Exp, t.Sin, t.Cos) for base in below),
            x in divisors and any(isinstance(part, t.Atan | t.Asin | t.Erf) for part in functions),
            t.Log(x) in divisors and x not in divisors,
            plain and any(isinstance(part, t.Log | t.Atan | t.Asin) for part in functions),
            len(plain) > 1 or x**2 in plain,
        )
    )


def _is_sum_of_waves(expr: Expr) -> bool:
    return bool(expr.is_Add and expr.has(t.Sin, t.Cos))


def limit(algebra: Algebra, body: Expr, x: Expr) -> Expr:
    """Only without parameters: SymPy passes over the values at which a leading coefficient vanishes."""
    names: dict[Expr, Expr] = {}
    if (
        t.free(body) <= {x, t.PI}
        and not body.has(t.Sin, t.Cos, t.Floor, t.Power)
        and _is_small(native := _to_native(algebra, body, x, names))
    ):
        with suppress(ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError, sp.PoleError):
            return algebra.normal(_from_native(sp.gruntz(native, names[x], t.OO), names))
    raise Stuck
