"""Press on an inequality that random models agree with: it fails, if at all, where its sides come closest."""

from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from kenzan.core.op import Op
from kenzan.engine.refute.evaluate import Exhausted
from kenzan.engine.refute.models import Key
from kenzan.engine.refute.search import FULL_WORK, Sample, Search

STEPS = [fmpq(2, 2**halvings) for halvings in range(25)]
OTHER_STARTS = 8
DOUBLINGS = 70
COUNTED_UP_TO = 2000
MOST_FOLLOWED = 6  # variables
TOUCHING = 1e-10


def _tightest(samples: list[Sample]) -> Sample:
    return min(samples, key=lambda sample: sample.margin)


@dataclass(frozen=True)
class Margin:
    """What it finds is left in the search, as its `counterexample` or its `meeting`."""

    search: Search
    work: int = FULL_WORK  # each stage gets a share of this

    def press(self) -> None:
        with self.search.spending(self.work // 3):
            if self.search.apart:
                self._narrow(_tightest(self.search.apart), STEPS)
        self.search.unusually(self.work // 10)
        ordinary = [sample for sample in self.search.apart if sample.model.palette.style in ("small", "generic")]
        if not ordinary:
            return
        start = _tightest(ordinary)
        for sample in [start, *ordinary[:OTHER_STARTS]]:  # the sides may draw together far out, which hides a dip
            with self.search.spending(self.work // 50):
                self._narrow(sample, STEPS[2:])
        for key in self._movable(start)[:MOST_FOLLOWED]:
            for factor in (fmpq(2), fmpq(1, 2))[: 1 if self._is_whole(key) else 2]:
                with self.search.spending(self.work // 6):
                    self._follow(start, key, factor)
            with self.search.spending(self.work // 60):
                for value in range(COUNTED_UP_TO * self._is_whole(key)):
                    self.search.vary(start, key, fmpq(value))

    def _is_whole(self, key: Key) -> bool:
        return self.search.problem.declared(key[0]).values.op == Op.RANGE

    def _movable(self, sample: Sample) -> list[Key]:
        """The numbers of the model, but for those that the range of another depends on."""
        problem = self.search.problem
        return [
            key
            for key, value in sample.model.table.items()
            if isinstance(value, fmpq)
            and problem.declared(key[0]).values.op != Op.SET
            and not any(key[0] in entry.values.free for entry in problem.declarations)
        ]

    def _narrow(self, best: Sample, steps: list[fmpq]) -> None:
        """Move the values, one at a time, towards where the margin is least."""
        for step in steps:
            for _ in range(4):
                before = best
                for key in [key for key in self._movable(best) if step >= 1 or not self._is_whole(key)]:
                    value = best.model.table[key]
                    nearby = [
                        self.search.vary(best, key, to) for to in (value + step, value - step, value * (1 + step))
                    ]
                    best = _tightest([best, *filter(None, nearby)])
                if best is before:
                    break
        if (
            self.search.is_strict
            and best.margin < TOUCHING
            and any(self._dips(best, key) for key in self._movable(best))
        ):
            self.search.suspect(best)

    def _dips(self, best: Sample, key: Key) -> bool:
        """Whether the gap opens on both sides. One that closes only at the edge of the givens is never reached."""
        step = fmpq(1) if self._is_whole(key) else fmpq(1, 64)
        around = [self.search.vary(best, key, best.model.table[key] + move) for move in (step, -step)]
        return all(sample and sample.gap > 1000 * best.gap for sample in around)

    def _follow(self, start: Sample, key: Key, factor: fmpq) -> None:
        """Take one value towards infinity or zero. Past the last count that can be computed, extrapolate the gap."""
        path, value = [start], start.model.table[key]
        with suppress(Exhausted):
            while len(path) < DOUBLINGS and (sample := self.search.vary(start, key, value * factor ** len(path))):
                path.append(sample)
        if self._is_whole(key) and len(path) > 8:  # a shorter path shows no trend
            first, second, last = (sample.gap for sample in path[-3:])
            earlier, later = first - second, second - last
            # Aitken's estimate of all further loss is later^2 / (earlier - later).
            if earlier > 0 and later > 0 and later**2 > 1.05 * last * (earlier - later):
                self.search.suspect(path[-1])
