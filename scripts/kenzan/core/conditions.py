"""Where each operation has a value. `operations.OPERATIONS` says which of these belongs to which."""

from collections.abc import Callable
from dataclasses import dataclass

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.sizes import Shape
from kenzan.core.tree import INTEGERS, ONE, REALS, TRUE, Node, apply, infinite, joined, rel, within
from kenzan.core.vocabulary import PRIMITIVES


@dataclass(frozen=True)
class Place:
    """Where an operation stands."""

    problem: Problem
    varying: frozenset[str]  # the variables of the derivatives around it
    shape: Callable[[Node], Shape]

    def varies(self, node: Node) -> bool:
        return not node.free.isdisjoint(self.varying)


Conditions = Callable[[Node, Place], list[Node]]


def _whole(node: Node) -> Node:
    return apply(Op.MEMBER, node, INTEGERS)


def always(node: Node, place: Place) -> list[Node]:
    return []


def never(node: Node, place: Place) -> list[Node]:
    return [apply(Op.OR)]


def quotient(node: Node, place: Place) -> list[Node]:
    return [rel(node.args[1], r"\ne", 0)]


def power(node: Node, place: Place) -> list[Node]:
    base, exponent = node.args
    positive, nonzero, smooth = rel(base, ">", 0), rel(base, r"\ne", 0), place.varies(base)
    if place.varies(exponent):
        return [positive]
    if exponent.op == Op.NUM and exponent.value.denominator == 1:
        return [TRUE if exponent.value >= 0 else nonzero]
    if exponent.op == Op.NUM:
        return [positive if smooth or exponent.value < 0 else rel(base, r"\ge", 0)]
    at_zero = [] if smooth else [apply(Op.AND, rel(base, r"\ge", 0), rel(exponent, r"\ge", 0))]
    repeated = apply(Op.AND, _whole(exponent), apply(Op.OR, nonzero, rel(exponent, r"\ge", 0)))
    return [apply(Op.OR, positive, *at_zero, repeated)]


def binomial(node: Node, place: Place) -> list[Node]:
    total, chosen = node.args
    real = joined(Op.AND, (rel(part, ">", -1) for part in (total, chosen, total - chosen)))
    return [real if place.varies(chosen) else apply(Op.OR, real, _whole(chosen))]


def extreme(node: Node, place: Place) -> list[Node]:
    return [rel(node.args[0], r"\ne", node.args[1])] if place.varies(node) else []


def cases(node: Node, place: Place) -> list[Node]:
    tests = node.args[1::2]
    edges = [part for test in tests for part in test.parts if part.op == Op.REL and place.varies(part)]
    return [joined(Op.OR, tests), *(rel(edge.args[0], r"\ne", edge.args[1]) for edge in edges)]


def primitive(node: Node, place: Place) -> list[Node]:
    function = PRIMITIVES[node.op]
    smooth = function.smooth(node.body) if place.varies(node) else TRUE
    return [function.defined(node.body), smooth]


def call(node: Node, place: Place) -> list[Node]:
    """That a vector has the right size was seen when the formula was read."""
    domains = zip(node.args, place.problem.declared(node.name).domain, strict=False)
    restricted = [(arg, domain) for arg, domain in domains if domain != REALS and domain.op != Op.MATRICES]
    return [part for arg, domain in restricted for part in within(arg, domain)]


def whole_ends(node: Node, place: Place) -> list[Node]:
    return [_whole(end) for end in node.args if not infinite(end)]


def invertible(node: Node, place: Place) -> list[Node]:
    return [rel(apply(Op.DET, node.body), r"\ne", 0)]


def entry(node: Node, place: Place) -> list[Node]:
    sizes = zip(node.args[1:], place.shape(node.body), strict=True)
    return [part for index, size in sizes for part in within(index, apply(Op.RANGE, ONE, size))]


def unit(node: Node, place: Place) -> list[Node]:
    index, size = node.args
    return within(index, apply(Op.RANGE, ONE, size))
