"""Series, limits and derivatives by numbers. Each result is widened by an estimate of its error."""

import math
from itertools import pairwise

from flint import arb, ctx, fmpq

from kenzan.engine.refute.numbers import (
    Diverges,
    Inconclusive,
    Undefined,
    Value,
    blurred,
    entries,
    precision,
    radius,
    size,
)
from kenzan.engine.refute.quadrature import Function

MOST_TERMS = 1024
LIMIT_PRECISION = 1600


class Unbounded(Diverges):
    """It seems to grow without bound, too slowly to be sure."""


def series(term: Function, start: int, tolerance: float) -> Value:
    pairs = [(count, term(fmpq(start + count)), term(fmpq(start + count + 1))) for count in (2**12, 2**16, 2**20)]
    far = [max(size(a), size(b)) * count for count, a, b in pairs]
    # Neighbours are added first, so that an alternating series counts as convergent.
    tails = [max(size(a), size(a + b) * count) for count, a, b in pairs]
    if not tails[-1] < tails[0] * 0.99 and not _may_vanish(*pairs[-1][1:]):
        raise Diverges
    total, mass, partial = 0 * term(fmpq(start)), arb(0), []
    for count in range(1, MOST_TERMS + 1):
        value = term(fmpq(start + count - 1))
        total, mass = total + value * arb(1), mass + size(value)
        if count & (count - 1) == 0:
            rest = count * max(size(term(fmpq(start + ahead))) for ahead in (count, count + 1, 2 * count, 4 * count))
            if count >= 32 and max(rest, *far) <= mass * tolerance:
                return blurred(total, 10 * max(rest, *far))
            partial.append(total)
    return _extrapolated(partial[2:], mass)


def _may_vanish(*values: Value) -> bool:
    return all(arb(entry).contains(0) for value in values for entry in entries(value))


def _extrapolated(partial: list[Value], mass: arb) -> Value:
    """Richardson's method, for partial sums over 4, 8, 16... terms whose error is a series in 1/n."""
    for order in range(1, len(partial) - 1):
        partial = [(2**order * b - a) / (2**order - 1) for a, b in zip(partial, partial[1:], strict=False)]  # noqa: RUF007
    error = size(partial[1] - partial[0])
    if not error < mass * 1e-9:
        raise Inconclusive
    return blurred(partial[1], error)


def limit(f: Function, point: Value, side: str) -> Value:
    """The value far along, if it has settled by then. This can refute a limit, and never confirms one."""
    with precision(LIMIT_PRECISION):
        ends = []
        for direction in {"+": (1,), "-": (-1,)}.get(side, (1, -1) if arb(point).is_finite() else (1,)):
            # Counts of either parity, and points that are no integers, so that nothing periodic looks constant.
            steps = (fmpq(10**30), fmpq(10**60 + 1), fmpq(10**120 + 2))
            steps = steps if side == "integer" else (steps[0], steps[1] + fmpq(1, 3), steps[2] + fmpq(1, 7))
            places = [
                point + direction / step if arb(point).is_finite() else step if point > 0 else -step for step in steps
            ]
            ends.append(_settled([f(place) for place in places]))
        if not arb(ends[0]).overlaps(arb(ends[-1])):
            raise Diverges
        return ends[0]


def _settled(values: list[Value]) -> Value:
    first, second, third = values
    if not isinstance(third, arb | fmpq):
        raise Inconclusive
    if abs(first) > 1 and second / first > 100 and third / second > 10_000:
        return arb.pos_inf() if third > 0 else arb.neg_inf()
    change, earlier = size(third - second), size(second - first)
    if not change + earlier <= 1e-5 * (1 + size(third)):
        raise Unbounded if creeps(values) else Inconclusive
    if not slows_down(values):
        raise Inconclusive
    return blurred(arb(third), 1000 * (change + earlier))


def slows_down(values: list[Value]) -> bool:
    """A small change is no sign of a limit while it grows: 1 - x^-a starts so, for a small a."""
    first, second, third = values
    return not abs(third - second) > abs(second - first) / 2


def creeps(values: list[Value]) -> bool:
    """Whether values at ever wider steps go on growing in size without slowing down, as a logarithm does."""
    gains = [arb(abs(later) - abs(earlier)) for earlier, later in pairwise(values)]
    return bool(gains[0] > 0.1) and all(later > 0.99 * earlier for earlier, later in pairwise(gains))


def derivative(f: Function, point: Value) -> Value:
    """Central differences at two steps. A short step serves exact functions, a long one those with integrals."""
    here = f(point)
    noisy = radius(here) > size(here) * arb(2) ** (30 - ctx.prec)
    step = fmpq(1, 2 ** (_halvings(here) if noisy else ctx.prec // 2))
    with precision(ctx.prec * (1 if noisy else 2)):
        try:
            near, far = ([f(point + side * step * times) for side in (1, -1)] for times in (1, 2))
        except Undefined:
            raise Inconclusive if noisy else Undefined from None  # a long step may leave the domain
        fine, coarse = (near[0] - near[1]) * arb(1 / (2 * step)), (far[0] - far[1]) * arb(1 / (4 * step))
        bend = size(near[0] + near[1] - 2 * (here if noisy else f(point))) / step
    if bend > size(fine) + size(here) + 1e-3 and not noisy:
        raise Diverges  # a corner
    return blurred(fine, 4 * size(fine - coarse) + (0 if noisy else bend * bend))


def _halvings(value: Value) -> int:
    """The step at which the noise of a central difference is about as large as its bias."""
    bits = float((size(value) / radius(value)).log()) / math.log(2)
    return round(min(max(bits / 3, 6), 24)) if math.isfinite(bits) else 14
