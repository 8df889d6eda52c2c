"""A model gives every name a value, made up when it is first asked for.

An abstract set is a few weighted cells, a function on it a table. A function that is integrated or differentiated
is a smooth formula with made-up coefficients. Bounds and normalisations are built in, so that few models are wasted.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from flint import arb, arb_mat, fmpq

from kenzan.problem import Problem
from kenzan.refute.evaluate import Budget, Evaluator
from kenzan.refute.numbers import Inconclusive, Undefined, Value, dimension, divide, entries, identity, power
from kenzan.refute.palette import Palette, Range
from kenzan.tree import BINDERS, CONVERSE, INTEGERS, TRUE, Node, apply, infinite, names, var, within

Label = tuple[int, int] | str  # a fraction, which python-flint is slow to hash, or the digits of anything else
Key = tuple[str, tuple[Label, ...], str]  # a name, its tabled arguments, and which coefficient ("" for the value)
RATES = [fmpq(*rate) for rate in ((-1, 4), (-1, 4), (-1, 3), (-1, 1), (-2, 1), (1, 4), (1, 1), (-3, 4))]
LIMITS = [fmpq(value) for value in (0, 0, 0, 1, 2)]


@dataclass(frozen=True)
class Bound:
    """A given of the form `subject sign limit`, for all values of the subject's arguments."""

    subject: Node
    sign: str
    limit: Node
    given: Node


@dataclass
class Plan:
    """What a problem's givens and binders ask of each name."""

    bounds: dict[str, list[Bound]] = field(default_factory=dict)
    totals: dict[str, Bound] = field(default_factory=dict)  # here the subject is the sum or integral of the name
    smooth: dict[str, set[int]] = field(default_factory=dict)  # the arguments that vary continuously
    sequences: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    decaying: bool = False


def unquantified(given: Node) -> tuple[Node, list[Node]]:
    quantifiers = []
    while given.op == "all":
        quantifiers.append(given)
        given = given.body
    return given, quantifiers


@lru_cache(maxsize=8)
def plan_for(problem: Problem) -> Plan:
    plan = Plan()
    for given in problem.givens:
        statement, quantifiers = unquantified(given)
        letters = {var(quantifier.name) for quantifier in quantifiers}
        sides = (
            [(statement.args, statement.name), (statement.args[::-1], CONVERSE[statement.name])]
            if statement.op == "rel"
            else []
        )
        for (subject, limit), sign in sides:
            if subject.op in ("var", "call") and set(subject.args) <= letters and subject not in letters:
                plan.bounds.setdefault(subject.name, []).append(Bound(subject, sign, limit, given))
            elif sign == "=" and limit.op == "num" and limit.value and _is_total(subject, letters):
                plan.totals.setdefault(subject.body.name, Bound(subject, sign, limit, given))
    _plan_functions(
        plan, apply("and", problem.claim, *problem.givens, *(entry.law or TRUE for entry in problem.declarations))
    )
    return plan


def _is_total(node: Node, letters: set[Node]) -> bool:
    is_plain = node.op in ("sum", "int") and node.body.op == "call" and node.condition == TRUE
    return is_plain and set(node.body.args) <= letters | {var(node.name)}


def _plan_functions(plan: Plan, whole: Node) -> None:
    for node in whole.parts:
        if node.op == "call":
            plan.indices.update(arg.name for arg in node.args[: node.name.count("#")] if arg.op == "var")
        if node.op not in BINDERS or node.op == "all":
            continue
        plan.decaying |= node.op in ("int", "sum") and any(map(infinite, node.domain.args))
        for call in (part for part in node.body.parts if part.op == "call"):
            for position in (position for position, arg in enumerate(call.args) if node.name in arg.free):
                if node.op in ("lim", "order") and position < call.name.count("#"):
                    plan.sequences.add(call.name)
                elif node.domain.op != "set" and (node.domain.op != "range" or any(map(infinite, node.domain.args))):
                    plan.smooth.setdefault(call.name, set()).add(position)


def _label(argument: Value) -> Label:
    """What a function's table files an argument under."""
    if isinstance(argument, fmpq):
        return int(argument.p), int(argument.q)
    return ", ".join(arb(entry).str(40, radius=False) for entry in entries(argument))


@lru_cache(maxsize=256)
def _membership(domain: Node) -> list[Node]:
    return within(var(""), domain)


class Model:
    def __init__(self, problem: Problem, palette: Palette, budget: Budget, fixed: dict[Key, Value]) -> None:
        self.problem, self.palette, self.plan = problem, palette, plan_for(problem)
        self.table = dict(fixed)
        self.sets: dict[str, list[tuple[Value, Value]]] = {}
        self.asked: dict[Key, None] = {}
        self.formulas: dict[str, str] = {}  # for showing the smooth functions
        self.evaluator = Evaluator(self, budget)
        self._totals: dict[tuple[Label, ...], Value] = {}
        self._choosing: set[str] = set()
        self._unscaled: set[str] = set()

    def forget(self) -> None:
        """Drop what was computed from the table, after a change to it or to the precision."""
        self.evaluator.memo.clear()
        self._totals.clear()

    def cells(self, name: str) -> list[tuple[Value, Value]]:
        if name not in self.sets:
            rng, style = self.palette.rng, self.palette.style
            count = rng.choice({"small": (1, 2, 2, 2), "generic": (2, 3), "wide": (1, 2, 3, 4)}.get(style, (2,)))
            labels = range(1, count + 1) if style == "small" else sorted(rng.sample(range(-3, 5), count))
            plain = style == "small" and rng.random() < 0.7
            self.sets[name] = [(fmpq(label), fmpq(1) if plain else self.palette.real(Range(0))) for label in labels]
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

    def _scale(self, name: str, args: tuple[Value, ...]) -> Value:
        total = self.plan.totals[name]
        others = {
            letter.name: arg
            for letter, arg in zip(total.subject.body.args, args, strict=False)
            if letter.name != total.subject.name
        }
        key = (name, *map(_label, others.values()))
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
            return self._tabled((name, tuple(map(_label, args)), ""), args)
        key = tuple(_label(arg) for position, arg in enumerate(args) if position not in varying)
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
        if values.op == "set":
            return self.palette.rng.choice(self.cells(values.name))[0]
        if values.op == "matrices":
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
        reach = 2 if self.palette.style == "small" else 5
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
        if self.problem.declared(name).values.op != "interval":
            raise Inconclusive
        a, b, c, d = (self._coefficient((name, key, letter), Range(-4, 4)) for letter in "abcd")
        if any(isinstance(x, arb_mat) for x in xs):
            raise Inconclusive
        t = sum((position + 1) * x for position, x in enumerate(xs))
        shape, text = a + b * t + c * t * xs[0] + d * arb(t).atan(), r"({a}) + ({b}) t + ({c}) t x + ({d}) \arctan t"
        damping, damped = arb(1), ""
        if self.plan.decaying:
            damping, damped = arb(-sum(x * x for x in xs)).exp(), " e^{{-|x|^2}}"
        if allowed.low is None and allowed.high is None:
            value, text = shape * damping, f"({text}){damped}"
        else:
            height = self._coefficient((name, key, "height"), Range(0, 4))
            share, text = height * (1 + shape * shape) * damping, f"{{height}} (1 + ({text})^2){damped}"
            if allowed.low is not None and allowed.high is not None:
                value, text = allowed.low + (allowed.high - allowed.low) * share / (1 + share), ""
            else:
                value = allowed.low + share if allowed.high is None else allowed.high - share
                text = text if allowed.low == 0 and name not in self.plan.totals else ""
        self.formulas[name] = text.replace(" t", " x") if len(xs) == 1 else ""
        return value
