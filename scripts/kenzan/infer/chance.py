"""Moments and densities as sums and integrals of undefined functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, PROBABILITY, SAMPLE_SPACE, Declaration
from kenzan.core.tree import ONE, REALS, Node, apply, bind, rel, var
from kenzan.infer.atoms import MOMENTS, bound_names, is_capital, is_quantity, quantities, signature, transform
from kenzan.infer.kinds import Kinds
from kenzan.infer.lenient import UNSTATED, function
from kenzan.meaning.claims import Unevaluable
from kenzan.syntax.spelling import RELATIONS

LAW = bind(Op.INT, OUTCOME.name, PROBABILITY, SAMPLE_SPACE)
NORMALISED = rel(LAW, "=", 1)
WEIGHT = r"\mathbb{P}"
MOST_JOINED = 4


def separate_densities(claim: Node) -> Node:
    """Each choice of variables has a function of its own."""

    def plain(node: Node) -> Node:
        return function(signature(node), [slot.body for slot in node.args]) if node.op == "density" else node

    return transform(claim, plain)


def joined_densities(claim: Node) -> Node:
    """All densities with one letter are marginals and conditionals of one joint density."""
    densities = [part for part in claim.parts if part.op == "density"]
    binders = {part.name: part for part in claim.parts if part.op in (Op.SUM, Op.INT)}

    def marginal(letter: str, slots: list[Node]) -> Node:
        variables = sorted({slot.name for each in densities if each.name == letter for slot in each.args})
        values = {slot.name: slot.body for slot in slots}
        if len(variables) > MOST_JOINED or len(values) < len(slots):
            raise Unevaluable
        body = function(f"{letter}_{{{', '.join(variables)}}}", [values.get(name, var(name)) for name in variables])
        for name in (name for name in variables if name not in values):
            if name in ("", *RELATIONS) or any(name in value.free for value in values.values()):
                raise Unevaluable
            like = binders.get(name) or bind(Op.INT, name, ONE, UNSTATED)
            body = bind(like.op, name, body, like.domain)
        return body

    def ratio(node: Node) -> Node:
        if node.op != "density":
            return node
        return marginal(node.name, list(node.args)) / marginal(
            node.name, [slot for slot in node.args if slot.op == "given"]
        )

    return transform(claim, ratio)


def without_covariances(claim: Node) -> Node:
    def expanded(node: Node) -> Node:
        if node.op != "cov":
            return node

        def mean(body: Node) -> Node:
            return Node("mean", (body, *node.args[2:]), node.name)

        left, right = (arg - mean(arg) for arg in node.args[:2])
        return mean(left * apply(Op.TRANSPOSE, right))

    return transform(claim, expanded)


def _quantities(node: Node, *, inside: bool) -> Iterator[str]:
    """The names inside the moments, or those outside."""
    if node.op in MOMENTS:
        yield from (part.name for part in node.parts if inside and is_quantity(part))
        return
    yield from [node.name] * (is_quantity(node) and not inside)
    for arg in node.args:
        yield from _quantities(arg, inside=inside)


def random_names(claim: Node, kinds: Kinds, whole: set[str], *, fewest: bool) -> set[str]:
    """The most that can be random is everything that never leaves the moments; the fewest, what the page says is."""
    inside = set(_quantities(claim, inside=True)) - bound_names(claim) - whole
    evident = {name for name in inside if name in kinds.random or (is_capital(name) and name not in kinds.arrays)}
    found = evident if fewest else evident | (inside - set(_quantities(claim, inside=False)))
    if not found or any(_mixes_measures(part) for part in claim.parts if part.op == "mean"):
        raise Unevaluable
    return found


def _mixes_measures(mean: Node) -> bool:
    return any(part.op == "mean" and part.name != mean.name for part in mean.parts)


@dataclass
class Outcomes:
    """Makes the random names functions of one outcome, or each of a draw of its own."""

    random: set[str]
    independent: bool
    renamed: dict[str, str] = field(default_factory=dict)  # the name that each function had as a quantity
    declarations: dict[str, Declaration] = field(default_factory=dict)
    givens: list[Node] = field(default_factory=list)

    def averaged(self, node: Node, *, inside: bool = False) -> Node:
        if node.op == "mean":
            return self._mean(node, self.averaged(node.body, inside=True))
        if inside and is_quantity(node) and node.name in self.random:
            value = function(node.name, [*node.args, self._outcome(node)])
            self.renamed[value.name] = node.name
            return value
        return node.map(lambda arg: self.averaged(arg, inside=inside)) if inside or node.has("mean") else node

    def _outcome(self, node: Node) -> Node:
        if not self.independent:
            return OUTCOME
        indices = node.args or (ONE,)
        name = rf"\omega^{{({sorted(self.random).index(node.name) + 1})}}_{{{','.join('#' * len(indices))}}}"
        self.declarations[name] = Declaration(name, SAMPLE_SPACE, (REALS,) * len(indices), LAW)
        return Node(Op.CALL, indices, name)

    def _mean(self, node: Node, body: Node) -> Node:
        if node.name:
            if self.independent:
                raise Unevaluable
            weight = function(f"{WEIGHT}_{{{node.name}}}", [*node.args[1:], OUTCOME])
            total, mass = (bind(Op.INT, OUTCOME.name, part, SAMPLE_SPACE) for part in (weight * body, weight))
            return total / mass
        self.declarations[PROBABILITY.name] = Declaration(PROBABILITY.name, domain=(SAMPLE_SPACE,))
        self.givens = [bind(Op.ALL, OUTCOME.name, rel(PROBABILITY, ">", 0), SAMPLE_SPACE), NORMALISED]
        return (
            apply(Op.EXPECT, body) if self.independent else bind(Op.INT, OUTCOME.name, PROBABILITY * body, SAMPLE_SPACE)
        )


def weights(claim: Node, original: Node) -> set[str]:
    """The functions that stand for densities and measures, and so are positive."""
    letters = tuple({f"{part.name}_{{" for part in original.parts if part.op == "density"} | {f"{WEIGHT}_{{"})
    return {name for name in quantities(claim) if name.startswith(letters) and name.endswith("{}")}
