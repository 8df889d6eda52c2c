"""Suprema and infima. A search over real numbers finds only a value that is attained: a bound on one side."""

import heapq
import math
from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from flint import arb

from kenzan.core.op import Op
from kenzan.core.tree import EXTREMA, Node, infinite
from kenzan.engine.refute.analysis import slows_down
from kenzan.engine.refute.evaluate import Evaluator, Locals
from kenzan.engine.refute.numbers import POINTWISE, Diverges, Inconclusive, Undefined, Value, blurred, size
from kenzan.engine.refute.quadrature import Function, pieces, unfolding
from kenzan.engine.refute.totals import is_finite, marks, points

Height = Callable[[float | arb], arb]  # the body, along a piece of the range that is mapped onto the whole line
FAR = (15.0, 30.0, 60.0, 120.0)
MOST_BOXES = 500
PEAKS_CLIMBED = 3


def extremum(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    direction, body = EXTREMA[node.op], evaluator.function(node.body, node.name, at)

    def upward(x: Value) -> Value:
        return direction * body(x)

    if is_finite(node.domain):
        found = [upward(x) for x, _ in points(evaluator, node, at)]
    elif node.domain.op == Op.INTERVAL and not node.condition.args:
        found = _over_an_interval(evaluator, node, at, upward)
    else:
        raise Inconclusive
    if not found:
        # The supremum of an undefined function is taken to be finite, so such a model is not one of the page's.
        raise Inconclusive if node.condition.args and node.body.has(Op.CALL) else Undefined
    return direction * reduce(POINTWISE[Op.MAX], found)


def _over_an_interval(evaluator: Evaluator, node: Node, at: Locals, f: Function) -> list[Value]:
    low, high = (None if infinite(end) else evaluator.value(end, at) for end in node.domain.args)
    if low is not None and high is not None and not low < high:
        raise Inconclusive
    heights = [_height(f, *piece) for piece in pieces(low, high, marks(evaluator, node, at, low, high))]
    fineness = 16 if node.body.has(Op.SIN, Op.COS) else 2
    found = [_highest(height, fineness) for height in heights]
    found += [f(end) for end, bracket in zip((low, high), node.domain.name, strict=True) if bracket in "[]"]
    if evaluator.cautious and node not in evaluator.attained:
        best = arb(reduce(POINTWISE[Op.MAX], found))
        return [best.union(max(_ceiling(height, best) for height in heights))]
    return found


def _height(f: Function, low: Value | None, high: Value | None) -> Height:
    place = unfolding(low, high)

    def height(u: float | arb) -> arb:
        try:
            return arb(f(place(arb(u))[0]))
        except Undefined:
            raise Diverges from None

    return height


def _grid(fineness: int) -> list[float]:
    near = (step / fineness + 0.01 for step in range(-8 * fineness, 8 * fineness + 1))
    return [*(-u for u in reversed(FAR)), *near, *FAR]


def _highest(height: Height, fineness: int) -> Value:
    """The best of a grid, and of a climb from each of its best peaks."""
    grid = _grid(fineness)
    values = [height(u) for u in grid]
    order = sorted(range(len(grid)), key=lambda index: -values[index].mid())
    if (top := order[0]) in (0, len(grid) - 1):
        error = size(values[top] - values[1 if top == 0 else -2])
        if error > 1e-6 * (1 + size(values[top])):
            raise Diverges
        if not slows_down(values[2::-1] if top == 0 else values[-3:]):
            raise Inconclusive
        return blurred(values[top], error)
    peaks = [at for at in order[1:] if 0 < at < len(grid) - 1 and values[at - 1] < values[at] > values[at + 1]]
    climbed = [_climb(height, grid[at - 1], grid[at + 1]) for at in [top, *peaks][:PEAKS_CLIMBED]]
    return max(climbed, key=lambda value: value.mid())


def _climb(height: Height, left: float, right: float) -> Value:
    """By golden sections."""
    ratio = (math.sqrt(5) - 1) / 2
    for _ in range(60):
        lower, upper = right - ratio * (right - left), left + ratio * (right - left)
        left, right = (left, upper) if height(lower).mid() > height(upper).mid() else (lower, right)
    return blurred(height(left), size(height(left) - height(right + 1e-11)) * 10)


def _ceiling(height: Height, best: arb) -> arb:
    """A bound from above, by ball arithmetic on ever smaller stretches, the highest first."""

    def box(left: float, right: float) -> tuple[float, float, float]:
        try:
            top = float(height(arb(left).union(arb(right))).upper())
        except Inconclusive:
            top = math.inf
        return -math.inf if math.isnan(top) else -top, left, right

    boxes = sorted(box(*stretch) for stretch in pairwise(_grid(1)))
    for _ in range(MOST_BOXES):
        if -boxes[0][0] <= best + (1 + size(best)) / 4096:
            break
        _, left, right = heapq.heappop(boxes)
        heapq.heappush(boxes, box(left, (left + right) / 2))
        heapq.heappush(boxes, box((left + right) / 2, right))
    if math.isinf(boxes[0][0]):
        raise Inconclusive
    return max(arb(-boxes[0][0]), best.upper())
