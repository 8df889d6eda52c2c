"""Bring givens and earlier results into a proof. A result is used only where its own givens are shown to hold."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from kenzan.core import tree
from kenzan.core.obligations import obligations
from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Fact, Problem
from kenzan.core.tree import Node
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.defined import Discharger, Undischarged
from kenzan.engine.prove.limits import Trend
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.signs import NONNEGATIVE
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.work import GLANCE

MOST_INSTANCES = 5
Prove = Callable[[Algebra, Expr], bool]


def ratio_of(order: Node, problem: Problem) -> Expr:
    return lower(tree.bind(Op.LIM, order.name, order.body, order.domain), problem, {})


def _trend(statement: Node, problem: Problem) -> Trend | None:
    if statement.op == Op.ORDER:
        kind = statement.condition.name
        return Trend(ratio_of(statement, problem), t.ZERO if kind == "o_p" else None, kind != "O")
    is_limit = statement.op == Op.REL and statement.name == "=" and statement.body.op == Op.LIM
    return Trend(*(lower(side, problem, {}) for side in statement.args)) if is_limit else None


def know(algebra: Algebra, statement: Node) -> Algebra:
    problem = algebra.context.problem
    with suppress(Stuck):
        if trend := _trend(statement, problem):
            return algebra.following((*algebra.trends, trend))
        # A statement that holds is defined, which tells the signs of what stands under a logarithm or a root.
        needs = [each.statement for each in obligations(statement, problem) if not each.assuming]
        implied = [*(part for part in needs if part.op == Op.REL), statement]
        return assume(algebra, t.And(*(lower(part, problem, {}) for part in implied)))
    return algebra


def _memberships(declarations: tuple[Declaration, ...]) -> list[Node]:
    variables = [entry for entry in declarations if not entry.domain and entry.values.op in (Op.SET, Op.RANGE)]
    return [tree.apply(Op.MEMBER, tree.var(entry.name), entry.values) for entry in variables]


def know_givens(algebra: Algebra) -> Algebra:
    """Plain bounds come first, since the normal form of the others may need them."""
    problem = algebra.context.problem

    def lateness(given: Node) -> tuple[bool, int]:
        return given.name == "=" or given.has(Op.INT, Op.SUM, Op.LIM), (
            given.body if given.op == Op.ALL else given
        ).size

    for given in (*_memberships(problem.declarations), *sorted(dict.fromkeys(problem.premises), key=lateness)):
        algebra = know(algebra, given)
    return algebra


def know_signs(algebra: Algebra, prove: Prove) -> Algebra:
    """That a sum of squares or a quadratic form is not negative shows as it is written, and no longer once expanded."""
    problem, informed = algebra.context.problem, algebra
    for node in problem.claim.parts:
        if node.op in (Op.SUM, Op.INT, Op.TRACE) and node.free <= problem.claim.free and _has_square(node):
            with suppress(Stuck, Undischarged):
                written = lower(node, problem, {})
                if algebra.context.signs(written) <= NONNEGATIVE:
                    Discharger(prove).discharge(algebra, node, {})  # or the lemma would vouch for its own conditions
                    informed = assume(informed, t.NonNeg(written))
    return informed


def _has_square(node: Node) -> bool:
    """One that is multiplied out. An exponential or a root keeps its sign, whatever stands in it."""
    if node.op == Op.EXP or (node.op == Op.POW and not (node.args[1].op == Op.NUM and node.args[1].value % 1 == 0)):
        return False
    is_square = node.op == Op.TRANSPOSE or (node.op == Op.POW and node.body.op == Op.ADD)
    return is_square or any(map(_has_square, node.args))


@dataclass(frozen=True)
class Instance:
    values: tuple[tuple[str, Node], ...] = ()
    general: tuple[str, ...] = ()  # these met bound variables of the claim, so the fact is kept for all their values


def _speaks_of_the_same(fact: Fact, problem: Problem) -> bool:
    """Whether its functions and matrices are ours, and its numbers are numbers here too."""
    theirs = {entry.name: entry for entry in fact.declarations}
    pairs = [(theirs.get(name, Declaration(name)), problem.declared(name)) for name in tree.names(fact.statement)]
    return all(a == b for a, b in pairs if a.domain or Op.MATRICES in (a.values.op, b.values.op))


def _instances(fact: Fact, problem: Problem) -> Iterator[Instance]:
    """The fact as it stands, and wherever a part of it has the shape of a part of the claim."""
    claim = problem.claim
    yield Instance()
    for found in fact.matches(claim):
        general = tuple(sorted(name for name, value in found.items() if not value.free <= claim.free))
        values = {name: value for name, value in found.items() if name not in general and value != tree.var(name)}
        # What comes out of an expectation as a constant must not be random.
        random = fact.statement.has(Op.EXPECT) and any(map(problem.is_random, values.values()))
        if not random and not any(value.free & set(general) for value in values.values()):
            yield Instance(tuple(values.items()), general)


def use(algebra: Algebra, fact: Fact, prove: Prove) -> Algebra:
    problem = algebra.context.problem
    instances = dict.fromkeys(_instances(fact, problem) if _speaks_of_the_same(fact, problem) else ())
    for instance in islice(instances, MOST_INSTANCES):
        parts = (fact.statement, *fact.givens, *_memberships(fact.declarations))
        statement, *needs = (tree.substitute(part, dict(instance.values)) for part in parts)
        guards = [part for part in needs if part.free & set(instance.general)]
        for index, name in enumerate(instance.general):
            statement = tree.bind(Op.ALL, name, statement, tree.REALS, tree.joined(Op.AND, [] if index else guards))
        with suppress(Stuck), algebra.work.at_most(GLANCE):
            owed = (part for part in needs if part not in guards and part not in problem.givens)
            if all(prove(algebra, lower(part, problem, {})) for part in owed):
                algebra = know(algebra, statement)
    return algebra
