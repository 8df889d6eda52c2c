"""A page's formulas for figures and notebooks, so that neither can drift from the text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kenzan.export import to_numpy, to_sympy
from kenzan.site.project import current
from kenzan.site.reads import RECORDER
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
    return Formula(RECORDER.formula(current(), page, key))
