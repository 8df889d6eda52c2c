"""Guess an antiderivative by the rules of a first course. Nothing here is trusted: the caller differentiates it.

SymPy's integrator is not used, since its work cannot be counted and on some small terms it does not end.
"""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.atoms import replaced
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.partial_fractions import of_rational, of_root
from kenzan.engine.prove.roots import zeros
from kenzan.engine.prove.terms import Expr, Stuck

STEPS = 2_000
DEPTH = 3  # substitutions, one inside another
REMOVED_BY_PARTS = (t.Log, t.Atan, t.Asin, t.Erf)
Change = tuple[Expr, dict[Expr, Expr] | None]  # what to call u, and the atoms in terms of it; None to solve for x


def antiderivative(algebra: Algebra, body: Expr, x: Expr) -> Expr | None:
    with suppress(Stuck), algebra.trace.aside(), algebra.work.at_most(STEPS):
        return _of_sum(algebra, body, x, DEPTH)
    return None


def _of_sum(algebra: Algebra, body: Expr, x: Expr, depth: int) -> Expr:
    groups = t.collect(algebra.normal(body), x)
    return sp.Add(*(scale * _of_term(algebra, part, x, depth) for part, scale in groups.items()))


def _of_term(algebra: Algebra, term: Expr, x: Expr, depth: int) -> Expr:
    for rule in (of_rational, _of_exponential, _of_waves, _of_power, of_root):
        with suppress(Stuck):
            return rule(algebra, term, x)
    for change in _substitutions(algebra, term, x) if depth else ():
        with suppress(Stuck):
            return _substituted(algebra, term, x, change, depth - 1)
    return _by_parts(algebra, term, x, depth)


def _of_exponential(algebra: Algebra, term: Expr, x: Expr) -> Expr:
    """A power of x times exp(a x) or exp(-a x^2), by parts."""
    degree = t.factors(term)[1].get(x, 0)
    if degree < 0 or not isinstance(exponential := term / x**degree, t.Exp):
        raise Stuck
    (k, a), *others = (t.degrees(exponential.args[0], x) or {0: t.ZERO}).items()
    if others or k not in (1, 2) or algebra.sign(a) not in ((-1, 1) if k == 1 or degree % 2 else (-1,)):
        raise Stuck
    found, scale = t.ZERO, t.ONE
    while degree >= k - 1:
        found += scale * x ** (degree - k + 1) * exponential / (k * a)
        scale, degree = -scale * (degree - k + 1) / (k * a), degree - k
    if degree == 0:
        root = t.Power(-a, t.HALF)
        found += scale * t.Power(t.PI, t.HALF) * t.Erf(root * x) / (2 * root)
    return found


def _of_waves(algebra: Algebra, term: Expr, x: Expr) -> Expr:
    """exp(a x) times sines and cosines of multiples of x. Their product is a sum of cosines of `w x + phase`."""
    rate, waves = t.ZERO, [(t.ONE, t.ZERO, t.ZERO)]
    for base, count in t.factors(term)[1].items():
        if count < 0 or not isinstance(base, t.Exp | t.Sin | t.Cos):
            raise Stuck
        if x in t.free(w := algebra.normal(base.args[0] / x)):
            raise Stuck
        if isinstance(base, t.Exp):
            rate = w
            continue
        lag = t.PI / 2 if isinstance(base, t.Sin) else t.ZERO
        for _ in range(count):
            algebra.work.spend(len(waves))
            waves = [(size / 2, old + way * w, phase - way * lag) for size, old, phase in waves for way in (1, -1)]
    found = t.ZERO
    for size, w, phase in waves:
        cosine, sine = t.Cos(w * x + phase), t.Sin(w * x + phase)
        if w == rate == 0:
            found += size * cosine * x
        else:
            found += size * t.Exp(rate * x) * (rate * cosine + w * sine) / (rate**2 + w**2)
    return found


def _of_power(algebra: Algebra, term: Expr, x: Expr) -> Expr:
    """A multiple of u^p u', for any exponent."""
    for base in dict.fromkeys(part.args[0] for part in t.parts(term, t.Log, t.Power) if x in t.free(part.args[0])):
        guess = algebra.normal(term * base / _slope(algebra, base, x))
        ratio = algebra.monomial(*algebra.factored(algebra.normal(_slope(algebra, guess, x) / term)))
        if x not in t.free(ratio) and ratio is not t.ZERO:
            return guess / ratio
    raise Stuck


def _slope(algebra: Algebra, expr: Expr, x: Expr) -> Expr:
    return algebra.normal(derivative(algebra, expr, x))


def _substitutions(algebra: Algebra, term: Expr, x: Expr) -> Iterator[Change]:
    u, functions = algebra.context.deeper()[0], t.varying(term, x)
    for angle in dict.fromkeys(part.args[0] for part in functions if isinstance(part, t.Sin | t.Cos)):
        sine, cosine, other, length = t.Sin(angle), t.Cos(angle), t.Power(1 - u**2, t.HALF), t.Power(1 + u**2, t.HALF)
        yield sine, {sine: u, cosine: other}
        yield cosine, {cosine: u, sine: other}
        yield sine / cosine, {sine: u / length, cosine: 1 / length}
    yield from ((part, {part: u}) for part in functions if isinstance(part, REMOVED_BY_PARTS))
    if (degree := t.factors(term)[1].get(x, 0)) not in (0, -1):
        yield x ** (degree + 1), None
    for part in (part for part in functions if isinstance(part, t.Exp)):
        for inner, scale in t.collect(part.args[0], x).items():
            if not isinstance(inner, t.Log):
                yield (t.Exp(x if scale.is_Integer else scale * x) if inner == x else inner), None
            elif scale.is_Rational:
                yield t.Exp(inner / scale.q), None
    inside = (part.args[0] for part in functions if not isinstance(part, t.Exp))
    yield from ((inner, None) for inner in dict.fromkeys(inside) if inner != x)


def _substituted(algebra: Algebra, term: Expr, x: Expr, change: Change, depth: int) -> Expr:
    """Only a substitution that leaves fewer functions is followed by another."""
    (inner, values), (u, context) = change, algebra.context.deeper()
    beyond = algebra.under(context)
    if values is None:
        beyond = assume(beyond, t.Pos((algebra.sign(algebra.normal(inner), strict=False) or 1) * u))
        if (inverse := next(zeros(beyond, beyond.normal(inner - u), x), None)) is None:
            raise Stuck
        values = {x: inverse}
        beyond = assume(beyond, t.And(*(t.subst(known, x, inverse) for known in context.known if x in t.free(known))))
    body = algebra.normal(term / _slope(algebra, inner, x))
    for atom, value in values.items():
        body = replaced(body, atom, value)
    body = beyond.normal(body)
    gain = len(t.varying(term, x)) - len(t.varying(body, u))
    if x in t.free(body) or gain < 0:
        raise Stuck
    found = algebra.normal(t.subst(_of_sum(beyond, body, u, depth if gain else 0), u, inner))
    if not algebra.is_zero(_slope(algebra, found, x) - term):  # a sign was guessed, and wrongly
        raise Stuck
    return found


def _removable(term: Expr) -> list[Expr]:
    return [base for base in t.factors(term)[1] if isinstance(base, REMOVED_BY_PARTS)]


def _by_parts(algebra: Algebra, term: Expr, x: Expr, depth: int) -> Expr:
    """Differentiate the one logarithm or inverse function, or else the power of x before a wave."""
    powers = t.factors(term)[1]
    bases = _removable(term)
    if not bases and term.has(t.Sin, t.Cos):
        bases = [x]
    if len(bases) != 1 or powers.get(bases[0], 0) < 1:
        raise Stuck
    part = bases[0] ** powers[bases[0]]
    rest = algebra.normal(_of_sum(algebra, term / part, x, depth))
    if any(map(_removable, t.collect(rest, x))):  # the integral would be no simpler
        raise Stuck
    return part * rest - _of_sum(algebra, derivative(algebra, part, x) * rest, x, depth)
