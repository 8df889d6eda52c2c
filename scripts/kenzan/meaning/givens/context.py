"""Complete a claim with what the ranges around its parts imply."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kenzan.core.latex import latex
from kenzan.core.linear import gap, linear, shifted
from kenzan.core.op import Op
from kenzan.core.tree import (
    BINDERS,
    INTEGERS,
    ONE,
    TRUE,
    ZERO,
    Node,
    apply,
    bind,
    conjuncts,
    joined,
    rel,
    substitute,
    var,
    within,
)
from kenzan.meaning.letters.ranges import index_places
from kenzan.meaning.scope import Given, Scope, Slot
from kenzan.meaning.trees import parts_of


def within_ranges(claim: Node, scope: Scope, conditions: Iterable[Given]) -> tuple[Node, list[Given]]:
    """The claim without the guards of definitions that it is seen to meet, and the conditions that a reader supplies.

    A row about `\\theta_k` speaks of the k that the page has a `\\theta_k` for, and one about a `p(x)` that is defined
    for `x > 0` speaks of such x. That holds only for a letter that the givens and the row leave entirely open.
    """
    stated = [given.statement for given in conditions]
    open_letters = {name for name in claim.free if not scope.knows(name)}.difference(*(each.free for each in stated))
    known = [part for each in (*stated, *(given.statement for given in scope.givens)) for part in conjuncts(each)]
    implied = _recurrent_indices(claim, scope, open_letters)
    rest = open_letters.difference(*(given.statement.free for given in implied))
    implied += _free_indices(claim, scope, known, rest)
    context = Context(scope, open_letters)
    if claim.has(Op.CASES) or scope.members:
        met = [part for given in implied for part in conjuncts(given.statement)]
        claim = context.completed(claim, frozenset([*known, *met]), {})
    return claim, implied + [Given(guard, latex(guard)) for guard in context.supplied]


def _recurrent_indices(claim: Node, scope: Scope, letters: set[str]) -> list[Given]:
    """A row about `a_n` and `a_{n-1}` speaks of the n for which the recurrence has both."""
    bound = {part.name for part in parts_of(claim, *BINDERS)}
    found = []
    for call in (part for part in parts_of(claim, Op.CALL) if part.name in scope.rules):
        index, members = call.body, scope.rules[call.name].members
        for letter in (index.free & letters) - bound - members.free:
            if (shift := gap(index, var(letter))) is not None and shift.denominator == 1:
                own = Node(Op.RANGE, [shifted(end, -shift) for end in members.args])
                found.append(_ranging(var(letter), own))
    return list(dict.fromkeys(found))


def _free_indices(claim: Node, scope: Scope, known: list[Node], letters: set[str]) -> list[Given]:
    places = [place for place in index_places(scope, claim) if place[0].op == Op.VAR and place[0].name in letters]
    if not places:
        return []
    ranges: dict[Slot, set[Node]] = {}
    for node in (part for each in (claim, *known) for part in parts_of(each, *BINDERS)):
        if node.domain.op == Op.RANGE and node.domain != INTEGERS:
            letters = letters - node.domain.free
            for index, slot, _ in index_places(scope, node.body):
                ranges.setdefault(slot, set()).update([node.domain] if index == var(node.name) else [])
    found = []
    for index, slot, size in places:
        own = {apply(Op.RANGE, ONE, size)} if size else ranges.get(slot, set())
        if len(own) == 1 and index.name in letters and index.name in scope.indices and _is_outer(claim, index, slot):
            found.append(_ranging(index, *own))
    return list(dict.fromkeys(found))


def _ranging(index: Node, domain: Node) -> Given:
    return Given(joined(Op.AND, within(index, domain)), latex(apply(Op.MEMBER, index, domain)))


def _is_outer(node: Node, index: Node, slot: Slot) -> bool:
    """Whether the index fills the slot somewhere that no sum binds it."""
    if index.name not in node.free:
        return False
    if node.op in (Op.CALL, Op.ENTRY) and slot[0] == (node.name or node.body.name) and index in node.args:
        return True
    inside = node.args[2:] if node.op in BINDERS and node.name == index.name else node.args
    return any(_is_outer(arg, index, slot) for arg in inside)


@dataclass
class Context:
    scope: Scope
    open_letters: set[str]
    supplied: dict[Node, None] = field(default_factory=dict)
    done: dict[tuple[Node, frozenset[Node], frozenset[str]], Node] = field(default_factory=dict)

    def completed(self, node: Node, known: frozenset[Node], bound: dict[str, Node]) -> Node:
        """`bound` has the domain of each variable that a binder around the node runs over."""
        if not node.has(Op.CASES, Op.CALL):
            return node
        key = (node, known, frozenset(bound))
        if key not in self.done:
            self.done[key] = self._binder(node, known, bound) if node.op in BINDERS else self._plain(node, known, bound)
        return self.done[key]

    def _binder(self, node: Node, known: frozenset[Node], bound: dict[str, Node]) -> Node:
        domain = node.domain if node.op == Op.DIFF else self.completed(node.domain, known, bound)
        if node.op != Op.DIFF or domain != var(node.name):
            inside = within(var(node.name), domain) if domain.op in (Op.RANGE, Op.INTERVAL) else []
            outside = [each for each in known if node.name not in each.free]
            inside = [] if node.name in domain.free else inside
            known, bound = frozenset([*outside, *inside, *conjuncts(node.condition)]), bound | {node.name: domain}
        return bind(node.op, node.name, self.completed(node.body, known, bound), domain, node.condition)

    def _plain(self, node: Node, known: frozenset[Node], bound: dict[str, Node]) -> Node:
        node = node.map(lambda arg: self.completed(arg, known, bound))
        if node.op == Op.CALL:
            return self._with_members(node, bound)
        if node.op != Op.NAMED or node.body.op != Op.CASES or len(node.body.args) != 2:
            return node
        value, guard = node.body.args
        unmet = [part for part in conjuncts(guard) if not (_follows(part, known) or self._supplies(part, bound))]
        return Node(Op.NAMED, [apply(Op.CASES, value, joined(Op.AND, unmet)) if unmet else value], node.name)

    def _supplies(self, guard: Node, bound: dict[str, Node]) -> bool:
        subject = next((arg for arg in guard.args if arg.op == Op.VAR and arg.name in self.open_letters), None)
        if not subject or guard.free & bound.keys() or guard.op not in (Op.REL, Op.MEMBER):
            return False
        self.supplied[guard] = None
        return True

    def _with_members(self, call: Node, bound: dict[str, Node]) -> Node:
        """After `x_0 := 1`, an `x_j` whose j may be 0 is that value there."""
        found = call
        for member, name in self.scope.members.items():
            if member.name != call.name or call.name in self.scope.rules or len(member.args) != len(call.args):
                continue
            places = list(zip(call.args, member.args, strict=True))
            pairs = [(index, place) for index, place in places if place.op != Op.VAR]
            letters = {place.name: index for index, place in places if place.op == Op.VAR}
            if all(_may_meet(index, place, bound) for index, place in pairs):
                meets = joined(Op.AND, (rel(index, "=", place) for index, place in pairs))
                value = Node(Op.NAMED, [substitute(self.scope.definitions[name].body, letters)], name)
                found = apply(Op.CASES, value, meets, found, TRUE)
        return found


def _may_meet(index: Node, place: Node, bound: dict[str, Node]) -> bool:
    running = index.free & bound.keys()
    if not running:
        return gap(index, place) == 0
    form = linear(index) or {}
    if not all(form.get(letter, 0) > 0 and bound[letter].op == Op.RANGE for letter in running):
        return True
    lead = gap(substitute(index, {letter: bound[letter].body for letter in running}), place)
    return lead is None or lead <= 0


def _follows(guard: Node, known: frozenset[Node]) -> bool:
    """Whether it is known, or is a bound that a known one implies by a constant."""
    if guard in known:
        return True
    wanted = _margin(guard)
    if wanted is None:
        return guard.op == Op.MEMBER and guard.args[1] == INTEGERS and _is_whole(guard.body, known)
    for other in (rel(ZERO, r"\le", 0), *known):
        held = _margin(other)
        slack = gap(wanted[0], held[0]) if held else None
        if held and slack is not None and (slack > 0 or (slack == 0 and held[1] >= wanted[1])):
            return True
    return False


def _margin(statement: Node) -> tuple[Node, bool] | None:
    """What an inequality says is not negative, and whether it says that it is positive."""
    if statement.op != Op.REL or statement.name in ("=", r"\ne"):
        return None
    high, low = statement.args if statement.name in (">", r"\ge") else statement.args[::-1]
    return high - low, statement.name in "<>"


def _is_whole(node: Node, known: frozenset[Node]) -> bool:
    form = linear(node)
    if form is None or any(value.denominator > 1 for value in form.values()):
        return False
    return all(apply(Op.MEMBER, var(letter), INTEGERS) in known for letter in form if letter)
