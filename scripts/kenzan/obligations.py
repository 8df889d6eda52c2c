"""What must hold for a formula to be defined. It is read off our own tree, before any simplifier can cancel x/x."""

from collections.abc import Iterator
from dataclasses import dataclass

from kenzan.problem import Problem
from kenzan.tree import BINDERS, INTEGERS, ONE, REALS, TRUE, Node, apply, infinite, joined, negated, num, rel, within
from kenzan.vocabulary import PRIMITIVES


@dataclass(frozen=True)
class Obligation:
    statement: Node  # a binder or an expectation stands for "this converges", and its own obligations go with it
    assuming: tuple[Node, ...] = ()  # the conditions of the branch that it arises in


def whole(node: Node) -> Node:
    return apply("member", node, INTEGERS)


def _power(base: Node, exponent: Node, smooth: bool) -> Node:
    positive, nonzero = rel(base, ">", 0), rel(base, r"\ne", 0)
    if exponent.op == "num" and exponent.value.denominator == 1:
        return TRUE if exponent.value >= 0 else nonzero
    if exponent.op == "num":
        return positive if smooth or exponent.value < 0 else rel(base, r"\ge", 0)
    at_zero = [] if smooth else [apply("and", rel(base, r"\ge", 0), rel(exponent, r"\ge", 0))]
    return apply(
        "or", positive, *at_zero, apply("and", whole(exponent), apply("or", nonzero, rel(exponent, r"\ge", 0)))
    )


def _binomial(total: Node, chosen: Node, *, smooth: bool) -> Node:
    real = joined("and", (rel(part, ">", -1) for part in (total, chosen, total - chosen)))
    return real if smooth else apply("or", real, whole(chosen))


def local(node: Node, problem: Problem, varying: frozenset[str] = frozenset()) -> list[Node]:
    """The conditions of one operation. Where a `varying` variable enters, it must be smooth as well."""
    args, smooth = node.args, bool(node.free & varying)
    match node.op:
        case "div":
            return [rel(args[1], r"\ne", 0)]
        case "pow":
            return [rel(args[0], ">", 0) if args[1].free & varying else _power(args[0], args[1], smooth)]
        case "inverse":
            return [rel(apply("det", args[0]), r"\ne", 0)]
        case "binom":
            return [_binomial(*args, smooth=bool(args[1].free & varying))]
        case "max" | "min" if smooth:
            return [rel(args[0], r"\ne", args[1])]
        case "cases":
            edges = [part for arg in args[1::2] for part in arg.parts if part.op == "rel" and part.free & varying]
            return [joined("or", args[1::2]), *(rel(edge.args[0], r"\ne", edge.args[1]) for edge in edges)]
        case "call":
            domains = zip(args, problem.declared(node.name).domain, strict=False)
            return [part for arg, domain in domains if domain != REALS for part in within(arg, domain)]
        case "entry":
            sizes = zip(args[1:], shape(args[0], problem), strict=True)
            return [part for index, size in sizes for part in within(index, apply("range", ONE, size))]
        case "range":
            return [whole(end) for end in args if not infinite(end)]
        case "infinity":
            return [apply("or")]
        case op if op in PRIMITIVES:
            return [PRIMITIVES[op].defined(args[0]), *([PRIMITIVES[op].smooth(args[0])] if smooth else [])]
    return []


def obligations(
    node: Node, problem: Problem, varying: frozenset[str] = frozenset(), assuming: tuple[Node, ...] = ()
) -> Iterator[Obligation]:
    """From the inside out, so that each may take the earlier ones for granted."""
    if node.op in BINDERS:
        yield from obligations(node.domain, problem, varying, assuming)
    if node.op in BINDERS or node.op == "expect":
        yield Obligation(node, assuming)
        return
    for index, arg in enumerate(node.args):
        if not (infinite(arg) and node.op in ("range", "interval", "approach", "end", "rel")):
            yield from obligations(arg, problem, varying, assuming + _branch(node, index))
    yield from (Obligation(part, assuming) for part in local(node, problem, varying) if part != TRUE)


def _branch(node: Node, index: int) -> tuple[Node, ...]:
    """What is known by the time that an argument is looked at."""
    if node.op == "cases":
        return (*map(negated, node.args[1 : index - index % 2 : 2]), *node.args[index + 1 : index + 2 - index % 2])
    if node.op in ("and", "implies"):
        return node.args[:index]
    return tuple(map(negated, node.args[:index])) if node.op == "or" else ()


def shape(node: Node, problem: Problem) -> tuple[Node, ...]:
    """Rows and columns, or nothing for a number."""
    match node.op:
        case "var" | "call":
            values = problem.declared(node.name).values
            return values.args if values.op == "matrices" else ()
        case "identity":
            return node.args * 2
        case "matrix":
            return tuple(num(len(part.args)) for part in (node, node.body))
        case "matmul":
            return shape(node.args[0], problem)[0], shape(node.args[1], problem)[1]
        case "transpose":
            return shape(node.body, problem)[::-1]
        case "scale":
            return shape(node.args[1], problem)
        case "add" | "inverse" | "sum" | "int" | "diff" | "lim" | "expect":
            return shape(node.body, problem)
    return ()
