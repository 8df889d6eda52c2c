"""Look for the premises from which a row follows: put in one after another until both sides agree."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from kenzan.core.diagnostic import Text
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import names, rel
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine import judge
from kenzan.engine.refute.search import glance
from kenzan.infer.declare import Sizes
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link
from kenzan.infer.premises import Rule, contains, rules_of, sample_means, texts_in
from kenzan.infer.quantities import (
    Formula,
    Key,
    bound,
    is_call,
    is_density,
    is_known,
    is_moment,
    is_quantity,
    key,
    quantities,
    walk,
)
from kenzan.infer.readings import Claim, Posed, Reading, pose, readings
from kenzan.infer.spellings import sign

LARGEST_STATE = 1200  # tokens
MOST_TOKENS_READ = 9000  # for one row, in all its states and readings
MOST_BLIND_PROOFS = 3  # attempts at a proof of what could not be evaluated first
DEEPEST = 6
RIVALS = 3  # how many premises for the same quantity are tried
ZERO = (sign("0", kind="number"),)


@dataclass(frozen=True)
class State:
    """The row after some substitutions."""

    claim: Claim
    used: tuple[Rule, ...] = ()
    constraint: Rule | None = None  # an equation that is given rather than put in
    direct: bool = True  # each substitution took out something that only one side had

    @cached_property
    def one_sided(self) -> frozenset[Key]:
        """A vector on one side and its components on the other are the same quantity."""
        left, right = quantities(self.claim.left), quantities(self.claim.right)
        same = {name.text for name in left - right} & {name.text for name in right - left}
        return frozenset(name for name in left ^ right if name.arguments or name.text not in same)

    @property
    def imbalance(self) -> int:
        left, right = (any(map(is_moment, walk(side))) for side in (self.claim.left, self.claim.right))
        return len(self.one_sided) + (left != right)

    @property
    def premises(self) -> list[Link]:
        return list(dict.fromkeys(rule.premise for rule in (*self.used, self.constraint) if rule and rule.premise))


@dataclass(frozen=True)
class Confirmation:
    state: State
    reading: Reading
    posed: Posed
    outcome: Outcome


def is_near(link: Link, premise: Link) -> bool:
    """Cited, or in the prose next to the row's display, or in that display."""
    named = not {*link.cited, *link.mentioned}.isdisjoint(premise.labels)
    return named or link.around[0] <= premise.offset < link.around[1]


def may_use(link: Link, premise: Link) -> bool:
    """Never the row itself, its consequences, or the result that its chain is on its way to."""
    if premise.chain == link.chain:
        return premise.first and not link.first and contains((*link.left, sign("="), *link.right), premise.head)
    if premise.head == link.head or (link.first and premise.right == link.head):
        return link.first and premise.offset < link.offset and premise.right != link.right
    return premise.offset < link.offset or (premise.first and premise.offset < link.reach)


def solves(link: Link, premise: Link) -> bool:
    """Whether the row rewrites an equation above it in its display, which speaks of just the same quantities."""
    spoken = [quantities((*each.left, *each.right)) for each in (link, premise)]
    return link.around == premise.around and premise.offset < link.offset and spoken[0] == spoken[1]


def holds_fixed(problem: Problem) -> list[bool]:
    """For each derivative of a named quantity, whether that fails to show the variable, and so is taken for 0."""
    slopes = (part for part in problem.claim.parts if part.op == Op.DIFF and names(part.body))
    return [slope.name not in slope.body.free for slope in slopes]


@dataclass
class Derivation:
    link: Link
    kinds: Kinds
    rules: list[Rule] = field(default_factory=list)  # the likeliest first
    vanishes: bool = False  # the chain itself says that its sides are 0
    trouble: Text = ""  # why the row as it stands cannot be read
    queue: list[tuple[float, int, State]] = field(default_factory=list)
    seen: set[Claim] = field(default_factory=set)
    failed: list[State] = field(default_factory=list)  # false in every reading that has a value
    unsettled: list[State] = field(default_factory=list)
    tokens_read: int = 0
    blind_proofs: int = 0

    def gather(self, premises: tuple[Link, ...]) -> None:
        link = self.link

        def distance(premise: Link) -> tuple[bool, bool, int]:
            return not is_near(link, premise), premise.offset > link.around[1], abs(link.offset - premise.offset)

        self.vanishes = any(ZERO in (each.left, each.right) for each in (link, *premises) if each.chain == link.chain)
        for premise in sorted((premise for premise in premises if may_use(link, premise)), key=distance):
            rules = rules_of(premise, frozenset(self.kinds.indices))
            if not {*premise.conditions} <= {*link.conditions}:  # then it serves only as a definition
                rules = tuple(rule for rule in rules if rule.defines and rule.pattern == premise.head)
            self.rules += [rule for rule in rules if premise.offset < link.offset or len(rule.pattern) <= 2]
        self._offer(State(Claim(link.left, link.sign, link.right, link.conditions)), -10)

    def _offer(self, state: State, cost: float) -> None:
        if state.claim not in self.seen and len([*walk(state.claim.tokens)]) < LARGEST_STATE:
            self.seen.add(state.claim)
            heapq.heappush(self.queue, (state.imbalance + cost + len(state.used) / 2, len(self.seen), state))

    def search(self, states: int) -> Confirmation | None:
        """Each call goes on where the last one stopped."""
        for _ in range(states):
            if not self.queue or self.tokens_read > MOST_TOKENS_READ:
                break
            _, _, state = heapq.heappop(self.queue)
            if (state.constraint or not _has_lone_name(state.claim)) and (found := self._try(state)):
                return found
            for cost, child in self._children(state):
                self._offer(child, cost)
        return None

    def posings(self, claim: Claim, ways: list[Reading]) -> Iterator[tuple[Reading, Posed]]:
        """Each different problem once, and both ways where a spelling is doubtful."""
        claim, sizes, seen = self._bounded(claim), Sizes(self.kinds), set[Problem | None]()
        for reading in ways:
            for way in (reading, replace(reading, wide=True)):
                posed = pose(claim, sizes, way)
                self.tokens_read += len([*walk(claim.tokens)])
                if posed.problem not in seen:
                    seen.add(posed.problem)
                    yield way, posed
                if not posed.doubted:
                    break

    def _bounded(self, claim: Claim) -> Claim:
        """With the nearest bound that the prose states for each of its names."""
        nearest: list[Formula] = []
        unbounded = quantities(claim.tokens) - {*self.kinds.arrays}
        unbounded = unbounded.difference(*(quantities(each) for each in claim.conditions if sign("=") not in each))
        for _, statement in sorted(self.kinds.bounds, key=lambda bound: abs(bound[0] - self.link.offset)):
            if quantities(statement) <= unbounded:
                nearest.append(statement)
                unbounded -= quantities(statement)
        return replace(claim, conditions=(*claim.conditions, *nearest))

    def _try(self, state: State) -> Confirmation | None:
        answers = []
        for reading, posed in self.posings(state.claim, [*readings(state.claim, self.kinds)]):
            if posed.problem is None:
                self.trouble = self.trouble or ("" if state.used or state.constraint else posed.trouble)
                continue
            fixed = holds_fixed(posed.problem)
            answers.append(None if fixed and all(fixed) else glance(posed.problem))
            if answers[-1] is False or (fixed and all(fixed)) or self._is_vacuous(state, posed.problem):
                continue
            self.blind_proofs += answers[-1] is None
            if answers[-1] is None and self.blind_proofs > MOST_BLIND_PROOFS:
                continue
            outcome = judge.first_look(posed.problem)
            if outcome is None and answers[-1]:
                outcome = judge.closer_look(posed.problem, 0)[0]
            if outcome and outcome.verdict in (Verdict.PROVED, Verdict.NUMERIC):
                return Confirmation(state, reading, posed, outcome)
        (self.failed if answers and set(answers) == {False} else self.unsettled).append(state)
        return None

    def _is_vacuous(self, state: State, problem: Problem) -> bool:
        """A premise from another case may make both sides vanish, whatever slip they hold."""
        if self.vanishes or not state.premises or problem.claim.name != "=":
            return False
        side = problem.claim.body
        return bool(glance(problem.asking(rel(side, "=", side + side))))

    def _children(self, state: State) -> Iterator[tuple[float, State]]:
        if state.constraint or len(state.used) >= DEEPEST:
            return
        claim = state.claim
        texts = texts_in(claim.tokens)
        rivals: dict[Formula, int] = {}
        constraints = 0
        for rule in (*self.rules, *sample_means(claim.tokens)):
            rank = rivals.get(rule.pattern, 0)
            wanted = {name.text for name in quantities(rule.pattern)} - {each.text for each in rule.variables}
            if rank >= RIVALS or not wanted <= texts or (cost := self._cost(state, rule)) is None:
                continue
            child = replace(claim, left=rule.apply(claim.left), right=rule.apply(claim.right))
            if child != claim:
                rivals[rule.pattern] = rank + 1
                yield cost + rank / 2, State(child, (*state.used, rule), None, state.direct and _leaves(rule, state))
            elif constraints < RIVALS and self._constrains(rule, state):
                constraints += 1
                given = replace(claim, conditions=(*claim.conditions, (*rule.pattern, sign("="), *rule.value)))
                yield cost - len(state.one_sided & quantities(given.conditions[-1])), State(given, state.used, rule)

    def _constrains(self, rule: Rule, state: State) -> bool:
        """An equation between the row's own quantities may be what it rests on, even if no side of it occurs."""
        spoken = quantities((*rule.pattern, *rule.value)) - {*self.kinds.indices}
        premise = rule.premise
        if not premise or rule.pattern != premise.head or not spoken <= quantities(state.claim.tokens):
            return False
        if r"\lim" in texts_in(rule.pattern):
            return False
        if self.link.first:
            return solves(self.link, premise)
        return premise.offset < self.link.offset and not (rule.defines and not any(rule.pattern[0].parts))

    def _cost(self, state: State, rule: Rule) -> float | None:
        """How unlikely it is that the author meant this; None if it must not be done."""
        if any(rule.pattern == earlier.pattern or contains(rule.value, earlier.pattern) for earlier in state.used):
            return None
        near, leaves = not rule.premise or is_near(self.link, rule.premise), _leaves(rule, state)
        is_array = rule.defines and key(rule.pattern[0]) in self.kinds.arrays
        if is_array and len(rule.value) == 1 and is_call(rule.value[0]) and not is_known(rule.value[0]):
            return None  # the value of an undefined function is read as a number, and would commute
        plain = rule.defines and not any(rule.pattern[0].parts)
        if plain and not quantities(rule.value) and not (near and leaves):
            return None  # a value such as `x = 0` holds for one case, and may make any two sides agree
        return (not near) / 2 + 1.5 * (not leaves)


def _leaves(rule: Rule, state: State) -> bool:
    """Whether it takes out something that only one side has."""
    if quantities(rule.pattern) & state.one_sided:
        return True
    return contains(state.claim.left, rule.pattern) != contains(state.claim.right, rule.pattern)


def _has_lone_name(claim: Claim) -> bool:
    """A name alone on one side and absent from the other can only be a premise, or need one."""
    if all(any(map(is_density, walk(side))) for side in (claim.left, claim.right)):
        return False
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if len(side) != 1 or not is_quantity(side[0]):
            continue
        if is_moment(side[0]) and not any(map(is_moment, walk(other))) and bound(other) & quantities(side):
            return True  # the mean of a law that only the prose names
        if not is_known(side[0]) and not quantities(side) <= quantities(other):
            return True
    return False
