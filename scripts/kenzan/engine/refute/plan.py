"""What a problem asks of each name, so that a model can be made to fit and need not be thrown away."""

from dataclasses import dataclass, field
from functools import lru_cache

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, CONVERSE, TRUE, Node, apply, infinite, is_endless, names, var


@dataclass(frozen=True)
class Bound:
    """A given of the form `subject sign limit`, for all values of the subject's arguments."""

    subject: Node
    sign: str
    limit: Node
    given: Node


@dataclass
class Plan:
    """What a problem's givens and binders ask of each name."""

    bounds: dict[str, list[Bound]] = field(default_factory=dict)
    totals: dict[str, Bound] = field(default_factory=dict)  # here the subject is the sum or integral of the name
    smooth: dict[str, set[int]] = field(default_factory=dict)  # the arguments that vary continuously
    sequences: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    levelling: set[str] = field(default_factory=set)  # only the derivative need decay
    decaying: bool = False


def unquantified(given: Node) -> tuple[Node, list[Node]]:
    quantifiers = []
    while given.op == Op.ALL:
        quantifiers.append(given)
        given = given.body
    return given, quantifiers


@lru_cache(maxsize=8)
def plan_for(problem: Problem) -> Plan:
    plan = Plan()
    for given in problem.givens:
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
            elif sign == "=" and limit.op == Op.NUM and limit.value and _is_total(subject, letters):
                plan.totals.setdefault(subject.body.name, Bound(subject, sign, limit, given))
    whole = apply(Op.AND, problem.claim, *problem.givens, *(entry.law or TRUE for entry in problem.declarations))
    _plan_functions(plan, whole)
    real_draws = {entry.name for entry in problem.declarations if entry.law and is_endless(entry.law)}
    for call in (part for mean in whole.parts if mean.op == Op.EXPECT for part in mean.parts if part.op == Op.CALL):
        for position in (position for position, arg in enumerate(call.args) if names(arg) & real_draws):
            plan.smooth.setdefault(call.name, set()).add(position)
    return plan


def _is_total(node: Node, letters: set[Node]) -> bool:
    is_plain = node.op in (Op.SUM, Op.INT) and node.body.op == Op.CALL and node.condition == TRUE
    return is_plain and set(node.body.args) <= letters | {var(node.name)}


def _plan_functions(plan: Plan, whole: Node) -> None:
    for node in whole.parts:
        if node.op == Op.CALL:
            plan.indices.update(arg.name for arg in node.args[: node.name.count("#")] if arg.op == Op.VAR)
        if node.op not in BINDERS or node.op == Op.ALL:
            continue
        if node.op in (Op.INT, Op.SUM) and any(map(infinite, node.domain.args)):
            plan.decaying = True
            slopes = (part for part in node.body.parts if part.op == Op.DIFF)
            plan.levelling.update(*(names(slope) - plan.totals.keys() for slope in slopes))
        for call in (part for part in node.body.parts if part.op == Op.CALL):
            for position in (position for position, arg in enumerate(call.args) if node.name in arg.free):
                if node.op in (Op.LIM, Op.ORDER) and position < call.name.count("#"):
                    plan.sequences.add(call.name)
                elif node.domain.op != Op.SET and (node.domain.op != Op.RANGE or any(map(infinite, node.domain.args))):
                    plan.smooth.setdefault(call.name, set()).add(position)
