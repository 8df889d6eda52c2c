"""What the checker says about a step, and the evidence for it.

Strings meant for people are Japanese prose in which `$...$` holds LaTeX.
"""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Verdict(StrEnum):
    PROVED = "proved"
    NUMERIC = "numeric"
    DEFINITION = "definition"
    ASSUMED = "assumed"
    EXHIBIT = "exhibit"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    UNREADABLE = "unreadable"

    @property
    def passes(self) -> bool:
        return self not in (Verdict.REFUTED, Verdict.UNKNOWN, Verdict.UNREADABLE)


class Fault(Exception):
    """The author's text cannot be read. The message gives the cause, then the remedy."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(offset, message)
        self.offset = offset
        self.message = message


@dataclass(frozen=True)
class Counterexample:
    values: tuple[str, ...]  # LaTeX, such as `a = 1/2`
    left: str  # the value of each side, as plain text
    right: str


@dataclass(frozen=True)
class Citation:
    name: str
    source: str


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str  # complete on its own: it spells out the counterexample, the cause and the remedy
    rules: tuple[str, ...] = ()  # the proof's trace
    conditions: tuple[str, ...] = ()  # LaTeX: the givens and row conditions that the step may rely on
    samples: int = 0
    counterexample: Counterexample | None = None
    citations: tuple[Citation, ...] = ()  # cited here, or by a fact that this step rests on
    facts: tuple[int, ...] = ()  # which of the problem's facts the proof used
    faulty: bool = False  # unknown for a reason that no citation can excuse


@dataclass(frozen=True)
class Finding:
    """A judged step, or a fault with no step of its own (then `relation` is empty)."""

    offset: int  # of the relation sign or the fault, in `Source.text`
    line: int
    column: int
    excerpt: str  # the author's line, which `column` points into
    relation: str
    outcome: Outcome
    left: str = ""  # the sides as the author typed them, without `&`, row breaks, tags and hints
    right: str = ""


@dataclass(frozen=True)
class Report:
    path: Path
    findings: tuple[Finding, ...]
    givens: tuple[str, ...] = ()  # the lines of `given:`
    uses: tuple[Path, ...] = ()  # every page that this one reads, directly or not
    takes_finite: bool = False  # an integral, moment or supremum of an undefined function is taken to be finite

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if not finding.outcome.verdict.passes)
