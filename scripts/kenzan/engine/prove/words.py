"""A matrix is a sum of words, each a number times a product of letters. These are the ways to take one apart."""

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr, Stuck

Word = tuple[Expr, ...]
SYMMETRIC = ("definite", "symmetric")


def shape(matrix: Expr) -> tuple[Expr, Expr]:
    """Rows and columns of anything but a multiple of the identity."""
    if isinstance(matrix, t.Matrix | t.Inverse | t.Adjugate):
        return matrix.args[-2], matrix.args[-1]
    if isinstance(matrix, t.Transposed):
        return shape(matrix.args[0])[::-1]
    if isinstance(matrix, t.Gradient):
        rows, columns = matrix.domain.args[1:]
        return (rows, columns) if matrix.args[0].is_commutative else (shape(matrix.args[0])[0], rows * columns)
    inner = [arg for arg in matrix.args if isinstance(arg, sp.Expr) and not arg.is_commutative]
    if not inner:
        raise Stuck
    return shape(inner[0])[0], shape(inner[-1] if matrix.is_Mul else inner[0])[1]


def letters(term: Expr) -> Word:
    return t.factors(term)[2]


def is_letter(expr: Expr) -> bool:
    return isinstance(expr, t.Term) and not expr.is_commutative


def split(term: Expr) -> tuple[Expr, Word]:
    return t.separate(term, lambda factor: False)[0], letters(term)


def minus(matrix: Expr, other: Expr) -> Expr:
    """SymPy leaves the negative of a sum of matrices in brackets."""
    return matrix + sp.Add(*(-term for term in t.terms(other)))


def by_word(matrix: Expr) -> dict[Word, Expr]:
    """The whole coefficient of each word, from the shortest word to the longest."""
    found: dict[Word, Expr] = {}
    for scale, word in map(split, t.terms(matrix)):
        found[word] = found.get(word, t.ZERO) + scale
    return {word: found[word] for word in sorted(found, key=lambda word: (len(word), t.ORDER(sp.Mul(*word))))}


def rotations(word: Word) -> list[Word]:
    return [word[start:] + word[:start] for start in range(len(word))]


def trace(word: Word) -> Expr:
    size = shape(word[0])[0]
    return t.Trace(sp.Mul(*word), size, size)


def is_square(word: Word) -> bool:
    return all(shape(letter)[0] == shape(letter)[1] for letter in word)


def kind(letter: Expr) -> str:
    return str(letter.args[1].name) if isinstance(letter, t.Matrix) else ""


def flipped(letter: Expr) -> Expr:
    """The transpose of a letter. It is in normal form only for a named one."""
    if isinstance(letter, t.Matrix):
        name, _, rows, columns = letter.args
        return (
            letter
            if kind(letter) in SYMMETRIC
            else t.Matrix(name, Str("" if kind(letter) else "transposed"), columns, rows)
        )
    return letter.func(t.Transposed(letter.args[0]), *letter.args[1:])


def held(variable: Expr, space: Expr) -> Expr:
    """The letter of a bound variable."""
    return t.Matrix(t.Held(variable), Str(""), *space.args[1:])


def root(letter: Expr) -> Expr:
    """The letter of a definite matrix's square root."""
    name, *indices = letter.args[0].args
    return t.Matrix(t.Call(Str(f"{{{name.name}}}^{{1/2}}"), *indices), *letter.args[1:])


def place(offset: Expr, size: Expr, total: Expr) -> Expr:
    """The columns of the identity that pick one block. Those of size 1 are the unit vectors."""
    return t.ONE if size == total else t.Matrix(t.Place(offset), Str(""), total, size)


def unit(index: Expr, size: Expr) -> Expr:
    return place(index - 1, t.ONE, size)


def is_named(letter: Expr) -> bool:
    """Whether it is one of the page's own matrices, as it stands."""
    return isinstance(letter, t.Matrix) and isinstance(letter.args[0], t.Call) and kind(letter) != "transposed"


def is_place(letter: Expr) -> bool:
    return isinstance(letter, t.Matrix) and isinstance(letter.args[0], t.Place)


def placed(letter: Expr) -> tuple[Expr, Expr, Expr]:
    """The offset, the size and the total of a place or of its transpose."""
    total, size = shape(letter)[:: -1 if kind(letter) else 1]
    return letter.args[0].args[0], size, total


def is_unit(letter: Expr) -> bool:
    return is_place(letter) and placed(letter)[1] == 1


def inner_letters(matrix: Expr) -> list[Expr]:
    """The letters of all its words, also of those under a sum, but not those inside a number or an inverse."""
    found = []
    for letter in (letter for term in t.terms(matrix) for letter in letters(term)):
        found += inner_letters(letter.args[0]) if isinstance(letter, t.Sum) else [letter]
    return found


def end_letters(matrix: Expr, end: int) -> list[Expr]:
    """The first or the last letter of each word, looking into sums."""
    found = []
    for word in filter(None, map(letters, t.terms(matrix))):
        found += end_letters(word[end].args[0], end) if isinstance(word[end], t.Sum) else [word[end]]
    return list(dict.fromkeys(found))
