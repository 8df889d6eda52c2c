"""The probability that a monotone function of one variable lies below a bound is an integral up to a point."""

from dataclasses import dataclass
from itertools import pairwise

from kenzan.core.op import Op
from kenzan.core.tree import (
    CONVERSE,
    HALF,
    ONE,
    TRUE,
    ZERO,
    E,
    Node,
    apply,
    bind,
    conjuncts,
    infinite,
    joined,
    num,
    rel,
    var,
)
from kenzan.meaning.chance.table import guard

Bound = tuple[str, Node]  # a sign and a limit


def as_interval(mean: Node) -> Node:
    """Move an indicator of an interval into the integral's ends, where it can be differentiated."""
    if mean.op != Op.INT or mean.domain.op != Op.INTERVAL or mean.body.op != Op.MUL or len(mean.body.args) != 2:
        return mean
    density, indicator = mean.body.args
    if indicator.op != Op.CASES or indicator.args[::2] != (ONE, ZERO) or indicator.args[3] != TRUE:
        return mean
    ends, conditions, moved = list(mean.domain.args), list[Node](), set[int]()
    is_positive = mean.domain.body == ZERO
    for statement in conjuncts(indicator.args[1]):
        bounds = _Solver(mean.name, is_positive, conditions).bounds(statement)
        if not bounds:
            return mean
        for sign, limit in bounds:
            side = int(sign in ("<", r"\le"))
            ends[side] = apply((Op.MAX, Op.MIN)[side], ends[side], limit) if side in moved else limit
            moved.add(side)
    points = dict.fromkeys([mean.domain.args[0], *ends, mean.domain.args[1]])
    finite = [point for point in points if not infinite(point)]
    conditions += [rel(low, r"\le", high) for low, high in pairwise(finite)]
    integral = bind(Op.INT, mean.name, density, Node(Op.INTERVAL, ends, "()"))
    return guard(*conditions) * integral if conditions else integral


@dataclass
class _Solver:
    name: str
    is_positive: bool  # the variable is
    conditions: list[Node]  # what the solution takes for granted

    def bounds(self, statement: Node) -> list[Bound]:
        """An inequality as bounds on the variable itself; none if it cannot be solved."""
        if statement.op != Op.REL or statement.name in ("=", r"\ne"):
            return []
        left, right = statement.args
        if self.name not in right.free:
            return self._solved(left, statement.name, right)
        return [] if self.name in left.free else self._solved(right, CONVERSE[statement.name], left)

    def _solved(self, side: Node, sign: str, limit: Node) -> list[Bound]:
        if side == var(self.name):
            return [(sign, limit)]
        if side.op == Op.NAMED:
            return self._solved(side.body, sign, limit)
        holders = [arg for arg in side.args if self.name in arg.free]
        others = [arg for arg in side.args if self.name not in arg.free]
        if len(holders) != 1:
            return []
        if side.op == Op.ADD:
            return self._solved(holders[0], sign, limit - joined(Op.ADD, others))
        if side.op == Op.MUL or (side.op == Op.DIV and holders[0] == side.body):
            scale = joined(Op.MUL, others)
            sign = CONVERSE[sign] if self._is_negative(scale) else sign
            return self._solved(holders[0], sign, limit / scale if side.op == Op.MUL else limit * scale)
        if side.op == Op.EXP or (side.op == Op.POW and side.body == E):
            return self._solved(holders[0], sign, apply(Op.LOG, limit))
        if self.is_positive and holders[0] == var(self.name):
            return self._of_positive(side, sign, limit)
        if sign in ("<", r"\le") and (side.op == Op.ABS or (side.op == Op.POW and side.args[1] == num(2))):
            radius = limit if side.op == Op.ABS else limit**HALF
            both = [self._solved(side.body, r"\ge", -radius), self._solved(side.body, r"\le", radius)]
            return [*both[0], *both[1]] if all(both) else []
        return []

    def _of_positive(self, side: Node, sign: str, limit: Node) -> list[Bound]:
        if side.op == Op.LOG:
            return [(sign, apply(Op.EXP, limit))]
        if side.op == Op.DIV:
            self.conditions += [rel(side.body, ">", 0), rel(limit, ">", 0)]
            return [(CONVERSE[sign], side.body / limit)]
        if side.op == Op.POW and side.body == var(self.name):
            self.conditions.append(rel(limit, ">", 0))
            return [(CONVERSE[sign] if self._is_negative(side.args[1]) else sign, limit ** (ONE / side.args[1]))]
        return []

    def _is_negative(self, scale: Node) -> bool:
        """By its written sign, which then becomes a condition."""
        first = scale.body if scale.op in (Op.MUL, Op.DIV) else scale
        is_negative = first.op == Op.NUM and first.value < 0
        self.conditions.append(rel(scale, "<" if is_negative else ">", 0))
        return is_negative
