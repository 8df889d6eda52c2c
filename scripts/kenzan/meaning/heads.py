"""The left side of `:=`: a new name with its scripts and parameters, perhaps under a logarithm."""

from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.meaning.calls import BRACKETS
from kenzan.meaning.names import as_indexed
from kenzan.meaning.scope import Parameter, Reader, Scope
from kenzan.meaning.unfolding import pieces
from kenzan.syntax.names import Name, is_name, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, descend, spell

POWERS = {"2": 2, "-1": -1}  # a variance may be the parameter where the body has its root, or a precision


@dataclass(frozen=True)
class Head:
    name: Name
    parameters: tuple[Parameter, ...] = ()
    bracket: Token | None = None  # the one that holds the parameters
    phrase: str = ""  # a bracket such as `[x]` that is part of the name
    logarithmic: bool = False

    @property
    def bound(self) -> list[str]:
        """For `Parser.bound`, where a local function is marked by its brackets."""
        local = [each for each in self.parameters if each.is_density or each.spelling != each.name]
        return [f"{each.spelling}()" if each.call else each.name for each in local]


def operator_name(tokens: Tokens, at: int, scope: Scope) -> tuple[Name, int]:
    """Before the bracket of an operator, as in `\\mathbb{E}_w^\\beta[f(w)]`, a superscript is no power."""
    name, end = read_name(tokens, at, scope.usage.iterated)
    rest = [*name.rest, *tokens[end : end + 2]]
    if len(rest) > 1 and rest[0].text == "^" and rest[0].parts and rest[1].text == "[ ]" and not name.superscript:
        counter = replace(rest[0], text="( )", kind="bracket")
        return replace(name, superscript=(counter,), rest=()), end + (not name.rest)
    return name, end


def read_head(parser: Reader, tokens: Tokens, body: Tokens) -> Head:
    if len(tokens) > 1 and tokens[0].text == r"\log":
        inner = tokens[1].inside if len(tokens) == 2 and tokens[1].text in BRACKETS else tokens[1:]
        if not (head := read_head(parser, inner, body)).logarithmic:
            return replace(head, logarithmic=True)
    elif tokens and is_name(tokens[0]):
        name, end = operator_name(tokens, 0, parser.scope)
        rest = [*name.rest, *tokens[end:]]
        if not rest:
            return Head(name)
        if len(rest) == 1 and rest[0].text in BRACKETS and (found := _with_bracket(parser.scope, name, rest[0], body)):
            return found
    raise Fault(parser.within(tokens).where, "definitions.head")


def _with_bracket(scope: Scope, name: Name, bracket: Token, body: Tokens) -> Head | None:
    found = [_function(scope, piece, body) or _number(scope, piece) for piece in pieces(bracket)]
    parameters = tuple(parameter for parameter in found if parameter)
    complete = len({parameter.spelling or parameter.name for parameter in parameters}) == len(found)
    if complete and (bracket.text == "( )" or any(parameter.spelling for parameter in parameters)):
        return Head(name, parameters, bracket)
    return Head(name, phrase=spell([bracket])) if bracket.text == "[ ]" else None


def _number(scope: Scope, piece: Tokens) -> Parameter | None:
    """`x`, `\\sigma^2`, or a member such as `z_{nk}`, whose indices go with it."""
    if not (piece and is_name(piece[0])):
        return None
    name, end = read_name(piece, 0)
    rest = [*name.rest, *piece[end:]]
    power = POWERS.get(spell(rest[0].inside)) if [token.text for token in rest] == ["^"] else None
    if rest and not power:
        return None
    indexed = as_indexed(name, scope)
    if indexed and all(whole_name(index) for index in indexed.indices):
        return Parameter(name.text(), power or 1, tuple(map(spell, indexed.indices)), indexed.template)
    return Parameter(name.text(), power or 1)


def _function(scope: Scope, piece: Tokens, body: Tokens) -> Parameter | None:
    """The `f(w)` of `\\mathbb{E}_w[f(w)]`, or the `q` of `\\mathcal{L}(q)`: the body calls it, and only calls it."""
    if not (piece and is_name(piece[0])):
        return None
    name, end = read_name(piece, 0)
    text, written = name.text(), piece[end:]
    if scope.joints.has(text) and not written:
        return Parameter(text, spelling=text)
    calls = _brackets_after(name, body)
    if not calls or any(call is None for call in calls) or [token.text for token in written] not in ([], ["( )"]):
        return None
    plain = [call for call in (*written, *calls) if call and all(map(whole_name, pieces(call)))]
    if not plain and not scope.arity(text):
        return None  # the p of `p(1 - p)`
    if len({len(pieces(call)) for call in (*written, *calls) if call}) > 1 or (written and written[0] not in plain):
        return None
    call = plain[0] if plain else _placeholder_call(calls[0])
    letters = tuple(each.text() for each in map(whole_name, pieces(call)) if each)
    # Empty braces print as nothing, and keep the parameter apart from the page's own f in the definitions that it uses.
    is_the_pages = not written and text in scope.declarations
    return Parameter(text if is_the_pages else text + "{}", letters=letters, call=call, spelling=text)


def _brackets_after(name: Name, body: Tokens) -> list[Token | None]:
    """For each use of the name or of a derivative of it, its round bracket if it has one."""
    found = []
    for tokens in descend(body):
        for at in (at for at, token in enumerate(tokens) if token.text == name.token.text and is_name(token)):
            use, end = read_name(tokens, at)
            if replace(use, primes=name.primes).text() == name.text():
                found.append(tokens[end] if end < len(tokens) and tokens[end].text == "( )" else None)
    return found


def _placeholder_call(bracket: Token | None) -> Token:
    assert bracket
    inside: list[Token] = []
    for position in range(len(pieces(bracket))):
        letter = Token("u" + "'" * (position + 2), bracket.offset, bracket.end, "name")
        inside += [replace(letter, text=",", kind="sign"), letter]
    return replace(bracket, parts=(tuple(inside[1:]),))
