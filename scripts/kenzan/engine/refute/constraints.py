"""Whether a model meets the givens."""

from collections.abc import Iterator
from itertools import islice

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import INTEGERS, Node, apply, joined, names, rel, var, within
from kenzan.engine.refute import totals
from kenzan.engine.refute.evaluate import Locals, constant
from kenzan.engine.refute.functions import POSITIVE_PARTS
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import SIGNS, Inconclusive, Value, entries, radius, sign, size
from kenzan.engine.refute.plan import unquantified

PROBES = [fmpq(*ratio) for step in (1, 3, 7, 13, 25, 60, 400) for ratio in ((step, 8), (-step, 8))] + [fmpq(0)]
DENSE_PROBES = [*PROBES, *(fmpq(step, 8) for step in range(-64, 65)), *(fmpq(2 * step) for step in range(-20, 21))]
MOST_INSTANCES = 4000


def instances(model: Model, given: Node) -> Iterator[tuple[Node, dict[str, Value]]]:
    """A universal given at every point of a finite domain, and at the other arguments that matter in this model."""
    statement, quantifiers = unquantified(given)
    for count, at in enumerate(_extended(model, {}, quantifiers)):
        if count > MOST_INSTANCES:
            raise Inconclusive
        yield statement, at


def _extended(model: Model, at: dict[str, Value], quantifiers: list[Node]) -> Iterator[dict[str, Value]]:
    if not quantifiers:
        yield at
        return
    for point in _points(model, quantifiers[0], at):
        yield from _extended(model, {**at, quantifiers[0].name: point}, quantifiers[1:])


def _points(model: Model, quantifier: Node, at: Locals) -> list[Value]:
    if totals.is_finite(quantifier.domain):
        return [point for point, _ in totals.points(model.evaluator, quantifier, at)]
    spoken = names(quantifier.body)
    labels = dict.fromkeys(label for name, args, _ in model.asked if name in spoken for label in args)
    used = [model.points[label] for label in labels if label in model.points]
    if quantifier.domain.op == Op.MATRICES:
        return _matrix_points(model, quantifier, [point for point in used if isinstance(point, arb_mat)])
    points = [point for point in used if not isinstance(point, arb_mat)]
    probes = [*map(fmpq, (1, 2, 3))]
    if quantifier.body.has(Op.ENTRY) or spoken & model.plan.recurrences.keys():
        probes = [*map(fmpq, range(1, 31))]
    if spoken & model.plan.smooth.keys():
        probes += DENSE_PROBES if model.evaluator.cautious and quantifier.body.op != Op.ALL else PROBES
    conditions = joined(Op.AND, [*within(var(quantifier.name), quantifier.domain), quantifier.condition])
    points += [probe for probe in probes if probe not in points]
    return [point for point in points if model.evaluator.holds(conditions, {**at, quantifier.name: point})]


def _matrix_points(model: Model, quantifier: Node, used: list[arb_mat]) -> list[arb_mat]:
    shape = model.sizes(quantifier.domain)
    points = [point for point in used if (point.nrows(), point.ncols()) == shape]
    if names(quantifier.body) & model.plan.smooth.keys():
        points += [model.palette.matrix(*shape, definite=False) for _ in PROBES]
    return points


def meets(model: Model, statement: Node, at: Locals) -> bool:
    if statement.op != Op.REL or statement.name != "=":
        return model.evaluator.holds(statement, at)
    left, right = (model.evaluator.value(side, at) for side in statement.args)
    if not all(arb(entry).is_finite() for entry in entries(left) + entries(right)):
        return bool(left == right)
    gap = left - right
    sharp = statement.has(Op.LIM) or radius(gap) <= 1000 * model.evaluator.tolerance * (1 + size(left))
    return bool(sharp and all(arb(entry).contains(0) for entry in entries(gap)))


def broken_given(model: Model) -> Node | None:
    """The first given that the model does not meet."""
    for (name, _, part), value in model.table.items():
        if not part and not _is_whole(value) and model.problem.declared(name).values == INTEGERS:
            return apply(Op.MEMBER, var(name), INTEGERS)
        if part in POSITIVE_PARTS and not value > 0:
            return rel(var(name), ">", 0)
    for given in model.problem.givens:
        if not _meets_given(model, given):
            return given
    # Solving, pressing and shrinking move values that were chosen inside their bounds.
    for (name, _, part), value in model.table.items():
        for bound in () if part else model.plan.plain_bounds.get(name, ()):
            if sign(value - constant(bound.limit.name)) not in SIGNS[bound.sign]:
                return bound.given
    return None


def _is_whole(value: Value) -> bool:
    return isinstance(value, fmpq) and value.q == 1


def _meets_given(model: Model, given: Node) -> bool:
    if given.op == Op.ALL and model.problem.claim.has(Op.EXPECT) and not _holds_for_every_draw(model, given):
        return False
    if given in model.plan.by_construction:
        return True
    # One instance shows that a built-in bound or total can be met at all.
    checked = islice(instances(model, given), 1 if given in model.plan.built_in else None)
    if not all(meets(model, *each) for each in checked):
        return False
    if model.evaluator.cautious and not _is_settled_by_table(model, given):
        raise Inconclusive
    return True


def _is_settled_by_table(model: Model, given: Node) -> bool:
    """A given such as `f(x) <= f(x + 1)` ties a table's values to others, which must not lead on to ever new ones."""
    statement, quantifiers = unquantified(given)
    endless = {each.name for each in quantifiers if not totals.is_finite(each.domain)}
    calls = [part for part in statement.parts if part.op == Op.CALL and not part.free.isdisjoint(endless)]
    tabled = [call for call in calls if call.name not in model.plan.smooth and call.name not in model.plan.recurrences]
    arguments = {arg for call in tabled for arg in call.args if not arg.free.isdisjoint(endless)}
    if len({call.name for call in tabled}) == len(tabled) or all(arg.op == Op.VAR for arg in arguments):
        return True
    known = len(model.table)
    holds = all(meets(model, *each) for each in instances(model, given))
    return holds and len(model.table) == known and arguments.issuperset(map(var, endless))


def _holds_for_every_draw(model: Model, given: Node) -> bool:
    """A given about a whole family reaches into expectations, so its law must put no mass where it fails."""
    statement, quantifiers = unquantified(given)
    draws = [part for part in statement.parts if part.op == Op.CALL and model.problem.declared(part.name).law]
    if len(draws) != 1 or statement.has(Op.EXPECT):
        return True
    law = model.problem.declared(draws[0].name).law
    assert law

    def drawn(node: Node) -> Node:
        return var("draw") if node == draws[0] else node.map(drawn)

    at = {quantifier.name: fmpq(1) for quantifier in quantifiers}
    if totals.is_finite(law.domain):
        support = [point for point, _ in totals.points(model.evaluator, law, {})]
    else:
        inside = joined(Op.AND, within(var(law.name), law.domain))
        support = [point for point in DENSE_PROBES if model.evaluator.holds(inside, {law.name: point})]
    return all(
        meets(model, drawn(statement), {**at, "draw": point}) or model.evaluator.value(law.body, {law.name: point}) == 0
        for point in support
    )
