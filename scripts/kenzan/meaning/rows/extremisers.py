"""`\\arg\\max` and `\\arg\\min`, as comparisons with any other point."""

from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault, message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import REALS, TRUE, Node, apply, fresh, joined, names, rel, substitute, var
from kenzan.meaning.rows.steps import Assumption, Claim
from kenzan.meaning.rows.two_points import second_point
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.meaning.statements import membership
from kenzan.syntax.tokens import Token, Tokens, texts


@dataclass(frozen=True)
class Extremiser:
    binder: Node  # the greatest or least value
    token: Token

    def at(self, point: Node) -> Node:
        return substitute(self.binder.body, {self.binder.name: point})

    def beats(self, point: Node, other: Node) -> Node:
        worse, better = (other, point) if self.binder.op == Op.GREATEST else (point, other)
        return rel(self.at(worse), "<", self.at(better))


def is_extremiser(side: Tokens) -> bool:
    return texts(side[:2]) in ([r"\arg", r"\max"], [r"\arg", r"\min"])


def read_extremiser(parser: Reader, side: Tokens) -> Extremiser:
    """It takes in the whole side, where `\\max` ends with its term."""
    operator, script, body = side[1], side[2:3], side[3:]
    if texts(script) != ["_"] or not body:
        raise Fault(operator, "claims.extremiser-variable")
    whole = Token("( )", body[0].offset, body[-1].end, "bracket", (tuple(body),))
    binder = parser.read([operator, *script, whole])
    if binder.op not in (Op.GREATEST, Op.LEAST) or (binder.body.op == binder.op and body[0].text != operator.text):
        raise Fault(operator, "claims.extremiser-variable")
    return Extremiser(binder, operator)


def attained_at(scope: Scope, extremiser: Extremiser, point: Node, under: Assumption) -> Claim:
    """The point is in the range, and beats every other one."""
    other, allowed = _any_point(scope, extremiser, names(point), under)
    distance = apply(Op.NORM, other - point) ** 2
    is_vector = any(entry.values.op == Op.MATRICES for entry in allowed.kinds)
    elsewhere = rel(distance, ">", 0) if is_vector else rel(other, r"\ne", point)
    inside = [substitute(given.statement, {other.name: point}) for given in allowed.givens]
    inside += [membership(point, entry.values) for entry in allowed.kinds if not is_vector]
    # As a given, `elsewhere` would let the judge take for granted that the point is defined.
    statement = apply(Op.IMPLIES, elsewhere, joined(Op.AND, [*inside, extremiser.beats(point, other)]))
    return Claim(statement, under + allowed, written=apply(Op.AND, extremiser.binder, point))


def same_point(scope: Scope, left: Extremiser, right: Extremiser, under: Assumption) -> Claim:
    """Two functions that order all points alike have their best ones in common."""
    ranges = [(each.binder.name, each.binder.domain, each.binder.condition) for each in (left, right)]
    if ranges[0] != ranges[1]:
        raise Fault(right.token, "claims.extremiser-ranges")
    first, allowed = _any_point(scope, left, names(right.binder), under)
    second, also = _any_point(scope, left, names(right.binder) | {first.name}, under)
    statement = apply(Op.IFF, left.beats(first, second), right.beats(first, second))
    written = apply(Op.AND, left.binder, right.binder)
    return Claim(statement, under + allowed + also, written=written, doubt=message("claims.extremiser-order"))


def _any_point(scope: Scope, of: Extremiser, taken: frozenset[str], under: Assumption) -> tuple[Node, Assumption]:
    """A new variable over the written range, or else over the values that the givens allow."""
    binder = of.binder
    point = var(fresh(binder.name, {binder.name, *names(binder), *taken, *scope.seen, *scope.declarations}))
    domain = binder.domain
    given = second_point(scope, {binder.name: point.name}, binder.body, under, of.token)
    if domain == REALS or domain.op in (Op.MATRICES, Op.SET):
        allowed = given if domain == REALS else replace(given, kinds=(Declaration(point.name, domain),))
        written = TRUE
    else:
        allowed, written = Assumption(), membership(point, domain)
    written = joined(Op.AND, [written, substitute(binder.condition, {binder.name: point})])
    return point, allowed + Assumption(() if written == TRUE else (Given(written, latex(written)),))
