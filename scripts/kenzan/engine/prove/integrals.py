"""Evaluate a convergent integral: by the gamma and beta integrals, else by an antiderivative that we check."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from kenzan.core.diagnostic import Message, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.antiderivatives import antiderivative
from kenzan.engine.prove.assume import enter, is_occupied
from kenzan.engine.prove.derivatives import derivative, integrated
from kenzan.engine.prove.ranges import Opened
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.terms import Expr, Stuck

P, Q = sp.symbols("?p ?q")


@dataclass(frozen=True)
class Integrand:
    """constant * prod base^power * e^exponent * prod other^count, where the bases are positive."""

    constant: Expr
    powers: dict[Expr, Expr]
    exponent: Expr
    others: dict[Expr, int]


def dissect(algebra: Algebra, body: Expr, x: Expr) -> Integrand:
    constant, found = algebra.factored(body)
    powers: dict[Expr, Expr] = {}
    exponent, others = t.ZERO, {}
    for base, count in found.items():
        if x not in t.free(base):
            constant *= base**count
        elif isinstance(base, t.Exp):
            for part, scale in t.collect(count * base.args[0], x).items():
                if isinstance(part, t.Log):
                    powers[part.args[0]] = powers.get(part.args[0], t.ZERO) + scale
                else:
                    exponent += scale * part
        elif (base == x or base.is_Add) and (sign := algebra.sign(base)):
            constant *= sp.Integer(sign) ** count
            powers[sign * base] = powers.get(sign * base, t.ZERO) + count
        else:
            others[base] = count
    return Integrand(constant, powers, algebra.normal(exponent), others)


def _binomial(algebra: Algebra, expr: Expr, x: Expr) -> tuple[Expr, Expr, Expr] | None:
    """c, d and k such that the expression is c + d x^k."""
    groups = dict(t.collect(expr, x))
    constant = groups.pop(t.ONE, t.ZERO)
    if len(groups) != 1:
        return None
    ((part, scale),) = groups.items()
    shape = dissect(algebra, part, x)
    pure = list(shape.powers) == [x] and not shape.others and shape.exponent is t.ZERO
    return (constant, scale * shape.constant, shape.powers[x]) if pure else None


def _beta(a: Expr, b: Expr) -> Expr:
    return t.Gamma(a) * t.Gamma(b) / t.Gamma(a + b)


def _formula(inner: Algebra, shape: Integrand, x: Expr, high: Expr) -> tuple[Expr, list[Expr], Message] | None:
    """The integral from 0 of x^P base^Q or x^P e^exponent, what must be positive for it, and its name."""
    bases = [base for base in {*shape.powers, *(log.args[0] for log in shape.others)} if base != x]
    if not bases and shape.exponent is t.ZERO and high == 1:
        return 1 / (P + 1), [P + 1], message("rule.power-integral")
    pattern = _binomial(inner, bases[0] if bases else shape.exponent, x)
    if not pattern or len(bases) > 1 or (bases and shape.exponent is not t.ZERO):
        return None
    c, d, k = pattern
    s = (P + 1) / k
    if not bases and high is t.OO:
        name = message("rule.gaussian-integral") if k == 2 else message("rule.gamma-integral")
        return t.Exp(c) * t.Gamma(s) * t.Power(-d, -s) / t.Abs(k), [k**2, -d, s], name
    if bases and high is t.OO:
        return (
            t.Power(c, Q) * t.Power(c / d, s) * _beta(s, -Q - s) / t.Abs(k),
            [k**2, c, d, s, -Q - s],
            message("rule.beta-integral"),
        )
    return (
        (t.Power(c, Q) * _beta(s, Q + 1) / k, [k, c, s, Q + 1], message("rule.beta-integral"))
        if bases and inner.is_zero(c + d)
        else None
    )


def _standard(algebra: Algebra, body: Expr, opened: Opened) -> Expr | None:
    """Over (0, 1) or (0, infinity). A logarithm in the integrand is a derivative by the exponent."""
    x, inner = opened.variable, opened.inner
    shape = dissect(inner, body, x)
    if not all(isinstance(log, t.Log) and count > 0 for log, count in shape.others.items()):
        return None
    if not (found := _formula(inner, shape, x, opened.domain.args[1])):
        return None
    formula, positives, name = found
    for log, count in shape.others.items():
        for _ in range(count):
            formula = derivative(algebra, formula, P if log.args[0] == x else Q)
    values = {P: shape.powers.get(x, t.ZERO), Q: sp.Add(*(power for base, power in shape.powers.items() if base != x))}
    if not all(algebra.holds(algebra.normal(t.Pos(t.instance(part, values)))) for part in positives):
        return None
    value = algebra.normal(shape.constant * t.instance(formula, values))
    algebra.note(name, opened.rebuilt(), "=", value)
    return value


def _centre(opened: Opened) -> Expr:
    """The vertex of a quadratic in the integrand, or else 0."""
    x = opened.variable
    insides = [part.args[0] for part in t.parts(opened.body, t.Exp, t.Log, sp.Pow)]
    for groups in (t.collect(inside, x) for inside in insides):
        if x**2 in groups and x in groups and opened.inner.holds(t.Not(t.Zero(groups[x**2]))):
            return opened.inner.normal(-groups[x] / (2 * groups[x**2]))
    return t.ZERO


def _folded(algebra: Algebra, opened: Opened) -> Expr:
    """Cut at 0, and turn the left part over."""
    x, (low, high) = opened.variable, opened.domain.args[:2]
    halves = opened.over(t.ZERO, high) + opened.rebuilt(opened.at(-x), domain=t.between(t.ZERO, -low))
    algebra.note(message("rule.symmetry"), opened.rebuilt(), "=", halves)
    return halves


def _moves(algebra: Algebra, opened: Opened) -> Iterator[tuple[Expr, bool]]:
    """The same integral over standard ranges, and whether that form is worth keeping even if it stays unsolved."""
    x, (low, high) = opened.variable, opened.domain.args[:2]

    def moved(point: Expr, slope: Expr, end: Expr) -> Expr:
        return opened.rebuilt(slope * opened.at(point), domain=t.between(t.ZERO, end))

    if low is -t.OO and high is t.OO:
        if any(part.args[0].has(t.Exp) for part in t.parts(opened.body, t.Exp, sp.Pow) if x in t.free(part.args[0])):
            yield moved(t.Log(x), 1 / x, t.OO), False
        centre = _centre(opened)
        yield moved(centre + x, t.ONE, t.OO) + moved(centre - x, t.ONE, t.OO), True
    elif low is -t.OO or high is t.OO:
        if low == 0 and opened.body.has(t.Log(x) ** 2):
            yield opened.rebuilt(t.Exp(x) * opened.at(t.Exp(x)), domain=t.between(-t.OO, t.OO)), False
        if low != 0:
            yield moved(low + x if high is t.OO else high - x, t.ONE, t.OO), high == 0
    elif algebra.holds(t.Pos(high - low)):
        if (low, high) == (0, 1) and opened.body.has(t.Log(-t.Log(x))):
            yield moved(t.Exp(-x), t.Exp(-x), t.OO), False
        if (low, high) != (0, 1):
            start, end = (high, low) if high == 0 else (low, high)
            yield moved(start + (end - start) * x, high - low, t.ONE), False
        if low != 0 and algebra.holds(t.And(t.Pos(-low), t.NonNeg(high))):
            yield _folded(algebra, opened), True


def _proposal(opened: Opened) -> Expr | None:
    """A guess at an antiderivative."""
    x, body, inner = opened.variable, opened.body, opened.inner
    if isinstance(body, t.Derived):
        return integrated(body, x)
    if is_opaque(body, x):
        return None
    # The rules want the square completed. Whatever this does to the context, the guess is checked.
    centre = _centre(opened) if body.has(t.Exp) and not body.has(t.Log(x)) else t.ZERO
    centred = inner.normal(opened.at(x + centre))
    found = antiderivative(inner, centred, x)
    return None if found is None else t.subst(found, x, x - centre)


def _by_antiderivative(algebra: Algebra, opened: Opened) -> Expr | None:
    """The proposal must be continuous inside the range and differentiate back."""
    x, inner, proposal = opened.variable, opened.inner, _proposal(opened)
    if proposal is None or not regular(inner, proposal, x, *t.free(proposal)):
        return None
    primitive = inner.normal(proposal)
    if not inner.is_zero(inner.normal(derivative(inner, primitive, x) - opened.body)):
        return None
    inner.note(message("rule.antiderivative"), r"\frac{d}{d", x, r"} \left(", primitive, r"\right) =", opened.body)
    with_ends = enter(algebra, closed(opened.domain))[1]
    continuous = regular(with_ends, primitive, x)
    # Inside (0, m) the proposal may divide by m, and then says nothing of the empty range.
    if not (is_occupied(algebra, opened.domain) or regular(with_ends, primitive, x, *t.free(primitive))):
        return None

    def at(end: Expr) -> Expr:
        reached = continuous and end.args[0] not in t.INFINITIES
        return t.subst(primitive, x, end.args[0]) if reached else t.close(t.Lim, x, primitive, end)

    bottom, top = map(at, t.ends(opened.domain))
    return algebra.normal(top - bottom)


def evaluate(algebra: Algebra, opened: Opened) -> Expr | None:
    x, (low, high) = opened.variable, opened.domain.args[:2]
    if not opened.body.is_commutative:
        return None
    if is_opaque(opened.body, x):
        with suppress(Stuck):
            if (found := _by_antiderivative(algebra, opened)) is not None:
                return found
        return (
            algebra.normal(_folded(algebra, opened))
            if low == -high and t.is_finite(opened.domain) and low != 0
            else None
        )
    if low == 0 and high in (t.ONE, t.OO):
        with suppress(Stuck):
            if (found := _standard(algebra, opened.body, opened)) is not None:
                return found
    return _by_changing(algebra, opened)


def _by_changing(algebra: Algebra, opened: Opened) -> Expr | None:
    """By the tables after a standard change of variable, else by an antiderivative."""
    kept, tables = None, algebra.in_mode(Mode.TABLES_ONLY)
    is_whole_line = opened.domain.args[:2] == (-t.OO, t.OO)
    for form, keep in _moves(algebra, opened) if algebra is not tables or is_whole_line else ():
        with suppress(Stuck):
            mark = algebra.trace.mark()
            found = tables.normal(form)
            rules = [note.rule for note in algebra.trace.undo(mark) if not note.routine]
            if not found.has(t.Int):
                for rule in rules[-1:]:  # the reader sees this integral, and not our standard forms of it
                    algebra.note(rule, opened.rebuilt(), "=", found)
                return found
            kept = form if keep else kept
    if algebra is tables:
        return None
    with suppress(Stuck):
        if (found := _by_antiderivative(algebra, opened)) is not None:
            return found
    return None if kept is None else algebra.normal(kept)
