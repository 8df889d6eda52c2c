"""A page's formulas for figures and notebooks, so that neither can drift from the text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kenzan.export import to_numpy, to_sympy
from kenzan.lookup import lookup
from kenzan.site.project import current
from kenzan.site.reads import RECORDER
from kenzan.store import digest
from kenzan.tree import Node


@dataclass(frozen=True)
class Formula:
    _node: Node

    def sympy(self) -> Any:
        """The SymPy expression, with definitions unfolded."""
        return to_sympy(self._node)

    def numpy(self, *names: str) -> Callable[..., Any]:
        """A NumPy function of the variables `names`, such as `"x"` and `"mu"`, in that order."""
        return to_numpy(self._node, names)


def formula(page: str, key: str) -> Formula:
    """The right side of the row tagged `key`, or of the definition of `key`, on a page under the docs folder."""
    path = current().docs / page
    with RECORDER.looking_up():
        node = lookup(path, key)
    if (entry := [page, key, digest(repr(node))]) not in RECORDER.reads["formulas"]:
        RECORDER.reads["formulas"].append(entry)
    return Formula(node)
