"""Solve all the equations among the givens at once, moving every value that they read as little as possible.

The solution is as generic as the start was, which no list of special matrices would be.
"""

from collections.abc import Callable

from flint import arb, arb_mat, ctx

from kenzan.engine.refute.numbers import Inconclusive, Value, entries, precision, size, unit_matrix

MOST_UNKNOWNS = 40
MOST_STEPS = 24
PATIENCE = 3  # steps in which the residuals must at least halve
NUDGE = 2.0**-80  # for the slopes
SETTLED = 1e-55  # the length of the last step
MARGIN = 1e-45  # the solution lies this near the last point
Residuals = Callable[[list[arb]], list[Value]]


def solve(residuals: Residuals, count: int, spend: Callable[[int], None]) -> list[arb]:
    """Balls around a point near 0 where all residuals vanish, by Newton's method with least squares."""
    if not 0 < count <= MOST_UNKNOWNS:
        raise Inconclusive
    point = [arb(0)] * count
    misses = []
    for _ in range(MOST_STEPS):
        here = _middles(residuals(point))
        misses.append(max(map(size, here)))
        if len(misses) > PATIENCE and MARGIN < misses[-1] > misses[-1 - PATIENCE] / 2:
            break
        nudged = ([*point[:at], point[at] + NUDGE, *point[at + 1 :]] for at in range(count))
        slopes = arb_mat([[(a - b) / NUDGE for a, b in zip(_middles(residuals(x)), here, strict=True)] for x in nudged])
        spend(count * len(here) * (8 + count // 8))
        step = _least_step(slopes.mid(), arb_mat([here]).transpose())
        length = size(step)
        damping = 1 / length if length > 1 else 1
        point = [(x - move * damping).mid() for x, move in zip(point, entries(step), strict=True)]
        if length < SETTLED:
            if misses[-1] > MARGIN:
                break  # a least square that is no solution
            return [x + arb(0, MARGIN) for x in point]
    raise Inconclusive


def _middles(values: list[Value]) -> list[arb]:
    balls = [arb(value) for value in values]
    if not all(ball.is_finite() and ball.rad() < SETTLED for ball in balls):
        raise Inconclusive
    return [ball.mid() for ball in balls]


def _least_step(slopes: arb_mat, miss: arb_mat) -> arb_mat:
    """Equations such as AB = BA repeat one another, so the normal equations are damped."""
    count = slopes.nrows()
    with precision(2 * ctx.prec):
        damping = (1 + size(slopes)) ** 2 * (min(size(miss), arb(1e-4)) + 1e-30)
        normal = slopes * slopes.transpose() + unit_matrix(count, count) * damping
        return normal.solve(slopes * miss, algorithm="approx").mid()
