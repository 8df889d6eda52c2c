"""Limits, and the orders O, o_p and O_p.

A sequence that is O_p(1) is treated as an arbitrary bounded one. That is sound: outside an event of probability as
small as we like it is bounded, and the conclusion is then drawn for every bounded sequence.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kenzan.prove import native
from kenzan.prove import terms as t
from kenzan.prove.algebra import Algebra
from kenzan.prove.assume import approach, assume
from kenzan.prove.context import NONNEGATIVE, comparison
from kenzan.prove.growth import Growth, tending
from kenzan.prove.terms import Expr, Stuck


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


def along(algebra: Algebra, limit: Expr, *, in_probability: bool = False) -> Iterator[tuple[Growth, Expr]]:
    """Each way to approach the point, knowing the trends that apply to it; and where the variable then is."""
    point, side = limit.domain.args
    for variable, place, inner in approach(algebra, limit.domain):
        for number, trend in enumerate(algebra.trends):
            applies = trend.limit.domain.args[0] == point and trend.limit.domain.args[1].name in ("", side.name)
            if applies and (in_probability or not trend.in_probability):
                inner = assume(inner, t.Zero(trend.limit.opened(place)[0] - trend.model(variable, number)))
        yield Growth(inner.in_mode("evaluate"), variable), place


def _envelopes(growth: Growth, expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """A lower and an upper bound, from the known bounds on one integral or sum in the expression."""
    algebra = growth.algebra
    for atom in (atom for atom in t.distinct(expr, t.Binder) if growth.x in t.free(atom)):
        if (line := t.linear_in(expr, atom)) and algebra.sign(line[0]):
            bounds: dict[int, list[Expr]] = {1: [t.ZERO] * (algebra.context.signs(atom) <= NONNEGATIVE), -1: []}
            for compared in filter(None, map(comparison, algebra.context.instances(atom))):
                own = t.linear_in(compared[0], atom)
                if compared[1] <= NONNEGATIVE and own and (sign := algebra.sign(own[0])):
                    bounds[sign].insert(0, -own[1] / own[0])
            for low in bounds[1]:
                for high in bounds[-1]:
                    yield algebra.normal(line[0] * low + line[1]), algebra.normal(line[0] * high + line[1])


def _limit(growth: Growth, body: Expr) -> Expr:
    with suppress(Stuck):
        return growth.limit(body)
    for low, high in _envelopes(growth, body):
        with suppress(Stuck):
            if (found := growth.limit(low)) == (other := growth.limit(high)) or growth.algebra.is_zero(found - other):
                growth.algebra.note("はさみうちの原理")
                return found
    return native.limit(growth.algebra, body, growth.x)


def _preferences(algebra: Algebra) -> list[Algebra]:
    """Where two trends speak of one sequence only the first can stand for it, so each gets its turn at the front."""
    trends = algebra.trends
    return [replace(algebra, trends=trends[start:] + trends[:start], memo={}) for start in range(len(trends))][::-1] or [algebra]


def _lim(algebra: Algebra, expr: Expr) -> Expr:
    for preference in _preferences(algebra):
        with suppress(Stuck):
            return _from_every_side(preference, expr)
    raise Stuck


def _from_every_side(algebra: Algebra, expr: Expr) -> Expr:
    first, *others = (
        _limit(growth, growth.algebra.normal(expr.opened(place)[0])) for growth, place in along(algebra, expr)
    )
    if any(other != first and not algebra.is_zero(first - other) for other in others):
        raise Stuck
    algebra.note("主要項を比べて極限を求める")
    return first


def _has_order(growth: Growth, ratio: Expr, *, vanishing: bool) -> bool:
    with suppress(Stuck):
        if vanishing:
            return _limit(growth, ratio) is t.ZERO
        return growth.is_bounded(ratio) or any(all(map(growth.is_bounded, pair)) for pair in _envelopes(growth, ratio))
    return False


def has_order(algebra: Algebra, ratio: Expr, kind: str) -> bool:
    """Whether the body of a `Lim` is O(1), O_p(1) or o_p(1)."""
    start = len(algebra.trace)
    for preference in _preferences(algebra):
        del algebra.trace[start:]
        if _throughout(preference, ratio, kind):
            algebra.note("位数の分かっている量を、任意の有界な列に置き換える" if algebra.trends else "")
            return True
    if kind == "O" or not any(entry.law for entry in algebra.context.problem.declarations):
        return False
    del algebra.trace[start:]
    algebra.note("2 乗平均を求めてチェビシェフの不等式を使う")
    moment = t.Lim(t.Expect(ratio.args[0] ** 2), *ratio.args[1:])
    return _throughout(replace(algebra, trends=()), moment, kind)


def _throughout(algebra: Algebra, ratio: Expr, kind: str) -> bool:
    with suppress(Stuck):
        ways = along(algebra, ratio, in_probability=kind != "O")
        found = all(_has_order(growth, growth.algebra.normal(ratio.opened(place)[0]), vanishing=kind == "o_p") for growth, place in ways)
        algebra.note("主要項を比べて位数を求める")
        return found
    return False


LIMITS = {t.Lim: _lim}
