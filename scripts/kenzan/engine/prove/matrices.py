"""The normal form of matrices: sums of words. A word from a row to a column is a number, written as its trace."""

from collections.abc import Callable

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.core.op import Op
from kenzan.core.tree import Node
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.atoms import matching
from kenzan.engine.prove.determinants import DETERMINANTS, cofactor_quotient, is_small
from kenzan.engine.prove.functions import argument
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import (
    SYMMETRIC,
    Word,
    by_word,
    flipped,
    is_letter,
    is_place,
    is_square,
    is_unit,
    kind,
    letters,
    place,
    placed,
    root,
    rotations,
    shape,
    split,
    trace,
)


def word(algebra: Algebra, product: Word) -> Expr:
    """The normal form of a product of letters."""
    for length in range(1, len(product) + 1):
        for start in range(len(product) - length + 1):
            end = start + length
            if (middle := _reduced(algebra, product[start:end])) is not None:
                return algebra.times(sp.Mul(*product[:start]), middle, sp.Mul(*product[end:]))
    if len(product) > 1 and (index := _first_to_open(product)) is not None:
        return _under_its_binder(algebra, product, index, lambda inner: inner)
    return sp.Mul(*product)


def _under_its_binder(algebra: Algebra, product: Word, index: int, linear: Callable[[Expr], Expr]) -> Expr:
    """A linear function of a word, moved inside the sum or integral that is one of its letters."""
    before, after, variable = product[:index], product[index + 1 :], algebra.context.deeper()[0]
    return algebra.normal(product[index].around(variable, lambda body: linear(sp.Mul(*before, body, *after))))


def _first_to_open(product: Word) -> int | None:
    """A sum is kept whole for as long as it may still meet its inverse."""
    inverted = [inverse.args[0] for letter in product for inverse in t.parts(letter, t.Inverse, inside_binders=True)]
    binders = [index for index, letter in enumerate(product) if isinstance(letter, t.Binder)]
    return min(binders, key=lambda index: any(each.has(product[index]) for each in inverted), default=None)


def _is_number(product: Word) -> bool:
    return bool(len(product) > 1 and shape(product[0])[0] == 1 == shape(product[-1])[1])


def _reduced(algebra: Algebra, product: Word) -> Expr | None:
    if _is_number(product):
        return _trace_of_word(algebra, product)
    if len(product) == 2 and all(map(is_place, product)):
        return _of_places(algebra, *product)
    if (value := _by_equation(algebra, product)) is not None:
        algebra.note(message("rule.equation"), sp.Mul(*product), "=", value)
        return algebra.normal(value)
    for inverse, rest, before in ((product[0], product[1:], True), (product[-1], product[:-1], False)):
        if (
            isinstance(inverse, t.Inverse)
            and rest
            and (found := _cancelled(algebra, inverse, rest, before)) is not None
        ):
            return found
    return None


def _cancelled(algebra: Algebra, inverse: Expr, rest: Word, before: bool) -> Expr | None:
    """The inverse of a sum cancels its longest word, and the inverse of a matrix divides its eigenvector."""
    matrix = inverse.args[0]
    *_, (longest, scale) = by_word(matrix).items()
    if longest == rest and algebra.holds(t.Not(t.Zero(scale))):
        algebra.note(message("matrix.inverse-cancels"))
        others = matrix - algebra.times(scale, sp.Mul(*rest))
        return algebra.normal((1 - (inverse * others if before else others * inverse)) / scale)
    if len(rest) == 1 and isinstance(rest[0], t.Matrix) and shape(rest[0])[before] == 1 and _has_equations(algebra):
        image = by_word(algebra.times(matrix, rest[0]) if before else algebra.times(rest[0], matrix))
        if list(image) == [rest] and algebra.holds(t.Not(t.Zero(image[rest]))):
            algebra.note(message("matrix.eigenvector"))
            return algebra.normal(rest[0] / image[rest])
    return None


def _of_places(algebra: Algebra, left: Expr, right: Expr) -> Expr | None:
    """Two blocks lie apart, or one inside the other."""
    if kind(left) == kind(right):
        outer, inner = (right, left) if kind(left) else (left, right)
        nested = place(placed(outer)[0] + placed(inner)[0], placed(inner)[1], placed(outer)[2])
        return flipped(nested) if kind(left) else nested
    if not kind(left):  # the last block is all but those before it
        offset, size, total = placed(left)
        is_last = right == flipped(left) and offset + size == total and not is_unit(left) and offset != 0
        return 1 - algebra.times(before := place(t.ZERO, offset, total), flipped(before)) if is_last else None
    (start, size, _), (other, extent, _) = placed(left), placed(right)

    def at_most(low: Expr, high: Expr) -> bool:
        return algebra.context.evident(t.NonNeg(high - low))

    if at_most(start + size, other) or at_most(other + extent, start):
        return t.ZERO
    if at_most(start, other) and at_most(other + extent, start + size):
        return place(other - start, extent, size)
    if at_most(other, start) and at_most(start + size, other + extent):
        return flipped(place(start - other, size, extent))
    return None


def _has_equations(algebra: Algebra) -> bool:
    context = algebra.context
    solved = [*context.solved, *(rule.solution[0] for rule in context.rules if rule.solution)]
    return any(not atom.is_commutative for atom in solved)


def _stated(algebra: Algebra, term: Expr) -> Expr | None:
    """What an equation, or an instance of one that holds for every index, says that a word or a trace is."""
    context = algebra.context
    for rule in context.rules if term not in context.solved else ():
        if rule.solution and rule.solution[0].func is term.func:
            values = matching(rule.solution[0], term, rule.variables)
            if values and context.evident(t.instance(rule.guard, values)):
                return t.instance(rule.solution[1], values)
    return context.solved.get(term)


def _by_equation(algebra: Algebra, product: Word) -> Expr | None:
    if not _has_equations(algebra):
        return None
    if (value := _stated(algebra, sp.Mul(*product))) is not None:
        return value
    if len(product) == 2 and is_square(product) and _stated(algebra, product[1] * product[0]) == 1:
        return t.ONE  # a left inverse is a right inverse
    mirror = _mirrored(algebra, product) if len(product) > 1 else None
    value = _stated(algebra, sp.Mul(*mirror)) if mirror else None
    shorter = value is not None and all(len(letters(term)) < len(product) for term in t.terms(value))
    return t.Transposed(value) if shorter else None


def _mirrored(algebra: Algebra, product: Word) -> Word | None:
    """The transpose, if each letter's is a letter."""
    mirror = [algebra.normal(flipped(letter)) for letter in reversed(product)]
    return tuple(mirror) if all(map(is_letter, mirror)) else None


def _letter(algebra: Algebra, expr: Expr) -> Expr:
    name, form, *sizes = expr.args
    if isinstance(name, t.Held) and not name.args[0].is_Symbol:  # the variable has been given a value
        return algebra.normal(t.Transposed(name.args[0]) if form.name else name.args[0])
    args = (argument(algebra, arg) if isinstance(arg, sp.Expr) else arg for arg in name.args)
    letter = t.Matrix(name.func(*args), form, *map(algebra.normal, sizes))
    if is_place(letter) and letter.args[2] == letter.args[3]:
        return t.ONE
    if form.name == "definite" and _is_rooted(algebra.context.problem.claim, name.args[0].name):
        return algebra.normal(root(letter) ** 2)
    return word(algebra, (letter,))


def _is_rooted(claim: Node, name: str) -> bool:
    """A matrix whose square root the claim speaks of is written as the square of that."""
    return claim.has(Op.ROOT) and any(part.op == Op.ROOT and part.body.name == name for part in claim.parts)


def _transposed(algebra: Algebra, expr: Expr) -> Expr:
    algebra.note(message("matrix.transpose"), routine=True)
    pieces = map(split, t.terms(algebra.normal(expr.args[0])))
    return algebra.normal(sp.Add(*(scale * sp.Mul(*map(flipped, reversed(product))) for scale, product in pieces)))


def _trace(algebra: Algebra, expr: Expr) -> Expr:
    size = algebra.normal(expr.args[1])
    pieces = map(split, t.terms(algebra.normal(expr.args[0])))
    return sp.Add(
        *(algebra.times(scale, _trace_of_word(algebra, product) if product else size) for scale, product in pieces)
    )


def _trace_of_word(algebra: Algebra, product: Word) -> Expr:
    variable, _ = algebra.context.deeper()
    size = shape(product[0])[0]
    if (index := _first_to_open(product)) is not None:
        return _under_its_binder(algebra, product, index, lambda inner: t.Trace(inner, size, size))
    closed = [turned for turned in rotations(product) if shape(turned[0])[0] == 1]
    if closed and size != 1:
        return algebra.normal(sp.Mul(*closed[0]))
    if Mode.COMPONENTS in algebra.modes or any(map(is_unit, product)):
        diagonal = _entry_of_word(product, variable, variable)
        return algebra.normal(t.close(t.Sum, variable, diagonal, t.Range(t.ONE, size)))
    return _least_trace(algebra, [product] if closed else rotations(product))


def _least_trace(algebra: Algebra, turns: list[Word]) -> Expr:
    """The least of a word's rotations and their transposes, unless one of them can be shortened."""
    for turned in turns[1:]:
        if (reduced := word(algebra, turned)) != sp.Mul(*turned):
            return algebra.normal(t.Trace(reduced, *trace(turned).args[1:]))
    if mirror := _mirrored(algebra, turns[0]):
        turns = turns + rotations(mirror)[: len(turns)]
    algebra.note(message("matrix.trace"))
    atom = trace(min(turns, key=lambda turned: t.ORDER(sp.Mul(*turned))))
    for turned in turns if algebra.context.rules else ():
        if (value := _stated(algebra, trace(turned))) is not None:
            algebra.note(message("rule.equation"), atom, "=", value)
            return algebra.normal(value)
    return algebra.atom(atom)


def _entry_of_word(product: Word, row: Expr, column: Expr) -> Expr:
    if not product:
        return t.When(t.Zero(row - column), t.ONE, t.ZERO)
    if is_place(product[0]) and kind(product[0]):
        return _entry_of_word(product[1:], row + placed(product[0])[0], column)
    if is_place(product[-1]) and not kind(product[-1]):
        return _entry_of_word(product[:-1], row, column + placed(product[-1])[0])
    if len(product) == 1:
        return t.Entry(product[0], row, column, *shape(product[0]))
    index = sp.Symbol(f"?k{len(product)}")
    body = _entry_of_word(product[:1], row, index) * _entry_of_word(product[1:], index, column)
    return t.close(t.Sum, index, body, t.Range(t.ONE, shape(product[0])[1]))


def _entry(algebra: Algebra, expr: Expr) -> Expr:
    matrix, row, column = map(algebra.normal, expr.args[:3])
    if not is_letter(matrix) or is_place(matrix):
        algebra.note(message("rule.components"))
        pieces = map(split, t.terms(matrix))
        return algebra.normal(sp.Add(*(scale * _entry_of_word(product, row, column) for scale, product in pieces)))
    rows, columns = shape(matrix)
    row, column = (t.ONE if size == 1 else index for size, index in ((rows, row), (columns, column)))
    if isinstance(matrix, t.Binder):
        return algebra.normal(matrix.func(t.Entry(matrix.args[0], row, column, rows, columns), *matrix.args[1:]))
    if not isinstance(matrix, t.Matrix | t.Inverse):
        raise Stuck
    if isinstance(matrix, t.Inverse) and is_small(rows) and row.is_Integer and column.is_Integer:
        return algebra.normal(cofactor_quotient(matrix.args[0], rows, row, column))
    if kind(matrix) == "transposed":
        return algebra.normal(t.Entry(flipped(matrix), column, row, columns, rows))
    symmetric = kind(matrix) in SYMMETRIC or (rows == columns and algebra.normal(flipped(matrix)) == matrix)
    if symmetric and t.ORDER(column) < t.ORDER(row):
        row, column = column, row
    return algebra.atom(t.Entry(matrix, row, column, rows, columns))


MATRICES = {
    t.Matrix: _letter,
    t.Transposed: _transposed,
    t.Trace: _trace,
    t.Entry: _entry,
    t.Space: lambda algebra, space: t.Space(space.args[0], *map(algebra.normal, space.args[1:])),
    **DETERMINANTS,
}
