"""Write out what notes abbreviate: dots in a matrix, a derivative at a point, a variable that is a function."""

from dataclasses import replace
from itertools import takewhile

from kenzan.infer.arrays import letter_of
from kenzan.infer.quantities import (
    ORDERS,
    SPECIAL_FUNCTIONS,
    Formula,
    Key,
    bound,
    changed,
    coordinates,
    flattened,
    is_call,
    is_derivative,
    is_known,
    is_moment,
    is_quantity,
    key,
    quantities,
    quantity,
    walk,
)
from kenzan.infer.spellings import bracket, interleaved, sign
from kenzan.infer.usage import SEPARATORS
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tokens import Token, Tokens, spell, split

DOTS = (r"\dots", r"\vdots", r"\ddots")


def completed(statement: Formula) -> Formula:
    """What must be settled before any premise is put in."""
    count = next((letter for letter in "nN" if Key(letter) in quantities(statement)), "")
    return _with_indices(changed(statement, _at_its_point), count)


def _with_indices(tokens: Tokens, count: str) -> Formula:
    """A bare sum runs over the next index, from 1 to the row's n if it has one."""
    found = [replace(token, parts=tuple(_with_indices(part, count) for part in token.parts)) for token in tokens]
    for at in reversed([at for at, token in enumerate(found[:-1]) if token.text in (r"\sum", r"\prod")]):
        indices = (token.parts[0][:1] for token in walk(found[at:]) if is_quantity(token) and token.parts[0])
        if found[at + 1].text not in ("_", "^") and (index := next(indices, None)):
            ends = [sign("_", [*index, sign("="), sign("1", kind="number")]), sign("^", [quantity(count)])]
            found[at + 1 : at + 1] = ends if count else [sign("_", index)]
    return tuple(found)


def without_dots(row: Formula) -> Formula:
    """A matrix with dots is taken at the size at which nothing is left out."""
    sizes: dict[Token, Token] = {}

    def filled(token: Token) -> Token:
        if token.text == "( )" and any(each.text == "," for each in token.inside):
            token = sign("pmatrix", interleaved([*split(token.inside, ",")], "&"), kind="table")
        if token.kind != "table" or token.text == "cases":
            return token
        cells = [[cell for cell in split(line, "&", *DOTS) if cell] for line in token.parts]
        rows = [line for line in cells if line]
        if rows and any(each.text in DOTS for line in token.parts for each in line):
            for line in (rows[0], [each[0] for each in rows], [each[-1] for each in rows]):
                for name in quantities(tuple(line[-1])) - quantities(tuple(line[0])):
                    sizes.setdefault(quantity(name.text), sign(str(len(line)), kind="number"))
        return sign(token.text, *(interleaved([*line], "&") for line in rows), kind="table")

    filled_in = changed(changed(row, filled), lambda token: sizes.get(token, token))
    return _without_gaps(filled_in) if sizes else filled_in


def _without_gaps(tokens: Tokens) -> Formula:
    found: list[Token] = []
    for token in tokens:
        if token.text != r"\dots":
            found.append(replace(token, parts=tuple(map(_without_gaps, token.parts))))
        elif found and found[-1].text in ("+", r"\cdot", r"\times"):
            found.pop()
    return tuple(found)


def _operand(derivative: Token) -> Token | None:
    """The y of dy/dx."""
    last = derivative.parts[0][-1]
    return last if is_quantity(last) and len([*filter(is_quantity, derivative.parts[0])]) == 1 else None


def _at_its_point(token: Token) -> Token:
    """`d M(0) / dt` is the derivative of M(t) at 0, and `d L(\\hat\\mu) / d\\mu` that of L at the estimate."""
    if not is_derivative(token) or not (call := _operand(token)) or len({*coordinates([token])}) != 1:
        return token
    variable, arguments = coordinates([token])[0], split(call.parts[1], *SEPARATORS)
    if not is_call(call) or is_known(call) or variable in walk(call.parts[1]):
        return token
    places = [each for each in arguments if len(arguments) == 1 or letter_of(each[0].text) == letter_of(variable.text)]
    if len(places) != 1:
        return token
    general = interleaved([[variable] if each is places[0] else each for each in arguments], ",")
    top = (*token.parts[0][:-1], quantity(call.text, call.parts[0], general))
    slope = bracket([replace(token, parts=(top, token.parts[1]))], "[ ]")
    return bracket([slope, sign("_", [variable, sign("="), *places[0]])])


def with_dependence(row: Formula) -> Formula:
    """The y of dy/dx is a function of x, unless the row differentiates by y as well."""
    axes = {each.text for each in coordinates(row)}
    varying = {
        key(operand): interleaved([[each] for each in dict.fromkeys(coordinates([token]))], ",")
        for token in filter(is_derivative, walk(row))
        if (operand := _operand(token)) and not is_call(operand) and operand.text not in axes
    }

    def varied(token: Token) -> Token:
        if is_quantity(token) and key(token) in varying:
            return quantity(token.text, token.parts[0], varying[key(token)])
        return token

    return changed(row, varied) if varying else row


def opaque(row: Formula) -> Formula:
    """The row with no meaning given to its densities, named distributions, events and measures."""
    if len({token.parts[0] for token in walk(row) if is_moment(token)}) == 1:
        row = changed(row, lambda token: quantity(token.text, (), token.parts[1]) if is_moment(token) else token)
    row = changed(row, _as_unknown_function)
    # A measure is never negative, where an integral between ends may run backwards.
    moduli = (token for token in walk(row) if token.text in (r"\lvert \rvert", r"\sqrt"))
    if next(filter(is_relation, row)).text != "=" or any(r"\int" in spell([token]) for token in moduli):
        return row
    return _over_any_measure(row, bound(row) | {*map(key, coordinates(row))})


def _over_any_measure(tokens: Tokens, moving: frozenset[Key]) -> Formula:
    """Each integral or series runs over a set that is named after its ends, and so is taken to converge."""
    found = [replace(token, parts=tuple(_over_any_measure(part, moving) for part in token.parts)) for token in tokens]
    for at in reversed(range(len(found))):
        ends = tuple(takewhile(lambda token: token.text in ("_", "^"), found[at + 1 : at + 3]))
        series = found[at].text == r"\sum" and len(ends) == 2 and r"\infty" in spell(ends)
        index = [*ends[0].inside[:1], sign(r"\in")] if series else []
        if (series or (found[at].text == r"\int" and len(ends) != 1)) and not quantities(ends) & moving - {
            *map(key, index[:1])
        }:
            region = sign(rf"{{\mathcal{{D}}{spell(flattened(ends))}}}", kind="name")
            found[at + 1 : at + 1 + len(ends)] = [sign("_", [*index, region])]
    return tuple(found)


def _as_unknown_function(token: Token) -> Token:
    if not is_call(token) or is_moment(token) or token.text in (*SPECIAL_FUNCTIONS, *ORDERS):
        return token
    arguments: Tokens = interleaved([*split(token.parts[1], *SEPARATORS)], ",")
    text = key(token).text
    if any(is_relation(each) or each.kind == "text" for each in token.parts[1]):
        text += "".join(each.text if each.kind != "bracket" else "" for each in walk(token.parts[1]))
        names = [name.text for name in sorted(quantities(token.parts[1])) if not (name.indices or name.arguments)]
        arguments = interleaved([[quantity(name)] for name in names], ",")
    return quantity(f"{{{text}}}", token.parts[0], arguments)
