"""How much a proof may compute. It is counted, not timed, so that no verdict depends on the machine or its load."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction

GLANCE, STEPS = 6_000, 40_000  # rewrites, products of terms and signs


class OutOfWork(Exception):
    """The proof has used up its steps."""


@dataclass
class Work:
    """Shared by all the contexts of one proof."""

    steps: int = STEPS
    points: list[dict[str, Fraction]] = field(default_factory=list)  # where z3 thinks that something may fail

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """What is done inside is given up after so many steps, and the proof goes on without it."""
        reserve = max(self.steps - steps, 0)
        self.steps -= reserve
        try:
            yield
        except OutOfWork:
            if not reserve:
                raise
        finally:
            self.steps += reserve

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWork
