"""`\\nabla`: by the variable below it, or else by the one vector that its function takes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.sizes import Shape
from kenzan.core.tree import ONE, Node, apply, fresh, num, substitute, var
from kenzan.meaning.forms.derivatives import function_ahead, letters_of, varies, with_arguments
from kenzan.meaning.forms.operators import take_body
from kenzan.meaning.forms.variation import Target, differentiate, gradient, read_target, released
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.vectors import TRANSPOSING, is_transposed, is_transposed_at, shape_of
from kenzan.meaning.scope import Reader
from kenzan.syntax.names import placed_names
from kenzan.syntax.parser import Factor, product
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, descend, spell, split, text_at, with_commas

NABLA = r"\nabla"


@dataclass(frozen=True)
class Sign:
    below: Tokens
    transposed: bool = False


@dataclass(frozen=True)
class Application:
    """A function with its brackets, right after the signs."""

    bracket: int  # its place among the parser's tokens
    parameters: tuple[str, ...]
    mentioned: frozenset[str]  # the other letters of its definition


def _signs(parser: Reader) -> list[Sign]:
    found: list[Sign] = []
    while token := parser.accept(NABLA):
        below, above = parser.scripts()
        if spell(above) not in ("", "2", *TRANSPOSING):
            raise Fault(token, "derivatives.nabla-power")
        found += [Sign(below, spell(above) in TRANSPOSING)] * (2 if spell(above) == "2" else 1)
    named = next((sign.below for sign in found if sign.below), ())
    return [replace(sign, below=sign.below or named) for sign in reversed(found)]


def nabla(parser: Reader) -> list[Factor]:
    token = parser.token
    signs = _signs(parser)
    targets = [read_target(parser, sign.below, token) for sign in signs if sign.below]
    parser.tokens[parser.at :] = with_arguments(parser, parser.tokens[parser.at :], targets)
    application = _application(parser)
    if application and not targets and (partials := _by_all_arguments(parser, application, signs)):
        return [Factor(parser.postfix(partials), token)]
    if application and (position := _argument(parser, application, targets, token)) is not None:
        return [Factor(parser.postfix(_at_argument(parser, application, position, signs)), token)]
    targets = targets or [_only_vector(parser, token)] * len(signs)
    pairs = zip(targets, signs, strict=True)
    targets = [replace(each, transposed=each.transposed ^ sign.transposed) for each, sign in pairs]
    if application and _ends_operand(parser.tokens[application.bracket + 1 :]):
        value = _value_at(parser, application, parser.tokens[application.bracket].inside, letters_of(targets))
        return [Factor(parser.postfix(differentiate(parser.scope, value, targets, token)), token)]
    factors, rest = take_body(parser, *letters_of(targets))
    return _applied(parser, [*factors, *rest], targets, token)


def _ends_operand(rest: Tokens) -> bool:
    """A number has no use for a transpose or an inner product, so these are the gradient's."""
    return is_transposed_at(rest, 0) or spell(rest[:1]) == r"\cdot"


def _application(parser: Reader) -> Application | None:
    rest = parser.tokens[parser.at :]
    key, length = function_ahead(parser, rest) or ("", 0)
    if not key or text_at(rest, length) not in BRACKETS:
        return None
    end = parser.at + length
    if definition := parser.scope.definitions.get(key):
        own = tuple(each.name if each.power == 1 else "" for each in definition.patterns)
        return Application(end, own, definition.body.free - set(definition.parameters))
    return Application(end, (), frozenset())


def _argument(parser: Reader, application: Application, targets: list[Target], token: Token) -> int | None:
    """Which argument the gradient is by, where that is not the same as varying a letter throughout."""
    arguments = parser.arguments(parser.tokens[application.bracket])
    if targets:
        letter = targets[0].letter
        elsewhere = letter in application.parameters and not any(varies(arg, targets) for arg in arguments)
        named = any(arg.op == Op.NAMED and arg.name == letter for arg in arguments)
        return application.parameters.index(letter) if elsewhere and not named and len(set(targets)) == 1 else None
    vectors = [position for position, arg in enumerate(arguments) if shape_of(parser.scope, arg) or len(arguments) == 1]
    if len(vectors) != 1:
        raise Fault(token, "derivatives.nabla-variable")
    argument = arguments[vectors[0]]
    plain = argument.op == Op.VAR and shape_of(parser.scope, argument) and argument.name not in application.mentioned
    return None if plain else vectors[0]


def _by_all_arguments(parser: Reader, application: Application, signs: list[Sign]) -> Node | None:
    """The arguments of f(x, y) are the components of one vector."""
    bracket = parser.tokens[application.bracket]
    points = parser.arguments(bracket)
    has_bar = len(split(bracket.inside, ",")) != len(points)
    if has_bar or len(points) < 2 or any(shape_of(parser.scope, point) for point in points):
        return None
    vector = _placeholder(parser, application, apply(Op.ROW, *points))
    letters = [f"{{{vector}}}_{{{position}}}" for position in range(len(points))]
    body = _value_at(parser, application, with_commas([[bracket.instead(each, "name")] for each in letters]), letters)
    body = substitute(body, {letter: apply(Op.ENTRY, var(vector), num(at)) for at, letter in enumerate(letters, 1)})
    column = arrays.written_out([point] for point in points)
    return _gradients(body, vector, column, (num(len(points)), ONE), signs)


def _placeholder(parser: Reader, application: Application, point: Node) -> str:
    return fresh(r"\xi", parser.scope.seen | parser.bound | application.mentioned | point.free)


def _value_at(parser: Reader, application: Application, inside: Tokens, letters: list[str]) -> Node:
    """Read the application with other arguments."""
    bracket = replace(parser.tokens[application.bracket], parts=(tuple(inside),))
    value = parser.read([*parser.tokens[parser.at : application.bracket], bracket], *letters)
    parser.at = application.bracket + 1
    return value


def _at_argument(parser: Reader, application: Application, position: int, signs: list[Sign]) -> Node:
    bracket = parser.tokens[application.bracket]
    point = parser.arguments(bracket)[position]
    letter = _placeholder(parser, application, point)
    cuts = [-1, *(at for at, part in enumerate(bracket.inside) if part.text in SEPARATORS), len(bracket.inside)]
    before, after = bracket.inside[: cuts[position] + 1], bracket.inside[cuts[position + 1] :]
    body = _value_at(parser, application, [*before, bracket.instead(letter, "name"), *after], [letter])
    shape = shape_of(parser.scope, point)
    if not shape and application.parameters:  # as for a zero
        shape = parser.scope.shape(application.parameters[position])
    return _gradients(body, letter, point, shape, signs)


def _gradients(body: Node, letter: str, point: Node, shape: Shape, signs: list[Sign]) -> Node:
    for sign in signs:
        domain = apply(Op.MATRICES, *shape) if shape else point
        if sign.transposed:
            domain = apply(Op.MATRICES, *shape[::-1]) if shape else apply(Op.TRANSPOSE, point)
        body = gradient(body, Target(var(letter), letter, transposed=sign.transposed), domain)
    return substitute(body, {letter: point})


def _only_vector(parser: Reader, token: Token) -> Target:
    """The one vector that the functions of the term take, or failing that, the one that it holds."""
    end = next((at for at in range(parser.at + 1, len(parser.tokens)) if parser.tokens[at].text in ("+", "-")), None)
    term = parser.tokens[parser.at : end]
    if application := _application(parser):
        term = term[: application.bracket + 1 - parser.at]
    arguments = {argument for bracket in _argument_lists(term) for argument in parser.arguments(bracket)}
    candidates = {arg for arg in arguments if arg.op == Op.VAR and shape_of(parser.scope, arg)}
    candidates = candidates or {var(name) for name in parser.read(term).free if ONE in parser.scope.shape(name)}
    if len(candidates) != 1:
        raise Fault(token, "derivatives.nabla-variable")
    vector = candidates.pop()
    return Target(vector, vector.name)


def _argument_lists(term: Tokens) -> Iterator[Token]:
    """The brackets that follow a name. One with a power is a factor, as in `A (x - b)^T`."""
    for tokens in descend(term):
        for _, _, end in placed_names(tokens):
            if text_at(tokens, end) == "( )" and text_at(tokens, end + 1) != "^":
                yield tokens[end]


def _applied(parser: Reader, factors: list[Factor], targets: list[Target], token: Token) -> list[Factor]:
    """The operand is a function's value if the term opens with one, and else all up to the next `\\nabla`."""
    first = factors[0].node
    is_inverted = len(targets) == 2 and first.op == Op.POW and first.args[1] == -ONE
    if (is_transposed(first) or is_inverted) and _is_value(parser, first.body, targets):
        count = 1
        node = Node(first.op, (differentiate(parser.scope, first.body, targets, token), *first.args[1:]))
    else:
        count = _reach(parser, factors, targets, token)
        node = differentiate(parser.scope, product(factors[:count]), targets, token)
    return [Factor(node, token), *(replace(factor, node=released(factor.node, targets)) for factor in factors[count:])]


def _is_value(parser: Reader, node: Node, targets: list[Target]) -> bool:
    is_number = not shape_of(parser.scope, released(node, targets))
    return node.op in (Op.CALL, Op.NAMED) and varies(node, targets) and is_number


def _reach(parser: Reader, factors: list[Factor], targets: list[Target], token: Token) -> int:
    """How many of the factors the gradient takes."""
    count = next((at for at, factor in enumerate(factors) if at and factor.token.text == NABLA), len(factors))
    others = [factor for factor in factors[1:count] if factor.token.text != "/"]
    if not _is_value(parser, factors[0].node, targets):
        return count
    if any(varies(factor.node, targets) for factor in others):
        return 1 if parser.ambiguous(token, r"(\nabla f) g", r"\nabla (f g)") else count
    return 1 if len(others) == count - 1 else count
