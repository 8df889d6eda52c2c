"""Series, limits, derivatives and suprema by numbers. Each result is widened by an estimate of its error."""

import math

from flint import arb, arb_mat, ctx, fmpq

from kenzan.engine.refute.numbers import (
    Diverges,
    Inconclusive,
    Undefined,
    Value,
    basis,
    blurred,
    precision,
    radius,
    size,
)
from kenzan.engine.refute.quadrature import Function, pieces, unfolding

MOST_TERMS = 1024


def series(term: Function, start: int, tolerance: float) -> Value:
    pairs = [(count, term(fmpq(start + count)), term(fmpq(start + count + 1))) for count in (2**12, 2**16, 2**20)]
    far = [max(size(a), size(b)) * count for count, a, b in pairs]
    # Neighbours are added first, so that an alternating series counts as convergent.
    tails = [max(size(a), size(a + b) * count) for count, a, b in pairs]
    if tails[-1] > 0 and not tails[-1] < tails[0] * 0.99:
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
    with precision(1600):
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
        raise Inconclusive
    return blurred(arb(third), 1000 * (change + earlier))


def derivative(f: Function, point: Value) -> Value:
    """Central differences at two steps. A short step serves exact functions, a long one those with integrals."""
    here = f(point)
    noisy = radius(here) > size(here) * arb(2) ** (30 - ctx.prec)
    step = fmpq(1, 2 ** (14 if noisy else ctx.prec // 2))
    with precision(ctx.prec * (1 if noisy else 2)):
        near, far = ([f(point + side * step * times) for side in (1, -1)] for times in (1, 2))
        fine, coarse = (near[0] - near[1]) * arb(1 / (2 * step)), (far[0] - far[1]) * arb(1 / (4 * step))
        bend = size(near[0] + near[1] - 2 * f(point)) / step
    if bend > size(fine) + size(here) + 1e-3 and not noisy:
        raise Diverges  # a corner
    return blurred(fine, 4 * size(fine - coarse) + (0 if noisy else bend * bend))


def gradient(f: Function, point: arb_mat) -> arb_mat:
    """The derivative of a number by each entry, laid out like the point."""

    def slope(unit: arb_mat) -> Value:
        return derivative(lambda step: f(point + unit * arb(step)), fmpq(0))

    return arb_mat(point.nrows(), point.ncols(), [slope(unit) for unit in basis(point)])


def supremum(f: Function, low: Value | None, high: Value | None, marks: list[Value]) -> Value:
    """The best of a grid and of a search around its best point, over the open range."""
    best = []
    for piece in pieces(low, high, marks):
        place = unfolding(*piece)

        def at(u: float, place: Function = place) -> arb:
            try:
                return arb(f(place(arb(u))[0]))
            except Undefined:
                raise Diverges from None

        grid = [-120.0, -60.0, -30.0, -15.0, *(step / 2 + 0.01 for step in range(-16, 17)), 15.0, 30.0, 60.0, 120.0]
        values = [at(u) for u in grid]
        top = max(range(len(grid)), key=lambda index: values[index].mid())
        if top in (0, len(grid) - 1):
            found, error = values[top], size(values[top] - values[1 if top == 0 else -2])
            if error > 1e-6 * (1 + size(found)):
                raise Diverges
        else:
            found, error = _climb(at, grid[top - 1], grid[top + 1])
        best.append(blurred(found, error))
    return max(best, key=lambda value: value.mid())


def _climb(at: Function, left: float, right: float) -> tuple[arb, arb]:
    ratio = (math.sqrt(5) - 1) / 2
    for _ in range(60):
        lower, upper = right - ratio * (right - left), left + ratio * (right - left)
        left, right = (left, upper) if at(lower).mid() > at(upper).mid() else (lower, right)
    return at(left), size(at(left) - at(right + 1e-11)) * 10
