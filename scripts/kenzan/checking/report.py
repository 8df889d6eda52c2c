"""Reports as text for people, JSON for programs, and annotations for GitHub."""

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from kenzan.core.diagnostic import Argument, Message, message, say
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding, Report, Verdict
from kenzan.syntax.source import Source

LABELS = {
    Verdict.PROVED: message("report.proved"),
    Verdict.NUMERIC: message("report.numeric"),
    Verdict.DEFINITION: message("report.definition"),
    Verdict.ASSUMED: message("report.assumed"),
    Verdict.HYPOTHESIS: message("report.hypothesis"),
    Verdict.UNCHECKED: message("report.unchecked"),
    Verdict.EXHIBIT: message("report.exhibit"),
    Verdict.REFUTED: message("report.refuted"),
    Verdict.UNKNOWN: message("report.unknown"),
    Verdict.UNREADABLE: message("report.unreadable"),
}
WIDEST = 70  # characters of a long line that are shown on either side of the caret
LONG_LIST = 25  # failures, from which they are grouped: more no longer fit a few screens
EXAMPLES, PLACES = 3, 8  # of a group: how many are shown in full, and how many by their line alone
CONSEQUENCES = ("document.uses-unreadable", "reasoning.unsound-scope")  # these follow from another failure


@dataclass(frozen=True)
class Located:
    path: Path
    finding: Finding
    cell: int | None = None  # in a notebook
    fails: bool = True  # or else it is only a warning

    @property
    def place(self) -> str:
        return f"{self.path}:{self.finding.line}"

    @property
    def cause(self) -> str:
        what = self.finding.outcome.message
        if isinstance(what, Message) and what.code == "report.at-line":
            return _code(dict(what.arguments)["cause"])
        return _code(what)


def _code(what: Argument) -> str:
    return what.code if isinstance(what, Message) else str(what)


def to_show(report: Report, source: Source) -> list[Located]:
    """The failures, and under the audit also the text that could not be read at all."""
    failures = set(report.failures)
    return [
        Located(report.path, finding, source.cell_at(finding.line), finding in failures)
        for finding in report.findings
        if finding in failures or (finding.outcome.verdict == Verdict.UNREADABLE and not finding.relation)
    ]


def _printable(text: str) -> str:
    """A page's text must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "　" else " " for char in text)


def describe(located: Located, language: str) -> str:
    """With colour codes, which `click.echo` drops where there is no terminal."""
    finding, verdict = located.finding, located.finding.outcome.verdict
    start = max(finding.column - 1 - WIDEST, 0)
    ellipsis = "…" if start else ""
    excerpt = _printable(ellipsis + finding.excerpt[start : finding.column + WIDEST])
    before = excerpt[: finding.column - 1 - start + len(ellipsis)]
    indent = sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in before)
    label = say(LABELS[verdict], language)
    if label != verdict:
        label = say(message("report.verdict", verdict=str(verdict), label=label), language)
    label = click.style(label, fg="red" if verdict == Verdict.REFUTED else "yellow", bold=True)
    if located.cell and located.cause != "running.in-cell":
        label += say(message("report.in-cell", number=located.cell), language)
    detail = finding.outcome.message
    if verdict == Verdict.REFUTED:
        detail = message("report.mend-or-declare", detail=detail)
    lines = [
        f"{located.place}:{finding.column}: {label}",
        excerpt,
        " " * indent + "^",
        _printable(say(detail, language)),
    ]
    return "\n    ".join(lines)


def blocks(failures: Sequence[Located], language: str, *, everything: bool = False) -> list[str]:
    """A long list is grouped by cause. Counterexamples are each their own, and come last, where the terminal stops."""
    roots = [each for each in failures if each.cause not in CONSEQUENCES]
    if everything or not roots:
        return [describe(each, language) for each in failures]
    refuted = [each for each in roots if each.finding.outcome.verdict == Verdict.REFUTED]
    if len(roots) < LONG_LIST:
        found = [describe(each, language) for each in roots]
    else:
        groups: dict[str, list[Located]] = {}
        for each in roots:
            if each.finding.outcome.verdict != Verdict.REFUTED:
                groups.setdefault(each.cause, []).append(each)
        found = [block for group in sorted(groups.values(), key=len) for block in _group(group, language)]
        found += [describe(each, language) for each in refuted]
    if len(roots) < len(failures):
        found.append(say(message("report.consequences", count=len(failures) - len(roots)), language))
    return found


def _group(group: Sequence[Located], language: str) -> list[str]:
    """The commonest messages once each, then where the others are."""
    counts = Counter(each.finding.outcome.message for each in group)
    first = {each.finding.outcome.message: each for each in reversed(group)}
    shown = [first[text] for text, _ in counts.most_common(EXAMPLES)]
    found = [describe(each, language) for each in shown]
    if rest := [each.place for each in group if each not in shown]:
        places = list(dict.fromkeys(rest))
        listed = (*places[:PLACES], "…") if len(places) > PLACES else tuple(places)
        found[-1] += "\n    " + say(message("report.same-cause", count=len(rest), places=listed), language)
    return found


def would_audit(report: Report) -> bool:
    """Whether a strict page fails as one does that was written without the checker in mind."""
    causes = [_code(finding.outcome.message) for finding in report.failures if not finding.outcome.aborted]
    in_the_math = any(not cause.startswith("document.") for cause in causes)
    return report.mode == Mode.STRICT and in_the_math and not (report.givens or report.uses)


def advice(reports: Sequence[Report], language: str) -> list[str]:
    count = sum(map(would_audit, reports))
    return [say(message("report.try-audit", count=count), language)] if count else []


def summary(reports: Sequence[Report], language: str) -> str:
    counts = Counter(finding.outcome.verdict for report in reports for finding in report.findings)
    parts = tuple(
        message("report.count", label=label, count=counts[verdict])
        for verdict, label in LABELS.items()
        if counts[verdict]
    )
    text = message("report.totals", pages=len(reports), steps=counts.total())
    if parts:
        text = message("report.totals-by-verdict", totals=text, parts=parts)
    if unchecked := sum(report.mode == Mode.NONE for report in reports):
        text = message("report.with-unchecked-pages", totals=text, count=unchecked)
    return say(text, language)


def inferred_givens(reports: Sequence[Report], language: str) -> list[str]:
    """Ready to paste into the front matter."""
    found = []
    for report in filter(lambda report: report.givens, reports):
        title = say(message("report.inferred-givens", path=str(report.path)), language)
        found.append("\n".join([title, "given: |", *(f"  {_printable(line)}" for line in report.givens)]))
    return found


def as_annotations(reports: Sequence[Report], shown: Sequence[Located], language: str) -> str:
    return "\n".join([*(_annotation(each, language) for each in shown), summary(reports, language)])


def _annotation(located: Located, language: str) -> str:
    """A workflow command of GitHub Actions."""

    def escaped(text: object, *marks: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in ("%", "\r", "\n", *marks) else char for char in str(text))

    finding = located.finding
    place = f"file={escaped(located.path, ':', ',')},line={finding.line},col={finding.column}"
    level = "error" if located.fails else "warning"
    return (
        f"::{level} {place},title=kenzan {finding.outcome.verdict}::{escaped(say(finding.outcome.message, language))}"
    )


def _entry(report: Report, finding: Finding, language: str) -> dict[str, object]:
    outcome, example = finding.outcome, finding.outcome.counterexample
    needs = finding.reasons.needs if finding.reasons else ()
    return {
        "path": str(report.path),
        "line": finding.line,
        "column": finding.column,
        "relation": finding.relation,
        "verdict": outcome.verdict,
        "detail": say(outcome.message, language),
        "rules": [say(rule, language) for rule in outcome.rules],
        "conditions": outcome.conditions,
        "samples": outcome.samples,
        "counterexample": example
        and {
            "values": [say(value, language) for value in example.values],
            "left": say(example.left, language),
            "right": say(example.right, language),
        },
        "citations": [*map(asdict, outcome.citations)],
        "needs": [{"path": str(_spelt_like(need.path, report.path)), "line": need.line} for need in needs],
    }


def _spelt_like(path: Path, model: Path) -> Path:
    return path if model.is_absolute() else Path(os.path.relpath(path))


def as_json(reports: Sequence[Report], language: str) -> str:
    steps = [_entry(report, finding, language) for report in reports for finding in report.findings]
    return json.dumps({"steps": steps}, ensure_ascii=False, indent=1)
