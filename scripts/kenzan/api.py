"""A page's formulas for figures and notebooks, so that neither can drift from the text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kenzan.core.tree import Node
from kenzan.export.arrays import to_numpy
from kenzan.site.run.recorder import RECORDER


@dataclass(frozen=True)
class Formula:
    _node: Node

    def sympy(self) -> Any:
        """The SymPy expression, with definitions unfolded."""
        from kenzan.export.symbolic import to_sympy  # which would double the time of most figures

        return to_sympy(self._node)

    def numpy(self, *names: str) -> Callable[..., Any]:
        """A NumPy function of the variables `names`, such as `"x"` and `"mu"`, in that order.

        A defined name among them, such as `"M_n"`, takes the value passed instead of being unfolded.
        """
        return to_numpy(self._node, names)

    def log_numpy(self, *names: str) -> Callable[..., Any]:
        """Like `numpy`, for the logarithm of the absolute value, which may be far beyond the range of a float."""
        return to_numpy(self._node, names, log=True)


def formula(page: str, key: str) -> Formula:
    """The right side of the row tagged `key`, or of the definition of `key`, on a page under the docs folder."""
    return Formula(RECORDER.formula(page, key))
