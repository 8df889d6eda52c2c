"""Make a model meet the givens that are not built into it, and check that it meets them all."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import INTEGERS, Node, names, var, within
from kenzan.engine.refute import solving
from kenzan.engine.refute.evaluate import Locals
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import Inconclusive, Value, entries, radius, size
from kenzan.engine.refute.plan import unquantified

PROBES = [fmpq(*ratio) for step in (1, 3, 7, 13, 25, 60, 400) for ratio in ((step, 8), (-step, 8))] + [fmpq(0)]
MOST_INSTANCES = 400
MOST_DRAWS = 40


def instances(model: Model, given: Node) -> Iterator[tuple[Node, Locals]]:
    """A universal given at every cell of a set, and at the real arguments that matter in this model."""
    statement, quantifiers = unquantified(given)
    spoken = names(statement)

    def extend(at: Locals, rest: list[Node]) -> Iterator[Locals]:
        if not rest:
            yield at
            return
        quantifier = rest[0]
        if quantifier.domain.op == Op.SET:
            points = [cell for cell, _ in model.cells(quantifier.domain.name)]
        else:
            labels = (label for name, args, _ in model.asked if name in spoken for label in args)
            used = [model.points[label] for label in dict.fromkeys(labels) if isinstance(label, int)]
            probes = [*map(fmpq, (1, 2, 3)), *(PROBES if spoken & model.plan.smooth.keys() else ())]
            points = [*used, *(probe for probe in probes if probe not in used)]
        conditions = [*within(var(quantifier.name), quantifier.domain), quantifier.condition]
        for point in points:
            here = {**at, quantifier.name: point}
            if all(model.evaluator.holds(condition, here) for condition in conditions):
                yield from extend(here, rest[1:])

    return ((statement, at) for at in islice(extend({}, quantifiers), MOST_INSTANCES))


def _is_built_in(model: Model, given: Node) -> bool:
    plan = model.plan
    if any(total.given == given for total in plan.totals.values()):
        return True
    return any(
        bound.given == given and bound.limit.op == Op.NUM and bound.sign not in ("=", r"\ne")
        for name in names(given) & plan.smooth.keys() - plan.totals.keys()
        for bound in plan.bounds.get(name, ())
        if all(other.limit.op == Op.NUM for other in plan.bounds[name])
    )


def _meets(model: Model, statement: Node, at: Locals) -> bool:
    if statement.op != Op.REL or statement.name != "=":
        return model.evaluator.holds(statement, at)
    left, right = (model.evaluator.value(side, at) for side in statement.args)
    if not all(arb(entry).is_finite() for entry in entries(left) + entries(right)):
        return bool(left == right)
    gap = left - right
    sharp = statement.has(Op.LIM) or radius(gap) <= 1000 * model.evaluator.tolerance * (1 + size(left))
    return bool(sharp and all(arb(entry).contains(0) for entry in entries(gap)))


def satisfied(model: Model) -> bool:
    for (name, _, part), value in model.table.items():
        kind = model.problem.declared(name).values
        if not part and kind == INTEGERS and not (isinstance(value, fmpq) and value.q == 1):
            return False
    for name, total in model.plan.totals.items():
        if name not in model.plan.smooth and not all(_meets(model, *each) for each in instances(model, total.given)):
            return False
    givens = [given for given in model.problem.givens if not _is_built_in(model, given)]
    return all(_meets(model, statement, at) for given in givens for statement, at in instances(model, given))


def enforce(model: Model) -> None:
    """Solve each equation among the givens by moving some of the values that it reads."""
    rng, used = model.palette.rng, set[Key]()
    limits = [given for given in model.problem.givens if given.has(Op.LIM)]
    _pick_sequences(model, limits)
    for given in (given for given in model.problem.givens if given not in limits and not _is_built_in(model, given)):
        kind = unquantified(given)[0]
        for statement, at in list(instances(model, given)) if kind.op == Op.OR or kind.name == "=" else ():
            while statement.op == Op.OR and statement.args:
                statement = rng.choice(statement.args)
            if statement.op != Op.REL or statement.name != "=":
                continue
            model.forget()
            before, model.asked = model.asked, {}
            met = _meets(model, statement, at)
            read, model.asked = list(model.asked), before | model.asked
            if not met:
                _solve(model, statement, at, read, used)
            used.update(read)


def _pick_sequences(model: Model, limits: list[Node]) -> None:
    """Sequences come from a short list of powers of n, so they are drawn again until their limits are right."""
    for _ in range(MOST_DRAWS if limits else 0):
        with suppress(Inconclusive):
            if all(_meets(model, *each) for given in limits for each in instances(model, given)):
                return
        model.table = {key: value for key, value in model.table.items() if key[0] not in model.plan.sequences}
        model.forget()


def _solve(model: Model, equation: Node, at: Locals, read: list[Key], used: set[Key]) -> None:
    rng = model.palette.rng
    movable = [key for key in read if model.problem.declared(key[0]).values.op != Op.SET]
    movable = [key for key in movable if model.problem.declared(key[0]).values.op != Op.RANGE] or movable
    if not movable:
        raise Inconclusive
    chosen = rng.choice([key for key in movable if key not in used] or movable)
    if isinstance(model.table[chosen], arb_mat):
        _solve_for_matrix(model, equation, at, chosen)
        return
    move = rng.choice(("one", "scale", "shift"))
    start = {key: model.table[key] for key in movable if key == chosen or (move != "one" and key[0] == chosen[0])}

    def gap(t: Value) -> Value:
        model.table.update({key: value * (1 + t) if move == "scale" else value + t for key, value in start.items()})
        model.forget()
        return entries(model.evaluator.value(equation.args[0] - equation.args[1], at))[0]

    gap(solving.root(gap))


def _solve_for_matrix(model: Model, equation: Node, at: Locals, key: Key) -> None:
    def gap(matrix: Value) -> Value:
        model.table[key] = matrix
        model.forget()
        return model.evaluator.value(equation.args[0], at) - model.evaluator.value(equation.args[1], at)

    definite = model.problem.declared(key[0]).values.name == "definite"
    for candidate in solving.matrices(gap, model.table[key], model.palette.rng, definite=definite):
        with suppress(Inconclusive):
            gap(candidate)
            if _meets(model, equation, at):
                model.degenerate |= solving.is_scalar(candidate)
                return
