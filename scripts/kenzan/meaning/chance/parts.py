"""A variable such as a bold Z is one point of an abstract set, so nothing ties it to its parts z_n."""

import re
from itertools import product

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.template import family, shown, slots
from kenzan.core.tree import BINDERS, ZERO, Node, names, var
from kenzan.meaning.joints import HOLE, densities_in
from kenzan.meaning.scope import Scope


def letter_in(name: str) -> str:
    """The same for x_n, a bold x and a capital X."""
    letter = re.split("[_^']", name)[0]
    return re.sub(r"\\(boldsymbol|hat|bar|tilde)\{|\}", "", letter).lower()


def _depth(name: str) -> int:
    """How many subscripts it has."""
    subscript = name.partition("_")[2]
    is_label = re.search(r"\\(text|mathrm)|[A-Z]{2}|[a-z]{3}|\*|^\{0\}", subscript.replace(HOLE, "#"))
    return 0 if is_label or not subscript else 1 + subscript.count(",")


def _holds(whole: str, part: str) -> bool:
    if whole == r"\mathcal{D}":
        return bool(slots(part))
    is_collection = whole.startswith(r"\boldsymbol") or (whole[:1].isupper() and not part[:1].isupper())
    return is_collection and letter_in(whole) == letter_in(part) and _depth(whole) < _depth(part)


def refuse_held_parameters(scope: Scope, claim: Node, offset: int) -> None:
    """A density that is left undefined may depend on a stated factor's parameters, unless the factor is given it."""
    varied = {part.name for part in claim.parts if part.op in BINDERS} | {
        name[:-1] for name in claim.free if name[-1] == "'"
    }
    for factor, density in product(scope.joints.factors, densities_in(claim)):
        own = frozenset[str]().union(
            *(value.free for value in (*factor.density.values.values(), *density.values.values()))
        )
        moved = (
            (factor.body.free & varied)
            - own
            - scope.indices
            - {name for each in density.values for index in each.indices for name in index.free}
        )
        is_earlier = density.heads.keys() <= factor.density.conditions.keys()
        if moved and density.letter == factor.density.letter and not is_earlier:
            raise Fault(
                offset, "density.held-parameter", density=density.text, parameter=min(moved), factor=factor.name
            )


def refuse_parts(claim: Node, offset: int) -> None:
    """A sum, an integral or a derivative over the one would hold the other fixed."""
    for binder in (part for part in claim.parts if part.op in (Op.SUM, Op.INT, Op.DIFF)):
        densities = densities_in(binder.body)
        values = {value for density in densities for value in density.values.values()}
        is_of_density = var(binder.name) in values
        others = names(binder.body) if is_of_density else {value.name for value in values if value.op == Op.VAR}
        is_by_element = binder.op == Op.DIFF and binder.domain == ZERO  # the element itself has left no trace
        for other in sorted(others) if is_by_element and binder.name not in binder.body.free else ():
            if _holds(other, family(letter_in(other))):
                raise Fault(offset, "density.whole-and-part", moved=shown(family(letter_in(other))), other=other)
        moved = binder.name
        for other in sorted(others - {binder.name}):
            if _holds(moved, other) or _holds(other, moved):
                raise Fault(offset, "density.whole-and-part", moved=shown(moved), other=shown(other))
