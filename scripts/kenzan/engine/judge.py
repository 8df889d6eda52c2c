"""One verdict for one problem, from the search for a counterexample and the attempt at a proof."""

from dataclasses import replace
from typing import assert_never

from kenzan.core.diagnostic import Message, Text, message
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import TRUE, negated
from kenzan.core.verdict import Counterexample, Outcome, Verdict
from kenzan.engine import needs, slips, undecided
from kenzan.engine.prove.prover import Attempt, attempt
from kenzan.engine.prove.work import GLANCE, STEPS
from kenzan.engine.refute import margin
from kenzan.engine.refute.search import Search
from kenzan.engine.refute.shrinking import shrink
from kenzan.engine.requests import CloserLook, FirstLook, Request, Why

CROSS_CHECK_WORK = 24_000  # enough for a single integral on each side
BRIEF = GLANCE // 4  # steps, for a proof that is not expected


def answer(request: Request) -> object:
    match request:
        case FirstLook():
            return first_look(request.problem, names_a_row=request.names_a_row)
        case CloserLook():
            return closer_look(request.problem, request.proved_facts, request.named)
        case Why():
            return needs.explained(request)
    assert_never(request)


def first_look(problem: Problem, *, names_a_row: bool = False) -> Outcome | None:
    """Most steps are settled here, without earlier results and with few samples."""
    search = Search(problem)
    search.quickly(2, CROSS_CHECK_WORK)
    if not search.witness() and (trouble := undecided.without_witness(problem, search)):
        return trouble
    if problem.claim == TRUE:
        return Outcome(Verdict.PROVED, "")
    # A proof beside a counterexample could only be our own bug, and a row that names another mostly needs it.
    is_unlikely = names_a_row or (search.counterexample and not problem.example.doubt)
    steps = BRIEF if is_unlikely else GLANCE
    outcome = _settled(problem, search, attempt(problem, steps=steps, closed_form=False))
    return outcome and _advised(problem, outcome)


def closer_look(problem: Problem, proved_facts: int, named: tuple[int, ...] = ()) -> tuple[Outcome, Outcome | None]:
    """The verdict on the step alone, and a proof from the facts. The proved facts come first; the row names some."""
    alone = replace(problem, facts=())
    search = Search(alone, tried=2)
    search.quickly()  # a slip is far cheaper to find than a proof is to rule out
    if search.counterexample and not problem.example.doubt:
        return _advised(problem, _refuted(alone, search)), None
    derived = _from_facts(problem, proved_facts, named)
    if derived and max(derived.facts) < proved_facts:
        return _contradiction(alone, search) or derived, derived
    proof = attempt(alone)
    if proof.rules is None:
        _search_closed_form(problem, proved_facts, search, proof)
        _exhaust(search, proof)
    return _advised(problem, _settled(alone, search, proof) or _without_proof(alone, search, proof)), derived


def _search_closed_form(problem: Problem, proved_facts: int, search: Search, proof: Attempt) -> None:
    """Exact arithmetic sees differences that quadrature cannot, and costs far less."""
    closed_form = proof.closed_form
    if proved_facts and problem.claim.has(Op.LIM) and not closed_form:
        closed_form = attempt(replace(problem, facts=problem.facts[:proved_facts])).closed_form
    if closed_form and not search.counterexample:
        exact = Search(replace(problem, claim=closed_form, facts=()))
        _exhaust(exact, proof)
        if exact.counterexample:
            search.problem, search.counterexample = exact.problem, exact.counterexample


def _exhaust(search: Search, proof: Attempt) -> None:
    if search.counterexample:
        return
    search.thoroughly(proof.points)
    claim = search.problem.claim
    if claim.op == Op.REL and claim.name != "=" and not search.counterexample:
        margin.press(search)


def _from_facts(problem: Problem, proved_facts: int, named: tuple[int, ...]) -> Outcome | None:
    everything = tuple(range(len(problem.facts)))
    # Equations can get in one another's way, so the likeliest facts are also tried alone.
    choices = dict.fromkeys([named, everything[:1], everything[:proved_facts], everything, everything[1:2]])
    for numbers in filter(None, choices):
        proof = _using(problem, numbers, STEPS if numbers == (named or everything) else GLANCE)
        if proof.rules is not None:
            return _from_fewest(problem, proof, numbers, [number for number in named if number < proved_facts])
    return None


def _from_fewest(problem: Problem, proof: Attempt, numbers: tuple[int, ...], wanted: list[int]) -> Outcome:
    """A fact that is not needed would still weaken the verdict."""
    for spare in reversed(numbers):
        if (fewer := tuple(number for number in numbers if number != spare)) and spare not in wanted:
            shorter = _using(problem, fewer, max(GLANCE, 2 * proof.spent))
            if shorter.rules is not None:
                numbers, proof = fewer, shorter
    return replace(_proved(proof.rules or ()), facts=numbers)


def _using(problem: Problem, numbers: tuple[int, ...], steps: int) -> Attempt:
    facts = tuple(problem.facts[number] for number in numbers)
    return attempt(replace(problem, facts=facts), steps=steps, closed_form=False)


def _proved(rules: tuple[Text, ...]) -> Outcome:
    return Outcome(Verdict.PROVED, message("judge.proved"), rules or (message("judge.expanded"),))


def _in_words(example: Counterexample) -> Message:
    return message("judge.counterexample", at=undecided.at(example.values), left=example.left, right=example.right)


def _refuted(problem: Problem, search: Search) -> Outcome:
    # The first counterexample has generic values, so few edits mend it by chance.
    slip = slips.mended(problem, search.counterexample)
    example = shrink(search)
    text = _in_words(example)
    if slip:
        text = text.then(message("judge.slip", written=slip.written, meant=slip.meant))
    return Outcome(Verdict.REFUTED, text, counterexample=example, suggestion=slip)


def _settled(problem: Problem, search: Search, proof: Attempt) -> Outcome | None:
    if proof.rules is not None:
        return _contradiction(problem, search) or _proved(proof.rules)
    return _refuted(problem, search) if search.counterexample and not problem.example.doubt else None


def _contradiction(problem: Problem, search: Search) -> Outcome | None:
    """Of a proof by the models."""
    if problem.example.doubt:
        return None
    if problem.claim.has(Op.CALL):
        search.against_a_proof()
    if search.counterexample:
        return _checker_bug(_in_words(shrink(search)))
    return _checker_bug(message("judge.undefined", at="")) if search.undefined else None


def _checker_bug(finding: Message) -> Outcome:
    return Outcome(Verdict.UNKNOWN, message("judge.bug", finding=finding), faulty=True)


def _without_proof(problem: Problem, search: Search, proof: Attempt) -> Outcome:
    if trouble := undecided.without_value(search, proof):
        return trouble
    if search.can_confirm and proof.examined and not search.counterexample:
        search.gather_evidence()
        if not search.counterexample and (trouble := undecided.without_value(search, proof)):
            return trouble
        if not search.counterexample and search.agreeing >= search.samples_needed:
            if _sides_differ(problem, proof):
                return Outcome(Verdict.UNKNOWN, message("judge.sides-differ"), faulty=True)
            return Outcome(Verdict.NUMERIC, message("judge.numeric", count=search.agreeing), samples=search.agreeing)
    if not search.counterexample:
        return undecided.unproved(search, proof)
    doubt = problem.example.doubt
    return Outcome(Verdict.UNKNOWN, doubt) if doubt else _refuted(problem, search)


def _sides_differ(problem: Problem, proof: Attempt) -> bool:
    """A proof sees a gap that lies below every digit, as that between erf(100) and 1."""
    denial = problem.asking(negated(proof.closed_form or problem.claim))
    return attempt(denial, steps=BRIEF, closed_form=False).rules is not None


def _advised(problem: Problem, outcome: Outcome) -> Outcome:
    if outcome.verdict.passes or not problem.example.advice:
        return outcome
    return replace(outcome, message=message("common.then", first=outcome.message, second=problem.example.advice))
