"""Which earlier results and hypotheses a step may use."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice

from kenzan.core.op import Op
from kenzan.core.problem import Fact, Problem
from kenzan.core.tree import INTEGERS, Node, names
from kenzan.meaning.page import Page
from kenzan.meaning.rows.grounds import Grounds
from kenzan.meaning.rows.steps import Assumption, Claim, Step, pose_claim

MOST_FACTS = 6
MOST_TRIED_APART = 4  # hypotheses, alone and in pairs


@dataclass(frozen=True)
class Placed:
    page: Page
    step: Step


@lru_cache(maxsize=8192)
def _resembles(fact: Fact, claim: Node) -> bool:
    statement = fact.statement
    if statement.op == Op.ORDER or (statement.op == Op.REL and statement.body.op == Op.LIM):
        shared = (names(statement) & names(claim)) - statement.free
        return claim.has(Op.LIM, Op.ORDER) and bool(shared or next(fact.matches(claim), None) is not None)
    return next(fact.matches(claim), None) is not None


def candidates(page: Page, step: Step) -> list[Placed]:
    """Those that the row names come first, then the nearest that speak of the same things."""
    assert step.problem
    position, claim = page.steps.index(step), step.problem.claim
    if step.deferred:
        later = [other for other in page.steps[position + 1 :] if other.head == step.head and _is_fact(other)]
        stated = step.result and step.result.statement
        exact = [other for other in later if other.result and other.result.statement == stated]
        return [Placed(page, other) for other in (exact or _ends(later))[:MOST_FACTS]]
    own = [other for other in reversed(page.steps[:position]) if _is_fact(other)]
    earlier = [Placed(page, other) for other in _ends(own)]
    for used in reversed(page.uses):
        earlier += [Placed(used, other) for other in used.steps if other.tags and other.result]
    named = [next((each for each in earlier if tag in each.step.tags), None) for tag in step.refers]
    alike = (each for each in earlier if each.step.result and _resembles(each.step.result, claim))
    return list(dict.fromkeys([*filter(None, named), *islice(alike, MOST_FACTS)]))[: max(MOST_FACTS, len(named))]


def _ends(steps: list[Step]) -> list[Step]:
    """Those that end a chain, or have a number of their own."""
    midway = {link for step in steps for link in step.links[:-1] if not link.tags}
    return [step for step in steps if step not in midway]


def _is_fact(step: Step) -> bool:
    return step.result is not None and not any(link.deferred or link.mistake for link in step.links)


def links_of(facts: Iterable[Placed]) -> list[Placed]:
    return [Placed(fact.page, link) for fact in facts for link in fact.step.links]


def with_facts(page: Page, problem: Problem, facts: Sequence[Fact]) -> Problem:
    """A result may rest on givens of the page that the step's own names did not bring in."""
    known = page.scope.background(frozenset[str]().union(*(names(given) for fact in facts for given in fact.givens)))
    kinds = {entry.name: entry for entry in (*known.declarations, *problem.declarations)}
    givens = dict.fromkeys((*problem.givens, *(given.statement for given in known.givens)))
    return replace(problem, givens=tuple(givens), declarations=tuple(kinds.values()), facts=tuple(facts))


def pose_under(placed: Placed, claim: Claim, hypotheses: Sequence[Step]) -> tuple[Problem, Grounds]:
    granted = sum((each.granted for each in hypotheses), Assumption())
    return pose_claim(placed.page.scope, claim, placed.step.offset, granted)


def in_force(page: Page, step: Step) -> list[Step]:
    """The hypotheses of the step's section so far, and what arrows and chains may have drawn from them."""
    earlier = [other for other in page.steps if other.offset < step.offset < other.until]
    if not any(other.is_hypothesis for other in earlier):
        return []
    ends = set(_ends(earlier))
    found = [other for other in earlier if other.assumption or (other.lemma and other in ends)]
    if step.arrow and not step.arrow.concludes:
        # An arrow says that one statement follows from another, which its own hypothesis would make too easy.
        return [other for other in found if not step.arrow.origin or origin_of(other) is not step.arrow.origin]
    return found


def meant_to_hold(page: Page, step: Step) -> list[Placed]:
    """The hypotheses and would-be definitions that the step may count on."""
    spoken = names(step.problem.claim) if step.problem else frozenset()
    found = []
    for other in page.steps[: page.steps.index(step)]:
        is_supposed = other.is_hypothesis and step.offset < other.until and bool(other.letters & step.letters)
        if is_supposed or (other.new_name and other.new_name.name in spoken):
            found.append(Placed(page, other))
    return found


def origin_of(step: Step) -> Step | None:
    return step.arrow.origin if step.arrow and not step.is_hypothesis else step


def selections(problem: Problem, written: Node, hypotheses: Sequence[Step]) -> Iterator[list[Step]]:
    """Sets of hypotheses to try. A few are easier to meet than all, but only the last set can refute the step."""
    direct = [step for step in hypotheses if step.granted.names & _unknowns(problem, problem.claim, written)]
    latest = direct[: -MOST_TRIED_APART - 1 : -1]
    yield from ([step] for step in latest)
    yield from ([earlier, later] for later, earlier in combinations(latest, 2))
    reached = _unknowns(problem, problem.claim, written, *problem.givens)
    connected: list[Step] = []
    while more := [step for step in hypotheses if step not in connected and step.granted.names & reached]:
        connected += more
        reached = reached.union(*(step.granted.names for step in more))
    yield _solved(direct)
    yield _solved([step for step in hypotheses if step in connected])


def _unknowns(problem: Problem, *statements: Node) -> frozenset[str]:
    """Two formulas have no bearing on each other merely by sharing a count, unless that is all they speak of."""
    spoken = frozenset[str]().union(*map(names, statements))
    free = frozenset[str]().union(*(statement.free for statement in statements))
    counts = {name for name in free if problem.declared(name).values == INTEGERS}
    has_counts = any(statement.has(Op.SUM, Op.PROD) for statement in statements)
    return (spoken - counts or spoken) if has_counts else spoken


def _solved(hypotheses: list[Step]) -> list[Step]:
    """Of statements that `\\iff` has shown to be the same, the last is the easiest to meet."""
    found: list[Step] = []
    for step in hypotheses:
        if step.relation == r"\iff" and found and origin_of(found[-1]) is origin_of(step):
            found.pop()
        found.append(step)
    return found
