"""Write out what notes abbreviate: dots in a matrix, a derivative at a point, a variable that is a function."""

from functools import partial

from kenzan.infer.quantities import (
    SPECIAL_FUNCTIONS,
    Key,
    bound,
    coordinates,
    flattened,
    is_call,
    is_derivative,
    is_known,
    is_moment,
    is_quantity,
    key,
    letter_of,
    quantities,
    quantity,
)
from kenzan.infer.spellings import ONE, Formula, bracket, in_each_list, interleaved, number, sign
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, rewritten, scripts_at, spell, split, walk

DOTS = (r"\dots", r"\vdots", r"\ddots")


def completed(statement: Formula, variable: Token) -> Formula:
    """What must be settled before any premise is put in. The variable is that of the latest integral."""
    count = next((letter for letter in "nN" if Key(letter) in quantities(statement)), "")
    return in_each_list(rewritten(statement, _at_its_point), partial(_with_ranges, count=count, variable=variable))


def _with_ranges(tokens: list[Token], count: str, variable: Token) -> Tokens:
    """A bare sum runs over the next index, up to the row's n if it has one. `[F]_a^b` has ends for the variable."""
    for at, token in reversed(list(enumerate(tokens))):
        below, above, end = scripts_at(tokens, at + 1)
        if token.text in (r"\sum", r"\prod") and not (below or above):
            indices = (each.parts[0][:1] for each in walk(tokens[at:]) if is_quantity(each) and each.parts[0])
            if index := next(indices, None):
                ends = [sign("_", [*index, sign("="), *ONE]), sign("^", [quantity(count)])]
                tokens[at + 1 : end] = ends if count else [sign("_", index)]
        elif token.text == "[ ]" and below and above and sign("=") not in below and variable in walk(token.inside):
            tokens[at + 1 : end] = [sign("_", [variable, sign("="), *below]), sign("^", above)]
    return tokens


def without_dots(row: Formula) -> Formula:
    """A matrix with dots is taken at the size at which nothing is left out."""
    sizes: dict[Token, Token] = {}

    def filled(token: Token) -> Token:
        if token.text == "( )" and any(each.text == "," for each in token.inside):
            token = sign("pmatrix", interleaved(split(token.inside, ","), "&"), kind="table")
        if token.kind != "table" or token.text == "cases":
            return token
        cells = [[cell for cell in split(line, "&", *DOTS) if cell] for line in token.parts]
        rows = [line for line in cells if line]
        if rows and any(each.text in DOTS for line in token.parts for each in line):
            for line in (rows[0], [each[0] for each in rows], [each[-1] for each in rows]):
                for name in quantities(tuple(line[-1])) - quantities(tuple(line[0])):
                    sizes.setdefault(quantity(name.text), number(len(line)))
        return sign(token.text, *(interleaved(line, "&") for line in rows), kind="table")

    def without_gaps(tokens: list[Token]) -> Tokens:
        found: list[Token] = []
        for token in tokens:
            if token.text != r"\dots":
                found.append(sizes.get(token, token))
            elif found and found[-1].text in ("+", r"\cdot", r"\times"):
                found.pop()
        return found

    row = rewritten(row, filled)
    return in_each_list(row, without_gaps) if sizes else row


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
    slope = bracket([sign(token.text, top, token.parts[1])], "[ ]")
    return bracket([slope, sign("_", [variable, sign("="), *places[0]])])


def with_dependence(row: Formula) -> Formula:
    """The y of dy/dx is a function of x, unless the row differentiates by y as well."""
    axes = {each.text for each in coordinates(row)}
    varying = {
        key(operand): interleaved(([each] for each in dict.fromkeys(coordinates([token]))), ",")
        for token in filter(is_derivative, walk(row))
        if (operand := _operand(token)) and not is_call(operand) and operand.text not in axes
    }

    def varied(token: Token) -> Token:
        if is_quantity(token) and key(token) in varying:
            return quantity(token.text, token.parts[0], varying[key(token)])
        return token

    return rewritten(row, varied) if varying else row


def opaque(row: Formula) -> Formula:
    """The row with no meaning given to its densities, named distributions, events and measures."""
    if len({token.parts[0] for token in walk(row) if is_moment(token)}) == 1:
        row = rewritten(row, lambda token: quantity(token.text, (), token.parts[1]) if is_moment(token) else token)
    row = rewritten(row, _as_unknown_function)
    # A measure is never negative, where an integral between ends may run backwards.
    moduli = (token for token in walk(row) if token.text in (r"\lvert \rvert", r"\sqrt"))
    if next(filter(is_relation, row)).text != "=" or any(r"\int" in spell([token]) for token in moduli):
        return row
    return in_each_list(row, partial(_over_any_measure, moving=bound(row) | {*map(key, coordinates(row))}))


def _over_any_measure(tokens: list[Token], moving: frozenset[Key]) -> Tokens:
    """Each integral or series runs over a set that is named after its ends, and so is taken to converge."""
    for at in reversed([at for at, token in enumerate(tokens) if token.text in (r"\int", r"\sum")]):
        ends = tuple(tokens[at + 1 : scripts_at(tokens, at + 1)[2]])
        is_series = tokens[at].text == r"\sum" and len(ends) == 2 and r"\infty" in spell(ends)
        index = [*ends[0].inside[:1], sign(r"\in")] if is_series else []
        is_fixed = quantities(ends).isdisjoint(moving - quantities(tuple(index)))
        if is_fixed and (is_series or (tokens[at].text == r"\int" and len(ends) != 1)):
            region = sign(rf"{{\mathcal{{D}}{spell(flattened(ends))}}}", kind="name")
            tokens[at + 1 : at + 1 + len(ends)] = [sign("_", [*index, region])]
    return tokens


def _as_unknown_function(token: Token) -> Token:
    if not is_call(token) or is_moment(token) or token.text in SPECIAL_FUNCTIONS:
        return token
    text, arguments = key(token).text, split(token.parts[1], *SEPARATORS)
    if any(is_relation(each) or each.kind == "text" for each in token.parts[1]):
        text += "".join(each.text for each in walk(token.parts[1]) if each.kind != "bracket")
        arguments = [[quantity(name.text)] for name in sorted(quantities(token.parts[1])) if name == Key(name.text)]
    return quantity(f"{{{text}}}", token.parts[0], interleaved(arguments, ","))
