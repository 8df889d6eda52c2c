"""Read `:=` into the scope."""

import re
from collections.abc import Sequence
from fractions import Fraction

from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.tree import TRUE, Node, apply, joined, num, substitute, var
from kenzan.core.verdict import Ground, Need
from kenzan.meaning.chance.factors import state_factor
from kenzan.meaning.letters.calls import note_bar
from kenzan.meaning.letters.dependence import refuse_unreached
from kenzan.meaning.letters.freshness import refuse_overlap, refuse_stale
from kenzan.meaning.letters.heads import Head, read_head, with_placeholder
from kenzan.meaning.letters.names import readings
from kenzan.meaning.letters.recurrences import define_recurrence, fix_member, recurrent_family
from kenzan.meaning.letters.unfolding import apply_definition
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import Definition, Reader, Scope
from kenzan.meaning.statements import read_statement
from kenzan.syntax.names import names_in, script_letters, whole_name
from kenzan.syntax.tokens import Tokens, spell

Shifts = dict[str, int]  # each letter, and what the head adds to it


def define(parser: Reader, left: Tokens, body: Tokens, conditions: Sequence[Tokens] = ()) -> tuple[Node, list[str]]:
    """Add a definition. Returns its value, and the parameters that stay local for the rest of the chain."""
    if stated := state_factor(parser, left, body, conditions):
        return stated
    scope, origin, tex = parser.scope, _origin_of(parser.scope, left, body), spell(left)
    left, body = with_placeholder(left, body)
    head, seen = read_head(parser, left, body), set(scope.seen)
    if family := recurrent_family(scope, head.name):
        return define_recurrence(parser, head, family, body, conditions, origin), []
    value, key, shifts = _read_body(parser, head, body, conditions)
    refuse_stale(scope, head, key, seen)
    if not (conditions or head.phrase):
        refuse_overlap(scope, head.name, key)
    refuse_unreached(value, [*shifts, *(each.name for each in head.parameters if not each.call)], scope, left[0])
    if head.bracket and not any(parameter.spelling for parameter in head.parameters):
        note_bar(scope, head.name, key, head.bracket)
    scope.definitions[key] = _definition(scope, head, value, shifts, origin)
    scope.introduce(key, tex, origin)
    if not (shifts or head.phrase):
        fix_member(parser, head, key)
    return _rest_of_chain(parser, head, key, list(shifts), Node(Op.NAMED, (value,), key))


def _read_body(parser: Reader, head: Head, body: Tokens, conditions: Sequence[Tokens]) -> tuple[Node, str, Shifts]:
    """Its value, the name that the scope will know it by, and the letters of its scripts that are parameters."""
    scope = parser.scope
    template, shifts = _family_defined(scope, head, body)
    try:
        value = _guarded(parser, body, conditions, [*shifts, *head.bound])
    except Fault:
        if not scope.knows(template + head.phrase):
            scope.unusable[template + head.phrase] = message("definitions.unreadable", name=head.name.text())
        raise
    if not all(letter in scope.indices or letter in value.free for letter in shifts):
        template, shifts = head.name.text(), {}  # the D of `E_D` is a label
    return value, template + head.phrase, shifts | dict.fromkeys(head.indices, 0)


def _definition(scope: Scope, head: Head, value: Node, shifts: Shifts, origin: Need | None) -> Definition:
    body = substitute(value, {letter: var(letter) - shift for letter, shift in shifts.items() if shift})
    if head.logarithmic:
        body = apply(Op.EXP, body)
    elif head.power != 1:
        body = body ** num(Fraction(1, head.power))
    parameters = (*shifts, *(parameter.name for parameter in head.parameters))
    shape = () if head.parameters else shape_of(scope, body)
    return Definition(parameters, body, shape, origin, head.parameters, head.bracket, head.power, head.logarithmic)


def _origin_of(scope: Scope, left: Tokens, body: Tokens) -> Need | None:
    """The `:=` between the two sides, with the whole definition as it was typed."""
    if not (scope.source and left and body):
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


def _family_defined(scope: Scope, head: Head, body: Tokens) -> tuple[str, Shifts]:
    """The scripts that may be parameters: the n of `K_n(w)` or `P_{n-1}`, but not the 0 of `w_0` or the W of `S_W`."""
    own = {letter for parameter in head.parameters if parameter.call for letter in parameter.letters}
    own |= {parameter.name for parameter in head.parameters} | {*head.indices} | scope.definitions.keys()
    in_scripts = {letter for name in names_in(body) for letter in script_letters(name)} - scope.usage.varying
    plain = {name.text() for name in names_in(body)} - in_scripts
    for template, indices in readings(head.name) if not head.phrase else ():
        shifts = dict(filter(None, (_shifted(scope, index) for index in indices)))
        if len(shifts.keys() - own) < len(indices):
            continue
        if scope.knows(template) and template not in scope.imported and not scope.indices >= shifts.keys():
            continue
        several = len(scope.usage.spellings.get(template, ())) > 1
        if all(scope.is_index(each) or each in scope.declared or (several and each in plain) for each in shifts):
            return template, shifts
    return head.name.text(), {}


def _shifted(scope: Scope, index: Tokens) -> tuple[str, int] | None:
    if name := whole_name(index):
        return name.text(), 0
    is_shift = index[0].text in scope.indices and re.fullmatch(r"[+-]\d{1,3}", spell(index[1:]))
    return (index[0].text, int(spell(index[1:]))) if is_shift else None


def _rest_of_chain(parser: Reader, head: Head, key: str, letters: list[str], value: Node) -> tuple[Node, list[str]]:
    """After `H[q] := … = …`, the chain goes on with the page's own q, where it has one."""
    scope = parser.scope
    known = [scope.arity(each.spelling) == len(each.letters) for each in head.parameters if each.call]
    if not (head.bracket and known and all(known)) or head.logarithmic or head.power != 1:
        return value, head.bound
    numbers = [parameter.name for parameter in head.parameters if not parameter.call]
    inner = parser.within([], *letters, *numbers)
    indices = [var(letter) for letter in letters]
    return apply_definition(inner, head.name, key, indices, head.bracket), numbers
