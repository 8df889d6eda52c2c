"""Models for the densities of one letter: a freely chosen factor for each variable, given its parents in a graph."""

from collections import Counter
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Formula, Problem
from kenzan.core.tree import ONE, REALS, Node, bind, joined, names, rel, var, within
from kenzan.meaning.chance.independence import Graph, Group, ancestors
from kenzan.meaning.chance.rules import Distribution, memberships, parameter, symbol
from kenzan.meaning.joints import Variable


@dataclass
class Examples:
    problem: Problem
    formulas: list[Formula] = field(default_factory=list)
    givens: list[Node] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    is_narrow: bool = False
    has_stray_value: bool = False  # a discrete variable is set to something that need not be one of its states

    def add(self, joint: Distribution) -> None:
        counts = Counter(variable for group in joint.groups for variable in group)
        counts.update(dict.fromkeys(joint.independence.variables, 0))
        context = set(counts).intersection(*(density.conditions for density in joint.densities)) - joint.summed
        # With the most used variables first, most marginals need no sum.
        order = sorted(counts, key=lambda each: (each not in context, bool(each.indices), -counts[each], each))
        graph, is_exact = joint.independence.graph(order, joint.orders)
        if not joint.statements:
            graph = {variable: frozenset(order[:place]) for place, variable in enumerate(order)}
        self.is_narrow |= not is_exact or (joint.normalised is None)
        factors = {}
        for variable in graph:
            is_fixed = ancestors(graph, [variable]) <= context  # its own distribution cancels everywhere
            factors[variable] = ONE if is_fixed else self._factor(joint, variable, graph[variable])
        for group in joint.groups:
            parameters = frozenset(parameter(variable).name for variable in group)
            self.formulas.append(Formula(joint.call(group), parameters, _marginal(joint, graph, factors, group)))
        self.givens += memberships(joint)
        self._place_values(joint)

    def _factor(self, joint: Distribution, variable: Variable, parents: Group) -> Node:
        family = [variable, *sorted(parents)]
        letters = sorted({name for each in family for index in each.indices for name in index.free} & joint.bound)
        named = [Variable(each.text) for each in family]
        name = symbol(joint.letter, named[:1], named[1:])
        call = Node(Op.CALL, [*map(parameter, family), *map(var, letters)], name)
        self.declarations.append(Declaration(name, domain=(REALS,) * len(call.args)))
        total = joint.ranges.total(variable, parameter(variable).name, call)
        for statement in (rel(call, ">", 0), rel(total, "=", 1)):
            for each in reversed(family):
                if parameter(each).name in statement.free:
                    domain = joint.ranges.of(each)
                    statement = bind(Op.ALL, parameter(each).name, statement, domain if domain.op == Op.SET else REALS)
            for letter in letters:
                statement = bind(Op.ALL, letter, statement, REALS)
            self.givens.append(statement)
        return call

    def _place_values(self, joint: Distribution) -> None:
        """A letter that nothing else is said of is one of its variable's states."""
        spoken = frozenset[str]().union(*(names(given) for given in self.problem.givens))
        spoken |= {entry.name for entry in self.problem.declarations if entry.values != REALS or entry.law}
        for density in joint.densities:
            for variable, value in density.values.items():
                domain = joint.ranges.tried.get(joint.ranges.of(variable), joint.ranges.of(variable))
                if joint.ranges.of(variable).op != Op.SET or (value.op == Op.VAR and value.name in joint.bound):
                    continue
                is_plain = value.op == Op.VAR or (value.op == Op.CALL and len(value.args) == value.name.count("#"))
                if not is_plain or value.name in spoken:
                    self.has_stray_value |= joint.ranges.is_discrete(variable) and domain.op == Op.SET
                elif domain.op == Op.SET:
                    self.declarations.append(Declaration(value.name, domain, (REALS,) * len(value.args)))
                elif not value.free & joint.bound:
                    self.givens += within(value, domain)


def _marginal(joint: Distribution, graph: Graph, factors: dict[Variable, Node], group: Group) -> Node:
    needed, body = ancestors(graph, group), list[Node]()
    for variable in (variable for variable in reversed(graph) if variable in needed):
        body += [factors[variable]] if factors[variable] != ONE else []
        if variable not in group and factors[variable] != ONE:
            body = [joint.ranges.total(variable, parameter(variable).name, joined(Op.MUL, body))]
    return joined(Op.MUL, body)
