"""Induction on an integer that ends a sum or a product, or that indexes a recurrence."""

from collections.abc import Iterator

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.regular import regular
from kenzan.engine.prove.rewrites import common_ranges
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr


def induction(goal: Goal) -> Iterator[Way]:
    """The goal holds for each j from the least value of n up to n. All else that is known of n stays as it is."""
    below, rule = goal.without(induction), message("rule.induction")
    for n in _counters(goal):
        if (least := _least(goal.algebra.context, n)) is None:
            continue
        j, upto = enter(goal.algebra, t.Range(least, n))
        gap = t.subst(goal.gap, n, j)
        if not (_is_free(goal.algebra.context, n) or regular(upto, gap, j)):
            continue
        algebra, following = assume(upto, t.NonNeg(n - j - 1)), t.subst(goal.gap, n, j + 1)
        for atom in t.parts(following, t.Sum, t.Prod):
            if isinstance(atom.domain, t.Range):  # its last term comes off, so that the rest is that of the hypothesis
                following = following.xreplace(common_ranges(algebra, [atom, t.subst(atom, j, j - 1)]))
        start, formula = below.of(t.subst(goal.gap, n, least)), (n, r"\ge", least)
        if goal.gap.has(t.Sum):
            step = (t.Zero if goal.is_equation else t.NonNeg)(following - gap)
            yield Way(rule, [start, below.asking(step, algebra)], formula)
        yield Way(rule, [start, below.of(following, assume(algebra, goal.statement.func(gap)))], formula)


def _counters(goal: Goal) -> list[Expr]:
    recurring = {
        rule.solution[0].args[0] for rule in goal.algebra.context.rules if rule.is_recurrence and rule.solution
    }
    places = [atom.domain for atom in t.parts(goal.gap, t.Sum, t.Prod)]
    places += [call for call in t.parts(goal.gap, t.Call) if call.args[0] in recurring]
    return sorted(frozenset[Expr]().union(*map(t.free, places)), key=t.ORDER)


def _least(context: Context, n: Expr) -> Expr | None:
    if not context.is_whole(n) or context.large:
        return None
    return max((floor for known in context.known if (floor := _floor(known, n)) is not None), default=None)


def _floor(statement: Expr, n: Expr) -> Expr | None:
    if isinstance(statement, t.NonNeg | t.Pos) and (n - statement.args[0]).is_Integer:
        return n - statement.args[0] + int(isinstance(statement, t.Pos))
    return None


def _is_free(context: Context, n: Expr) -> bool:
    """Whether only lower bounds are known of it, so that the goal is defined from the least value on."""
    if any(n in t.free(part) for rule in context.rules for part in (rule.guard, rule.statement)):
        return False
    return all(known == t.Whole(n) or _floor(known, n) is not None for known in context.known if n in t.free(known))
