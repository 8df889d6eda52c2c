"""Ranges that the page leaves unwritten: that of a sum's variable, and that of an index that a row leaves free."""

from collections.abc import Collection, Iterator
from fractions import Fraction

from kenzan.core.diagnostic import Fault
from kenzan.core.linear import shifted
from kenzan.core.op import Op
from kenzan.core.template import arguments, indices, slots
from kenzan.core.tree import INFINITY, INTEGERS, ONE, REALS, Node, apply, conjuncts, infinite, rel, var
from kenzan.meaning.joints import whole_range
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import SUMS, Given, Reader, Scope, Slot
from kenzan.meaning.trees import parts_of
from kenzan.syntax.names import names_in
from kenzan.syntax.tokens import Token

COUNTS = ("n", "N")  # what i and j run up to, unless the page says otherwise


def natural_domain(scope: Scope, name: str, *uses: Node) -> Node | None:
    """The set that a variable runs over when none is written: where the functions that it is given to live."""
    nodes = [node for use in uses if name in use.free for node in parts_of(use, Op.CALL, Op.NAMED)]
    for node in nodes:
        if node.op == Op.CALL and node.name in scope.declarations:
            domains = scope.declarations[node.name].domain[slots(node.name) :]
            for arg, domain in zip(arguments(node), domains, strict=False):
                if arg == var(name) and domain != REALS:
                    return domain
    for node in nodes:
        if node.op == Op.NAMED and node.body.op == Op.CASES and len(node.body.args) == 2:
            guard = conjuncts(node.body.args[1])
            is_whole = apply(Op.MEMBER, var(name), INTEGERS) in guard or scope.is_index(name)
            if not is_whole and (defined_on := between(name, guard, [], whole=False)):
                return defined_on
    declared = scope.declarations.get(name)
    return declared.values if declared and declared.values.op == Op.SET else whole_range(scope.joints, name, uses)


def index_places(scope: Scope, node: Node) -> Iterator[tuple[Node, Slot, Node | None]]:
    """Each index in a formula with the slot that it fills and, for a component, the size that bounds it."""
    for part in parts_of(node, Op.CALL, Op.ENTRY):
        if part.op == Op.CALL:
            yield from ((index, (part.name, position), None) for position, index in enumerate(indices(part)))
            continue
        shape = scope.shape(part.body.name) or shape_of(scope, part.body)
        sizes = [size for size in shape if size != ONE or len(part.args) > 2]
        for position, index in enumerate(part.args[1:]):
            yield index, (part.body.name, position), sizes[position] if position < len(sizes) else None


def _is_subscript(scope: Scope, name: str, body: Node) -> bool:
    return any(name in index.free for index, _, _ in index_places(scope, body))


def _stated_of(scope: Scope, name: str) -> list[Node]:
    """The givens that confine a variable, such as `0 < \\mu < 1`, with nothing else in them that could be confined."""
    statements = (part for given in scope.givens for part in conjuncts(given.statement))
    return [part for part in statements if part.free == {name} and not part.has(Op.CALL, Op.ALL)]


def _bounds(name: str, conditions: list[Node]) -> tuple[list[Node], list[Node]]:
    """The conditions that bound a variable from below, and from above."""
    lows, highs = [], []
    for part in (part for part in conditions if part.op == Op.REL and part.name not in ("=", r"\ne")):
        smaller, larger = part.args if part.name in ("<", r"\le") else part.args[::-1]
        lows += [part] if larger == var(name) and name not in smaller.free else []
        highs += [part] if smaller == var(name) and name not in larger.free else []
    return lows, highs


def _other_side(part: Node, name: str) -> Node:
    return part.args[part.args[0] == var(name)]


def between(name: str, conditions: list[Node], later: Collection[str], whole: bool) -> Node | None:
    """Turn the conditions that bound a variable into its domain, and take them off the list."""
    lows, highs = _bounds(name, conditions)
    ends = [next((part for part in side if part.free.isdisjoint(later)), None) for side in (lows, highs)]
    if not any(ends):
        return None
    limits, brackets = [-INFINITY, INFINITY], ["(", ")"]
    for side, part in enumerate(ends):
        if part:
            conditions.remove(part)
            limits[side] = _other_side(part, name)
            if part.name in (r"\le", r"\ge"):
                brackets[side] = "[]"[side]
            elif whole:
                limits[side] = shifted(limits[side], Fraction(1 - 2 * side))
    if whole and not ends[1] and highs:  # in 1 <= i < j <= n, i ends where j does
        follower = _other_side(highs[0], name).name
        limits[1] = next((_other_side(part, follower) for part in _bounds(follower, conditions)[1]), INFINITY)
    return apply(Op.RANGE, *limits) if whole else Node(Op.INTERVAL, limits, "".join(brackets))


def _is_whole(parser: Reader, operator: Token, name: str, body: Node, conditions: list[Node]) -> bool:
    """Whether the variable takes only integers. The m of `\\min_m` is a mean; a k may be either."""
    scope = parser.scope
    if operator.text in SUMS or scope.is_integer(name):
        return True
    if name not in scope.indices:
        return False
    ends = [_other_side(part, name) for side in _bounds(name, conditions) for part in side]
    if _is_subscript(scope, name, body) or any(map(scope.is_integer, frozenset[str]().union(*(e.free for e in ends)))):
        return True
    if name in "ijn" and ends:
        return True
    if name == "m" or name in scope.declared:
        return False
    return parser.ambiguous(operator, rf"{name} \in \mathbb{{N}}", rf"{name} \in \mathbb{{R}}")


def unwritten_domain(
    parser: Reader, operator: Token, name: str, body: Node, conditions: list[Node], names: list[str]
) -> Node:
    """Where none is written: the functions, the conditions, the givens, and last the page's other sums may tell."""
    scope, later = parser.scope, names[names.index(name) + 1 :]
    natural = natural_domain(scope, name, body)
    if natural and not any(_bounds(name, conditions)):
        return natural
    if scope.shape(name):
        return scope.declarations[name].values if name in scope.declarations else Node(Op.MATRICES, scope.shape(name))
    whole = _is_whole(parser, operator, name, body, conditions)
    if bounded := between(name, conditions, later, whole):
        return _closed(parser, operator, name, body, bounded) if whole else bounded
    if natural:
        return natural
    stated = _stated_of(scope, name)
    if choice := next((part for part in stated if part.op == Op.OR and _is_choice(part, name)), None):
        return Node(Op.VALUES, (part.args[1] for part in choice.args))
    if not whole or all(_bounds(name, stated)):
        return between(name, stated, [], whole) or REALS
    return _index_range(parser, operator, name, body)


def _closed(parser: Reader, operator: Token, name: str, body: Node, bounded: Node) -> Node:
    """`j < i` starts at 1, and `j > i` ends where i does. `n \\ge 1` has no end."""
    low, high = bounded.args
    if infinite(low):
        return apply(Op.RANGE, _first_index(parser, operator, name, body, *high.free), high)
    running = sorted(letter for letter in low.free if letter in parser.scope.indices and not parser.scope.knows(letter))
    if infinite(high) and running:
        return apply(Op.RANGE, low, _index_range(parser, operator, name, body, *running).args[1])
    return bounded


def _is_choice(statement: Node, name: str) -> bool:
    return all(part.op == Op.REL and part.name == "=" and part.body == var(name) for part in statement.args)


def _index_range(parser: Reader, operator: Token, name: str, body: Node, *alike: str) -> Node:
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


def _first_index(parser: Reader, operator: Token, name: str, body: Node, *alike: str) -> Node:
    """Where the page starts counting with these letters. A subscript starts at 1; an exponent might at 0."""
    starts = {domain.body for domain in _written(parser, [name, *alike])}
    if len(starts) > 1 or (not starts and _is_a_number(parser.scope, name, body)):
        raise Fault(operator, "operators.range-unknown", letter=name)
    return starts.pop() if starts else ONE


def _is_a_number(scope: Scope, name: str, body: Node) -> bool:
    return name in body.free and not _is_subscript(scope, name, body)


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
    plain = {name for name in scope.numbers if not (scope.knows(name) or name in scope.usage.slots)}
    counts = [name for name in usual - taken - letters if scope.is_integer(name) or name in plain & {*COUNTS}]
    if not counts and "i" in letters and "m" not in taken and scope.is_integer("m"):
        counts = ["m"]
    name = counts[0] if len(counts) == 1 else rf"{min(letters)}_{{\max}}"
    if name not in scope.declarations:
        scope.declare(name, INTEGERS)
        scope.givens.append(Given(rel(var(name), r"\ge", 1), rf"{name} \in \mathbb{{N}}"))
    return name
