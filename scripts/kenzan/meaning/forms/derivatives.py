"""Derivatives that are written as fractions, by a number, a vector or a matrix, and Jacobians."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.tree import Node, apply, names
from kenzan.meaning.forms.operators import take_body
from kenzan.meaning.forms.variation import Target, differentiate, read_target, released
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.letters.names import key_of
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import Parameter, Reader
from kenzan.syntax.names import is_name, read_name
from kenzan.syntax.parser import Factor, product
from kenzan.syntax.tokens import Token, Tokens, spell, split, text_at

D = ("d", r"\mathrm{d}", r"\partial")
HIGHEST_ORDER = 10


def is_derivative(parser: Reader, fraction: Token) -> bool:
    top, bottom = fraction.parts
    if not (top and len(bottom) > 1 and top[0].text in D and bottom[0].text in D):
        return False
    if top[0].text != "d":
        return True
    named = bottom[1].kind == "name" or (bottom[1].text in ("( )", r"\log") and len(top) == 1)
    is_number = parser.scope.knows("d") or "d" in parser.bound
    return named and not (is_number and bottom[1].text == "( )")


def _order(script: Tokens) -> int:
    """The number in a lone `^2`, or else 0."""
    digits = spell(script[0].inside) if script and script[0].text == "^" else ""
    return min(int(digits[:3]), HIGHEST_ORDER + 1) if digits.isdigit() else 0


def _without_order(piece: list[Token]) -> tuple[list[Token], int]:
    """`x_i^2` or `x^2_i` as x_i, twice."""
    for at in range(len(piece) - 1, 0, -1):
        if count := _order(piece[at:]):
            return piece[:at] + piece[at + 1 :], count
    return piece, 1


def _targets(parser: Reader, fraction: Token, order: int) -> list[Target]:
    """In a first derivative `\\sigma^2` is what varies; in a second, sigma varies twice."""
    pieces = split(fraction.parts[1], *D)[1:]
    if len(pieces) != order:
        pieces = [piece for piece, count in map(_without_order, pieces) for _ in range(count)]
    if len(pieces) != order or order > HIGHEST_ORDER or not all(pieces):
        raise Fault(fraction, "derivatives.order", highest=HIGHEST_ORDER)
    return [read_target(parser, piece, fraction) for piece in pieces]


def derivative(parser: Reader) -> list[Factor] | None:
    fraction = parser.token
    if not is_derivative(parser, fraction):
        return None
    parser.take()
    top, bottom = (part[1:] for part in fraction.parts)
    if [token.text for token in (*top, *bottom)] == ["( )", "( )"] and len(split(bottom[0].inside, ",")) > 1:
        return [Factor(parser.postfix(_jacobian(parser, fraction)), fraction)]
    operand = top[1:] if _order(top) else top
    targets = _targets(parser, fraction, _order(top) or 1)
    if operand:
        return [Factor(parser.postfix(_of_tokens(parser, operand, targets, fraction)), fraction)]
    parser.tokens[parser.at :] = with_arguments(parser, parser.tokens[parser.at :], targets)
    body, spilled = _operand(parser, fraction, targets)
    rest = [replace(factor, node=released(factor.node, targets)) for factor in spilled]
    return [Factor(differentiate(parser.scope, body, targets, fraction), fraction), *rest]


def letters_of(targets: list[Target]) -> list[str]:
    return [target.letter for target in targets if target.letter]


def varies(node: Node, targets: list[Target]) -> bool:
    return any(target.variable.name in names(node) for target in targets)


def _of_tokens(parser: Reader, operand: Tokens, targets: list[Target], fraction: Token) -> Node:
    completed = with_arguments(parser, operand, targets)
    body = parser.read(completed, *letters_of(targets))
    if _is_stray(parser, body, targets) or (len(completed) > len(operand) and not varies(body, targets)):
        parser.doubt(fraction, message("derivatives.stray", name=spell(operand), variable=targets[0].variable.name))
    return differentiate(parser.scope, body, targets, fraction)


def function_ahead(parser: Reader, tokens: Tokens) -> tuple[str, int] | None:
    """The function that opens the tokens, perhaps under a logarithm, and where its name ends."""
    start = 1 if text_at(tokens, 0) == r"\log" else 0
    if start >= len(tokens) or not is_name(tokens[start]):
        return None
    name, end = read_name(tokens, start)
    key = key_of(name, parser.scope, parser.bound)
    return (key, end) if parser.scope.arity(key) else None


def _is_stray(parser: Reader, body: Node, targets: list[Target]) -> bool:
    """A reader takes y in dy/dx for a function of x. As a variable of its own it would make the derivative 0."""
    unknown = body.op == Op.VAR and body.name not in parser.bound and not parser.scope.knows(body.name)
    return unknown and not any(body.name in target.subject.free | {target.letter} for target in targets)


def with_arguments(parser: Reader, tokens: Tokens, targets: list[Target]) -> list[Token]:
    """A function that opens the tokens without its brackets, as in dE/dw, gets its usual arguments."""
    key, end = function_ahead(parser, tokens) or ("", 0)
    if not key or text_at(tokens, end) in BRACKETS or key in parser.bound or parser.scope.is_random(key):
        return list(tokens)
    bracket = _usual_arguments(parser, key, targets, tokens[end - 1])
    return [*tokens[:end], bracket, *tokens[end:]] if bracket else list(tokens)


def _usual_arguments(parser: Reader, function: str, targets: list[Target], place: Token) -> Token | None:
    """The bracket of its definition, or for a function of one variable that the page does not name, the target."""
    scope, letters = parser.scope, list(dict.fromkeys(letters_of(targets)))
    definition, is_open = scope.definitions.get(function), len(letters) == scope.arity(function) == 1
    if definition and is_open:
        own = definition.patterns[0]
        is_open = own == Parameter(own.name) and not scope.knows(own.name) and letters[0] not in definition.body.free
    if is_open:
        return place.instead("( )", "bracket", [place.instead(letters[0], "name")])
    return definition.bracket if definition else None


def _operand(parser: Reader, fraction: Token, targets: list[Target]) -> tuple[Node, list[Factor]]:
    factors, rest = take_body(parser, *letters_of(targets))
    first, others = factors[0], [factor for factor in factors[1:] if factor.token.text != "/"]
    closed = first.token.text in BRACKETS and not shape_of(parser.scope, released(first.node, targets))
    doubtful = closed and any(varies(factor.node, targets) for factor in others)
    if doubtful and parser.ambiguous(fraction, r"\left(\frac{d}{dx} f\right) g", r"\frac{d}{dx} \left[f g\right]"):
        return first.node, factors[1:] + rest
    if any(varies(factor.node, targets) for factor in rest):  # a family's member is no bound letter
        return product(factors + rest), []
    return product(factors), rest


def _jacobian(parser: Reader, fraction: Token) -> Node:
    tops, bottoms = (split(part[1].inside, ",") for part in fraction.parts)
    targets = [read_target(parser, piece, fraction) for piece in bottoms]
    rows = [[_partial(parser, top, target, targets, fraction) for target in targets] for top in tops]
    return apply(Op.JACOBIAN, arrays.written_out(rows))


def _partial(parser: Reader, top: Tokens, target: Target, targets: list[Target], fraction: Token) -> Node:
    """The other variables of the Jacobian are held fixed, so none of them may be defined from what is above."""
    body = parser.read(with_arguments(parser, top, targets), *letters_of(targets))
    defined = [each for each in targets if each.subject.op == Op.NAMED and names(each.subject) & names(body)]
    if defined or _is_stray(parser, body, targets):
        raise Fault(fraction, "derivatives.jacobian", name=spell(top))
    return released(differentiate(parser.scope, body, [target], fraction), targets)
