"""The left side of `:=`: a new name with its scripts and parameters, perhaps under a logarithm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault, message
from kenzan.core.template import SLOT, shown
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.meaning.letters.calls import BRACKETS, CONSTANTS
from kenzan.meaning.letters.dependence import is_bold
from kenzan.meaning.letters.names import as_indexed
from kenzan.meaning.letters.unfolding import without_lists
from kenzan.meaning.scope import Parameter, Reader, Scope
from kenzan.syntax.names import Name, is_name, names_in, placed_names, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, descend, pieces, rewritten, spell, text_at, texts, with_commas

POWERS = {"2": 2, "-1": -1, "-2": -2}  # a variance, an inverse or a precision may stand for the letter itself


@dataclass(frozen=True)
class Head:
    name: Name
    parameters: tuple[Parameter, ...] = ()
    bracket: Token | None = None  # the one that holds the parameters
    phrase: str = ""  # a bracket such as `[x]` that is part of the name
    logarithmic: bool = False
    power: int = 1
    indices: tuple[str, ...] = ()  # the letters that the phrase has slots for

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
    if head := _head(parser.scope, tokens, body):
        return head
    text = next((name.text() for name in names_in(tokens)), "")
    if text and not (parser.scope.knows(text) or text in parser.scope.seen):
        parser.scope.unusable[text] = message("definitions.unreadable", name=text)
    raise Fault(parser.within(tokens).where, "definitions.head")


def is_built_in(scope: Scope, tokens: Tokens) -> bool:
    """Whether the left side of a `:=` is a function that everyone knows, so that the row only recalls a formula."""
    if not tokens or scope.knows(tokens[0].text):
        return False
    is_function = tokens[0].text in (*FUNCTIONS, r"\Gamma") and tokens[0].text != r"\log"
    return (is_function and len(tokens) > 1) or tokens[0].text == r"\binom"


def _head(scope: Scope, tokens: Tokens, body: Tokens) -> Head | None:
    if len(tokens) > 1 and tokens[0].text == r"\log":
        head = _head(scope, tokens[1].inside if len(tokens) == 2 and tokens[1].text in BRACKETS else tokens[1:], body)
        return replace(head, logarithmic=True) if head and not head.logarithmic and head.power == 1 else None
    if len(tokens) == 1 and tokens[0].text == r"\frac" and spell(tokens[0].parts[0]) == "1":
        head = _head(scope, tokens[0].parts[1], body)
        return replace(head, power=-head.power) if head and not head.logarithmic else None
    if not (tokens and is_name(tokens[0])):
        return None
    name, end = operator_name(tokens, 0, scope)
    power, rest = _power([*name.rest, *tokens[end:]])
    if power != 1 and name.text() in CONSTANTS:
        return None
    if not rest:
        return Head(name, power=power)
    head = _with_bracket(scope, name, rest[0], body) if len(rest) == 1 and rest[0].text in BRACKETS else None
    is_inverse_function = power == -1 and not is_bold(name.base)
    return replace(head, power=power) if head and not is_inverse_function else None


def _power(tokens: list[Token]) -> tuple[int, list[Token]]:
    """The power that the tokens open with, and the rest."""
    power = POWERS.get(spell(tokens[0].inside)) if tokens and tokens[0].text == "^" else None
    return (power, tokens[1:]) if power else (1, tokens)


def _with_bracket(scope: Scope, name: Name, bracket: Token, body: Tokens) -> Head | None:
    found = [_parameter(scope, piece, body) for piece in without_lists(bracket)[0]]
    parameters = tuple(parameter for parameter in found if parameter)
    complete = len({parameter.spelling or parameter.name for parameter in parameters}) == len(found)
    used = {each.text() for each in names_in(body)}
    # The X of `H(X) := -\sum_x p(x) \ln p(x)` says which variable is meant.
    names_variables = parameters and all(each.name not in used and each.name.lower() in used for each in parameters)
    has_parameters = bracket.text == "( )" and not names_variables
    if complete and (has_parameters or any(parameter.spelling for parameter in parameters)):
        return Head(name, parameters, bracket)
    phrase, indices = phrase_of(scope, bracket)
    return Head(name, phrase=phrase, indices=indices) if bracket.text == "[ ]" or complete else None


def phrase_of(scope: Scope, bracket: Token) -> tuple[str, tuple[str, ...]]:
    """The bracket of `\\mathbb{E}[z_{nk}]` with a slot for each index, and those indices."""
    indices: list[str] = []

    def with_slots(tokens: Tokens, *, below: bool) -> Iterator[Token]:
        for token in tokens:
            if below and token.text in indices:
                yield replace(token, text=shown(SLOT * (indices.index(token.text) + 1))[-1])
            elif below and token.kind == "name" and token.text in scope.indices:
                indices.append(token.text)
                yield replace(token, text=SLOT)
            elif not (below and token.text == ","):
                parts = [tuple(with_slots(part, below=below or token.text == "_")) for part in token.parts]
                yield replace(token, parts=tuple(parts))

    return spell(list(with_slots([bracket], below=False))), tuple(indices)


def with_placeholder(left: Tokens, body: Tokens) -> tuple[Tokens, Tokens]:
    """`\\mathbb{E}_w[\\cdot] := \\int (\\cdot) …` with a function of w in place of each dot."""
    script = next((token for token in left if token.text == "_"), None)
    if not (script and _is_blank(left[-1])):
        return left, body
    call = [script.instead(r"\bullet", "name"), script.instead("( )", "bracket", script.inside)]

    def filled(token: Token) -> Token:
        return token.instead(token.text, token.kind, call) if _is_blank(token) else token

    return rewritten(left, filled), rewritten(body, filled)


def _is_blank(token: Token) -> bool:
    return token.text in BRACKETS and spell(token.inside) in ("", r"\cdot", r"\bullet")


def _parameter(scope: Scope, piece: Tokens, body: Tokens) -> Parameter | None:
    if not (piece and is_name(piece[0])):
        return None
    name, end = read_name(piece, 0)
    return _function(scope, name, piece[end:], body) or _number(scope, name, piece[end:])


def _number(scope: Scope, name: Name, after: Tokens) -> Parameter | None:
    """`x`, `\\sigma^2`, or a member such as `z_{nk}`, whose indices go with it."""
    power, rest = _power([*name.rest, *after])
    if rest or power == -2:
        return None
    indexed = as_indexed(name, scope)
    if indexed and all(whole_name(index) for index in indexed.indices):
        return Parameter(name.text(), power, tuple(map(spell, indexed.indices)), indexed.template)
    return Parameter(name.text(), power)


def _function(scope: Scope, name: Name, written: Tokens, body: Tokens) -> Parameter | None:
    """The `f(w)` of `\\mathbb{E}_w[f(w)]`, or the `q` of `\\mathcal{L}(q)`: the body calls it, and only calls it."""
    text = name.text()
    if scope.joints.has(text) and not written:
        return Parameter(text, spelling=text)
    uses = _brackets_after(name, body)
    calls = [call for call in uses if call]
    if not calls or len(calls) < len(uses) or texts(written) not in ([], ["( )"]):
        return None
    plain = [call for call in (*written, *calls) if all(map(whole_name, pieces(call)))]
    if not plain and not scope.arity(text):
        return None  # the p of `p(1 - p)`
    if len({len(pieces(call)) for call in (*written, *calls)}) > 1 or (written and written[0] not in plain):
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
        for use, _, end in placed_names(tokens):
            if use.base == name.base and replace(use, primes=name.primes).text() == name.text():
                found.append(tokens[end] if text_at(tokens, end) == "( )" else None)
    return found


def _placeholder_call(bracket: Token) -> Token:
    letters = [[bracket.instead("u" + "'" * (position + 2), "name")] for position in range(len(pieces(bracket)))]
    return bracket.instead("( )", "bracket", with_commas(letters))
