"""Reorder nested sums and integrals until a known total, such as the sum rule of probability, takes one away."""

from collections.abc import Iterator
from contextlib import suppress

from kenzan.core.diagnostic import message
from kenzan.engine.prove import rewrites
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.ranges import open_binder
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr, Stuck


def _count(expr: Expr) -> int:
    return isinstance(expr, t.Sum | t.Int) + sum(map(_count, expr.args))


def _each(algebra: Algebra, expr: Expr, *, exchanging: bool) -> Expr:
    nested = [atom for atom in t.parts(expr, t.Sum, t.Int) if _count(atom) > 1]
    forms = {atom: _shortest(algebra, atom) if exchanging else _inside(algebra, atom) for atom in nested}
    return algebra.normal(expr.xreplace(forms))


def _inside(algebra: Algebra, atom: Expr) -> Expr:
    opened = open_binder(algebra, atom)
    return algebra.normal(opened.rebuilt(_each(opened.inner, opened.body, exchanging=True)))


def _shortest(algebra: Algebra, atom: Expr) -> Expr:
    """The inner binders first; then this one, moved inwards as far as it takes."""
    with suppress(Stuck):
        if (found := _inside(algebra, atom)) != atom:
            return _each(algebra, found, exchanging=True) if _count(found) < _count(atom) else found
        for swapped in rewrites.swaps(algebra, atom):
            found = _each(algebra, algebra.normal(swapped.total), exchanging=False)
            if _count(found) < _count(atom):
                return _each(algebra, found, exchanging=True)
    return atom


def marginalise(goal: Goal) -> Iterator[Way]:
    if goal.algebra.context.problem.rules and goal.gap.is_commutative:
        gap = _each(goal.algebra, goal.gap, exchanging=True)
        if gap != goal.gap:
            yield Way(message("chance.marginalise"), [goal.without(marginalise).for_free().of(gap)])
