"""Ranges that the page leaves unwritten: that of a sum's variable, and that of an index that a row leaves free."""

from collections.abc import Iterator

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.template import arguments, indices, slots
from kenzan.core.tree import INTEGERS, ONE, REALS, Node, apply, conjuncts, rel, var
from kenzan.meaning.joints import whole_range
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.meaning.usage import Slot
from kenzan.syntax.names import names_in
from kenzan.syntax.tokens import Token

COUNTS = ("n", "N")  # what i and j run up to, unless the page says otherwise


def natural_domain(scope: Scope, name: str, *uses: Node) -> Node | None:
    """The set that a variable runs over when none is written: that of the functions that it is given to."""
    for node in (node for use in uses if name in use.free for node in use.parts):
        if node.op == Op.CALL and node.name in scope.declarations:
            domains = scope.declarations[node.name].domain[slots(node.name) :]
            for arg, domain in zip(arguments(node), domains, strict=False):
                if arg == var(name) and domain != REALS:
                    return domain
    declared = scope.declarations.get(name)
    return declared.values if declared and declared.values.op == Op.SET else whole_range(scope.joints, name, uses)


def index_places(scope: Scope, node: Node) -> Iterator[tuple[Node, Slot, Node | None]]:
    """Each index in a formula with the slot that it fills and, for a component, the size that bounds it."""
    for part in node.parts:
        if part.op == Op.CALL:
            yield from ((index, (part.name, position), None) for position, index in enumerate(indices(part)))
        elif part.op == Op.ENTRY:
            sizes = [size for size in scope.shape(part.body.name) if size != ONE or len(part.args) > 2]
            for position, index in enumerate(part.args[1:]):
                yield index, (part.body.name, position), sizes[position] if position < len(sizes) else None


def is_subscript(scope: Scope, name: str, body: Node) -> bool:
    return any(name in index.free for index, _, _ in index_places(scope, body))


def stated_of(scope: Scope, name: str) -> list[Node]:
    """The givens that confine a variable, such as `0 < \\mu < 1`, with nothing else in them that could be confined."""
    statements = (part for given in scope.givens for part in conjuncts(given.statement))
    return [part for part in statements if part.free == {name} and not part.has(Op.CALL, Op.ALL)]


def index_range(parser: Reader, operator: Token, name: str, body: Node, *alike: str) -> Node:
    """The range of `\\sum_i`: the one that the page gives to this letter, or else to others in the same slots."""
    scope = parser.scope
    places = [(slot, size) for index, slot, size in index_places(scope, body) if index == var(name)]
    sizes = {apply(Op.RANGE, ONE, size) for _, size in places if size}
    peers = _peers(scope, name, {slot for slot, _ in places}).union(alike)
    found = sizes or _written(parser, [name]) or _written(parser, sorted(peers))
    as_a_number = _is_a_number(scope, name, body)
    if len(found) > 1 or (not found and as_a_number) or (not _written(parser, [name]) and _is_crossed(scope, name)):
        raise Fault(operator, "operators.range-unknown", letter=name)
    return found.pop() if found else apply(Op.RANGE, ONE, var(_count(scope, peers)))


def first_index(parser: Reader, operator: Token, name: str, body: Node, *alike: str) -> Node:
    """Where the page starts counting with these letters. A subscript starts at 1; an exponent might at 0."""
    starts = {domain.body for domain in _written(parser, [name, *alike])}
    if len(starts) > 1 or (not starts and _is_a_number(parser.scope, name, body)):
        raise Fault(operator, "operators.range-unknown", letter=name)
    return starts.pop() if starts else ONE


def _is_a_number(scope: Scope, name: str, body: Node) -> bool:
    return name in body.free and not is_subscript(scope, name, body)


def _peers(scope: Scope, name: str, filled: set[Slot]) -> set[str]:
    """The letters that count the same things: i and j do, on a page with both `x_i` and `x_j`."""
    found, filled = {name}, filled | scope.usage.slots.get(name, set())
    while more := {letter for letter, own in scope.usage.slots.items() if own & filled} - found:
        found |= more
        filled = filled.union(*(scope.usage.slots[letter] for letter in more))
    return {letter for letter in found if letter in scope.indices or letter == name}


def _written(parser: Reader, letters: list[str]) -> set[Node]:
    """The ranges that the page writes for the letters, except those such as `j = 1, \\dots, i` that move."""
    scope, found = parser.scope, set()
    for low, high in (ends for letter in letters for ends in scope.usage.ranges.get(letter, {}).values()):
        if not any(each.text() in scope.usage.ranges for each in names_in([*low, *high])):
            found.add(apply(Op.RANGE, parser.read(low), parser.read(high)))
    return found


def _is_crossed(scope: Scope, name: str) -> bool:
    """`r_{ik}` beside `r_{ki}` does not show that i and k have one range. `x_i` beside `x_k` does."""
    for pair in (pair for pair in scope.usage.crossed if name in pair):
        shared = set.intersection(*(scope.usage.slots[letter] for letter in pair))
        if all(slots(family) > 1 for family, _ in shared):
            return True
    return False


def _count(scope: Scope, letters: set[str]) -> str:
    """The letter that the page has for how many there are, K for k, or else a name that says what it is."""
    usual = {letter.upper() for letter in letters if letter in "kmnt"} | set(COUNTS if letters & {"i", "j"} else ())
    taken = {each.text() for own in scope.usage.ranges.values() for _, high in own.values() for each in names_in(high)}
    counts = [name for name in usual - taken - letters if scope.is_integer(name)]
    name = counts[0] if len(counts) == 1 else rf"{min(letters)}_{{\max}}"
    if name not in scope.declarations:
        scope.declarations[name] = Declaration(name, INTEGERS)
        scope.givens.append(Given(rel(var(name), r"\ge", 1), rf"{name} \in \mathbb{{N}}"))
    return name
