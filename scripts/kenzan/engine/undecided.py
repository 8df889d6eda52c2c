"""Why a step has neither a proof nor a counterexample, and what would help."""

from collections.abc import Sequence
from dataclasses import replace

from kenzan.core.diagnostic import Message, Text, message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, Node, infinite, is_endless
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine.prove.prover import Attempt, examine_givens
from kenzan.engine.refute import showing
from kenzan.engine.refute.growth import outgrowing
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.search import Search

MOST_CULPRITS = 4


def at(values: Sequence[Text]) -> Text:
    """The opening of a sentence about a model."""
    return message("judge.at", values=tuple(message("judge.math", tex=value) for value in values)) if values else ""


def _at_model(search: Search, model: Model) -> Text:
    return at(showing.values_of(search.problem, model))


def _typeset(givens: Sequence[Node]) -> tuple[Text, ...]:
    return tuple(dict.fromkeys(f"${latex(given)}$" for given in givens))[:MOST_CULPRITS]


def without_witness(problem: Problem, search: Search) -> Outcome | None:
    """Givens that nothing satisfies would prove anything."""
    contradictory, points = examine_givens(problem)
    if contradictory:
        return _fault(message("judge.contradictory", givens=_typeset(_culprits(problem))))
    if search.witness(points):
        return None
    hardest = [given for given, _ in search.broken.most_common(2)]
    return _fault(message("judge.no-witness", givens=_typeset(hardest or problem.givens)))


def _culprits(problem: Problem) -> tuple[Node, ...]:
    """Givens that contradict one another, and would not if any of them were left out."""
    for given in problem.givens:
        fewer = replace(problem, givens=tuple(other for other in problem.givens if other != given))
        if examine_givens(fewer)[0]:
            problem = fewer
    return problem.givens


def _fault(text: Message) -> Outcome:
    return Outcome(Verdict.UNKNOWN, text, faulty=True)


def without_value(search: Search, proof: Attempt) -> Outcome | None:
    """A side that may have no value, or an order that is visibly wrong."""
    problem = search.problem
    example = message("judge.undefined", at=_at_model(search, search.undefined)) if search.undefined else ""
    if proof.undischarged and proof.undischarged.needs == Node(Op.OR):
        node = proof.undischarged.node
        if node.op not in (Op.INT, Op.SUM, Op.LIM, Op.EXPECT, *EXTREMA):
            return Outcome(Verdict.UNKNOWN, message("judge.infinity-is-no-number"), faulty=bool(example))
        text = message("judge.divergent", part=latex(node))
        return Outcome(Verdict.UNKNOWN, text, faulty=bool(example) or _must_converge(problem.claim))
    seen_to_diverge = bool(search.diverging) and not proof.converges and _must_converge(problem.claim)
    if proof.undischarged:
        needs = proof.undischarged.needs
        usual = needs.args[0] if needs.op == Op.OR else needs  # of the alternatives that would do
        text = message("judge.needs-condition", condition=latex(usual), example=example)
        return Outcome(
            Verdict.UNKNOWN, text.then(message("judge.add-condition")), faulty=bool(example) or seen_to_diverge
        )
    if search.diverging and not proof.converges:
        text = message("judge.seems-divergent", at=_at_model(search, search.diverging))
        return Outcome(
            Verdict.UNKNOWN, text.then(message("judge.add-condition")), faulty=bool(example) or seen_to_diverge
        )
    if isinstance(example, Message):
        return _fault(example.then(message("judge.add-condition")))
    if problem.claim.op == Op.ORDER and (model := outgrowing(search)):
        return _fault(message("judge.outgrows", at=_at_model(search, model), ratio=latex(problem.claim.body)))
    return None


def _must_converge(claim: Node) -> bool:
    """Whether divergence makes the claim false. What oscillates may converge conditionally, which a theorem can say."""
    if claim.op != Op.REL or claim.has(Op.CALL):
        return False
    if claim.name not in ("<", ">", r"\ne") and any(map(infinite, claim.args)):
        return False
    return not any(_oscillates(part) for total in claim.parts if is_endless(total) for part in total.parts)


def _oscillates(node: Node) -> bool:
    return node.op in (Op.SIN, Op.COS) or (node.op == Op.POW and node.body.op == Op.NUM and node.body.value < 0)


def unproved(search: Search, proof: Attempt) -> Outcome:
    claim = search.problem.claim
    if claim.op == Op.REL and claim.name != "=" and search.passed:
        cause = message("judge.unproved-inequality")
    elif not search.can_confirm:
        cause = message("judge.not-by-samples")
    elif proof.out_of_work or search.exhausted:
        cause = message("judge.out-of-work")
    else:
        cause = message("judge.few-samples", count=search.agreeing)
    return Outcome(Verdict.UNKNOWN, cause.then(message("judge.one-more-row")))
