"""What must hold for a formula to be defined. It is read off our own tree, before any simplifier can cancel x/x."""

from collections.abc import Iterator
from dataclasses import dataclass

from kenzan.core.conditions import Place
from kenzan.core.op import Op
from kenzan.core.operations import OPERATIONS, shape
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, TRUE, Node, infinite, negated


@dataclass(frozen=True)
class Obligation:
    statement: Node  # a binder or an expectation stands for "this converges", and its own obligations go with it
    assuming: tuple[Node, ...] = ()  # the conditions of the branch that it arises in


def local(node: Node, problem: Problem, varying: frozenset[str] = frozenset()) -> list[Node]:
    """The conditions of one operation. Where a `varying` variable enters, it must be smooth as well."""
    place = Place(problem, varying, lambda part: shape(part, problem))
    return OPERATIONS[node.op].conditions(node, place)


def obligations(
    node: Node, problem: Problem, varying: frozenset[str] = frozenset(), assuming: tuple[Node, ...] = ()
) -> Iterator[Obligation]:
    """From the inside out, so that each may take the earlier ones for granted."""
    if node.op in BINDERS:
        yield from obligations(node.domain, problem, varying, assuming)
    if node.op in BINDERS or node.op == Op.EXPECT:
        yield Obligation(node, assuming)
        return
    for index, arg in enumerate(node.args):
        if not (infinite(arg) and node.op in (Op.RANGE, Op.INTERVAL, Op.APPROACH, Op.END, Op.REL)):
            yield from obligations(arg, problem, varying, assuming + _branch(node, index))
    yield from (Obligation(part, assuming) for part in local(node, problem, varying) if part != TRUE)


def _branch(node: Node, index: int) -> tuple[Node, ...]:
    """What is known by the time that an argument is looked at."""
    if node.op == Op.CASES:
        return (*map(negated, node.args[1 : index - index % 2 : 2]), *node.args[index + 1 : index + 2 - index % 2])
    if node.op in (Op.AND, Op.IMPLIES):
        return node.args[:index]
    return tuple(map(negated, node.args[:index])) if node.op == Op.OR else ()
