"""What must hold for a formula to be defined. It is read off our own tree, before any simplifier can cancel x/x."""

from collections.abc import Iterator
from dataclasses import dataclass

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import (
    BINDERS,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    Node,
    apply,
    infinite,
    joined,
    negated,
    num,
    rel,
    within,
)
from kenzan.core.vocabulary import PRIMITIVES


@dataclass(frozen=True)
class Obligation:
    statement: Node  # a binder or an expectation stands for "this converges", and its own obligations go with it
    assuming: tuple[Node, ...] = ()  # the conditions of the branch that it arises in


def whole(node: Node) -> Node:
    return apply(Op.MEMBER, node, INTEGERS)


def _power(base: Node, exponent: Node, smooth: bool) -> Node:
    positive, nonzero = rel(base, ">", 0), rel(base, r"\ne", 0)
    if exponent.op == Op.NUM and exponent.value.denominator == 1:
        return TRUE if exponent.value >= 0 else nonzero
    if exponent.op == Op.NUM:
        return positive if smooth or exponent.value < 0 else rel(base, r"\ge", 0)
    at_zero = [] if smooth else [apply(Op.AND, rel(base, r"\ge", 0), rel(exponent, r"\ge", 0))]
    return apply(
        Op.OR, positive, *at_zero, apply(Op.AND, whole(exponent), apply(Op.OR, nonzero, rel(exponent, r"\ge", 0)))
    )


def _binomial(total: Node, chosen: Node, *, smooth: bool) -> Node:
    real = joined(Op.AND, (rel(part, ">", -1) for part in (total, chosen, total - chosen)))
    return real if smooth else apply(Op.OR, real, whole(chosen))


def local(node: Node, problem: Problem, varying: frozenset[str] = frozenset()) -> list[Node]:
    """The conditions of one operation. Where a `varying` variable enters, it must be smooth as well."""
    args, smooth = node.args, bool(node.free & varying)
    match node.op:
        case Op.DIV:
            return [rel(args[1], r"\ne", 0)]
        case Op.POW:
            return [rel(args[0], ">", 0) if args[1].free & varying else _power(args[0], args[1], smooth)]
        case Op.INVERSE:
            return [rel(apply(Op.DET, args[0]), r"\ne", 0)]
        case Op.BINOM:
            return [_binomial(*args, smooth=bool(args[1].free & varying))]
        case Op.MAX | Op.MIN if smooth:
            return [rel(args[0], r"\ne", args[1])]
        case Op.CASES:
            edges = [part for arg in args[1::2] for part in arg.parts if part.op == Op.REL and part.free & varying]
            return [joined(Op.OR, args[1::2]), *(rel(edge.args[0], r"\ne", edge.args[1]) for edge in edges)]
        case Op.CALL:
            domains = zip(args, problem.declared(node.name).domain, strict=False)
            return [part for arg, domain in domains if domain != REALS for part in within(arg, domain)]
        case Op.ENTRY:
            sizes = zip(args[1:], shape(args[0], problem), strict=True)
            return [part for index, size in sizes for part in within(index, apply(Op.RANGE, ONE, size))]
        case Op.RANGE:
            return [whole(end) for end in args if not infinite(end)]
        case Op.INFINITY:
            return [apply(Op.OR)]
        case op if op in PRIMITIVES:
            return [PRIMITIVES[op].defined(args[0]), *([PRIMITIVES[op].smooth(args[0])] if smooth else [])]
    return []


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


def shape(node: Node, problem: Problem) -> tuple[Node, ...]:
    """Rows and columns, or nothing for a number."""
    match node.op:
        case Op.VAR | Op.CALL:
            values = problem.declared(node.name).values
            return values.args if values.op == Op.MATRICES else ()
        case Op.IDENTITY:
            return node.args * 2
        case Op.MATRIX:
            return tuple(num(len(part.args)) for part in (node, node.body))
        case Op.MATMUL:
            return shape(node.args[0], problem)[0], shape(node.args[1], problem)[1]
        case Op.TRANSPOSE:
            return shape(node.body, problem)[::-1]
        case Op.SCALE:
            return shape(node.args[1], problem)
        case Op.ADD | Op.INVERSE | Op.SUM | Op.INT | Op.DIFF | Op.LIM | Op.EXPECT:
            return shape(node.body, problem)
    return ()
