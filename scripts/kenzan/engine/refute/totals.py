"""Sums, products, integrals and expectations."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.operations import shape
from kenzan.core.tree import Node, infinite
from kenzan.engine.refute import analysis, numbers, quadrature
from kenzan.engine.refute.evaluate import Draw, Evaluator, Locals, Undrawn
from kenzan.engine.refute.landmarks import landmarks
from kenzan.engine.refute.numbers import Inconclusive, Value, integer, sign
from kenzan.engine.refute.quadrature import Function

LONGEST_SUM = 20_000
NODE_OVERHEAD = 10  # what a quadrature spends on each of its nodes, besides the integrand


def is_finite(domain: Node) -> bool:
    return domain.op == Op.SET or (domain.op == Op.RANGE and not any(map(infinite, domain.args)))


def points(evaluator: Evaluator, binder: Node, at: Locals) -> Iterator[tuple[Value, Value]]:
    """The points of a finite domain that meet the binder's condition, with their weights."""
    if binder.domain.op == Op.SET:
        found = evaluator.world.cells(binder.domain.name)
    else:
        low, high = (integer(evaluator.value(end, at)) for end in binder.domain.args)
        if high - low > LONGEST_SUM:
            raise Inconclusive
        evaluator.budget.spend(max(high - low, 0))
        found = [(fmpq(index), fmpq(1)) for index in range(low, high + 1)]
    if not binder.condition.args:
        return iter(found)
    return (point for point in found if evaluator.holds(binder.condition, {**at, binder.name: point[0]}))


def _restricted(evaluator: Evaluator, binder: Node, at: Locals, f: Function, outside: int = 0) -> Function:
    if not binder.condition.args:
        return f
    return lambda x: f(x) if evaluator.holds(binder.condition, {**at, binder.name: x}) else fmpq(outside)


def _added(evaluator: Evaluator, binder: Node, at: Locals, terms: list[Value]) -> Value:
    if terms:
        return numbers.add(*terms)
    sizes = [numbers.dimension(evaluator.value(side, at)) for side in shape(binder, evaluator.world.problem)]
    return arb_mat(*sizes) if sizes else fmpq(0)


def total(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    return _summed(evaluator, node, at, evaluator.function(node.body, node.name, at))


def _summed(evaluator: Evaluator, node: Node, at: Locals, f: Function) -> Value:
    if is_finite(node.domain):
        terms = [f(x) for x, _ in points(evaluator, node, at)]
        found = _added(evaluator, node, at, terms)
        if not at:
            evaluator.weigh([found, *terms[-1:]])
        return found
    return _series(evaluator, node, at, _restricted(evaluator, node, at, f))


def _series(evaluator: Evaluator, node: Node, at: Locals, f: Function) -> Value:
    low, high = (None if infinite(end) else integer(evaluator.value(end, at)) for end in node.domain.args)
    halves = []
    if high is None:
        halves.append(analysis.series(f, low or 0, evaluator.tolerance))
    if low is None:
        halves.append(analysis.series(lambda k: f(-k), 1 if high is None else -high, evaluator.tolerance))
    return numbers.add(*halves)


def product(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    f = evaluator.function(node.body, node.name, at)
    if is_finite(node.domain):
        return numbers.multiply(fmpq(1), *(f(x) for x, _ in points(evaluator, node, at)))
    factor = _restricted(evaluator, node, at, f, 1)
    return arb(_series(evaluator, node, at, lambda k: numbers.finite(arb(factor(k)).log()))).exp()


def integral(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    return _over(evaluator, node, at, evaluator.function(node.body, node.name, at))


def expectation(evaluator: Evaluator, node: Node, at: Locals, draws: dict[Draw, Value] | None = None) -> Value:
    """Branch over each draw when the body first asks for it."""
    draws = draws or {}
    outer, evaluator.draws = evaluator.draws, draws
    try:
        return evaluator.value(node.body, at)
    except Undrawn as undrawn:
        draw = undrawn.args[0]
    finally:
        evaluator.draws = outer
    law = evaluator.world.problem.declared(draw[0]).law
    assert law
    density = evaluator.function(law.body, law.name, {})
    over = _summed if law.op == Op.SUM else _over
    return over(evaluator, law, {}, lambda x: expectation(evaluator, node, at, {**draws, draw: x}) * density(x))


def _over(evaluator: Evaluator, binder: Node, at: Locals, f: Function) -> Value:
    if binder.domain.op == Op.SET:
        return _added(evaluator, binder, at, [f(x) * weight for x, weight in points(evaluator, binder, at)])
    ends = [evaluator.value(end, at) for end in binder.domain.args]
    if not (direction := sign(ends[1] - ends[0])):
        return _added(evaluator, binder, at, [])
    low, high = (end if arb(end).is_finite() else None for end in ends[::direction])
    restricted, parts = _restricted(evaluator, binder, at, f), []

    def integrand(x: Value) -> Value:
        evaluator.budget.spend(NODE_OVERHEAD)
        return restricted(x)

    for piece in quadrature.pieces(low, high, marks(evaluator, binder, at, low, high)):
        part, mass = quadrature.integrate(integrand, *piece, evaluator.tolerance, evaluator.skew)
        evaluator.largest = max(evaluator.largest, mass)
        parts.append(part)
    found = numbers.add(*parts)
    if not at:
        _weigh_ends(evaluator, restricted, [end for end in (low, high) if end is not None], found)
    return found * direction


def _weigh_ends(evaluator: Evaluator, f: Function, ends: list[Value], total: Value) -> None:
    """An end that lies far out in a tail could be moved, even to infinity, without any digit showing it."""
    for end in ends:
        with suppress(Inconclusive):
            height = f(end)
            if not any(arb(entry).contains(0) for entry in numbers.entries(height)):
                evaluator.weigh([total, height])


def marks(evaluator: Evaluator, binder: Node, at: Locals, low: Value | None, high: Value | None) -> list[Value]:
    """Where the body may peak, bend or jump: the zeros of its linear parts and of its switches."""
    linear, switches = landmarks(binder)
    found = [] if low is None or high is None else [fmpq(0)]
    for part in linear:
        f = evaluator.function(part, binder.name, at)
        if not isinstance(start := f(fmpq(0)), arb_mat) and (slope := f(fmpq(1)) - start) != 0:
            found.append(-start / slope)
    for part in switches:
        found += quadrature.crossings(evaluator.function(part, binder.name, at), low, high)
    return found
