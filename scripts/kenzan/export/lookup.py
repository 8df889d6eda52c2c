"""Find a formula on a page, by its equation tag or by the name that the page defines."""

import re
from collections.abc import Collection
from pathlib import Path

from kenzan.checking.documents import Documents
from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.operations import shape_among
from kenzan.core.template import SLOT, shown
from kenzan.core.tree import Node, apply
from kenzan.meaning.library import LIBRARY
from kenzan.meaning.linear.shapes import Bound, Shaped, Shapes
from kenzan.meaning.rows.steps import Step


def plain(name: str) -> str:
    """A name as one types it in Python: `\\mu` is mu, `\\mathrm{St}` is St, `K_{#}` is K_n, `w_{0}` is w_0."""
    return re.sub(r"\\(?:math[a-z]+|boldsymbol)|[\\{} ]", "", shown(name, "n").replace(r"\mid", "|"))


def meant(typed: str, names: Collection[str]) -> str | None:
    """The one of the page's names that was typed, plainly or in LaTeX. Any letter may stand for a family's index."""
    if typed in names:
        return typed
    family = re.sub(r"_[a-z]$", "_n", plain(typed))
    found = [name for name in names if plain(name) == plain(typed)]
    found = found or [name for name in names if SLOT in name and plain(name) == family]
    if len(found) > 1:
        raise LookupError(message("export.ambiguous", typed=typed, names=tuple(sorted(found))))
    return found[0] if found else None


def lookup(page: Path, key: str, documents: Documents | None = None) -> Node:
    """The right side of the tagged row, or the body of the definition. The definitions in it keep their names."""
    (read,) = LIBRARY.current([page], documents or Documents())
    if read.source.fault:
        raise LookupError(message("export.unreadable-page", page=str(page), cause=read.source.fault.message))
    found = {name: definition.body for name, definition in read.scope.definitions.items()}
    found |= {tag: side for step in read.steps if (side := _last_side(step)) for tag in step.tags}
    if (name := meant(key, found)) is None:
        choices = tuple(map(plain, found)) or "-"
        raise LookupError(message("export.no-formula", page=str(page), key=key, choices=choices))
    shapes = _NamedShapes(read.scope.all_declarations(), 0)
    try:
        return shapes.with_sizes(shapes.settle(found[name]))
    except Fault as fault:
        raise LookupError(message("export.unreadable", page=str(page), key=key, cause=fault.message)) from None


def _last_side(step: Step) -> Node | None:
    """A row that solves an equation, `… \\iff x = c`, gives `c`."""
    if step.problem and step.problem.claim.op in (Op.IFF, Op.IMPLIES):
        solved = step.problem.claim.args[1]
        return solved.args[1] if solved.op == Op.REL else None
    return step.value


class _NamedShapes(Shapes):
    """Keeps the names of definitions, and writes its size beside every name that is a matrix."""

    def of(self, node: Node, bound: Bound = frozenset()) -> Shaped:
        settled, shape = super().of(node, bound)
        return Node(Op.NAMED, (settled,), node.name) if node.op == Op.NAMED else settled, shape

    def with_sizes(self, node: Node) -> Node:
        if node.op == Op.SIZED:
            return node
        inner = node.map(self.with_sizes)
        shape = shape_among(node, self.matrices) if node.op in (Op.VAR, Op.CALL, Op.NAMED) else ()
        return apply(Op.SIZED, inner, *shape) if shape else inner
