"""How pages are to be checked, and what a site sets for all of them."""

from dataclasses import dataclass
from enum import StrEnum


class Mode(StrEnum):
    """The value of `check:`."""

    STRICT = "strict"  # every step must pass
    AUDIT = "audit"  # givens are inferred, and only a refuted step fails
    NONE = "none"  # the math is only typeset


class Explain(StrEnum):
    """How much to find out about why the steps hold. Each costs more than the one before."""

    NOTHING = "nothing"
    NEEDS = "needs"
    MOVES = "moves"  # as well as the needs, and the page's symbols


@dataclass(frozen=True)
class Settings:
    mode: Mode = Mode.STRICT  # of the pages that declare nothing
    macros: str = ""  # `\newcommand` lines, in force from the top of every page
    ams: bool = False  # `tags: ams`: rows are numbered as LaTeX numbers them
    packages: tuple[str, ...] = ()  # TeX packages to load besides the usual ones
