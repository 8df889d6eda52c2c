"""The value of a tree in one model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Protocol

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, INTEGERS, Node, infinite
from kenzan.engine.refute import analysis, numbers, quadrature
from kenzan.engine.refute.landmarks import landmarks
from kenzan.engine.refute.numbers import POINTWISE, SIGNS, Inconclusive, Undefined, Value, integer, sign, size
from kenzan.engine.refute.quadrature import Function

Locals = Mapping[str, Value]
Draw = tuple[str, tuple[Value, ...]]
LONGEST_SUM = 20_000


class Exhausted(Exception):
    """The step's work is used up."""


class Undrawn(Exception):
    """An expectation must branch over one more draw."""


@dataclass
class Budget:
    """Counted in nodes evaluated, so that a verdict does not depend on the machine or its load."""

    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise Exhausted


class World(Protocol):
    problem: Problem

    def value(self, name: str, args: tuple[Value, ...]) -> Value: ...
    def cells(self, name: str) -> list[tuple[Value, Value]]: ...


@lru_cache(maxsize=4096)
def constant(text: str) -> fmpq:
    return fmpq(text)


def _composed(operation: Callable[..., Value], parts: list[Function]) -> Function:
    """This is quadrature's inner loop, where building a list of arguments would cost as much as the arithmetic."""
    match parts:
        case [only]:
            return lambda x: operation(only(x))
        case [first, second]:
            return lambda x: operation(first(x), second(x))
    return lambda x: operation(*[part(x) for part in parts])


@dataclass
class Evaluator:
    world: World
    budget: Budget
    tolerance: float = 1e-8
    skew: float = 1.0
    draws: dict[Draw, Value] | None = None  # inside an expectation, the draws that are fixed so far
    memo: dict[Node, Value] = field(default_factory=dict)
    # For judging whether a sample is sharp enough to count as evidence:
    largest: arb = field(default_factory=arb)  # the largest term met
    faintest: arb = field(default_factory=lambda: arb(1))  # the smallest ratio between two terms of a sum

    def value(self, node: Node, at: Locals) -> Value:
        op = node.op
        if op == Op.NUM:
            return constant(node.name)
        if op == Op.VAR:
            return at[node.name] if node.name in at else self.world.value(node.name, ())
        self.budget.spend(1)
        if op in POINTWISE:
            args = [self.value(arg, at) for arg in node.args]
            if op == Op.ADD and not at:
                self.weigh(args)
            return POINTWISE[op](*args)
        if op in (Op.CALL, Op.CASES, Op.INFINITY) or not node.free.isdisjoint(at) or (self.draws and op != Op.EXPECT):
            return getattr(self, f"_{op}")(node, at)
        if node not in self.memo or (self.draws is not None and op != Op.EXPECT):
            found = getattr(self, f"_{op}")(node, at)
            if self.draws is not None and op != Op.EXPECT:
                return found
            self.memo[node] = found
        return self.memo[node]

    def weigh(self, terms: list[Value]) -> None:
        sizes = [size(term) for term in terms if isinstance(term, arb_mat) or term != 0]
        if sizes and min(sizes) > 0 and max(sizes).is_finite():
            self.largest, self.faintest = max(self.largest, *sizes), min(self.faintest, (min(sizes) / max(sizes)).mid())

    def holds(self, node: Node, at: Locals) -> bool:
        match node.op:
            case Op.REL:
                left, right = (self.value(arg, at) for arg in node.args)
                return all(sign(gap) in SIGNS[node.name] for gap in numbers.entries(left - right))
            case Op.AND:
                return all(self.holds(arg, at) for arg in node.args)
            case Op.OR:
                return any(self.holds(arg, at) for arg in node.args)
            case Op.NOT:
                return not self.holds(node.body, at)
            case Op.MEMBER if node.args[1] == INTEGERS:
                return numbers.is_integer(self.value(node.body, at))
            case Op.MEMBER if node.args[1].op == Op.SET:
                cells, value = self.world.cells(node.args[1].name), self.value(node.body, at)
                return any(value == cell for cell, _ in cells)
        raise Inconclusive

    def function(self, body: Node, name: str, at: Locals) -> Function:
        """The body as a function of one variable. What does not depend on it is computed once."""

        def staged(node: Node) -> Function:
            if name not in node.free:
                once = cache(lambda: self.value(node, at))
                return lambda x: once()
            if node.op == Op.VAR:
                return lambda x: x
            if node.op not in POINTWISE:
                return lambda x: self.value(node, {**at, name: x})
            operation, parts = POINTWISE[node.op], [staged(arg) for arg in node.args]
            return _composed(operation, parts)

        inner, cost = staged(body), 1 + min(body.size, 60)

        def counted(x: Value) -> Value:
            self.budget.spend(cost)
            return inner(x)

        return counted

    def _infinity(self, node: Node, at: Locals) -> Value:
        return arb.pos_inf()

    def _call(self, node: Node, at: Locals) -> Value:
        args = tuple(self.value(arg, at) for arg in node.args)
        if self.draws is None or not self.world.problem.declared(node.name).law:
            return self.world.value(node.name, args)
        if (node.name, args) not in self.draws:
            raise Undrawn((node.name, args))
        return self.draws[node.name, args]

    def _cases(self, node: Node, at: Locals) -> Value:
        for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
            if self.holds(condition, at):
                return self.value(value, at)
        raise Undefined

    def _expect(self, node: Node, at: Locals, draws: dict[Draw, Value] | None = None) -> Value:
        """Branch over each draw when the body first asks for it."""
        outer, self.draws = self.draws, draws or {}
        try:
            return self.value(node.body, at)
        except Undrawn as undrawn:
            draw = undrawn.args[0]
        finally:
            self.draws = outer
        law = self.world.problem.declared(draw[0]).law
        assert law
        density = self.function(law.body, law.name, {})
        return self._over(law, {}, lambda x: self._expect(node, at, {**(draws or {}), draw: x}) * density(x))

    def _points(self, node: Node, at: Locals) -> Iterator[tuple[Value, Value]]:
        """The points of a finite domain that meet the binder's condition, with their weights."""
        if node.domain.op == Op.SET:
            points = self.world.cells(node.domain.name)
        else:
            low, high = (integer(self.value(end, at)) for end in node.domain.args)
            if high - low > LONGEST_SUM:
                raise Inconclusive
            points = [(fmpq(index), fmpq(1)) for index in range(low, high + 1)]
        return (
            point
            for point in points
            if not node.condition.args or self.holds(node.condition, {**at, node.name: point[0]})
        )

    def _restricted(self, node: Node, at: Locals, f: Function, outside: int = 0) -> Function:
        if not node.condition.args:
            return f
        return lambda x: f(x) if self.holds(node.condition, {**at, node.name: x}) else fmpq(outside)

    def _sum(self, node: Node, at: Locals) -> Value:
        f = self.function(node.body, node.name, at)
        if node.domain.op == Op.SET or not any(map(infinite, node.domain.args)):
            return numbers.add(*[f(x) for x, _ in self._points(node, at)] or [fmpq(0)])
        return self._series(node, at, self._restricted(node, at, f))

    def _series(self, node: Node, at: Locals, f: Function) -> Value:
        low, high = (None if infinite(end) else integer(self.value(end, at)) for end in node.domain.args)
        upward = [analysis.series(f, low or 0, self.tolerance)] if high is None else []
        top = -1 if high is None else high
        return numbers.add(*upward, *([analysis.series(lambda k: f(-k), -top, self.tolerance)] if low is None else []))

    def _prod(self, node: Node, at: Locals) -> Value:
        f = self.function(node.body, node.name, at)
        if node.domain.op == Op.SET or not any(map(infinite, node.domain.args)):
            return numbers.multiply(fmpq(1), *(f(x) for x, _ in self._points(node, at)))
        factor = self._restricted(node, at, f, 1)
        return arb(self._series(node, at, lambda k: numbers.finite(arb(factor(k)).log()))).exp()

    def _int(self, node: Node, at: Locals) -> Value:
        return self._over(node, at, self.function(node.body, node.name, at))

    def _over(self, node: Node, at: Locals, f: Function) -> Value:
        if node.domain.op == Op.SET:
            return numbers.add(*[f(x) * weight for x, weight in self._points(node, at)] or [fmpq(0)])
        ends = [self.value(end, at) for end in node.domain.args]
        if not (direction := sign(ends[1] - ends[0])):
            return fmpq(0)
        low, high = (end if arb(end).is_finite() else None for end in ends[::direction])
        total, g = fmpq(0), self._restricted(node, at, f)
        for piece in quadrature.pieces(low, high, self._marks(node, at, low, high)):
            part, mass = quadrature.integrate(g, *piece, self.tolerance, self.skew)
            total, self.largest = part + total if total != 0 else part, max(self.largest, mass)
        return total * direction

    def _marks(self, node: Node, at: Locals, low: Value | None, high: Value | None) -> list[Value]:
        """Where the body may peak, bend or jump: the zeros of its linear parts and of its switches."""
        linear, switches = landmarks(node)
        found = [fmpq(0)] * (low is not None and high is not None)
        for part in linear:
            f = self.function(part, node.name, at)
            if not isinstance(start := f(fmpq(0)), arb_mat) and (slope := f(fmpq(1)) - start) != 0:
                found.append(-start / slope)
        return found + [
            x for part in switches for x in quadrature.crossings(self.function(part, node.name, at), low, high)
        ]

    def _sup(self, node: Node, at: Locals) -> Value:
        direction, body = EXTREMA[node.op], self.function(node.body, node.name, at)
        if node.domain.op == Op.INTERVAL and not node.condition.args:
            low, high = (None if infinite(end) else self.value(end, at) for end in node.domain.args)
            if low is not None and high is not None and not low < high:
                raise Inconclusive
            ends = [end for end, bracket in zip((low, high), node.domain.name, strict=True) if bracket in "[]"]
            marks = self._marks(node, at, low, high)
            found = [
                analysis.supremum(lambda x: direction * body(x), low, high, marks),
                *(direction * body(x) for x in ends),
            ]
        elif node.domain.op == Op.INTERVAL or any(map(infinite, node.domain.args)):
            raise Inconclusive
        elif not (found := [direction * body(x) for x, _ in self._points(node, at)]):
            # The supremum of an undefined function is taken to be finite, so such a model is not one of the page's.
            raise Inconclusive if node.condition.args and node.body.has(Op.CALL) else Undefined
        best = found[0]
        for other in found[1:]:
            best = POINTWISE[Op.MAX](best, other)
        return direction * best

    _inf = _greatest = _least = _sup

    def _lim(self, node: Node, at: Locals) -> Value:
        def f(x: Value) -> Value:  # unstaged, so that constants are computed at the limit's own precision
            return self.value(node.body, {**at, node.name: x})

        with numbers.precision(1600):
            point = self.value(node.domain.body, at)
        try:
            return analysis.limit(f, point, node.domain.name)
        except Undefined:
            raise Inconclusive from None

    def _diff(self, node: Node, at: Locals) -> Value:
        point = self.value(node.domain, at)
        slope = analysis.gradient if isinstance(point, arb_mat) else analysis.derivative
        return slope(lambda x: self.value(node.body, {**at, node.name: x}), point)

    def _order(self, node: Node, at: Locals) -> Value:
        raise Inconclusive
