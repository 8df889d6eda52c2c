"""Guess an antiderivative of a rational function, or of one times the root of a quadratic."""

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr, Stuck

HIGHEST_ROOTED = 4  # power of the quadratic in a denominator


def of_rational(algebra: Algebra, term: Expr, x: Expr) -> Expr:
    """Take one partial fraction away after another, until a polynomial is left."""
    if t.varying(term, x):
        raise Stuck
    scale, powers = algebra.factored(term)
    poles = {base: -count for base, count in powers.items() if count < 0 and x in t.free(base)}
    if not poles or scale is t.ZERO:
        degrees = _coefficients(algebra.monomial(scale, powers), x)
        return sp.Add(*(factor * x ** (degree + 1) / (degree + 1) for degree, factor in degrees.items()))
    base, order = poles.popitem()
    top = algebra.monomial(scale, {each: count for each, count in powers.items() if each not in (base, *poles)})
    residue = _quotient_modulo(algebra, top, algebra.product(poles.items()), base, x)
    rest = of_rational(algebra, algebra.normal(term - residue / base**order), x)
    return _over_a_power(algebra, residue, base, sp.Integer(order), x) + rest


def of_root(algebra: Algebra, term: Expr, x: Expr) -> Expr:
    """A polynomial times an odd power of the root. The normal form has a root of each factor of the quadratic."""
    exponents = [part for power in t.parts(term, t.Exp) for part in t.collect(power.args[0], x).items()]
    rooted = [log.args[0] for log, scale in exponents if isinstance(log, t.Log) and scale == t.HALF]
    quadratic = algebra.times(*rooted)
    if max(_coefficients(quadratic, x)) != 2:
        raise Stuck
    rational = algebra.normal(term / sp.Mul(*(t.Exp(t.Log(base) / 2) for base in rooted)))
    for count in range(HIGHEST_ROOTED):
        top = algebra.monomial(*algebra.factored(algebra.normal(rational * quadratic**count)))
        if min(t.degrees(top, x) or [-1]) >= 0:
            return _over_a_power(algebra, top, quadratic, count - t.HALF, x)
    raise Stuck


def _coefficients(polynomial: Expr, x: Expr) -> dict[int, Expr]:
    degrees = t.degrees(polynomial, x)
    if degrees is None or min(degrees, default=0) < 0:
        raise Stuck
    return degrees


def _listed(polynomial: Expr, x: Expr, count: int) -> list[Expr]:
    """Its first coefficients, from the constant up."""
    degrees = _coefficients(polynomial, x)
    return [degrees.get(degree, t.ZERO) for degree in range(count)]


def _divided(algebra: Algebra, top: Expr, bottom: Expr, x: Expr) -> tuple[Expr, Expr]:
    """The quotient and the remainder of two polynomials."""
    rest, divisor, quotient = _coefficients(top, x), _coefficients(bottom, x), t.ZERO
    leading = divisor.pop(order := max(divisor))
    while max(rest, default=-1) >= order:
        shift = max(rest) - order
        factor = algebra.normal(rest.pop(shift + order) / leading)
        quotient += factor * x**shift
        for degree, scale in divisor.items():
            rest[degree + shift] = rest.get(degree + shift, t.ZERO) - algebra.times(factor, scale)
    return algebra.normal(quotient), algebra.normal(sp.Add(*(scale * x**degree for degree, scale in rest.items())))


def _quotient_modulo(algebra: Algebra, top: Expr, bottom: Expr, base: Expr, x: Expr) -> Expr:
    """A line that agrees with top/bottom at the zeros of the base. Times its conjugate, the bottom is a constant."""
    degrees = _coefficients(base, x)
    if max(degrees) > 2:
        raise Stuck
    bottom = _divided(algebra, bottom, base, x)[1]
    conjugate = t.subst(bottom, x, -degrees.get(1, t.ZERO) / degrees[2] - x) if x in t.free(bottom) else t.ONE
    above, below = (_divided(algebra, algebra.normal(part * conjugate), base, x)[1] for part in (top, bottom))
    return algebra.normal(above / t.collect(below, x).get(t.ONE, t.ZERO))


def _over_a_power(algebra: Algebra, top: Expr, base: Expr, k: Expr, x: Expr) -> Expr:
    """Of a polynomial over the k-th power of a line or a quadratic."""
    if top is t.ZERO:
        return t.ZERO
    quotient, remainder = _divided(algebra, top, base, x)
    c, b, a = _listed(base, x, 3)
    level, slope = _listed(remainder, x, 2)
    primitive = t.Log(t.Abs(base)) if k == 1 else t.Power(base, 1 - k) / (1 - k)
    if a is t.ZERO:
        return level / b * primitive
    found = slope / (2 * a) * primitive + _over_a_power(algebra, quotient, base, k - 1, x)
    level = algebra.normal(level - slope * b / (2 * a))
    return found if algebra.is_zero(level) else found + level * _of_quadratic(algebra, (a, b, c), k, x)


def _of_quadratic(algebra: Algebra, coefficients: tuple[Expr, Expr, Expr], k: Expr, x: Expr) -> Expr:
    """Of 1 over its k-th power, by the recurrence towards k = 1 or k = 1/2."""
    a, b, c = coefficients
    quadratic, slope, gap = a * x**2 + b * x + c, 2 * a * x + b, algebra.normal(4 * a * c - b**2)
    if k > 1:
        lower = _of_quadratic(algebra, coefficients, k - 1, x)
        return (slope * t.Power(quadratic, 1 - k) + 2 * a * (2 * k - 3) * lower) / ((k - 1) * gap)
    if k < 0:
        higher = _of_quadratic(algebra, coefficients, k + 1, x)
        return (k * gap * higher - slope * t.Power(quadratic, -k)) / (2 * a * (2 * k - 1))
    if not (sign := algebra.sign(gap if k == 1 else a)):
        raise Stuck
    if k == 1 and sign > 0:
        return 2 * t.Atan(slope / _root(gap)) / _root(gap)
    if k == 1:
        return t.Log(t.Abs((slope - _root(-gap)) / (slope + _root(-gap)))) / _root(-gap)
    if sign > 0:
        return t.Log(t.Abs(slope + 2 * _root(a * quadratic))) / _root(a)
    return -t.Asin(slope / _root(-gap)) / _root(-a)


def _root(square: Expr) -> Expr:
    return t.Power(square, t.HALF)
