"""How each operation is evaluated that needs more than the values of its arguments."""

from flint import arb

from kenzan.core.op import Op
from kenzan.core.tree import EXTREMA, Node
from kenzan.engine.refute import analysis, extrema, numbers, totals, vectors
from kenzan.engine.refute.evaluate import Evaluator, Locals, Rule
from kenzan.engine.refute.numbers import Inconclusive, Undefined, Value


def _cases(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
        if evaluator.holds(condition, at):
            return evaluator.value(value, at)
    raise Undefined


def _integral(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    over = vectors.integral if node.domain.op == Op.MATRICES else totals.integral
    return over(evaluator, node, at)


def _limit(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    def f(x: Value) -> Value:  # unstaged, so that constants are computed at the limit's own precision
        try:
            return evaluator.value(node.body, {**at, node.name: x})
        except Inconclusive:
            raise Inconclusive from None  # trouble at one far point says nothing of the limit

    with numbers.precision(analysis.LIMIT_PRECISION):
        point = evaluator.value(node.domain.body, at)
    return analysis.limit(f, point, node.domain.name)


def _derivative(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    point = evaluator.value(node.domain, at)
    return analysis.derivative(lambda x: evaluator.value(node.body, {**at, node.name: x}), point)


RULES: dict[Op, Rule] = {
    Op.INFINITY: lambda evaluator, node, at: arb.pos_inf(),
    Op.CASES: _cases,
    Op.SUM: totals.total,
    Op.PROD: totals.product,
    Op.INT: _integral,
    Op.EXPECT: totals.expectation,
    Op.LIM: _limit,
    Op.DIFF: _derivative,
    Op.GRADIENT: vectors.gradient,
    **dict.fromkeys(EXTREMA, extrema.extremum),
}
