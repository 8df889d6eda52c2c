"""Limits, and the orders O, o_p and O_p.

A sequence that is O_p(1) is treated as an arbitrary bounded one. That is sound: outside an event of probability as
small as we like it is bounded, and the conclusion is then drawn for every bounded sequence.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from kenzan.core.diagnostic import message
from kenzan.engine.prove import ask_sympy as native
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import approach, assume
from kenzan.engine.prove.growth import Growth
from kenzan.engine.prove.orders import tending
from kenzan.engine.prove.signs import NONNEGATIVE, comparison
from kenzan.engine.prove.terms import Expr, Stuck


@dataclass(frozen=True)
class Trend:
    """A given or an earlier result: the body of `limit` tends to `end`, or is bounded if that is None."""

    limit: Expr
    end: Expr | None
    in_probability: bool = False

    def model(self, variable: Expr, number: int) -> Expr:
        bounded, infinite = tending("bounded", number, variable), tending("infinite", number, variable)
        if self.end in t.INFINITIES:
            return infinite if self.end is t.OO else -infinite
        return bounded if self.end is None else self.end + bounded / infinite


@dataclass(frozen=True)
class Path:
    """One way to approach a point: `place` as a function of a variable that tends to infinity."""

    place: Expr
    plain: Algebra  # in which earlier results about the terms are recognised
    growth: Growth  # which knows the trends as well, and writes the terms by them

    def value(self, expr: Expr) -> Expr:
        return self.growth.algebra.normal(self.plain.normal(expr))


def along(algebra: Algebra, limit: Expr, *, in_probability: bool = False) -> Iterator[Path]:
    point, side = limit.domain.args
    for variable, place, plain in approach(algebra, limit.domain):
        informed = plain
        for number, trend in enumerate(algebra.trends):
            applies = trend.limit.domain.args[0] == point and trend.limit.domain.args[1].name in ("", side.name)
            if applies and (in_probability or not trend.in_probability):
                informed = assume(informed, t.Zero(trend.limit.opened(place)[0] - trend.model(variable, number)))
        yield Path(place, plain, Growth(informed.in_mode(Mode.EVALUATE), variable))


def _envelopes(way: Path, expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """A lower and an upper bound, from the known bounds on one integral or sum in the expression."""
    algebra, expr = way.plain, way.plain.normal(expr)
    for atom in (atom for atom in t.parts(expr, t.Binder) if way.growth.x in t.free(atom)):
        if (line := t.linear_in(expr, atom)) and algebra.sign(line[0]):
            bounds: dict[int, list[Expr]] = {1: [t.ZERO] if algebra.context.signs(atom) <= NONNEGATIVE else [], -1: []}
            for compared in filter(None, map(comparison, algebra.context.instances(atom))):
                own = t.linear_in(algebra.normal(compared[0]), atom)
                if compared[1] <= NONNEGATIVE and own and (sign := algebra.sign(own[0])):
                    bounds[sign].insert(0, -own[1] / own[0])
            for low, high in product(bounds[1], bounds[-1]):
                yield way.value(line[0] * low + line[1]), way.value(line[0] * high + line[1])


def _limit(way: Path, body: Expr) -> Expr:
    growth = way.growth
    with suppress(Stuck):
        return growth.limit(way.value(body))
    for low, high in _envelopes(way, body):
        with suppress(Stuck):
            if (found := growth.limit(low)) == (other := growth.limit(high)) or growth.algebra.is_zero(found - other):
                growth.algebra.note(message("rule.squeeze"), low, r"\to", found, r", \quad", high, r"\to", found)
                return found
    return native.limit(growth.algebra, way.value(body), growth.x)


def _preferences(algebra: Algebra) -> list[Algebra]:
    """Where two trends speak of one sequence only the first can stand for it, so each gets its turn at the front."""
    trends = algebra.trends
    return [algebra.following(trends[start:] + trends[:start]) for start in reversed(range(len(trends) or 1))]


def _lim(algebra: Algebra, expr: Expr) -> Expr:
    for preference in _preferences(algebra):
        with suppress(Stuck):
            return _from_every_side(preference, expr)
    raise Stuck


def _from_every_side(algebra: Algebra, expr: Expr) -> Expr:
    first, *others = (_limit(way, expr.opened(way.place)[0]) for way in along(algebra, expr))
    if any(other != first and not algebra.is_zero(first - other) for other in others):
        raise Stuck
    algebra.note(message("rule.limit"), expr, "=", first)
    return first


def _has_order(way: Path, ratio: Expr, *, vanishing: bool) -> bool:
    if vanishing:
        return _limit(way, ratio) is t.ZERO
    bounded = way.growth.is_bounded
    return bounded(way.value(ratio)) or any(all(map(bounded, pair)) for pair in _envelopes(way, ratio))


def has_order(algebra: Algebra, ratio: Expr, kind: str) -> bool:
    """Whether the body of a `Lim` is O(1), O_p(1) or o_p(1)."""
    start = algebra.trace.mark()
    for preference in _preferences(algebra):
        algebra.trace.undo(start)
        if _throughout(preference, ratio, kind):
            if algebra.trends:
                algebra.note(message("rule.known-order"))
            return True
    if kind == "O" or ratio.has(t.Sup) or any(part.has(t.Sum) for part in t.parts(ratio.args[0], t.Int)):
        return False  # no moment that could be worked out
    if not any(entry.law for entry in algebra.context.problem.declarations):
        return False
    algebra.trace.undo(start)
    algebra.note(message("rule.mean-square"))
    moment = t.Lim(t.Expect(ratio.args[0] ** 2), *ratio.args[1:])
    return _throughout(algebra.following(()), moment, kind)


def _throughout(algebra: Algebra, ratio: Expr, kind: str) -> bool:
    with suppress(Stuck):
        ways = along(algebra, ratio, in_probability=kind != "O")
        found = all(_has_order(way, ratio.opened(way.place)[0], vanishing=kind == "o_p") for way in ways)
        algebra.note(message("rule.order"))
        return found
    return False


LIMITS = {t.Lim: _lim}
