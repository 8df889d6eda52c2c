"""What the shape of a sum or an integral tells the quadrature in advance."""

from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, Node, is_endless


def is_multiple(node: Node) -> bool:
    """Whether some quadrature must be done anew at each node of another, or along a limit."""
    outers = (part for part in node.parts if is_endless(part) or part.op == Op.LIM)
    return any(is_endless(inner) and outer.name in inner.free for outer in outers for inner in outer.body.parts)


@lru_cache(maxsize=1024)
def landmarks(binder: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The linear parts of the body, and the others at whose zeros it bends or jumps."""
    name = binder.name
    linear: dict[Node, None] = {}
    switches: dict[Node, None] = {}

    def visit(node: Node, hidden: frozenset[str], switch: bool) -> None:
        if name not in node.free or (node.op in BINDERS and node.name == name):
            return
        if node.free.isdisjoint(hidden) and (switch or node.op == Op.ADD):
            if _is_linear(node, name):
                linear[node] = None
                return
            if switch:
                switches[node] = None
        if node.op in (Op.REL, Op.MAX, Op.MIN):
            visit(node.args[0] - node.args[1], hidden, True)
        for arg in node.args if node.op not in (Op.REL, Op.MAX, Op.MIN) else ():
            visit(arg, hidden | {node.name} if node.op in BINDERS else hidden, node.op == Op.ABS)

    for part in binder.args[:2]:
        visit(part, frozenset(), False)
    return tuple(linear)[:6], tuple(switches)


def _is_linear(node: Node, name: str) -> bool:
    holders = [arg for arg in node.args if name in arg.free]
    carries = node.op == Op.ADD or (
        len(holders) == 1 and (node.op == Op.MUL or (node.op == Op.DIV and holders[0] == node.body))
    )
    return node.op == Op.VAR or (carries and all(_is_linear(arg, name) for arg in holders))
