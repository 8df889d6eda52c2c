"""Reasoning about suprema, and finding those of known functions."""

from collections.abc import Iterator
from dataclasses import replace

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.monotone import turning_points
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr


def at_least_each_value(goal: Goal) -> Iterator[Way]:
    """At the points that the goal speaks of."""
    if not goal.is_equation and t.parts(goal.gap, t.Sup):
        members = [known.args[0] for known in goal.algebra.context.known if isinstance(known, t.In)]
        for way in _bounds_at(goal, [*t.arguments(goal.gap), *members]):
            yield replace(way, is_final=True)


def at_least_some_value(goal: Goal) -> Iterator[Way]:
    """The range of a supremum is not empty."""
    domains = {atom.domain for atom in t.parts(goal.gap, t.Sup)}
    if not goal.is_equation and len(domains) == 1 and not t.arguments(goal.gap):
        point, inner = enter(goal.algebra, domains.pop())
        yield from _bounds_at(goal.without(at_least_some_value).last().asking(goal.statement, inner), [point])


def _bounds_at(goal: Goal, points: list[Expr]) -> Iterator[Way]:
    algebra = goal.algebra
    bounds = [
        t.NonNeg(atom - atom.opened(point)[0])
        for atom in t.parts(goal.gap, t.Sup)
        for point in dict.fromkeys(points)
        if algebra.holds(algebra.normal(t.And(t.inside(point, atom.domain), atom.opened(point)[1])))
    ]
    if (informed := assume(algebra, t.And(*bounds))) is not algebra:
        yield Way(
            message("rule.supremum-bounds"),
            [goal.asking(goal.statement, informed)],
            (max(bounds, key=_is_at_a_bound_point),),
        )


def _is_at_a_bound_point(bound: Expr) -> bool:
    return any(symbol.name[0] == "@" for symbol in t.free(bound))


def at_most_any_bound(goal: Goal) -> Iterator[Way]:
    """Only for a weak inequality: a supremum may reach a bound that no value does."""
    for atom in t.parts(goal.gap, t.Sup) if isinstance(goal.statement, t.NonNeg) else ():
        if (line := t.linear_in(goal.gap, atom)) and goal.algebra.holds(t.NonNeg(-line[0])):
            x, inner = enter(goal.algebra, atom.domain)
            body, condition = atom.opened(x)
            at_each_point = goal.of(line[0] * body + line[1], assume(inner, condition))
            yield Way(message("rule.bound-on-supremum"), [at_each_point])


def greatest(algebra: Algebra, atom: Expr) -> tuple[Expr, bool] | None:
    """The value of a supremum over an interval, and whether it is attained: a candidate that bounds every value."""
    if not isinstance(atom.domain, t.Interval) or atom.args[1] != t.TRUE or is_opaque(atom.args[0], atom.args[3]):
        return None
    x, inner = enter(algebra, atom.domain)
    body = inner.normal(atom.opened(x)[0])
    corners = [algebra.zero_of(part.args[0], x) for part in t.parts(body, t.Abs)]
    points = [*turning_points(inner, body, x), *corners, *atom.domain.args[:2]]
    finite = [point for point in points if point is not None and point not in t.INFINITIES]
    reached = [point for point in finite if algebra.holds(algebra.normal(t.inside(point, atom.domain)))]
    candidates = [(t.subst(body, x, point), True) for point in reached]
    candidates += [(t.close(t.Lim, x, body, end), False) for end in t.ends(atom.domain)]
    for value, attained in candidates:
        if algebra.rules.prove(inner, t.NonNeg(value - body)):
            algebra.note(message("rule.greatest"), atom, "=", value)
            return algebra.normal(value), attained
    return None
