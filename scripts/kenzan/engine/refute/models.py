"""A model gives every name a value, made up when it is first asked for.

An abstract set is a few weighted cells, a function on it a table. A function that is integrated or differentiated
is a smooth formula with made-up coefficients. Bounds and normalisations are built in, so that few models are wasted.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product

from flint import arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import INTEGERS, Node, names, var, within
from kenzan.engine.refute import functions
from kenzan.engine.refute.evaluate import Budget, Evaluator, Locals, constant
from kenzan.engine.refute.numbers import Inconclusive, Undefined, Value, dimension, divide, entries, identity, integer
from kenzan.engine.refute.palette import Palette, Range, Style
from kenzan.engine.refute.plan import Recurrence, plan_for, summand
from kenzan.engine.refute.rules import RULES
from kenzan.engine.refute.totals import points

Label = int | tuple[int, ...]  # where a number, or each entry of a matrix, lies on a fine grid
Key = tuple[str, tuple[Label, ...], str]  # a name, its tabled arguments, and which coefficient ("" for the value)
GRID = 2**100  # lines in a unit; a tabled function is constant between them, so log 1 and 0 give one value
MODEL_COST, CALL_COST = 150, 15
LONGEST_RECURRENCE = 300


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


def _between(limits: list[tuple[str, Value]]) -> Range:
    low = max((limit for sign, limit in limits if sign in (">", r"\ge")), default=None)
    high = min((limit for sign, limit in limits if sign in ("<", r"\le")), default=None)
    excluded = [limit for sign, limit in limits if sign in ("<", ">", r"\ne")]
    ends = [end for end in (low, high) if end is not None]
    return Range(low, high, tuple(end for end in ends if all(end != other for other in excluded)))


class Model:
    def __init__(self, problem: Problem, palette: Palette, budget: Budget, fixed: dict[Key, Value]) -> None:
        budget.spend(MODEL_COST)
        self.problem, self.palette, self.plan = problem, palette, plan_for(problem)
        self.table = dict(fixed)
        self.sets: dict[str, list[tuple[Value, Value]]] = {}
        self.asked: dict[Key, None] = {}
        self.points: dict[Label, Value] = {}  # the argument that each label was first given for
        self.formulas: dict[tuple[str, tuple[Label, ...]], functions.Formula] = {}
        self.degenerate = False  # an equation was met in a way that makes most claims true
        self.evaluator = Evaluator(self, budget, RULES)
        self._calls: dict[tuple[object, ...], Value] = {}
        self._totals: dict[tuple[str, ...], Value] = {}
        self._members: dict[Recurrence, dict[int, Value]] = {}
        self._ranges: dict[str, Range] = {}  # of the smooth functions that numbers alone bound
        self._first_state = palette.rng.getstate() if palette.style == Style.ALIKE else ()
        self._choosing: set[str] = set()
        self._unscaled: set[str] = set()

    def forget(self) -> None:
        """Drop what was computed from the table, after a change to it or to the precision."""
        self.evaluator.memo.clear()
        self._calls.clear()
        self._totals.clear()
        self._members.clear()
        self.formulas.clear()

    def put(self, values: dict[Key, Value]) -> None:
        self.table.update(values)
        self.forget()

    def changed(self, values: dict[Key, Value], budget: Budget) -> "Model":
        """Another model, the same but for these values."""
        other = Model(self.problem, self.palette, budget, self.table | values)
        other.sets, other.points = dict(self.sets), dict(self.points)
        other.evaluator.tolerance = self.evaluator.tolerance
        return other

    def cells(self, name: str) -> list[tuple[Value, Value]]:
        if name not in self.sets:
            bounds = self.plan.cell_bounds.get(name, ())
            allowed = _between([(bound.sign, self.evaluator.value(bound.limit, {})) for bound in bounds])
            listed = [self.evaluator.value(value, {}) for value in self.plan.cell_values.get(name, ())]
            self.sets[name] = self.palette.cells(allowed, listed)
        return self.sets[name]

    def value(self, name: str, args: tuple[Value, ...]) -> Value:
        if not args:
            return self._tabled((name, (), ""))
        # Whole numbers are far quicker to hash than a fraction.
        key = (name, *[(arg.p, arg.q) if isinstance(arg, fmpq) else None for arg in args])
        if None in key or name in self._unscaled:
            return self._call(name, args)
        if (value := self._calls.get(key)) is None:
            value = self._calls[key] = self._call(name, args)
        return value

    def _call(self, name: str, args: tuple[Value, ...]) -> Value:
        self.evaluator.budget.spend(CALL_COST)
        for arg, domain in zip(args, self.problem.declared(name).domain, strict=False):
            for condition in _membership(domain):
                if not self.evaluator.holds(condition, {"": arg}):
                    raise Undefined
        if name in self.plan.one_hot:
            return self._one_hot(name, args)
        raw = self._raw(name, args)
        return raw if name not in self.plan.totals or name in self._unscaled else raw * self._scale(name, args)

    def _label(self, argument: Value) -> Label:
        is_matrix = isinstance(argument, arb_mat)
        label = tuple(map(_on_the_grid, argument.entries())) if is_matrix else _on_the_grid(argument)
        self.points.setdefault(label, argument)
        return label

    def _scale(self, name: str, args: tuple[Value, ...]) -> Value:
        total = self.plan.totals[name]
        call, summed = summand(total.subject)
        others = {letter.name: arg for letter, arg in zip(call.args, args, strict=False) if letter not in summed}
        if not self.evaluator.holds(total.guard, others):
            return fmpq(1)
        key = (name, *map(str, others.values()))
        if key not in self._totals:
            self._unscaled.add(name)
            try:
                exact = Evaluator(self, self.evaluator.budget, RULES, self.evaluator.tolerance)
                self._totals[key] = divide(fmpq(total.limit.name), exact.value(total.subject, others))
            except Undefined:
                raise Inconclusive from None
            finally:
                self._unscaled.remove(name)
        return self._totals[key]

    def _one_hot(self, name: str, args: tuple[Value, ...]) -> Value:
        total = self.plan.one_hot[name].subject
        at = {letter.name: arg for letter, arg in zip(total.body.args, args, strict=True)}
        index = at.pop(total.name)
        places = [place for place, _ in points(self.evaluator, total, at)]
        if not places:
            raise Inconclusive
        turn = self._coefficient((name, tuple(map(self._label, at.values())), "hot"), [*map(fmpq, range(12))])
        key = name, tuple(map(self._label, args)), ""
        self.table[key] = fmpq(int(index == places[int(turn.floor()) % len(places)]))  # for showing
        return self._tabled(key)

    def _raw(self, name: str, args: tuple[Value, ...]) -> Value:
        for step in self.plan.recurrences.get(name, ()):
            if self.evaluator.holds(step.guard, {step.given.name: args[0] - step.offset}):
                return self._recurring(step, integer(args[0]) - step.offset)
        if name in self.plan.sequences and len(args) == 1:
            if not args[0] > 0:
                raise Inconclusive
            return self._formula(name, (), 1, Range())(args, Range())
        if not (varying := self.plan.smooth.get(name)):
            return self._tabled((name, tuple(map(self._label, args)), ""), args)
        key = tuple(self._label(arg) for position, arg in enumerate(args) if position not in varying)
        return self._smooth(name, key, [args[position] for position in sorted(varying)], self._range(name, args))

    def _recurring(self, step: Recurrence, count: int) -> Value:
        """Computed upwards, so that the recursion stays shallow."""
        if abs(count) > LONGEST_RECURRENCE:
            raise Inconclusive
        members, first = self._members.setdefault(step, {}), count
        while first - 1 not in members and self.evaluator.holds(step.guard, {step.given.name: fmpq(first - 1)}):
            first -= 1
        for each in range(first, count + 1):
            if each not in members:
                members[each] = self.evaluator.value(step.value, {step.given.name: fmpq(each)})
        return members[count]

    def key_of(self, node: Node, at: Locals) -> Key | None:
        """Where the table would hold the value of a bare name or call."""
        if node.op not in (Op.VAR, Op.CALL) or node.name in at or node.name in self.plan.totals:
            return None
        return node.name, tuple(self._label(self.evaluator.value(arg, at)) for arg in node.args), ""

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

    def _coefficient(self, key: Key, choices: functions.Choices) -> Value:
        self.asked[key] = None
        if key not in self.table:
            palette = self.palette
            self.table[key] = palette.real(choices) if isinstance(choices, Range) else palette.rng.choice(choices)
        return self.table[key]

    def _choose(self, name: str, args: tuple[Value, ...]) -> Value:
        values = self.problem.declared(name).values
        if self.palette.style == Style.ALIKE:
            self.palette.rng.setstate(self._first_state)
        if values.op == Op.SET:
            return self.palette.rng.choice(self.cells(values.name))[0]
        if values.op == Op.MATRICES:
            return self._matrix(name, values)
        limits = list(self._limits(name, args))
        for sign, limit in limits:
            if sign == "=":
                return limit
        allowed = _between(limits)
        sizes = range(1, 7) if self.palette.style == Style.WIDE else (1, 2, 2, 2, 3)
        if name in self.plan.sizes and allowed.admits(size := fmpq(self.palette.rng.choice(sizes))):
            return size
        if values == INTEGERS or (name in self.plan.indices and self.palette.style != Style.WIDE):
            return self.palette.whole(allowed if values == INTEGERS or allowed != Range() else Range(0))
        return self.palette.real(allowed)

    def _matrix(self, name: str, kind: Node) -> arb_mat:
        rows, columns = self.sizes(kind)
        if name not in self.plan.entry_bounds or kind.name == "definite":
            return self.palette.matrix(rows, columns, definite=kind.name == "definite")
        places = product(range(1, rows + 1), range(1, columns + 1))
        return arb_mat(rows, columns, [self.palette.real(self._entry_range(name, place)) for place in places])

    def _entry_range(self, name: str, place: tuple[int, int]) -> Range:
        limits = []
        for bound in self.plan.entry_bounds[name]:
            indices = bound.subject.args[1:]
            pairs = list(zip(indices, map(fmpq, place), strict=True))
            at = {index.name: number for index, number in pairs if index.op == Op.VAR}
            is_meant = all(self.evaluator.value(index, at) == number for index, number in pairs)
            if is_meant and (bound.subject.body.args or self.evaluator.holds(bound.guard, at)):
                limits.append((bound.sign, constant(bound.limit.name)))
        return _between(limits)

    def sizes(self, kind: Node) -> tuple[int, int]:
        rows, columns = (dimension(self.evaluator.value(side, {})) for side in kind.args)
        self.evaluator.budget.spend(rows * columns * (rows + columns))
        return rows, columns

    def _limits(self, name: str, args: tuple[Value, ...]) -> Iterator[tuple[str, Value]]:
        for bound in self.plan.bounds.get(name, ()):
            if names(bound.limit).isdisjoint(self._choosing | {name}):
                with suppress(Inconclusive):
                    at = {letter.name: arg for letter, arg in zip(bound.subject.args, args, strict=False)}
                    # A formula keeps to its bounds everywhere, or it would jump.
                    if name in self.plan.smooth or self.evaluator.holds(bound.guard, at):
                        yield bound.sign, self.evaluator.value(bound.limit, at)

    def _range(self, name: str, args: tuple[Value, ...]) -> Range:
        if name in self._ranges:
            return self._ranges[name]
        found = _between(list(self._limits(name, args)))
        if all(bound.limit.op == Op.NUM for bound in self.plan.bounds.get(name, ())):
            self._ranges[name] = found
        return found

    def _formula(self, name: str, key: tuple[Label, ...], count: int, allowed: Range) -> functions.Formula:
        """The smooth function of `count` numbers that the name stands for, at these of its other arguments."""
        if (name, key) not in self.formulas:

            def coefficient(part: str, choices: functions.Choices) -> Value:
                return self._coefficient((name, key, part), choices)

            maker = functions.Maker(coefficient, self.palette.style)
            if name in self.plan.sequences and count == 1 and not key:
                body = maker.sequence()
            else:
                body = maker.smooth(count, allowed, decaying=self.plan.decaying, level=name in self.plan.levelling)
            self.formulas[name, key] = functions.Formula(body, maker.inexact, self.evaluator)
        return self.formulas[name, key]

    def _smooth(self, name: str, key: tuple[Label, ...], args: list[Value], allowed: Range) -> Value:
        values, xs = self.problem.declared(name).values, [entry for arg in args for entry in entries(arg)]
        if values.op == Op.INTERVAL:
            return self._formula(name, key, len(xs), allowed)(xs, allowed)
        if values.op != Op.MATRICES:
            raise Inconclusive
        rows, columns = self.sizes(values)
        places = range(rows * columns)
        found = [self._formula(name, (*key, place), len(xs), Range())(xs, Range()) for place in places]
        matrix = arb_mat(rows, columns, found)
        return matrix * matrix.transpose() + identity(fmpq(rows)) if values.name == "definite" else matrix
