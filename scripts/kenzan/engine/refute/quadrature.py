"""Double-exponential quadrature that first finds where the mass is.

Each piece of the range is mapped onto the whole line, logarithmically towards its ends, so an endpoint singularity
or a slow tail decays there like any other. The error is the change at the last halving of the step.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx, fmpq

from kenzan.engine.refute.numbers import Diverges, Inconclusive, Undefined, Value, blurred, size

Function = Callable[[Value], Value]
GRID = (-70.0, -35.0, -16.0, -8.0, -4.0, -2.0, -1.0, 0.01, 1.0, 2.0, 4.0, 8.0, 16.0, 35.0, 70.0)
HALVINGS = 7
FURTHEST = 11.0  # sinh(11) = 30,000, enough for z^-0.998 at 0


def unfolding(low: Value | None, high: Value | None) -> Callable[[arb], tuple[arb, arb]]:
    """A map from the line onto the piece, with its derivative. None is an infinite end."""
    if low is None or high is None:
        start, direction = (arb(high), -1) if low is None else (arb(low), 1)
        return lambda u: (start + direction * (distance := u.exp()), distance)
    low, high, width = arb(low), arb(high), arb(high - low)

    def logistic(u: arb) -> tuple[arb, arb]:
        # Measured from the nearer end, which keeps the precision there.
        start, direction = (low, 1) if u < 0 else (high, -1)
        share = 1 / (1 + (-direction * u).exp())
        return start + direction * width * share, width * share * (1 - share)

    return logistic


def pieces(low: Value | None, high: Value | None, marks: list[Value]) -> list[tuple[Value | None, Value | None]]:
    points: list[Value] = []
    for mark in sorted(marks, key=lambda mark: arb(mark).mid()):
        if (low is None or mark > low) and (high is None or mark < high) and (not points or mark > points[-1]):
            points.append(mark)
    if not points and low is None and high is None:
        points = [fmpq(0)]
    return list(pairwise([low, *points, high]))


def crossings(switch: Function, low: Value | None, high: Value | None) -> list[Value]:
    """Where a function changes sign, as far as a grid shows."""
    found = []
    for piece in pieces(low, high, []):
        place = unfolding(*piece)
        points = sorted(place(arb(step / 4 + 0.013))[0].mid() for step in range(-40, 41))
        for (a, at_a), (b, at_b) in pairwise((x, switch(x)) for x in points):
            if at_a * at_b < 0:
                for _ in range(100):
                    middle = ((a + b) / 2).mid()
                    a, b = (middle, b) if switch(middle) * at_a > 0 else (a, middle)
                found.append(a)
    return [*found, fmpq(0)] if low is None and high is None else found


def summit(height: Callable[[float], float], drop: float) -> tuple[float, float, list[float]]:
    """The highest point, how far from it the height falls by about `drop`, and the heights on the grid."""
    heights = [height(u) for u in GRID]
    best = max(range(1, len(GRID) - 1), key=lambda index: (heights[index], -abs(GRID[index])))
    points = [(GRID[index], heights[index]) for index in (best - 1, best, best + 1)]
    for _ in range(45):
        (left, at_left), (middle, top), (right, at_right) = points
        if not top - min(at_left, at_right) > drop:
            break
        inner = [(u, height(u)) for u in ((left + middle) / 2, (middle + right) / 2)]
        five = [points[0], inner[0], points[1], inner[1], points[2]]
        best = max((2, 1, 3), key=lambda index: five[index][1])
        points = five[best - 1 : best + 2]
    return points[1][0], (points[2][0] - points[0][0]) / 2, heights


@lru_cache(maxsize=8192)
def _sinh_cosh(t: float, bits: int) -> tuple[arb, arb]:
    """Every integral has the same nodes."""
    return arb(t).sinh_cosh()


def integrate(f: Function, low: Value | None, high: Value | None, tolerance: float, skew: float) -> tuple[Value, arb]:
    """The integral over one piece, and that of the absolute value. Another `skew` gives other nodes."""
    place = unfolding(low, high)

    def mapped(u: arb) -> Value:
        x, slope = place(u)
        return f(x) * slope

    def height(u: float) -> float:
        try:
            magnitude = size(mapped(arb(u)))
        except Undefined:
            raise Diverges from None
        except Inconclusive:
            return -math.inf
        return float(magnitude.log()) if magnitude > 0 else -math.inf

    centre, width, heights = summit(height, 2.5)
    peak = max(height(centre), *heights)
    massive = [u for u, at in zip(GRID, heights, strict=True) if at > peak + math.log(tolerance) - 3] + [centre]
    scale = min(width, 1.5) * skew
    reach = [math.asinh((edge - centre) / scale) for edge in (min(massive), max(massive))]

    def term(t: float) -> Value:
        sinh, cosh = _sinh_cosh(t, ctx.prec)
        return mapped(centre + scale * sinh) * (scale * cosh)

    return _trapezoid(term, reach, tolerance)


def _trapezoid(term: Callable[[float], Value], reach: list[float], tolerance: float) -> tuple[Value, arb]:
    step, total = 0.25, term(0.0)
    mass, tail, ends = size(total), arb(0), []
    for direction, edge in zip((-1, 1), reach, strict=True):
        t, quiet, last = 0.0, 0, mass
        while quiet < 2 or abs(t) < abs(edge):
            try:
                value = term(t + direction * step)
            except Inconclusive:
                break  # the precision ends before the range does; the last term stands for the rest
            t += direction * step
            total, last = total + value, size(value)
            mass += last
            quiet = quiet + 1 if last <= mass * tolerance / 100 else 0
            if abs(t) > FURTHEST:
                raise Diverges
        if last > mass / 1000:
            raise Diverges
        ends.append(t)
        tail += last
    for _ in range(HALVINGS):
        count = round((ends[1] - ends[0]) / step)
        middles = sum((term(ends[0] + step * (index + 0.5)) for index in range(count)), 0 * total)
        error = size((middles - total).mid()) * step / 2
        total, step = total + middles, step / 2
        if error <= mass * tolerance / 4 + tail:
            return blurred(total * step, error + tail + mass * tolerance / 1000), mass / 4
    raise Inconclusive
