"""A variable such as a bold Z is one point of an abstract set, so nothing ties it to its parts z_n."""

import re
from collections.abc import Iterator
from itertools import product

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.template import family, shown, slots
from kenzan.core.tree import BINDERS, ZERO, Node, names, var
from kenzan.meaning.joints import HOLE, bound_in, densities_in, free_in, pairs_in
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of


def letter_in(name: str) -> str:
    """The same for x_n, a bold x and a capital X."""
    letter = re.split("[_^']", name)[0]
    return re.sub(r"\\(boldsymbol|hat|bar|tilde)\{|\}", "", letter).lower()


def _script_letters(name: str) -> list[str]:
    scripts = re.sub(r"\\(text|mathrm)\{[^}]*\}", "", "".join(re.split("[_^]", name, maxsplit=1)[1:]))
    return re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", scripts)


def _depth(name: str) -> int:
    """How many subscripts it has."""
    subscript = name.partition("_")[2]
    is_label = re.search(r"\\(text|mathrm)|[A-Z]{2}|[a-z]{3}|\*|^\{0\}", subscript.replace(HOLE, "#"))
    return 0 if is_label or not subscript else 1 + subscript.count(",")


def _holds(whole: str, part: str) -> bool:
    if whole == r"\mathcal{D}":
        return bool(slots(part))
    is_collection = whole.startswith(r"\boldsymbol") or (whole[:1].isupper() and not part[:1].isupper())
    is_collection &= "setminus" not in whole
    return is_collection and letter_in(whole) == letter_in(part) and _depth(whole) < _depth(part)


def refuse_held_parameters(scope: Scope, claim: Node, offset: int) -> None:
    """A density that is left undefined may depend on a stated factor's parameters, unless the factor is given it."""
    varied = bound_in(claim) | {name[:-1] for name in claim.free if name[-1] == "'"}
    for factor, density in product(scope.joints.factors, densities_in(claim)):
        shown_by = free_in([*factor.density.values.values(), *density.values.values()])
        indices = scope.indices.union(*(variable.letters for variable in density.values))
        moved = min((factor.body.free & varied) - shown_by - indices, default=None)
        is_earlier = density.heads.keys() <= factor.density.conditions.keys()
        if moved and density.letter == factor.density.letter and not is_earlier:
            raise Fault(offset, "density.held-parameter", density=density.text, parameter=moved, factor=factor.name)


def refuse_parts(claim: Node, offset: int) -> None:
    """A sum, an integral or a derivative over the one would hold the other fixed."""
    for binder in parts_of(claim, *BINDERS):
        for moved, other in _held(binder):
            raise Fault(offset, "density.whole-and-part", moved=shown(moved), other=shown(other))


def _held(binder: Node) -> Iterator[tuple[str, str]]:
    name, pairs = binder.name, pairs_in(binder.body)
    is_of_density = any(value == var(name) for _, value in pairs)
    others = names(binder.body) if is_of_density else {value.name for _, value in pairs if value.op == Op.VAR}
    # A derivative by an element that the formula does not show leaves no trace of that element.
    is_by_element = binder.op == Op.DIFF and binder.domain == ZERO and name not in binder.body.free
    for other in sorted(others - {name}):
        moved = family(letter_in(other)) if is_by_element else name
        if _holds(moved, other) or _holds(other, moved):
            yield moved, other
    for density in densities_in(binder.body):
        labels = [variable.stem for variable, value in density.values.items() if name not in value.free]
        yield from ((name, label) for label in (density.letter, *labels) if name in _script_letters(label))
    for variable, value in pairs if is_of_density else ():
        without = variable.text.replace(r"\setminus ", "")
        is_among_the_rest = without not in (variable.text, name) and letter_in(without) == letter_in(name)
        if is_among_the_rest or (value.op == Op.CALL and latex(value) == name):
            yield name, variable.text
