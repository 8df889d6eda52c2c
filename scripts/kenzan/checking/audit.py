"""The audit's milder policy: only a row that is false in every plausible reading fails."""

from bisect import bisect_left
from dataclasses import replace
from itertools import islice

from kenzan.checking.cache import Answers
from kenzan.checking.pool import Failure
from kenzan.checking.reasoning import failed
from kenzan.core.diagnostic import message
from kenzan.core.tree import names
from kenzan.core.verdict import Finding, Ground, Need, Outcome, Reasons, Report, Verdict
from kenzan.infer.block import given_block
from kenzan.infer.kinds import kinds_of
from kenzan.infer.notes import Notes, read_notes
from kenzan.infer.requests import AuditRows
from kenzan.meaning.page import Page
from kenzan.syntax.source import Source

BATCH = 16
LOOK_BACK, LOOK_AHEAD = 300, 60  # equations
RELIED_ON = Outcome(Verdict.ASSUMED, message("audit.relied-on"))


def declares(source: Source) -> bool:
    """Such a page is taken at its word: it is checked as a strict one is, and nothing is guessed."""
    return bool(source.givens or source.uses or source.cite)


def lenient(report: Report, page: Page) -> Report:
    """For a page that declares. A counterexample in a name that it says nothing of may break an unwritten given."""
    steps = {step.offset: step for step in page.steps}

    def softened(finding: Finding) -> Finding:
        outcome, step = finding.outcome, steps.get(finding.offset)
        if outcome.verdict == Verdict.UNREADABLE and finding.relation:
            return replace(finding, outcome=Outcome(Verdict.UNKNOWN, message("audit.unread", cause=outcome.message)))
        spoken = names(step.problem.claim) if step and step.problem else ()
        if outcome.verdict == Verdict.REFUTED and not all(map(page.scope.knows, spoken)):
            return replace(finding, outcome=Outcome(Verdict.UNKNOWN, message("audit.unsettled")))
        return finding

    return replace(report, findings=tuple(map(softened, report.findings)))


def audited(sources: list[Source], answers: Answers) -> list[Report]:
    """For pages that declare nothing. The `givens` of each report are the guessed ones."""
    pages = [read_notes(source) for source in sources]
    batches = [_batches(notes) for notes in pages]
    replies = iter(answers.ask([batch for page in batches for batch in page]))
    reports = []
    for notes, page in zip(pages, batches, strict=True):
        outcomes: dict[int, Outcome] = {}
        for batch, reply in zip(page, islice(replies, len(page)), strict=True):
            found = _one_by_one(batch, answers) if isinstance(reply, Failure) else reply
            outcomes |= zip((link.offset for link in batch.rows), found, strict=True)
        reports.append(_report(notes, _settled(outcomes)))
    return reports


def _batches(notes: Notes) -> list[AuditRows]:
    links, kinds = [link for link in notes.links if link.displayed], kinds_of(notes)
    equations = [link for link in notes.links if link.sign == "=" and link.right]
    offsets = [link.offset for link in equations]
    found = []
    for rows in (tuple(links[at : at + BATCH]) for at in range(0, len(links), BATCH)):
        first, last = (bisect_left(offsets, link.offset) for link in (rows[0], rows[-1]))
        found.append(AuditRows(rows, tuple(equations[max(first - LOOK_BACK, 0) : last + LOOK_AHEAD]), kinds))
    return found


def _one_by_one(batch: AuditRows, answers: Answers) -> list[Outcome]:
    """A row that brings its worker down must not take its batch with it."""
    replies = answers.ask([replace(batch, rows=(link,)) for link in batch.rows])
    return [failed(reply) if isinstance(reply, Failure) else reply[0] for reply in replies]


def _settled(outcomes: dict[int, Outcome]) -> dict[int, Outcome]:
    """What a confirmed row uses is confirmed before it, or is a premise. So no two rows confirm each other."""
    found = dict(outcomes)
    for offset, outcome in outcomes.items():
        used = {premise: found[premise].verdict for premise in outcome.facts if premise in found}
        if Verdict.REFUTED in used.values():
            found[offset] = Outcome(Verdict.UNKNOWN, message("audit.false-premise", verdict=outcome.message))
        elif found[offset] is not RELIED_ON:
            for premise, verdict in used.items():
                if verdict == Verdict.UNKNOWN or (premise > offset and verdict != Verdict.ASSUMED):
                    found[premise] = RELIED_ON
    return found


def _report(notes: Notes, outcomes: dict[int, Outcome]) -> Report:
    source = notes.source
    lines = {link.offset: link.line for link in notes.links}
    entries = [(link.offset, link.sign, outcomes[link.offset]) for link in notes.links if link.displayed]
    entries += [(fault.offset, "", Outcome(Verdict.UNREADABLE, fault.message)) for fault in notes.faults]
    entries += [(fault.offset, "", Outcome(Verdict.UNKNOWN, fault.message)) for fault in notes.unread]
    findings = []
    for offset, sign, outcome in sorted(entries, key=lambda entry: entry[0]):
        needs = tuple(
            Need(Ground.STEP, source.path, lines[at], at, " = ".join(notes.typed[at])) for at in outcome.facts
        )
        findings.append(Finding(offset, *source.locate(offset), sign, outcome, reasons=Reasons(needs)))
    conditions = (condition for outcome in outcomes.values() for condition in outcome.conditions)
    premises = {at for outcome in outcomes.values() for at in outcome.facts}
    premises -= {at for at, outcome in outcomes.items() if outcome.verdict != Verdict.ASSUMED}
    return Report(source.path, tuple(findings), given_block(notes, conditions, premises))
