"""Decide whether a step that does not follow is false, or rests on something that the page says only in words.

Sides that differ are no evidence: the row may be a condition, a special case, or use an unwritten property. It takes
sides that speak of the same quantities and leave no room for that, or one small edit that makes the row true.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from kenzan.core.op import Op
from kenzan.core.tree import ONE, ZERO, Node, apply, bind, rel, substitute, var
from kenzan.core.verdict import Outcome
from kenzan.engine.judge import refuted
from kenzan.engine.refute.evaluate import Budget
from kenzan.infer import slips
from kenzan.infer.atoms import MOMENTS, is_quantity, quantities
from kenzan.infer.binders import with_dependence
from kenzan.infer.derive import Derivation, State, is_near
from kenzan.infer.kinds import Kinds
from kenzan.infer.lenient import UNSTATED
from kenzan.infer.notes import Link
from kenzan.infer.readings import Reading, pose, readings
from kenzan.infer.rules import Rule, key
from kenzan.infer.trial import Trial, mostly_fails
from kenzan.infer.wording import conditions, premises_of, resting_on
from kenzan.meaning.operators import SOME_COUNT

# In a small equation some edit always helps, so each kind of evidence needs a size, in nodes.
SMALLEST, SMALLEST_OPENING = 14, 20
MOST_EDITS, MOST_UNSETTLED = 150, 3
WORK, POSING = 250_000, 10  # nodes evaluated, and what it costs to pose a claim for each of its nodes
ACCENTS = (r"\bar", r"\hat", r"\tilde")
CONSTANT = re.compile(r"[Cc]onst|^C$")
GENEROUS = ("positive", "fractions", "whole")


def suspects(derivation: Derivation, premises: tuple[Link, ...]) -> list[State]:
    """The false states that could be evidence, the most direct first."""
    link, kinds = derivation.link, derivation.kinds
    if link.sign != "=" or link.defines or not (link.left and link.right) or _is_loose(rel(link.left, "=", link.right)):
        return []
    found = [
        state
        for state in derivation.failed
        if not state.constraints
        and len(_strays(state, kinds)) <= 2
        and SOME_COUNT not in state.one_sided
        and with_dependence(state.claim, kinds) == state.claim  # or else what depends on what is a guess
        and state.claim.size >= (SMALLEST_OPENING if link.first else SMALLEST)
        and set(link.cited) <= {label for premise in premises_of(state) for label in premise.labels}
    ]
    found.sort(key=lambda state: (len(_strays(state, kinds)), len(state.used)))
    direct = [state for state in found if _is_direct(state, link, premises)]
    others = [state for state in found if state not in direct and not state.imbalance and not link.first]
    return direct[:2] + others[:1]


def alarm(derivation: Derivation, premises: tuple[Link, ...]) -> Outcome | None:
    link, kinds, budget = derivation.link, derivation.kinds, Budget(WORK)
    for state in suspects(derivation, premises):
        direct = _is_direct(state, link, premises)
        repairs = _repairs(state, link, premises, kinds) if direct else slips.edits(state.claim, arithmetic=True)
        mended = (
            _holds(claim, kinds, _cheapest(claim, kinds), budget)
            for claim in islice(repairs, MOST_EDITS)
            if budget.left > 0
        )
        if (direct and _is_closed(state, derivation)) or any(mended):
            return None if _is_excused(derivation, state) else _refutation(state, kinds)
    return None


def _is_direct(state: State, link: Link, premises: tuple[Link, ...]) -> bool:
    return state.direct and all(_is_settled(rule, link, premises) for rule in state.used)


def _strays(state: State, kinds: Kinds) -> frozenset[str]:
    """The quantities that only one side has. An index comes and goes with its family."""
    return state.one_sided - {*kinds.indices} if state.one_sided - {*kinds.indices} else state.one_sided


def _is_loose(claim: Node) -> bool:
    """Whether `=` may set a condition, or hold only up to a constant or to rounding, or for an imaginary i."""
    nodes = claim.parts
    indefinite = any(part.op == Op.INT and part.domain == UNSTATED and part.name in claim.free for part in nodes)
    constant = any(CONSTANT.search(term.name) for side in claim.args if side.op == Op.ADD for term in side.args)
    rounded = any(part.op == Op.NUM and part.value.denominator > 2 for part in nodes)
    imaginary = "i" in claim.free and not any(is_quantity(part) and part.args and "i" in part.free for part in nodes)
    # N(x | m, \sigma) may give the standard deviation where the table has the variance.
    deviation = any(part.op == Op.CALL and len(part.args) == 3 and part.args[2] == var(r"\sigma") for part in nodes)
    return ZERO in claim.args or indefinite or constant or rounded or imaginary or deviation


def _is_settled(rule: Rule, link: Link, premises: tuple[Link, ...]) -> bool:
    """Whether the premise is beyond doubt the one that the author had in mind."""
    if not rule.premise:
        return rule.pattern.op == Op.CALL
    if (
        rule.solved
        or rule.pattern not in (rule.premise.head, rule.premise.left)
        or (link.first and not link.announced and rule.premise.offset > link.around[1])
    ):
        return False
    if link.announced and link.first:  # a theorem is held against the last line of its proof
        same = [other for other in premises if other.head == link.head]
        return rule.premise == same[-1] and not any(other.announced and other.chain != link.chain for other in same)
    if rule.premise.head == link.head:  # one derivation goes on from the latest display, and only from there
        return not link.one_case and not any(
            rule.premise.offset < other.offset < link.chain and other.head == link.head for other in premises
        )
    # N(x | m, s) and N(x | m, \lambda) may be two functions.
    heads = {other.head for other in premises if other.head and other.head.name == rule.pattern.name}
    literal = link.left and link.right and rule.pattern in (*link.left.parts, *link.right.parts)
    return rule.pattern.op != Op.CALL or len(heads) < 2 or bool(literal)


def _is_closed(state: State, derivation: Derivation) -> bool:
    """Both sides are explicit formulas in the same quantities, the row is no premise, and nothing is left untried."""
    claim, link, kinds = state.claim, derivation.link, derivation.kinds
    undefined = any(part.op == Op.CALL and not is_quantity(part) for part in claim.parts)
    if state.one_sided - {*kinds.indices} or undefined or claim.has(*MOMENTS, "density") or link.other:
        return False
    # A mean or an estimate that the page never writes out has properties that cannot be seen.
    derived = (part for part in claim.parts if is_quantity(part) and part.name.startswith(ACCENTS))
    if any(not any(rule.defines for rule in derivation.rules.get(key(part), ())) for part in derived):
        return False
    further = [other for other in derivation.unsettled if other.used[: len(state.used)] == state.used]
    untried = [other for other in further if all(is_near(link, each) for each in premises_of(other))]
    unfolded = bool(state.used) and all(rule.pattern.op == Op.CALL for rule in state.used)
    # A matrix has too many properties that go without saying.
    if len(untried) > MOST_UNSETTLED or (
        (quantities(claim) & {*kinds.arrays} or claim.has(Op.MATRIX)) and not unfolded
    ):
        return False
    labels = {label for premise in premises_of(state) for label in premise.labels}
    as_announced = _continues(state, link) and bool(link.mentioned) and {*link.mentioned} <= labels
    return (
        not link.first
        or (as_announced and not link.announced)
        or (unfolded and link.left is not None and link.left.op != Op.CALL)
    )


def _continues(state: State, link: Link) -> bool:
    return any(premise.head == link.head for premise in premises_of(state))


def _repairs(state: State, link: Link, premises: tuple[Link, ...], kinds: Kinds) -> Iterator[Node]:
    claim, strays = state.claim, _strays(state, kinds)
    unfolds = (
        all(rule.pattern.op == Op.CALL for rule in state.used)
        if state.used
        else not quantities(claim) & {*kinds.arrays}
    )
    derived = not link.first or unfolds or _continues(state, link)  # or else it is most likely a new premise
    sides = [
        side for premise in premises if premise.chain != link.chain for side in (premise.left, premise.right) if side
    ]
    for stray in sorted(strays):
        unheard_of = not any(stray in quantities(side) for side in sides)
        if unheard_of or (derived and not strays & {side.name for side in sides}):
            yield from slips.renamings(claim, stray, kinds.arrays)
        yield from slips.rebindings(claim, stray) if derived else ()
    even = derived and not state.imbalance
    if even or (not link.first and state.imbalance < 2):
        yield from (plain := dict.fromkeys(slips.edits(claim, arithmetic=True)))
        yield from (edited for edited in slips.edits(claim) if edited not in plain) if even else ()


def _cheapest(claim: Node, kinds: Kinds) -> Reading:
    return Reading(any_measure=True, joint=any(way.joint for way in readings(claim, kinds)))


def _holds(claim: Node, kinds: Kinds, reading: Reading, budget: Budget) -> bool:
    budget.left -= POSING * claim.size
    problem = pose(claim, kinds, reading)
    return bool(problem and Trial(problem).glance(budget) and Trial(problem).confirms())


def _is_excused(derivation: Derivation, state: State) -> bool:
    """Whether the row holds under something that an author may well leave unsaid."""
    kinds, claim, budget = derivation.kinds, state.claim, Budget(2 * WORK)
    moments, arrays = claim.has(*MOMENTS), bool(quantities(claim) & {*kinds.arrays})
    generous = (*GENEROUS, *["numbers"] * arrays)
    if claim.has(Op.TRANSPOSE):
        generous = tuple(word for word in generous if word != "numbers")
    ways = [replace(way, generous=word) for way in readings(claim, kinds) if not way.sizing for word in generous]
    ways += [
        Reading(True, independent=True, constants=fewest, generous="positive") for fewest in (False, True) if moments
    ]
    if any(_holds(claim, kinds, way, budget) for way in ways):
        return True
    binary = (  # as the x of p^x (1 - p)^{1-x}
        all(_holds(substitute(claim, {name: value}), kinds, _cheapest(claim, kinds), budget) for value in (ZERO, ONE))
        for name in sorted(claim.free)
        if any(part.op in (Op.POW, Op.GAMMA) and ONE - var(name) in part.args[-1].parts for part in claim.parts)
    )
    totals = (_holds(each, kinds, _cheapest(each, kinds), budget) for each in _with_totals(claim))
    return any(binary) or any(totals) or budget.left <= 0


def _with_totals(claim: Node) -> Iterator[Node]:
    """The claim where a family adds up to one, to zero, or to one of its letters, as counts add up to n."""
    sums = [part for part in claim.parts if part.op == Op.SUM and part.domain.op == Op.RANGE]
    totals = {
        element.name: bind(Op.SUM, total.name, element, total.domain)
        for total in sums
        for element in total.body.parts
        if element.op == Op.CALL and element.args == (var(total.name),)
    }
    for total in totals.values():
        yield from (apply(Op.AND, claim, rel(total, "=", value)) for value in (0, 1))
        yield from (substitute(claim, {name: total}) for name in sorted(claim.free - total.free))


def _refutation(state: State, kinds: Kinds) -> Outcome | None:
    """The counterexample comes from the most literal reading."""
    ways = [
        way for way in readings(state.claim, kinds) if not (way.sizing or way.independent or way.joint or way.constants)
    ]
    problem = pose(state.claim, kinds, ways[-1])
    if not problem or not mostly_fails(problem, Budget(WORK), 4):
        return None
    trial = Trial(problem)
    trial.quickly()
    if not (example := trial.counterexample):
        return None
    values = tuple(value.replace("{}", "") for value in example.values)
    outcome = refuted(replace(example, values=values))
    return replace(outcome, detail=resting_on(state, ways[-1]) + outcome.detail, conditions=conditions(problem))
