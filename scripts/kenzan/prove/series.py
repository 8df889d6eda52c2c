"""Evaluate a convergent sum: a polynomial times a term of the geometric, exponential or binomial series."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from kenzan.prove import terms as t
from kenzan.prove.algebra import Algebra
from kenzan.prove.binders import Opened
from kenzan.prove.derivatives import derivative
from kenzan.prove.regular import is_opaque
from kenzan.prove.terms import Expr, Stuck

Z = sp.Symbol("?z")
MOST_MISSING = 4
HIGHEST_DEGREE = 8


def _ratio(body: Expr, k: Expr) -> tuple[Expr, Expr] | None:
    """z such that the body's powers with k in the exponent are a constant times z^k, and those powers."""
    ratio, powers = t.ONE, t.ONE
    for base in (base for base in t.factors(body)[1] if isinstance(base, t.Exp | t.Power) and k in t.free(base)):
        line = t.linear_in(base.args[-1], k)
        if not line or (isinstance(base, t.Power) and k in t.free(base.args[0])):
            return None
        ratio, powers = ratio * base.func(*base.args[:-1], line[0]), powers * base
    return ratio, powers


def _kernels(opened: Opened, z: Expr) -> Iterator[tuple[Expr, Expr, Expr, Expr, str]]:
    """Coefficients c(k), the sum of c(k) Z^k from 0, its last index, its condition and its name."""
    k, high = opened.variable, opened.domain.args[1]
    factorial, inside_the_disc = t.Gamma(k + 1), t.Pos(1 - z**2)
    if high is t.OO:
        yield t.ONE, 1 / (1 - Z), high, inside_the_disc, "等比級数"
        yield 1 / factorial, t.Exp(Z), high, t.TRUE, "指数関数の級数"
    else:
        yield t.ONE, (1 - t.Power(Z, high + 1)) / (1 - Z), high, t.Not(t.Zero(z - 1)), "等比数列の和"
    for gamma in t.distinct(opened.body, t.Gamma):
        slope, rest = t.linear_in(gamma.args[0], k) or (0, 0)
        for r in (rest, rest - 1) if slope == 1 and high is t.OO and rest != 1 else ():
            series = t.Gamma(r) * t.Power(1 - Z, -r)
            if opened.inner.holds(t.Pos(r)):
                yield t.Gamma(k + r) / factorial, series, high, inside_the_disc, "負の二項級数"
        for n in (rest - 1 + step for step in range(MOST_MISSING)) if slope == -1 else ():
            whole = t.And(t.Whole(n), t.NonNeg(n))
            yield 1 / (factorial * t.Gamma(n - k + 1)), t.Power(1 + Z, n) / t.Gamma(n + 1), n, whole, "二項定理"


def _degrees(polynomial: Expr, k: Expr) -> dict[int, Expr] | None:
    groups = t.collect(polynomial, k)
    degrees = {t.factors(part)[1].get(k, 0): scale for part, scale in groups.items()}
    return (
        degrees
        if [k**degree for degree in degrees] == list(groups) and 0 <= min(degrees) <= max(degrees) <= HIGHEST_DEGREE
        else None
    )


def _from_zero(algebra: Algebra, opened: Opened) -> Expr | None:
    k, (low, high) = opened.variable, opened.domain.args
    if not (found := _ratio(opened.body, k)):
        return None
    z, powers = algebra.normal(found[0]), found[1]
    constant = t.subst(powers, k, t.ZERO)
    for kernel, series, last, condition, name in _kernels(opened, z):
        extra = t.ZERO if last == high else last - high
        degrees = _degrees(
            opened.inner.canonical(
                opened.inner.normal(
                    t.separate(opened.body, lambda f: True)[1].xreplace(dict.fromkeys(sp.Mul.make_args(powers), t.ONE))
                    / kernel
                )
            ),
            k,
        )
        nonempty = t.TRUE if high is t.OO else t.NonNeg(high - low + 1)
        fits = all(count.is_Integer and 0 <= count <= MOST_MISSING for count in (low, extra))
        if degrees and fits and algebra.holds(algebra.normal(t.And(condition, nonempty))):
            # Each factor k of the polynomial is one application of Z d/dZ.
            total = t.ZERO
            for degree in range(max(degrees) + 1):
                total, series = total + degrees.get(degree, 0) * series, Z * derivative(algebra, series, Z)
            if name == "二項定理" and max(degrees) and not algebra.holds(t.Not(t.Zero(z + 1))):
                continue  # differentiating lowers the power of 1 + z, perhaps below zero
            term = sp.Add(*(scale * k**degree for degree, scale in degrees.items())) * kernel * t.Power(z, k)
            missing = [*map(sp.Integer, range(low)), *(last - step for step in range(extra))]
            algebra.note(name)
            return algebra.normal(
                constant * (t.subst(total, Z, z) - sp.Add(*(t.subst(term, k, index) for index in missing)))
            )
    return None


def evaluate(algebra: Algebra, opened: Opened) -> Expr | None:
    k, (low, high) = opened.variable, opened.domain.args
    if not opened.body.is_commutative or opened.body.is_Add or is_opaque(opened.body, k) or low is -t.OO:
        return None
    if high is not t.OO and (degrees := _degrees(opened.body, k)) and algebra.holds(t.NonNeg(high - low + 1)):
        algebra.note("べき和の公式")
        bernoulli = sp.expand(sp.bernoulli(max(degrees) + 1, Z)) / (max(degrees) + 1)
        return algebra.normal(t.subst(bernoulli, Z, high + 1) - t.subst(bernoulli, Z, low))
    with suppress(Stuck):
        if (found := _from_zero(algebra, opened)) is not None:
            return found
    if "tables only" in algebra.modes:
        return None
    for shift in dict.fromkeys((low, -t.ONE, sp.Integer(-2))):
        with suppress(Stuck):
            moved = opened.rebuilt(opened.at(k + shift), domain=t.Range(low - shift, t.moved(high, -shift)))
            if shift != 0 and not (found := algebra.in_mode("tables only").normal(moved)).has(t.Sum):
                return found
    return None
