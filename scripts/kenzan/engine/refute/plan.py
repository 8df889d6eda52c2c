"""What a problem asks of each name, so that a model can be made to fit and need not be thrown away."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.template import indices, slots
from kenzan.core.tree import BINDERS, CONVERSE, TRUE, ZERO, Node, apply, infinite, is_endless, names, var


@dataclass(frozen=True)
class Bound:
    """A given of the form `subject sign limit`, for all values of the subject's arguments."""

    subject: Node
    sign: str
    limit: Node
    given: Node


@dataclass(frozen=True)
class Recurrence:
    """A given that says, for each n in a range, what a family's member n + offset is in terms of earlier ones."""

    offset: int
    given: Node

    @property
    def value(self) -> Node:
        return self.given.body.args[1]


@dataclass
class Plan:
    """What a problem's givens and binders ask of each name."""

    bounds: dict[str, list[Bound]] = field(default_factory=dict)
    entry_bounds: dict[str, list[Bound]] = field(default_factory=dict)  # on each entry of a vector or matrix
    totals: dict[str, Bound] = field(default_factory=dict)  # here the subject is the sum or integral of the name
    recurrences: dict[str, list[Recurrence]] = field(default_factory=dict)
    smooth: dict[str, set[int]] = field(default_factory=dict)  # the arguments that vary continuously
    sequences: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    levelling: set[str] = field(default_factory=set)  # only its derivative or its differences need decay
    draws: dict[str, str] = field(default_factory=dict)  # for an abstract set, the family that is drawn from it
    plain_bounds: dict[str, list[Bound]] = field(default_factory=dict)  # by numbers, on every value of a function
    built_in: set[Node] = field(default_factory=set)  # the givens that each value is chosen to meet
    by_construction: set[Node] = field(default_factory=set)  # those of them that cannot fail
    decaying: bool = False
    sizes: set[str] = field(default_factory=set)  # of the matrices that a derivative or an integral runs over


def unquantified(given: Node) -> tuple[Node, list[Node]]:
    quantifiers = []
    while given.op == Op.ALL:
        quantifiers.append(given)
        given = given.body
    return given, quantifiers


@lru_cache(maxsize=64)
def plan_for(problem: Problem) -> Plan:
    plan = Plan()
    for given in problem.givens:
        if step := _recurrence(given):
            plan.recurrences.setdefault(given.body.body.name, []).append(step)
            continue
        statement, quantifiers = unquantified(given)
        letters = {var(quantifier.name) for quantifier in quantifiers}
        sides = (
            [(statement.args, statement.name), (statement.args[::-1], CONVERSE[statement.name])]
            if statement.op == Op.REL
            else []
        )
        for (subject, limit), sign in sides:
            if subject.op in (Op.VAR, Op.CALL) and set(subject.args) <= letters and subject not in letters:
                plan.bounds.setdefault(subject.name, []).append(Bound(subject, sign, limit, given))
            elif subject.op == Op.ENTRY and subject.body.op in (Op.VAR, Op.CALL) and letters and limit.op == Op.NUM:
                plan.entry_bounds.setdefault(subject.body.name, []).append(Bound(subject, sign, limit, given))
            elif sign == "=" and limit.op == Op.NUM and limit.value > 0 and _is_total(subject, letters):
                plan.totals.setdefault(summand(subject)[0].name, Bound(subject, sign, limit, given))
    whole = apply(Op.AND, problem.claim, *problem.givens, *(entry.law or TRUE for entry in problem.declarations))
    _plan_functions(plan, whole)
    for entry in problem.declarations:
        if entry.law and entry.law.domain.op == Op.SET:
            plan.draws[entry.law.domain.name] = entry.name
    real_draws = {entry.name for entry in problem.declarations if entry.law and is_endless(entry.law)}
    for call in (part for mean in whole.parts if mean.op == Op.EXPECT for part in mean.parts if part.op == Op.CALL):
        for position in (position for position, arg in enumerate(call.args) if names(arg) & real_draws):
            plan.smooth.setdefault(call.name, set()).add(position)
    for name in plan.recurrences:
        plan.smooth.pop(name, None)
        plan.sequences.discard(name)
    _note_what_is_built_in(plan)
    return plan


def _note_what_is_built_in(plan: Plan) -> None:
    for name, bounds in plan.bounds.items():
        # Scaling to a total keeps a sign, and no other bound.
        plain = all(bound.limit == ZERO if name in plan.totals else bound.limit.op == Op.NUM for bound in bounds)
        if plain and name not in plan.recurrences and name not in plan.sequences:
            inequalities = [bound for bound in bounds if bound.sign not in ("=", r"\ne") and bound.subject.args]
            plan.plain_bounds[name] = inequalities
            plan.built_in.update(bound.given for bound in inequalities)
    plan.by_construction = {step.given for steps in plan.recurrences.values() for step in steps}
    plan.by_construction.update(total.given for name, total in plan.totals.items() if name in plan.smooth)
    plan.built_in.update(plan.by_construction, (total.given for total in plan.totals.values()))


def _recurrence(given: Node) -> Recurrence | None:
    if given.op != Op.ALL or given.domain.op != Op.RANGE or given.body.op != Op.REL or given.body.name != "=":
        return None
    head, value = given.body.args
    earlier = [part for part in value.parts if part.op == Op.CALL and part.name == head.name]
    if head.op != Op.CALL or len(head.args) != 1 or not earlier or infinite(given.domain.body) or given.condition.args:
        return None
    offsets = [_offset(call.body, given.name) for call in (head, *earlier)]
    known = [offset for offset in offsets if offset is not None]
    return Recurrence(known[0], given) if known == offsets and known[0] > max(known[1:]) else None


def _offset(index: Node, letter: str) -> int | None:
    """The k of `n + k`."""
    terms = index.args if index.op == Op.ADD else (index,)
    others = [term for term in terms if term != var(letter)]
    if len(others) != len(terms) - 1 or any(term.op != Op.NUM or term.value.denominator != 1 for term in others):
        return None
    return int(sum(term.value for term in others))


@lru_cache(maxsize=256)
def summand(total: Node) -> tuple[Node, set[Node]]:
    """What some nested sums or integrals add up, and their variables."""
    letters = set()
    while total.op in (Op.SUM, Op.INT) and total.condition == TRUE:
        letters.add(var(total.name))
        total = total.body
    return total, letters


def _is_total(node: Node, letters: set[Node]) -> bool:
    call, summed = summand(node)
    return bool(summed) and call.op == Op.CALL and set(call.args) <= letters | summed


def _plan_functions(plan: Plan, whole: Node) -> None:
    for node in whole.parts:
        if node.op == Op.CALL:
            plan.indices.update(arg.name for arg in indices(node) if arg.op == Op.VAR)
        if node.op in (Op.INT, Op.GRADIENT) and node.domain.op == Op.MATRICES:
            plan.sizes |= node.domain.free
        if node.op not in BINDERS or node.op in (Op.ALL, Op.GRADIENT):
            continue
        if node.op in (Op.INT, Op.SUM) and (node.domain.op == Op.MATRICES or any(map(infinite, node.domain.args))):
            plan.decaying = True
            slopes = (part for part in node.body.parts if part.op == Op.DIFF)
            calls = Counter(part.name for part in node.body.parts if part.op == Op.CALL and node.name in part.free)
            plan.levelling.update(*map(names, slopes), (name for name, count in calls.items() if count > 1))
            plan.levelling -= plan.totals.keys()
        for call in (part for part in node.body.parts if part.op == Op.CALL):
            for position in (position for position, arg in enumerate(call.args) if node.name in arg.free):
                if node.op in (Op.LIM, Op.ORDER) and position < slots(call.name):
                    plan.sequences.add(call.name)
                elif node.domain.op != Op.SET and (node.domain.op != Op.RANGE or any(map(infinite, node.domain.args))):
                    plan.smooth.setdefault(call.name, set()).add(position)
