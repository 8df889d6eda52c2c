"""Integrals over a vector of a polynomial times the exponential of a quadratic."""

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.binders import BINDERS
from kenzan.engine.prove.linear_maps import coefficients, holders
from kenzan.engine.prove.partitions import det, inverse
from kenzan.engine.prove.quadratics import along, completed, is_plain_sum, is_polynomial
from kenzan.engine.prove.ranges import open_binder
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import flipped, held, split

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


def _of_term(algebra: Algebra, term: Expr, x: Expr, space: Expr) -> Expr:
    factors = sp.Mul.make_args(term)
    if sums := [factor for factor in factors if isinstance(factor, t.Sum) and not is_polynomial(factor, x)]:
        return _of_mixture(algebra, term, sums[0], x, space)
    bells = [factor for factor in factors if isinstance(factor, t.Exp)]
    weight = sp.Mul(*(factor for factor in factors if factor not in bells))
    if len(bells) != 1 or not is_polynomial(weight, x):
        raise Stuck
    square, size = completed(algebra, algebra.normal(-bells[0].args[0]), x, space), space.args[1]
    mean = t.subst(_smoothed(algebra, weight, x, space, algebra.normal(inverse(square.matrix, size))), x, square.centre)
    algebra.note(message("matrix.gaussian"))
    return t.Power(2 * t.PI, size / 2) * t.Power(det(square.matrix, size), -t.HALF) * t.Exp(-square.least) * mean


def _of_mixture(algebra: Algebra, term: Expr, total: Expr, x: Expr, space: Expr) -> Expr:
    if not is_plain_sum(total, x):
        raise Stuck
    index, _ = algebra.context.deeper()
    return total.around(index, lambda body: t.close(t.Int, x, term.xreplace({total: body}), space))


def _smoothed(algebra: Algebra, weight: Expr, x: Expr, space: Expr, covariance: Expr) -> Expr:
    """The mean of a polynomial at x plus Gaussian noise: the sum of (L/2)^k / k!, where L is its weighted Laplacian."""
    total = term = weight
    for count in range(1, HIGHEST_MOMENT // 2 + 2):
        if x not in t.free(term):
            return total
        one, linear, inner = along(algebra, term, x, space)
        other, bilinear, inner = along(inner, linear, x, space)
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
        inside = one.around(index, lambda body: _contracted(algebra.under(context), body, pair, space, covariance))
        return term.xreplace({one: inside})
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
