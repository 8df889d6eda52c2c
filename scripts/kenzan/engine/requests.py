"""What can be asked of the judge. A request is plain data, so asking loads no SymPy and the answer can be kept."""

from dataclasses import dataclass
from enum import StrEnum, auto

from kenzan.core.problem import Problem


class Explain(StrEnum):
    """How much to find out about why the steps hold. Each costs more than the one before."""

    NOTHING = auto()
    NEEDS = auto()
    MOVES = auto()  # as well as the needs


@dataclass(frozen=True)
class FirstLook:
    """Answered with an outcome, or with None if the step needs a closer look."""

    problem: Problem


@dataclass(frozen=True)
class CloserLook:
    """Answered with the outcome of the step alone, and with a proof from the problem's facts if there is one."""

    problem: Problem
    proved_facts: int  # these come first
    named: tuple[int, ...] = ()  # the facts that the row refers to


Request = FirstLook | CloserLook
