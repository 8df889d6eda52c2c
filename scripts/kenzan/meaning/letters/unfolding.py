"""Write a definition out at the place where it is used."""

import re

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.template import family, shown
from kenzan.core.tree import BINDERS, ONE, Node, names, num, renamed, substitute, var
from kenzan.core.vocabulary import root
from kenzan.meaning.letters.dependence import refuse_hidden
from kenzan.meaning.letters.names import as_indexed, key_of
from kenzan.meaning.linear.vectors import plain_form
from kenzan.meaning.scope import Parameter, Reader, Scope
from kenzan.meaning.trees import definitions_in
from kenzan.syntax.names import Name, placed_names, whole_name
from kenzan.syntax.tokens import Token, Tokens, pieces, spell

Function = tuple[tuple[str, ...], Node]  # its variables, and its value in terms of them


def without_lists(bracket: Token) -> tuple[list[list[Token]], list[str]]:
    """The single arguments, and apart from them the lists such as `x_1, x_2, \\dots, x_n`, each by its two ends."""
    found, lists, rest = list[list[Token]](), list[str](), iter(pieces(bracket))
    for piece in rest:
        if spell(piece) != r"\dots" or not found:
            found.append(piece)
            continue
        first = found.pop()
        while found and spell(found[-1][:1]) == spell(first[:1]):
            first = found.pop()
        lists.append(f"{spell(first)},{spell(next(rest, []))}")
    return found, lists


def refuse_unusable(scope: Scope, token: Token, name: str) -> None:
    if name in scope.unusable:
        raise Fault(token, scope.unusable[name])


def unfold(parser: Reader, token: Token, name: str, args: list[Node]) -> Node:
    """Only the parameters are replaced. The body's other letters mean what they mean here, so d/dx sees their x."""
    definition = parser.scope.definitions[name]
    values = dict(zip(definition.parameters, args, strict=True))
    _refuse_unreached(parser.scope, token, definition.body, values)
    return _used(parser, token, name, substitute(definition.body, values))


def apply_definition(parser: Reader, name: Name, key: str, indices: list[Node], bracket: Token) -> Node:
    """A definition with the arguments in this bracket, which may be numbers, powers of them, or functions."""
    definition, (arguments, lists) = parser.scope.definitions[key], without_lists(bracket)
    if lists and not (definition.bracket and lists == without_lists(definition.bracket)[1]):
        raise Fault(name.token, "definitions.run", name=name.text())
    if len(arguments) != len(definition.patterns):
        raise Fault(name.token, "names.arity", name=name.text(), count=len(definition.patterns))
    body, values = definition.body, dict(zip(definition.parameters, indices, strict=False))
    functions: dict[str, Function] = {}
    squares: dict[str, Node] = {}
    for parameter, argument in zip(definition.patterns, arguments, strict=True):
        if parameter.call:
            value = parser.read(_called(parser, argument, parameter.call), *parameter.letters)
            functions[parameter.name] = parameter.letters, value
            continue
        values = _indices_given(parser, parameter, argument) | values
        value = _density_given(parser, name, argument) if parameter.is_density else parser.read(argument)
        _refuse_unreplaced(name, parameter, value, definition.body)
        if parameter.power == 2 and value != var(parameter.name) ** 2:
            square = f"<{parameter.name}>"
            body, squares[square] = _even_powers(body, parameter.name, var(square)), value
        values[parameter.name] = _root(value, parameter)
    _refuse_unreached(parser.scope, name.token, body, values)
    body = substitute(body, values | squares)
    return _used(parser, name.token, key, _with_functions(body, functions))


def _used(parser: Reader, token: Token, name: str, body: Node) -> Node:
    scope = parser.scope
    refuse_unusable(scope, token, name)
    if name in scope.imported:
        _refuse_changed_letters(parser, token, name)
    if hiding := frozenset(letter for letter in parser.bound & scope.definitions.keys() if not scope.arity(letter)):
        for letter in sorted(hiding & definitions_in(body)):
            if scope.definitions[letter].logarithmic or scope.definitions[letter].power != 1:
                raise Fault(token, "definitions.indirect", name=shown(name), letter=letter)
        body = _shadowed(body, hiding)
    refuse_hidden(body, parser.bound, scope, token)
    return Node(Op.NAMED, (body,), name)


def _shadowed(node: Node, bound: frozenset[str]) -> Node:
    if node.op == Op.NAMED and node.name in bound:
        return var(node.name)
    return node.map(lambda arg: _shadowed(arg, bound)) if node.has(Op.NAMED) else node


def _refuse_changed_letters(parser: Reader, token: Token, name: str) -> None:
    """A used page's definition speaks of that page's letters, so this page may not have made them something else."""
    scope = parser.scope
    definition, theirs = scope.definitions[name], {entry.name: entry for entry in scope.imported[name].declarations}
    for letter in sorted(names(definition.body) - set(definition.parameters) - parser.bound):
        was_matrix = letter in theirs and theirs[letter].values.op == Op.MATRICES
        reshaped = letter in scope.declarations and bool(scope.shape(letter)) != was_matrix
        made_random = scope.is_random(letter) and letter not in theirs
        made_a_member = re.sub(r"_\{[1-9]\}$", family(""), letter) in scope.families - {letter}
        if letter in scope.definitions or letter in scope.unusable or reshaped or made_random or made_a_member:
            raise Fault(token, "definitions.letter-changed", name=shown(name), letter=shown(letter))


def _refuse_unreplaced(name: Name, parameter: Parameter, value: Node, body: Node) -> None:
    """In `f(\\mathbf{w}) := \\sum_j w_j` with no size for w, the parameter only says what the body is made of."""
    if value == var(parameter.name) or parameter.name in body.free or parameter.family:
        return
    letter = plain_form(parameter.name)
    stems = {each.partition("_")[0] for each in names(body) if "_" in each}
    if letter in stems or letter.lower() in stems or parameter.name.startswith(r"\mathcal"):
        raise Fault(name.token, "definitions.unreplaced", name=name.text(), parameter=parameter.name)


def _refuse_unreached(scope: Scope, token: Token, body: Node, values: dict[str, Node]) -> None:
    """No other value can be put in for a letter of a law, or of a member `x_0 := c` that a sum is yet to meet."""
    changed = {letter for letter, value in values.items() if value != var(letter)}
    for drawn in sorted(names(body)) if body.has(Op.EXPECT) else ():
        if (law := scope.law(drawn)) and law.free & changed:
            raise Fault(token, "chance.law-varies", family=shown(drawn))
    for member, name in scope.members.items():
        moved = [letter for letter in sorted(changed & scope.definitions[name].body.free) if not scope.is_index(letter)]
        if moved and any(part.name == member.name and part.free - body.free for part in body.parts):
            raise Fault(token, "names.member-held", member=moved[0], family=shown(member.name))


def _root(value: Node, parameter: Parameter) -> Node:
    """The σ that makes the parameter `\\sigma^2` this value."""
    if parameter.power == 1:
        return value
    if value == var(parameter.name) ** parameter.power:
        return value.body
    return ONE / value if parameter.power == -1 else root(value, num(parameter.power))


def _even_powers(node: Node, letter: str, square: Node) -> Node:
    if letter not in node.free or (node.op in BINDERS and node.name == letter):
        return node
    if node.op == Op.POW and node.body == var(letter) and node.args[1].op == Op.NUM and node.args[1].value % 2 == 0:
        return square if node.args[1].value == 2 else square ** num(node.args[1].value / 2)
    return node.map(lambda arg: _even_powers(arg, letter, square))


def _indices_given(parser: Reader, parameter: Parameter, argument: Tokens) -> dict[str, Node]:
    """After `\\gamma(z_{nk}) := …`, the k of the body is the j of `\\gamma(z_{nj})`."""
    name = whole_name(argument) if parameter.family else None
    indexed = as_indexed(name, parser.scope) if name else None
    if not indexed or indexed.template != parameter.family:
        return {}
    return {letter: parser.read(index) for letter, index in zip(parameter.letters, indexed.indices, strict=True)}


def _density_given(parser: Reader, functional: Name, argument: Tokens) -> Node:
    letter = whole_name(argument)
    if not (letter and parser.scope.joints.has(letter.text())):
        raise Fault(functional.token, "definitions.not-a-density", name=functional.text(), argument=spell(argument))
    return var(letter.text())


def _called(parser: Reader, tokens: Tokens, call: Token) -> list[Token]:
    """`f + g` as `f(x) + g(x)`."""
    scope, found = parser.scope, list(tokens)
    for name, _, end in reversed([*placed_names(tokens)]):
        key = key_of(name, scope)
        is_function = scope.arity(key) or key in scope.usage.applied or f"{key}()" in parser.bound
        has_bracket = end < len(tokens) and tokens[end].kind == "bracket"
        if is_function and not has_bracket and not scope.is_random(key):
            found.insert(end, call)
    return found


def _with_functions(node: Node, functions: dict[str, Function]) -> Node:
    if not functions or functions.keys().isdisjoint(names(node)):
        return node
    if node.op in BINDERS:
        node = renamed(node, frozenset[str]().union(*(value.free - set(own) for own, value in functions.values())))
    node = node.map(lambda arg: _with_functions(arg, functions))
    if node.op != Op.CALL or node.name not in functions:
        return node
    variables, value = functions[node.name]
    return substitute(value, dict(zip(variables, node.args, strict=True)))
