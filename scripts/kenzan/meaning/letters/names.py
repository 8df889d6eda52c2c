"""Settle what the scripts of a name mean: `w_0` is one variable, `x_{it}` and `f_\\theta` are members of families."""

from collections.abc import Iterator
from typing import NamedTuple

from kenzan.core.template import SLOT
from kenzan.meaning.scope import Scope
from kenzan.syntax.names import Cut, Name, cuts, is_label, is_word, names_in, placed_names, script_letters
from kenzan.syntax.tokens import Tokens

SHORTEST_WORD = 3  # letters; a shorter script is never taken for a word that lacks its `\mathrm`


class Reading(NamedTuple):
    template: str
    indices: list[Tokens]


def reading(name: Name, above: bool, below: Cut | None) -> Reading:
    """With a slot for the counter above, and for the indices that have been cut out below."""
    template = name.text(below.text if below else None, name.superscript[0].text.replace(" ", SLOT) if above else None)
    counter = [name.counter] if above else []
    return Reading(template, [*counter, *(below.indices if below else ())])


def readings(name: Name) -> Iterator[Reading]:
    """Every way to take the name for a member of a family, the likeliest first."""
    below = cuts(name.subscript) if name.subscript else []
    if name.superscript and not is_label(name.counter):
        yield from (reading(name, True, cut) for cut in (*below, None))
    yield from (reading(name, False, cut) for cut in below)


def as_indexed(name: Name, scope: Scope, bound: frozenset[str] = frozenset()) -> Reading | None:
    """The family that a name is a member of, and its indices; None if its scripts are mere labels."""
    if not (name.subscript or name.superscript):
        return None
    text = name.text()
    if text in bound or scope.knows(text):
        return None
    possible = list(readings(name))
    if len(name.subscript) >= SHORTEST_WORD and _is_word(name.subscript, scope):
        possible = [each for each in possible if each.indices == [name.counter]]
    for each in possible:
        if each.template in scope.definitions:
            return None if text in scope.seen else each
    if is_labelled(name, scope):
        return None
    for each in possible:
        if each.template in scope.declarations and _fits(each, scope, bound):
            return each
    entries = [size for size in scope.shape(name.text("")) if size.name != "1"]
    for each in possible:
        is_entry = len(each.indices) == len(entries) and not name.counter
        if (is_entry or each.template in scope.families) and _fits(each, scope, bound):
            return each
    return _by_its_letters(name, scope)


def is_labelled(name: Name, scope: Scope) -> bool:
    """`\\sigma_x` is named after x, where `\\sigma_N` depends on a count."""
    return name.text() in scope.usage.labelled and not any(map(scope.is_index, script_letters(name)))


def may_be_operator(name: Name) -> bool:
    """Before another factor, as in `\\mathrm{sd} \\, X` and `\\Delta x`, no one takes these for numbers."""
    is_in_a_font = is_word(name.token) or name.base.startswith((r"\mathbb", r"\mathcal"))
    return is_in_a_font or name.text() in ("E", r"\Delta", r"\delta")


def family_of(name: Name, scope: Scope, bound: frozenset[str] = frozenset()) -> Reading:
    """What the scope calls the name, and its indices: none if it is no member of a family."""
    return as_indexed(name, scope, bound) or Reading(name.text(), [])


def key_of(name: Name, scope: Scope, bound: frozenset[str] = frozenset()) -> str:
    return family_of(name, scope, bound).template


def _outer_names(script: Tokens) -> list[Name]:
    return [name for name, _, _ in placed_names(script)]


def _runs(name: Name, scope: Scope) -> bool:
    """Whether something on the page makes the name take several values, as a sum does for the `z_i` of `\\mu_{z_i}`."""
    text = name.text()
    return text in scope.indices or text in scope.usage.varying or as_indexed(name, scope) is not None


def _fits(found: Reading, scope: Scope, bound: frozenset[str]) -> bool:
    """Whether the scripts can be indices of a family that the page has: `S_W` is no member of `S_k`."""
    if found.template in scope.usage.parametrised:
        return True
    declared, fillers = found.template in scope.declarations, scope.usage.fillers.get(found.template, ())
    letters = [name.text() for index in found.indices for name in _outer_names(index)]
    others = [text for text in letters if text not in fillers and not scope.is_index(text)]
    return all(declared and (scope.knows(text) or text in bound) for text in others) or _any_runs(found.indices, scope)


def _any_runs(indices: list[Tokens], scope: Scope) -> bool:
    return any(_runs(name, scope) for index in indices for name in names_in(index))


def _by_its_letters(name: Name, scope: Scope) -> Reading | None:
    above = not is_label(name.counter) and _is_indexing(name.counter, scope)
    possible = cuts(name.subscript) if name.subscript else []
    below = next((cut for cut in possible if any(_is_indexing(index, scope) for index in cut.indices)), None)
    if below and _is_word(name.subscript, scope):
        below = None
    return reading(name, above, below) if above or below else None


def _is_indexing(script: Tokens, scope: Scope) -> bool:
    letters = _outer_names(script)
    return _any_runs([script], scope) or (bool(letters) and all(scope.is_index(each.text()) for each in letters))


def _is_word(script: Tokens, scope: Scope) -> bool:
    """`w_{ridge}` holds an i, but no index. Nor does `S_{DB}`, merely because D is an integer."""
    if len(script) < 2 or not all(token.kind == "name" and token.text.isalpha() for token in script):
        return False
    if all(scope.is_index(token.text) for token in script):
        return False
    running = sum(_runs(Name(token), scope) for token in script)
    return running < (1 if len(script) < SHORTEST_WORD else len(script) - 1)
