"""Which matrices are positive definite, or at least semidefinite. They need not be in normal form."""

from collections.abc import Mapping
from typing import Protocol, Self

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr
from kenzan.engine.prove.words import (
    Word,
    flipped,
    is_place,
    is_square,
    kind,
    letters,
    minus,
    place,
    placed,
    rotations,
    shape,
    split,
)

DEFINITE, SEMIDEFINITE, UNKNOWN = 2, 1, 0


class Knowledge(Protocol):
    """What a proof's context can tell."""

    @property
    def solved(self) -> Mapping[Expr, Expr]: ...
    def signs(self, expr: Expr) -> frozenset[int]: ...
    def deeper(self) -> tuple[Expr, Self]: ...
    def knowing(self, *statements: Expr) -> Self: ...


def grade_of(atom: Expr, known: Knowledge) -> int:
    """Of a determinant or a trace: whether it is positive, or at least not negative."""
    matrix = atom.args[0]
    if isinstance(atom, t.Trace):
        return _trace_grade(matrix, known)
    shift, *others = sorted(map(split, t.terms(matrix)), key=lambda piece: len(piece[1])) or [(t.ZERO, ())]
    if len(others) == 1 and not shift[1] and _number(shift[0], known) == DEFINITE:
        scale, word = others[0]
        if _number(scale, known) and _trace_grade(sp.Mul(*word), known):
            return DEFINITE  # nor has a product of two semidefinite matrices a negative eigenvalue
    return grade(matrix, known)


def entry_axioms(entry: Expr, matrix: Expr, row: Expr, column: Expr, *sizes: Expr) -> list[Expr]:
    """A definite matrix has a positive diagonal, and positive principal minors of order 2."""
    letter = matrix.args[0] if isinstance(matrix, t.Inverse) else matrix
    if kind(letter) != "definite":
        return []
    first, second = (t.Entry(matrix, index, index, *sizes) for index in (row, column))
    return [t.Pos(first), t.Pos(second), t.Or(t.Zero(row - column), t.Pos(first * second - entry**2))]


def _number(number: Expr, known: Knowledge) -> int:
    signs = known.signs(number)
    return UNKNOWN if -1 in signs else SEMIDEFINITE if 0 in signs else DEFINITE


def grade(matrix: Expr, known: Knowledge) -> int:
    """A sum of semidefinite terms is definite if one of them is."""
    if is_schur_complement(matrix, known):
        return DEFINITE
    for value in _definite_values(known):
        if len(t.terms(rest := minus(matrix, value))) < len(t.terms(matrix)) and grade(rest, known):
            return DEFINITE
    pieces = map(split, t.terms(matrix))
    grades = [min(_number(scale, known), _word_grade(_spelled(word), known)) for scale, word in pieces]
    return max(grades, default=SEMIDEFINITE) if all(grades) else UNKNOWN


def _definite_values(known: Knowledge) -> list[Expr]:
    """What definite matrices have been replaced by."""
    return [value for letter, value in known.solved.items() if kind(letter) == "definite"]


def is_schur_complement(matrix: Expr, known: Knowledge) -> bool:
    """X'PX - X'PY (Y'PY)^-1 Y'PX, where P is definite and X and Y are the places of two blocks."""
    corner = min(map(letters, t.terms(matrix)), key=len, default=())
    if (
        len(t.terms(matrix)) != 2
        or len(corner) != 3
        or not is_place(corner[2])
        or _word_grade(corner, known) != DEFINITE
    ):
        return False
    whole, one, (offset, size, total) = corner[1], corner[2], placed(corner[2])
    other = place(t.ZERO if offset else size, total - size, total)
    inverse = t.Inverse(flipped(other) * whole * other, total - size, total - size)
    schur = flipped(one) * whole * one - flipped(one) * whole * other * inverse * flipped(other) * whole * one
    return bool(matrix == schur and (offset == 0 or offset + size == total))


def _mirror(letter: Expr) -> Expr:
    if isinstance(letter, t.Transposed):
        return letter.args[0]
    return flipped(letter) if isinstance(letter, t.Matrix) else t.Transposed(letter)


def _spelled(word: Word) -> Word:
    """With the transpose of a product as a product of transposes."""
    found: list[Expr] = []
    for letter in word:
        scale, inner = split(letter.args[0]) if isinstance(letter, t.Transposed) else (t.ZERO, ())
        found += map(_mirror, reversed(_spelled(inner))) if scale == 1 and inner else [letter]
    return tuple(found)


def _word_grade(word: Word, known: Knowledge) -> int:
    """B^T M B is semidefinite if M is, and definite if M is and B loses nothing."""
    if len(word) < 2:
        return _letter_grade(word[0], known) if word else DEFINITE
    first, last = word[0], word[-1]
    if first != _mirror(last) and not (first == last and _letter_grade(last, known)):
        return UNKNOWN
    inner = _word_grade(word[1:-1], known)
    if inner != DEFINITE:
        return inner
    has_full_rank = len(word) > 2 and _is_regular(first * last, known)
    return DEFINITE if has_full_rank or _is_injective(last, known) else SEMIDEFINITE


def _is_regular(square: Expr, known: Knowledge) -> bool:
    """A 1 by 1 product is written as its trace."""
    head = t.Trace if shape(square)[0] == 1 else t.Det
    return 0 not in known.signs(head(square, *shape(square)))


def _is_injective(letter: Expr, known: Knowledge) -> bool:
    if letter.is_commutative:
        return False
    if isinstance(letter, t.Inverse) or kind(letter) == "definite" or (is_place(letter) and not kind(letter)):
        return True
    if not is_square((letter,)):
        return False
    return any(_is_regular(each, known) for each in (letter, _mirror(letter)))


def _letter_grade(letter: Expr, known: Knowledge) -> int:
    if isinstance(letter, t.Inverse):
        return DEFINITE if grade(letter.args[0], known) else UNKNOWN
    if isinstance(letter, t.Sum):
        return _sum_grade(letter, known)
    if letter.is_Add or isinstance(letter, t.Transposed):
        return grade(letter if letter.is_Add else letter.args[0], known)
    return DEFINITE if kind(letter) == "definite" else UNKNOWN


def _sum_grade(total: Expr, known: Knowledge) -> int:
    variable, inner = known.deeper()
    (body, condition), domain = total.opened(variable), total.domain
    inner = inner.knowing(t.inside(variable, domain), condition)
    found = grade(body, inner)
    if not (found and condition == t.TRUE and t.is_counted(domain)):
        return min(found, SEMIDEFINITE)
    if found == DEFINITE:
        return max(_number(t.length(domain), known), SEMIDEFINITE)
    scale, word = split(body) if not body.is_Add else (t.ZERO, ())
    word = _spelled(word)
    is_diagonal = len(word) == 2 and is_place(word[0]) and placed(word[0]) == (variable - 1, 1, domain.args[1])
    return _number(scale, inner) if is_diagonal and domain.args[0] == 1 else SEMIDEFINITE


def _trace_grade(matrix: Expr, known: Knowledge) -> int:
    """The trace of a product of two semidefinite matrices is not negative."""
    scale, word = split(matrix)
    if not word or scale != 1:
        return UNKNOWN
    word = _spelled(letters(matrix))
    pairs = [(turned[:cut], turned[cut:]) for turned in rotations(word) for cut in range(len(word))]
    return max(min(_word_grade(first, known), _word_grade(second, known)) for first, second in pairs)
