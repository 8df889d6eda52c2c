"""Find a formula on a page, by its equation tag or by the name that the page defines."""

import re
from collections.abc import Collection
from pathlib import Path

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node
from kenzan.meaning.library import LIBRARY
from kenzan.meaning.shapes import Shaped, Shapes
from kenzan.meaning.steps import Step


def plain(name: str) -> str:
    """A name as one types it in Python: `\\mu` is mu, `\\mathrm{St}` is St, `K_{#}` is K_n, `w_{0}` is w_0."""
    return re.sub(r"\\(?:math[a-z]+|boldsymbol)|[\\{} ]", "", name).replace("#", "n")


def meant(typed: str, names: Collection[str]) -> str | None:
    """The one of the page's names that was typed, plainly or in LaTeX. Any letter may stand for a family's index."""
    if typed in names:
        return typed
    family = re.sub(r"_[a-z]$", "_n", plain(typed))
    found = [name for name in names if plain(name) == plain(typed)]
    found = found or [name for name in names if "#" in name and plain(name) == family]
    if len(found) > 1:
        raise LookupError(f"{typed} は {'、'.join(sorted(found))} のどれとも読めます。この綴りで指定してください。")
    return found[0] if found else None


def lookup(page: Path, key: str) -> Node:
    """The right side of the tagged row, or the body of the definition. The definitions in it keep their names."""
    (read,) = LIBRARY.current([page])
    if read.source.fault:
        raise LookupError(f"{page} を読めません。{read.source.fault.message}")
    found = {name: definition.body for name, definition in read.scope.definitions.items()}
    found |= {tag: side for step in read.steps if (side := _last_side(step)) for tag in step.tags}
    if (name := meant(key, found)) is None:
        choices = "、".join(map(plain, found)) or "なし"
        raise LookupError(f"{page} に式 ({key}) も名前 {key} もありません。使えるのは {choices} です。")
    try:
        return _NamedShapes(read.scope.all_declarations(), 0).settle(found[name])
    except Fault as fault:
        raise LookupError(f"{page} の {key} を読めません。{fault.message}") from None


def _last_side(step: Step) -> Node | None:
    """A row that solves an equation, `… \\iff x = c`, gives `c`."""
    if step.problem and step.problem.claim.op == Op.IFF:
        solved = step.problem.claim.args[1]
        return solved.args[1] if solved.op == Op.REL else None
    return step.value


class _NamedShapes(Shapes):
    def of(self, node: Node, bound: frozenset[str]) -> Shaped:
        settled, shape = super().of(node, bound)
        return Node(Op.NAMED, (settled,), node.name) if node.op == Op.NAMED else settled, shape
