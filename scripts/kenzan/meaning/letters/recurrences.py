"""A recurrence leaves its family undefined in the tree, and states the rule and the first members as givens."""

from collections.abc import Sequence
from fractions import Fraction

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.linear import gap, shifted
from kenzan.core.op import Op
from kenzan.core.template import indices, shown, slots
from kenzan.core.tree import INFINITY, INTEGERS, REALS, Node, apply, bind, conjuncts, infinite, names, num, rel, var
from kenzan.core.verdict import Need
from kenzan.meaning.letters.heads import Head
from kenzan.meaning.letters.names import Reading, readings
from kenzan.meaning.letters.ranges import between
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Given, Reader, Rule, Scope
from kenzan.meaning.statements import read_statement
from kenzan.meaning.trees import definitions_in, parts_of
from kenzan.syntax.names import Name, script_letters, whole_name
from kenzan.syntax.tokens import Tokens


def recurrent_family(scope: Scope, name: Name) -> Reading | None:
    if not script_letters(name):
        return None
    return next((each for each in readings(name) if each.template in scope.usage.recurrent), None)


def fix_member(parser: Reader, head: Head, key: str) -> None:
    """`x_0 := 1` beside a family `x_j` is that family's member, which a sum from 0 meets. So is `\\phi_0(x) := 1`."""
    scope, name = parser.scope, head.name
    family = next((each for each in readings(name) if each.template in scope.families), None)
    if not family or all(map(whole_name, family.indices)) or any(len(index) > 1 for index in family.indices):
        return
    if scope.law(family.template) or scope.is_random(family.template):
        raise Fault(name.token, "definitions.not-fresh", name=key)
    parameters = [var(parameter.name) for parameter in head.parameters]
    member = Node(Op.CALL, [*map(parser.read, family.indices), *parameters], family.template)
    scope.members[member] = key
    if family.template in scope.rules:
        _state_first_member(scope, member, name.token.offset)


def define_recurrence(
    parser: Reader, head: Head, family: Reading, body: Tokens, conditions: Sequence[Tokens], origin: Need | None
) -> Node:
    """Returns the member that the rule gives."""
    scope, key, token = parser.scope, family.template, head.name.token
    scope.release(key)
    if key in scope.rules or key in scope.definitions or scope.law(key):
        raise Fault(token, "definitions.not-fresh", name=shown(key, "nm"))
    letters = script_letters(head.name)
    if head.bracket or head.phrase or head.logarithmic or head.power != 1 or slots(key) != 1 or len(letters) != 1:
        raise Fault(token, "definitions.recurrence-form")
    (letter,) = letters
    member, value = Node(Op.CALL, [parser.read(family.indices[0], letter)], key), parser.read(body, letter)
    shift, reach = _shifts(scope, member, value, letter, token.offset)
    domain = _steps(parser, letter, conditions) or apply(Op.RANGE, num(_start(scope, key, reach)), INFINITY)
    low, high = domain.args
    members = apply(Op.RANGE, shifted(low, reach), shifted(high, shift))
    scope.rules[key] = Rule(shifted(low, shift), members)
    _declare(scope, key)
    scope.introduce(key, shown(key, letter), origin)
    _state(scope, bind(Op.ALL, letter, rel(member, "=", value), domain), key, origin, token.offset)
    for first in [each for each in scope.members if each.name == key]:
        _state_first_member(scope, first, token.offset)
    return Node(Op.NAMED, (value,), key)


def _shifts(scope: Scope, member: Node, value: Node, letter: str, offset: int) -> tuple[Fraction, Fraction]:
    """The c of the head `a_{n+c}`, and of the earliest member on the right. Each member must rest on earlier ones."""
    shift = gap(member.body, var(letter))
    if shift is None or shift.denominator != 1:
        raise Fault(offset, "definitions.recurrence-form")
    reach = shift - 1
    for call in (part for part in parts_of(value, Op.CALL) if part.name in scope.usage.recurrent):
        earlier = gap(indices(call)[0], var(letter))
        settled = call.name != member.name and call.name in scope.rules
        if earlier is None or earlier.denominator != 1 or earlier > (shift if settled else shift - 1):
            raise Fault(offset, "definitions.recurrence-order", member=latex(member), other=latex(call))
        reach = min(reach, earlier)
    return shift, reach


def _steps(parser: Reader, letter: str, conditions: Sequence[Tokens]) -> Node | None:
    """The range that `(n = 0, 1, \\dots)` or `(n \\ge 1)` gives."""
    if not conditions:
        return None
    bounds = [part for each in conditions for part in conjuncts(read_statement(parser.within(each, letter), each))]
    domain = between(letter, bounds, [], whole=True)
    if not domain or infinite(domain.body) or set(bounds) - {apply(Op.MEMBER, var(letter), INTEGERS)}:
        raise Fault(conditions[0][0], "definitions.recurrence-range")
    return domain


def _start(scope: Scope, key: str, reach: Fraction) -> Fraction:
    """The first n of a recurrence with no range: the one that reads the lowest member that the page names, or 1."""
    fixed = [member.body.value for member in scope.members if member.name == key and member.body.op == Op.NUM]
    if not fixed and shown(key, "0") in scope.usage.spellings.get(key, ()):
        fixed = [Fraction(0)]
    return min(fixed) - reach if fixed else max(Fraction(1), -reach)


def _declare(scope: Scope, key: str) -> None:
    """A family that the givens do not declare has the shape of its first member."""
    shapes = [scope.shape(name) for member, name in scope.members.items() if member.name == key]
    values = next((Node(Op.MATRICES, shape) for shape in shapes if shape), REALS)
    scope.declare(key, values, 1)


def _state_first_member(scope: Scope, member: Node, offset: int) -> None:
    name = scope.members[member]
    lead = gap(scope.rules[member.name].first, member.body)
    if lead is None or lead <= 0:
        raise Fault(offset, "definitions.recurrence-overlap", name=name)
    definition = scope.definitions[name]
    _state(scope, rel(member, "=", Node(Op.NAMED, (definition.body,), name)), member.name, definition.origin, offset)


def _state(scope: Scope, statement: Node, key: str, origin: Need | None, offset: int) -> None:
    ends = statement.domain.free if statement.op == Op.ALL else frozenset()
    scope.hidden[key] = scope.hidden.get(key, frozenset()) | (names(statement) - ends) | definitions_in(statement)
    settled = Shapes(scope.all_declarations(), offset).settle(statement)
    scope.givens.append(Given(settled, origin.tex if origin else latex(settled), origin, statement))
