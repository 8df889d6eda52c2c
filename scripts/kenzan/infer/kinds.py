"""What a whole page says about its names: which are indices, arrays or random, and what bounds it states."""

import re
from dataclasses import dataclass

from kenzan.infer.arrays import arrays_of, transposed
from kenzan.infer.notes import Notes
from kenzan.infer.quantities import Key, is_moment, is_quantity, key, letter_of, quantities
from kenzan.infer.spellings import Formula
from kenzan.meaning.statements import sides
from kenzan.syntax.tokens import spell, split, walk

INDEPENDENCE = re.compile(r"independen|i\.?i\.?d|uncorrelated|独立|無相関", re.I)
SYMMETRY = re.compile(
    r"covariance|precision|symmetr|definite|normal|projection|diagonal|共分散|精度|対称|正定値|ガウス|正規|射影|対角|ヘッセ|グラム",
    re.I,
)
MATRICES = re.compile(r"matri[xc]e?s?\b(?!\})|行列", re.I)
BOUNDING = ("<", ">", r"\le", r"\ge")


@dataclass(frozen=True)
class Kinds:
    """Sorted tuples, since this is part of the cache's key."""

    indices: tuple[Key, ...] = ()
    arrays: tuple[Key, ...] = ()  # a capital is a matrix, any other letter a column
    symmetric: tuple[Key, ...] = ()  # wherever they are square
    transposed: tuple[Key, ...] = ()
    random: tuple[Key, ...] = ()
    independent: bool = False
    defined: tuple[Key, ...] = ()  # on the left of some equation
    bounds: tuple[tuple[int, Formula], ...] = ()  # such as 0 < p < 1 in the prose, each with its offset


def _alone(side: Formula) -> set[Key]:
    return {key(side[0])} if len(side) == 1 and is_quantity(side[0]) else set()


def _random(notes: Notes, indices: set[Key]) -> set[Key]:
    """What is said to follow a distribution, and what stands alone in a moment."""
    found = {name for link in notes.links if link.sign == r"\sim" for name in _alone(link.left)}
    for moment in (token for formula in notes.formulas for token in walk(formula) if is_moment(token)):
        for argument in split(moment.parts[1], ",", r"\mid"):
            inside = quantities(tuple(argument)) - indices
            found |= inside if len(inside) == 1 else set()
    return found


def _is_bound(statement: Formula) -> bool:
    operands, signs = sides(statement)
    plain = all(token.kind in ("quantity", "number") or token.text in ",-" for side in operands for token in side)
    return plain and bool(signs) and all(each.text in BOUNDING for each in signs)


def kinds_of(notes: Notes) -> Kinds:
    text, formulas = notes.source.text[notes.source.body :], list(dict.fromkeys(notes.formulas))
    indices = {Key(letter) for letter in notes.usage.indices}
    sized = (link for link in notes.links if link.sign == r"\in" and re.match(r"\\mathbb\{R\}.*\^", spell(link.right)))
    stated = {name for link in sized for piece in split(link.left, ",") for name in _alone(tuple(piece))}
    turned = transposed(formulas)
    arrays = arrays_of(formulas, stated | turned, speaks_of_matrices=bool(MATRICES.search(text)))
    symmetric = {name for name in arrays if name not in turned or letter_of(name.text) in (r"\Sigma", r"\Lambda")}
    return Kinds(
        indices=tuple(sorted(indices)),
        arrays=tuple(sorted(arrays)),
        symmetric=tuple(sorted(symmetric)) if SYMMETRY.search(text) else (),
        transposed=tuple(sorted(turned)),
        random=tuple(sorted(_random(notes, indices))),
        independent=bool(INDEPENDENCE.search(text)),
        defined=tuple(sorted({name for link in notes.links if link.sign == "=" for name in _alone(link.head)})),
        bounds=tuple((offset, statement) for offset, statement in notes.inline if _is_bound(statement)),
    )
