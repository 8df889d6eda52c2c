"""Names in an expression: variables, families, definitions and undefined functions."""

import re
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME
from kenzan.core.template import slots
from kenzan.core.tree import PI, E, Node, apply, bind, fresh, var
from kenzan.core.vocabulary import LETTERS
from kenzan.meaning.letters.dependence import is_bold, refuse_hidden
from kenzan.meaning.letters.names import family_of, is_labelled, key_of, may_be_operator
from kenzan.meaning.letters.unfolding import apply_definition, refuse_unusable, unfold
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import (
    ENCLOSING,
    INCREMENT,
    Name,
    accented_letters,
    is_word,
    named_after,
    names_in,
    placed_names,
    read_name,
    script_letters,
    underived,
    whole_name,
)
from kenzan.syntax.parser import Form
from kenzan.syntax.tokens import Token, Tokens, pieces, rewritten, spell, split, text_at, texts

CONSTANTS = {"e": E, r"\mathrm{e}": E, r"\pi": PI}
BRACKETS = ("( )", "[ ]", r"\{ \}")
ORDERS = {"o": "o", "O": "O", "o_{p}": "o_p", "O_{p}": "O_p", "o_{P}": "o_p", "O_{P}": "O_p"}
# With several arguments these are entropy, information, divergence...: readers know their laws, and we do not.
CUSTOMARY = {"H", "I", "D", "C", "N", r"\mathcal{N}", r"\mathcal{H}", r"\delta"}
HIGHEST_DERIVATIVE = 9


def is_differential(parser: Reader, tokens: Tokens, at: int) -> bool:
    """`d` before a name, unless the page has a number d."""
    if at + 1 >= len(tokens) or tokens[at + 1].kind != "name":
        return False
    taken = "d" in parser.scope.numbers or "d" in parser.bound or parser.scope.knows("d")
    if tokens[at].text == "d" and tokens[at + 1].text.startswith(r"\boldsymbol"):
        taken = taken and r"\int" not in texts(tokens[:at])
    return tokens[at].text == r"\mathrm{d}" or (tokens[at].text == "d" and not taken)


def _name(parser: Reader) -> Node:
    d = parser.take() if is_differential(parser, parser.tokens, parser.at) else None
    name, parser.at = read_name(parser.tokens, parser.at, parser.scope.usage.iterated)
    parser.tokens[parser.at : parser.at] = name.rest
    if d:
        return Node(Op.DIFFERENTIAL, (_resolve(parser.within([]), name),), name.text())
    return _derivative(parser, name) or _resolve(parser, name)


def _resolve(parser: Reader, name: Name) -> Node:
    """What a name that has just been taken stands for, together with its arguments if it has any."""
    scope, text = parser.scope, name.text()
    if text in scope.declared and text in scope.definitions and scope.arity(text):
        return _defined(parser, name, text, []) if parser.token.text == "( )" else var(text)
    if text in parser.bound:
        _refuse_as_function(parser, name)
        scope.bound_at.add(name.token.offset)
        return var(text)
    if built_in := _built_in(parser, name):
        return built_in
    text, scripts = family_of(name, scope, parser.bound)
    indices = [parser.read(script) for script in scripts]
    if indices and not scope.knows(text) and scope.shape(whole := name.text("")):
        matrix = unfold(parser, name.token, whole, []) if whole in scope.definitions else var(whole)
        return apply(Op.ENTRY, matrix, *indices)
    refuse_unusable(scope, name.token, text)
    _power_after_arguments(parser, name, text)
    if text in scope.definitions:
        return _raised(parser, text, _defined(parser, name, text, indices))
    return _undefined(parser, name, text, scripts, indices)


def _undefined(parser: Reader, name: Name, text: str, scripts: list[Tokens], indices: list[Node]) -> Node:
    scope = parser.scope
    if not scope.knows(text):
        _refuse_unknown(parser, name, text)
    args = indices + _arguments(parser, name, text)
    if scope.is_random(text) and len(args) == len(indices):
        args.append(OUTCOME)
    scope.seen.update((text, name.text()) if not script_letters(name) else (text,))
    if hidden := _held_letters(scope, name, scripts):
        scope.hidden[text] = scope.hidden.get(text, frozenset()) | hidden
    node = Node(Op.CALL, args, text) if args else var(text)
    refuse_hidden(node, parser.bound, scope, name.token)
    return node


def _held_letters(scope: Scope, name: Name, indices: list[Tokens]) -> frozenset[str]:
    """The letters in the name that it may move with, though the tree has no place for them."""
    text, letters, usage = name.text(), named_after(name), scope.usage
    if is_labelled(name, scope):  # what shows that one moment of x is a constant shows it of the others
        fixed = [other for other in usage.labelled if scope.knows(other) or other in usage.steady]
        return letters.difference(*(usage.letters.get(other, ()) for other in fixed))
    held = script_letters(name) - {each.text() for index in indices for each in names_in(index)}
    is_steady = scope.knows(text) or (text in usage.steady and letters.isdisjoint(scope.definitions))
    if name.base.startswith(INCREMENT) and not is_steady:
        held |= letters - script_letters(name)
    return held | accented_letters(name)


def _built_in(parser: Reader, name: Name) -> Node | None:
    scope, text, bracket = parser.scope, name.text(), parser.token
    if text in CONSTANTS and _is_constant(parser, name):
        return CONSTANTS[text]
    if scope.knows(text) or bracket.text not in BRACKETS:
        return None
    order = ORDERS.get(text.replace(r"\mathcal{O}", "O").replace(r"\mathrm{p}", "p"))
    if order and text not in scope.numbers:
        return Node(Op.ORDER_SYMBOL, [parser.read(parser.take().inside)], order)
    key = (text, len(split(bracket.inside, ",")))
    if key in LETTERS and len(pieces(bracket)) == key[1] and (text not in scope.numbers or text != r"\psi"):
        return LETTERS[key](*parser.arguments(parser.take()))
    return None


def _is_constant(parser: Reader, name: Name) -> bool:
    """On a page with a prior `\\pi(\\theta)`, a bracket after the letter holds arguments. Alone it is still 3.14."""
    scope, text, bracket = parser.scope, name.text(), parser.token
    if scope.knows(text) and not scope.arity(text):
        return False
    if bracket.text != "( )":
        return True
    is_function = scope.arity(text) or text in scope.usage.applied or len(pieces(bracket)) > 1
    after_numeral = parser.at > 1 and parser.tokens[parser.at - 2].kind == "number"
    if is_function and after_numeral and len(pieces(bracket)) == 1 and not whole_name(bracket.inside):
        factor = spell([bracket])
        return parser.ambiguous(name.token, rf"{text} \cdot {factor}", rf"\cdot {text}{factor}")
    return not is_function


def _defined(parser: Reader, name: Name, text: str, indices: list[Node]) -> Node:
    definition = parser.scope.definitions[text]
    if not definition.bracket:
        _refuse_as_function(parser, name)
        return unfold(parser, name.token, text, indices)
    _supply_arguments(parser, name, text)
    note_bar(parser.scope, name, text, parser.token)
    return apply_definition(parser, name, text, indices, parser.take())


def _power_after_arguments(parser: Reader, name: Name, text: str) -> None:
    """`f^2(x)` is `f(x)^2`. `f^{-1}(x)` is another function."""
    scope, power, bracket = parser.scope, parser.token, parser.peek(1)
    if not (scope.arity(text) and power.text == "^" and bracket.text == "( )") or scope.is_random(text):
        return
    if _holds_bare(bracket.inside, name.text()):
        return
    if spell(power.inside) == "-1" and not is_bold(text):
        raise Fault(power, "names.inverse-function", name=name.text())
    parser.tokens[parser.at : parser.at + 2] = [bracket, power]


def _raised(parser: Reader, text: str, node: Node) -> Node:
    """After `\\sigma^2 := …`, `\\sigma^2` is what the page wrote."""
    own, power = parser.scope.definitions[text].power, parser.token
    exponent = spell(power.inside) if own != 1 and power.text == "^" else ""
    if not re.fullmatch(r"-?[1-9]", exponent) or int(exponent) % own or node.body.op != Op.POW:
        return node
    parser.take()
    written, count = Node(Op.NAMED, node.body.args[:1], text), int(exponent) // own
    return written if count == 1 else written**count


def _supply_arguments(parser: Reader, name: Name, text: str) -> None:
    """After `\\sigma(a) := …`, the letter alone stands for `\\sigma(a)`, both times in `\\sigma (1 - \\sigma)`."""
    definition, bracket = parser.scope.definitions.get(text), parser.token
    if not (definition and definition.bracket) or text in parser.scope.declared:
        return
    if bracket.text in BRACKETS and not _holds_bare(bracket.inside, name.text()):
        return
    foreign = {letter for letter in parser.bound if not parser.scope.is_index(letter)}
    if foreign and not parser.bound & (definition.body.free | set(definition.parameters)):
        raise Fault(name.token, "names.bare-function", name=name.text(), letter=min(foreign))
    here = rewritten([definition.bracket], lambda token: token.at(name.token.offset, name.token.end))
    parser.tokens[parser.at : parser.at] = here


def _holds_bare(tokens: Tokens, text: str) -> bool:
    return any(name.text() == text and text_at(tokens, end) not in BRACKETS for name, _, end in placed_names(tokens))


def _refuse_unknown(parser: Reader, name: Name, text: str) -> None:
    """What the page has not introduced, and a reader knows to be more than an arbitrary number or function."""
    scope, token, bracket = parser.scope, name.token, parser.token
    several = bracket.text in BRACKETS and len(pieces(bracket)) > 1
    is_operator = may_be_operator(name) and text not in scope.numbers and not several
    is_no_real = name.base.startswith(r"\mathbb") or text == r"\mathrm{i}"
    is_operator |= name.base.startswith(INCREMENT) and any(map(scope.arity, named_after(name)))
    if is_operator or is_no_real or (several and (is_word(token) or name.base in CUSTOMARY)):
        raise Fault(token, "names.unknown-word", name=name.text())
    twins = (scope.definitions.keys() & scope.usage.spellings.get(text, ())).difference(scope.members.values())
    if twin := next((other for other in sorted(twins) if scope.usage.letters[other] & script_letters(name)), None):
        raise Fault(token, "names.no-family", name=name.text(), defined=twin)
    if several and is_bold(text):
        raise Fault(token, "names.undeclared-bold", name=name.text())
    if len(name.subscript) == 1 and name.subscript[0].text in ENCLOSING:
        raise Fault(token, "names.order-statistic", name=name.text())
    if _may_be_derivative(scope, name, bracket):
        raise Fault(token, "names.unreadable-derivative", name=name.text())


def _may_be_derivative(scope: Scope, name: Name, bracket: Token) -> bool:
    """A dotted letter, y' after `y := x^2`, and f'(x, y) or f^{(n)}(x) of a function f."""
    unmarked, count = underived(name)
    definition = scope.definitions.get(unmarked.text())
    if unmarked.base != name.base or (count and not name.counter and definition and definition.body.free):
        return True
    is_marked = name.primes or script_letters(replace(name, subscript=()))
    function = key_of(replace(name, primes=0, superscript=()), scope)
    return bool(is_marked and scope.arity(function) and bracket.text == "( )")


def _refuse_as_function(parser: Reader, name: Name) -> None:
    """No one writes the product of two letters as `a(x)`."""
    if parser.token.text in ENCLOSING and parser.peek(1).text != "_" and whole_name(parser.token.inside):
        raise Fault(name.token, "names.number-as-function", name=name.text(), bracket=spell([parser.token]))


def _arguments(parser: Reader, name: Name, text: str) -> list[Node]:
    """Settle whether a bracket after a name holds its arguments or is the next factor."""
    scope, bracket, arity = parser.scope, parser.token, parser.scope.arity(text)
    count = len(pieces(bracket)) if bracket.text in BRACKETS else 0
    if scope.is_random(text):
        return parser.arguments(parser.take()) if count and spell(bracket.inside) == r"\omega" else []
    is_number = text in scope.declared or (text in scope.numbers and text not in scope.usage.applied)
    if arity is None and count > 1:
        scope.declare(text, count=slots(text) + count)
    elif arity is None and count and not is_number:
        shape = bracket.text.replace(" ", "…")
        raise Fault(name.token, "names.function-or-product", name=name.text(), bracket=shape)
    elif not arity:
        _refuse_as_function(parser, name)
        return []
    elif count != arity:
        raise Fault(name.token, "names.arity", name=name.text(), count=arity)
    note_bar(scope, name, text, bracket)
    return parser.arguments(parser.take())


def note_bar(scope: Scope, name: Name, text: str, bracket: Token) -> None:
    """One letter is one function, so p(x | y) must not pass for p(x, y). A word such as Gam has only one meaning."""
    before = len(split(split(bracket.inside, r"\mid")[0], ","))
    plain = not name.base.startswith((r"\mathrm", r"\mathcal")) and len(split(bracket.inside, ";")) == 1
    if plain and r"\dots" not in spell(bracket.inside) and scope.bars.setdefault(text, before) != before:
        raise Fault(name.token, "names.bar", name=name.text())


def _derivative(parser: Reader, name: Name) -> Node | None:
    """f'(x), f^{(2)}(x) and a dotted f(t), where f is a function and the marked name is nothing else."""
    scope, (plain, count) = parser.scope, underived(name)
    if not 0 < count <= HIGHEST_DERIVATIVE:
        return None
    text = key_of(plain, scope)
    is_built_in = not scope.knows(text) and (text, 1) in LETTERS
    is_function = scope.arity(text) == 1 or is_built_in or f"{text}()" in parser.bound
    if not is_function or scope.knows(key_of(name, scope)) or name.text() in parser.bound:
        return None
    _power_after_arguments(parser, name, text)
    _supply_arguments(parser, name, text)
    if parser.token.text != "( )":
        return None
    point, letter = parser.read(parser.token.inside), fresh("t'", scope.seen | parser.bound)
    call = parser.take().instead("( )", "bracket", [name.token.instead(letter, "name")])
    body = parser.read([*plain.tokens(), call], letter)
    for _ in range(count - 1):
        body = bind(Op.DIFF, letter, body, var(letter))
    return bind(Op.DIFF, letter, body, point)


CALLS: dict[str, Form] = {"name": _name}
