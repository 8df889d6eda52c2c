"""Give a model the orthonormal vectors and the eigenvectors that its givens ask for.

A general solver finds these slowly or not at all. Nothing here is trusted: every model is checked against its givens.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from flint import arb, arb_mat, ctx, fmpq

from kenzan.core.op import Op
from kenzan.core.tree import Node, apply, names
from kenzan.engine.refute.constraints import instances
from kenzan.engine.refute.evaluate import Locals
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import Inconclusive, Value, blurred, identity, is_definite, size
from kenzan.engine.refute.plan import unquantified

LARGEST = 6
MOST_SWEEPS = 20
LEAVES = (Op.VAR, Op.CALL)
Pair = tuple[arb, arb_mat]  # an eigenvalue and its unit vector


def prepare(model: Model) -> None:
    equations = [
        (given, left, right)
        for given in model.problem.givens
        if (statement := unquantified(given)[0]).op == Op.REL and statement.name == "="
        for left, right in (statement.args, statement.args[::-1])
    ]
    if not any(given.has(Op.MATMUL) for given, _, _ in equations):
        return
    for build in (_symmetric, _orthonormal, _eigenvectors, _diagonalised, _definite):
        for given, left, right in equations:
            with suppress(Inconclusive):
                build(model, given, left, right)


def _set(model: Model, node: Node, at: Locals, value: Value) -> None:
    if (key := model.key_of(node, at)) is not None:
        model.put({key: value})


def _places(model: Model, given: Node) -> Iterator[Locals]:
    return (at for _, at in list(instances(model, given)))


def _is_symmetric(matrix: arb_mat) -> bool:
    return bool(matrix.overlaps(matrix.transpose()))


def _symmetric(model: Model, given: Node, left: Node, right: Node) -> None:
    if left.op == Op.VAR and right == apply(Op.TRANSPOSE, left):
        matrix = model.evaluator.value(left, {})
        _set(model, left, {}, matrix if _is_symmetric(matrix) else matrix + matrix.transpose())


def _eigenpairs(model: Model, matrix: arb_mat) -> list[Pair]:
    """Of a symmetric matrix, by Jacobi's rotations: in any order or from the largest down, and of either sign."""
    count, scale, rng = matrix.nrows(), size(matrix) + 1, model.palette.rng
    if count > LARGEST:
        raise Inconclusive
    rest, frame, error = matrix.mid(), identity(fmpq(count)), arb(2) ** (40 - ctx.prec)
    for _ in range(MOST_SWEEPS):
        if not (
            places := [place for place in combinations(range(count), 2) if size(rest[place]) > error * scale / 256]
        ):
            break
        model.evaluator.budget.spend(len(places) * count**2)
        for i, j in places:
            angle, turn = arb.atan2(2 * rest[i, j], rest[j, j] - rest[i, i]).mid() / 2, identity(fmpq(count))
            turn[i, i] = turn[j, j] = angle.cos()
            turn[i, j], turn[j, i] = angle.sin(), -angle.sin()
            rest, frame = (turn.transpose() * rest * turn).mid(), (frame * turn).mid()
    columns = [arb_mat(count, 1, column) * rng.choice((1, -1)) for column in frame.transpose().tolist()]
    pairs = [(blurred(rest[i, i], error * scale), blurred(column, error)) for i, column in enumerate(columns)]
    return sorted(pairs, key=lambda pair: -pair[0].mid()) if rng.random() < 0.4 else rng.sample(pairs, count)


def _frame(model: Model, count: int) -> list[arb_mat]:
    drawn = arb_mat(count, count, [model.palette.rng.randint(-9, 9) for _ in range(count**2)])
    return [vector for _, vector in _eigenpairs(model, drawn + drawn.transpose())]


def _joined(columns: list[arb_mat]) -> arb_mat:
    return arb_mat([column.entries() for column in columns]).transpose()


def _gram(node: Node) -> Node | None:
    """The u of `u_i^T u_j` or the U of `U^T U`."""
    product = node.body if node.op == Op.TRACE else node
    if product.op != Op.MATMUL or product.body.op != Op.TRANSPOSE:
        return None
    first, second = product.body.body, product.args[1]
    return first if first.op in LEAVES and (first.op, first.name) == (second.op, second.name) else None


def _is_orthonormal(model: Model, name: str) -> bool:
    sides = (side for given in model.problem.givens for side in unquantified(given)[0].args)
    return any((subject := _gram(side)) and subject.name == name for side in sides)


def _orthonormal(model: Model, given: Node, left: Node, right: Node) -> None:
    if (subject := _gram(left)) is None or right.op not in (Op.CASES, Op.IDENTITY):
        return
    rows, columns = model.sizes(model.problem.declared(subject.name).values)
    frame = _frame(model, rows)
    if right.op == Op.IDENTITY:
        _set(model, subject, {}, _joined(frame[:columns]) if columns <= rows else model.evaluator.value(subject, {}))
        return
    for key, vector in zip(
        dict.fromkeys(model.key_of(subject, at) for at in _places(model, given)), frame, strict=False
    ):
        if key is not None:
            model.table[key] = vector
    model.forget()


def _eigenvectors(model: Model, given: Node, left: Node, right: Node) -> None:
    """`S u = lambda u`. A symmetric S gives the vectors; one that is free is made to fit them."""
    if (left.op, right.op) != (Op.MATMUL, Op.SCALE) or left.args[1] != right.args[1]:
        return
    (matrix, vector), number = left.args, right.body
    if vector.op not in LEAVES or number.op not in LEAVES or vector.name in names(matrix):
        return
    value, unit = model.evaluator.value(matrix, {}), _is_orthonormal(model, vector.name)
    if _is_symmetric(value) and value.nrows() == value.ncols():
        for at, (eigenvalue, eigenvector) in zip(_places(model, given), _eigenpairs(model, value), strict=False):
            _set(model, number, at, eigenvalue)
            _set(model, vector, at, eigenvector * (1 if unit else model.palette.rng.choice((2, -3, 0.5))))
        model.degenerate |= bool(given.op == Op.ALL and not unit)  # the vectors need not even differ
    elif matrix.op == Op.VAR and unit and given.op == Op.ALL:
        for at in _places(model, given):
            miss = model.evaluator.value(right, at) - model.evaluator.value(left, at)
            mended = model.evaluator.value(matrix, {}) + miss * model.evaluator.value(vector, at).transpose()
            _set(model, matrix, {}, mended)


def _diagonalised(model: Model, given: Node, left: Node, right: Node) -> None:
    """`S U = U L` or `S = U L U^T`, where S is symmetric and cannot be moved, and L lists a family."""
    frames = [part for part in right.parts if part.op == Op.VAR and _is_orthonormal(model, part.name)]
    lists = [part for part in right.parts if part.op == Op.SUM and part.has(Op.UNIT) and part.body.op == Op.SCALE]
    if len(frames) != 1 or len(lists) != 1 or given.op == Op.ALL or right.op != Op.MATMUL:
        return
    matrix = left.body if left.op == Op.MATMUL and left.args[1] == frames[0] else left
    value = model.evaluator.value(matrix, {})
    if frames[0].name not in names(matrix) and value.nrows() == value.ncols() and _is_symmetric(value):
        pairs = _eigenpairs(model, value)[: model.evaluator.value(frames[0], {}).ncols()]
        _set(model, frames[0], {}, _joined([vector for _, vector in pairs]))
        for index, (eigenvalue, _) in enumerate(pairs, 1):
            _set(model, lists[0].body.body, {lists[0].name: fmpq(index)}, eigenvalue)


def _definite(model: Model, given: Node, left: Node, right: Node) -> None:
    """A definite matrix takes the value of the formula that it equals, or else a matrix added there gives way."""
    if left.op not in LEAVES or not _is_declared_definite(model, left) or left.name in names(right):
        return
    terms = right.args if right.op == Op.ADD else ()
    lone = [term for term in terms if term.op in LEAVES and sum(term.name in names(other) for other in terms) == 1]
    for at in _places(model, given):
        value = model.evaluator.value(right, at)
        if is_definite(value):
            _set(model, left, at, value)
        elif lone:
            moved = model.evaluator.value(lone[0], at) + model.evaluator.value(left, at) - value
            if is_definite(moved) or not _is_declared_definite(model, lone[0]):
                _set(model, lone[0], at, moved)


def _is_declared_definite(model: Model, node: Node) -> bool:
    return model.problem.declared(node.name).values.name == "definite"
