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
FALSE = Node(Op.OR)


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
    claim = search.problem.claim
    if text := _why_no_value(search, proof):
        is_shown = proof.undischarged is not None and proof.undischarged.needs == FALSE
        diverges = is_shown or (search.diverging is not None and not proof.converges)
        return Outcome(Verdict.UNKNOWN, text, faulty=bool(search.undefined) or (diverges and must_converge(claim)))
    if claim.op == Op.ORDER and (model := outgrowing(search)):
        return _fault(message("judge.outgrows", at=_at_model(search, model), ratio=latex(claim.body)))
    return None


def _why_no_value(search: Search, proof: Attempt) -> Message | None:
    remedy = message("judge.add-condition")
    example = message("judge.undefined", at=_at_model(search, search.undefined)) if search.undefined else None
    if proof.undischarged:
        node, needs = proof.undischarged.node, proof.undischarged.needs
        if needs != FALSE:
            usual = needs.args[0] if needs.op == Op.OR else needs  # of the alternatives that would do
            return message("judge.needs-condition", condition=latex(usual), example=example or "").then(remedy)
        if node.op in (Op.INT, Op.SUM, Op.LIM, Op.EXPECT, *EXTREMA):
            return message("judge.divergent", part=latex(node))
        return message("judge.infinity-is-no-number")
    if search.diverging and not proof.converges:
        return message("judge.seems-divergent", at=_at_model(search, search.diverging)).then(remedy)
    return example and example.then(remedy)


def must_converge(claim: Node) -> bool:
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
