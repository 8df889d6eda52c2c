"""Write a problem's densities as ratios of marginals, and add the rules and the models that go with them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Declaration, Example, Problem, Rule
from kenzan.core.tree import ONE, REALS, ZERO, Node, apply, conjuncts, var, within
from kenzan.meaning.chance.caveats import Caveats, advice, is_comparison
from kenzan.meaning.chance.events import with_events
from kenzan.meaning.chance.examples import Examples
from kenzan.meaning.chance.independence import factorisation, instances, is_generic, stated_by, unquantified
from kenzan.meaning.chance.normalisers import with_normalisers
from kenzan.meaning.chance.parts import refuse_held_parameters, refuse_parts
from kenzan.meaning.chance.ranges import Ranges
from kenzan.meaning.chance.rules import Joint, Rules, ratio
from kenzan.meaning.chance.runs import Runs
from kenzan.meaning.chance.samples import refuse_moving_laws, with_samples
from kenzan.meaning.joints import MARK, Density, Variable, bound_in, densities_in, density_of, free_values, is_density
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of


def with_densities(scope: Scope, problem: Problem, offset: int) -> Problem:
    """The givens stay as many, and in their order."""
    refuse_moving_laws(scope, problem.claim, offset)
    problem = with_events(with_samples(with_normalisers(problem, offset), offset))
    if not (densities := densities_in(problem.claim, *problem.givens)):
        return problem
    if not all(scope.joints.has(density.letter.rstrip("'")) for density in densities):
        raise Fault(offset, "density.not-a-letter")
    refuse_held_parameters(scope, problem.claim, offset)
    # A given for every n goes along at the claim's other indices, until the rules have taken it over.
    count = len(problem.givens)
    shifted = [(place, each) for place, given in enumerate(problem.givens) for each in instances(given, problem.claim)]
    problem = replace(problem, givens=(*problem.givens, *(each for _, each in shifted)))
    runs = Runs(densities_in(problem.claim, *problem.givens), problem.claim, offset)
    problem = _changed(problem, lambda node: _plain(scope, runs.cut(density_of(node))) if is_density(node) else node)
    refuse_parts(problem.claim, offset)
    ranges = Ranges(scope, [problem.claim, *problem.givens])
    problem = _changed(problem, ranges.with_whole_ranges)
    implied = [(each, problem.givens[place]) for (place, _), each in zip(shifted, problem.givens[count:], strict=True)]
    return _Lowering(scope, replace(problem, givens=problem.givens[:count]), ranges, implied).problem()


def _everywhere(node: Node, change: Callable[[Node], Node], done: dict[Node, Node]) -> Node:
    if node not in done:
        done[node] = change(node.map(lambda arg: _everywhere(arg, change, done)))
    return done[node]


def _changed(problem: Problem, change: Callable[[Node], Node]) -> Problem:
    done: dict[Node, Node] = {}
    claim, *givens = (_everywhere(each, change, done) for each in (problem.claim, *problem.givens))
    hints = tuple(hint for hint in problem.hints if not densities_in(hint))
    return replace(problem, claim=claim, givens=tuple(givens), hints=hints)


def _plain(scope: Scope, density: Density) -> Node:
    """A random variable with no density of its own is told by its outcome: X(u) stands at u."""

    def outcome(variable: Variable, value: Node) -> Node:
        is_at_outcome = scope.joints.ranges.get(variable.kind) == SAMPLE_SPACE and value.op == Op.CALL
        return value.args[-1] if is_at_outcome else value

    return density.with_values(outcome).node() if density.heads else ONE


def _lowered(node: Node) -> Node:
    return _everywhere(node, lambda part: ratio(density_of(part)) if is_density(part) else part, {})


def _positivity(statement: Node) -> Density | None:
    relation = unquantified(statement)
    if relation.op != Op.REL or relation.name not in ("<", ">", r"\ne"):
        return None
    large, small = relation.args[::-1] if relation.name == "<" else relation.args
    if small != ZERO or not is_density(large):
        return None
    density = density_of(large)
    return density if is_generic(density) else None


def _normalisation(statement: Node, ranges: Ranges) -> Density | None:
    equation = unquantified(statement)
    if equation.op != Op.REL or equation.name != "=" or equation.args[1] != ONE:
        return None
    total, domains = equation.body, {}
    while total.op in (Op.SUM, Op.INT) and not total.condition.args:
        domains[var(total.name)], total = total.domain.args or total.domain, total.body
    if not is_density(total):
        return None
    density = density_of(total)
    whole = {value: ranges.of(variable).args or ranges.of(variable) for variable, value in density.heads.items()}
    return density if whole == domains else None


class _Lowering:
    def __init__(self, scope: Scope, problem: Problem, ranges: Ranges, implied: list[tuple[Node, Node]]) -> None:
        self.scope, self.posed, self.ranges = scope, problem, ranges
        self.met: list[Node] = []  # the givens that the rules and the models take over
        self.joints: dict[str, Joint] = {}
        self.evaluated = [problem.claim, *(given for given in problem.givens if not self._takes_over(given, given))]
        for statement, given in implied:
            self._takes_over(statement, given)
        whole = apply(Op.AND, *self.evaluated)
        summed = {var(part.name) for part in parts_of(whole, Op.SUM, Op.INT)}
        moved = {var(part.name) for part in parts_of(whole, Op.DIFF)}
        self.free = free_values(whole)
        for density in densities_in(whole):
            joint = self._joint(density.letter)
            joint.densities.append(density)
            for variable, value in density.values.items():
                is_listed = value.op == Op.NUM and ranges.of(variable).op == Op.RANGE
                if value in summed or is_listed:
                    joint.summed.add(variable)
                if value in moved:
                    joint.differentiated.add(variable)
        self.used = [replace(joint, bound=bound_in(whole)) for joint in self.joints.values() if joint.densities]

    def _joint(self, letter: str) -> Joint:
        normalised = () if self.scope.joints.usages[letter.rstrip("'")].is_normalised else None
        return self.joints.setdefault(letter, Joint(letter, self.ranges, frozenset(), normalised=normalised))

    def _takes_over(self, given: Node, origin: Node) -> bool:
        source = _lowered(origin)
        if not self._covers_the_sums(given):
            return False
        if density := _positivity(given):
            self._joint(density.letter).positive.append((frozenset(density.values), source))
        elif found := factorisation(given):
            joint, (whole, parts) = self._joint(found[0].letter), found
            joint.statements += [(statement, source) for statement in stated_by(whole, parts)]
            order = [*sorted(whole.conditions), *(variable for part in parts for variable in sorted(part.heads))]
            joint.orders.append(order)
        elif density := _normalisation(given, self.ranges):
            joint = self._joint(density.letter)
            joint.normalised = (source,) if joint.normalised is None else joint.normalised
        else:
            return False
        self.met.append(source)
        return True

    def _covers_the_sums(self, given: Node) -> bool:
        """A given for n = 2, ..., N says nothing of the first term of a sum from 1."""
        for quantifier, total in product(parts_of(given, Op.ALL), parts_of(self.posed.claim, Op.SUM, Op.PROD)):
            inside = conjuncts(quantifier.condition) + within(var(total.name), quantifier.domain)
            unmet = {part for part in inside if part.op == Op.REL} - set(within(var(total.name), total.domain))
            if quantifier.name == total.name and total.domain.op == Op.RANGE and unmet:
                return False
        return True

    def problem(self) -> Problem:
        posed = self.posed
        kept = tuple(entry for entry in posed.declarations if not entry.name.startswith(MARK))
        examples = Examples(replace(posed, givens=tuple(self.evaluated[1:]), declarations=kept))
        for joint in self.used:
            examples.add(joint)
        calls = dict.fromkeys(formula.pattern for formula in examples.formulas)
        functions = {call.name: Declaration(call.name, domain=(REALS,) * len(call.args)) for call in calls}
        states = [part for pair in self.free for part in examples.place(self.ranges, *pair)]
        example = Example(
            (*posed.example.formulas, *examples.formulas),
            tuple(self.ranges.tried.items()),
            tuple(self.met),
            (*posed.example.givens, *examples.givens),
            (*posed.example.declarations, *examples.declarations),
            examples.is_narrow or bool(self.ranges.tried),
            posed.example.doubt or Caveats(self.scope, self.used, self.evaluated, self.ranges).first(examples.strays),
            self.ranges.advice or advice(self.used),
        )
        rules = [rule for joint in self.used for rule in Rules(joint).all(compares=is_comparison(posed.claim))]
        return replace(
            posed,
            claim=_lowered(posed.claim),
            givens=tuple(map(_lowered, posed.givens)),
            declarations=(*kept, *functions.values()),
            named=tuple((text, value) for text, value in posed.named if not densities_in(value)),
            rules=(*posed.rules, *map(Rule, states), *rules),
            example=example,
        )
