"""Look for the premises from which a step follows: put in one after another until both sides agree."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import ZERO, Node, apply, rel
from kenzan.engine.prove.prover import attempt
from kenzan.engine.refute.evaluate import Budget
from kenzan.infer.atoms import MOMENTS, quantities
from kenzan.infer.binders import at_points
from kenzan.infer.conventions import sample_means, standard_densities
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link
from kenzan.infer.readings import Reading, pose, readings
from kenzan.infer.rules import ATOMS, Rule, key, rules_of
from kenzan.infer.sizes import has_gradient
from kenzan.infer.trial import GLANCE_WORK, Trial

LARGEST_STATE = 900
DEEPEST = 6
RIVALS = 3  # how many premises for the same quantity are tried
LARGEST_PROOF = 60


@dataclass(frozen=True)
class State:
    """The step after some substitutions."""

    claim: Node
    used: tuple[Rule, ...] = ()
    constraints: tuple[Rule, ...] = ()
    direct: bool = True  # each substitution took out something that only one side had

    @property
    def whole(self) -> Node:
        givens = [rel(each.pattern, "=", each.value) for each in self.constraints]
        return apply(Op.AND, self.claim, *givens) if givens else self.claim

    @property
    def one_sided(self) -> frozenset[str]:
        left, right = map(quantities, self.claim.args)
        return left ^ right

    @property
    def imbalance(self) -> int:
        left, right = (side.has(*MOMENTS) for side in self.claim.args)
        return len(self.one_sided) + (left != right)


@dataclass(frozen=True)
class Confirmation:
    state: State
    reading: Reading
    problem: Problem
    rules: tuple[str, ...] | None  # the proof's trace, if there is one
    samples: int


def is_near(link: Link, premise: Link) -> bool:
    """Cited, or in the prose next to the step's display, or in that display."""
    return link.around[0] <= premise.offset < link.around[1] or bool(
        {*link.cited, *link.mentioned} & set(premise.labels)
    )


def may_use(link: Link, premise: Link) -> bool:
    """Never the step itself, its consequences, or the result that its chain is on its way to."""
    if premise.chain == link.chain:
        return premise.first and not link.first and premise.head in rel(*_sides(link)).parts
    if link.announced and link.first:
        return premise.head == link.head and not premise.announced
    if premise.head == link.head or (link.first and premise.right == link.head):
        return link.first and premise.offset < link.offset and not premise.announced
    if premise.offset < link.offset:
        return True
    defines = premise.left is not None and premise.first and premise.left.op in (*ATOMS, Op.POW)
    return defines and premise.offset < link.reach and not link.announced


def _sides(link: Link) -> tuple[Node, str, Node]:
    assert link.left and link.right
    return link.left, link.sign, link.right


@dataclass
class Derivation:
    link: Link
    kinds: Kinds
    rules: dict[tuple[str, str], list[Rule]] = field(default_factory=dict)  # the likeliest first
    constraints: list[Rule] = field(default_factory=list)
    vanishes: bool = False  # the chain itself says that its sides are 0
    budget: Budget = field(default_factory=lambda: Budget(0))
    queue: list[tuple[float, int, State]] = field(default_factory=list)
    seen: set[Node] = field(default_factory=set)
    failed: list[State] = field(default_factory=list)  # false in every reading that has a value
    unsettled: list[State] = field(default_factory=list)

    def gather(self, premises: tuple[Link, ...]) -> None:
        link = self.link

        def distance(premise: Link) -> tuple[bool, bool, int]:
            if link.announced and link.first:
                return False, False, -premise.offset
            return not is_near(link, premise), premise.offset > link.around[1], abs(link.offset - premise.offset)

        self.vanishes = any(ZERO in (each.left, each.right) for each in (link, *premises) if each.chain == link.chain)
        usable = sorted((premise for premise in premises if may_use(link, premise)), key=distance)
        usable = [each for premise in usable for each in (premise, premise.other) if each]
        for rule in (*(rule for premise in usable for rule in rules_of(premise, self.kinds)), *standard_densities()):
            if rule.premise and rule.premise.offset > link.offset and not rule.defines and rule.pattern.op != Op.POW:
                continue
            if rule.value.op in (Op.NUM, Op.IDENTITY) and rule.pattern.op not in (Op.VAR, Op.CALL) and not rule.solved:
                self.constraints.append(rule)
            self.rules.setdefault(key(rule.pattern), []).append(rule)

        for reading in filter(None, (link, link.other)):
            if reading.left and reading.right:
                self._offer(State(at_points(rel(*_sides(reading)))), -10)

    def _offer(self, state: State, cost: float) -> None:
        if state.whole not in self.seen and state.claim.size < LARGEST_STATE:
            self.seen.add(state.whole)
            heapq.heappush(self.queue, (state.imbalance + cost + len(state.used) / 2, len(self.seen), state))

    def search(self, states: int, work: int) -> Confirmation | None:
        """Each call goes on where the last one stopped."""
        queue, self.budget = self.queue, Budget(work)
        for _ in range(states):
            if not queue or self.budget.left <= 0:
                break
            _, _, state = heapq.heappop(queue)
            if found := self._try(state):
                return found
            for cost, child in self._children(state):
                self._offer(child, cost)
        return None

    def _try(self, state: State) -> Confirmation | None:
        answers, posed = [], set()
        if _has_lone_name(state.claim):
            return None
        for reading in readings(state.whole, self.kinds):
            problem = pose(state.whole, self.kinds, reading)
            if problem is None and reading.sizing:
                break
            if problem and problem not in posed:
                posed.add(problem)
                answers.append(Trial(problem).glance(self.budget))
                if (
                    answers[-1]
                    and not self._is_vacuous(state, problem)
                    and (found := _confirmed(state, reading, problem))
                ):
                    return found
        (self.failed if answers and set(answers) == {False} else self.unsettled).append(state)
        return None

    def _is_vacuous(self, state: State, problem: Problem) -> bool:
        """A premise from another case may make both sides vanish, whatever slip they hold."""
        if self.vanishes or not (state.used or state.constraints) or problem.claim.name != "=":
            return False
        side = problem.claim.body
        return bool(Trial(problem.asking(rel(side, "=", side + side))).glance(Budget(GLANCE_WORK)))

    def _children(self, state: State) -> Iterator[tuple[float, State]]:
        if state.constraints or len(state.used) >= DEEPEST:
            return
        present = quantities(state.claim)
        for rule in sample_means(state.claim):
            if not any(other.defines for other in self.rules.get(key(rule.pattern), ())):
                yield 1, State(rule.apply(state.claim), (*state.used, rule))
        for wanted in dict.fromkeys(map(key, state.claim.parts)):
            rivals: dict[Node, int] = {}
            for rule in self.rules.get(wanted, ()):
                rank = rivals.get(rule.pattern, 0)
                cost = self._cost(state, rule, present) if rank < RIVALS or not rule.premise else None
                if cost is not None and (claim := rule.apply(state.claim)) != state.claim:
                    rivals[rule.pattern] = rank + 1
                    direct = state.direct and _is_one_sided(rule, state)
                    yield cost + rank / 2, State(claim, (*state.used, rule), direct=direct)
        binding = [rule for rule in self.constraints if quantities(rule.pattern) <= present | {*self.kinds.indices}]
        for rule in binding[:RIVALS] if not self.link.first else ():
            yield 1, State(state.claim, state.used, (rule,))

    def _cost(self, state: State, rule: Rule, present: frozenset[str]) -> float | None:
        """How unlikely it is that the author meant this; None if it must not be done."""
        if any(rule.pattern == earlier.pattern or earlier.pattern in rule.value.parts for earlier in state.used):
            return None
        if not rule.premise:
            return 0
        if not rule.variables and rule.pattern not in state.claim.parts:
            return None
        near, leaves = is_near(self.link, rule.premise), _is_one_sided(rule, state)
        if rule.pattern.op == Op.VAR and not quantities(rule.value) and not (near and leaves):
            return None  # a value such as `x = 0` holds for one case, and may make any two sides agree
        if (
            rule.pattern.name in self.kinds.arrays
            and rule.value.op == Op.CALL
            and rule.value.name not in self.kinds.arrays
        ):
            return None  # the value of an undefined function is read as a number, and would commute
        if rule.solved and not (quantities(rule.value) <= present | set(self.kinds.indices) or (near and leaves)):
            return None
        return (not near) / 2 + rule.solved + 1.5 * (not leaves)


def _is_one_sided(rule: Rule, state: State) -> bool:
    left, right = (rule.pattern in side.parts for side in state.claim.args)
    return left != right or bool(quantities(rule.pattern) & state.one_sided)


def _has_lone_name(claim: Node) -> bool:
    """A name alone on one side and absent from the other can only be a premise, or need one."""
    left, right = claim.args
    if all(side.has("density") for side in claim.args):
        return False
    return any(
        side.op in ATOMS[:3] and not quantities(side) <= quantities(other)
        for side, other in ((left, right), (right, left))
    )


def _confirmed(state: State, reading: Reading, problem: Problem) -> Confirmation | None:
    trial = Trial(problem)
    sampled = trial.confirms()
    if trial.counterexample or not trial.witnessed:
        return None
    worthwhile = (not sampled or problem.claim.size <= LARGEST_PROOF) and not has_gradient(problem)
    rules = attempt(problem).rules if worthwhile else None
    return Confirmation(state, reading, problem, rules, trial.agreeing) if sampled or rules is not None else None
