"""What one model says of a claim."""

from contextlib import suppress

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import EXTREMA, Node, is_endless
from kenzan.engine.refute import numbers
from kenzan.engine.refute.constraints import instances
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import PRECISION, SIGNS, Inconclusive, Value, size

HIGH_PRECISION = 4096
SAFETY = 50  # how many times an estimated error is taken


def is_estimated(claim: Node) -> bool:
    """Whether its error is only estimated, where that of plain arithmetic is enclosed."""
    return claim.has(Op.LIM, Op.DIFF, Op.EXPECT) or any(map(_is_quadrature, claim.parts))


def _is_quadrature(node: Node) -> bool:
    return is_endless(node) or (node.op == Op.INT and node.domain.op == Op.MATRICES)


def sides(model: Model, claim: Node) -> list[Value]:
    return [model.evaluator.value(side, {}) for side in claim.args]


def fails(model: Model, claim: Node) -> bool:
    """Whether the claim is certainly false in this model."""
    match claim.op:
        case Op.REL:
            left, right = sides(model, claim)
            return contradicts(left - right, claim)
        case Op.AND:
            return any(fails(model, part) for part in claim.args)
        case Op.ALL:
            found = instances(model, claim)
            return any(_fails_at(model, statement, at) for statement, at in found)
    return not model.evaluator.holds(claim, {})


def _fails_at(model: Model, statement: Node, at: dict[str, Value]) -> bool:
    if statement.op != Op.REL:
        return not model.evaluator.holds(statement, at)
    left, right = (model.evaluator.value(side, at) for side in statement.args)
    return contradicts(left - right, statement)


def contradicts(difference: Value, claim: Node) -> bool:
    safety = SAFETY if is_estimated(claim) else 1
    verdicts = [_excludes(gap, claim.name, safety) for gap in numbers.entries(difference)]
    return all(verdicts) if claim.name == r"\ne" else any(verdicts)


def _excludes(gap: Value, sign: str, safety: int) -> bool:
    gap = gap if isinstance(gap, fmpq) or not gap.is_finite() else arb(gap.mid(), gap.rad() * safety)
    possible = {-1: not gap >= 0, 0: arb(gap).contains(0), 1: not gap <= 0}
    return not any(possible[each] for each in SIGNS[sign])


def fails_narrowly(model: Model, claim: Node) -> bool:
    """Exact arithmetic can afford many more digits, which show a term that the others drown."""
    if claim.op != Op.REL or is_estimated(claim) or claim.has(*EXTREMA):
        return False
    with suppress(Inconclusive), numbers.precision(HIGH_PRECISION):
        model.forget()
        return fails(model, claim)
    return False


def fails_again(model: Model, claim: Node) -> bool:
    """Quadrature only estimates its error, so a second partition must agree. A supremum needs a bound from above."""
    evaluator = model.evaluator
    if claim.op == Op.REL and claim.has(*EXTREMA):
        left, right = sides(model, claim)
        larger = 0 if isinstance(left, arb_mat) else numbers.sign(left - right)
        # Searching further could only push these sides further the way that they already err.
        pairs = zip(claim.args, (larger, -larger), strict=True)
        evaluator.attained = tuple(side for side, way in pairs if EXTREMA.get(side.op) == way)
    evaluator.cautious = True
    if not (is_estimated(claim) or claim.has(*EXTREMA)):
        return True
    evaluator.tolerance, evaluator.skew = evaluator.tolerance / 100, 0.83
    with numbers.precision(PRECISION):
        model.forget()
        return fails(model, claim)


def agrees_sharply(model: Model, claim: Node) -> bool:
    """Overlapping balls are evidence only if they are sharp enough to show the faintest term of either side."""
    evaluator = model.evaluator
    evaluator.weighing = True
    left, right = sides(model, claim)
    evaluator.weigh([left, right])
    digits = max((len(node.name) for node in claim.parts if node.op == Op.NUM), default=0)
    faintest = min(evaluator.faintest, arb(10) ** -(digits // 2))
    return bool(numbers.radius(left - right) <= max(evaluator.largest, size(left)) * faintest * 1e-9)
