"""The slips that people make, as single edits. A false row that one edit makes true was meant as an identity."""

from collections.abc import Iterator

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, ONE, Node, apply, bind, joined, num, substitute
from kenzan.infer.atoms import is_quantity, letter_of, transform

TWO = num(2)


def renamings(claim: Node, stray: str, arrays: tuple[str, ...]) -> Iterator[Node]:
    """The claim with another of its quantities wherever the stray one stands."""
    others = [part for part in claim.parts if is_quantity(part) and part.name != stray]
    # An accent marks a new quantity, which the prose defines.
    others = [
        other
        for other in others
        if letter_of(other.name) != letter_of(stray) or "{" not in (other.name + stray).replace("_{", "")
    ]
    for other in (other for other in others if (other.name in arrays) == (stray in arrays)):

        def renamed(node: Node, other: Node = other) -> Node:
            return other if is_quantity(node) and node.name == stray else node

        yield substitute(claim, {stray: other}) if stray in claim.free else transform(claim, renamed)


def edits(claim: Node, *, arithmetic: bool = False) -> Iterator[Node]:
    """Only where the sides differ, since what both have alike was copied. `arithmetic` ones keep every letter."""
    left, right = claim.args
    letters = [part for part in claim.parts if is_quantity(part) and not arithmetic]
    for side, other, at in ((right, left, 1), (left, right, 0)):
        shared = {part for part in other.parts if part.size > 6}
        for edited in _inside(side, shared, letters):
            yield Node(claim.op, (other, edited) if at else (edited, other), claim.name)
        # One slip is often made in every copy of a part.
        for part in (part for part in side.parts if part.op == Op.POW and part.size < 4):
            edited = transform(side, lambda node, part=part: node.body if node == part else node)  # type: ignore[misc]
            yield Node(claim.op, (other, edited) if at else (edited, other), claim.name)


def _inside(node: Node, shared: set[Node], letters: list[Node]) -> Iterator[Node]:
    yield from _here(node, letters)
    for at, arg in enumerate(node.args if node not in shared and not is_quantity(node) else ()):
        if node.op not in BINDERS or not at:
            for edited in _inside(arg, shared, letters):
                yield Node(node.op, (*node.args[:at], edited, *node.args[at + 1 :]), node.name)


def _here(node: Node, letters: list[Node]) -> Iterator[Node]:
    """Never a whole term or a long factor: that it is 0 or 1 is just what prose would say."""
    if node.op in (Op.ADD, Op.MUL):
        for at, arg in enumerate(node.args):
            rest = [*node.args[:at], *node.args[at + 1 :]]
            yield from [joined(Op.ADD, [*rest, -arg])] * (node.op == Op.ADD)
            yield from [joined(node.op, rest)] * (
                arg.op == Op.NUM or (node.op == Op.MUL and arg.size < 4 and bool(letters))
            )
        if node.op == Op.MUL:
            yield -node
            yield from [joined(Op.ADD, node.args)] * all(
                arg.size > 6 for arg in node.args
            )  # a `+` lost at a line break
    elif node.op == Op.DIV:
        yield from (node.args[1] / node.body, -node)
    elif node.op in (Op.POW, Op.EXP, Op.LOG, Op.TRANSPOSE):
        yield node.body
    elif node.op == Op.NUM:
        yield from (num(value) for value in (node.value + 1, node.value - 1) if value)
    elif is_quantity(node):
        yield from (node**TWO, -node)
        yield from (node**-ONE, node + 1, apply(Op.TRANSPOSE, node)) if letters else ()
        yield from (letter for letter in letters if letter != node)


def rebindings(node: Node, letter: str) -> Iterator[Node]:
    """The formula with one of its sums or integrals running over the letter."""
    if node.op in (Op.SUM, Op.PROD, Op.INT) and letter in node.body.free - {node.name}:
        yield bind(node.op, letter, node.body, node.domain, node.condition)
    for at, arg in enumerate(node.args):
        for edited in rebindings(arg, letter):
            yield Node(node.op, (*node.args[:at], edited, *node.args[at + 1 :]), node.name)
