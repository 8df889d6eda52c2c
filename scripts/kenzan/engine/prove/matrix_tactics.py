"""Tactics for goals with matrices in them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.linear_maps import as_unknown
from kenzan.engine.prove.matrix_lemmas import other_inverses
from kenzan.engine.prove.matrix_solving import cleared
from kenzan.engine.prove.quadratics import completed
from kenzan.engine.prove.regular import is_defined
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import (
    by_word,
    end_letters,
    flipped,
    is_named,
    letters,
    minus,
    shape,
)

MOST_ENTRIES = 16
MOST_ROUNDS = 4


def _is_small(matrix: Expr) -> bool:
    rows, columns = shape(matrix)
    return bool(rows.is_Integer and columns.is_Integer and rows * columns <= MOST_ENTRIES)


def lemmas(goal: Goal) -> Iterator[Way]:
    """Write the inverses of sums by way of one another, or all in their standard form."""
    for shared in (True, False):
        gap = goal.gap
        for _ in range(MOST_ROUNDS):
            gap = with_other_inverses(goal.algebra, gap, shared=shared)
        if gap != goal.gap:
            yield Way(message("matrix.lemma"), [goal.without(lemmas).of(gap)])


def with_other_inverses(algebra: Algebra, gap: Expr, *, shared: bool) -> Expr:
    """From the inside out."""
    inverses = t.parts(gap, t.Inverse, inside_binders=True)
    atoms = [atom for atom in inverses if atom.args[0].is_Add and t.free(atom) <= t.free(gap)]
    # A symmetric one is best kept, since a trace is written with whichever of a word and its transpose is less.
    atoms.sort(key=lambda atom: (algebra.normal(flipped(atom)) != atom, t.ORDER(atom)))
    forms = other_inverses(algebra, atoms, shared=shared)
    innermost = {atom: form for atom, form in forms.items() if not any(map(atom.args[0].has, forms))}
    return algebra.normal(gap.xreplace(innermost)) if innermost else gap


def invertible_factor(goal: Goal) -> Iterator[Way]:
    """Multiplying by an invertible matrix loses nothing."""
    gap = goal.gap
    if gap.is_commutative:
        return
    if (plain := cleared(goal.algebra, gap)) != gap:
        yield Way(message("rule.invertible-factor"), [goal.of(plain)])
    inverted = [inverse.args[0] for inverse in t.parts(gap, t.Inverse, inside_binders=True)]
    if not (goal.algebra.context.solved or any(matrix.has(sp.Add, t.Sum) for matrix in inverted)):
        return  # the normal form has cancelled all that can be
    sides = [(each.args[0], end) for end in (0, -1) for each in end_letters(gap, end) if isinstance(each, t.Inverse)]
    for matrix, end in sorted(sides, key=lambda side: isinstance(side[0], t.Matrix)):
        yield Way(message("rule.invertible-factor"), [goal.of(gap * matrix if end else matrix * gap)], (matrix,))


def multiple_of_known(goal: Goal) -> Iterator[Way]:
    """An equation that could not be solved for anything still holds when multiplied by a number."""
    algebra = goal.algebra
    for known in algebra.context.known if not goal.gap.is_commutative else ():
        if isinstance(known, t.Zero) and by_word(known.args[0]).keys() == (mine := by_word(goal.gap)).keys():
            word, scale = next(iter(by_word(known.args[0]).items()))
            ratio = algebra.product([(mine[word], 1), (scale, -1)])
            if is_defined(algebra, ratio) and algebra.is_zero(minus(goal.gap, algebra.times(ratio, known.args[0]))):
                yield Way(message("rule.from-equations"), [])


def projections(goal: Goal) -> Iterator[Way]:
    """In v^T A u, equations for A u and for A v give two values, which are therefore equal."""
    algebra = goal.algebra
    images = {word: value for word, value in algebra.context.solved.items() if word.is_Mul and shape(word)[1] == 1}
    found = []
    for one, other in permutations(images, 2):
        (*left, v), (*right, u) = letters(one), letters(other)
        if algebra.normal(t.Transposed(sp.Mul(*left))) == sp.Mul(*right):
            found.append(t.Zero(t.Transposed(images[one]) * u - flipped(v) * images[other]))
    if found:
        informed = assume(algebra, t.And(*found))
        yield Way(message("rule.from-equations"), [goal.without(projections).of(goal.gap, informed)])


def complete_square(goal: Goal) -> Iterator[Way]:
    """A quadratic in a vector is least at its centre, and only there."""
    algebra, gap = goal.algebra, goal.gap
    vectors = [
        letter for letter in t.parts(gap, t.Matrix, inside_binders=True) if is_named(letter) and shape(letter)[1] == 1
    ]
    for vector in (each for each in vectors if not goal.is_equation and t.free(each) <= t.free(gap)):
        with suppress(Stuck):
            variable, space, moved, inner = as_unknown(algebra, gap, vector)
            square = completed(inner, moved, variable, space)
            below, offset = goal.without(complete_square), vector - square.centre
            yield Way(message("matrix.square"), [below.of(square.least)])
            if isinstance(goal.statement, t.Pos):
                distance = t.Trace(t.Transposed(offset) * offset, t.ONE, t.ONE)
                yield Way(message("matrix.square"), [below.asking(t.NonNeg(square.least)), below.of(distance)])


def by_entries(goal: Goal) -> Iterator[Way]:
    if goal.gap.is_commutative:
        return
    sizes = shape(goal.gap)
    if _is_small(goal.gap):
        places = product(*(map(sp.Integer, range(1, size + 1)) for size in sizes))
        yield Way(message("rule.by-entries"), [goal.of(t.Entry(goal.gap, *place, *sizes)) for place in places])
    elif goal.gap.has(t.Entry, t.Sum, t.Place):
        row, inner = enter(goal.algebra, t.Range(t.ONE, sizes[0]))
        column, inner = enter(inner, t.Range(t.ONE, sizes[1]))
        entry = t.Entry(goal.gap, row, t.ONE if sizes[1] == 1 else column, *sizes)
        yield Way(message("rule.by-entries"), [goal.of(entry, inner.in_mode(Mode.COMPONENTS))])


def _bases(algebra: Algebra) -> Iterator[Expr]:
    """A member of each family that has as many orthonormal vectors as there are dimensions."""
    found = [letter for rule in algebra.context.rules for letter in t.parts(rule.statement, t.Matrix)]
    columns = [
        letter for letter in found if is_named(letter) and shape(letter)[1] == 1 and len(letter.args[0].args) == 2
    ]
    for vector in dict.fromkeys(_member(column, t.ONE) for column in columns):
        one, inner = enter(algebra, t.Range(t.ONE, shape(vector)[0]))
        other, inner = enter(inner, t.Range(t.ONE, shape(vector)[0]))
        overlap = flipped(_member(vector, one)) * _member(vector, other)
        if inner.normal(overlap - t.When(t.Zero(one - other), t.ONE, t.ZERO)) is t.ZERO:
            yield vector


def _member(vector: Expr, index: Expr) -> Expr:
    return t.Matrix(t.Call(vector.args[0].args[0], index), *vector.args[1:])


def orthonormal_basis(goal: Goal) -> Iterator[Way]:
    """A matrix is known by what it does to a basis, and so are its trace and its determinant."""
    for vector in _bases(goal.algebra) if goal.gap.has(t.Matrix) else ():
        size, below = shape(vector)[0], goal.without(orthonormal_basis)
        index, inner = enter(goal.algebra, t.Range(t.ONE, size))
        member, rule = _member(vector, index), message("matrix.basis")
        if goal.gap.is_commutative:
            atoms = t.parts(goal.gap, t.Trace, t.Det)
            forms = {atom: form for atom in atoms if (form := _in_basis(inner, atom, member, index)) is not None}
            if forms:
                yield Way(rule, [below.of(goal.gap.xreplace(forms))])
        elif size in shape(goal.gap):
            image = goal.gap * member if shape(goal.gap)[1] == size else flipped(member) * goal.gap
            yield Way(rule, [below.of(image, inner)])


def _in_basis(algebra: Algebra, atom: Expr, member: Expr, index: Expr) -> Expr | None:
    matrix, size, indices = atom.args[0], shape(member)[0], t.Range(t.ONE, shape(member)[0])
    if isinstance(atom, t.Det):
        image = by_word(algebra.times(matrix, member)) if atom.args[1] == size else {}
        return t.close(t.Prod, index, image[member,], indices) if list(image) == [(member,)] else None
    if atom.args[1] == size:
        return t.close(t.Sum, index, flipped(member) * matrix * member, indices)
    *start, last = letters(matrix)
    if shape(last) != (size, 1) or matrix.has(member.args[0].args[0]):
        return None
    return t.close(t.Sum, index, sp.Mul(*start) * member * flipped(member) * last, indices)


MATRIX_TACTICS = (
    complete_square,
    multiple_of_known,
    lemmas,
    invertible_factor,
    projections,
    orthonormal_basis,
    by_entries,
)
