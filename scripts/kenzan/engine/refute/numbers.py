"""Arithmetic that never guesses: exact fractions where it can, balls that enclose the true value elsewhere."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from kenzan.core.op import Op
from kenzan.core.vocabulary import PRIMITIVES

Value = Any  # fmpq, arb or arb_mat; python-flint's operators mix them freely
PRECISION = 256
MOST_ITERATIONS = 40
LONGEST_EXACT = 20_000  # bits
SIGNS = {"=": (0,), r"\ne": (-1, 1), "<": (-1,), ">": (1,), r"\le": (-1, 0), r"\ge": (0, 1)}


class Inconclusive(Exception):
    """This sample says nothing either way."""


class Undefined(Inconclusive):
    """A formula certainly has no value at this sample."""


class Diverges(Inconclusive):
    """An integral or a series seems to have no value at this sample."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def sign(value: Value) -> int:
    if isinstance(value, fmpq):
        value = value.p  # comparing a fraction with 0 takes several times as long
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Inconclusive


def integer(value: Value) -> int:
    if isinstance(value, fmpq):
        if value.q != 1:
            raise Undefined
        return int(value.p)
    if not value.contains_integer():
        raise Undefined
    if not (value.is_exact() and abs(value) < 10**400):
        raise Inconclusive
    return int(value.unique_fmpz())


def is_integer(value: Value) -> bool:
    try:
        integer(value)
    except Undefined:
        return False
    return True


def entries(value: Value) -> list[Value]:
    return value.entries() if isinstance(value, arb_mat) else [value]


def size(value: Value) -> arb:
    """An upper bound of the absolute value."""
    if isinstance(value, arb_mat):
        return max(entry.abs_upper() for entry in value.entries())
    return arb(value).abs_upper()


def radius(value: Value) -> arb:
    return max(arb(entry).rad() for entry in entries(value))


def blurred(value: Value, error: arb) -> Value:
    """The value, widened by an estimated error."""
    ball = arb(0, error)
    if isinstance(value, arb_mat):
        return arb_mat(value.nrows(), value.ncols(), [entry + ball for entry in value.entries()])
    return value + ball


def finite(value: Value) -> Value:
    if isinstance(value, arb) and not value.is_finite():
        raise Inconclusive
    return value


def add(*terms: Value) -> Value:
    return reduce(operator.add, terms)


def multiply(product: Value, *factors: Value) -> Value:
    for factor in factors:
        product = product * factor
    return arb(product) if isinstance(product, fmpq) and product.height_bits() > LONGEST_EXACT else product


def divide(top: Value, bottom: Value) -> Value:
    if sign(bottom) == 0:
        raise Undefined
    return top / bottom


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return whole_power(int(exponent.p), base)
    if base > 0:
        return _exact_root(base, exponent) or finite(arb(base) ** exponent)
    if sign(base) == 0 and exponent > 0:
        return fmpq(0)
    return whole_power(integer(exponent), base)


def whole_power(count: int, base: Value) -> Value:
    if count < 0 and sign(base) == 0:
        raise Undefined
    if not isinstance(base, fmpq):
        return finite(base**count)
    return base**count if base.height_bits() * abs(count) <= LONGEST_EXACT else finite(arb(base) ** count)


def _exact_root(base: Value, exponent: Value) -> Value:
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= 8:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return whole_power(int(exponent.p), root)
    return None


def _primitive(op: Op) -> Callable[[Value], Value]:
    method, exactly = getattr(arb, PRIMITIVES[op].ball), EXACT.get(op)

    def at(x: Value) -> Value:
        if isinstance(x, fmpq):
            if exactly and (value := exactly(x)) is not None:
                return value
            x = arb(x)
        if not (value := method(x)).is_finite():
            raise Undefined if (op == Op.LOG and x <= 0) or (op == Op.ASIN and abs(x) > 1) else Inconclusive
        return value

    return at


def _off_the_poles(x: fmpq) -> None:
    if x.q == 1 and x <= 0:
        raise Undefined


def _factorial_below(x: fmpq) -> fmpq | None:
    _off_the_poles(x)
    return fmpq(math.factorial(int(x.p) - 1)) if x.q == 1 and x < 1000 else None


# The value at a fraction, where that is a fraction too.
EXACT: dict[Op, Callable[[fmpq], fmpq | None]] = {
    Op.ABS: abs,
    Op.FLOOR: lambda x: fmpq(x.floor()),
    Op.GAMMA: _factorial_below,
    Op.DIGAMMA: _off_the_poles,
}


def binomial(total: Value, chosen: Value) -> Value:
    if is_integer(chosen):
        count = integer(chosen)
        if count < 0 or (is_integer(total) and 0 <= total < count):
            return fmpq(0)
        if count <= 40:
            return multiply(fmpq(1, math.factorial(count)), *(total - step for step in range(count)))
        if not total - chosen > -1:
            if count > LONGEST_EXACT:
                raise Inconclusive
            return finite(arb(total).bin(count))
    top, left, right = (POINTWISE[Op.GAMMA](part + 1) for part in (total, chosen, total - chosen))
    return top / (left * right)


def _greater(a: Value, b: Value) -> Value:
    return a if a >= b else b if b >= a else arb(a).max(arb(b))


def _inverse(matrix: arb_mat) -> arb_mat:
    if sign(matrix.det()) == 0:
        raise Undefined
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise Inconclusive from None


def _matrix_root(matrix: arb_mat) -> Value:
    """By the iteration of Denman and Beavers. The error is at most |R^-1| |R^2 - A|."""
    root, inverse = matrix.mid(), unit_matrix(matrix.nrows(), matrix.nrows())
    for _ in range(MOST_ITERATIONS):
        root, inverse = ((root + _inverse(inverse)) / 2).mid(), ((inverse + _inverse(root)) / 2).mid()
        if size(root * root - matrix.mid()) < size(matrix) * arb(2) ** (30 - ctx.prec):
            break
    return blurred(root, 2 * matrix.nrows() ** 2 * size(_inverse(root)) * size(root * root - matrix))


def _entry(matrix: arb_mat, row: Value, column: Value) -> Value:
    if not (1 <= integer(row) <= matrix.nrows() and 1 <= integer(column) <= matrix.ncols()):
        raise Undefined
    return matrix[integer(row) - 1, integer(column) - 1]


def _side_by_side(*cells: Value) -> arb_mat:
    blocks = [cell.tolist() if isinstance(cell, arb_mat) else [[cell]] for cell in cells]
    return arb_mat([[entry for piece in pieces for entry in piece] for pieces in zip(*blocks, strict=True)])


def _unit(index: Value, order: Value) -> arb_mat:
    column = arb_mat(dimension(order), 1)
    if not 1 <= integer(index) <= column.nrows():
        raise Undefined
    column[integer(index) - 1, 0] = 1
    return column


def is_definite(matrix: arb_mat) -> bool:
    """Whether it is symmetric, as far as the balls tell, and certainly has positive leading minors."""
    rows = matrix.tolist()
    minors = (arb_mat([row[:count] for row in rows[:count]]).det() for count in range(1, len(rows) + 1))
    return bool(matrix.overlaps(matrix.transpose())) and all(minor > 0 for minor in minors)


def identity(order: Value) -> arb_mat:
    return unit_matrix(dimension(order), dimension(order))


def unit_matrix(rows: int, columns: int) -> arb_mat:
    return arb_mat(rows, columns, [int(row == column) for row in range(rows) for column in range(columns)])


def basis(like: arb_mat) -> list[arb_mat]:
    """For each entry in turn, the matrix of this shape with a 1 there and 0 elsewhere."""
    places = range(like.nrows() * like.ncols())
    return [arb_mat(like.nrows(), like.ncols(), [int(place == one) for place in places]) for one in places]


def dimension(order: Value) -> int:
    if not 0 < integer(order) <= 30:
        raise Inconclusive
    return integer(order)


POINTWISE: dict[Op, Callable[..., Value]] = {
    **{op: _primitive(op) for op in PRIMITIVES},
    Op.PI: arb.pi,
    Op.ADD: add,
    Op.MUL: multiply,
    Op.DIV: divide,
    Op.POW: power,
    Op.BINOM: binomial,
    Op.MAX: _greater,
    Op.MIN: lambda a, b: -_greater(-a, -b),
    Op.SCALE: lambda number, matrix: matrix * arb(number),
    Op.MATMUL: operator.mul,
    Op.TRANSPOSE: lambda matrix: matrix.transpose(),
    Op.INVERSE: _inverse,
    Op.ROOT: _matrix_root,
    Op.DET: lambda matrix: matrix.det(),
    Op.TRACE: lambda matrix: matrix.trace(),
    Op.ENTRY: _entry,
    Op.IDENTITY: identity,
    Op.ROW: _side_by_side,
    Op.MATRIX: lambda *rows: arb_mat([line for row in rows for line in row.tolist()]),
    Op.UNIT: _unit,
    Op.SIZED: lambda matrix, rows, columns: matrix,
}


def show(value: Value, digits: int = 6) -> str:
    if isinstance(value, arb_mat):
        return "[" + "; ".join(" ".join(show(entry, digits) for entry in row) for row in value.tolist()) + "]"
    if isinstance(value, fmpq) and value.height_bits() < 40 and len(str(value)) <= 8:
        return str(value)
    ball = arb(value)
    if not ball.is_finite():
        return "∞" if ball > 0 else "-∞"
    mantissa, mark, exponent = ("0" if ball.contains(0) else ball.mid().str(digits, radius=False)).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent
