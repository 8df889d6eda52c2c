"""Which of the judge's verdicts to report for each row of an undeclared page. This runs in the workers."""

from dataclasses import replace

from kenzan.core.diagnostic import Text, message
from kenzan.core.latex import latex
from kenzan.core.verdict import Outcome, Verdict
from kenzan.infer.alarms import alarm
from kenzan.infer.derive import Derivation, Judged
from kenzan.infer.notes import Link
from kenzan.infer.quantities import flattened
from kenzan.infer.requests import AuditRows
from kenzan.syntax.spelling import ORDERINGS
from kenzan.syntax.tokens import spell, walk

STATES, BEFORE_ALARM = 10, 20  # how many substitutions are tried, and how many more before a row is called false
SMALLEST_INEQUALITY = 7  # tokens; a smaller one only states a range
PREMISE = Outcome(Verdict.ASSUMED, message("audit.premise"))


def answer(request: AuditRows) -> tuple[Outcome, ...]:
    return tuple(_judge(link, request) for link in request.rows)


def _judge(link: Link, request: AuditRows) -> Outcome:
    if link.sign not in ORDERINGS:
        return PREMISE if link.first else Outcome(Verdict.UNKNOWN, message("audit.unevaluable"))
    states_range = link.sign != "=" and len([*walk((*link.left, *link.right))]) < SMALLEST_INEQUALITY
    if link.first and (link.defines or states_range):
        return PREMISE
    derivation = Derivation(link, request.premises, request.kinds)
    found = derivation.search(STATES)
    if not found and alarm(derivation):
        found = derivation.search(BEFORE_ALARM) or alarm(derivation)
    if found:
        return _reported(found)
    if link.first:
        return PREMISE
    unread = message("audit.unread", cause=derivation.trouble)
    return Outcome(Verdict.UNKNOWN, unread if derivation.trouble else message("audit.unsettled"))


def _reported(found: Judged) -> Outcome:
    state, posed, outcome = found.state, found.posed, found.outcome
    grounds: list[Text] = [message("audit.line", line=line) for line in sorted({each.line for each in state.premises})]
    if any(rule.premise is None for rule in state.used):
        grounds.append(message("audit.sample-mean"))
    if posed.reading.independent:
        grounds.append(message("audit.independence"))
    if grounds:
        outcome = replace(outcome, message=message("audit.resting", grounds=tuple(grounds), verdict=outcome.message))
    if outcome.verdict == Verdict.REFUTED or not posed.problem:
        return outcome
    conditions = dict.fromkeys((*(spell(flattened(line)) for line in posed.lines), *map(latex, posed.problem.givens)))
    return replace(outcome, facts=tuple(each.offset for each in state.premises), conditions=tuple(conditions))
