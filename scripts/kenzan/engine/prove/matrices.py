"""The normal form of matrices: sums of words. A word from a row to a column is a number, written as its trace."""

from itertools import permutations

import sympy as sp
from sympy.combinatorics import Permutation

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.definite import flipped
from kenzan.engine.prove.functions import bare_call
from kenzan.engine.prove.terms import Expr, Stuck

Word = tuple[Expr, ...]
LARGEST_WRITTEN_OUT = 4


def shape(letter: Expr) -> tuple[Expr, Expr]:
    if isinstance(letter, t.Binder):
        word = max((t.factors(term)[2] for term in t.terms(letter.args[0])), key=len)
        return shape(word[0])[0], shape(word[-1])[1]
    return letter.args[-2], letter.args[-1]


def _split(term: Expr) -> tuple[Expr, Word]:
    return t.separate(term, lambda factor: False)[0], t.factors(term)[2]


def _longest(matrix: Expr) -> tuple[Expr, Word]:
    """The term that is rewritten in favour of the others."""
    word = max((t.factors(term)[2] for term in t.terms(matrix)), key=lambda word: (len(word), t.ORDER(sp.Mul(*word))))
    return sp.Add(*(scale for scale, other in map(_split, t.terms(matrix)) if other == word)), word


def _word(algebra: Algebra, word: Word) -> Expr:
    for length in range(1, len(word) + 1):
        for start in range(len(word) - length + 1):
            end = start + length
            if (middle := _reduced(algebra, word[start:end])) is not None:
                return algebra.times(sp.Mul(*word[:start]), middle, sp.Mul(*word[end:]))
    for index, letter in enumerate(word):
        if isinstance(letter, t.Binder):
            variable, _ = algebra.context.deeper()
            body, condition = letter.opened(variable)
            inner = sp.Mul(*word[:index], body, *word[index + 1 :])
            if not (shape(word[0])[0] == 1 == shape(word[-1])[1]) and len(word) > 1:
                return algebra.normal(t.close(letter.func, variable, inner, letter.domain, condition))
    return sp.Mul(*word)


def _reduced(algebra: Algebra, word: Word) -> Expr | None:
    if len(word) > 1 and shape(word[0])[0] == 1 == shape(word[-1])[1]:
        return _trace_of_word(algebra, word)
    if (value := algebra.context.solved.get(sp.Mul(*word))) is not None:
        algebra.note("前提や先の結果の等式を代入")
        return algebra.normal(value)
    for inverse, rest, before in ((word[0], word[1:], True), (word[-1], word[:-1], False)):
        if isinstance(inverse, t.Inverse) and rest:
            scale, longest = _longest(inverse.args[0])
            if longest == rest and algebra.holds(t.Not(t.Zero(scale))):
                algebra.note("逆行列との積は単位行列")
                others = inverse.args[0] - algebra.times(scale, sp.Mul(*rest))
                return algebra.normal((1 - (inverse * others if before else others * inverse)) / scale)
    return None


def _letter(algebra: Algebra, expr: Expr) -> Expr:
    letter = t.Matrix(bare_call(algebra, expr.args[0]), expr.args[1], *map(algebra.normal, expr.args[2:]))
    return algebra.atom(letter)


def _flip(letter: Expr) -> Expr:
    if isinstance(letter, t.Matrix):
        return flipped(letter)
    if isinstance(letter, t.Literal):
        return t.Literal(
            sp.Tuple(*(sp.Tuple(*column) for column in zip(*letter.args[0], strict=True))), *shape(letter)[::-1]
        )
    return letter.func(t.Transposed(letter.args[0]), *letter.args[1:])


def _transposed(algebra: Algebra, expr: Expr) -> Expr:
    algebra.note("転置の法則", routine=True)
    pieces = map(_split, t.terms(algebra.normal(expr.args[0])))
    return algebra.normal(sp.Add(*(scale * sp.Mul(*map(_flip, reversed(word))) for scale, word in pieces)))


def _is_square(word: Word) -> bool:
    return all(shape(letter)[0] == shape(letter)[1] for letter in word)


def _inverse(algebra: Algebra, expr: Expr) -> Expr:
    matrix, size = algebra.normal(expr.args[0]), algebra.normal(expr.args[1])
    scale, word = _longest(matrix) if matrix is not t.ZERO else (t.ZERO, ())
    if len({t.factors(term)[2] for term in t.terms(matrix)}) > 1 or not _is_square(word):
        return t.Inverse(matrix, size, size)
    letters = [
        letter.args[0] if isinstance(letter, t.Inverse) else t.Inverse(letter, size, size) for letter in reversed(word)
    ]
    return algebra.product([(scale, -1), *((letter, 1) for letter in letters)])


def _det(algebra: Algebra, expr: Expr) -> Expr:
    matrix, size = algebra.normal(expr.args[0]), algebra.normal(expr.args[1])
    if size.is_Integer and size <= LARGEST_WRITTEN_OUT and ("components" in algebra.modes or matrix.has(t.Literal)):
        return algebra.normal(_leibniz(matrix, size, list(range(size)), list(range(size))))
    if (updated := _rank_one_update(algebra, matrix, size)) is not None:
        return updated
    scale, word = _longest(matrix) if matrix is not t.ZERO else (t.ZERO, ())
    if len({t.factors(term)[2] for term in t.terms(matrix)}) > 1 or not _is_square(word):
        scale, word = t.ONE, (matrix,)
    found = []
    for letter in word:
        inner, exponent = (letter.args[0], -1) if isinstance(letter, t.Inverse) else (letter, 1)
        found.append(
            (algebra.atom(t.Det(min(inner, algebra.normal(t.Transposed(inner)), key=t.ORDER), size, size)), exponent)
        )
    algebra.note("行列式の法則")
    return algebra.product([(algebra.normal(t.Power(scale, size)), 1), *found])


def _rank_one_update(algebra: Algebra, matrix: Expr, size: Expr) -> Expr | None:
    """det(A + u v') = det(A) (1 + v' A^-1 u), for an invertible A."""
    for term in t.terms(matrix):
        if (rest := matrix - term) is not t.ZERO and any(shape(letter)[1] == 1 for letter in t.factors(term)[2][:-1]):
            det = algebra.normal(t.Det(rest, size, size))
            if algebra.holds(t.Not(t.Zero(det))):
                algebra.note("行列式の補題（階数 1 の更新）")
                return algebra.normal(det * (1 + t.Trace(t.Inverse(rest, size, size) * term, size, size)))
    return None


def _leibniz(matrix: Expr, size: Expr, rows: list[int], columns: list[int]) -> Expr:
    def entry(row: int, column: int) -> Expr:
        return t.Entry(matrix, sp.Integer(row + 1), sp.Integer(column + 1), size, size)

    orders = permutations(range(len(rows)))
    return sp.Add(
        *(
            Permutation(list(order) or [0]).signature()
            * sp.Mul(*(entry(rows[i], columns[j]) for i, j in enumerate(order)))
            for order in orders
        )
    )


def _trace(algebra: Algebra, expr: Expr) -> Expr:
    size = algebra.normal(expr.args[1])
    pieces = map(_split, t.terms(algebra.normal(expr.args[0])))
    return sp.Add(*(algebra.times(scale, _trace_of_word(algebra, word) if word else size) for scale, word in pieces))


def _trace_of_word(algebra: Algebra, word: Word) -> Expr:
    """The least of the word's rotations and their transposes."""
    variable, _ = algebra.context.deeper()
    size = shape(word[0])[0]
    for index, letter in enumerate(word):
        if isinstance(letter, t.Binder):
            body, condition = letter.opened(variable)
            inner = t.Trace(sp.Mul(*word[:index], body, *word[index + 1 :]), size, size)
            return algebra.normal(t.close(letter.func, variable, inner, letter.domain, condition))
    if "components" in algebra.modes or any(isinstance(letter, t.Literal) for letter in word):
        return algebra.normal(t.close(t.Sum, variable, _entry_of_word(word, variable, variable), t.Range(t.ONE, size)))
    rotations = [word[start:] + word[:start] for start in range(len(word))]
    if closed := [turned for turned in rotations if shape(turned[0])[0] == 1]:
        if size != 1:
            return algebra.normal(sp.Mul(*closed[0]))
        rotations = [word]
    for turned in rotations[1:]:
        if (reduced := _word(algebra, turned)) != sp.Mul(*turned):
            return algebra.normal(t.Trace(reduced, *[shape(turned[0])[0]] * 2))
    mirrored = [t.factors(algebra.normal(_flip(letter))) for letter in reversed(word)]
    if all(scale == 1 and not powers and len(letters) == 1 for scale, powers, letters in mirrored):
        mirror = tuple(letters[0] for _, _, letters in mirrored)
        rotations += [mirror[start:] + mirror[:start] for start in range(len(rotations))]
    algebra.note("トレース（スカラー）は巡回と転置で変わらない")
    least = min(rotations, key=lambda turned: t.ORDER(sp.Mul(*turned)))
    return algebra.atom(t.Trace(sp.Mul(*least), *[shape(least[0])[0]] * 2))


def _entry_of_word(word: Word, row: Expr, column: Expr) -> Expr:
    if not word:
        return t.When(t.Zero(row - column), t.ONE, t.ZERO)
    if len(word) == 1:
        return t.Entry(word[0], row, column, *shape(word[0]))
    index = sp.Symbol(f"?k{len(word)}")
    body = _entry_of_word(word[:1], row, index) * _entry_of_word(word[1:], index, column)
    return t.close(t.Sum, index, body, t.Range(t.ONE, shape(word[0])[1]))


def _entry(algebra: Algebra, expr: Expr) -> Expr:
    matrix, row, column = map(algebra.normal, expr.args[:3])
    if not isinstance(matrix, t.Term) or matrix.is_commutative:
        algebra.note("成分で書き下す")
        return algebra.normal(
            sp.Add(*(scale * _entry_of_word(word, row, column) for scale, word in map(_split, t.terms(matrix))))
        )
    size = shape(matrix)[0]
    if isinstance(matrix, t.Matrix):
        kind = matrix.args[1].name
        if kind == "transposed" or (kind == "definite" and t.ORDER(column) < t.ORDER(row)):
            matrix, row, column = flipped(matrix), column, row
        return algebra.atom(t.Entry(matrix, row, column, *shape(matrix)))
    if isinstance(matrix, t.Binder):
        return algebra.normal(matrix.func(t.Entry(matrix.args[0], row, column, *shape(matrix)), *matrix.args[1:]))
    if not (row.is_Integer and column.is_Integer and size.is_Integer and size <= LARGEST_WRITTEN_OUT):
        if isinstance(matrix, t.Literal):
            raise Stuck
        return t.Entry(matrix, row, column, size, size)
    if isinstance(matrix, t.Literal):
        return algebra.normal(matrix.args[0][row - 1][column - 1])
    rows, columns = ([index for index in range(size) if index != left - 1] for left in (column, row))
    everything = list(range(size))
    return algebra.normal(
        (-1) ** (row + column)
        * _leibniz(matrix.args[0], size, rows, columns)
        / _leibniz(matrix.args[0], size, everything, everything)
    )


MATRICES = {
    "word": _word,
    t.Matrix: _letter,
    t.Literal: lambda algebra, expr: expr,
    t.Transposed: _transposed,
    t.Inverse: _inverse,
    t.Det: _det,
    t.Trace: _trace,
    t.Entry: _entry,
}
