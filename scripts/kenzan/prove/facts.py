"""Bring givens and earlier results into a proof. A result is used only where its own givens are shown to hold."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from kenzan import tree
from kenzan.obligations import obligations
from kenzan.problem import Fact, Problem
from kenzan.prove import terms as t
from kenzan.prove.algebra import Algebra
from kenzan.prove.assume import assume
from kenzan.prove.context import NONNEGATIVE
from kenzan.prove.limits import Trend
from kenzan.prove.lower import lower
from kenzan.prove.terms import Expr, Stuck
from kenzan.tree import Node

MOST_INSTANCES = 4


def ratio_of(order: Node, problem: Problem) -> Expr:
    return lower(tree.bind("lim", order.name, order.body, order.domain), problem, {})


def know(algebra: Algebra, statement: Node) -> Algebra:
    problem = algebra.context.problem
    with suppress(Stuck):
        if statement.op == "order":
            kind = statement.condition.name
            trend = Trend(ratio_of(statement, problem), t.ZERO if kind == "o_p" else None, kind != "O")
        elif statement.op == "rel" and statement.name == "=" and statement.body.op == "lim":
            trend = Trend(*(lower(side, problem, {}) for side in statement.args))
        else:
            # A statement that holds is defined, which tells the signs of what stands under a logarithm or a root.
            needs = [
                each.statement
                for each in obligations(statement, problem)
                if each.statement.op == "rel" and not each.assuming
            ]
            return assume(algebra, t.And(*(lower(part, problem, {}) for part in (*needs, statement))))
        return replace(algebra, trends=(*algebra.trends, trend), memo={})
    return algebra


def know_givens(algebra: Algebra) -> Algebra:
    problem = algebra.context.problem
    kinds = [
        tree.apply("member", tree.var(entry.name), entry.values)
        for entry in problem.declarations
        if not entry.domain and entry.values.op in ("set", "range")
    ]

    def lateness(given: Node) -> int:
        """Plain bounds come first, since the normal form of the others may need them."""
        return given.size if given.op != "all" else given.size - 4

    for given in (
        *kinds,
        *sorted(
            dict.fromkeys(problem.givens),
            key=lambda given: (given.has("int", "sum", "lim") or given.name == "=", lateness(given)),
        ),
    ):
        algebra = know(algebra, given)
    return algebra


def know_signs(algebra: Algebra) -> Algebra:
    """That a sum of squares or a quadratic form is not negative shows as it is written, and no longer once expanded."""
    claim, start = algebra.context.problem.claim, algebra
    for node in dict.fromkeys(
        node for node in claim.walk() if node.op in ("sum", "int", "trace") and node.free <= claim.free
    ):
        if any(part.op == "transpose" or (part.op == "pow" and part.body.op == "add") for part in node.walk()):
            with suppress(Stuck):
                written = lower(node, algebra.context.problem, {})
                if start.context.signs(written) <= NONNEGATIVE:
                    algebra = assume(algebra, t.NonNeg(written))
    return algebra


def _conditions(fact: Fact, problem: Problem) -> list[Node] | None:
    """All that the fact assumed, or None if it speaks of functions or matrices other than ours."""
    found = list(fact.givens)
    for entry in fact.declarations:
        if entry.domain or entry.values.op == "matrices":
            if entry.name in tree.names(fact.statement) and problem.declared(entry.name) != entry:
                return None
        elif entry.values != tree.REALS:
            found.append(tree.apply("member", tree.var(entry.name), entry.values))
    numbers = fact.statement.free - {entry.name for entry in fact.declarations}
    return None if any(problem.declared(name).values.op == "matrices" for name in numbers) else found


def _matches(fact: Fact, problem: Problem) -> Iterator[dict[str, Node]]:
    """The fact as it stands, and wherever one of its sides has the shape of a part of the claim."""
    yield {}
    variables = fact.statement.free - {entry.name for entry in fact.declarations if entry.values.op == "matrices"}
    sides = fact.statement.args if fact.statement.op == "rel" else ()
    patterns = [
        *(side for side in sides if side.size > 3),
        *(part for side in sides for part in side.walk() if part.op in ("int", "sum", "sup")),
    ]
    for pattern in dict.fromkeys(patterns):
        for node in problem.claim.walk():
            found: dict[str, Node] = {}
            if node.op == pattern.op and tree.match(pattern, node, variables, found):
                bound = {name: tree.var(name) for name, value in found.items() if not value.free <= problem.claim.free}
                yield {name: value for name, value in found.items() if value != tree.var(name)} | {
                    f"every {name}": value for name, value in bound.items()
                }


def use(algebra: Algebra, fact: Fact, prove: Callable[[Algebra, Expr], bool]) -> Algebra:
    problem = algebra.context.problem
    conditions = _conditions(fact, problem)
    seen: list[dict[str, Node]] = []
    for values in _matches(fact, problem) if conditions is not None else ():
        if values in seen or len(seen) > MOST_INSTANCES:
            continue
        seen.append(values)
        # A variable that meets a bound one of the claim stays general, guarded by what the fact assumed of it.
        general = sorted(name.removeprefix("every ") for name in values if name.startswith("every "))
        values = {name: value for name, value in values.items() if name not in general}
        statement, needs = (
            tree.substitute(fact.statement, values),
            [tree.substitute(part, values) for part in conditions or ()],
        )
        if any(value.free & set(general) for name, value in values.items() if not name.startswith("every ")):
            continue
        guards = [part for part in needs if part.free & set(general)]
        with suppress(Stuck):
            if all(
                part in problem.givens or prove(algebra, lower(part, problem, {}))
                for part in needs
                if part not in guards
            ):
                for name in general:
                    statement = tree.bind(
                        "all", name, statement, tree.REALS, tree.joined("and", guards if name == general[0] else [])
                    )
                algebra = know(algebra, statement)
    return algebra
