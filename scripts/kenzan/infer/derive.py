"""Look for the premises from which a row follows: put in one after another until both sides agree."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from kenzan.core.diagnostic import Text
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import names, rel
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine import judge
from kenzan.engine.refute.search import glance
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link
from kenzan.infer.premises import Rule, contains, is_near, rules_for, sample_means
from kenzan.infer.quantities import Key, bound, is_call, is_density, is_known, is_moment, is_quantity, key, quantities
from kenzan.infer.readings import Claim, Posed, Reading, posings, readings
from kenzan.infer.spellings import ZERO, Formula, sign
from kenzan.syntax.tokens import walk

LARGEST_STATE = 1200  # tokens
MOST_TOKENS_READ = 2500  # for one row, in all its states
# Quantities on one side alone seldom cancel: in the row as it is written, and even less after a substitution.
MOST_IMBALANCE, MOST_LEFT_OVER = 5, 3
DEEPEST = 4
SQUARE = Reading(square=True)
RIVALS = 3  # how many premises for the same quantity are tried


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

    @cached_property
    def imbalance(self) -> int:
        left, right = (any(map(is_moment, walk(side))) for side in (self.claim.left, self.claim.right))
        return len(self.one_sided) + (left != right)

    @property
    def premises(self) -> list[Link]:
        return list(dict.fromkeys(rule.premise for rule in (*self.used, self.constraint) if rule and rule.premise))


@dataclass(frozen=True)
class Judged:
    state: State
    posed: Posed
    outcome: Outcome


def holds_fixed(problem: Problem) -> list[bool]:
    """For each derivative of a named quantity, whether that fails to show the variable, and so is taken for 0."""
    slopes = (part for part in problem.claim.parts if part.op == Op.DIFF and names(part.body))
    return [slope.name not in slope.body.free for slope in slopes]


class Derivation:
    def __init__(self, link: Link, premises: tuple[Link, ...], kinds: Kinds) -> None:
        self.link, self.premises, self.kinds = link, premises, kinds
        self.trouble: Text = ""  # why the row as it stands cannot be read
        self.failed: list[State] = []  # false in every reading that has a value
        self.unsettled: list[State] = []
        self.tokens_read = 0
        self.states = self._likeliest_first()

    @cached_property
    def rules(self) -> list[Rule]:
        return rules_for(self.link, self.premises, self.kinds.indices)

    def _likeliest_first(self) -> Iterator[State]:
        row = Claim(self.link.left, self.link.sign, self.link.right, self.link.conditions)
        queue, seen = [(0.0, 0, State(row))], {row}
        while queue and self.tokens_read <= MOST_TOKENS_READ:
            _, _, state = heapq.heappop(queue)
            yield state
            if state.constraint or len(state.used) >= DEEPEST:
                continue
            for cost, child in self._children(state):
                if child.claim not in seen and len(child.claim.parts) < LARGEST_STATE:
                    seen.add(child.claim)
                    heapq.heappush(queue, (child.imbalance + cost + len(child.used) / 2, len(seen), child))

    def search(self, count: int) -> Judged | None:
        """Each call goes on where the last one stopped."""
        for state in islice(self.states, count):
            most = MOST_LEFT_OVER if state.used else MOST_IMBALANCE
            if not state.constraint and (state.imbalance > most or _has_lone_name(state.claim)):
                continue
            self.tokens_read += len(state.claim.parts)
            if found := self._try(state):
                return found
        return None

    def posings(self, claim: Claim, ways: Iterable[Reading]) -> Iterator[Posed]:
        """With the nearest bound that the prose states for each of its names."""
        unbounded = claim.names - {*self.kinds.arrays}
        unbounded = unbounded.difference(*(quantities(each) for each in claim.conditions if sign("=") not in each))
        for _, statement in sorted(self.kinds.bounds, key=lambda bound: abs(bound[0] - self.link.offset)):
            if quantities(statement) <= unbounded:
                claim = claim.given(statement)
                unbounded -= quantities(statement)
        return posings(claim, self.kinds, ways)

    def _try(self, state: State) -> Judged | None:
        if self._is_false_when_square(state.claim):
            self.failed.append(state)
            return None
        answers: set[bool | None] = set()
        # What is false of the usual densities is false of unknown functions too.
        ways = (way for way in readings(state.claim, self.kinds) if not (way.opaque and False in answers))
        for posed in self.posings(state.claim, ways):
            if posed.problem is None:
                self.trouble = self.trouble or ("" if state.premises else posed.trouble)
            elif (fixed := holds_fixed(posed.problem)) and all(fixed):
                answers.add(None)
            else:
                answers.add(answer := glance(posed.problem))
                # What has no value in a model goes to the prover only as the author wrote it.
                is_promising = answer or not (state.used or False in answers)
                if is_promising and (outcome := self._confirmation(state, posed.problem, agrees=bool(answer))):
                    return Judged(state, posed, outcome)
        (self.failed if answers == {False} else self.unsettled).append(state)
        return None

    def _is_false_when_square(self, claim: Claim) -> bool:
        """Then it is false at all sizes. To find which sizes must agree would take a reading for each."""
        if claim.names.isdisjoint(self.kinds.arrays) or any(map(is_moment, claim.parts)):
            return False
        return all(each.problem and glance(each.problem) is False for each in self.posings(claim, [SQUARE]))

    def _confirmation(self, state: State, problem: Problem, *, agrees: bool) -> Outcome | None:
        if self._is_vacuous(state, problem):
            return None
        outcome = judge.first_look(problem)
        if outcome is None and agrees and self.link.sign == "=":
            outcome = judge.closer_look(problem, 0)[0]
        return outcome if outcome and outcome.verdict in (Verdict.PROVED, Verdict.NUMERIC) else None

    def _is_vacuous(self, state: State, problem: Problem) -> bool:
        """A premise from another case may make both sides vanish, whatever slip they hold."""
        if not state.premises or problem.claim.name != "=":
            return False
        chain = (each for each in (self.link, *self.premises) if each.chain == self.link.chain)
        if any(ZERO in (each.left, each.right) for each in chain):
            return False
        side = problem.claim.body
        return bool(glance(problem.asking(rel(side, "=", side + side))))

    def _children(self, state: State) -> Iterator[tuple[float, State]]:
        """Each with how unlikely it is that the author meant it."""
        claim, texts = state.claim, {token.text for token in state.claim.parts}
        tried = Counter[Formula]()  # by pattern, and the constraints under none
        for rule in (*self.rules, *sample_means(claim.tokens)):
            child = claim.changed(rule.apply) if rule.texts <= texts and tried[rule.pattern] < RIVALS else claim
            changed = (child.left != claim.left) + (child.right != claim.right)
            if not (changed or (tried[()] < RIVALS and self._constrains(rule, claim))):
                continue
            is_near_by = not rule.premise or is_near(self.link, rule.premise)
            is_direct = changed == 1 or not state.one_sided.isdisjoint(quantities(rule.pattern))
            if not self._may_follow(state, rule, is_evident=is_near_by and is_direct):
                continue
            cost = (0 if is_near_by else 0.5) + (0 if is_direct else 1.5)
            if changed:
                yield (
                    cost + tried[rule.pattern] / 2,
                    State(child, (*state.used, rule), None, state.direct and is_direct),
                )
            else:
                given = claim.given((*rule.pattern, sign("="), *rule.value))
                yield cost - len(state.one_sided & rule.names), State(given, state.used, rule)
            tried[rule.pattern if changed else ()] += 1

    def _constrains(self, rule: Rule, claim: Claim) -> bool:
        """An equation between the row's own quantities may be what it rests on, even if no side of it occurs."""
        link, premise = self.link, rule.premise
        if not (premise and premise.offset < link.offset and rule.names <= claim.names | {*self.kinds.indices}):
            return False
        if rule.pattern != premise.head or r"\lim" in rule.texts:
            return False
        if link.first:  # the row may rewrite an equation above it in its display, in just the same quantities
            return link.around == premise.around and premise.names == link.names
        return not rule.sets_a_letter

    def _may_follow(self, state: State, rule: Rule, *, is_evident: bool) -> bool:
        if any(rule.pattern == earlier.pattern or contains(rule.value, earlier.pattern) for earlier in state.used):
            return False
        is_array = rule.defines and key(rule.pattern[0]) in self.kinds.arrays
        if is_array and len(rule.value) == 1 and is_call(rule.value[0]) and not is_known(rule.value[0]):
            return False  # the value of an undefined function is read as a number, and would commute
        # A value such as `x = 0` holds for one case, and may make any two sides agree.
        return is_evident or not rule.sets_a_letter or bool(quantities(rule.value))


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
