"""Conditional independence: what a factorisation states, what follows from that, and a graph that says the same."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, combinations, islice, permutations, product
from typing import TypeVar

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.template import slots
from kenzan.core.tree import REALS, TRUE, Node, bind, substitute, var
from kenzan.meaning.joints import Density, Variable, density_of, is_density, pairs_in, tidied
from kenzan.meaning.trees import parts_of

Member = TypeVar("Member", Variable, str)
Group = frozenset[Variable]
Statement = tuple[Group, Group, Group]  # the first is independent of the second, given the third
Graph = dict[Variable, Group]  # the parents of each variable, parents first
MOST_VARIABLES = 10  # the closure doubles with each; knowing less of a larger model is sound
MOST_ORDERS = 720


def unquantified(statement: Node) -> Node:
    """What holds for all values. A range may confine an index such as the n of z_n, but not a value."""
    while statement.op == Op.ALL:
        pairs = pairs_in(statement.body)
        is_value = any(value == var(statement.name) for _, value in pairs)
        is_index = any(statement.name in variable.letters for variable, _ in pairs)
        is_whole = statement.condition == TRUE and (statement.domain == REALS or statement.domain.op == Op.SET)
        if not is_whole and (is_value or not is_index):
            break
        statement = statement.body
    return statement


def is_generic(density: Density) -> bool:
    return all(_is_any_value(*pair) for pair in density.values.items())


def _is_any_value(variable: Variable, value: Node) -> bool:
    """Whether the value stands for any value, as x and x' do, and 0 and theta^old do not."""
    if value.op == Op.CALL:
        return not is_density(value) and (bool(variable.indices) or variable.stem in (value.name, latex(value)))
    letter = value.name.rstrip("'")
    return value.op == Op.VAR and (letter.lower() in (variable.text.lower(), variable.kind.lower()) or letter in "ijkl")


def for_any_values(statement: Node) -> Node:
    """A statement about densities that is tied to none of the page's letters."""
    letters: dict[str, None] = {}

    def own(variable: Variable, value: Node) -> Node:
        if value.op == Op.CALL and len(variable.indices) > slots(value.name):
            return value  # a run has no letter
        letters[variable.text] = None
        return var(variable.text)

    def general(node: Node) -> Node:
        return density_of(node).with_values(own).node() if is_density(node) else node.map(general)

    statement = general(statement)
    return for_every(letters, statement)


def for_every(letters: Iterable[str], statement: Node) -> Node:
    for letter in letters:
        statement = bind(Op.ALL, letter, statement, REALS)
    return statement


def instances(given: Node, claim: Node) -> Iterator[Node]:
    """A factorisation for every n, at the other indices at which the claim has its variables."""
    is_unconfined = all(part.domain == REALS and part.condition == TRUE for part in parts_of(given, Op.ALL))
    if not (is_unconfined and (found := factorisation(given))):
        return
    singles = [variable for variable in sorted(found[0].values) if len(variable.indices) == 1]
    letters = {name for variable in singles for name in variable.letters}
    if len(letters) != 1 or (letter := letters.pop()).isupper():
        return
    wanted = {variable for variable, _ in pairs_in(claim)}
    for target in sorted(each for each in wanted if each.stem == singles[0].stem):
        at = {letter: tidied(target.indices[0] - (singles[0].indices[0] - var(letter)))}
        if at[letter] != var(letter) and all(variable.at(at) in wanted for variable in singles):
            yield for_any_values(substitute(unquantified(given), at))


def _factors(node: Node) -> list[Node]:
    return [part for arg in node.args for part in _factors(arg)] if node.op == Op.MUL else [node]


def factorisation(statement: Node) -> tuple[Density, list[Density]] | None:
    """An equation such as p(a, b | c) = p(a | c) p(b | c), with the factors in the order of the product rule."""
    equation = unquantified(statement)
    if equation.op != Op.REL or equation.name != "=":
        return None
    for left, right in (equation.args, equation.args[::-1]):
        if all(is_density(part) for part in (left, *_factors(right))):
            whole, parts = density_of(left), [density_of(part) for part in _factors(right)]
            if ordered := _in_order(whole, parts):
                return whole, ordered
    return None


def _in_order(whole: Density, parts: list[Density]) -> list[Density] | None:
    values = whole.values
    if not is_generic(whole) or len(set(values.values())) < len(values):
        return None
    if any(part.letter != whole.letter or not part.values.items() <= values.items() for part in parts):
        return None
    known, ordered = set(whole.conditions), list[Density]()
    while len(ordered) < len(parts):
        ready = (part for part in parts if part.conditions.keys() <= known and known.isdisjoint(part.heads))
        if (part := next(ready, None)) is None:
            return None
        ordered.append(part)
        known.update(part.heads)
    return ordered if known == values.keys() else None


def stated_by(whole: Density, parts: Sequence[Density]) -> list[Statement]:
    """Each factor's variables are independent of the earlier ones that it leaves out."""
    found, earlier = [], frozenset(whole.conditions)
    for part in parts:
        heads, conditions = frozenset(part.heads), frozenset(part.conditions)
        if earlier - conditions:
            found.append((heads, earlier - conditions, conditions))
        earlier |= heads
    return found


def subsets(group: Iterable[Member]) -> Iterator[frozenset[Member]]:
    """The smaller first."""
    items = sorted(group)
    return (frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size))


def _elementary(first: Group, second: Group, given: Group) -> Iterator[tuple[Variable, Variable, Group]]:
    """Statements about two variables each, which together say the same."""
    left, right = sorted(first), sorted(second)
    for (count, a), (other, b) in product(enumerate(left), enumerate(right)):
        yield a, b, given.union(left[:count], right[:other])


@dataclass(frozen=True)
class Independence:
    statements: tuple[Statement, ...] = ()

    @cached_property
    def variables(self) -> Group:
        return frozenset(variable for statement in self.statements for group in statement for variable in group)

    @cached_property
    def _consequences(self) -> frozenset[tuple[Variable, Variable, Group]]:
        return _closure(self.statements) if len(self.variables) <= MOST_VARIABLES else frozenset()

    def holds(self, first: Group, second: Group, given: Group) -> bool:
        if not (first and second):
            return True
        if any((first, second, given) in (each, (each[1], each[0], each[2])) for each in self.statements):
            return True
        return all(triple in self._consequences for triple in _elementary(first, second, given))

    def factorised(self, group: Group, is_positive: Callable[[Group], bool]) -> Counter[Group]:
        """A marginal as a product of powers of those that do not factorise. Only a positive one may divide."""
        for shared in subsets(group & self.variables) if group <= self.variables else ():
            rest = group - shared
            if len(rest) < 2 or (part := self._component(group, rest)) == rest:
                continue
            if is_positive(shared) and self.holds(part, rest - part, shared):
                found = self.factorised(part | shared, is_positive)
                found.update(self.factorised(group - part, is_positive))
                found.subtract(self.factorised(shared, is_positive))
                return Counter({each: power for each, power in found.items() if power})
        return Counter([group] if group else [])

    def _component(self, group: Group, rest: Group) -> Group:
        """The first variable, with all that are tied to it while the others are held fixed."""
        found = [min(rest)]
        for a in found:
            for b in sorted(rest - set(found)):
                if not self.holds(frozenset([a]), frozenset([b]), group - {a, b}):
                    found.append(b)
        return frozenset(found)

    def graph(self, variables: Sequence[Variable], suggested: Iterable[Sequence[Variable]]) -> tuple[Graph, bool]:
        """A graph all of whose distributions obey the statements, and whether it has no others."""
        tied = [variable for variable in variables if variable in self.variables]
        free = [variable for variable in variables if variable not in self.variables]
        orders = [[*(each for each in order if each in variables), *tied] for order in suggested]
        for order in chain(orders, islice(permutations(tied), MOST_ORDERS)):
            if self._is_obeyed(graph := self._sparsest(list(dict.fromkeys([*order, *free])))):
                return graph, True
        graph = self._sparsest([*tied, *free])
        edges = [(child, parent) for child in reversed(tied) for parent in sorted(graph[child])]
        for child, parent in edges:
            if not self._is_obeyed(graph):
                graph[child] -= {parent}
        return graph, False

    def _sparsest(self, order: Sequence[Variable]) -> Graph:
        graph: Graph = {}
        for variable in order:
            parents = earlier = frozenset(graph)
            for other in sorted(earlier) if variable in self.variables else ():
                if self.holds(frozenset([variable]), earlier - (parents - {other}), parents - {other}):
                    parents -= {other}
            graph[variable] = parents
        return graph

    def _is_obeyed(self, graph: Graph) -> bool:
        return all(_is_separated(graph, *statement) for statement in self.statements)


@lru_cache(maxsize=64)
def _closure(statements: tuple[Statement, ...]) -> frozenset[tuple[Variable, Variable, Group]]:
    """All that follows by symmetry, decomposition, weak union and contraction, which hold for any distribution.

    For statements about two variables they come to one rule: (a, b | C) and (a, c | C b) give (a, c | C) and
    (a, b | C c).
    """
    variables = Independence(statements).variables
    found: set[tuple[Variable, Variable, Group]] = set()
    pending = [triple for statement in statements for triple in _elementary(*statement)]
    while pending:
        if (triple := pending.pop()) in found:
            continue
        found.add(triple)
        a, b, given = triple
        pending.append((b, a, given))
        for c in variables - given - {a, b}:
            if (a, c, given | {b}) in found:
                pending += [(a, c, given), (a, b, given | {c})]
        for c in given:
            if (a, c, given - {c}) in found:
                pending += [(a, b, given - {c}), (a, c, given - {c} | {b})]
    return frozenset(found)


def ancestors(graph: Graph, group: Iterable[Variable]) -> set[Variable]:
    """With the variables themselves."""
    found = set(group)
    for variable in reversed(graph):
        if variable in found:
            found |= graph[variable]
    return found


def _is_separated(graph: Graph, first: Group, second: Group, given: Group) -> bool:
    """d-separation: no path avoids the given variables, once the parents of each ancestor are joined."""
    families = [(graph[variable] | {variable}) - given for variable in ancestors(graph, first | second | given)]
    reached, size = set(first), 0
    while size < len(reached):
        size = len(reached)
        reached.update(*(family for family in families if not reached.isdisjoint(family)))
    return reached.isdisjoint(second)
