"""The rules that a proof used, as a reader wants them: what made this step, not all that was computed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from kenzan.core.diagnostic import Text
from kenzan.engine.prove.terms import Expr

MOST_ROUTINE = 3


@dataclass(frozen=True)
class Change:
    """A change of variable, to be shown in the author's letters for the two integrals."""

    old: Expr  # the integral
    new: Expr  # the one whose range and letter it takes
    total: Expr  # what it becomes
    image: Expr  # the old variable as a function of `variable`
    slope: Expr
    variable: Expr


@dataclass(frozen=True)
class Sign:
    """A comparison with zero, to be shown in the form that makes it plain."""

    statement: Expr


Formula = tuple[Expr | Change | Sign | str, ...]  # terms and LaTeX, to be printed one after the other if a reader asks


@dataclass(frozen=True)
class Note:
    rule: Text
    formula: Formula = ()
    routine: bool = False  # plain algebra, worth telling only if there is nothing else
    head: type | None = None  # of the term that was being brought to normal form
    ranges: tuple[Expr, ...] = field(default=(), compare=False)  # of the bound variables that were open


@dataclass
class Trace:
    notes: list[Note] = field(default_factory=list)
    unchanged: set[Expr] = field(default_factory=set)  # on both sides, so that rewriting them explains nothing
    head: type | None = None  # of the term being brought to normal form

    def mark(self) -> int:
        return len(self.notes)

    def undo(self, mark: int) -> list[Note]:
        """Take back the notes since the mark, and return them."""
        taken = self.notes[mark:]
        del self.notes[mark:]
        return list(dict.fromkeys(taken)) if len(taken) > 1 else taken

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For a side condition or a trial, whose rules are not those of the step."""
        mark = self.mark()
        try:
            yield
        finally:
            del self.notes[mark:]

    @contextmanager
    def in_passing(self) -> Iterator[None]:
        """For rules that are worth telling only if the step has no other."""
        mark = self.mark()
        yield
        self.notes[mark:] = [replace(note, routine=True) for note in self.notes[mark:]]

    def telling(self, written: set[type]) -> list[Note]:
        """The notes that matter. A routine law of an operation that the author did not write is our own detour."""
        notes = list(dict.fromkeys(self.notes))
        if moves := [note for note in notes if not note.routine]:
            return moves
        notes = [note for note in notes if note.head is None or note.head in written]
        return [note for note in notes if note.formula] or notes[:MOST_ROUTINE]
