"""Tactics that compare sums and integrals by comparing what stands under them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.assume import assume, is_occupied
from kenzan.engine.prove.atoms import replaced
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.measure import Measure, measures, outer_measures
from kenzan.engine.prove.tactics import Goal, Way, by_lemmas
from kenzan.engine.prove.terms import Expr

MOST_WEIGHTS = 3
MOST_COMPARED = 5  # totals, each with every other


def pointwise(goal: Goal) -> Iterator[Way]:
    """Put everything over one range under one sign, and compare the integrands."""
    for measure in measures(goal):
        integrand, rest = measure.linear_part(goal.gap)
        if rest == goal.gap:
            continue
        # A strict inequality needs one strict part, and the integrand counts only if the range is not empty.
        strict, weak = goal.statement.func, t.Zero if goal.is_equation else t.NonNeg
        outside, inside = (weak, strict) if is_occupied(goal.algebra, measure.domain) else (strict, weak)
        apart = goal if rest.has(t.Binder) else replace(goal, depth=goal.used)  # a plain number gets no search
        conditions = {atom.opened(measure.x)[1] for atom in measure.atoms(goal.gap - rest)}
        under = _under(goal, measure, inside(integrand))
        if (
            len(conditions) == 1
            and (condition := conditions.pop()) != t.TRUE
            and isinstance(goal.statement, weak)
            and integrand.is_commutative
        ):
            under = under.asking(under.statement, assume(under.algebra, condition))
            under.algebra.note(message("rule.on-the-range"), condition)
        rule = message("rule.by-terms") if measure.head is t.Sum else message("rule.by-integrands")
        yield Way(rule, [apart.asking(outside(rest)), under])


def _under(goal: Goal, measure: Measure, statement: Expr) -> Goal:
    """A term of a sum may still be compared with that sum."""
    if isinstance(measure.domain, t.Range):
        return goal.asking(statement, measure.inner)
    return measure.at_each_point(goal, statement)


def spread(goal: Goal) -> Iterator[Way]:
    """What stands outside the sign is the total of its own multiple of a normalised weight."""
    for measure in measures(goal) if goal.used < 3 else ():
        integrand, rest = measure.linear_part(goal.gap)
        if rest in (t.ZERO, goal.gap) or not is_occupied(goal.algebra, measure.domain):
            continue
        weights = [(weight, total) for weight, total in measure.weights(goal.gap) if not measure.atoms(total)]
        for weight, total in weights[:MOST_WEIGHTS]:
            subgoal = _under(goal, measure, goal.statement.func(integrand + rest * weight / total))
            yield Way(message("rule.spread"), [subgoal], (measure.written(weight), "=", total))


def equation_under_the_sign(goal: Goal) -> Iterator[Way]:
    """A symmetry such as detailed balance cannot be part of the normal form, so it is tried on one total at a time."""
    for measure in measures(goal) if any(rule.is_symmetry for rule in goal.algebra.context.rules) else ():
        for atom in measure.atoms(goal.gap):
            body, inner = measure.body(atom), measure.inner
            instances = (known for call in measure.functions(body) for known in inner.context.instances(call))
            for gap in dict.fromkeys(inner.normal(known.args[0]) for known in instances if isinstance(known, t.Zero)):
                for ratio in (body / term for term in t.terms(gap)):
                    if min(t.factors(ratio)[1].values(), default=0) >= 0:
                        other = replaced(goal.gap, atom, measure.written(body - ratio * gap))
                        yield Way(message("rule.equation"), [goal.without(equation_under_the_sign).of(other)])


def compare_totals(goal: Goal) -> Iterator[Way]:
    """Where totals are multiplied or stand under a function, the order of their integrands may still decide."""
    lemmas = []
    for measure in outer_measures(goal):
        if not measure.atoms(sp.Tuple(*measure.linear_part(goal.gap))):
            continue
        for (f, above), (g, below) in permutations(measure.known(goal.gap)[:MOST_COMPARED], 2):
            if measure.inner.holds(t.NonNeg(f - g)):
                lemmas.append(t.NonNeg(above - below))
    yield from by_lemmas(goal.without(compare_totals), message("rule.compare-totals"), lemmas, [])


def _has_no_negative_term(context: Context, total: Expr) -> bool:
    body, inner = context.opened(total)
    return inner.evident(t.NonNeg(body))


def one_term(goal: Goal) -> Iterator[Way]:
    """A sum of terms that are never negative is at least each of them."""
    algebra, lemmas = goal.algebra, []
    if goal.is_equation:
        return
    indices = dict.fromkeys(t.arguments(goal.gap))
    for atom in dict.fromkeys([*t.parts(goal.gap, t.Sum), *algebra.context.solved] if indices else ()):
        if isinstance(atom, t.Sum) and atom.is_commutative and _has_no_negative_term(algebra.context, atom):
            for index in indices:
                term, condition = atom.opened(index)
                if algebra.holds(algebra.normal(t.And(t.inside(index, atom.domain), condition))):
                    lemmas.append(t.NonNeg(atom - term))
    yield from by_lemmas(goal.without(one_term), message("rule.one-term"), lemmas)
