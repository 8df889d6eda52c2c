"""Size the bold arguments of a function that the page defines by their components."""

from kenzan.core.op import Op
from kenzan.core.template import family
from kenzan.core.tree import INTEGERS, ONE, apply, rel, var
from kenzan.meaning.linear.vectors import plain_form
from kenzan.meaning.scope import Given, Scope
from kenzan.syntax.names import names_in, whole_name
from kenzan.syntax.tokens import Tokens, spell, split

DENSITIES = ("p", "q", "P")  # their arguments name random variables, which nothing is substituted for


def size_bold_letters(scope: Scope, formulas: list[Tokens]) -> None:
    """Once `f(\\boldsymbol{\\alpha}) := \\sum_{k=1}^K \\alpha_k`, a bold letter is the vector of its K components."""
    parameters = {letter for formula in formulas for letter in _parameters(formula) if plain_form(letter) != letter}
    if not parameters:
        return
    declarations = [split(formula, r"\in", "=", ":=", r"\succ", ":")[0] for formula in formulas]
    introduced = {name.text() for left in declarations for name in map(whole_name, split(left, ",")) if name}
    bold = {name.text() for formula in formulas for name in names_in(formula) if plain_form(name.base) != name.base}
    sizes = {text: size for text in sorted(bold - introduced) if not scope.knows(text) and (size := _size(scope, text))}
    if parameters.isdisjoint(sizes):
        return
    for text, size in sizes.items():
        scope.declare(text, apply(Op.MATRICES, var(size), ONE))
        scope.declare(size, INTEGERS)
        scope.declared.update((text, size))
        scope.givens.append(Given(rel(var(size), r"\ge", 1), rf"{text} \in \mathbb{{R}}^{{{size}}}"))


def _parameters(formula: Tokens) -> set[str]:
    head, *body = split(formula, ":=")
    if not (body and head) or head[-1].text != "( )" or any(token.text in DENSITIES for token in head):
        return set()
    return {name.text() for name in names_in(head[-1].inside)}


def _size(scope: Scope, bold: str) -> str | None:
    """The K, if the plain letter's indices run from 1 to K wherever the page says."""
    slot = (family(plain_form(bold)), 0)
    letters = [letter for letter, slots in scope.usage.slots.items() if slot in slots]
    ranges = {text: ends for letter in letters for text, ends in scope.usage.ranges.get(letter, {}).items()}
    if len(ranges) != 1:
        return None
    ((low, high),) = ranges.values()
    size = whole_name(high)
    return size.text() if size and spell(low) == "1" else None
