"""Read `:=` into the scope."""

from collections.abc import Sequence
from contextlib import suppress

from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.tree import TRUE, Node, apply, joined
from kenzan.core.verdict import Ground, Need
from kenzan.meaning.calls import note_bar
from kenzan.meaning.chance.factors import state_factor
from kenzan.meaning.dependence import refuse_unreached
from kenzan.meaning.freshness import refuse_overlap, refuse_stale
from kenzan.meaning.heads import Head, read_head
from kenzan.meaning.names import Reading, readings
from kenzan.meaning.recurrences import define_recurrence, fix_member, recurrent_family
from kenzan.meaning.scope import Definition, Reader, Scope
from kenzan.meaning.shapes import Shapes
from kenzan.meaning.statements import read_statement
from kenzan.meaning.unfolding import apply_definition
from kenzan.syntax.names import whole_name
from kenzan.syntax.tokens import Tokens, spell


def define(parser: Reader, left: Tokens, body: Tokens, conditions: Sequence[Tokens] = ()) -> tuple[Node, list[str]]:
    """Add a definition. Returns its value, and the parameters that stay local for the rest of the chain."""
    if stated := state_factor(parser, left, body):
        return stated
    scope, head = parser.scope, read_head(parser, left, body)
    origin = origin_of(scope, left, body)
    if family := recurrent_family(scope, head.name):
        return define_recurrence(parser, head, family, body, conditions, origin), []
    family, seen = _family_defined(scope, head), set(scope.seen)
    letters = list(map(spell, family.indices)) if family else []
    try:
        value = _guarded(parser, body, conditions, [*letters, *head.bound])
    except Fault:
        if not scope.knows(key := (family.template if family else head.name.text()) + head.phrase):
            scope.unusable[key] = message("definitions.unreadable", name=head.name.text())
        raise
    if not all(letter in scope.indices or letter in value.free for letter in letters):
        family, letters = None, []  # the D of `E_D` is a label
    key = (family.template if family else head.name.text()) + head.phrase
    refuse_stale(scope, head, key, seen)
    if not (conditions or head.phrase):
        refuse_overlap(scope, head.name, key)
    numbers = [parameter.name for parameter in head.parameters if not parameter.call]
    refuse_unreached(value, numbers, scope, left[0])
    if head.bracket and not any(parameter.spelling for parameter in head.parameters):
        note_bar(scope, head.name, key, head.bracket)
    stored = apply(Op.EXP, value) if head.logarithmic else value
    parameters = (*letters, *(parameter.name for parameter in head.parameters))
    shape = () if head.parameters else _shape(scope, stored)
    scope.definitions[key] = Definition(parameters, stored, shape, origin, head.parameters, head.bracket)
    scope.introduce(key, spell(left[1:] if head.logarithmic else left), origin)
    if not (letters or head.parameters or head.phrase):
        fix_member(parser, head.name, key)
    return _rest_of_chain(parser, head, key, letters, Node(Op.NAMED, (value,), key))


def origin_of(scope: Scope, left: Tokens, body: Tokens) -> Need | None:
    """The `:=` between the two sides, with the whole definition as it was typed."""
    if not (scope.source and body):
        return None
    first, second = sorted((left, body), key=lambda side: side[0].offset)
    between = scope.source.text[first[-1].end : second[0].offset]
    sign = first[-1].end + len(between) - len(between.lstrip("& \t\n"))
    return scope.origin(Ground.DEFINITION, sign, f"{scope.typed(left)} := {scope.typed(body)}")


def _guarded(parser: Reader, body: Tokens, conditions: Sequence[Tokens], bound: list[str]) -> Node:
    """Outside its range a definition has no value."""
    value = parser.read(body, *bound)
    guard = joined(Op.AND, (read_statement(parser.within(each, *bound), each) for each in conditions))
    return value if guard == TRUE else apply(Op.CASES, value, guard)


def _family_defined(scope: Scope, head: Head) -> Reading | None:
    """The scripts that may be parameters: the n of `K_n(w)`, but not the 0 of `w_0` or the W of `S_W`."""
    own = {letter for parameter in head.parameters if parameter.call for letter in parameter.letters}
    own |= {parameter.name for parameter in head.parameters}
    for found in readings(head.name):
        letters = [name.text() for name in map(whole_name, found.indices) if name]
        if len(set(letters) - own - scope.definitions.keys()) < len(found.indices):
            continue
        if scope.knows(found.template) and found.template not in scope.imported and not scope.indices >= set(letters):
            continue
        several = len(scope.usage.spellings.get(found.template, ())) > 1
        if all(several or scope.is_index(letter) or letter in scope.declared for letter in letters):
            return found
    return None


def _shape(scope: Scope, value: Node) -> tuple[Node, ...]:
    with suppress(Fault):  # told where the definition is used
        return Shapes(scope.all_declarations(), 0).of(value, frozenset())[1]
    return ()


def _rest_of_chain(parser: Reader, head: Head, key: str, letters: list[str], value: Node) -> tuple[Node, list[str]]:
    """After `H[q] := … = …`, the chain goes on with the page's own q, where it has one."""
    scope = parser.scope
    known = [scope.arity(each.spelling) == len(each.letters) for each in head.parameters if each.call]
    if not (head.bracket and known and all(known)) or head.logarithmic:
        return value, head.bound
    numbers = [parameter.name for parameter in head.parameters if not parameter.call]
    inner = parser.within([], *letters, *numbers)
    indices = [Node(Op.VAR, name=letter) for letter in letters]
    return apply_definition(inner, head.name, key, indices, head.bracket), numbers
