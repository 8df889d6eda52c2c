"""Reasoning about suprema, and finding those of known functions."""

from collections.abc import Iterator

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.monotone import turning_points
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr


def at_least_each_value(goal: Goal) -> Iterator[Way]:
    algebra, atoms = goal.algebra, t.parts(goal.gap, t.Sup)
    if goal.is_equation or not atoms:
        return
    points = [*t.arguments(goal.gap), *(known.args[0] for known in algebra.context.known if isinstance(known, t.In))]
    below = goal.without(at_least_each_value).for_free()
    if not points and len({atom.domain for atom in atoms}) == 1 and not t.parts(goal.gap, t.Sum, t.Int):
        point, algebra = enter(algebra, atoms[0].domain)  # the range of a supremum is not empty
        points = [point]
    bounds = [
        t.NonNeg(atom - atom.opened(point)[0])
        for atom in atoms
        for point in dict.fromkeys(points)
        if algebra.holds(algebra.normal(t.And(t.inside(point, atom.domain), atom.opened(point)[1])))
    ]
    if (informed := assume(algebra, t.And(*bounds))) is not algebra:
        yield Way(
            message("rule.supremum-bounds"),
            [below.asking(goal.statement, informed)],
            (t.And(*bounds),),
        )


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
