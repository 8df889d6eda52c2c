"""The normal form of each function. A law is applied only after the signs that it needs are proved."""

from functools import lru_cache
from typing import Any

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.terms import Expr, Stuck

LONGEST_SHIFT = 200
HIGHEST_EXPANDED = 1000  # power of a sum
ODD: dict[Any, dict[Expr, Expr]] = {
    t.Atan: {t.ZERO: t.ZERO, t.ONE: t.PI / 4},
    t.Asin: {t.ZERO: t.ZERO, t.HALF: t.PI / 6, t.ONE: t.PI / 2},
    t.Erf: {t.ZERO: t.ZERO},
}
SINES = {
    0: t.ZERO,
    2: t.HALF,
    3: t.Power(sp.Integer(2), t.HALF) / 2,
    4: t.Power(sp.Integer(3), t.HALF) / 2,
    6: t.ONE,
}  # at k pi / 12


def argument(algebra: Algebra, expr: Expr) -> Expr:
    """An integral under a function is of no use as an atom, so it is evaluated if it can be."""
    if expr.has(t.Int):
        with algebra.trace.in_passing():
            found = algebra.canonical(algebra.in_mode(Mode.EVALUATE).normal(expr))
    else:
        found = algebra.canonical(algebra.normal(expr))
    if found in t.INFINITIES:
        raise Stuck
    return found


def _exp(algebra: Algebra, expr: Expr) -> Expr:
    algebra.note(message("rule.exponents"), routine=True)
    return algebra.times(t.Exp(argument(algebra, expr.args[0])))


@lru_cache(maxsize=1024)
def _log_of_number(number: Expr) -> tuple[Expr, ...]:
    """A term for each prime, as far as those are quickly found."""
    primes = sp.factorrat(number, limit=10_000) if max(number.p, number.q) < 10**40 else {number: 1}
    return tuple(count * t.Log(sp.Rational(prime)) for prime, count in primes.items() if prime != 1)


def _log(algebra: Algebra, expr: Expr) -> Expr:
    """The argument is positive, so it is the product of the absolute values of its factors."""
    scale, powers = algebra.factored(argument(algebra, expr.args[0]))
    if scale is t.ZERO:
        raise Stuck
    found = [*_log_of_number(abs(scale))]
    if len(powers) + len(found) > 1 or any(count != 1 for count in powers.values()):
        algebra.note(message("rule.logarithms"), routine=True)
    signs = {base: algebra.sign(base, strict=False) for base in powers}
    unsigned = [base for base, count in powers.items() if count % 2 and not signs[base]]
    if len(unsigned) == 1:  # the others leave it no choice
        signs[unsigned[0]] = sp.sign(scale) * sp.prod(
            signs[base] for base, count in powers.items() if count % 2 and signs[base]
        )
    for base, count in powers.items():
        sign = signs[base]
        found.append(count * (base.args[0] if isinstance(base, t.Exp) else t.Log(sign * base if sign else t.Abs(base))))
    return sp.Add(*found)


def _power(algebra: Algebra, expr: Expr) -> Expr:
    base, exponent = (argument(algebra, arg) for arg in expr.args)
    if exponent.is_Integer:
        if base.is_Add and abs(exponent) > HIGHEST_EXPANDED:
            raise Stuck
        return algebra.product([(base, int(exponent))])
    if algebra.holds(t.Pos(base)):
        algebra.note(message("rule.powers"), routine=True)
        with algebra.trace.aside():  # the reader sees a power, and no logarithm
            return algebra.normal(t.Exp(exponent * t.Log(base)))
    if base is t.ZERO:
        return algebra.normal(t.When(t.Zero(exponent), t.ONE, t.ZERO))
    scale, powers = algebra.factored(base)
    whole = algebra.context.is_whole(exponent)
    if base == -1 and whole:
        return _alternating(algebra, exponent)
    if whole or algebra.holds(t.NonNeg(base)):
        # Either every factor may be raised on its own, or their absolute values may.
        pieces = [(sp.sign(scale), 1), (abs(scale), 1), *powers.items()]
        pieces = [(factor if whole else algebra.normal(t.Abs(factor)), count) for factor, count in pieces]
        pieces = [(factor, count) for factor, count in pieces if factor != 1]
        if pieces != [(base, 1)] and (
            len(powers) > 1 or abs(scale) != 1 or not base.is_Add or whole or pieces[0][1] != 1
        ):
            return algebra.normal(sp.Mul(*(t.Power(factor, count * exponent) for factor, count in pieces)))
    return _peeled(algebra, base, exponent)


def _alternating(algebra: Algebra, exponent: Expr) -> Expr:
    """(-1) to a whole power. Its terms may be dropped or reduced only if each is whole."""
    pieces = [term.as_coeff_Mul() for term in t.terms(exponent)]
    if not all(count.is_Integer and algebra.context.is_whole(rest) for count, rest in pieces):
        return t.Power(-t.ONE, exponent)
    odd = sp.Add(*(rest for count, rest in pieces if count % 2 and rest != 1))
    for shift in (0, 1):
        if algebra.context.is_whole((odd + shift) / 2):
            return (-1) ** (exponent.as_coeff_Add()[0] + shift)
    return (-1) ** exponent.as_coeff_Add()[0] * t.Power(-t.ONE, odd)


def _peeled(algebra: Algebra, base: Expr, exponent: Expr) -> Expr:
    """Take whole powers out, as far as a base that may be zero allows."""
    if base.is_Add and algebra.context.is_whole(exponent) and algebra.holds(t.Pos(-base)):
        return algebra.normal(t.Power(-t.ONE, exponent) * t.Power(-base, exponent))
    count = int(exponent.as_coeff_Add()[0] // 1)
    if not algebra.holds(t.Not(t.Zero(base))):
        count = next((step for step in range(max(count, 0) + 2, 0, -1) if algebra.holds(t.NonNeg(exponent - step))), 0)
    return algebra.product([(base, count), (t.Power(base, exponent - count), 1)])


def _abs(algebra: Algebra, expr: Expr) -> Expr:
    value = algebra.normal(expr.args[0])
    algebra.note(message("rule.absolute-value"), routine=True)
    if sign := algebra.sign(value, strict=False):
        return sign * value
    scale, powers = algebra.factored(value)
    signs = {base: algebra.sign(base, strict=False) for base in powers}
    pairs = [(signs[base] * base if signs[base] else t.Abs(base), count) for base, count in powers.items()]
    return algebra.product([(abs(scale), 1), *pairs])


def _shift(algebra: Algebra, x: Expr) -> int:
    """How far x is above the point that the recurrence brings it to, without passing a pole."""
    count = int(sp.ceiling(x.as_coeff_Add()[0])) - 1
    if abs(count) > LONGEST_SHIFT:
        return 0
    steps = (step for step in range(1, count + 1) if not algebra.holds(t.Not(t.Zero(x - step))))
    return next(steps, count + 1) - 1


def _gamma(algebra: Algebra, expr: Expr) -> Expr:
    x = argument(algebra, expr.args[0])
    count = _shift(algebra, x)
    start = x - count
    pairs = [(start + step, 1) for step in range(count)] + [(x + step, -1) for step in range(-count)]
    if pairs:
        algebra.note(message("rule.gamma-recurrence"), routine=True)
    constant, rest = start.as_coeff_Add()
    if start in (t.ONE, t.HALF):
        value = algebra.normal(t.Power(t.PI, 1 - start))
    elif Mode.DUPLICATE in algebra.modes and constant == t.HALF and algebra.holds(t.Pos(start)):
        algebra.note(message("rule.gamma-duplication"))
        value = algebra.normal(
            t.Power(sp.Integer(4), -rest) * t.Power(t.PI, t.HALF) * t.Gamma(2 * rest + 1) / t.Gamma(rest + 1)
        )
    else:
        value = t.Gamma(start)
    return algebra.product([*pairs, (value, 1)])


def _polygamma(algebra: Algebra, expr: Expr) -> Expr:
    order, x = expr.args[0], argument(algebra, expr.args[1])
    count = _shift(algebra, x)
    steps = [(x - count + step) ** (-order - 1) for step in range(count)] + [
        -((x + step) ** (-order - 1)) for step in range(-count)
    ]
    return t.Polygamma(order, x - count) + algebra.normal((-1) ** order * sp.factorial(order) * sp.Add(*steps))


def _binomial(algebra: Algebra, expr: Expr) -> Expr:
    total, chosen = (argument(algebra, arg) for arg in expr.args)
    algebra.note(message("rule.binomial-coefficient"), routine=True)
    if chosen.is_Integer and chosen <= 40:
        return (
            algebra.normal(sp.Mul(*((total - step) / (step + 1) for step in range(chosen)))) if chosen >= 0 else t.ZERO
        )
    if all(algebra.holds(t.Pos(part + 1)) for part in (total, chosen, total - chosen)):
        return algebra.normal(t.Gamma(total + 1) / (t.Gamma(chosen + 1) * t.Gamma(total - chosen + 1)))
    beyond = t.And(t.Whole(total), t.NonNeg(total), t.Pos(chosen - total))
    if algebra.context.is_whole(chosen) and (algebra.holds(t.Pos(-chosen)) or algebra.holds(beyond)):
        return t.ZERO
    return t.Binomial(total, chosen)


def _trigonometric(algebra: Algebra, expr: Expr) -> Expr:
    """By the addition theorems, down to single angles."""
    x, is_sine = argument(algebra, expr.args[0]), isinstance(expr, t.Sin)
    scale, angle = x.as_coeff_Mul()
    turns = algebra.normal(x / t.PI)
    if turns.is_Rational:
        twelfths = (12 * turns + 6 * int(not is_sine)) % 24
        if (acute := min(twelfths % 12, 12 - twelfths % 12)) in SINES:
            return algebra.normal(SINES[acute] * (1 if twelfths < 12 else -1))
    elif algebra.context.is_whole(turns):
        return t.ZERO if is_sine else algebra.normal(t.Power(-t.ONE, turns))
    if scale < 0:
        return algebra.normal(expr.func(-x)) * (-1 if is_sine else 1)
    unit = t.HALF if Mode.DUPLICATE in algebra.modes else t.ONE
    first = (
        t.terms(x)[0] if x.is_Add else unit * angle if (scale / unit).is_Integer and scale <= 8 and angle != 1 else x
    )
    if first == x:
        return expr.func(x)
    algebra.note(message("rule.addition-theorem"))
    (sine, cosine), (other_sine, other_cosine) = ((t.Sin(part), t.Cos(part)) for part in (first, x - first))
    return algebra.normal(
        sine * other_cosine + cosine * other_sine if is_sine else cosine * other_cosine - sine * other_sine
    )


def _odd(algebra: Algebra, expr: Expr) -> Expr:
    x = argument(algebra, expr.args[0])
    sign = -1 if t.looks_negative(x) else 1
    return sign * ODD[expr.func].get(sign * x, expr.func(sign * x))


def _floor(algebra: Algebra, expr: Expr) -> Expr:
    x = argument(algebra, expr.args[0])
    whole = sp.Add(
        *(
            term // 1 if term.is_Rational else term
            for term in t.terms(x)
            if term.is_Rational or algebra.context.is_whole(term)
        )
    )
    return whole + (0 if (x - whole).is_Rational else t.Floor(x - whole))


def _call(algebra: Algebra, expr: Expr) -> Expr:
    return algebra.atom(bare_call(algebra, expr))


def bare_call(algebra: Algebra, call: Expr) -> Expr:
    return t.Call(call.args[0], *(argument(algebra, arg) for arg in call.args[1:]))


FUNCTIONS = {
    t.Exp: _exp,
    t.Log: _log,
    t.Power: _power,
    t.Abs: _abs,
    t.Gamma: _gamma,
    t.Polygamma: _polygamma,
    t.Binomial: _binomial,
    t.Sin: _trigonometric,
    t.Cos: _trigonometric,
    t.Floor: _floor,
    t.Call: _call,
    t.Derived: lambda algebra, expr: algebra.atom(t.Derived(bare_call(algebra, expr.args[0]), expr.args[1])),
    **dict.fromkeys(ODD, _odd),
}
