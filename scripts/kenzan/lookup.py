"""Find a formula on a page, by its equation tag or by the name that the page defines."""

import re
from pathlib import Path

from kenzan.read.page import Library, Page
from kenzan.read.shapes import Shapes
from kenzan.tree import Node
from kenzan.verdict import Fault


def plain(name: str) -> str:
    """A name as one types it in Python: `\\mu` is mu, `\\mathrm{St}` is St, `K_{#}` is K_n, `w_{0}` is w_0."""
    return re.sub(r"\\(?:math[a-z]+|boldsymbol)|[\\{} ]", "", name).replace("#", "n")


def lookup(page: Path, key: str) -> Node:
    """The right side of the tagged row, or the body of the definition, with every definition written out."""
    read = Library().page(page)
    if read.source.fault:
        raise LookupError(f"{page} を読めません。{read.source.fault.message}")
    found = _formulas(read)
    if plain(key) not in found:
        raise LookupError(
            f"{page} に式 ({key}) も名前 {key} もありません。使えるのは {'、'.join(found) or 'なし'} です。"
        )
    declarations = {entry.name: entry for known in read.scope.imported.values() for entry in known.declarations}
    try:
        return Shapes(declarations | read.scope.declarations, 0).settle(found[plain(key)])
    except Fault as fault:
        raise LookupError(f"{page} の {key} を読めません。{fault.message}") from None


def _formulas(page: Page) -> dict[str, Node]:
    defined = {plain(name): definition.body for name, definition in page.scope.definitions.items()}
    return defined | {plain(tag): step.value for step in page.steps if step.value for tag in step.tags}
