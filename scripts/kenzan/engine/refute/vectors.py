"""Gradients, and integrals over all vectors of one size."""

from collections.abc import Callable, Iterator
from itertools import islice, product

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import ONE, TRUE, Node, is_endless, num, substitute, var
from kenzan.engine.refute import numbers, quadrature
from kenzan.engine.refute.evaluate import Evaluator, Locals
from kenzan.engine.refute.numbers import Diverges, Inconclusive, Value, basis, blurred, dimension, entries, size

MOST_DIMENSIONS = 3
MOST_BELLS = 40
FAR = 2**60
LINEAR = {Op.MUL: None, Op.SCALE: None, Op.MATMUL: None, Op.DIV: 1, Op.TRANSPOSE: 1, Op.TRACE: 1, Op.ENTRY: 1}
Integrand = Callable[[arb_mat], Value]


def _origin(evaluator: Evaluator, node: Node, at: Locals) -> arb_mat:
    return arb_mat(*(dimension(evaluator.value(side, at)) for side in node.domain.args))


def gradient(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    """The body is linear in the variable, so its values at the unit matrices are the coefficients."""
    origin = _origin(evaluator, node, at)
    values = [evaluator.value(node.body, {**at, node.name: unit}) for unit in basis(origin)]
    if isinstance(values[0], arb_mat):
        return arb_mat([value.entries() for value in values]).transpose()
    return arb_mat(origin.nrows(), origin.ncols(), values)


def integral(evaluator: Evaluator, node: Node, at: Locals) -> Value:
    count, (rows, columns) = _origin(evaluator, node, at).nrows(), node.domain.args
    if columns != ONE or count > MOST_DIMENSIONS or node.condition != TRUE:
        raise Inconclusive
    if count == 1 and _is_centred(node.body, node.name):
        found = _on_the_line(evaluator, evaluator.function(node.body, node.name, at))
    else:
        bells = list(islice(_bells(evaluator, node.body, node.name, at), MOST_BELLS + 1))
        if len(bells) > MOST_BELLS:
            raise Inconclusive
        found = numbers.add(*(_of_bell(evaluator.function(bell, node.name, at), count) for bell in bells))
    # What holds while a size is 1 need not hold beyond, so such a value is blunted: it can refute, and never confirms.
    is_typical = all(evaluator.value(var(letter), at) > 1 for letter in rows.free)
    return found if is_typical else blurred(found, size(found) * arb(1e-6) + arb(1e-9))


def _on_the_line(evaluator: Evaluator, f: Integrand) -> Value:
    def along(x: Value) -> Value:
        return f(arb_mat([[x]]))

    pieces = quadrature.pieces(None, None, [fmpq(0)])
    return numbers.add(
        *(quadrature.integrate(along, *piece, evaluator.tolerance, evaluator.skew)[0] for piece in pieces)
    )


def _is_exponential(node: Node, name: str) -> bool:
    return node.op in (Op.EXP, Op.POW) and name in node.args[-1].free


def _is_polynomial(node: Node, name: str) -> bool:
    """Or the logarithm of a bell, which is one."""
    if name not in node.free or node.op == Op.LOG:
        return True
    if node.op in (Op.CALL, Op.INT) or _is_exponential(node, name):
        return False
    return all(_is_polynomial(arg, name) for arg in node.args)


def _is_centred(body: Node, name: str) -> bool:
    """Whether all that decays in it is undefined functions of the variable itself, which models put near 0."""
    calls = [part for part in body.parts if part.op == Op.CALL and name in part.free]
    plain = all(arg.op == Op.VAR for call in calls for arg in call.args if name in arg.free)
    return bool(calls) and plain and not any(_is_exponential(part, name) for part in body.parts)


def _is_mixed(node: Node, name: str) -> bool:
    """Whether it adds up bells, which may lie too far apart for one rule to see them all."""
    if name not in node.free or node.op == Op.LOG or _is_exponential(node, name):
        return False
    if node.op in (Op.ADD, Op.SUM):
        return not _is_polynomial(node, name)
    return any(_is_mixed(arg, name) for arg in node.args)


def _bells(evaluator: Evaluator, node: Node, name: str, at: Locals) -> Iterator[Node]:
    """The terms of the integrand."""
    if not _is_mixed(node, name):
        yield node
        return
    evaluator.budget.spend(node.size)
    for term in _terms(evaluator, node, name, at):
        yield from _bells(evaluator, term, name, at)


def _terms(evaluator: Evaluator, node: Node, name: str, at: Locals) -> list[Node]:
    if node.op == Op.ADD:
        return list(node.args)
    if node.op == Op.SUM and node.domain.op == Op.RANGE and node.condition == TRUE and not is_endless(node):
        low, high = (numbers.integer(evaluator.value(end, at)) for end in node.domain.args)
        if 0 <= high - low < MOST_BELLS:
            return [substitute(node.body, {node.name: num(index)}) for index in range(low, high + 1)]
    for place, arg in enumerate(node.args[: LINEAR[node.op]] if node.op in LINEAR else ()):
        if _is_mixed(arg, name):
            terms = _terms(evaluator, arg, name, at)
            return [Node(node.op, (*node.args[:place], term, *node.args[place + 1 :]), node.name) for term in terms]
    raise Inconclusive


def _of_bell(f: Integrand, count: int) -> Value:
    """Gauss-Hermite rules are exact for a polynomial times a Gaussian. Two that agree show that it is one."""
    centre, stretch = _fitted(f, count)
    root = arb(6).sqrt()
    three = [(arb(0), arb(2) / 3), *((sign * arb(3).sqrt(), arb(1) / 6) for sign in (1, -1))]
    four = [(sign * (3 + side * root).sqrt(), (3 - side * root) / 12) for sign in (1, -1) for side in (1, -1)]
    coarse, fine = (_weighted(f, centre, stretch, rule) for rule in (three, four))
    total, mass = numbers.add(*fine), sum(map(size, fine))
    error = size(total - numbers.add(*coarse))
    if not error <= mass * 1e-18:
        raise Inconclusive
    return blurred(total, error + mass * 1e-40)


def _weighted(f: Integrand, centre: arb_mat, stretch: arb_mat, rule: list[tuple[arb, arb]]) -> list[Value]:
    count, found = centre.nrows(), []
    volume = stretch.det() * (2 * arb.pi()).sqrt() ** count
    for nodes in product(rule, repeat=count):
        weight = numbers.multiply(volume, *(weight * (x * x / 2).exp() for x, weight in nodes))
        found.append(f(centre + stretch * arb_mat([[x] for x, _ in nodes])) * weight)
    return found


def _fitted(f: Integrand, count: int) -> tuple[arb_mat, arb_mat]:
    """The mean and a root of the covariance, read off far away, where a polynomial factor no longer shows."""
    start = arb_mat([[fmpq(3 + 2 * index, 17)] for index in range(count)])
    units = basis(start)

    def height(direction: arb_mat) -> Value:
        values = entries(f(start + direction * FAR))
        return numbers.finite(max(abs(arb(value)).mid() for value in values).log()).mid()

    here, ahead, behind = height(start * 0), [height(unit) for unit in units], [height(-unit) for unit in units]
    precision = arb_mat(count, count)
    for i in range(count):
        precision[i, i] = (2 * here - ahead[i] - behind[i]) / FAR**2
        for j in range(i):
            precision[i, j] = precision[j, i] = (ahead[i] + ahead[j] - here - height(units[i] + units[j])) / FAR**2
    stretch = _cholesky(precision).inv().transpose()
    slope = arb_mat([[(front - back) / (2 * FAR)] for front, back in zip(ahead, behind, strict=True)])
    return (start + stretch * stretch.transpose() * slope).mid(), stretch.mid()


def _cholesky(matrix: arb_mat) -> arb_mat:
    lower = arb_mat(matrix.nrows(), matrix.nrows())
    for i in range(matrix.nrows()):
        for j in range(i + 1):
            rest = matrix[i, j] - sum(lower[i, k] * lower[j, k] for k in range(j))
            if i == j and not 1e-14 < rest < 1e14:
                raise Diverges if -1e14 < rest < -1e-14 else Inconclusive
            lower[i, j] = rest.sqrt() if i == j else rest / lower[j, j]
    return lower
