"""Prove an inequality from the sign of a derivative."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import sympy as sp
from sympy.core.symbol import Str

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import approach, assume
from kenzan.engine.prove.atoms import functions, replaced
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.growth import Growth
from kenzan.engine.prove.inequalities import take_logarithms
from kenzan.engine.prove.regular import regular
from kenzan.engine.prove.roots import zeros
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr, Stuck

MOST_VARIABLES = 3
MOST_ANCHORS = 2  # for each variable


def monotone(goal: Goal) -> Iterator[Way]:
    """The gap is not negative at some point, and moves away from there the right way."""
    if goal.is_equation or goal.needs_totals:
        return
    point, context = goal.algebra.context.deeper()
    algebra = goal.algebra.under(context)
    for x, curve in islice(_curves(goal, point), MOST_VARIABLES):
        with suppress(Stuck):
            for anchor in islice(_anchors(algebra, curve, point, x), MOST_ANCHORS):
                subgoals = _slopes(goal.asking(goal.statement, algebra), curve, point, anchor, x)
                yield Way(message("rule.monotone"), subgoals, (x, r"\to" if anchor in t.INFINITIES else "=", anchor))


def away_from_a_point(goal: Goal) -> Iterator[Way]:
    """A strict inequality for all values but one, as for the only maximum, is the likeliest to be proved this way."""
    excluded = (known for known in goal.algebra.context.known if isinstance(known, t.Not) and known.has(t.Zero))
    if (
        isinstance(goal.statement, t.Pos)
        and goal.used == 1
        and any(t.free(known) & t.free(goal.gap) for known in excluded)
    ):
        yield from take_logarithms(goal.for_free())  # a product is far easier to differentiate as a sum
        yield from monotone(goal)


def _curves(goal: Goal, point: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The quantities that the gap is a known smooth function of, and that function at the point."""
    inside = [arg for part in t.parts(goal.gap, t.Term) if not isinstance(part, t.Binder) for arg in part.args]
    quantities = {atom for arg in inside for atom in t.parts(arg, sp.Symbol, t.Call, t.Sum, t.Int)} - {t.PI}
    # Of an undefined function we know the slope only if a given speaks of it.
    rules = goal.algebra.context.rules
    sloped = {name for rule in rules for part in t.parts(rule.statement, t.Derived) for name in functions(part)}
    for x in sorted(sorted(quantities, key=t.ORDER, reverse=True), key=lambda atom: atom.has(t.Binder)):
        curve = replaced(goal.gap, x, point)
        moving = t.varying(curve, point)
        rough = any(isinstance(part, t.Abs | t.When | t.Sum) or not part.is_commutative for part in moving)
        if moving and not rough and all(part.args[0] in sloped for part in moving if isinstance(part, t.Call)):
            yield x, curve


def turning_points(algebra: Algebra, expr: Expr, x: Expr) -> Iterator[Expr]:
    """The zeros of the derivative's factors, then 0 and 1."""
    with algebra.trace.aside():
        slope = algebra.normal(derivative(algebra, expr, x))
    for base in algebra.factored(slope)[1]:
        yield from zeros(algebra, base, x)
    yield from (t.ZERO, t.ONE)


def _anchors(algebra: Algebra, curve: Expr, point: Expr, x: Expr) -> Iterator[Expr]:
    """Points where the curve is not negative, and up to which it is continuous. Where it is zero comes first."""
    others = sorted({*t.parts(curve, sp.Symbol, t.Call, t.Sum, t.Int)} - {t.PI}, key=t.ORDER)
    candidates = [*turning_points(algebra, curve, point), *others, *t.arguments(curve)]
    values = {}
    for anchor in dict.fromkeys(each for each in candidates if point not in t.free(each) and each != x):
        with suppress(Stuck), algebra.trace.aside():
            values[anchor] = algebra.normal(t.subst(curve, point, anchor))
    for anchor in sorted(values, key=lambda anchor: not algebra.is_zero(values[anchor])):
        if algebra.is_zero(values[anchor]) or (anchor not in others and algebra.holds(t.NonNeg(values[anchor]))):
            segment = algebra.under(algebra.context.knowing(t.NonNeg((point - anchor) * (x - point))))
            if regular(segment, curve, point):
                yield anchor
    if t.free(curve) <= {point, t.PI} and regular(assume(algebra, t.NonNeg(point - x)), curve, point):
        with algebra.trace.aside():
            ((far, _, along),) = approach(algebra, t.Approach(t.OO, Str("")))
            end = Growth(along, far).limit(along.normal(t.subst(curve, point, far)))
        if end not in t.INFINITIES and algebra.holds(t.NonNeg(end)):
            yield t.OO


def _slopes(goal: Goal, curve: Expr, point: Expr, anchor: Expr, x: Expr) -> Iterator[Goal]:
    algebra = goal.algebra
    if anchor is t.OO:
        stretches = {-1: t.Pos(point - x)}
    else:
        if isinstance(goal.statement, t.Pos):
            yield goal.asking(t.Or(t.Not(t.Zero(x - anchor)), t.Pos(t.subst(curve, point, anchor))))
        sides = [side for side in (1, -1) if not algebra.holds(algebra.normal(t.NonNeg(side * (anchor - x))))]
        stretches = {side: t.And(t.Pos(side * (point - anchor)), t.Pos(side * (x - point))) for side in sides}
    for side, stretch in stretches.items():
        inner = assume(algebra, stretch)
        slope = derivative(inner, curve, point)
        yield goal.of(side * slope, inner) if regular(inner, slope, point) else goal.asking(t.FALSE)
