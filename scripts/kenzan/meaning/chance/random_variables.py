"""Average a formula over the random variables in it.

A random variable is a function of an outcome, and a mean is an integral over the outcomes. Where a page speaks of
laws, independence or conditions, each variable gets an outcome of its own, and their joint density says the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, PROBABILITY, SAMPLE_SPACE
from kenzan.core.template import indices, shown
from kenzan.core.tree import Node, apply, bind, fresh, joined, names, var
from kenzan.meaning.chance.densities import declared_range
from kenzan.meaning.chance.measures import letter_for, of_variables
from kenzan.meaning.chance.samples import draws_in, integrated
from kenzan.meaning.joints import PROBABILITY_OF, Density, Usage, Values, Variable, bound_in
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.trees import parts_of, replaced
from kenzan.syntax.tokens import Token

Mean = Callable[[Node], Node]


def random_variable(scope: Scope, name: str) -> tuple[str, Variable]:
    """The letter and the variable of the joint distribution that a declared random variable belongs to."""
    joints = scope.joints
    random = [each for each in scope.declarations if scope.is_random(each)]
    heads = joints.usages["p"].heads if joints.has("p") else set()
    is_of_p = any(Variable(each) in heads or Variable(each.lower()) in heads for each in random)
    letter = "p" if is_of_p else PROBABILITY_OF
    usage = joints.usages.setdefault(letter, Usage())
    usage.is_normalised = True
    lower = Variable(name.lower())
    variable = lower if lower in usage.variables and not scope.is_random(lower.stem) else Variable(name)
    if variable not in usage.variables and name not in joints.observed:
        joints.ranges.setdefault(variable.kind, SAMPLE_SPACE)
    elif (states := declared_range(scope, name)) and states.op == Op.RANGE:
        joints.ranges.setdefault(variable.kind, states)
    if variable.kind in joints.ranges:
        joints.fixed.add(variable.kind)
    usage.heads.add(variable)
    return letter, variable


def is_joint_variable(scope: Scope, name: str) -> bool:
    usages = scope.joints.usages.values()
    return not scope.is_random(name) and any(Variable(name) in usage.heads for usage in usages)


@dataclass(frozen=True)
class Averaging:
    """One sign of expectation, with what stands under it and after its bar."""

    parser: Reader
    token: Token
    over: tuple[str, ...] = ()  # the variables of its subscript; none means all
    given: tuple[tuple[str, Node], ...] = ()  # each variable that is conditioned on, with its value

    def of(self, body: Node) -> Node:
        scope = self.parser.scope
        laws = {name: entry.law for name, entry in scope.declarations.items() if entry.law}
        if draws_in(body, laws) and not self.over:
            return self._of_draws(body, laws)
        if OUTCOME.name not in body.free:
            return self._of_plain_variables(body)
        calls = [call for call in parts_of(body, Op.CALL) if scope.is_random(call.name) and OUTCOME in call.args[-1:]]
        averaged = [call for call in calls if not self.over or call.name in self.over]
        averaged = [call for call in averaged if call.name not in dict(self.given)]
        has_family = any(map(indices, calls))
        if has_family and self.given:
            raise Fault(self.token, "chance.family-with-condition", family=shown(calls[0].name))
        if (scope.joints.is_jointly_read or self.given) and not has_family:
            return self._jointly(body, averaged)
        if averaged == calls:
            return bind(Op.INT, OUTCOME.name, PROBABILITY * body, SAMPLE_SPACE)
        outcome = _new(r"\omega_{**}", body)
        for call in averaged:
            body = replaced(body, call, Node(Op.CALL, (*call.args[:-1], outcome), call.name))
        return bind(Op.INT, outcome.name, Node(Op.CALL, (outcome,), PROBABILITY.name) * body, SAMPLE_SPACE)

    def _of_draws(self, body: Node, laws: dict[str, Node]) -> Node:
        if OUTCOME.name in body.free or self.given:
            raise Fault(self.token, "chance.draws-with-variables")
        used = [laws[draw.name] for draw in draws_in(body, laws)]
        if any(law.free & self.parser.bound or law.domain.op == Op.MATRICES for law in used):
            return integrated(body, laws, self.token.offset)
        return apply(Op.EXPECT, body)

    def _conditions(self) -> Values:
        scope = self.parser.scope
        return {
            random_variable(scope, name)[1] if scope.is_random(name) else _plain_variable(scope, name): value
            for name, value in self.given
        }

    def _jointly(self, body: Node, averaged: list[Node]) -> Node:
        scope, conditions = self.parser.scope, self._conditions()
        for name, value in self.given:
            body = replaced(body, Node(Op.CALL, (OUTCOME,), name), value)
        if not averaged:
            return body
        if body.op == Op.ADD and scope.joints.factors:  # the terms may have laws where their sum has none
            return joined(Op.ADD, [self.of(term) for term in body.args])
        heads: Values = {}
        for call in averaged:
            letter, variable = random_variable(scope, call.name)
            is_outcome = scope.joints.ranges.get(variable.kind) == SAMPLE_SPACE
            point = _new(rf"\omega_{{{call.name}}}" if is_outcome else call.name.lower() + "'", body)
            body = replaced(body, call, Node(Op.CALL, (point,), call.name) if is_outcome else point)
            heads[variable] = point
        return of_variables(self.parser, Density(letter, heads, conditions)).mean(body)

    def _of_plain_variables(self, body: Node) -> Node:
        """Those of the page's densities, such as the x of p(x)."""
        scope, conditions = self.parser.scope, self._conditions()
        candidates = sorted(name for name in body.free if is_plain(scope, name))
        unbound = [name for name in candidates if name not in self.parser.bound]
        letters = [name for name in (self.over or unbound or candidates) if name in body.free]
        heads = {_plain_variable(scope, name): var(name) for name in letters if name not in dict(self.given)}
        if len(heads) < len(set(letters) - dict(self.given).keys()):
            raise Fault(self.token, "density.repeated", variable=letters[0])
        for name, value in self.given:
            body = replaced(body, var(name), value)
        if not heads:
            return body
        letter = letter_for(scope, list(heads), self.token, usual="q" if self.over and not self.given else "")
        if letter is None:
            raise Fault(self.token, "chance.no-law", letter=letters[0])
        return of_variables(self.parser, Density(letter, heads, conditions)).mean(body)


def is_plain(scope: Scope, name: str) -> bool:
    return is_joint_variable(scope, _plain_variable(scope, name).stem)


def _plain_variable(scope: Scope, name: str) -> Variable:
    """An undeclared X is the variable whose values the page's densities write as x."""
    is_capital = len(name) == 1 and not scope.knows(name) and not is_joint_variable(scope, name)
    return Variable(name.lower() if is_capital and is_joint_variable(scope, name.lower()) else name)


def _new(letter: str, body: Node) -> Node:
    return var(fresh(letter, names(body) | bound_in(body)))
