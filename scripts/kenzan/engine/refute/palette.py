"""Which numbers to try."""

from dataclasses import dataclass
from enum import StrEnum, auto
from random import Random

from flint import arb, arb_mat, fmpq

from kenzan.engine.refute.numbers import Inconclusive, Value, identity


class Style(StrEnum):
    TINY = auto()  # as few values as can be, for a counterexample that is redone by hand
    SMALL = auto()  # still readable
    GENERIC = auto()  # without coincidences
    WIDE = auto()  # over many magnitudes, and near the claim's own numbers
    EXTREME = auto()
    CROWDED = auto()  # with large sets
    ALIKE = auto()  # all values of one kind are equal, which is where most inequalities are tight


READABLE = {
    Style.TINY: [*map(fmpq, (1, 1, 2, 2, 0, -1, 3, 4))],
    Style.SMALL: [*map(fmpq, ("1", "2", "1/2", "3", "1", "2", "-1", "0", "-2", "1/4"))],
}
SET_SIZES = {
    Style.TINY: (1, 1, 2),
    Style.SMALL: (1, 2, 2, 2),
    Style.GENERIC: (2, 3),
    Style.WIDE: (1, 2, 3, 4),
    Style.CROWDED: (8, 30, 120),
}
WHOLE_STEPS = {
    Style.TINY: (0, 0, 1),
    Style.SMALL: (0, 1, 1, 1, 2),
    Style.GENERIC: (1, 2, 2, 3),
    Style.WIDE: (0, 0, 1, 3, 4, 5, 6, 8, 11, 17, 40, 100),
    Style.EXTREME: (2, 60, 250, 1000, 10**4, 10**6, 10**12),
}
MATRIX_SCALES = {  # powers of 2, which keep the entries exact
    Style.TINY: (0,),
    Style.SMALL: (0,),
    Style.WIDE: (0, 0, 2, 4, 7, 14, -2, -4, -10, -24),
    Style.EXTREME: (0, 4, 30, 100, -4, -30, -100),
}


@dataclass(frozen=True)
class Range:
    low: Value | None = None
    high: Value | None = None
    edges: tuple[Value, ...] = ()  # the ends that belong to it

    def admits(self, value: Value) -> bool:
        inside = (self.low is None or value > self.low) and (self.high is None or value < self.high)
        return bool(inside or any(value == edge for edge in self.edges))

    @property
    def has_end(self) -> bool:
        return self.low is not None or self.high is not None

    def point(self, positive: Value) -> Value:
        """Map the positive numbers smoothly onto a range that has an end."""
        if self.low is not None and self.high is not None:
            return self.low + (self.high - self.low) * positive / (1 + positive)
        return self.low + positive if self.high is None else self.high - positive


@dataclass(frozen=True)
class Palette:
    style: Style
    rng: Random
    literals: tuple[fmpq, ...] = ()  # the claim's own numbers, near which a false claim often fails

    @property
    def is_readable(self) -> bool:
        return self.style in READABLE

    def _real(self) -> fmpq:
        rng = self.rng
        if self.is_readable:
            return rng.choice(READABLE[self.style])
        if self.style == Style.ALIKE and rng.random() < 0.5:  # these constants solve many a functional equation
            return fmpq(rng.choice((0, 1)))
        value = fmpq(rng.randint(3, 26), rng.choice((7, 8, 11)))
        if self.style == Style.EXTREME and rng.random() < 0.6:
            value *= fmpq(10) ** (rng.choice((7, 12, 30, 100, 600, 5000)) * rng.choice((1, 1, -1)))
        if self.style == Style.WIDE:
            if self.literals and rng.random() < 0.4:
                return (
                    rng.choice((1, 1, -1))
                    * rng.choice(self.literals)
                    * rng.choice((1, 1, 2, fmpq(1, 2), 1 + value / 64))
                )
            value *= fmpq(10) ** rng.choice((0, 0, 0, 1, 1, -1, -1, 2, -2, 4, -4))
        return value * rng.choice((1, 1, -1))

    def real(self, allowed: Range) -> Value:
        if allowed.edges and self.style != Style.GENERIC and self.rng.random() < 0.25:
            return self.rng.choice(allowed.edges)
        for _ in range(0 if self.style == Style.WIDE and self.rng.random() < 0.5 else 6):
            if allowed.admits(value := self._real()):
                return value
        step = abs(self._real()) or fmpq(1)
        return allowed.point(step) if allowed.has_end else self._real()

    def cells(self, allowed: Range, listed: list[Value]) -> list[tuple[Value, Value]]:
        """The points of an abstract set, which are real numbers, each with its measure."""
        count = self.rng.choice(SET_SIZES.get(self.style, (2,)))
        labels = [*map(fmpq, range(1, count + 1))]
        plain = self.style == Style.TINY or (self.is_readable and self.rng.random() < 0.6)
        if listed:
            labels = listed if self.rng.random() < 0.8 else [self.rng.choice(listed)]
        elif not (plain and all(map(allowed.admits, labels))):
            drawn = sorted(self.real(allowed) for _ in range(count))
            labels = [label for at, label in enumerate(drawn) if not at or label > drawn[at - 1]]
        if plain and self.rng.random() < 0.8:
            return [(label, fmpq(1)) for label in labels]
        return [(label, self.real(Range(0))) for label in labels]

    def matrix(self, rows: int, columns: int, *, definite: bool) -> arb_mat:
        reach = self.rng.choice((0, 2)) if self.style == Style.ALIKE else 2 if self.is_readable else 5
        entries = [self.rng.randint(-reach, reach) for _ in range(rows * columns)]
        uneven = self.style == Style.WIDE and self.rng.random() < 0.5
        if uneven and not definite:
            entries = [entry * self.rng.choice((1, 1, 16, 256)) for entry in entries]
        matrix = arb_mat(rows, columns, entries)
        if definite and uneven:
            column = arb_mat(rows, 1, entries[:rows])  # nearly singular, as at the edge of the cone
            matrix = column * column.transpose() + identity(fmpq(rows)) / 64
        elif definite:
            matrix = matrix * matrix.transpose() + identity(fmpq(rows))
        return matrix * 2.0 ** self.rng.choice(MATRIX_SCALES.get(self.style, (0, 0, -1, -4)))

    def whole(self, allowed: Range) -> fmpq:
        step = self.rng.choice(WHOLE_STEPS.get(self.style, WHOLE_STEPS[Style.GENERIC]))
        low, high = (_nearest(end, allowed, side) for end, side in ((allowed.low, 1), (allowed.high, -1)))
        if self.style == Style.WIDE and self.literals and self.rng.random() < 0.3:
            near = fmpq(self.rng.choice(self.literals).floor() + self.rng.choice((-1, 0, 1)))
            if allowed.admits(near):
                return near
        if low is not None and high is not None:
            return fmpq(low + step % (max(high - low, 0) + 1) if self.rng.random() < 0.7 else high)
        return fmpq(
            low + step if low is not None else high - step if high is not None else step * self.rng.choice((1, 1, -1))
        )


def _nearest(end: Value | None, allowed: Range, side: int) -> int | None:
    """The first integer inside the range, coming from this end."""
    if end is None:
        return None
    floor = end.floor() if isinstance(end, fmpq) else arb(end).floor().unique_fmpz()
    if floor is None:
        raise Inconclusive
    start = int(floor)
    return next((start + side * step for step in (0, 1) if allowed.admits(fmpq(start + side * step))), start)
