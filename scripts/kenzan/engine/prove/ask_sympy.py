"""Ask SymPy's own limit finder, on small terms only."""

from contextlib import suppress
from typing import Any

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr, Stuck

# Its algorithm is not for what oscillates or jumps, so sines, cosines, floors and powers of unknown sign are left out.
NATIVE: dict[Any, Any] = {
    **{t.Exp: sp.exp, t.Log: sp.log, t.Abs: sp.Abs, t.Gamma: sp.gamma, t.Polygamma: sp.polygamma},
    **{t.Atan: sp.atan, t.Asin: sp.asin, t.Erf: sp.erf, t.Binomial: sp.binomial},
    **{sp.Add: sp.Add, sp.Mul: sp.Mul, sp.Pow: sp.Pow},
}
CONSTANTS = {sp.pi: t.PI, sp.E: t.Exp(t.ONE)}
LARGEST = 45  # subexpressions; SymPy's time grows steeply with the size
X = sp.Symbol("x", positive=True)


def _to_native(expr: Expr) -> Expr:
    if expr.is_Rational:
        return expr
    if expr.is_Symbol:
        return sp.pi if expr == t.PI else X
    if expr.func not in NATIVE:
        raise Stuck
    return NATIVE[expr.func](*map(_to_native, expr.args))


def _from_native(expr: Expr) -> Expr:
    if expr.is_Rational or expr in t.INFINITIES:
        return expr
    if expr in CONSTANTS:
        return CONSTANTS[expr]
    if expr.is_Pow and not expr.exp.is_Integer:
        return t.Power(*map(_from_native, expr.args))
    for head, native in NATIVE.items():
        if expr.func is native:
            return head(*map(_from_native, expr.args))
    raise Stuck


def limit(algebra: Algebra, body: Expr, x: Expr) -> Expr:
    """Only without parameters: SymPy passes over the values at which a leading coefficient vanishes."""
    if t.free(body) <= {x, t.PI} and len(list(sp.preorder_traversal(native := _to_native(body)))) <= LARGEST:
        with suppress(ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError, sp.PoleError):
            return algebra.normal(_from_native(sp.gruntz(native, X, t.OO)))
    raise Stuck
