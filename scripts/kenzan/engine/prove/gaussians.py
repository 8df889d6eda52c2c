"""Integrals over a vector of a polynomial times the exponential of a quadratic."""

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.binders import BINDERS, open_binder
from kenzan.engine.prove.definite import DEFINITE, grade
from kenzan.engine.prove.linear_maps import coefficients, holders
from kenzan.engine.prove.partitions import det, inverse
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import flipped, held, split

SCALE = sp.Symbol("?scale")
HIGHEST_MOMENT = 6


def integral(algebra: Algebra, expr: Expr) -> Expr:
    """The space has no finite volume, so only an undefined function's integral is left as it is."""
    if not isinstance(expr.domain, t.Space):
        return BINDERS[t.Int](algebra, expr)
    opened = open_binder(algebra, expr)
    x, found = opened.variable, []
    for part, scale in t.collect(opened.body, x).items():
        if is_opaque(part, x):
            value = BINDERS[t.Int](algebra, opened.rebuilt(part))
        elif opened.condition == t.TRUE and opened.domain.args[2] == 1:
            value = algebra.normal(_of_term(opened.inner, part, x, opened.domain))
        else:
            raise Stuck
        found.append(algebra.times(scale, value))
    return sp.Add(*found)


def _is_polynomial(expr: Expr, x: Expr) -> bool:
    if x not in t.free(expr):
        return True
    if isinstance(expr, t.Matrix):
        return bool(expr.args[0] == t.Held(x))
    if isinstance(expr, t.Sum):
        steady = x not in t.free(expr.domain) | t.free(expr.args[1])
        return (
            steady and t.is_finite(expr.domain) and isinstance(expr.domain, t.Range) and _is_polynomial(expr.args[0], x)
        )
    ring = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp > 0) or isinstance(expr, t.Trace | t.Entry)
    return bool(ring) and all(_is_polynomial(arg, x) for arg in expr.args)


def _of_term(algebra: Algebra, term: Expr, x: Expr, space: Expr) -> Expr:
    bells = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, t.Exp)]
    sums = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, t.Sum) and not _is_polynomial(factor, x)]
    if len(sums) == 1 and isinstance(sums[0].domain, t.Range) and t.is_finite(sums[0].domain):
        return _of_mixture(algebra, term, sums[0], x, space)
    weight = sp.Mul(*(factor for factor in sp.Mul.make_args(term) if factor not in bells))
    if len(bells) != 1 or not (_is_polynomial(bells[0].args[0], x) and _is_polynomial(weight, x)):
        raise Stuck
    constant, slope, precision = _completed(algebra, bells[0].args[0], x, space)
    size = space.args[1]
    covariance = algebra.normal(inverse(precision, size))
    mean = algebra.times(covariance, slope)
    volume = t.Power(2 * t.PI, size / 2) * t.Power(det(precision, size), -t.HALF)
    algebra.note(message("matrix.gaussian"))
    peak = t.Exp(constant + t.Trace(t.Transposed(slope) * mean, t.ONE, t.ONE) / 2)
    return volume * peak * t.subst(_smoothed(algebra, weight, x, space, covariance), x, mean)


def _of_mixture(algebra: Algebra, term: Expr, total: Expr, x: Expr, space: Expr) -> Expr:
    if x in t.free(total.domain) | t.free(total.args[1]):
        raise Stuck
    index, _ = algebra.context.deeper()
    body, condition = total.opened(index)
    inside = t.close(t.Int, x, term.xreplace({total: body}), space)
    return t.close(t.Sum, index, inside, total.domain, condition)


def _along(algebra: Algebra, expr: Expr, x: Expr, space: Expr) -> tuple[Expr, Expr, Algebra]:
    """A new direction, and the part of a polynomial that is linear in a move along it."""
    direction, context = algebra.context.deeper()
    inner = algebra.under(context)
    moved = inner.normal(t.subst(expr, x, held(x, space) + SCALE * held(direction, space)))
    linear = sp.Add(*(term / SCALE for term in t.terms(moved) if t.factors(term)[1].get(SCALE) == 1))
    if any(
        SCALE in t.free(base)
        for term in t.terms(moved)
        for base in (*t.factors(term)[1], *t.factors(term)[2])
        if base != SCALE
    ):
        raise Stuck
    return direction, linear, inner


def _slope(algebra: Algebra, expr: Expr, x: Expr, space: Expr) -> Expr:
    direction, linear, _ = _along(algebra, expr, x, space)
    return coefficients(algebra, linear, direction, space)


def _completed(algebra: Algebra, exponent: Expr, x: Expr, space: Expr) -> tuple[Expr, Expr, Expr]:
    """c, b and a positive definite A, such that the exponent is c + b^T x - x^T A x / 2."""
    slope = _slope(algebra, exponent, x, space)
    precision = algebra.normal(-_slope(algebra, slope, x, space))
    if x in t.free(precision):
        raise Stuck
    found = grade(precision, algebra.context)
    if found != DEFINITE and not (
        found and algebra.holds(algebra.normal(t.Not(t.Zero(det(precision, space.args[1])))))
    ):
        raise Stuck
    return algebra.normal(t.subst(exponent, x, t.ZERO)), algebra.normal(t.subst(slope, x, t.ZERO)), precision


def _smoothed(algebra: Algebra, weight: Expr, x: Expr, space: Expr, covariance: Expr) -> Expr:
    """The mean of a polynomial at x plus Gaussian noise: the sum of (L/2)^k / k!, where L is its weighted Laplacian."""
    total = term = weight
    for count in range(1, HIGHEST_MOMENT // 2 + 2):
        if x not in t.free(term):
            return total
        one, linear, inner = _along(algebra, term, x, space)
        other, bilinear, inner = _along(inner, linear, x, space)
        term = algebra.normal(_contracted(inner, bilinear, (one, other), space, covariance) / (2 * count))
        total += term
    raise Stuck


def _contracted(algebra: Algebra, expr: Expr, pair: tuple[Expr, Expr], space: Expr, covariance: Expr) -> Expr:
    """The mean of a form in two directions, when both are the same noise."""
    return sp.Add(*(_contracted_term(algebra, term, pair, space, covariance) for term in t.terms(expr)))


def _contracted_term(algebra: Algebra, term: Expr, pair: tuple[Expr, Expr], space: Expr, covariance: Expr) -> Expr:
    (one,), (other,) = (holders(term, direction) for direction in pair)
    if one == other and isinstance(one, t.Sum):
        index, context = algebra.context.deeper()
        body, condition = one.opened(index)
        inside = _contracted(algebra.under(context), body, pair, space, covariance)
        return term.xreplace({one: t.close(t.Sum, index, inside, one.domain, condition)})
    for holder, first, second in ((one, *pair), (other, *pair[::-1])):
        if holder.is_commutative:
            image = algebra.times(covariance, coefficients(algebra, holder, first, space))
            if one == other:
                return (
                    term / holder * t.Trace(coefficients(algebra, image, second, space), space.args[1], space.args[1])
                )
            return t.subst(term / holder, second, image)
    scale, word = split(term)
    index = min(word.index(one), word.index(other))
    if word[index] not in [held(each, space) for each in pair] or word[index + 1] not in [
        flipped(held(each, space)) for each in pair
    ]:
        raise Stuck
    return scale * sp.Mul(*word[:index], covariance, *word[index + 2 :])


GAUSSIANS = {t.Int: integral}
