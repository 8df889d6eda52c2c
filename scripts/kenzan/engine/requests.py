"""What can be asked of the judge. A request is plain data, so asking loads no SymPy and the answer can be kept."""

from dataclasses import dataclass

from kenzan.core.problem import Problem
from kenzan.core.tree import Node
from kenzan.meaning.rows.hiding import Spelling


@dataclass(frozen=True)
class FirstLook:
    """Answered with an outcome, or with None if the step needs a closer look."""

    problem: Problem
    names_a_row: bool = False


@dataclass(frozen=True)
class CloserLook:
    """Answered with the outcome of the step alone, and with a proof from the problem's facts if there is one."""

    problem: Problem
    proved_facts: int  # these come first
    named: tuple[int, ...] = ()  # the facts that the row refers to


@dataclass(frozen=True)
class Line:
    """What one line of a page adds to a problem."""

    givens: tuple[Node, ...] = ()
    definite: tuple[str, ...] = ()  # the matrices that it makes positive definite
    facts: tuple[int, ...] = ()  # which of the problem's facts it shows
    is_offer: bool = False  # an earlier row that the proof did not use: kept only if it can replace something


@dataclass(frozen=True)
class Why:
    """Answered with the numbers of the lines and the names of the definitions that the proof needs, and its moves."""

    problem: Problem  # as it was proved, with the facts that the proof used, and those on offer
    lines: tuple[Line, ...]
    spelling: Spelling
    with_moves: bool


Request = FirstLook | CloserLook | Why
