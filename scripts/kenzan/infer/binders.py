"""Sums, integrals and derivatives as an undeclared page means them."""

from dataclasses import dataclass, field

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import INFINITY, ONE, REALS, ZERO, Node, apply, bind, infinite, is_endless, substitute, var
from kenzan.infer.atoms import bound_names, is_quantity, letter_of, transform
from kenzan.infer.kinds import Kinds
from kenzan.infer.lenient import UNSTATED, function
from kenzan.infer.ranges import Ranges
from kenzan.meaning.claims import Unevaluable
from kenzan.meaning.operators import SOME_COUNT

SIZE_LETTERS = ("n", "N", "D", "d", "p", "k", "K", "m", "M", "v")
SUMMING = ("sum", "prod", "int")


def _is_unstated(node: Node) -> bool:
    return node.op in SUMMING and (node.domain == UNSTATED or SOME_COUNT in node.domain.free)


def with_ranges(claim: Node, kinds: Kinds) -> Node:
    """A range that is left out is the one that the step, or else the page, writes for the same letter."""
    written = {part.name: part.domain for part in claim.parts if part.op in SUMMING and not _is_unstated(part)}
    subscripts = {name for part in claim.parts if part.op == Op.CALL and is_quantity(part) for name in part.free}
    counts = [
        letter for letter in SIZE_LETTERS[:2] if letter in claim.free and letter not in kinds.indices + kinds.arrays
    ]

    def ranged(node: Node) -> Node:
        if not _is_unstated(node):
            return node
        domain = written.get(node.name) or (dict(kinds.ranges).get(node.name) if node.op != Op.INT else None)
        if not domain or ((domain.op == Op.INTERVAL) != (node.op == Op.INT) and domain.op != Op.SET):
            counted = apply(Op.RANGE, ONE, var(counts[0])) if len(counts) == 1 else node.domain
            domain = counted if node.name in subscripts else UNSTATED
        return bind(node.op, node.name, node.body, domain, node.condition)

    return transform(claim, ranged)


def with_dependence(claim: Node, kinds: Kinds) -> Node:
    """A derivative of something that does not show its variable must not pass for zero."""
    hidden = [part for part in claim.parts if part.op == Op.DIFF and part.name not in part.body.free]
    shown = any(part.op == Op.DIFF and part.name in part.body.free for part in claim.parts)
    coordinates = {part.name for part in claim.parts if part.op == Op.DIFF}
    varying = {
        part.body.name: part.name for part in hidden if part.body.op == Op.VAR and part.body.name not in coordinates
    }
    varying = {name: letter for name, letter in varying.items() if not shown or name in kinds.defined}
    if not shown and any(part.body.op not in (Op.VAR, Op.CALL, Op.NUM, Op.DIFF) for part in hidden):
        raise Unevaluable

    def varied(node: Node) -> Node:
        if node.op == Op.VAR and node.name in varying:
            return function(node.name, [var(varying[node.name])])
        return node

    return transform(claim, varied) if varying else claim


def at_points(claim: Node) -> Node:
    """`d M(0) / dt` is the derivative of M(t) at 0, and `d L(\\hat\\mu) / d\\mu` that of L at the estimate."""

    def pointed(node: Node) -> Node:
        if node.op != Op.DIFF or node.domain != var(node.name):
            return node
        inner = node.body
        if inner.op == Op.DIFF and inner.name == node.name and inner.domain != node.domain:
            return bind(Op.DIFF, node.name, bind(Op.DIFF, node.name, inner.body, node.domain), inner.domain)
        if inner.op != Op.CALL or is_quantity(inner) or node.name in inner.free:
            return node
        places = [arg for arg in inner.args if len(inner.args) == 1 or letter_of(arg.name) == letter_of(node.name)]
        if len(places) != 1:
            return node
        return bind(Op.DIFF, node.name, inner.map(lambda arg: node.domain if arg == places[0] else arg), places[0])

    return transform(claim, pointed)


def on_the_line(claim: Node) -> Node:
    """An integral over an unnamed region runs over all the numbers for which its body is defined."""

    def concrete(node: Node) -> Node:
        if node.op != Op.INT or node.domain.op != Op.SET:
            return node
        (needs := Ranges()).note(node.body, terms=False)
        ends = (ZERO, ONE) if node.name in needs.fractions else (ZERO, INFINITY) if node.name in needs.positive else ()
        return bind(Op.INT, node.name, node.body, Node(Op.INTERVAL, ends, "()") if ends else REALS, node.condition)

    return transform(claim, concrete)


@dataclass
class Cells:
    """Lets each variable of a sum or integral over a set be a function of the set's cells.

    With `any_measure`, integrals and series become such sums too. What holds for every measure on a range holds
    for the usual one, and costs no quadrature.
    """

    arrays: tuple[str, ...]
    any_measure: bool
    ranges: Ranges = field(default_factory=Ranges)
    renamed: dict[str, str] = field(default_factory=dict)
    sets: list[Node] = field(default_factory=list)

    def spread(self, claim: Node) -> Node:
        moving = bound_names(claim)

        def over_cells(node: Node) -> Node:
            movable = self.any_measure and is_endless(node) and not node.domain.free & moving
            if node.op not in SUMMING or not (node.domain.op == Op.SET or movable):
                return node
            cell = f"{node.name}^{{*}}"
            values = {node.name: self._point(node, var(cell))}
            domain = node.domain if node.domain.op == Op.SET else Node(Op.SET, name=latex(node.domain))
            return bind(node.op, cell, substitute(node.body, values), domain, substitute(node.condition, values))

        return transform(claim, over_cells)

    def _point(self, binder: Node, cell: Node) -> Node:
        self.sets += [binder.domain] * (binder.domain not in self.sets)
        array = binder.name in self.arrays
        point = function(binder.name if array else rf"\xi_{{{self.sets.index(binder.domain) + 1}}}", [cell])
        self.renamed[point.name] = binder.name if array else point.name
        if array or binder.domain.op == Op.SET or all(map(infinite, binder.domain.args)):
            return point
        low, high = binder.domain.args
        (self.ranges.positive if infinite(low) or infinite(high) else self.ranges.fractions).add(point.name)
        return high - point if infinite(low) else low + point if infinite(high) else low + (high - low) * point
