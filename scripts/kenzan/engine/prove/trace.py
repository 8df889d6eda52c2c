"""The rules that a proof used, as a reader wants them: what made this step, not all that was computed."""

from dataclasses import dataclass, field

from kenzan.engine.prove.terms import Expr

Note = tuple[str, bool]  # a rule, and whether it is routine algebra


@dataclass
class Trace:
    notes: list[Note] = field(default_factory=list)
    unchanged: set[Expr] = field(default_factory=set)  # on both sides, so that rewriting them explains nothing

    def mark(self) -> int:
        return len(self.notes)

    def undo(self, mark: int) -> list[Note]:
        """Take back the notes since the mark, and return them."""
        taken = self.notes[mark:]
        del self.notes[mark:]
        return list(dict.fromkeys(taken)) if len(taken) > 1 else taken

    def rules(self) -> tuple[str, ...]:
        notes = [note for note in dict.fromkeys(self.notes) if note[0]]
        telling = [rule for rule, routine in notes if not routine]
        return tuple(
            telling + ["残りは式の整理"] * (len(telling) < len(notes)) if telling else (rule for rule, _ in notes)
        )
