"""Try a claim on many models that meet its givens."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, EXTREMA, conjuncts, infinite, names
from kenzan.core.verdict import Counterexample
from kenzan.engine.refute import numbers
from kenzan.engine.refute.constraints import enforce, satisfied
from kenzan.engine.refute.evaluate import Budget, Exhausted
from kenzan.engine.refute.landmarks import is_multiple
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import PRECISION, SIGNS, Diverges, Inconclusive, Undefined, Value, show, size
from kenzan.engine.refute.palette import Palette
from kenzan.engine.refute.showing import values_of

COARSE, FINE = 1e-7, 1e-22
QUICK_WORK, FULL_WORK = 60_000, 3_000_000  # nodes evaluated
SMALL_COUNTEREXAMPLES = 4
Point = Mapping[str, Fraction]


@dataclass(frozen=True)
class Sample:
    """A model in which a relation is not contradicted."""

    model: Model
    gap: arb  # between the sides; 0 if they cannot be told apart
    margin: arb  # the gap, relative to the sides


@dataclass
class Search:
    """What the models tried so far have shown."""

    problem: Problem
    counterexample: Counterexample | None = None
    undefined: tuple[str, ...] | None = None  # values at which a side certainly has no value
    diverging: tuple[str, ...] | None = None
    meeting: tuple[str, ...] | None = None  # values near which the sides of an inequality may meet or cross
    witnessed: bool = False
    exhausted: bool = False
    agreeing: int = 0
    signs: set[int] = field(default_factory=set)
    apart: list[Sample] = field(default_factory=list)  # the samples in which the sides differ
    budget: Budget = field(default_factory=lambda: Budget(0))
    tried: int = 0
    confirming: bool = False  # the extra work for confirming a counterexample has been granted

    @property
    def is_strict(self) -> bool:
        return self.problem.claim.op == Op.REL and 0 not in SIGNS[self.problem.claim.name]

    @property
    def can_confirm(self) -> bool:
        """Samples say nothing of limits, of rare solutions, or of suprema that a finite model always attains."""
        problem, claim = self.problem, self.problem.claim
        if claim.op != Op.REL or any(part.has(Op.APPROACH) for part in (claim, *problem.givens)):
            return False
        if any(map(infinite, claim.args)):
            return False
        if self.is_strict and claim.has(*EXTREMA, Op.CALL):
            return False  # equality would hold for a rare function, such as a constant
        return claim.name != r"\ne" or len(self.signs) == 1

    @contextmanager
    def spending(self, work: int) -> Iterator[None]:
        """The block ends early when the work is used up."""
        self.budget = Budget(work)
        with suppress(Exhausted), numbers.precision(PRECISION):
            yield

    def quickly(self, work: int = QUICK_WORK) -> None:
        """Enough to catch most slips, and to cross-check a proof."""
        hopeless = work < QUICK_WORK and is_multiple(self.problem.claim)
        self._run(["generic"] * 2 * (not hopeless), COARSE, work)
        self.witness([{}] * 50)

    def witness(self, points: Iterable[Point]) -> bool:
        """Whether some model meets the givens."""
        self.budget = Budget(FULL_WORK)
        for point, style in product(points, ("small", "generic", "wide")):
            if not self.witnessed:
                with suppress(Inconclusive, Exhausted), numbers.precision(PRECISION):
                    self.witnessed = self.admits(self._model(self.problem, style, _fixing(point), COARSE))
        return self.witnessed

    def thoroughly(self, points: Iterable[Point] = ()) -> None:
        self.agreeing, self.exhausted = 0, False
        for point in points:
            self._run(["small"] * 3, FINE, FULL_WORK // 10, _fixing(point))
        styles = ["generic", "small", "generic", "wide", "small", "wide"] * 50
        self._run(styles if names(self.problem.claim) else styles[:1], FINE, FULL_WORK)
        rigorous = not self.problem.claim.has(*BINDERS, Op.EXPECT, Op.CALL, Op.DET, Op.TRACE, Op.MATMUL)
        self._run(["extreme"] * 60 * rigorous, FINE, FULL_WORK)

    def unusually(self, work: int) -> None:
        """Try the models that chance would not give: those with large sets, and those whose values are all alike."""
        self._run(["alike"] * 12, COARSE, work)
        self._run(["crowded"] * 12 * self.problem.claim.has(Op.SET), COARSE, work)

    def vary(self, origin: Sample, key: Key, value: Value) -> Sample | None:
        """Try the model of a sample with one value changed. It is too like its origin to count as evidence."""
        model = Model(origin.model.problem, origin.model.palette, self.budget, {**origin.model.table, key: value})
        model.sets, model.evaluator.tolerance = origin.model.sets, 1e-12
        with suppress(Inconclusive):
            if self.counterexample is None and self._examine(model):
                return _sample(model, *_sides(model))
        return None

    def suspect(self, sample: Sample) -> None:
        self.meeting = self.meeting or values_of(sample.model)

    def _run(self, styles: list[str], tolerance: float, work: int, fixed: dict[Key, Value] | None = None) -> None:
        with self.spending(work):
            for style in styles:
                if self.counterexample is None:
                    self._try(style, fixed or {}, tolerance)
                    if self.counterexample and not fixed:
                        self._shrink()
        self.exhausted |= self.budget.left < 0

    def _shrink(self) -> None:
        """Prefer the shortest of a few counterexamples with small numbers."""
        found = [self.counterexample]
        with self.spending(FULL_WORK // 10):
            for _ in range(40):
                if len(found) <= SMALL_COUNTEREXAMPLES:
                    self.counterexample = None
                    self._try("small", {}, COARSE)
                    found += filter(None, [self.counterexample])
        self.counterexample = min(filter(None, found), key=lambda example: len("".join(map(str, example.values))))

    def _model(self, problem: Problem, style: str, fixed: dict[Key, Value], tolerance: float) -> Model:
        self.tried += 1
        # Seeded by the count alone: the same step meets the same models wherever and whenever it is checked.
        model = Model(problem, Palette(style, Random(self.tried), _literals(problem)), self.budget, fixed)
        model.evaluator.tolerance = tolerance
        enforce(model)
        return model

    def admits(self, model: Model) -> bool:
        return satisfied(model)

    def _try(self, style: str, fixed: dict[Key, Value], tolerance: float) -> None:
        for problem in _directions(self.problem):
            with suppress(Inconclusive):
                if self._examine(model := self._model(problem, style, fixed, tolerance)) and not model.degenerate:
                    self._count(model)

    def _examine(self, model: Model) -> bool:
        """Whether the model meets the givens, and the claim has a value there that does not contradict it."""
        if not self.admits(model):
            return False
        self.witnessed = True
        shown = _involved(self.problem)
        model.asked = {key: None for key in model.asked if key[0] in (model.plan.totals if key[1] else shown)}
        try:
            wrong = failure(model)
            if wrong and model.problem.claim.has(Op.INT, Op.SUM, Op.EXPECT):
                # Quadrature only estimates its error, so a second partition must agree.
                model.evaluator.tolerance, model.evaluator.skew = min(model.evaluator.tolerance, 1e-12), 0.83
                self.budget.left += FULL_WORK // 3 * (not self.confirming)
                self.confirming = True
                wrong = failure(model)
        except (Undefined, Diverges) as reason:
            self._note_gap(model, reason)
            return False
        asked = dict(model.asked)
        if not self.admits(model):  # the claim may have asked for values that the givens had not
            return False
        model.asked = asked
        if wrong:
            sides = wrong if model.problem.claim == self.problem.claim else _truths(self.problem, model)
            self.counterexample = Counterexample(values_of(model), *sides)
        return not wrong

    def _note_gap(self, model: Model, reason: Undefined | Diverges) -> None:
        if not self.admits(model):
            return
        if isinstance(reason, Undefined):
            self.undefined = self.undefined or values_of(model)
        else:
            self.diverging = self.diverging or values_of(model)

    def _count(self, model: Model) -> None:
        claim = model.problem.claim
        if claim.op != Op.REL:
            self.agreeing += model.evaluator.holds(claim, {})
            return
        left, right = _sides(model)
        model.evaluator.weigh([left, right])
        gap, evaluator = left - right, model.evaluator
        digits = max((len(node.name) for node in claim.parts if node.op == Op.NUM), default=0)
        faintest = min(evaluator.faintest, arb(10) ** -(digits // 2))
        # Overlapping balls are evidence only if they are sharp enough to show the faintest term of either side.
        sharp = numbers.radius(gap) <= max(evaluator.largest, size(left)) * faintest * 1e-9
        apart = not isinstance(gap, arb_mat) and gap != 0
        self.agreeing += bool(apart or (sharp and 0 in SIGNS[claim.name]))
        if apart:
            self.signs.add(numbers.sign(gap))
            self.apart.append(_sample(model, left, right))
        elif self.is_strict and sharp and model.palette.style in ("small", "alike"):
            self.suspect(_sample(model, left, right))


@lru_cache(maxsize=256)  # a search makes hundreds of models of one problem
def _literals(problem: Problem) -> tuple[fmpq, ...]:
    whole = (node for part in (problem.claim, *problem.givens) for node in part.parts)
    return tuple(fmpq(text) for text in sorted({node.name for node in whole if node.op == Op.NUM}))


@lru_cache(maxsize=256)
def _involved(problem: Problem) -> frozenset[str]:
    """The names that a counterexample is about. The n of a limit has a given, and still is not one of them."""
    linking = (found for found in map(names, problem.givens) if len(found) > 1)
    return names(problem.claim).union(*linking, *(entry.values.free for entry in problem.declarations))


def _sides(model: Model) -> list[Value]:
    return [model.evaluator.value(side, {}) for side in model.problem.claim.args]


def _sample(model: Model, left: Value, right: Value) -> Sample:
    gap = size(left - right).mid() if left - right != 0 else arb(0)
    return Sample(model, gap, (gap / (size(left) + size(right) + 1e-3)).mid())


def _fixing(point: Point) -> dict[Key, Value]:
    return {(name, (), ""): fmpq(str(value)) for name, value in point.items()}


def _directions(problem: Problem) -> Iterator[Problem]:
    """`A implies B` is B with A among the givens."""
    claim = problem.claim
    if claim.op not in (Op.IMPLIES, Op.IFF):
        yield problem
        return
    for premise, conclusion in [claim.args, claim.args[::-1]][: 1 + (claim.op == Op.IFF)]:
        yield replace(problem, claim=conclusion, givens=(*problem.givens, *conjuncts(premise)))


def _truths(problem: Problem, model: Model) -> tuple[str, str]:
    return ("真", "偽") if model.problem.claim == problem.claim.args[1] else ("偽", "真")


def failure(model: Model) -> tuple[str, str] | None:
    """The two sides' values, if the claim is certainly false in this model."""
    claim, evaluator = model.problem.claim, model.evaluator
    if claim.op != Op.REL:
        return None if evaluator.holds(claim, {}) else ("偽", "真")
    exact = not claim.has(Op.INT, Op.LIM, Op.DIFF, Op.EXPECT)
    for bits in (PRECISION, 4096)[: 1 + (exact and evaluator.tolerance == FINE)]:
        with numbers.precision(bits):
            model.forget()
            left, right = _sides(model)
            gaps = numbers.entries(left - right)
            if any(_contradicts(gap, claim.name, 1 if exact else 50) for gap in gaps):
                digits = next((n for n in (6, 12, 25, 50, 120) if show(arb(1) * left, n) != show(arb(1) * right, n)), 6)
                return show(left, digits), show(right, digits)
    return None


def _contradicts(gap: Value, sign: str, safety: int) -> bool:
    gap = gap if isinstance(gap, fmpq) or not gap.is_finite() else arb(gap.mid(), gap.rad() * safety)
    possible = {-1: not gap >= 0, 0: arb(gap).contains(0), 1: not gap <= 0}
    return not any(possible[each] for each in SIGNS[sign])
