"""Check the mathematics that a reader sees: page -> steps -> verdicts -> report or HTML."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kenzan.api import Formula, formula
    from kenzan.site.run.plotting import prepare

__all__ = ["Formula", "formula", "prepare"]


def __getattr__(name: str) -> object:
    """Load NumPy and matplotlib only for those who ask for them."""
    if name == "prepare":
        from kenzan.site.run.plotting import prepare

        return prepare
    if name in __all__:
        from kenzan.api import Formula, formula

        return formula if name == "formula" else Formula
    raise AttributeError(name)
