"""Try a claim on many models that meet its givens."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from random import Random

from flint import arb, arb_mat, fmpq

from kenzan.latex import call
from kenzan.problem import Problem
from kenzan.refute import numbers
from kenzan.refute.constraints import enforce, satisfied
from kenzan.refute.evaluate import Budget, Exhausted
from kenzan.refute.models import Key, Model
from kenzan.refute.numbers import PRECISION, SIGNS, Diverges, Inconclusive, Undefined, Value, show, size
from kenzan.refute.palette import Palette
from kenzan.scope import OUTCOME
from kenzan.tree import BINDERS, conjuncts, names
from kenzan.verdict import Counterexample

COARSE, FINE = 1e-7, 1e-22
QUICK_WORK, FULL_WORK = 60_000, 3_000_000  # nodes evaluated
Point = Mapping[str, Fraction]


@dataclass
class Search:
    """What the models tried so far have shown."""

    problem: Problem
    counterexample: Counterexample | None = None
    undefined: tuple[str, ...] | None = None  # values at which a side certainly has no value
    diverging: tuple[str, ...] | None = None
    witnessed: bool = False
    exhausted: bool = False
    agreeing: int = 0
    signs: set[int] = field(default_factory=set)
    closest: tuple[arb, Model] | None = None
    budget: Budget = field(default_factory=lambda: Budget(0))
    tried: int = 0
    confirming: bool = False  # the extra work for confirming a counterexample has been granted

    def quickly(self) -> None:
        """Enough to catch most slips, and to cross-check a proof."""
        self._run(["generic"] * 2, COARSE, QUICK_WORK)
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
        if not self.problem.claim.has(
            *BINDERS, "expect", "call", "det", "trace", "matmul"
        ):  # so every ball is rigorous
            self._run(["extreme"] * 60, FINE, FULL_WORK)
        if self.problem.claim.op == "rel" and self.problem.claim.name != "=" and self.closest:
            with suppress(Exhausted), numbers.precision(PRECISION):
                self.budget = Budget(FULL_WORK // 3)
                self._narrow_the_margin()

    def _run(self, styles: list[str], tolerance: float, work: int, fixed: dict[Key, Value] | None = None) -> None:
        self.budget = Budget(work)
        try:
            with numbers.precision(PRECISION):
                for style in styles:
                    if self.counterexample is None:
                        self._try(style, fixed or {}, tolerance)
                        if self.counterexample and not fixed:
                            self._shrink()
        except Exhausted:
            self.exhausted = True

    def _shrink(self) -> None:
        found, self.budget = [self.counterexample], Budget(FULL_WORK // 10)
        with suppress(Exhausted):
            for _ in range(40):
                self.counterexample = None
                self._try("small", {}, COARSE)
                found.append(self.counterexample)
        self.counterexample = min(filter(None, found), key=lambda example: len("".join(example.values)))

    def _model(self, problem: Problem, style: str, fixed: dict[Key, Value], tolerance: float) -> Model:
        self.tried += 1
        whole = (node for part in (problem.claim, *problem.givens) for node in part.walk())
        literals = tuple(fmpq(text) for text in sorted({node.name for node in whole if node.op == "num"}))
        # Seeded by the count alone: the same step meets the same models wherever and whenever it is checked.
        model = Model(problem, Palette(style, Random(self.tried), literals), self.budget, fixed)
        model.evaluator.tolerance = tolerance
        enforce(model)
        return model

    def admits(self, model: Model) -> bool:
        return satisfied(model)

    def _try(self, style: str, fixed: dict[Key, Value], tolerance: float) -> None:
        for problem in _directions(self.problem):
            with suppress(Inconclusive):
                self._examine(self._model(problem, style, fixed, tolerance))

    def _examine(self, model: Model) -> None:
        if not self.admits(model):
            return
        self.witnessed = True
        model.asked = {key: None for key in model.asked if not key[1] or key[0] in model.plan.totals}
        try:
            wrong = failure(model)
            if wrong and model.problem.claim.has("int", "sum", "expect"):
                # Quadrature only estimates its error, so a second partition must agree.
                model.evaluator.tolerance, model.evaluator.skew = min(model.evaluator.tolerance, 1e-12), 0.83
                self.budget.left += FULL_WORK // 3 * (not self.confirming)
                self.confirming = True
                wrong = failure(model)
        except (Undefined, Diverges) as reason:
            if self.admits(model) and isinstance(reason, Undefined):
                self.undefined = self.undefined or _values(model)
            elif self.admits(model):
                self.diverging = self.diverging or _values(model)
            return
        shown = dict(model.asked)
        if not self.admits(model):  # the claim may have asked for values that the givens had not
            return
        model.asked = shown
        if wrong:
            sides = wrong if model.problem.claim == self.problem.claim else _truths(self.problem, model)
            self.counterexample = Counterexample(_values(model), *sides)
        else:
            self._count(model)

    def _count(self, model: Model) -> None:
        claim = model.problem.claim
        if claim.op != "rel":
            self.agreeing += model.evaluator.holds(claim, {})
            return
        left, right = (model.evaluator.value(side, {}) for side in claim.args)
        model.evaluator.weigh([left, right])
        gap, evaluator = left - right, model.evaluator
        digits = max((len(node.name) for node in claim.walk() if node.op == "num"), default=0)
        faintest = min(evaluator.faintest, arb(10) ** -(digits // 2))
        # Overlapping balls are evidence only if they are sharp enough to show the faintest term of either side.
        sharp = numbers.radius(gap) <= max(evaluator.largest, size(left)) * faintest * 1e-9
        apart = not isinstance(gap, arb_mat) and gap != 0
        self.agreeing += bool(apart or (sharp and 0 in SIGNS[claim.name]))
        if apart:
            self.signs.add(numbers.sign(gap))
            margin = (size(gap) / (size(left) + size(right) + 1e-3)).mid()
            if self.closest is None or margin < self.closest[0]:
                self.closest = (margin, model)

    def _narrow_the_margin(self) -> None:
        """Move the values, one at a time, towards where an inequality is tightest."""
        for step in (fmpq(2), *(fmpq(1, 2**halvings) for halvings in range(24))):
            for _ in range(4):
                assert self.closest
                margin, model = self.closest
                for key, value in list(model.table.items()):
                    kind = self.problem.declared(key[0]).values.op
                    if isinstance(value, fmpq) and kind != "set" and (kind != "range" or step >= 1):
                        for moved in (value + step, value - step, value * (1 + step)):
                            self._move(key, moved)
                if self.counterexample or self.closest[0] == margin:
                    break

    def _move(self, key: Key, value: Value) -> None:
        assert self.closest
        origin, agreeing = self.closest[1], self.agreeing
        model = Model(origin.problem, origin.palette, self.budget, {**origin.table, key: value})
        model.sets, model.evaluator.tolerance = origin.sets, 1e-12
        if self.counterexample is None and not any(
            key[0] in entry.values.free for entry in origin.problem.declarations
        ):
            with suppress(Inconclusive):
                self._examine(model)
        self.agreeing = agreeing


def _fixing(point: Point) -> dict[Key, Value]:
    return {(name, (), ""): fmpq(str(value)) for name, value in point.items()}


def _directions(problem: Problem) -> Iterator[Problem]:
    """`A implies B` is B with A among the givens."""
    claim = problem.claim
    if claim.op not in ("implies", "iff"):
        yield problem
        return
    for premise, conclusion in [claim.args, claim.args[::-1]][: 1 + (claim.op == "iff")]:
        yield replace(problem, claim=conclusion, givens=(*problem.givens, *conjuncts(premise)))


def _truths(problem: Problem, model: Model) -> tuple[str, str]:
    return ("真", "偽") if model.problem.claim == problem.claim.args[1] else ("偽", "真")


def failure(model: Model) -> tuple[str, str] | None:
    """The two sides' values, if the claim is certainly false in this model."""
    claim, evaluator = model.problem.claim, model.evaluator
    if claim.op != "rel":
        return None if evaluator.holds(claim, {}) else ("偽", "真")
    exact = not claim.has("int", "lim", "diff", "expect")
    for bits in (PRECISION, 4096)[: 1 + (exact and evaluator.tolerance == FINE)]:
        with numbers.precision(bits):
            model.forget()
            left, right = (evaluator.value(side, {}) for side in claim.args)
            gaps = numbers.entries(left - right)
            if any(_contradicts(gap, claim.name, 1 if exact else 50) for gap in gaps):
                digits = next((n for n in (6, 12, 25, 50, 120) if show(arb(1) * left, n) != show(arb(1) * right, n)), 6)
                return show(left, digits), show(right, digits)
    return None


def _contradicts(gap: Value, sign: str, safety: int) -> bool:
    gap = gap if isinstance(gap, fmpq) or not gap.is_finite() else arb(gap.mid(), gap.rad() * safety)
    possible = {-1: not gap >= 0, 0: arb(gap).contains(0), 1: not gap <= 0}
    return not any(possible[each] for each in SIGNS[sign])


def _values(model: Model) -> tuple[str, ...]:
    """The model, for the author to recompute."""
    found = []
    for name, cells in model.sets.items():
        weights = rf"\ (\text{{測度}}\ {', '.join(show(weight) for _, weight in cells)})" * any(
            w != 1 for _, w in cells
        )
        found.append(rf"{name} = \{{{', '.join(show(cell) for cell, _ in cells)}\}}{weights}")
    for name, args, part in sorted(model.table, key=lambda key: (bool(key[1]), key[0], str(key[1]))):
        label = (
            call(name.replace(OUTCOME.name, r"\omega"), [arg if isinstance(arg, str) else show(arg) for arg in args])
            if not part
            else ""
        )
        if label and (name, args, part) in model.asked:
            scaled = name in model.plan.totals and all(isinstance(arg, fmpq) for arg in args)
            found.append(f"{label} = {_typeset(model.value(name, args) if scaled else model.table[name, args, part])}")
    for name, formula in model.formulas.items():
        parts = {part: show(value) for (owner, args, part), value in model.table.items() if owner == name and not args}
        label = call(name, ["n"] if name in model.plan.sequences else ["x"] * max(name.count("#"), 1))
        found.append(
            f"{label} = {formula.format_map(parts)}"
            if formula and parts
            else rf"{name.replace('#', 'i')} : \text{{ある滑らかな関数}}"
        )
    return tuple(found)


def _typeset(value: Value) -> str:
    if isinstance(value, arb_mat):
        return (
            r"\begin{pmatrix} " + r" \\ ".join(" & ".join(map(show, row)) for row in value.tolist()) + r" \end{pmatrix}"
        )
    return str(value) if isinstance(value, fmpq) and value.height_bits() < 100 else show(value, 12)
