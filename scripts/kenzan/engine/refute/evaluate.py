"""The value of a tree in one model. The operations that do not simply combine their arguments are in `rules`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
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
    rules: Mapping[Op, Rule]
    tolerance: float = 1e-8
    skew: float = 1.0  # moves the nodes of every quadrature
    cautious: bool = False  # a counterexample is being confirmed, so a supremum needs a bound from above too
    attained: tuple[Node, ...] = ()  # but for these, where any value that the body takes will do
    draws: dict[Draw, Value] | None = None  # inside an expectation, the draws that are fixed so far
    memo: dict[tuple[Node, tuple[str, ...]], Value] = field(default_factory=dict)
    # For judging whether a sample is sharp enough to count as evidence:
    weighing: bool = False
    largest: arb = field(default_factory=arb)  # the largest term met
    faintest: arb = field(default_factory=lambda: arb(1))  # the smallest ratio between two terms of a sum

    def value(self, node: Node, at: Locals) -> Value:
        op = node.op
        if op == Op.NUM:
            return constant(node.name)
        if op == Op.VAR:
            return at[node.name] if node.name in at else self.world.value(node.name, ())
        self.budget.spend(NODE_COST)
        if op in POINTWISE:
            args = [self.value(arg, at) for arg in node.args]
            if self.weighing and op == Op.ADD and not at:
                self.weigh(args)
            return POINTWISE[op](*args)
        if op in WORTH_KEEPING and (self.draws is None or op == Op.EXPECT):
            return self._kept(node, at)
        return self.rules[op](self, node, at)

    def _kept(self, node: Node, at: Locals) -> Value:
        """A definition is unfolded wherever it is used, so one sum is often asked for many times."""
        point = [(name, value) for name, value in at.items() if name in node.free]
        if not all(isinstance(value, fmpq) and value.height_bits() < 500 for _, value in point):
            return self.rules[node.op](self, node, at)
        key = node, tuple(f"{name}={value}" for name, value in point)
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
            case Op.MEMBER if node.args[1].op == Op.MATRICES:
                return True  # the sizes were checked when the formula was read
        raise Inconclusive

    def function(self, body: Node, name: str, at: Locals) -> Function:
        """The body as a function of one variable. What does not depend on it is computed once."""
        cost = 1

        def staged(node: Node) -> Function:
            nonlocal cost
            cost += 1
            if name not in node.free:
                once = cache(lambda: self.value(node, at))
                return lambda x: once()
            if node.op == Op.VAR:
                return lambda x: x
            if node.op not in POINTWISE:
                return lambda x: self.value(node, {**at, name: x})
            return _composed(POINTWISE[node.op], [staged(arg) for arg in node.args])

        inner = staged(body)
        self.budget.spend(2 * cost)
        cost *= 1 + ctx.prec // (2 * PRECISION)

        def counted(x: Value) -> Value:
            self.budget.spend(cost)
            return inner(x)

        return counted
