"""Induction on an integer that ends a sum or a product, or that indexes a recurrence."""

from collections.abc import Iterator

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.rewrites import common_ranges
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr


def induction(goal: Goal) -> Iterator[Way]:
    below = goal.without(induction)
    for n in _counters(goal):
        if (span := _span(goal.algebra.context, n)) is None:
            continue
        least, ceilings = span
        start, rule, formula = below.of(t.subst(goal.gap, n, least)), message("rule.induction"), (n, r"\ge", least)
        algebra = assume(goal.algebra, t.subst(t.And(*ceilings), n, n + 1))
        following = t.subst(goal.gap, n, n + 1)
        totals = [atom for atom in t.parts(following, t.Sum, t.Prod) if isinstance(atom.domain, t.Range)]
        for atom in totals:  # its last term comes off, so that the rest is that of the hypothesis
            following = following.xreplace(common_ranges(algebra, [atom, t.subst(atom, n, n - 1)]))
        yield Way(rule, [start, below.of(following, assume(algebra, goal.statement))], formula)
        if not goal.is_equation:
            yield Way(rule, [start, below.asking(t.NonNeg(following - goal.gap), algebra)], formula)


def _counters(goal: Goal) -> list[Expr]:
    recurring = {
        rule.solution[0].args[0] for rule in goal.algebra.context.rules if rule.is_recurrence and rule.solution
    }
    places = [atom.domain for atom in t.parts(goal.gap, t.Sum, t.Prod)]
    places += [call for call in t.parts(goal.gap, t.Call) if call.args[0] in recurring]
    return sorted(frozenset[Expr]().union(*map(t.free, places)), key=t.ORDER)


def _span(context: Context, n: Expr) -> tuple[Expr, list[Expr]] | None:
    """The least value and the upper bounds of an integer, if that is all that is known of it."""
    if not context.is_whole(n) or context.large:
        return None
    if any(n in t.free(part) for rule in context.rules for part in (rule.guard, rule.statement)):
        return None
    floors, ceilings = [], []
    for known in (known for known in context.known if n in t.free(known) and known != t.Whole(n)):
        line = t.linear_in(known.args[0], n) if isinstance(known, t.NonNeg | t.Pos) else None
        if line and line[0] == 1 and line[1].is_Integer:
            floors.append(int(isinstance(known, t.Pos)) - line[1])
        elif line and line[0] == -1:
            ceilings.append(known)
        else:
            return None
    return (max(floors), ceilings) if floors else None
