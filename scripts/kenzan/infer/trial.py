"""Try one reading of a step on a few models."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, INTEGERS, is_endless, names
from kenzan.engine.refute.evaluate import Budget
from kenzan.engine.refute.margin import Margin
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import Inconclusive
from kenzan.engine.refute.plan import unquantified
from kenzan.engine.refute.search import COARSE, Search, failure
from kenzan.infer.chance import NORMALISED

TRIES = 6  # for each sample that is wanted
GLANCE_WORK, SAMPLE_WORK = 60_000, 400_000  # nodes evaluated
SAMPLES, QUADRATURE_SAMPLES, INEQUALITY_SAMPLES = 6, 3, 45
SHARP = 1e-11


@dataclass
class Trial(Search):
    def admits(self, model: Model) -> bool:
        """A model is made inside its bounds. Only an equation or the search for a margin moves it out."""
        return (self.problem.claim.name == "=" and self._only_bounded) or super().admits(model)

    @cached_property
    def _only_bounded(self) -> bool:
        """Whether the givens are just numeric bounds that leave room between them."""
        statements = [unquantified(given)[0] for given in self.problem.givens if given != NORMALISED]
        if not all(each.op == Op.REL and each.name != "=" and each.args[1].op == Op.NUM for each in statements):
            return False
        lows, highs = (
            [each.args for each in statements if each.name in signs] for signs in ((">", r"\ge"), ("<", r"\le"))
        )
        return all(
            high.value - low.value > (self.problem.declared(subject.name).values == INTEGERS)
            for (subject, low), (same, high) in product(lows, highs)
            if subject.name == same.name
        )

    def glance(self, budget: Budget) -> bool | None:
        """Whether the claim holds in the first model in which it has a value."""
        try:
            with self.spending(granted := min(budget.left, GLANCE_WORK)):
                for _ in range(TRIES):
                    with suppress(Inconclusive):
                        if self.admits(model := self._model(self.problem, "generic", {}, COARSE)):
                            return failure(model) is None
            return None
        finally:
            budget.left -= granted - self.budget.left

    def confirms(self) -> bool:
        """An analytic identity that fails, fails at generic values. An inequality may fail only at the edges."""
        claim = self.problem.claim
        wanted = QUADRATURE_SAMPLES if any(map(is_endless, claim.parts)) else SAMPLES if names(claim) else 1
        piecewise = claim.name != "=" or claim.has(Op.ABS, Op.CASES, Op.MAX, Op.MIN, Op.FLOOR)
        styles = ("generic", "small", "wide") if piecewise else ("generic",)
        wanted = INEQUALITY_SAMPLES if piecewise and wanted == SAMPLES else wanted
        with self.spending(SAMPLE_WORK):
            for count in range(TRIES * wanted):
                if self.agreeing < wanted and not self.counterexample:
                    self._try(styles[count % len(styles)], {}, SHARP)
        # A supremum is a loose bound, which a false inequality meets on a few samples as well.
        agrees = self.agreeing >= wanted and self.can_confirm and not claim.has(*EXTREMA)
        if agrees and claim.name != "=":
            Margin(self, 3 * GLANCE_WORK).press()
        return agrees and not self.counterexample and self.meeting is None


def mostly_fails(problem: Problem, budget: Budget, times: int) -> bool:
    """All but one, since small numbers agree by chance."""
    trial = Trial(problem)
    return [trial.glance(budget) for _ in range(times)].count(False) >= times - 1
