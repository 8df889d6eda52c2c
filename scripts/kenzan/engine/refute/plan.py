"""What a problem asks of each name, so that a model can be made to fit and need not be thrown away."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.template import indices, slots
from kenzan.core.tree import (
    BINDERS,
    CONVERSE,
    INTEGERS,
    ONE,
    TRUE,
    ZERO,
    Node,
    apply,
    infinite,
    is_endless,
    joined,
    names,
    rel,
    var,
    within,
)

PIECEWISE = (Op.ABS, Op.CASES, Op.MAX, Op.MIN, Op.ASIN, Op.FLOOR)


@dataclass(frozen=True)
class Bound:
    """A given of the form `subject sign limit`, for all values of the subject's arguments that meet the guard."""

    subject: Node
    sign: str
    limit: Node
    guard: Node
    given: Node


@dataclass(frozen=True)
class Recurrence:
    """A given that says, for each n that meets the guard, what the member n + offset is in terms of earlier ones."""

    offset: int
    guard: Node
    given: Node

    @property
    def value(self) -> Node:
        return self.given.body.args[1]


@dataclass
class Plan:
    bounds: dict[str, list[Bound]] = field(default_factory=dict)
    entry_bounds: dict[str, list[Bound]] = field(default_factory=dict)  # on each entry of a vector or matrix
    cell_bounds: dict[str, list[Bound]] = field(default_factory=dict)  # on each point of an abstract set
    cell_values: dict[str, list[Node]] = field(default_factory=dict)  # the only points that such a set may have
    totals: dict[str, Bound] = field(default_factory=dict)  # here the subject is the sum or integral of the name
    one_hot: dict[str, Bound] = field(default_factory=dict)  # the same for whole numbers that add up to 1
    recurrences: dict[str, list[Recurrence]] = field(default_factory=dict)
    smooth: dict[str, set[int]] = field(default_factory=dict)  # the arguments that vary continuously
    sequences: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)  # of the matrices that a derivative or an integral runs over
    levelling: set[str] = field(default_factory=set)  # only its derivative or its differences need decay
    decaying: bool = False
    plain_bounds: dict[str, list[Bound]] = field(default_factory=dict)  # by numbers, on every value of a function
    built_in: set[Node] = field(default_factory=set)  # the givens that each value is chosen to meet
    by_construction: set[Node] = field(default_factory=set)  # those of them that cannot fail
    narrow: bool = False  # the models are special cases, so agreement in them is no evidence


def unquantified(given: Node) -> tuple[Node, list[Node]]:
    quantifiers = []
    while given.op == Op.ALL:
        quantifiers.append(given)
        given = given.body
    return given, quantifiers


@lru_cache(maxsize=256)
def summand(total: Node) -> tuple[Node, set[Node]]:
    """What some nested sums or integrals add up, and their variables."""
    letters = set()
    while total.op in (Op.SUM, Op.INT) and total.condition == TRUE:
        letters.add(var(total.name))
        total = total.body
    return total, letters


@lru_cache(maxsize=64)
def plan_for(problem: Problem) -> Plan:
    plan = Plan()
    for given in problem.givens:
        if step := _recurrence(given):
            plan.recurrences.setdefault(given.body.body.name, []).append(step)
        else:
            _plan_given(plan, given, problem)
    whole = apply(Op.AND, problem.claim, *problem.givens, *(entry.law or TRUE for entry in problem.declarations))
    for node in whole.parts:
        if node.op == Op.CALL:
            plan.indices.update(arg.name for arg in indices(node) if arg.op == Op.VAR)
        elif node.op in BINDERS and node.op != Op.ALL:
            _plan_binder(plan, node)
        elif node.op == Op.EXPECT:
            _plan_expectation(plan, node, problem)
    for name in plan.recurrences:
        plan.smooth.pop(name, None)
        plan.sequences.discard(name)
    _break_cycles(plan)
    _note_what_is_built_in(plan)
    plan.narrow = _is_narrow(plan, problem, whole)
    return plan


def _guard(quantifiers: list[Node]) -> Node:
    ranged = [each for each in quantifiers if each.domain.op in (Op.RANGE, Op.INTERVAL)]
    parts = [part for each in ranged for part in within(var(each.name), each.domain)]
    return joined(Op.AND, [*parts, *(each.condition for each in quantifiers)])


def _plan_given(plan: Plan, given: Node, problem: Problem) -> None:
    statement, quantifiers = unquantified(given)
    letters, guard = {var(quantifier.name) for quantifier in quantifiers}, _guard(quantifiers)
    is_of_cells = len(quantifiers) == 1 and given.domain.op == Op.SET and guard == TRUE
    if statement.op == Op.OR and is_of_cells and all(_is_value_of(part, *letters) for part in statement.args):
        plan.cell_values[given.domain.name] = [part.args[1] for part in statement.args]
    if statement.op != Op.REL:
        return
    for (subject, limit), sign in ((statement.args, statement.name), (statement.args[::-1], CONVERSE[statement.name])):
        bound = Bound(subject, sign, limit, guard, given)
        if subject in letters:
            if is_of_cells and letters.isdisjoint(limit.parts):
                plan.cell_bounds.setdefault(given.domain.name, []).append(bound)
        elif subject.op in (Op.VAR, Op.CALL) and _are_just(subject.args, letters):
            plan.bounds.setdefault(subject.name, []).append(_without_domain(bound, quantifiers, problem))
        elif subject.op == Op.ENTRY and subject.body.op in (Op.VAR, Op.CALL) and letters and limit.op == Op.NUM:
            plan.entry_bounds.setdefault(subject.body.name, []).append(bound)
        elif _is_total(bound, letters):
            name = summand(subject)[0].name
            if problem.declared(name).values != INTEGERS:
                plan.totals.setdefault(name, bound)
            elif limit == ONE and subject.op == Op.SUM and subject.body.op == Op.CALL and not is_endless(subject):
                plan.one_hot.setdefault(name, bound)


def _is_total(bound: Bound, letters: set[Node]) -> bool:
    call, summed = summand(bound.subject)
    is_positive = bound.sign == "=" and bound.limit.op == Op.NUM and bound.limit.value > 0
    return is_positive and bool(summed) and call.op == Op.CALL and _are_just(call.args, letters | summed)


def _is_value_of(statement: Node, letter: Node) -> bool:
    return statement.op == Op.REL and statement.name == "=" and statement.body == letter and not statement.args[1].free


def _are_just(args: tuple[Node, ...], letters: set[Node]) -> bool:
    """Whether the arguments are these letters, each once."""
    return len(args) == len(letters) and set(args) == letters


def _without_domain(bound: Bound, quantifiers: list[Node], problem: Problem) -> Bound:
    """A function has no values outside its domain, so the guard need not say that."""
    domains = dict(zip(bound.subject.args, problem.declared(bound.subject.name).domain, strict=False))
    narrower = [each for each in quantifiers if domains.get(var(each.name)) != each.domain or each.condition != TRUE]
    return Bound(bound.subject, bound.sign, bound.limit, _guard(narrower), bound.given)


def _recurrence(given: Node) -> Recurrence | None:
    if given.op != Op.ALL or given.domain.op == Op.SET or given.body.op != Op.REL or given.body.name != "=":
        return None
    head, value = given.body.args
    earlier = [part for part in value.parts if part.op == Op.CALL and part.name == head.name]
    if head.op != Op.CALL or len(head.args) != 1 or not indices(head) or not earlier:
        return None
    offsets = [_offset(call.body, given.name) for call in (head, *earlier)]
    known = [offset for offset in offsets if offset is not None]
    if known != offsets or known[0] <= max(known[1:]):
        return None
    # With no range, the indices are taken to start at 0.
    start = rel(var(given.name) + min(known), r"\ge", 0) if infinite(given.domain.body) else TRUE
    return Recurrence(known[0], joined(Op.AND, [_guard([given]), start]), given)


def _offset(index: Node, letter: str) -> int | None:
    """The k of `n + k`."""
    terms = index.args if index.op == Op.ADD else (index,)
    others = [term for term in terms if term != var(letter)]
    if len(others) != len(terms) - 1 or any(term.op != Op.NUM or term.value.denominator != 1 for term in others):
        return None
    return int(sum(term.value for term in others))


def _plan_binder(plan: Plan, binder: Node) -> None:
    domain = binder.domain
    if domain.op == Op.MATRICES:
        plan.sizes |= domain.free
    if binder.op == Op.GRADIENT:  # its variable is a direction, and the derivative inside it does the varying
        return
    calls = [part for part in binder.body.parts if part.op == Op.CALL and binder.name in part.free]
    is_unbounded = domain.op == Op.MATRICES or any(map(infinite, domain.args))
    if binder.op in (Op.INT, Op.SUM) and is_unbounded:
        plan.decaying = True
        repeated = [name for name, count in Counter(call.name for call in calls).items() if count > 1]
        plan.levelling.update(repeated, *(names(part) for part in binder.body.parts if part.op == Op.DIFF))
        plan.levelling -= plan.totals.keys()
    for call in calls:
        for position in (position for position, arg in enumerate(call.args) if binder.name in arg.free):
            if binder.op in (Op.LIM, Op.ORDER) and position < slots(call.name):
                plan.sequences.add(call.name)
            elif domain.op != Op.SET and (domain.op != Op.RANGE or is_unbounded):
                plan.smooth.setdefault(call.name, set()).add(position)


def _plan_expectation(plan: Plan, mean: Node, problem: Problem) -> None:
    real_draws = {entry.name for entry in problem.declarations if entry.law and is_endless(entry.law)}
    for call in (part for part in mean.parts if part.op == Op.CALL):
        for position in (position for position, arg in enumerate(call.args) if names(arg) & real_draws):
            plan.smooth.setdefault(call.name, set()).add(position)


def _break_cycles(plan: Plan) -> None:
    """Of `f(x) <= g(x)`, one formula is built on the other. A table, whose values are chosen once, needs no order."""
    built_on: dict[str, set[str]] = {}

    def rests_on(name: str, other: str) -> bool:
        return name == other or any(rests_on(base, other) for base in built_on.get(name, ()))

    for name in [name for name in plan.bounds if name in plan.smooth]:
        kept = [bound for bound in plan.bounds[name] if not any(rests_on(base, name) for base in names(bound.limit))]
        plan.bounds[name] = kept
        built_on[name] = set[str]().union(*(names(bound.limit) for bound in kept))


def _note_what_is_built_in(plan: Plan) -> None:
    for name, bounds in plan.bounds.items():
        # Scaling to a total keeps a sign, and no other bound.
        plain = all(bound.limit == ZERO if name in plan.totals else bound.limit.op == Op.NUM for bound in bounds)
        if plain and name not in plan.recurrences and name not in plan.sequences:
            everywhere = [
                bound for bound in bounds if bound.subject.args and (bound.guard == TRUE or name in plan.smooth)
            ]
            plan.plain_bounds[name] = [bound for bound in everywhere if bound.sign not in ("=", r"\ne")]
            plan.built_in.update(bound.given for bound in plan.plain_bounds[name])
    plan.by_construction = {step.given for steps in plan.recurrences.values() for step in steps}
    plan.by_construction.update(total.given for name, total in plan.totals.items() if name in plan.smooth)
    plan.built_in.update(plan.by_construction, (total.given for total in plan.totals.values()))


def _is_narrow(plan: Plan, problem: Problem, whole: Node) -> bool:
    if plan.one_hot:  # whole numbers may also be negative
        return True
    if any(bound.guard != TRUE for name in plan.smooth for bound in plan.bounds.get(name, ())):
        return True
    # A made-up formula or a short run of a recurrence may never reach one of the pieces.
    made_up = plan.smooth.keys() | plan.recurrences.keys()
    if any(part.op in PIECEWISE and not made_up.isdisjoint(names(part)) for part in whole.parts):
        return True
    # On a set of a few points or in a short sum, a few equations leave no freedom.
    solved = [unquantified(given)[0] for given in problem.givens if given not in plan.built_in]
    equations = [statement for statement in solved if statement.name == "="]
    return any(each.has(Op.SET) for each in equations) or sum(each.has(Op.SUM) for each in equations) > 1
