"""The probability that a monotone function of one variable lies below a bound is an integral up to a point."""

from itertools import pairwise

from kenzan.core.op import Op
from kenzan.core.tree import CONVERSE, ONE, TRUE, ZERO, Node, apply, bind, conjuncts, infinite, joined, rel, var
from kenzan.meaning.chance.table import guard


def as_interval(mean: Node) -> Node:
    """Move an indicator of an interval into the integral's ends, where it can be differentiated."""
    if mean.op != Op.INT or mean.domain.op != Op.INTERVAL or mean.body.op != Op.MUL or len(mean.body.args) != 2:
        return mean
    density, indicator = mean.body.args
    if indicator.op != Op.CASES or indicator.args[::2] != (ONE, ZERO) or indicator.args[3] != TRUE:
        return mean
    ends, conditions, moved = list(mean.domain.args), list[Node](), set[int]()
    for statement in conjuncts(indicator.args[1]):
        solved = _solved(statement, mean.name, conditions)
        if solved is None:
            return mean
        side = int(solved[0] in ("<", r"\le"))
        ends[side] = apply((Op.MAX, Op.MIN)[side], ends[side], solved[1]) if side in moved else solved[1]
        moved.add(side)
    points = dict.fromkeys([mean.domain.args[0], *ends, mean.domain.args[1]])
    finite = [point for point in points if not infinite(point)]
    conditions += [rel(low, r"\le", high) for low, high in pairwise(finite)]
    integral = bind(Op.INT, mean.name, density, Node(Op.INTERVAL, ends, "()"))
    return guard(*conditions) * integral if conditions else integral


def _solved(statement: Node, name: str, conditions: list[Node]) -> tuple[str, Node] | None:
    """The inequality as a bound on the variable itself. What that takes is added to the conditions."""
    if statement.op != Op.REL or statement.name in ("=", r"\ne"):
        return None
    (side, limit), sign = statement.args, statement.name
    if name in limit.free:
        side, limit, sign = limit, side, CONVERSE[sign]
    while side != var(name):
        holders = [arg for arg in side.args if name in arg.free]
        others = [arg for arg in side.args if name not in arg.free]
        if name in limit.free or not holders or (len(holders) > 1 and side.op != Op.NAMED):
            return None
        if side.op == Op.ADD:
            limit -= joined(Op.ADD, others)
        elif side.op == Op.MUL or (side.op == Op.DIV and holders[0] == side.body):
            scale = joined(Op.MUL, others)
            is_negative = others[0].op == Op.NUM and others[0].value < 0
            conditions += [] if scale.op == Op.NUM else [rel(scale, "<" if is_negative else ">", 0)]
            limit, sign = limit / scale if side.op == Op.MUL else limit * scale, CONVERSE[sign] if is_negative else sign
        elif side.op == Op.EXP or (side.op == Op.POW and side.body == apply(Op.EXP, ONE)):
            limit = apply(Op.LOG, limit)
        elif side.op != Op.NAMED:
            return None
        side = holders[0]
    return sign, limit
