"""What a row's form and marks make of the judge's outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kenzan.checking.facts import Placed
from kenzan.checking.pool import Failure
from kenzan.core.diagnostic import Message, message
from kenzan.core.latex import latex
from kenzan.core.template import shown
from kenzan.core.verdict import Citation, Outcome, Verdict
from kenzan.meaning.page import Page
from kenzan.meaning.rows.steps import Step

NO_WITNESS = ("judge.contradictory", "judge.no-witness")


def failed(failure: Failure) -> Outcome:
    return Outcome(Verdict.UNKNOWN, failure.message, faulty=True, aborted=True)


def has_no_witness(outcome: Outcome) -> bool:
    return isinstance(outcome.message, Message) and outcome.message.code in NO_WITNESS


def by_form(page: Page, step: Step) -> Outcome | None:
    """The outcome of a step that the judge need not see."""
    if step.unchecked:
        return Outcome(Verdict.UNCHECKED, message("reasoning.unchecked"))
    if step.fault:
        return Outcome(Verdict.UNREADABLE, step.fault.message)
    if step.defines:
        return Outcome(Verdict.DEFINITION, message("reasoning.definition"))
    if page.lacks_a_page or any(given.subjects & step.letters for given in page.unread_givens):
        return Outcome(Verdict.UNKNOWN, message("reasoning.unsound-scope"), faulty=True)
    if step.problem or (step.witnesses and not step.restates):
        return None
    return Outcome(Verdict.UNKNOWN, message("reasoning.unevaluable"))


def resting(page: Page, proof: Outcome, facts: Sequence[Placed], cited: Sequence[Citation]) -> Outcome:
    """A proof from earlier results."""
    citations = tuple(dict.fromkeys(cited))
    said = message("reasoning.derived", results=tuple(dict.fromkeys(_described(fact, page) for fact in facts)))
    if citations:
        said = said.then(message("reasoning.rests-on-citations", names=tuple(each.name for each in citations)))
    elif proof.verdict == Verdict.NUMERIC:
        said = said.then(message("reasoning.rests-on-samples"))
    return replace(proof, message=said, citations=citations, facts=())


def _described(fact: Placed, page: Page) -> Message:
    if not fact.step.tags:
        return message("reasoning.untagged-result")
    if fact.page is page:
        return message("reasoning.tagged-result", tag=fact.step.tags[0])
    return message("reasoning.used-result", tag=fact.step.tags[0])


def finished(page: Page, step: Step, outcome: Outcome, assumed: Sequence[Step]) -> Outcome:
    outcome = _marked(step, _excused(page, step, outcome))
    supposed = [given.text for other in assumed if other is not step for given in other.granted.givens]
    if supposed and outcome.verdict.passes:
        used = message("reasoning.under-hypotheses", hypotheses=tuple(f"${text}$" for text in dict.fromkeys(supposed)))
        outcome = replace(outcome, message=message("common.then", first=outcome.message, second=used))
    if outcome.rules or outcome.samples or outcome.counterexample:
        outcome = replace(outcome, rules=(*_unfoldings(step, proved=bool(outcome.rules)), *outcome.rules))
    conditions = tuple(dict.fromkeys([*step.conditions, *supposed]))
    return replace(outcome, conditions=conditions, readings=step.readings)


def _unfoldings(step: Step, *, proved: bool) -> Iterator[Message]:
    """A standard distribution is named by its whole formula, which no line of the page shows."""
    defined = tuple(f"${shown(name)}$" for name in step.unfolded if " = " not in name)
    if defined and proved:
        yield message("reasoning.unfolded", names=defined)
    yield from (message("reasoning.density", formula=name) for name in step.unfolded if " = " in name)


def _excused(page: Page, step: Step, outcome: Outcome) -> Outcome:
    """`refuted` means false for every reader, so not where the page may have said more than was read."""
    if outcome.verdict.passes or outcome.aborted or step.mistake:
        return outcome
    if step.problem and any(given.letters & step.letters for given in page.unread_givens):
        return Outcome(Verdict.UNKNOWN, message("reasoning.unsound-scope"), faulty=True)
    if step.new_name and outcome.verdict in (Verdict.REFUTED, Verdict.UNREADABLE):
        return Outcome(Verdict.UNREADABLE, message("reasoning.new-name", name=latex(step.new_name)))
    if outcome.verdict == Verdict.REFUTED and step.claim and step.claim.doubt:
        doubted = message("reasoning.doubted", doubt=step.claim.doubt, found=outcome.message)
        return Outcome(Verdict.UNKNOWN, doubted, faulty=True)
    return outcome


def _marked(step: Step, outcome: Outcome) -> Outcome:
    if outcome.verdict in (Verdict.UNCHECKED, Verdict.UNREADABLE, Verdict.DEFINITION) or outcome.aborted:
        return outcome
    if step.mistake and outcome.verdict == Verdict.REFUTED:
        return replace(outcome, verdict=Verdict.EXHIBIT)
    if step.mistake and not outcome.faulty:
        return Outcome(Verdict.UNKNOWN, message("reasoning.not-a-mistake"))
    if step.restates and not has_no_witness(outcome) and not (outcome.faulty and not step.problem):
        return Outcome(Verdict.HYPOTHESIS, message("reasoning.restates"))
    if step.is_hypothesis and outcome.verdict.passes:
        return Outcome(Verdict.HYPOTHESIS, message("reasoning.hypothesis"))
    if step.citation and outcome.verdict == Verdict.UNKNOWN and not outcome.faulty:
        return Outcome(Verdict.ASSUMED, message("reasoning.cited", name=step.citation.name), citations=(step.citation,))
    return outcome
