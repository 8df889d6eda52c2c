"""Refuse a power or a factorial of numerals that no one could compute, before anything tries to."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from kenzan.core.diagnostic import Fault, Placed
from kenzan.core.op import Op
from kenzan.core.tree import Node

MOST_DIGITS = 100_000
ESTIMATES: dict[Op, Callable[..., float]] = {
    Op.POW: math.pow,
    Op.GAMMA: math.gamma,
    Op.EXP: math.exp,
    Op.DIV: operator.truediv,
    Op.ADD: lambda *terms: sum(terms),
    Op.MUL: lambda *factors: math.prod(factors),
}


def refuse_huge(node: Node, place: Placed) -> None:
    if _digits(node) > MOST_DIGITS:
        raise Fault(place, "formula.huge-number", limit=f"{MOST_DIGITS:,}")


def _estimate(node: Node) -> float:
    """The value of plain arithmetic on numerals, roughly; 0 for anything else."""
    if node.op == Op.NUM:
        return float(max(min(node.value, Fraction(10**99)), Fraction(-(10**99))))
    if node.op == Op.NAMED:
        return _estimate(node.body)
    if node.op not in ESTIMATES or node.free:
        return 0.0
    try:
        return float(ESTIMATES[node.op](*map(_estimate, node.args)))
    except (OverflowError, ValueError, ZeroDivisionError) as error:
        return 1e99 if isinstance(error, OverflowError) else 0.0


def _digits(node: Node) -> float:
    """How long a power or a factorial of numerals is when written out."""
    if node.op not in (Op.POW, Op.GAMMA) or node.free:
        return 0.0
    base, count = abs(_estimate(node.body)), abs(_estimate(node.args[-1]))
    return count * (_digits(node.body) or abs(math.log10(base or 1)))
