"""Print a tree as LaTeX that reads back as the same formula."""

from kenzan.core.operations import OPERATIONS
from kenzan.core.printers import SUM
from kenzan.core.tree import Node


def latex(node: Node, level: int = SUM) -> str:
    text, own = OPERATIONS[node.op].printer(node, latex)
    return text if own >= level else rf"\left({text}\right)"
