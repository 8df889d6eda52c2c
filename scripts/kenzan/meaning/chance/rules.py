"""The rules of probability, as statements about the marginal densities that one step speaks of.

Each marginal is an undefined function, and a conditional density the ratio of two of them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from kenzan.core.op import Op
from kenzan.core.problem import Rule
from kenzan.core.tree import ONE, REALS, Node, bind, joined, rel, var
from kenzan.meaning.chance.independence import Group, Independence, Statement, for_every
from kenzan.meaning.chance.ranges import Ranges
from kenzan.meaning.joints import HOLE, SELECTOR, Density, Values, Variable

MOST_UNIONS = 200
ANY_VALUE = (Op.VAR, Op.CALL)  # as opposed to a number or a formula


def _symbol(letter: str, variables: Iterable[Variable]) -> str:
    below = ", ".join(variable.stem.replace(HOLE, r"\cdot") for variable in variables)
    return f"{{{letter}}}_{{{below}}}" if "_" in letter else f"{letter}_{{{below}}}"


def marginal(letter: str, values: Values) -> Node:
    variables = sorted(values)
    indices = [index for variable in variables for index in variable.indices]
    arguments = [*(values[each] for each in variables), *indices]
    return Node(Op.CALL, arguments, _symbol(letter, variables)) if values else ONE


def ratio(density: Density) -> Node:
    whole = marginal(density.letter, density.values)
    return whole / marginal(density.letter, density.conditions) if density.conditions else whole


def parameter(variable: Variable) -> Node:
    """Stands for any value of the variable, and is no letter of any page."""
    return var(f"{{{variable.text}}}")


@dataclass
class Joint:
    """What one step knows of one letter."""

    letter: str
    ranges: Ranges
    bound: frozenset[str]  # the step's bound variables
    densities: list[Density] = field(default_factory=list)  # those that are evaluated
    positive: list[tuple[Group, Node]] = field(default_factory=list)  # each with its given
    statements: list[tuple[Statement, Node]] = field(default_factory=list)
    orders: list[list[Variable]] = field(default_factory=list)  # of the factorisations that are given
    normalised: tuple[Node, ...] | None = None  # the givens that say so; None if nothing does
    summed: set[Variable] = field(default_factory=set)
    differentiated: set[Variable] = field(default_factory=set)

    @property
    def independence(self) -> Independence:
        return Independence(tuple(statement for statement, _ in self.statements))

    @property
    def groups(self) -> list[Group]:
        """The marginals that are written."""
        found = (frozenset(side) for density in self.densities for side in (density.values, density.conditions))
        return [group for group in dict.fromkeys(found) if group]

    @property
    def variables(self) -> set[Variable]:
        return set[Variable]().union(*self.groups)

    def call(self, group: Group) -> Node:
        return marginal(self.letter, {variable: parameter(variable) for variable in group})

    def for_all(self, group: Iterable[Variable], statement: Node, *, in_range: bool) -> Node:
        group = sorted(group)
        for variable in reversed(group):
            if parameter(variable).name in statement.free:
                domain = self.ranges.bounds(variable) if in_range else REALS
                statement = bind(Op.ALL, parameter(variable).name, statement, domain)
        return for_every([name for name in self.running(group) if name in statement.free], statement)

    def running(self, group: Iterable[Variable]) -> list[str]:
        """The letters in their indices that the step binds."""
        return sorted({name for variable in group for name in variable.letters} & self.bound)


class Rules:
    def __init__(self, joint: Joint) -> None:
        self.joint = joint
        self.presupposed: list[Group] = []  # to condition on a value is to say that it can occur
        self.at_points: list[Node] = []
        for density in joint.densities:
            if all(value.op in ANY_VALUE for value in density.conditions.values()):
                self.presupposed.append(frozenset(density.conditions))
            else:
                self.at_points.append(self._positive_at(density.conditions))
        self.presupposed += [given for (_, _, given), _ in joint.statements]
        self.factorised = cache(self._factorised)

    def _positive_at(self, values: Values) -> Node:
        general = [each for each, value in values.items() if value.op in ANY_VALUE or value.free & self.joint.bound]
        at = values | {variable: parameter(variable) for variable in general}
        return self.joint.for_all(values, rel(marginal(self.joint.letter, at), ">", 0), in_range=True)

    def _positivity(self, group: Group) -> tuple[Node, ...] | None:
        """The givens by which a marginal is positive."""
        if not group or any(group <= other for other in self.presupposed):
            return ()
        return next(((given,) for other, given in self.joint.positive if group <= other), None)

    def _factorised(self, group: Group, without: tuple[Node, ...] = ()) -> Counter[Group]:
        kept = tuple(statement for statement, given in self.joint.statements if given not in without)
        return Independence(kept).factorised(group, lambda shared: self._positivity(shared) is not None)

    def _sources(self, *groups: Group) -> tuple[Node, ...]:
        """The givens that these factorisations cannot do without."""
        spare: tuple[Node, ...] = ()
        givens = list(dict.fromkeys(given for _, given in self.joint.statements))
        for given in givens:
            if all(self.factorised(group, (*spare, given)) == self.factorised(group) for group in groups):
                spare += (given,)
        return tuple(given for given in givens if given not in spare)

    def _product(self, powers: Counter[Group]) -> Node:
        top, bottom = (
            joined(Op.MUL, (self.joint.call(group) for group in sorted(side.elements(), key=sorted)))
            for side in (+powers, -powers)
        )
        return top if bottom == ONE else top / bottom

    def all(self, *, compares: bool) -> list[Rule]:
        written = self.joint.groups
        reached = dict.fromkeys(part for group in written for part in self.factorised(group))
        sums = list(self._sums(reached))
        found = [Rule(statement) for statement in self.at_points]
        found += map(self._sign, dict.fromkeys([*reached, *written]))
        for group in written:
            if (powers := self.factorised(group)) != Counter([group]):
                equation = rel(self.joint.call(group), "=", self._product(powers))
                found.append(Rule(self.joint.for_all(group, equation, in_range=bool(-powers)), self._sources(group)))
        return [*found, *sums, *self._slopes(sums), *(self._masses(written) if compares else ())]

    def _sign(self, group: Group) -> Rule:
        sources = self._positivity(group)
        sign = r"\ge" if sources is None else ">"
        statement = rel(self.joint.call(group), sign, 0)
        return Rule(self.joint.for_all(group, statement, in_range=sign == ">"), sources or ())

    def _sums(self, reached: dict[Group, None]) -> Iterator[Rule]:
        """The sum rule, for every product of known marginals that is a marginal. New ones become known."""
        seen, size = set[tuple[Variable, frozenset[tuple[Group, int]]]](), 0
        while size < len(reached):
            size = len(reached)
            for variable in sorted(self.joint.summed):
                for group in _unions([each for each in reached if variable in each]):
                    whole = self.factorised(group)
                    inside = Counter({part: power for part, power in whole.items() if variable in part})
                    key = (variable, frozenset(inside.items()))
                    if key not in seen and inside.keys() <= reached.keys():
                        seen.add(key)
                        total = self.factorised(group - {variable}).copy()
                        total.subtract({part: power for part, power in whole.items() if variable not in part})
                        reached.update(dict.fromkeys(part for part, power in total.items() if power))
                        yield from self._sum(variable, group, inside, total)

    def _sum(self, variable: Variable, group: Group, inside: Counter[Group], total: Counter[Group]) -> Iterator[Rule]:
        joint = self.joint
        is_whole = len(group) == 1
        divisors = [self._positivity(part) for part in (-inside) + (-total)]
        if (is_whole and joint.normalised is None) or None in divisors or variable.stem == SELECTOR:
            return
        left = joint.ranges.total(variable, parameter(variable).name, self._product(inside))
        equation = joint.for_all(group, rel(left, "=", self._product(total)), in_range=bool(divisors))
        totals = joint.normalised if is_whole else ()
        yield Rule(equation, (*self._sources(group, group - {variable}), *(totals or ())))

    def _slopes(self, sums: list[Rule]) -> Iterator[Rule]:
        """A total that holds for every value of a parameter may be differentiated by it, twice."""
        for rule, variable in product(sums, sorted(self.joint.differentiated)):
            quantifiers, equation, point = list[Node](), rule.statement, parameter(variable)
            while equation.op == Op.ALL:
                quantifiers.append(equation)
                equation = equation.body
            total, value = equation.args
            for _ in range(2 if point.name in total.free else 0):
                total = bind(total.op, total.name, bind(Op.DIFF, point.name, total.body, point), total.domain)
                value = bind(Op.DIFF, point.name, value, point)
                statement = rel(total, "=", value)
                for quantifier in reversed(quantifiers):
                    statement = bind(Op.ALL, quantifier.name, statement, quantifier.domain)
                yield Rule(statement, rule.sources)

    def _masses(self, written: list[Group]) -> Iterator[Rule]:
        """One term of a sum of probabilities is at most the sum."""
        joint = self.joint
        for group in written:
            for part in (*written, *([frozenset[Variable]()] if joint.normalised is not None else [])):
                if part < group and all(map(joint.ranges.is_discrete, group - part)):
                    statement = joint.for_all(group, rel(joint.call(group), r"\le", joint.call(part)), in_range=False)
                    yield Rule(statement, () if part else joint.normalised or ())


def _unions(groups: list[Group]) -> list[Group]:
    found = dict.fromkeys(groups)
    for group in groups:
        if len(found) < MOST_UNIONS:
            found.update(dict.fromkeys([other | group for other in found]))
    return sorted(found, key=lambda group: (len(group), sorted(group)))
