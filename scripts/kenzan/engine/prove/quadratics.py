"""Polynomials in a vector, and completing the square in one."""

from dataclasses import dataclass

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.definite import DEFINITE, grade
from kenzan.engine.prove.linear_maps import coefficients
from kenzan.engine.prove.partitions import inverse, is_invertible
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import held

STEP = sp.Symbol("?step")


@dataclass(frozen=True)
class Square:
    """least + (x - centre)^T matrix (x - centre) / 2, where the matrix is positive definite."""

    least: Expr
    centre: Expr
    matrix: Expr


def is_polynomial(expr: Expr, x: Expr) -> bool:
    if x not in t.free(expr):
        return True
    if isinstance(expr, t.Matrix):
        return bool(expr.args[0] == t.Held(x))
    if isinstance(expr, t.Sum):
        return is_plain_sum(expr, x) and is_polynomial(expr.args[0], x)
    ring = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp > 0) or isinstance(expr, t.Trace | t.Entry)
    return bool(ring) and all(is_polynomial(arg, x) for arg in expr.args)


def is_plain_sum(total: Expr, x: Expr) -> bool:
    """Whether it has finitely many terms, and the same ones for every x."""
    domain = total.domain
    return t.is_counted(domain) and x not in t.free(domain) | t.free(total.args[1])


def along(algebra: Algebra, polynomial: Expr, x: Expr, space: Expr) -> tuple[Expr, Expr, Algebra]:
    """A new direction, and the part of the polynomial that is linear in a move along it."""
    direction, context = algebra.context.deeper()
    inner = algebra.under(context)
    moved = inner.normal(t.subst(polynomial, x, held(x, space) + STEP * held(direction, space)))
    if (degrees := _by_degree(moved)) is None:
        raise Stuck
    return direction, degrees.get(1, t.ZERO), inner


def _by_degree(expr: Expr) -> dict[int, Expr] | None:
    found: dict[int, Expr] = {}
    for term in t.terms(expr):
        degree = t.factors(term)[1].get(STEP, 0)
        found[degree] = found.get(degree, t.ZERO) + term / STEP**degree
    return None if any(STEP in t.free(part) for part in found.values()) else found


def _slope(algebra: Algebra, polynomial: Expr, x: Expr, space: Expr) -> Expr:
    direction, linear, _ = along(algebra, polynomial, x, space)
    return coefficients(algebra, linear, direction, space)


def completed(algebra: Algebra, expr: Expr, x: Expr, space: Expr) -> Square:
    if not is_polynomial(expr, x):
        raise Stuck
    slope, size = _slope(algebra, expr, x, space), space.args[1]
    matrix = _slope(algebra, slope, x, space)
    found = 0 if x in t.free(matrix) else grade(matrix, algebra.context)
    if found != DEFINITE and not (found and is_invertible(algebra, matrix, size)):
        raise Stuck
    constant, linear = (algebra.normal(t.subst(part, x, t.ZERO)) for part in (expr, slope))
    centre = algebra.normal(-inverse(matrix, size) * linear)
    return Square(algebra.normal(constant + t.Trace(t.Transposed(linear) * centre, t.ONE, t.ONE) / 2), centre, matrix)
