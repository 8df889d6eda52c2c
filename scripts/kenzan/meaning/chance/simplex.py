"""Means under the Dirichlet and multinomial distributions, whose supports the engines cannot integrate over."""

from collections.abc import Callable
from dataclasses import dataclass

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, TRUE, ZERO, Node, apply, bind, joined, num, rel, renamed
from kenzan.meaning.chance.table import DIRICHLET, MULTINOMIAL, guard, over_components


@dataclass(frozen=True)
class Moments:
    point: Node
    mean: Node  # a vector
    second: Callable[[Node, Node], Node]  # of the components with these indices
    logarithm: Callable[[Node], Node] | None
    offset: int

    def of(self, body: Node) -> Node:
        """By linearity, for a polynomial of degree two in the components, or the logarithm of one."""
        if not self._varies(body):
            return body
        if body == self.point:
            return self.mean
        if body.op == Op.SUM and not self._varies(apply(Op.AND, body.condition, body.domain)):
            body = renamed(body, self.mean.free)
            return bind(Op.SUM, body.name, self.of(body.body), body.domain, body.condition)
        if body.op == Op.LOG and self._is_component(body.body) and self.logarithm:
            return self.logarithm(body.body.args[1])
        if body.op in (Op.ADD, Op.NAMED) or (body.op in (Op.DIV, Op.ENTRY) and not self._varies(body.args[1])):
            return self.of(body.body) if body.op == Op.NAMED else body.map(self.of)
        return self._of_product(_factors(body))

    def _of_product(self, factors: list[Node]) -> Node:
        varying = [factor for factor in factors if self._varies(factor)]
        if len(varying) == 1 and len(factors) > 1:
            return joined(Op.MUL, map(self.of, factors))
        for place, factor in enumerate(factors):
            if factor.op == Op.ADD and self._varies(factor):
                products = ([*factors[:place], term, *factors[place + 1 :]] for term in factor.args)
                return joined(Op.ADD, (self.of(joined(Op.MUL, product)) for product in products))
        if len(varying) != 2 or not all(map(self._is_component, varying)):
            raise Fault(self.offset, "chance.no-such-moment")
        constants = [factor for factor in factors if not self._varies(factor)]
        return joined(Op.MUL, [*constants, self.second(varying[0].args[1], varying[1].args[1])])

    def _varies(self, node: Node) -> bool:
        return self.point.name in node.free

    def _is_component(self, node: Node) -> bool:
        return node.op == Op.ENTRY and node.body == self.point and not self._varies(node.args[1])


def _factors(node: Node) -> list[Node]:
    if node.op == Op.POW and node.args[1] == num(2):
        return _factors(node.body) * 2
    return [part for arg in node.args for part in _factors(arg)] if node.op == Op.MUL else [node]


def _same(j: Node, k: Node) -> Node:
    return ONE if j == k else apply(Op.CASES, ONE, rel(j, "=", k), ZERO, TRUE)


def simplex_mean(density: Node, body: Node, offset: int) -> Node | None:
    """None if the density is neither of the two."""
    while density.op == Op.NAMED and len(density.args) == 1:
        density = density.body
    if density.name not in (DIRICHLET.formula, MULTINOMIAL.formula):
        return None
    _, point, support, weights, *count = density.args
    total = over_components(Op.SUM, support.body, lambda weight: weight, weights)

    def at(index: Node) -> Node:
        return apply(Op.ENTRY, weights, index)

    def of_counts(j: Node, k: Node) -> Node:
        return count[0] * ((count[0] - 1) * at(j) + _same(j, k)) * at(k)

    def of_shares(j: Node, k: Node) -> Node:
        return (at(j) + _same(j, k)) * at(k) / (total * (total + 1))

    def logarithm(k: Node) -> Node:
        return apply(Op.DIGAMMA, at(k)) - apply(Op.DIGAMMA, total)

    if count:
        return guard(rel(total, "=", 1)) * Moments(point, count[0] * weights, of_counts, None, offset).of(body)
    positive = over_components(Op.PROD, support.body, lambda weight: guard(rel(weight, ">", 0)), weights)
    return positive * Moments(point, weights / total, of_shares, logarithm, offset).of(body)
