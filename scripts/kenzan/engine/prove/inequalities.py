"""Tactics for inequalities: through logarithms, by dividing, from known bounds, and from the leading term."""

from collections import defaultdict
from collections.abc import Iterator

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Mode
from kenzan.engine.prove.growth import Growth
from kenzan.engine.prove.signs import NONNEGATIVE, POSITIVE, comparison
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr


def take_logarithms(goal: Goal) -> Iterator[Way]:
    """Two positive quantities compare as their logarithms do. An equation gains only where a product hides a sum."""
    algebra, gap = goal.algebra, goal.gap
    if not gap.has(t.Exp) or (goal.is_equation and not gap.has(t.Sum)):
        return
    groups = defaultdict[Expr, Expr](lambda: t.ZERO)
    for term in t.terms(gap):
        groups[sp.Mul(*(factor for factor in sp.Mul.make_args(term) if factor.has(t.Term)))] += term
    signs = {group: algebra.sign(group, strict=False) for group in groups.values()}
    if set(signs.values()) != {1, -1}:
        signs = {term: algebra.sign(term, strict=False) for term in t.terms(gap)}
    if set(signs.values()) != {1, -1}:
        return
    sides = [sp.Add(*(side * term for term, sign in signs.items() if sign == side)) for side in (1, -1)]
    above, below = (algebra.factored(side)[1].items() for side in sides)
    common = sp.Mul(*(base**count for base, count in above & below if not isinstance(base, t.Exp)))
    left, right = (algebra.normal(algebra.monomial(*algebra.factored(side)) / common) for side in sides)
    if algebra.holds(t.And(t.Pos(left), t.Pos(right))):
        factor = goal.asking(t.TRUE) if goal.is_equation else goal.of(common)
        yield Way(message("rule.take-logarithms"), [factor, goal.of(t.Log(left) - t.Log(right))])


def cancel_factors(goal: Goal) -> Iterator[Way]:
    """Divide by the factors whose sign is plain. Denominators that are sums stay, since logarithms may need them."""
    algebra = goal.algebra
    if goal.gap.is_commutative and goal.gap.is_Add and goal.gap.has(t.Exp, t.Log) and not goal.is_equation:
        plain = []
        for base, count in algebra.factored(goal.gap)[1].items():
            is_common = count > 0 or all(t.factors(term)[1].get(base) == count for term in t.terms(goal.gap))
            if is_common and not isinstance(base, t.Exp) and algebra.context.signs(base) == POSITIVE:
                plain.append((base, -count))
        if plain:
            scale, powers = algebra.factored(goal.gap)
            rest = algebra.product([(scale, 1), *powers.items(), *plain])
            yield Way(None, [goal.without(cancel_factors).of(rest)], is_final=True)


def clear_denominators(goal: Goal) -> Iterator[Way]:
    """Multiply by a sum or an integral of known sign, so that what is left may be linear in it."""
    algebra = goal.algebra
    if goal.gap.is_commutative and not goal.is_equation and not goal.gap.has(t.Log):
        top, below = algebra.numerator(goal.gap)
        signs = [algebra.sign(base) ** count for base, count in below.items()] if sp.Tuple(*below).has(t.Binder) else []
        if signs and all(signs):
            yield Way(None, [goal.without(clear_denominators).of(sp.Mul(*signs) * top)], is_final=True)


def known_bounds(goal: Goal) -> Iterator[Way]:
    """Take away a multiple of a known inequality, so that a sum or an integral goes."""
    algebra, context = goal.algebra, goal.algebra.context
    for atom in t.parts(goal.gap, t.Binder, t.Expect) if not goal.is_equation else ():
        for known, signs in filter(None, map(comparison, (*context.known, *context.instances(atom)))):
            mine, theirs = t.linear_in(goal.gap, atom), t.linear_in(known, atom)
            if not (mine and theirs and signs <= NONNEGATIVE and algebra.sign(theirs[0])):
                continue
            multiple = algebra.normal(mine[0] / theirs[0])
            if algebra.holds(t.NonNeg(multiple)):
                head = t.NonNeg if 0 not in signs and algebra.holds(t.Pos(multiple)) else goal.statement.func
                yield Way(
                    message("rule.known-bound"), [goal.asking(head(goal.gap - multiple * known))], (t.NonNeg(known),)
                )


def eventually(goal: Goal) -> Iterator[Way]:
    """Far enough along, a term has the sign of its leading monomial."""
    context = goal.algebra.context
    if context.large and context.large[1] == context.depth and not goal.is_equation:
        growth = Growth(goal.algebra.in_mode(Mode.EVALUATE), context.large[0])
        scale, part = growth.leading(growth.algebra.normal(goal.gap))
        if growth.x in t.free(goal.gap) and not growth.order(part).vague:
            yield Way(message("rule.leading-sign"), [goal.asking(t.Pos(scale))])
