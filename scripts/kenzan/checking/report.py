"""Reports as text for people, JSON for programs, and annotations for GitHub."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import click

from kenzan.core.verdict import Finding, Report, Verdict

LABELS = {
    Verdict.PROVED: "証明済み",
    Verdict.NUMERIC: "数値で確認",
    Verdict.DEFINITION: "定義",
    Verdict.ASSUMED: "引用",
    Verdict.HYPOTHESIS: "仮定",
    Verdict.UNCHECKED: "未検算",
    Verdict.EXHIBIT: "誤りの例",
    Verdict.REFUTED: "反例あり",
    Verdict.UNKNOWN: "判定できず",
    Verdict.UNREADABLE: "読めない",
}
WIDEST = 70  # characters of a long line that are shown on either side of the caret


def _printable(text: str) -> str:
    """A page's text must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "　" else " " for char in text)


def describe(report: Report, finding: Finding, *, colour: bool = False) -> str:
    start = max(finding.column - 1 - WIDEST, 0)
    excerpt = _printable("…" * bool(start) + finding.excerpt[start : finding.column + WIDEST])
    before = excerpt[: finding.column - 1 - start + bool(start)]
    indent = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in before)
    verdict = finding.outcome.verdict
    label = click.style(
        f"{verdict}（{LABELS[verdict]}）", fg="red" if verdict == Verdict.REFUTED else "yellow", bold=True
    )
    lines = [f"{report.path}:{finding.line}:{finding.column}: {label}", f"    {excerpt}", f"    {' ' * indent}^"]
    remedy = "式の誤りを直すか、足りない前提を `given:` に加えてください。" * (verdict == Verdict.REFUTED)
    text = "\n".join([*lines, f"    {_printable(finding.outcome.detail)}{remedy}"])
    return text if colour else click.unstyle(text)


def summary(reports: Sequence[Report], labels: dict[Verdict, str] = LABELS) -> str:
    counts = Counter(finding.outcome.verdict for report in reports for finding in report.findings)
    parts = "、".join(f"{label} {counts[verdict]}" for verdict, label in labels.items() if counts[verdict])
    return f"{len(reports)} ページ、{counts.total()} ステップ" + (f"：{parts}" if parts else "")


def as_text(reports: Sequence[Report], shown: Sequence[tuple[Report, Finding]]) -> str:
    """With colour codes, which `click.echo` drops where there is no terminal."""
    return "\n\n".join([*(describe(report, finding, colour=True) for report, finding in shown), summary(reports)])


def as_audit(reports: Sequence[Report], shown: Sequence[tuple[Report, Finding]]) -> str:
    """The alarms come last, where the terminal stops."""
    blocks = [
        "\n".join([f"# {report.path} の前提（推定）。確かめてからフロントマターに貼ってください。", "given: |", *lines])
        for report in reports
        if (lines := [f"  {_printable(line)}" for line in report.givens])
    ]
    alarms = [describe(report, finding, colour=True) for report, finding in shown]
    return "\n\n".join([*blocks, *alarms, summary(reports, LABELS | {Verdict.ASSUMED: "前提"})])


def as_github(reports: Sequence[Report], shown: Sequence[tuple[Report, Finding]]) -> str:
    def escaped(text: object, *marks: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in ("%", "\r", "\n", *marks) else char for char in str(text))

    lines = [
        f"::error file={escaped(report.path, ':', ',')},line={finding.line},col={finding.column},"
        f"title=kenzan {finding.outcome.verdict}::{escaped(finding.outcome.detail)}"
        for report, finding in shown
    ]
    return "\n".join([*lines, summary(reports)])


def _entry(report: Report, finding: Finding) -> dict[str, object]:
    outcome, example = finding.outcome, finding.outcome.counterexample
    needs = finding.reasons.needs if finding.reasons else ()
    return {
        "path": str(report.path),
        "line": finding.line,
        "column": finding.column,
        "relation": finding.relation,
        "verdict": outcome.verdict,
        "detail": outcome.detail,
        "rules": [*map(str, outcome.rules)],
        "conditions": outcome.conditions,
        "samples": outcome.samples,
        "counterexample": example
        and {"values": [*map(str, example.values)], "left": str(example.left), "right": str(example.right)},
        "citations": [*map(asdict, outcome.citations)],
        "needs": [{"path": str(need.path), "line": need.line} for need in needs],
    }


def as_json(reports: Sequence[Report], shown: Sequence[tuple[Report, Finding]]) -> str:
    steps = [_entry(report, finding) for report in reports for finding in report.findings]
    return json.dumps({"steps": steps}, ensure_ascii=False, indent=1)


FORMATS = {"text": as_text, "json": as_json, "github": as_github}
AUDIT_FORMATS = FORMATS | {"text": as_audit}
