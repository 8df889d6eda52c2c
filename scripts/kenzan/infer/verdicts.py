"""Which of the judge's verdicts to report for each row of an undeclared page. This runs in the workers."""

from dataclasses import replace

from kenzan.core.diagnostic import Message, Text, message
from kenzan.core.latex import latex
from kenzan.core.verdict import Outcome, Verdict
from kenzan.infer.alarms import alarm, suspects
from kenzan.infer.derive import Derivation, State
from kenzan.infer.notes import Link
from kenzan.infer.quantities import walk
from kenzan.infer.readings import Reading
from kenzan.infer.requests import AuditRows
from kenzan.syntax.spelling import ORDERINGS

# How many substitutions are tried. A chain's first relation is mostly a premise, and an alarm needs a longer search.
OPENING, CONTINUING, BEFORE_ALARM = 4, 14, 20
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
    derivation = Derivation(link, request.kinds)
    derivation.gather(request.premises)
    found = derivation.search(OPENING if link.first else CONTINUING)
    if not found and suspects(derivation, request.premises):
        found = derivation.search(BEFORE_ALARM)
    if found and found.posed.problem:
        conditions = dict.fromkeys((*found.posed.lines, *map(latex, found.posed.problem.givens)))
        return replace(_resting(found.outcome, found.state, found.reading), conditions=tuple(conditions))
    if raised := alarm(derivation, request.premises):
        return replace(_resting(raised[1], raised[0], Reading()), facts=())
    if link.first:
        return PREMISE
    unread = message("audit.unread", cause=derivation.trouble)
    return Outcome(Verdict.UNKNOWN, unread if derivation.trouble else message("audit.unsettled"))


def _resting(outcome: Outcome, state: State, reading: Reading) -> Outcome:
    grounds: list[Text] = [message("audit.line", line=line) for line in sorted({each.line for each in state.premises})]
    if any(rule.premise is None for rule in state.used):
        grounds.append(message("audit.sample-mean"))
    if reading.independent:
        grounds.append(message("audit.independence"))
    said: Message | str = message("audit.resting", grounds=tuple(grounds), verdict=outcome.message)
    facts = tuple(premise.offset for premise in state.premises)
    return replace(outcome, message=said if grounds else outcome.message, facts=facts)
