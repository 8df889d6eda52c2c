"""What the checker says about a step, and the evidence for it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from kenzan.core.diagnostic import Span, Text
from kenzan.core.settings import Mode


class Verdict(StrEnum):
    PROVED = "proved"
    NUMERIC = "numeric"
    DEFINITION = "definition"
    ASSUMED = "assumed"
    HYPOTHESIS = "hypothesis"
    UNCHECKED = "unchecked"
    EXHIBIT = "exhibit"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    UNREADABLE = "unreadable"

    @property
    def passes(self) -> bool:
        return self not in (Verdict.REFUTED, Verdict.UNKNOWN, Verdict.UNREADABLE)


@dataclass(frozen=True)
class Counterexample:
    values: tuple[Text, ...]  # LaTeX, such as `a = 1/2`
    left: Text  # the value of each side, as plain text
    right: Text


@dataclass(frozen=True)
class Citation:
    name: str
    source: str
    conditions: tuple[str, ...] = ()  # prose with $math$, one each


@dataclass(frozen=True)
class Slip:
    """One small edit that would make a refuted row true."""

    written: str  # LaTeX: the part as it stands
    meant: str  # and what it would have to be
    proved: bool = False  # the edited row has a proof; else it only agrees at every sample


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    message: Text  # complete on its own: it spells out the counterexample, the cause and the remedy
    rules: tuple[Text, ...] = ()  # the proof's trace
    conditions: tuple[str, ...] = ()  # LaTeX: the givens and row conditions that the step may rely on
    samples: int = 0
    counterexample: Counterexample | None = None
    citations: tuple[Citation, ...] = ()  # cited here, or by a fact that this step rests on
    facts: tuple[int, ...] = ()  # which of the problem's facts the proof used
    faulty: bool = False  # unknown for a reason that no citation can excuse
    aborted: bool = False  # kenzan itself failed or ran out of time, which fails in every mode
    suggestion: Slip | None = None
    readings: tuple[tuple[str, str], ...] = ()  # each side with a doubtful spelling: as typed, and fully bracketed

    @property
    def detail(self) -> str:
        """The message in the user's language."""
        return str(self.message)


class Ground(StrEnum):
    GIVEN = "given"
    DEFINITION = "definition"
    STEP = "step"


@dataclass(frozen=True)
class Need:
    """A line that a proof cannot do without."""

    ground: Ground
    path: Path
    line: int
    offset: int  # in that document's text: of the given, or of the relation sign of the definition or step
    tex: str


@dataclass(frozen=True)
class Move:
    """A rule with the row's own parts in it, such as a substitution and its differential."""

    rule: Text
    formula: str = ""  # LaTeX
    result: str = ""  # LaTeX: what the side has become, where a row makes several moves; itself checked


@dataclass(frozen=True)
class Reasons:
    """Why a row holds."""

    needs: tuple[Need, ...] = ()
    moves: tuple[Move, ...] = ()


@dataclass(frozen=True)
class Symbol:
    """A name of a page's scope, the line that declares or defines it, and where the page's formulas mention it."""

    tex: str
    origin: Need
    mentions: tuple[Span, ...] = ()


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
    reasons: Reasons | None = None  # None until they have been looked for
    changed: tuple[Span, ...] = ()  # the parts of either side that the other side lacks
    sides: tuple[Span, Span] | None = None  # where `left` and `right` stand in `Source.text`
    where: tuple[str, ...] = ()  # the row's own conditions, ranges and limit as typed, without their brackets
    tags: tuple[str, ...] = ()  # the row's number, however it is written, and its label


@dataclass(frozen=True)
class Report:
    path: Path
    findings: tuple[Finding, ...]
    givens: tuple[str, ...] = ()  # the lines of `given:`
    uses: tuple[Path, ...] = ()  # every page that this one reads, directly or not
    takes_finite: bool = False  # an integral, moment or supremum of an undefined function is taken to be finite
    symbols: tuple[Symbol, ...] = ()
    mode: Mode = Mode.STRICT

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if self._fails(finding.outcome))

    def _fails(self, outcome: Outcome) -> bool:
        if self.mode == Mode.STRICT:
            return not outcome.verdict.passes
        return outcome.verdict == Verdict.REFUTED or outcome.aborted
