"""A model gives every name a value, made up when it is first asked for.

An abstract set is a few weighted cells, a function on it a table. A function that is integrated or differentiated
is a smooth formula with made-up coefficients. Bounds and normalisations are built in, so that few models are wasted.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import INTEGERS, Node, names, var, within
from kenzan.engine.refute.evaluate import Budget, Evaluator
from kenzan.engine.refute.numbers import Inconclusive, Undefined, Value, dimension, divide, identity, multiply, power
from kenzan.engine.refute.palette import Palette, Range
from kenzan.engine.refute.plan import plan_for

Label = int | tuple[int, ...]  # where a number, or each entry of a matrix, lies on a fine grid
Key = tuple[str, tuple[Label, ...], str]  # a name, its tabled arguments, and which coefficient ("" for the value)
RATES = [fmpq(*rate) for rate in ((-1, 4), (-1, 4), (-1, 3), (-1, 1), (-2, 1), (1, 4), (1, 1), (-3, 4))]
DECAYS = [fmpq(1), fmpq(1), fmpq(64), fmpq(1, 64)]  # a density may be higher than 1, or very flat
LEVELS = [fmpq(value) for value in (0, 0, 1)]
GRID = 2**100  # lines in a unit; a tabled function is constant between them, so log 1 and 0 give one value
LIMITS = [fmpq(value) for value in (0, 0, 0, 1, 2)]


def _on_the_grid(number: Value) -> int:
    """The offset keeps simple numbers away from the grid's lines."""
    if isinstance(number, fmpq):
        return (3 * GRID * int(number.p) + int(number.q)) // (3 * int(number.q))
    cell = (number * GRID + fmpq(1, 3)).floor().unique_fmpz() if abs(number) < GRID else None
    if cell is None:
        raise Inconclusive
    return int(cell)


@lru_cache(maxsize=256)
def _membership(domain: Node) -> list[Node]:
    return within(var(""), domain)


class Model:
    def __init__(self, problem: Problem, palette: Palette, budget: Budget, fixed: dict[Key, Value]) -> None:
        self.problem, self.palette, self.plan = problem, palette, plan_for(problem)
        self.table = dict(fixed)
        self.sets: dict[str, list[tuple[Value, Value]]] = {}
        self.asked: dict[Key, None] = {}
        self.points: dict[Label, Value] = {}  # the argument that each label was first given for
        self.formulas: dict[str, str] = {}  # for showing the smooth functions
        self.degenerate = False  # an equation was met in a way that makes most claims true
        self.evaluator = Evaluator(self, budget)
        self._totals: dict[tuple[str, ...], Value] = {}
        self._first_state = palette.rng.getstate() if palette.style == "alike" else ()
        self._choosing: set[str] = set()
        self._unscaled: set[str] = set()

    def forget(self) -> None:
        """Drop what was computed from the table, after a change to it or to the precision."""
        self.evaluator.memo.clear()
        self._totals.clear()

    def cells(self, name: str) -> list[tuple[Value, Value]]:
        if name not in self.sets:
            self.sets[name] = self.palette.cells()
        return self.sets[name]

    def value(self, name: str, args: tuple[Value, ...]) -> Value:
        if not args:
            return self._tabled((name, (), ""))
        for arg, domain in zip(args, self.problem.declared(name).domain, strict=False):
            for condition in _membership(domain):
                if not self.evaluator.holds(condition, {"": arg}):
                    raise Undefined
        raw = self._raw(name, args)
        return raw if name not in self.plan.totals or name in self._unscaled else raw * self._scale(name, args)

    def _label(self, argument: Value) -> Label:
        is_matrix = isinstance(argument, arb_mat)
        label = tuple(map(_on_the_grid, argument.entries())) if is_matrix else _on_the_grid(argument)
        self.points.setdefault(label, argument)
        return label

    def _scale(self, name: str, args: tuple[Value, ...]) -> Value:
        total = self.plan.totals[name]
        others = {
            letter.name: arg
            for letter, arg in zip(total.subject.body.args, args, strict=False)
            if letter.name != total.subject.name
        }
        key = (name, *map(str, others.values()))
        if key not in self._totals:
            self._unscaled.add(name)
            try:
                exact = Evaluator(self, self.evaluator.budget, self.evaluator.tolerance)
                self._totals[key] = divide(fmpq(total.limit.name), exact.value(total.subject, others))
            except Undefined:
                raise Inconclusive from None
            finally:
                self._unscaled.remove(name)
        return self._totals[key]

    def _raw(self, name: str, args: tuple[Value, ...]) -> Value:
        if name in self.plan.sequences and len(args) == 1:
            return self._sequence(name, args[0])
        if not (varying := self.plan.smooth.get(name)):
            return self._tabled((name, tuple(map(self._label, args)), ""), args)
        key = tuple(self._label(arg) for position, arg in enumerate(args) if position not in varying)
        return self._smooth(name, key, [args[position] for position in sorted(varying)], self._range(name, args))

    def _tabled(self, key: Key, args: tuple[Value, ...] = ()) -> Value:
        self.asked[key] = None
        if key not in self.table:
            if key[0] in self._choosing:
                raise Inconclusive
            self._choosing.add(key[0])
            try:
                self.table[key] = self._choose(key[0], args)
            finally:
                self._choosing.remove(key[0])
        return self.table[key]

    def _coefficient(self, key: Key, choices: list[fmpq] | Range) -> Value:
        self.asked[key] = None
        if key not in self.table:
            self.table[key] = (
                self.palette.real(choices) if isinstance(choices, Range) else self.palette.rng.choice(choices)
            )
        return self.table[key]

    def _choose(self, name: str, args: tuple[Value, ...]) -> Value:
        values = self.problem.declared(name).values
        if self.palette.style == "alike":
            self.palette.rng.setstate(self._first_state)
        if values.op == Op.SET:
            return self.palette.rng.choice(self.cells(values.name))[0]
        if values.op == Op.MATRICES:
            return self._matrix(values)
        for sign, limit in self._limits(name, args):
            if sign == "=":
                return limit
        allowed = self._range(name, args)
        if values == INTEGERS or (name in self.plan.indices and self.palette.style != "wide"):
            return self.palette.whole(allowed if values == INTEGERS or allowed != Range() else Range(0))
        return self.palette.real(allowed)

    def _matrix(self, kind: Node) -> arb_mat:
        rows, columns = (dimension(self.evaluator.value(side, {})) for side in kind.args)
        reach = self.palette.rng.choice((0, 2)) if self.palette.style == "alike" else 5
        reach = 2 if self.palette.style == "small" else reach
        matrix = arb_mat(rows, columns, [self.palette.rng.randint(-reach, reach) for _ in range(rows * columns)])
        if kind.name == "definite" and self.palette.style == "wide" and self.palette.rng.random() < 0.5:
            column = arb_mat(rows, 1, matrix.entries()[:rows])  # nearly singular, as at the edge of the cone
            matrix = column * column.transpose() + identity(fmpq(rows)) / 64
        elif kind.name == "definite":
            matrix = matrix * matrix.transpose() + identity(fmpq(rows))
        return matrix if self.palette.style == "small" else matrix * 2.0 ** self.palette.rng.choice((0, 0, -1, -4))

    def _limits(self, name: str, args: tuple[Value, ...]) -> Iterator[tuple[str, Value]]:
        for bound in self.plan.bounds.get(name, ()):
            if names(bound.limit).isdisjoint(self._choosing | {name}):
                with suppress(Inconclusive):
                    at = {letter.name: arg for letter, arg in zip(bound.subject.args, args, strict=False)}
                    yield bound.sign, self.evaluator.value(bound.limit, at)

    def _range(self, name: str, args: tuple[Value, ...]) -> Range:
        if name not in self.plan.bounds:
            return Range()
        limits = list(self._limits(name, args))
        lows, highs = ([limit for sign, limit in limits if sign in signs] for signs in ((">", r"\ge"), ("<", r"\le")))
        low, high = max(lows, default=None), min(highs, default=None)
        strict = [limit for sign, limit in limits if sign in ("<", ">", r"\ne")]
        return Range(
            low, high, tuple(end for end in (low, high) if end is not None and all(end != other for other in strict))
        )

    def _sequence(self, name: str, index: Value) -> Value:
        self.formulas[name] = "{limit} + ({scale}) n^{{{rate}}}"
        limit, rate = self._coefficient((name, (), "limit"), LIMITS), self._coefficient((name, (), "rate"), RATES)
        scale = self._coefficient((name, (), "scale"), [fmpq(1), fmpq(1), fmpq(1, 2), fmpq(2), fmpq(-1)])
        if not index > 0:
            raise Inconclusive
        return limit + scale * power(index, rate)

    def _smooth(self, name: str, key: tuple[Label, ...], xs: list[Value], allowed: Range) -> Value:
        if self.problem.declared(name).values.op != Op.INTERVAL or any(isinstance(x, arb_mat) for x in xs):
            raise Inconclusive
        a, b, c, d = (self._coefficient((name, key, letter), Range(-4, 4)) for letter in "abcd")
        t = xs[0] if len(xs) == 1 else sum(place * x for place, x in enumerate(xs, 1)) + multiply(*xs)
        value, text = a + b * t + c * t * xs[0] + d * arb(t).atan(), r"({a}) + ({b}) x + ({c}) x^2 + ({d}) \arctan x"
        if allowed.has_end:
            height = self._coefficient((name, key, "height"), Range(0, 4))
            value, text = height * (1 + value * value), f"{{height}} (1 + ({text})^2)"
        if self.plan.decaying:
            rate = self._coefficient((name, key, "rate"), DECAYS[: 1 if self.palette.style == "generic" else None])
            value, text = value * arb(-rate * sum(x * x for x in xs)).exp(), f"({text}) e^{{{{-({{rate}}) x^2}}}}"
        if name in self.plan.levelling and (level := self._coefficient((name, key, "level"), LEVELS)):
            value, text = value + level * (2 + arb(t).tanh()), text + r" + {level} (2 + \tanh x)"
        plain = not allowed.has_end or (allowed.low == 0 and allowed.high is None and name not in self.plan.totals)
        self.formulas[name] = text if plain and len(xs) == 1 else ""
        return allowed.point(value) if allowed.has_end else value
