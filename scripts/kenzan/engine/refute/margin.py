"""Press on an inequality that random models agree with: it fails, if at all, where its sides come closest."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from flint import arb, fmpq

from kenzan.core.op import Op
from kenzan.engine.refute.comparing import sides
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import Inconclusive, Value, size
from kenzan.engine.refute.palette import Style
from kenzan.engine.refute.search import BROAD_WORK, ORDINARY, QUICK_WORK, Search

STEPS = [fmpq(2, 2**halvings) for halvings in range(12)]
MOST_COMPARED = 30  # samples, to choose where to start
MOST_FOLLOWED = 6  # variables
FURTHEST = 16  # powers of the factor


@dataclass(frozen=True)
class Sample:
    model: Model
    margin: arb  # between the sides, relative to their size


def _tightest(samples: list[Sample]) -> Sample:
    return min(samples, key=lambda sample: sample.margin)


def press(search: Search) -> None:
    """What it finds is left in the search."""
    search.run([Style.ALIKE] * 8, QUICK_WORK // 4)
    if search.problem.claim.has(Op.SET):
        search.run([Style.CROWDED] * 6, QUICK_WORK // 2)
    samples: list[Sample] = []
    with search.spending(QUICK_WORK // 2):
        ordinary = [model for model in search.passed if model.palette.style in ORDINARY]
        for model in ordinary[:MOST_COMPARED]:
            model.evaluator.budget = search.budget
            with suppress(Inconclusive):
                samples.append(_measured(model))
    if not (apart := [sample for sample in samples if sample.margin > 0]):
        return
    start = _tightest(apart)
    with search.spending(QUICK_WORK):
        _narrow(search, start)
    # How narrow a density is matters more than any other of its coefficients.
    keys = sorted(_movable(start.model), key=lambda key: key[2] not in ("", "decay"))[:MOST_FOLLOWED]
    for key, factor in product(keys, (fmpq(8), fmpq(1, 8))):
        with search.spending(BROAD_WORK if key[2] == "decay" else QUICK_WORK // len(keys) // 2):
            _follow(search, start.model, key, factor)


def _sample(search: Search, origin: Model, values: dict[Key, Value]) -> Sample | None:
    model = origin.changed(values, search.budget)
    with suppress(Inconclusive):
        if not search.counterexample and search.examine(model):
            return _measured(model)
    return None


def _measured(model: Model) -> Sample:
    left, right = sides(model, model.problem.claim)
    gap = size(left - right) if left - right != 0 else arb(0)
    return Sample(model, (gap / (size(left) + size(right) + 1e-3)).mid())


def _is_whole(model: Model, key: Key) -> bool:
    return model.problem.declared(key[0]).values.op == Op.RANGE


def _movable(model: Model) -> list[Key]:
    """The numbers of the model, but for those that the range or the size of another depends on."""
    problem = model.problem
    return [
        key
        for key, value in model.table.items()
        if isinstance(value, fmpq)
        and problem.declared(key[0]).values.op != Op.SET
        and key[0] not in problem.size_letters
    ]


def _narrow(search: Search, best: Sample) -> None:
    """Move the values, one at a time, towards where the margin is least."""
    for step in STEPS:
        for _ in range(3):
            before = best
            for key in _movable(best.model):
                if step >= 1 or not _is_whole(best.model, key):
                    value = best.model.table[key]
                    nearby = [_sample(search, best.model, {key: value + move}) for move in (step, -step)]
                    best = _tightest([best, *filter(None, nearby)])
            if best is before:
                break


def _follow(search: Search, start: Model, key: Key, factor: fmpq) -> None:
    """Take one value towards infinity or zero. A count stops early, since each sum up to it costs that much."""
    for power in range(1, 5 if _is_whole(start, key) else FURTHEST):
        if not _sample(search, start, {key: start.table[key] * factor**power}):
            return
