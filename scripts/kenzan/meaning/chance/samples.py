"""What a law says of its independent draws beyond their density: its parameters, and the bounds on every draw."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, Problem, Rule
from kenzan.core.template import shown
from kenzan.core.tree import BINDERS, TRUE, Node, bind, fresh, names, renamed, substitute, var
from kenzan.meaning.joints import free_in
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of, replaced

Laws = dict[str, Node]


def draws_in(node: Node, laws: Laws) -> list[Node]:
    return [part for part in parts_of(node, Op.CALL) if part.name in laws]


def integrated(body: Node, laws: Laws, offset: int) -> Node:
    """An expectation as integrals, in which the law's parameters can be seen."""
    body = _without_expectations(body, laws, offset)
    draws = draws_in(body, laws)
    varying = [arg for arg in body.args if draws_in(arg, laws)]
    is_scaled = len(varying) == 1 and (body.op == Op.MUL or (body.op == Op.DIV and varying[0] == body.body))
    if not draws:
        return body
    if body.op == Op.ADD or is_scaled or (body.op == Op.NAMED and len(body.args) == 1):
        return body.map(lambda arg: integrated(arg, laws, offset))
    if body.op == Op.SUM and varying == [body.body]:
        body = renamed(body, free_in(laws.values()))
        return bind(Op.SUM, body.name, integrated(body.body, laws, offset), body.domain, body.condition)
    are_apart = len(draws) == 1 or all(draw.name == draws[0].name and draw.body.op == Op.NUM for draw in draws)
    if not are_apart or not all(draw.free <= body.free for draw in draws):
        raise Fault(offset, "chance.law-varies", family=shown(draws[0].name))
    for draw in draws:
        law = laws[draw.name]
        point = var(fresh(law.name + "'", names(body) | law.free))
        density = substitute(law.body, {law.name: point})
        body = bind(law.op, point.name, density * replaced(body, draw, point), law.domain)
    return body


def _without_expectations(node: Node, laws: Laws, offset: int) -> Node:
    if node.op == Op.EXPECT:
        return integrated(node.body, laws, offset)
    return node.map(lambda arg: _without_expectations(arg, laws, offset)) if node.has(Op.EXPECT) else node


def _reached(node: Node, laws: Laws, offset: int) -> Node:
    """A binder over a law's parameter reaches into the expectations below it."""
    if node.op in BINDERS and node.op != Op.ALL:
        moved = [draw for draw in draws_in(node.body, laws) if node.name in laws[draw.name].free]
        if moved and node.op == Op.ORDER and not node.body.has(Op.EXPECT):
            raise Fault(offset, "chance.law-varies", family=shown(moved[0].name))
        if moved:
            node = bind(node.op, node.name, _without_expectations(node.body, laws, offset), node.domain, node.condition)
    return node.map(lambda arg: _reached(arg, laws, offset)) if node.has(*BINDERS) else node


def refuse_moving_laws(scope: Scope, claim: Node, offset: int) -> None:
    """One random variable cannot be a whole sequence of them."""
    for limit in parts_of(claim, Op.ORDER, Op.LIM):
        for factor in scope.joints.factors:
            for head in factor.density.heads.values():
                if limit.name in factor.body.free and Node(Op.CALL, (OUTCOME,), head.name) in limit.body.parts:
                    raise Fault(offset, "chance.law-varies", family=head.name)


def _support(given: Node, laws: Laws) -> Node | None:
    """`x_i > 0` for every i holds at every point that a draw can be."""
    draws = draws_in(given, laws)
    if given.op != Op.ALL or given.condition != TRUE or len(draws) != 1 or draws[0].args != (var(given.name),):
        return None
    domain, point = laws[draws[0].name].domain, var(fresh("u", names(given)))
    statement = replaced(given.body, draws[0], point)
    is_plain = given.name not in statement.free and not statement.has(Op.EXPECT, Op.LIM)
    return bind(Op.ALL, point.name, statement, domain) if is_plain and domain.op == Op.SET else None


def with_samples(problem: Problem, offset: int) -> Problem:
    laws = {entry.name: entry.law for entry in problem.declarations if entry.law}
    if not laws:
        return problem
    supports = [Rule(found, (given,)) for given in problem.givens if (found := _support(given, laws))]
    return replace(
        problem,
        claim=_reached(problem.claim, laws, offset),
        rules=(*problem.rules, *supports),
        example=replace(problem.example, givens=(*problem.example.givens, *(rule.statement for rule in supports))),
    )
