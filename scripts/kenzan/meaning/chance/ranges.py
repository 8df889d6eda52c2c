"""Settle, for one step, what each variable of its densities runs over."""

from dataclasses import dataclass, field

from kenzan.core.diagnostic import Message, message
from kenzan.core.latex import latex
from kenzan.core.linear import gap
from kenzan.core.op import Op
from kenzan.core.tree import INFINITY, ONE, REALS, ZERO, Node, apply, bind, infinite, num, var
from kenzan.meaning.chance.parts import letter_in
from kenzan.meaning.joints import Variable, densities_in, is_outside_densities, pairs_in, totalled, unstated_range
from kenzan.meaning.letters.ranges import natural_domain
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of


@dataclass
class Uses:
    """How a step uses the variables of one kind."""

    domains: set[Node] = field(default_factory=set)  # of the sums and integrals over it
    numbers: set[int] = field(default_factory=set)  # the whole numbers that it is set to
    is_computed_with: bool = False  # an integrand uses it outside the densities
    is_moved: bool = False  # differentiated, or shifted under an integral
    sums: set[Node] = field(default_factory=set)  # values such as K + 1

    def is_beyond(self, states: Node) -> bool:
        low, high = states.args
        is_below = low.op == Op.NUM and any(number < low.value for number in self.numbers)
        return is_below or any((gap(value, high) or 0) > 0 for value in self.sums)


def _runs_over(total: Node, kind: str) -> bool:
    return any(variable.kind == kind and value == var(total.name) for variable, value in pairs_in(total.body))


class Ranges:
    def __init__(self, scope: Scope, statements: list[Node]) -> None:
        self.scope, self.joints = scope, scope.joints
        self.tried: dict[Node, Node] = {}  # for a range that the page leaves open, the one that it seems to mean
        self.doubt: Message | None = None
        self.advice: Message | None = None
        self.uses = {variable.kind: Uses() for variable, _ in pairs_in(*statements)}
        for density in densities_in(*statements):
            for variable, value in density.heads.items():
                if value.op == Op.CALL and (law := scope.law(value.name)):
                    self.uses[variable.kind].domains.add(law.domain)
                if value.op == Op.ADD:
                    self.uses[variable.kind].sums.add(value)
                if value.op == Op.NUM and value.value.denominator == 1:
                    self.uses[variable.kind].numbers.add(int(value.value))
        for binder in parts_of(apply(Op.AND, *statements), Op.SUM, Op.INT, Op.DIFF):
            self._note(binder)
        self.domains = {kind: self._settled(kind, uses) for kind, uses in self.uses.items()}

    def _note(self, binder: Node) -> None:
        if binder.op == Op.INT and binder.name in self.uses and binder.domain == REALS:
            self.uses[binder.name].domains.add(REALS)
        for variable, value in pairs_in(binder.body):
            uses = self.uses[variable.kind]
            if value == var(binder.name) and binder.op != Op.DIFF:
                uses.domains |= {binder.domain, natural_domain(self.scope, binder.name, binder.body) or binder.domain}
                uses.is_computed_with |= is_outside_densities(binder.name, binder.body)
            elif binder.name in value.free and binder.op != Op.SUM and value.op != Op.CALL:
                uses.is_moved = True
                if binder.op == Op.INT:
                    uses.domains.add(binder.domain)

    def _settled(self, kind: str, uses: Uses) -> Node:
        domain, unstated = self.joints.range_of(Variable(kind)), unstated_range(kind)
        written = sorted(uses.domains - {domain, unstated}, key=repr)
        remedy = message("density.state-the-range", variable=Variable(kind).text.replace(r"\bullet", "n"))
        if domain.op == Op.MATRICES and not (uses.is_computed_with or (uses.is_moved and uses.domains)):
            return unstated  # a vector that is only handed to densities might be a point of any set
        if kind in self.joints.ranges:
            if any(each.op == Op.SET or each == REALS for each in written):
                self.doubt = message("density.outside-the-range", variable=kind, range=latex(domain))
            return domain
        regions = [each for each in written if each.op == Op.SET and not self._is_whole_set(kind, each)]
        if regions:
            self.doubt = message("density.region", region=regions[0].name, variable=kind)
        written = [each for each in written if each not in regions]
        if whole := [each for each in written if each.op in (Op.SET, Op.MATRICES)]:
            return whole[0]
        is_integrated = uses.is_moved and bool(uses.domains) and kind not in self.joints.discrete
        if is_integrated or domain == REALS or any(each.op == Op.INTERVAL for each in written):
            if any(end.op == Op.NUM for each in written for end in each.args):
                self.doubt = remedy
            return REALS
        if len(written) == 1 and not uses.is_beyond(written[0]) and self._is_every_state(kind, written[0]):
            return written[0]
        if written or uses.numbers:
            low, high = min(uses.numbers, default=0), max(uses.numbers, default=0)
            pair = apply(Op.RANGE, num(min(low, 0) if low == high else low), num(max(high, 1)))
            self.tried[unstated], self.advice = written[0] if written else pair, remedy
            self.doubt = remedy if len(written) > 1 else self.doubt
        return unstated

    def _is_whole_set(self, kind: str, region: Node) -> bool:
        """One that bears the variable's letter, or on which a function is declared. Any other may be a part."""
        is_domain = any(region in entry.domain for entry in self.scope.all_declarations().values())
        return is_domain or letter_in(kind) == region.name.removeprefix(r"\mathcal{").removesuffix("}").lower()

    def _is_every_state(self, kind: str, states: Node) -> bool:
        """A sum from 1 to K is over all K states, unless the page has another such end or bounds K by one."""
        low, high = states.args
        if low not in (ZERO, ONE) or not (high == INFINITY or (high.op == Op.VAR and high.name[:1].isupper())):
            return False
        compared = [given.statement for given in self.scope.givens if given.statement.op == Op.REL]
        smaller = [each.args[each.name in (">", r"\ge")] for each in compared if all(a.op == Op.VAR for a in each.args)]
        return high not in smaller and self.joints.counted.setdefault(kind, states) == states

    def of(self, variable: Variable) -> Node:
        return self.domains[variable.kind]

    def is_discrete(self, variable: Variable) -> bool:
        domain = self.of(variable)
        return domain.op == Op.RANGE or (domain.op == Op.SET and variable.kind in self.joints.discrete)

    def total(self, variable: Variable, name: str, body: Node) -> Node:
        return totalled(name, body, self.of(variable), is_discrete=self.is_discrete(variable))

    def bounds(self, variable: Variable) -> Node:
        """Where a value must lie for the rules to hold of it. Any value may be a point of an abstract set."""
        domain = self.of(variable)
        return domain if domain.op in (Op.INTERVAL, Op.RANGE) and not all(map(infinite, domain.args)) else REALS

    def with_whole_ranges(self, node: Node) -> Node:
        """Give each `\\sum_y` and `\\int dy` its variable's range."""
        if node.op in (Op.SUM, Op.INT):
            for kind in self.domains:
                is_relieved = node.domain.op == Op.MATRICES and self.domains[kind].op == Op.SET
                if node.domain == unstated_range(kind) or (is_relieved and _runs_over(node, kind)):
                    total = self.total(Variable(kind), node.name, node.body)
                    return bind(total.op, node.name, node.body, total.domain, node.condition)
        return node
