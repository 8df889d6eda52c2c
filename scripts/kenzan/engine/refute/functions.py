"""Made-up formulas for the undefined functions that are integrated, differentiated or followed to a limit.

They are trees, so the formula that a counterexample shows is the one that was evaluated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from flint import fmpq

from kenzan.core.op import Op
from kenzan.core.tree import ONE, ZERO, Node, apply, joined, num, var
from kenzan.engine.refute.evaluate import Evaluator
from kenzan.engine.refute.numbers import Value
from kenzan.engine.refute.palette import READABLE, Range, Style

Choices = Sequence[fmpq] | Range


def _among(text: str) -> list[fmpq]:
    return [*map(fmpq, text.split())]


RATES = _among("-1/4 -1/4 -1/3 -1 -2 1/4 1 -3/4")
LIMITS, SCALES = _among("0 0 0 1 2"), _among("1 1 1/2 2 -1")
DECAYS = _among("1 1 64 1/64")  # a density may be higher than 1, or very flat
LEVELS, SPARSE = _among("0 1"), _among("0 0 0 1 1 -1")
POSITIVE_PARTS = ("height", "decay")  # the formula keeps to its range, and decays, only while these are positive
MODERATE = Range(-4, 4)


def letters(count: int) -> list[str]:
    return ["x"] if count == 1 else [f"x_{{{place}}}" for place in range(1, count + 1)]


class Formula:
    """In `letters`. If the function's range has an end, the body is positive and is mapped onto that range."""

    def __init__(self, body: Node, inexact: dict[str, Value], evaluator: Evaluator) -> None:
        self.body, self.inexact, self.evaluator = body, inexact, evaluator
        self.count, self.allowed = 1, Range()  # as last asked for
        self._of_one = evaluator.function(body, "x", inexact)

    def __call__(self, xs: Sequence[Value], allowed: Range) -> Value:
        self.count, self.allowed = len(xs), allowed
        if len(xs) == 1:
            value = self._of_one(xs[0])
        else:
            value = self.evaluator.value(self.body, self.inexact | dict(zip(letters(len(xs)), xs, strict=True)))
        return allowed.point(value) if allowed.has_end else value


@dataclass
class Maker:
    coefficient: Callable[[str, Choices], Value]
    style: Style
    inexact: dict[str, Value] = field(default_factory=dict)  # coefficients that an equation has made irrational

    def sequence(self) -> Node:
        decay = var("x") ** self._number("rate", RATES)
        return _sum(self._number("limit", LIMITS), _times(self._number("scale", SCALES), decay))

    def smooth(self, count: int, allowed: Range, *, decaying: bool, level: bool) -> Node:
        xs = [*map(var, letters(count))]
        body = self._polynomial(xs) if self.style in READABLE else self._curve(xs)
        if allowed.has_end:
            square = ZERO if body == ZERO else body**2
            body = _times(self._number("height", Range(0, 4)), _sum(ONE, square))
        if decaying:
            rate = self._number("decay", DECAYS[:1] if self.style in (Style.GENERIC, Style.TINY) else DECAYS)
            body = _times(body, apply(Op.EXP, -_times(rate, _sum(*(x**2 for x in xs)))))
        if level:  # it tends to different values at the two ends
            step = ONE + ONE / (ONE + apply(Op.EXP, -xs[0]))
            body = _sum(body, _times(self._number("level", LEVELS), step))
        return body

    def _polynomial(self, xs: list[Node]) -> Node:
        """With few terms, so that a reader can integrate it."""
        powers = [x**degree for x in xs for degree in (2, 3, 4)[: 3 if len(xs) == 1 else 1]]
        crossed = [x * y for at, x in enumerate(xs) for y in xs[:at]]
        terms = enumerate([ONE, *xs, *powers, *crossed])
        return _sum(*(_times(self._number(f"term {place}", SPARSE), term) for place, term in terms))

    def _curve(self, xs: list[Node]) -> Node:
        """No polynomial, neither even nor odd about any fixed point, and no function of one linear form."""
        first, second, third, fourth = (self._linear(part, xs) for part in "abcd")
        return _sum(first, _times(second, third), _times(self._number("bend", MODERATE), apply(Op.ATAN, fourth)))

    def _linear(self, part: str, xs: list[Node]) -> Node:
        # The arctangent's slope is kept low, or its poles would come near enough to slow the quadrature.
        reach = Range(-1, 1) if part == "d" else MODERATE
        return _sum(*(_times(self._number(f"{part} {place}", reach), x) for place, x in enumerate([ONE, *xs])))

    def _number(self, part: str, choices: Choices) -> Node:
        value = self.coefficient(part, choices)
        if isinstance(value, fmpq):
            return num(Fraction(int(value.p), int(value.q)))
        self.inexact[part] = value
        return var(part)


def _sum(*terms: Node) -> Node:
    return joined(Op.ADD, (term for term in terms if term != ZERO))


def _times(*factors: Node) -> Node:
    return ZERO if ZERO in factors else joined(Op.MUL, (factor for factor in factors if factor != ONE))
