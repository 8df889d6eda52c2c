"""Small questions about a formula's tree, which many rules of reading ask."""

from kenzan.core.op import Op
from kenzan.core.tree import Node


def parts_of(node: Node, *ops: Op) -> list[Node]:
    """Those with one of the operations, outermost first."""
    return [part for part in node.parts if part.op in ops] if node.has(*ops) else []


def replaced(node: Node, old: Node, new: Node) -> Node:
    return new if node == old else node.map(lambda arg: replaced(arg, old, new))


def definitions_in(node: Node) -> frozenset[str]:
    return frozenset(part.name for part in parts_of(node, Op.NAMED))


def arguments_in(statement: Node) -> frozenset[str]:
    """The free letters that stand in an index or in a function's argument."""
    args = [arg for call in parts_of(statement, Op.CALL) for arg in call.args]
    args += [index for entry in parts_of(statement, Op.ENTRY) for index in entry.args[1:]]
    return statement.free & Node(Op.AND, args).free
