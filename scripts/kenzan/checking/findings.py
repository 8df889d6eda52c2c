"""Put the outcomes of a page's steps at their lines."""

import traceback
from collections.abc import Mapping
from dataclasses import replace

from kenzan.checking.outcomes import failed
from kenzan.checking.pool import Failure, internal_error
from kenzan.core.diagnostic import message
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, Node, is_endless
from kenzan.core.verdict import Finding, Outcome, Reasons, Report, Verdict
from kenzan.meaning.page import Page
from kenzan.meaning.rows.steps import Step
from kenzan.syntax.source import Source


def report_on(
    page: Page, outcomes: Mapping[Step, Outcome], reasons: Mapping[Step, Reasons], witness: Outcome | Failure | None
) -> Report:
    source = page.source
    shown = [step for step in page.steps if not step.is_aside or _must_be_told(outcomes[step])]
    findings = [_finding(source, step, outcomes[step], reasons.get(step)) for step in shown]
    if trouble := _of_the_givens(witness):
        findings.insert(0, _finding(source, Step(source.givens[0].offset), trouble))
    return Report(
        source.path,
        tuple(findings),
        givens=tuple(line.text for line in source.givens),
        uses=tuple(used.source.path for used in page.uses),
        takes_finite=any(map(_takes_finite, shown)),
    )


def _must_be_told(outcome: Outcome) -> bool:
    return outcome.verdict == Verdict.REFUTED or outcome.aborted


def _of_the_givens(witness: Outcome | Failure | None) -> Outcome | None:
    if isinstance(witness, Failure):
        return failed(witness)
    return Outcome(Verdict.UNREADABLE, witness.message) if witness and not witness.verdict.passes else None


def aborted(source: Source, error: Exception) -> Report:
    """For a page on which kenzan itself failed."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    said = f"{type(error).__name__}: {error} in {frame.name}, line {frame.lineno}"
    outcome = Outcome(Verdict.UNKNOWN, internal_error(said), faulty=True, aborted=True)
    return Report(source.path, (_finding(source, Step(source.body), outcome),), mode=source.mode)


def _finding(source: Source, step: Step, outcome: Outcome, reasons: Reasons | None = None) -> Finding:
    line, column, excerpt = source.locate(step.offset)
    if step.fault:
        fault_line, fault_column, _ = source.locate(step.fault.offset)
        if fault_line == line:
            column = fault_column
        else:
            outcome = replace(outcome, message=message("report.at-line", line=fault_line, cause=outcome.message))
    return Finding(
        step.offset,
        line,
        column,
        excerpt,
        step.relation,
        outcome,
        step.left,
        step.right,
        reasons=reasons,
        changed=step.changed,
        sides=step.sides,
        where=step.where,
        tags=step.tags,
    )


def _takes_finite(step: Step) -> bool:
    return step.problem is not None and any(_is_taken_finite(node, step.problem) for node in step.problem.claim.parts)


def _is_taken_finite(node: Node, problem: Problem) -> bool:
    if node.op in (Op.EXPECT, Op.ORDER):  # an order in probability is found from a second moment
        return problem.is_random(node)
    if node.op in (Op.INT, Op.SUM) and node.domain.op == Op.SET:
        return True
    return (node.op in EXTREMA or is_endless(node)) and any(
        part.op == Op.CALL and node.name in part.free for part in node.parts
    )
