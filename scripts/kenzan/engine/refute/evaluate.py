"""The value of a tree in one model. The operations that do not simply combine their arguments are in `rules`."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Protocol

from flint import arb, arb_mat, ctx, fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, INTEGERS, Node
from kenzan.engine.refute import numbers
from kenzan.engine.refute.numbers import POINTWISE, PRECISION, SIGNS, Inconclusive, Value, sign, size
from kenzan.engine.refute.quadrature import Function

Locals = Mapping[str, Value]
Draw = tuple[str, tuple[Value, ...]]
Rule = Callable[["Evaluator", Node, Locals], Value]
WORTH_KEEPING = BINDERS | {Op.EXPECT}
NODE_COST = 3  # outside a staged function, where a node counts as 1


class Exhausted(Exception):
    """The step's work is used up."""


class Undrawn(Exception):
    """An expectation must branch over one more draw."""


@dataclass
class Budget:
    """Counted in operations, so that a verdict does not depend on the machine or its load."""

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


Reading = Callable[["Evaluator", Locals], Value]


@lru_cache(maxsize=50_000)
def _reading(node: Node) -> Reading:
    """How to evaluate a node. That is settled once, since every model of every step asks again."""
    name, op = node.name, node.op
    if op == Op.NUM:
        number = constant(name)
        return lambda evaluator, at: number
    if op == Op.VAR:
        return lambda evaluator, at: at[name] if name in at else evaluator.world.value(name, ())
    if op in POINTWISE:
        return _pointwise(node)
    if op == Op.CALL:
        return _call(node)
    is_kept, is_mean = op in WORTH_KEEPING, op == Op.EXPECT

    def by_rule(evaluator: Evaluator, at: Locals) -> Value:
        evaluator.budget.spend(NODE_COST)
        if is_kept and (is_mean or evaluator.draws is None):
            return evaluator.kept(node, at)
        return evaluator.rules[op](evaluator, node, at)

    return by_rule


def _pointwise(node: Node) -> Reading:
    operation, is_sum = POINTWISE[node.op], node.op == Op.ADD
    parts = [*map(_reading, node.args)]

    def combined(evaluator: Evaluator, at: Locals) -> Value:
        evaluator.budget.spend(NODE_COST)
        args = [part(evaluator, at) for part in parts]
        if is_sum and evaluator.weighing and not at:
            evaluator.weigh(args)
        return operation(*args)

    return combined


def _call(node: Node) -> Reading:
    name, parts = node.name, [*map(_reading, node.args)]

    def called(evaluator: Evaluator, at: Locals) -> Value:
        evaluator.budget.spend(NODE_COST)
        args = tuple([part(evaluator, at) for part in parts])
        if evaluator.draws is None or not evaluator.world.problem.declared(name).law:
            return evaluator.world.value(name, args)
        if (name, args) not in evaluator.draws:
            raise Undrawn((name, args))
        return evaluator.draws[name, args]

    return called


@dataclass
class Evaluator:
    world: World
    budget: Budget
    rules: Mapping[Op, Rule]
    tolerance: float = 1e-8
    skew: float = 1.0  # moves the nodes of every quadrature
    cautious: bool = False  # a counterexample is being confirmed, so a supremum needs a bound from above too
    attained: tuple[Node, ...] = ()  # but for these, where any value that the body takes will do
    draws: dict[Draw, Value] | None = None  # inside an expectation, the draws that are fixed so far
    memo: dict[tuple[object, ...], Value] = field(default_factory=dict)
    # For judging whether a sample is sharp enough to count as evidence:
    weighing: bool = False
    largest: arb = field(default_factory=arb)  # the largest term met
    faintest: arb = field(default_factory=lambda: arb(1))  # the smallest ratio between two terms of a sum

    def value(self, node: Node, at: Locals) -> Value:
        return _reading(node)(self, at)

    def kept(self, node: Node, at: Locals) -> Value:
        """A definition is unfolded wherever it is used, so one sum is often asked for many times."""
        point = []
        for name, value in at.items():
            if name in node.free:
                if not isinstance(value, fmpq) or value.height_bits() >= 500:
                    return self.rules[node.op](self, node, at)
                point.append((name, value.p, value.q))  # far quicker to hash than a fraction
        key = node, *point
        if key not in self.memo:
            self.memo[key] = self.rules[node.op](self, node, at)
        return self.memo[key]

    def weigh(self, terms: list[Value]) -> None:
        sizes = [size(term) for term in terms if isinstance(term, arb_mat) or term != 0]
        if sizes and min(sizes) > 0 and max(sizes).is_finite():
            self.largest, self.faintest = max(self.largest, *sizes), min(self.faintest, (min(sizes) / max(sizes)).mid())

    def holds(self, node: Node, at: Locals) -> bool:
        match node.op:
            case Op.REL:
                gap, allowed = self.value(node.args[0], at) - self.value(node.args[1], at), SIGNS[node.name]
                if isinstance(gap, arb_mat):
                    return all(sign(entry) in allowed for entry in gap.entries())
                return sign(gap) in allowed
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
            case Op.MEMBER if node.args[1].op == Op.MATRICES:
                return True  # the sizes were checked when the formula was read
        raise Inconclusive

    def function(self, body: Node, name: str, at: Locals) -> Function:
        """The body as a function of one variable. What does not depend on it is computed once."""
        stage, operations = _staging(body, name)
        inner, cost = stage(self, at), 1 + operations
        self.budget.spend(2 * cost)
        cost *= 1 + ctx.prec // (2 * PRECISION)

        def counted(x: Value) -> Value:
            self.budget.spend(cost)
            return inner(x)

        return counted


@lru_cache(maxsize=50_000)
def _staging(node: Node, name: str) -> tuple[Callable[[Evaluator, Locals], Function], int]:
    """How to make a node a function of one variable, and the number of operations in that."""
    if name not in node.free:
        return partial(_once, _reading(node)), 1
    if node.op == Op.VAR:
        return lambda evaluator, at: lambda x: x, 1
    if node.op not in POINTWISE:
        read = _reading(node)
        return lambda evaluator, at: lambda x: read(evaluator, {**at, name: x}), 1
    stages, costs = zip(*(_staging(arg, name) for arg in node.args), strict=True)
    operation, cost = POINTWISE[node.op], 1 + sum(costs)
    if node.op == Op.POW and node.args[1].op == Op.NUM and node.args[1].value.denominator == 1:
        operation, stages = partial(numbers.whole_power, int(node.args[1].value)), stages[:1]
    elif node.op == Op.ADD and len(stages) == 2:
        operation = operator.add
    return lambda evaluator, at: _composed(operation, [stage(evaluator, at) for stage in stages]), cost


def _once(read: Reading, evaluator: Evaluator, at: Locals) -> Function:
    value = None

    def known(x: Value) -> Value:
        nonlocal value
        if value is None:
            value = read(evaluator, at)
        return value

    return known


def _composed(operation: Callable[..., Value], parts: list[Function]) -> Function:
    """This is quadrature's inner loop, where building a list of arguments would cost as much as the arithmetic."""
    match parts:
        case [only]:
            return lambda x: operation(only(x))
        case [first, second]:
            return lambda x: operation(first(x), second(x))
        case [first, second, third]:
            return lambda x: operation(first(x), second(x), third(x))
    return lambda x: operation(*[part(x) for part in parts])
