"""Whether a claim of order is visibly false. No single model is a counterexample to one, but a trend can be seen."""

from contextlib import suppress

from flint import arb, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, ZERO, Node, apply, bind, infinite, rel
from kenzan.engine.refute.analysis import Unbounded, creeps
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import Inconclusive
from kenzan.engine.refute.palette import Style
from kenzan.engine.refute.search import BROAD_WORK, Search

COUNTS = (8, 64, 512, 4096)  # for a sum, which cannot be followed further


def outgrowing(search: Search) -> Model | None:
    """A model in which the ratio that is claimed to be bounded, or to vanish, does not."""
    claim = search.problem.claim
    if claim.has(Op.CALL):  # a citation may well be what says how an undefined sequence behaves
        return None
    with search.spending(BROAD_WORK):
        for style in (Style.SMALL, Style.GENERIC, Style.GENERIC):
            with suppress(Inconclusive):
                model = search.model(search.problem, style, {})
                if search.admits(model) and _outgrows(model, claim):
                    return model
    return None


def _outgrows(model: Model, claim: Node) -> bool:
    magnitude = apply(Op.ABS, claim.body)
    if claim.body.has(*BINDERS):
        if infinite(claim.domain.body) != 1:
            return False
        return creeps([model.evaluator.value(magnitude, {claim.name: fmpq(count)}) for count in COUNTS])
    limit = bind(Op.LIM, claim.name, magnitude, claim.domain)
    try:
        if claim.condition.name == "o_p":
            return model.evaluator.holds(rel(limit, ">", ZERO), {})
        return not arb(model.evaluator.value(limit, {})).is_finite()
    except Unbounded:
        return True
