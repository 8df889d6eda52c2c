"""Check the mathematics that a reader sees: page -> steps -> verdicts -> report or HTML."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kenzan.api import Formula, formula
    from kenzan.site.run.plotting import prepare

__all__ = ["Formula", "formula", "prepare"]
_HOMES = {"Formula": "kenzan.api", "formula": "kenzan.api", "prepare": "kenzan.site.run.plotting"}


def __getattr__(name: str) -> object:
    """Load SymPy and matplotlib only for those who ask for them."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
