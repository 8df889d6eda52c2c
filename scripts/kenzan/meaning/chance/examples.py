"""Models for the densities of one letter: a freely chosen factor for each variable, given its parents in a graph."""

from collections import Counter
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Formula, Problem
from kenzan.core.template import SLOT, slots
from kenzan.core.tree import ONE, REALS, Node, bind, joined, names, rel, var, within
from kenzan.meaning.chance.independence import Graph, Group, ancestors, for_every
from kenzan.meaning.chance.ranges import Ranges
from kenzan.meaning.chance.rules import Joint, parameter
from kenzan.meaning.joints import Variable


@dataclass
class Examples:
    problem: Problem
    formulas: list[Formula] = field(default_factory=list)
    givens: list[Node] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    is_narrow: bool = False
    strays: set[Variable] = field(default_factory=set)  # set to something that the models keep apart from its states

    def add(self, joint: Joint) -> None:
        counts = Counter(variable for group in joint.groups for variable in group)
        counts.update(dict.fromkeys(joint.independence.variables, 0))
        context = set(counts).intersection(*(density.conditions for density in joint.densities)) - joint.summed
        # With the most used variables first, most marginals need no sum.
        order = sorted(counts, key=lambda each: (each not in context, bool(each.indices), -counts[each], each))
        graph, is_exact = joint.independence.graph(order, joint.orders)
        if not joint.statements:
            graph = {variable: frozenset(order[:place]) for place, variable in enumerate(order)}
        self.is_narrow |= not is_exact or (joint.normalised is None)
        # A factor need not be smooth in a value that is put together, such as t v, and then shows no slope there.
        values = [value for density in joint.densities for value in density.values.values()]
        is_composed = any(value.args and value.op != Op.CALL for value in values)
        self.is_narrow |= is_composed and self.problem.claim.has(Op.DIFF, Op.GRADIENT)
        factors = {}
        for variable in graph:
            is_fixed = ancestors(graph, [variable]) <= context  # its own distribution cancels everywhere
            factors[variable] = ONE if is_fixed else self._factor(joint, variable, graph[variable])
        for group in joint.groups:
            parameters = frozenset(parameter(variable).name for variable in group)
            self.formulas.append(Formula(joint.call(group), parameters, _marginal(joint, graph, factors, group)))

    def _factor(self, joint: Joint, variable: Variable, parents: Group) -> Node:
        family = [variable, *sorted(parents)]
        letters = joint.running(family)
        own, *given = (f"{text} = {SLOT}" for text in (*(each.text for each in family), *letters))
        name = f"{joint.letter}({own} \\mid {', '.join(given)})" if given else f"{joint.letter}({own})"
        call = Node(Op.CALL, [*map(parameter, family), *map(var, letters)], name)
        self.declarations.append(Declaration(name, domain=(REALS,) * len(call.args)))
        total = joint.ranges.total(variable, parameter(variable).name, call)
        for statement in (rel(call, ">", 0), rel(total, "=", 1)):
            for each in reversed(family):
                if parameter(each).name in statement.free:
                    domain = joint.ranges.of(each)
                    statement = bind(Op.ALL, parameter(each).name, statement, domain if domain.op == Op.SET else REALS)
            self.givens.append(for_every(letters, statement))
        return call

    def place(self, ranges: Ranges, variable: Variable, value: Node) -> list[Node]:
        """A letter that stands for a variable is one of its states. Returns what a proof may take from that."""
        domain, problem = ranges.of(variable), self.problem
        is_plain = value.op == Op.VAR or (value.op == Op.CALL and len(value.args) == slots(value.name))
        if domain.op != Op.SET:
            inside = within(value, domain) if is_plain and ranges.bounds(variable) != REALS else []
            self.givens += inside
            return inside
        spoken = names(Node(Op.AND, problem.givens))
        declared = problem.declared(value.name)
        if declared.values == domain:
            return []
        if domain in ranges.tried:
            self.givens += within(value, ranges.tried[domain]) if is_plain else []
        elif is_plain and value.name not in spoken and declared.values == REALS and not declared.law:
            self.declarations.append(Declaration(value.name, domain, (REALS,) * len(value.args)))
        else:
            self.strays.add(variable)
        return within(value, domain) if is_plain and declared.values.op != Op.MATRICES else []


def _marginal(joint: Joint, graph: Graph, factors: dict[Variable, Node], group: Group) -> Node:
    needed, body = ancestors(graph, group), list[Node]()
    for variable in (variable for variable in reversed(graph) if variable in needed and factors[variable] != ONE):
        body.append(factors[variable])
        if variable not in group:
            body = [joint.ranges.total(variable, parameter(variable).name, joined(Op.MUL, body))]
    return joined(Op.MUL, body)
