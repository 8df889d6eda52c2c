"""Evaluate a convergent sum: a polynomial times a term of the geometric, exponential or binomial series."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from kenzan.core.diagnostic import Message, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.ranges import Opened
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.terms import Expr, Stuck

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


@dataclass(frozen=True)
class Kernel:
    """The sum of coefficient * Z^k, for k from 0 to `last`, is `total` under the condition."""

    name: Message
    coefficient: Expr
    total: Expr
    condition: Expr
    last: Expr = t.OO
    smooth: Expr = t.TRUE  # what differentiating the total needs besides


def _kernels(opened: Opened, z: Expr) -> Iterator[Kernel]:
    k, high = opened.variable, opened.domain.args[1]
    factorial, inside_the_disc = t.Gamma(k + 1), t.Pos(1 - z**2)
    if high is t.OO:
        yield Kernel(message("rule.geometric-series"), t.ONE, 1 / (1 - Z), inside_the_disc)
        yield Kernel(message("rule.exponential-series"), 1 / factorial, t.Exp(Z), t.TRUE)
    else:
        yield Kernel(
            message("rule.geometric-sum"), t.ONE, (1 - t.Power(Z, high + 1)) / (1 - Z), t.Not(t.Zero(z - 1)), high
        )
    for gamma in t.parts(opened.body, t.Gamma):
        slope, rest = t.linear_in(gamma.args[0], k) or (0, 0)
        if slope == 1 and high is t.OO and rest != 1:
            yield from (_negative_binomial(k, r, z) for r in (rest, rest - 1) if opened.inner.holds(t.Pos(r)))
        if slope == -1 and high is not t.OO:
            yield from (_binomial(k, rest - 1 + step, z) for step in range(MOST_MISSING))


def _negative_binomial(k: Expr, r: Expr, z: Expr) -> Kernel:
    coefficient, total = t.Gamma(k + r) / t.Gamma(k + 1), t.Gamma(r) * t.Power(1 - Z, -r)
    return Kernel(message("rule.negative-binomial-series"), coefficient, total, t.Pos(1 - z**2))


def _binomial(k: Expr, n: Expr, z: Expr) -> Kernel:
    coefficient, total = 1 / (t.Gamma(k + 1) * t.Gamma(n - k + 1)), t.Power(1 + Z, n) / t.Gamma(n + 1)
    is_natural = t.And(t.Whole(n), t.NonNeg(n))
    return Kernel(message("rule.binomial-theorem"), coefficient, total, is_natural, n, t.Not(t.Zero(z + 1)))


def _polynomial(expr: Expr, k: Expr) -> dict[int, Expr] | None:
    degrees = t.degrees(expr, k)
    return degrees if degrees and 0 <= min(degrees) <= max(degrees) <= HIGHEST_DEGREE else None


def _from_zero(algebra: Algebra, opened: Opened) -> Expr | None:
    """The whole series from 0, less the few terms that the range leaves out."""
    k, (low, high) = opened.variable, opened.domain.args
    if not (found := _ratio(opened.body, k)) or not (high is t.OO or algebra.holds(t.NonNeg(t.length(opened.domain)))):
        return None
    z, powers = algebra.normal(found[0]), found[1]
    without_powers = opened.body.xreplace(dict.fromkeys(sp.Mul.make_args(powers), t.ONE))
    for kernel in _kernels(opened, z):
        extra = t.ZERO if kernel.last == high else kernel.last - high
        degrees = _polynomial(opened.inner.canonical(opened.inner.normal(without_powers / kernel.coefficient)), k)
        if not (degrees and all(count.is_Integer and 0 <= count <= MOST_MISSING for count in (low, extra))):
            continue
        if algebra.holds(algebra.normal(t.And(kernel.condition, kernel.smooth if max(degrees) else t.TRUE))):
            total, series = t.ZERO, kernel.total
            for degree in range(max(degrees) + 1):  # each factor k of the polynomial is one application of Z d/dZ
                total, series = total + degrees.get(degree, 0) * series, Z * derivative(algebra, series, Z)
            term = (
                sp.Add(*(scale * k**degree for degree, scale in degrees.items())) * kernel.coefficient * t.Power(z, k)
            )
            missing = [*map(sp.Integer, range(low)), *(kernel.last - step for step in range(extra))]
            value = t.subst(total, Z, z) - sp.Add(*(t.subst(term, k, index) for index in missing))
            value = algebra.normal(t.subst(powers, k, t.ZERO) * value)
            algebra.note(kernel.name, opened.rebuilt(), "=", value)
            return value
    return None


def evaluate(algebra: Algebra, opened: Opened) -> Expr | None:
    k, (low, high) = opened.variable, opened.domain.args
    if not opened.body.is_commutative or opened.body.is_Add or is_opaque(opened.body, k) or low is -t.OO:
        return None
    if high is not t.OO and (degrees := _polynomial(opened.body, k)) and algebra.holds(t.NonNeg(high - low + 1)):
        bernoulli = sp.expand(sp.bernoulli(max(degrees) + 1, Z)) / (max(degrees) + 1)
        value = algebra.normal(t.subst(bernoulli, Z, high + 1) - t.subst(bernoulli, Z, low))
        algebra.note(message("rule.power-sum"), opened.rebuilt(), "=", value)
        return value
    with suppress(Stuck):
        if (found := _from_zero(algebra, opened)) is not None:
            return found
    if Mode.TABLES_ONLY in algebra.modes:
        return None
    for shift in dict.fromkeys((low, -t.ONE, sp.Integer(-2))):
        with suppress(Stuck):
            moved = opened.rebuilt(opened.at(k + shift), domain=t.Range(low - shift, t.moved(high, -shift)))
            if shift != 0 and not (found := algebra.in_mode(Mode.TABLES_ONLY).normal(moved)).has(t.Sum):
                return found
    return None
