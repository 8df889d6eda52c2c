"""Try a claim on many models that meet its givens."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice, product
from random import Random

from flint import fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, EXTREMA, REALS, Node, conjuncts, infinite, names
from kenzan.engine.refute import numbers
from kenzan.engine.refute.comparing import agrees_sharply, fails, fails_again, fails_narrowly, is_estimated
from kenzan.engine.refute.constraints import broken_given
from kenzan.engine.refute.equations import enforce
from kenzan.engine.refute.evaluate import Budget, Exhausted
from kenzan.engine.refute.landmarks import is_multiple
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import PRECISION, Diverges, Inconclusive, Undefined, Value
from kenzan.engine.refute.palette import Palette, Style
from kenzan.engine.refute.plan import PIECEWISE, plan_for

COARSE, FINE = 1e-6, 1e-20  # the tolerances of quadrature: to find a slip, and to count as evidence
FEWEST_SAMPLES = 12  # for an equation to pass as numeric
MOST_SAMPLES = 120
# Work, in operations. A million take about half a second.
QUICK_WORK = 40_000  # a few single integrals
BROAD_WORK = 100_000
DEEP_WORK = 400_000  # one double integral
FULL_WORK = 1_200_000  # spent only while the verdict can still change
ORDINARY = (Style.GENERIC, Style.SMALL, Style.TINY)
MIXED = (Style.GENERIC, Style.GENERIC, Style.SMALL, Style.WIDE, Style.SMALL, Style.WIDE)
WITNESSING = (Style.TINY, Style.SMALL, Style.TINY, Style.ALIKE, Style.GENERIC, Style.TINY, Style.SMALL, Style.WIDE)
Point = Mapping[str, Fraction]


def mixed(count: int) -> Iterator[Style]:
    return islice(cycle(MIXED), count)


@dataclass
class Search:
    """What the models tried so far have shown."""

    problem: Problem
    counterexample: Model | None = None
    undefined: Model | None = None  # in which a side certainly has no value
    diverging: Model | None = None
    witnessed: bool = False
    broken: Counter[Node] = field(default_factory=Counter)  # how many models each given has turned away
    exhausted: bool = False
    passed: list[Model] = field(default_factory=list)  # in which the claim has a value, and is not contradicted
    agreeing: int = 0  # how many of them are sharp enough to be evidence of an equation
    budget: Budget = field(default_factory=lambda: Budget(0))
    tried: int = 0
    confirming: bool = False  # the extra work for confirming a counterexample has been granted

    def __post_init__(self) -> None:
        self.problem = self.problem.for_models()

    @property
    def can_confirm(self) -> bool:
        """Random points are strong evidence of an equation alone, and say nothing of a limit or a supremum."""
        problem, claim = self.problem, self.problem.claim
        if claim.op != Op.REL or claim.name != "=" or any(map(infinite, claim.args)):
            return False
        if problem.example.narrow or plan_for(problem).narrow:
            return False
        if claim.has(Op.FLOOR) and is_estimated(claim):  # quadrature may step over a jump
            return False
        # The models draw two families independently of each other, which no given says.
        if claim.has(Op.EXPECT) and sum(entry.law is not None for entry in problem.declarations) > 1:
            return False
        return not any(part.has(Op.APPROACH, *EXTREMA) for part in (claim, *problem.givens))

    @property
    def samples_needed(self) -> int:
        return FEWEST_SAMPLES if names(self.problem.claim) else 1

    @contextmanager
    def spending(self, work: int) -> Iterator[None]:
        """The block ends early when the work is used up."""
        self.budget = Budget(work)
        with suppress(Exhausted), numbers.precision(PRECISION):
            yield

    def quickly(self, count: int = 6, work: int = QUICK_WORK) -> None:
        """Enough to catch most slips. A double integral is beyond it."""
        if not is_multiple(self.problem.claim):
            self.run(mixed(count), work)

    def against_a_proof(self) -> None:
        """For a proof about undefined functions, whose slips show only in the less usual models."""
        if not plan_for(self.problem).smooth:
            self.run([Style.SMALL, Style.SMALL, Style.GENERIC, Style.WIDE, Style.SMALL, Style.WIDE], QUICK_WORK // 4)
        elif not is_multiple(self.problem.claim):
            self.run([Style.SMALL, Style.SMALL, Style.GENERIC, Style.SMALL, Style.SMALL, Style.WIDE], BROAD_WORK)
            if not self.passed:
                self.run([Style.SMALL, Style.GENERIC], DEEP_WORK)

    def witness(self, points: Iterable[Point] = ({},) * 20) -> bool:
        """Whether some model meets the givens."""
        left = 2 * DEEP_WORK
        for point, style in product(points, WITNESSING):
            if self.witnessed or left < 0:
                break
            with self.spending(BROAD_WORK), suppress(Inconclusive):
                self.admits(self.model(self.problem, style, _fixing(point)))
            left -= BROAD_WORK - self.budget.left
        return self.witnessed

    def thoroughly(self, points: Iterable[Point] = ()) -> None:
        """Many models if each is cheap, and at least a few if each is dear."""
        claim = self.problem.claim
        for point in points:
            self.run([Style.SMALL] * 2, QUICK_WORK // 4, fixed=_fixing(point))
        if not is_multiple(claim):
            self.run(mixed(MOST_SAMPLES if names(claim) else 1), BROAD_WORK)
        if self.exhausted or is_multiple(claim):
            self.run(mixed(max(3 - len(self.passed), 0)), DEEP_WORK)
        if not claim.has(*BINDERS, Op.EXPECT, Op.CALL):
            self.run([Style.EXTREME] * 30 if names(claim) else [Style.GENERIC], QUICK_WORK, FINE)

    def gather_evidence(self) -> None:
        """Sharp samples, until there are enough or it is plain that the work will not buy enough."""
        needed, before = self.samples_needed, self.agreeing
        if is_multiple(self.problem.claim) and needed > 1:
            return
        if self.problem.claim.has(*PIECEWISE):
            self._try_rare_pieces()
        with self.spending(FULL_WORK * (3 if needed == 1 else 1)):
            granted = self.budget.left
            for count, style in enumerate(mixed(5 * needed if needed > 1 else 1), 1):
                earned = (self.agreeing - before + 2) * granted // needed
                if (
                    self.counterexample
                    or (self.agreeing >= needed and count > 2)
                    or granted - self.budget.left > earned
                ):
                    break
                self.attempt(style, FINE)
        self.exhausted |= self.budget.left < 0

    def _try_rare_pieces(self) -> None:
        """Far out, and where a variable is one of the claim's own numbers."""
        problem = self.problem
        if self.exhausted:
            self.run([Style.WIDE] * 30, DEEP_WORK)
        reals = [name for name in sorted(problem.claim.free) if problem.declared(name).values == REALS]
        with self.spending(DEEP_WORK):
            for name, literal, sign in product(reals, _literals(problem), (1, -1)):
                self.attempt(Style.SMALL, fixed={(name, (), ""): sign * literal})

    def run(
        self, styles: Iterable[Style], work: int, tolerance: float = COARSE, fixed: dict[Key, Value] | None = None
    ) -> None:
        with self.spending(work):
            for style in styles:
                if self.counterexample:
                    break
                self.attempt(style, tolerance, fixed)
        self.exhausted |= self.budget.left < 0

    def attempt(self, style: Style, tolerance: float = COARSE, fixed: dict[Key, Value] | None = None) -> None:
        for problem in directions(self.problem) if self.problem.claim.op != Op.ORDER else ():
            with suppress(Inconclusive):
                model = self.model(problem, style, fixed or {}, tolerance)
                if not self.counterexample and self.examine(model):
                    self.passed.append(model)
                    self._count(model)

    def _count(self, model: Model) -> None:
        claim = model.problem.claim
        is_fine = model.evaluator.tolerance <= FINE or not is_estimated(claim)
        self.agreeing += is_fine and self.can_confirm and not model.degenerate and agrees_sharply(model, claim)

    def model(self, problem: Problem, style: Style, fixed: dict[Key, Value], tolerance: float = COARSE) -> Model:
        self.tried += 1
        # Seeded by the count alone: the same step meets the same models wherever and whenever it is checked.
        model = Model(problem, Palette(style, Random(self.tried), _literals(problem)), self.budget, fixed)
        model.evaluator.tolerance = tolerance
        if given := enforce(model):
            self.broken[given] += 1
            raise Inconclusive
        return model

    def admits(self, model: Model) -> bool:
        if given := broken_given(model):
            self.broken[given] += 1
            return False
        self.witnessed = True
        return True

    def examine(self, model: Model) -> bool:
        """Whether the model meets the givens, and the claim has a value there that does not contradict it."""
        if not self.admits(model):
            return False
        claim, known = model.problem.claim, len(model.table)
        try:
            wrong = fails(model, claim)
            narrowly = not wrong and model.evaluator.tolerance <= FINE and fails_narrowly(model, claim)
            wrong = narrowly or (wrong and self._confirms(model))
        except (Undefined, Diverges) as reason:
            self._note_gap(model, reason)
            return False
        # The claim may have asked for values that the givens had not, or for known ones at new points.
        if (wrong or len(model.table) > known) and not self.admits(model):
            return False
        if wrong:
            self.counterexample = model
        return not wrong

    def _confirms(self, model: Model) -> bool:
        if not self.confirming:
            self.budget.left += FULL_WORK if is_multiple(model.problem.claim) else DEEP_WORK
        self.confirming = True
        return fails_again(model, model.problem.claim)

    def _note_gap(self, model: Model, reason: Undefined | Diverges) -> None:
        model.evaluator.cautious = True
        if not self.admits(model):
            return
        if isinstance(reason, Undefined):
            self.undefined = self.undefined or model
        elif model.palette.style in ORDINARY:  # far out, a slow convergence looks the same
            self.diverging = self.diverging or model


def glance(problem: Problem, work: int = QUICK_WORK) -> bool | None:
    """Whether the claim holds in the first generic model that gives it a value. A filter only: nothing is confirmed."""
    search = Search(problem)
    with search.spending(work):
        for _ in range(8):
            with suppress(Inconclusive):
                models = [search.model(each, Style.GENERIC, {}) for each in directions(search.problem)]
                if all(map(search.admits, models)):
                    return not any(fails(model, model.problem.claim) for model in models)
    return None


@lru_cache(maxsize=256)  # a search makes hundreds of models of one problem
def _literals(problem: Problem) -> tuple[fmpq, ...]:
    whole = (node for part in (problem.claim, *problem.givens) for node in part.parts)
    return tuple(fmpq(text) for text in sorted({node.name for node in whole if node.op == Op.NUM}))


def _fixing(point: Point) -> dict[Key, Value]:
    return {(name, (), ""): fmpq(str(value)) for name, value in point.items()}


def directions(problem: Problem) -> Iterator[Problem]:
    """`A implies B` is B with A among the givens."""
    claim = problem.claim
    if claim.op not in (Op.IMPLIES, Op.IFF):
        yield problem
        return
    for premise, conclusion in [claim.args, claim.args[::-1]] if claim.op == Op.IFF else [claim.args]:
        yield replace(problem, claim=conclusion, givens=(*problem.givens, *conjuncts(premise)))
