"""A definition must not give a second meaning to anything that already has one for the reader."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault, message
from kenzan.core.template import shown, slots
from kenzan.core.tree import names
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.meaning.letters.calls import CONSTANTS
from kenzan.meaning.letters.heads import Head
from kenzan.meaning.letters.names import key_of, readings
from kenzan.meaning.linear.vectors import vectors_holding
from kenzan.meaning.scope import Scope
from kenzan.syntax.names import Name, script_letters, underived
from kenzan.syntax.spelling import GREEK
from kenzan.syntax.tokens import spell


def refuse_stale(scope: Scope, head: Head, key: str, seen: set[str]) -> None:
    """`seen` is what had been used before the body was read."""
    name, written = head.name, head.name.text() + head.phrase
    scope.release(key)
    if key in scope.seen - seen:
        raise Fault(name.token, "definitions.circular", name=written)
    built_in = key in (*FUNCTIONS, r"\Gamma") or (key in CONSTANTS and not head.parameters)
    is_taken = key in seen or scope.knows(key) or written in seen
    if built_in or (is_taken and not _doubles_a_number(scope, head, key)):
        if head.parameters and not (built_in or scope.knows(key)):
            scope.unusable[key] = message("definitions.unreadable", name=written)
        raise Fault(name.token, "definitions.not-fresh", name=written)
    for drawn in (each for each in scope.imported if (law := scope.law(each)) and key in law.free):
        scope.unusable[drawn] = message("definitions.letter-changed", name=shown(drawn), letter=written)
    if _is_derivative(scope, head) or (head.parameters and _has_primed_twin(scope, key)):
        raise Fault(name.token, "definitions.derivative", name=written)


def _doubles_a_number(scope: Scope, head: Head, key: str) -> bool:
    """The sigmoid `\\sigma(a)` may stand beside a declared deviation σ: only the function takes a bracket."""
    is_number = key in scope.declared and not (key in scope.definitions or scope.arity(key) or scope.shape(key))
    return bool(head.parameters) and key in GREEK and is_number


def _is_derivative(scope: Scope, head: Head) -> bool:
    """f'(x), f^{(2)}(x) or f_x(x, y) of a function f. `Z_n^{(1)}(\\beta)` beside `Z_n(\\beta)` is a label."""
    name = head.name
    plain, count = underived(name)
    if count and (name.primes or not name.subscript) and scope.arity(key_of(plain, scope)):
        return True
    whole = scope.definitions.get(replace(name, subscript=()).text())
    letters = {token.text for token in name.subscript}
    shared = {each.name for each in head.parameters if whole and each in whole.patterns}
    return bool(letters) and letters <= shared


def _has_primed_twin(scope: Scope, key: str) -> bool:
    own = (other for other in scope.definitions if other not in scope.imported)
    return any(other != key and other.replace("'", "") == key and scope.arity(other) for other in own)


def refuse_overlap(scope: Scope, name: Name, key: str) -> None:
    """A member and its whole family cannot both be defined, nor can a member that the givens speak of."""
    if slots(key):
        members = [text for text in scope.usage.spellings.get(key, ()) if text in scope.definitions]
        running = script_letters(name) <= scope.indices
        if clashes := [text for text in sorted(members) if running and _is_numbered(scope, text, key)]:
            raise Fault(name.token, "definitions.overlap", member=clashes[0], family=name.text())
        return
    letters = script_letters(name)
    for template in (each.template for each in readings(name) if each.template not in scope.imported):
        is_member = letters <= scope.indices if letters else _is_numbered(scope, key, template)
        is_confined = not letters and any(template in names(given.statement) for given in scope.givens)
        is_defined = template in scope.definitions
        is_first = template in scope.usage.recurrent or spell(name.subscript) == "0"
        if is_member and (is_defined or (is_confined and not is_first)):
            raise Fault(name.token, "definitions.overlap", member=key, family=shown(template))
    if spell(name.subscript).isdigit() and (vectors := vectors_holding(scope, key)):
        raise Fault(name.token, "definitions.overlap", member=key, family=vectors[0])


def _is_numbered(scope: Scope, text: str, template: str) -> bool:
    """A subscript 0 is a label, as in a prior's `\\mu_0`, on a page where nothing counts from 0."""
    if text == shown(template, "0"):
        return any(spell(low) == "0" for own in scope.usage.ranges.values() for low, _ in own.values())
    return any(text == shown(template, digit) for digit in "123456789")
