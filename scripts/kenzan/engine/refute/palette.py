"""Which numbers to try."""

from dataclasses import dataclass
from random import Random

from flint import arb, fmpq

from kenzan.engine.refute.numbers import Inconclusive, Value

SMALL = [fmpq(*ratio) for ratio in ((1, 1), (2, 1), (1, 2), (3, 1), (1, 1), (2, 1), (-1, 1), (0, 1), (-2, 1), (1, 4))]
SET_SIZES = {"small": (1, 2, 2, 2), "generic": (2, 3), "wide": (1, 2, 3, 4), "crowded": (8, 30, 120)}
WHOLE_STEPS = {
    "small": (0, 1, 1, 1, 2),
    "generic": (1, 2, 2, 3),
    "wide": (0, 0, 1, 3, 4, 5, 6, 8, 11, 17, 40, 100),
    "extreme": (2, 60, 250, 1000, 10**4, 10**6, 10**12),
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
    """`small` makes readable counterexamples, `generic` avoids coincidences, `wide` and `extreme` go far out.

    `crowded` has large sets. In `alike` all values of one kind are equal, which is where most inequalities are tight.
    """

    style: str
    rng: Random
    literals: tuple[fmpq, ...] = ()  # the claim's own numbers, near which a false claim often fails

    def _real(self) -> fmpq:
        rng = self.rng
        if self.style == "small":
            return rng.choice(SMALL)
        value = fmpq(rng.randint(3, 26), rng.choice((7, 8, 11)))
        if self.style == "extreme" and rng.random() < 0.6:
            value *= fmpq(10) ** (rng.choice((7, 12, 30, 100, 600, 5000)) * rng.choice((1, 1, -1)))
        if self.style == "wide":
            if self.literals and rng.random() < 0.4:
                return (
                    rng.choice((1, 1, -1))
                    * rng.choice(self.literals)
                    * rng.choice((1, 1, 2, fmpq(1, 2), 1 + value / 64))
                )
            value *= fmpq(10) ** rng.choice((0, 0, 0, 1, 1, -1, -1, 2, -2, 4, -4))
        return value * rng.choice((1, 1, -1))

    def real(self, allowed: Range) -> Value:
        if allowed.edges and self.style != "generic" and self.rng.random() < 0.25:
            return self.rng.choice(allowed.edges)
        for _ in range(0 if self.style == "wide" and self.rng.random() < 0.5 else 6):
            if allowed.admits(value := self._real()):
                return value
        step = abs(self._real()) or fmpq(1)
        return allowed.point(step) if allowed.has_end else self._real()

    def cells(self) -> list[tuple[Value, Value]]:
        """The points of an abstract set, each with its measure."""
        count = self.rng.choice(SET_SIZES.get(self.style, (2,)))
        small = self.style == "small"
        labels = range(1, count + 1) if small else sorted(self.rng.sample(range(-3, max(5, count)), count))
        if small and self.rng.random() < 0.7:
            return [(fmpq(label), fmpq(1)) for label in labels]
        return [(fmpq(label), self.real(Range(0))) for label in labels]

    def whole(self, allowed: Range) -> fmpq:
        step = self.rng.choice(WHOLE_STEPS.get(self.style, WHOLE_STEPS["generic"]))
        low, high = (_nearest(end, allowed, side) for end, side in ((allowed.low, 1), (allowed.high, -1)))
        if self.style == "wide" and self.literals and self.rng.random() < 0.3:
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
