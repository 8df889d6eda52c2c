"""Why densities that the models choose freely may be tied to one another for a reader.

A proof is not affected, but a counterexample is then not false for every reader, and the step is only undecided.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, permutations, product

from kenzan.core.diagnostic import Message, message
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE
from kenzan.core.tree import Node, apply, names, var
from kenzan.meaning.chance.parts import letter_in
from kenzan.meaning.chance.ranges import Ranges
from kenzan.meaning.chance.rules import Joint
from kenzan.meaning.joints import PROBABILITY_OF, Density, Variable, density_of, is_density, unstated_range
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of
from kenzan.syntax.spelling import GREEK


def is_comparison(claim: Node) -> bool:
    return any(part.op == Op.REL and part.name != "=" for part in claim.parts)


def advice(joints: list[Joint]) -> Message | None:
    for joint in joints:
        if joint.normalised is None and joint.summed:
            return message("density.state-the-total", density=Density(joint.letter, joint.densities[0].heads, {}).text)
    return None


@dataclass(frozen=True)
class Caveats:
    scope: Scope
    joints: list[Joint]
    statements: list[Node]  # the claim, then the givens that the models have to meet by themselves
    ranges: Ranges

    def first(self, strays: set[Variable]) -> Message | None:
        checks = (self._undetermined, self._omitted_parameters, self._related, self._listed_states)
        found = chain(
            *(check(joint) for joint in self.joints for check in checks),
            self._two_letters(),
            self._tied_outcomes(),
            self._off_the_range(strays),
        )
        return self.ranges.doubt or next(found, None)

    def _undetermined(self, joint: Joint) -> Iterator[Message]:
        """An undefined density of a variable that a factor is stated for."""
        for factor, density in product(self.scope.joints.factors, joint.densities):
            heads = {head.stem for head in factor.density.heads}
            if factor.density.letter == joint.letter and any(each.stem in heads for each in density.values):
                yield message("density.undetermined", density=density.text, factor=factor.name)

    def _omitted_parameters(self, joint: Joint) -> Iterator[Message]:
        """Authors leave a hyperparameter out of the factors that do not depend on it."""
        heads = self.scope.joints.usages[joint.letter.rstrip("'")].heads
        parameters = sorted(joint.variables - heads - joint.independence.variables)
        for variable, density in product(parameters, joint.densities):
            if letter_in(variable.stem) in GREEK and not variable.indices and variable not in density.values:
                yield message("density.omitted-parameter", parameter=variable.text, density=density.text)

    def _related(self, joint: Joint) -> Iterator[Message]:
        """A numbered variable, and one that may hold it or be it."""
        for one, other in permutations(sorted(joint.variables), 2):
            is_running = bool(one.letters & joint.bound)
            is_whole = "_" not in other.stem and not other.indices
            is_data = other.stem in ("D", r"\mathcal{D}") and bool(one.indices)
            is_alike = letter_in(other.stem) == letter_in(one.stem) and ("_" in one.stem or bool(one.indices))
            if (is_alike or is_data) and (is_whole or is_running):
                yield message("density.related-variables", first=one.text, second=other.text)

    def _listed_states(self, joint: Joint) -> Iterator[Message]:
        """In a sum of p(x_i) over i, the x_i may be all the states of one variable."""
        claim, *givens = self.statements
        if any(given.has(Op.SUM) for given in givens):
            return
        for total in parts_of(claim, Op.SUM):
            for variable, value in (pair for density in _weights(total.body) for pair in density.heads.items()):
                if total.name in value.free and value != var(total.name):
                    yield message("density.listed-states", variable=variable.text)

    def _two_letters(self) -> Iterator[Message]:
        variables = {joint.letter: joint.variables for joint in self.joints}
        for variable in sorted(variables.get("p", set()) & variables.get(PROBABILITY_OF, set())):
            yield message("density.two-letters", variable=variable.text)

    def _tied_outcomes(self) -> Iterator[Message]:
        """A statement about single outcomes says nothing of a joint distribution that is modelled apart from them."""
        scope, kinds = self.scope, {variable.kind for joint in self.joints for variable in joint.variables}
        by_value = {kind for kind in kinds if self.ranges.domains[kind] == unstated_range(kind)}
        for name in (name for given in scope.givens if given.statement.op == Op.ALL for name in names(given.statement)):
            if scope.is_random(name) and {name, name.lower()} & by_value:
                yield message("density.tied-outcomes")
        binders = parts_of(apply(Op.AND, *self.statements), Op.ALL, Op.INT) if any(map(scope.is_random, kinds)) else []
        for binder in (each for each in binders if each.domain == SAMPLE_SPACE):
            tied = {call.name for call in parts_of(binder.body, Op.CALL) if var(binder.name) in call.args}
            if sum(map(scope.is_random, tied)) > 1:
                yield message("density.tied-outcomes")

    def _off_the_range(self, strays: set[Variable]) -> Iterator[Message]:
        """At such a value no given about all states holds, and a probability may exceed 1."""
        claim, *givens = self.statements
        confined = {part.domain for given in givens for part in parts_of(given, Op.ALL)} - {SAMPLE_SPACE}
        for variable in strays:
            if self.ranges.of(variable) in confined or (is_comparison(claim) and self.ranges.is_discrete(variable)):
                yield message("density.off-the-range")


def _weights(node: Node) -> Iterator[Density]:
    """The densities that a term is linear in."""
    if is_density(node):
        yield density_of(node)
    elif node.op in (Op.MUL, Op.ADD):
        yield from chain(*map(_weights, node.args))
    elif node.op in (Op.DIV, Op.SUM):
        yield from _weights(node.body)
