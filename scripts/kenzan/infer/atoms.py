"""The quantities that a formula speaks of, and changes to a tree that keep what they do not touch."""

import re
from collections.abc import Callable
from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, Node

MOMENTS = ("mean", "cov")
DECORATED = re.compile(r"(?:\\(?:hat|bar|tilde|boldsymbol|vec)\{)*(\\[a-zA-Z]+(?:\{\w+\})?|.)")


def transform(node: Node, change: Callable[[Node], Node]) -> Node:
    """Change every part, from the leaves up."""
    return change(node.map(lambda arg: transform(arg, change)))


@lru_cache(maxsize=8192)
def quantities(node: Node) -> frozenset[str]:
    """Its free variables, families and functions. A density counts once for each choice of its variables."""
    found = {part.name for part in node.parts if part.op == Op.CALL}
    found |= {signature(part) for part in node.parts if part.op == "density"}
    return node.free | found


def signature(density: Node) -> str:
    outcomes, given = (", ".join(slot.name for slot in density.args if slot.op == op) for op in ("outcome", "given"))
    return f"{density.name}_{{{outcomes} | {given}}}" if given else f"{density.name}_{{{outcomes}}}"


def is_quantity(node: Node) -> bool:
    """A variable or an element of a family, but no value of a function."""
    return node.op == Op.VAR or (node.op == Op.CALL and len(node.args) == node.name.count("#"))


def bound_names(node: Node) -> set[str]:
    return {part.name for part in node.parts if part.op in BINDERS}


def letter_of(name: str) -> str:
    """The letter under a name's accents and scripts."""
    match = DECORATED.match(name)
    return match[1] if match else name


def is_capital(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]|\\[A-Z][a-z]+", letter_of(name)))


def is_bold(name: str) -> bool:
    return bool(re.search(r"\\(boldsymbol|vec)", name.split("_")[0]))
