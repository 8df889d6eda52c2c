"""The author's equations as rules that put equals for equals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, ONE, Node, apply, joined, match, substitute
from kenzan.infer.atoms import MOMENTS, is_quantity, quantities
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link

ATOMS = ("var", "call", "density", *MOMENTS)


@dataclass(frozen=True)
class Rule:
    pattern: Node
    value: Node
    variables: frozenset[str] = frozenset()
    premise: Link | None = None  # None for a convention
    solved: bool = False  # the pattern was isolated, and is no side of the equation
    title: str = ""  # of a convention

    @property
    def defines(self) -> bool:
        return not self.solved and self.pattern.op in ATOMS

    def apply(self, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        """The value's other letters mean what they mean where it is put, so d/dx sees their x."""
        pattern = self.pattern
        if node.size < pattern.size:
            return node
        applies = node.op == pattern.op and (
            (self.defines and node.op != Op.VAR) or not (pattern.free - self.variables) & bound
        )
        if applies and match(pattern, node, self.variables, found := dict[str, Node]()):
            return substitute(self.value, {name: self.apply(value, bound) for name, value in found.items()})
        inner = bound | {node.name} if node.op in BINDERS else bound
        args = [self.apply(arg, inner if at < 2 else bound) for at, arg in enumerate(node.args)]
        return Node(node.op, args, node.name)


def key(node: Node) -> tuple[str, str]:
    return node.op, "" if node.op in BINDERS else node.name


def rule(pattern: Node, value: Node, indices: tuple[str, ...], premise: Link | None, *, solved: bool = False) -> Rule:
    """An equation holds for every index, and for every argument of a function that the other side uses."""
    args = (
        [arg.body if pattern.op == "density" else arg for arg in pattern.args]
        if pattern.op in (Op.CALL, "density")
        else []
    )
    arguments = {arg.name for arg in args[pattern.name.count("#") :] if arg.op == Op.VAR} & value.free
    subscripts = {arg.name for part in pattern.parts if is_quantity(part) for arg in part.args if arg.op == Op.VAR}
    general = (subscripts & pattern.free & set(indices)) | (set() if solved else arguments)
    return Rule(pattern, value, frozenset(general), premise, solved)


@lru_cache(maxsize=4096)
def rules_of(premise: Link, kinds: Kinds) -> tuple[Rule, ...]:
    found = []
    for left in dict.fromkeys((premise.head, premise.left)):
        if left and premise.right:
            for pattern, value in ((left, premise.right), (premise.right, left)):
                whole = left == premise.head or left.op in ATOMS or premise.right.op in ATOMS
                if whole and quantities(pattern) and pattern not in value.parts:
                    found.append(rule(pattern, value, kinds.indices, premise))
                    solutions = _isolated(pattern, value, kinds.arrays) if pattern.op not in ATOMS else ()
                    found += [
                        rule(*each, kinds.indices, premise, solved=True) for each in solutions if _is_free_of(*each)
                    ]
    return tuple(found)


def _is_free_of(unknown: Node, value: Node) -> bool:
    return unknown not in value.parts and (unknown.op in MOMENTS or unknown.name not in quantities(value))


def _isolated(side: Node, value: Node, arrays: tuple[str, ...]) -> Iterator[tuple[Node, Node]]:
    """Solve `side = value` for each of the side's atoms, by undoing the operations around it."""
    if side.op in ATOMS:
        yield side, value
        return
    for at, arg in enumerate(side.args):
        others = [*side.args[:at], *side.args[at + 1 :]]
        commutes = not any(quantities(other) & set(arrays) for other in others)
        if quantities(arg) and (inverse := _undone(side.op, at, others, value)) and (commutes or side.op == Op.ADD):
            yield from _isolated(arg, inverse, arrays)


def _undone(op: Op, at: int, others: list[Node], value: Node) -> Node | None:
    match op, at:
        case Op.ADD, _:
            return value - joined(Op.ADD, others)
        case Op.MUL, _ if value.op != Op.NUM or value.value or all(other.op == Op.NUM for other in others):
            return value / joined(Op.MUL, others)
        case Op.DIV, _:
            return others[0] / value if at else value * others[0]
        case Op.POW, 0:
            return value ** (-ONE if others[0] == -ONE else ONE / others[0])
        case Op.LOG | Op.EXP, _:
            return apply(Op.EXP if op == Op.LOG else Op.LOG, value)
        case Op.TRANSPOSE, _:
            return apply(Op.TRANSPOSE, value)
    return None
