"""Write a problem's densities as ratios of marginals, and add the rules and the models that go with them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from kenzan.core.diagnostic import Fault, Message, message
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Declaration, Example, Problem, Rule
from kenzan.core.tree import BINDERS, ONE, REALS, ZERO, Node, apply, conjuncts, names, var, within
from kenzan.meaning.chance.events import with_events
from kenzan.meaning.chance.examples import Examples
from kenzan.meaning.chance.independence import factorisation, instances, is_generic, stated_by, unquantified
from kenzan.meaning.chance.normalisers import with_normalisers
from kenzan.meaning.chance.parts import letter_in, refuse_held_parameters, refuse_parts
from kenzan.meaning.chance.ranges import Ranges
from kenzan.meaning.chance.rules import Distribution, Rules, ratio
from kenzan.meaning.chance.runs import Runs
from kenzan.meaning.chance.samples import refuse_moving_laws, with_samples
from kenzan.meaning.joints import (
    MARK,
    PROBABILITY_OF,
    Density,
    Variable,
    densities_in,
    density_of,
    free_values,
    is_density,
    unstated_range,
)
from kenzan.meaning.scope import Scope
from kenzan.syntax.spelling import GREEK


def with_densities(scope: Scope, problem: Problem, offset: int) -> Problem:
    """The givens stay as many, and in their order."""
    refuse_moving_laws(scope, problem.claim, offset)
    problem = with_events(with_samples(with_normalisers(problem), offset))
    statements = (problem.claim, *problem.givens)
    if not (densities := densities_in(*statements)):
        return problem
    if any(
        is_density(part) and not scope.joints.has(part.body.name.rstrip("'"))
        for each in statements
        for part in each.parts
    ):
        raise Fault(offset, "density.not-a-letter")
    refuse_parts(problem.claim, offset)
    refuse_held_parameters(scope, problem.claim, offset)
    count = len(problem.givens)
    shifted = [(place, each) for place, given in enumerate(problem.givens) for each in instances(given, problem.claim)]
    problem = replace(problem, givens=(*problem.givens, *(each for _, each in shifted)))
    runs = Runs([*densities, *densities_in(*problem.givens[count:])], problem.claim, offset)
    problem = _changed(problem, lambda node: _plain(scope, runs.cut(density_of(node))) if is_density(node) else node)
    statements = (problem.claim, *problem.givens)
    ranges = Ranges(scope, list(statements), densities_in(*statements))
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
    return density if all(is_generic(*pair) for pair in density.values.items()) else None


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
        self.joints: dict[str, Distribution] = {}
        self.bound = frozenset(part.name for part in problem.claim.parts if part.op in BINDERS)
        self.evaluated = [problem.claim, *(given for given in problem.givens if not self._takes_over(given, given))]
        for statement, given in implied:
            self._takes_over(statement, given)
        whole = apply(Op.AND, *self.evaluated)
        self.bound |= {part.name for part in whole.parts if part.op in BINDERS}
        summed = {var(part.name) for part in whole.parts if part.op in (Op.SUM, Op.INT)}
        moved = {var(part.name) for part in whole.parts if part.op == Op.DIFF}
        self.free = free_values(whole)
        for density in densities_in(whole):
            joint = self._joint(density.letter)
            joint.densities.append(density)
            for variable, value in density.values.items():
                is_listed = value.op == Op.NUM and ranges.of(variable).op == Op.RANGE
                joint.summed.update([variable] if value in summed or is_listed else [])
                joint.differentiated.update([variable] if value in moved else [])
        self.used = [replace(joint, bound=self.bound) for joint in self.joints.values() if joint.densities]

    def _joint(self, letter: str) -> Distribution:
        normalised = () if self.scope.joints.usages[letter.rstrip("'")].is_normalised else None
        return self.joints.setdefault(letter, Distribution(letter, self.ranges, frozenset(), normalised=normalised))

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
        quantifiers = [
            part for part in given.parts if part.op == Op.ALL and (part.domain != REALS or part.condition.args)
        ]
        totals = [
            part for part in self.posed.claim.parts if part.op in (Op.SUM, Op.PROD) and part.domain.op == Op.RANGE
        ]
        for quantifier, total in product(quantifiers, totals):
            inside = conjuncts(quantifier.condition) + within(var(total.name), quantifier.domain)
            needed = {part for part in inside if part.op == Op.REL}
            if quantifier.name == total.name and not needed <= set(within(var(total.name), total.domain)):
                return False
        return True

    def problem(self) -> Problem:
        posed = self.posed
        kept = tuple(entry for entry in posed.declarations if not entry.name.startswith(MARK))
        examples = Examples(replace(posed, givens=tuple(self.evaluated[1:]), declarations=kept))
        compares = any(part.op == Op.REL and part.name != "=" for part in posed.claim.parts)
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
            posed.example.doubt
            or self.ranges.doubt
            or self._doubt()
            or self._off_the_range(examples.strays, compares=compares),
            self.ranges.advice or self._advice(),
        )
        rules = [rule for joint in self.used for rule in Rules(joint).all(compares=compares)]
        return replace(
            posed,
            claim=_lowered(posed.claim),
            givens=tuple(map(_lowered, posed.givens)),
            declarations=(*kept, *functions.values()),
            named=tuple((text, value) for text, value in posed.named if not densities_in(value)),
            rules=(*posed.rules, *map(Rule, states), *rules),
            example=example,
        )

    def _advice(self) -> Message | None:
        for joint in self.used:
            if joint.normalised is None and joint.summed:
                text = Density(joint.letter, joint.densities[0].heads, {}).text
                return message("density.state-the-total", density=text)
        return None

    def _doubt(self) -> Message | None:
        """Why densities that the models choose freely may be tied to one another for a reader."""
        variables = {joint.letter: {each for group in joint.groups for each in group} for joint in self.used}
        for joint in self.used:
            stated = {
                Variable(head.stem): factor.name
                for factor in self.scope.joints.factors
                for head in factor.density.heads
                if factor.density.letter == joint.letter
            }
            for density in joint.densities:
                if tied := [stated[Variable(each.stem)] for each in density.values if Variable(each.stem) in stated]:
                    return message("density.undetermined", density=density.text, factor=tied[0])
            if omitted := self._omitted_parameter(joint):
                return message("density.omitted-parameter", parameter=omitted[0].text, density=omitted[1].text)
            if related := _related(variables[joint.letter], self.bound):
                return message("density.related-variables", first=related[0].text, second=related[1].text)
            if listed := self._listed_states(joint):
                return message("density.listed-states", variable=listed.text)
        if shared := variables.get("p", set()) & variables.get(PROBABILITY_OF, set()):
            return message("density.two-letters", variable=min(shared).text)
        return self._through_outcomes()

    def _omitted_parameter(self, joint: Distribution) -> tuple[Variable, Density] | None:
        """Authors leave a hyperparameter out of the factors that do not depend on it."""
        heads = self.scope.joints.usages[joint.letter.rstrip("'")].heads
        conditions = sorted({variable for density in joint.densities for variable in density.conditions} - heads)
        for variable, density in product(conditions, joint.densities):
            is_greek = letter_in(variable.stem) in GREEK and not variable.indices
            if is_greek and variable not in density.conditions and variable not in joint.independence.variables:
                return variable, density
        return None

    def _off_the_range(self, strays: set[Variable], *, compares: bool) -> Message | None:
        """At such a value no given about all states holds, and a probability may exceed 1."""
        confined = {part.domain for given in self.evaluated[1:] for part in given.parts if part.op == Op.ALL}
        for variable in strays:
            if self.ranges.of(variable) in confined - {SAMPLE_SPACE} or (
                compares and self.ranges.is_discrete(variable)
            ):
                return message("density.off-the-range")
        return None

    def _listed_states(self, joint: Distribution) -> Variable | None:
        """In a sum of p(x_i) over i, the x_i may be all the states of one variable."""
        if any(given.has(Op.SUM) for given in self.evaluated[1:]):
            return None
        for total in (part for part in self.posed.claim.parts if part.op == Op.SUM):
            for density in densities_in(*_linear_factors(total.body)):
                for variable, value in density.heads.items() if density.letter == joint.letter else ():
                    if total.name in value.free and value != var(total.name):
                        return variable
        return None

    def _through_outcomes(self) -> Message | None:
        """A statement about single outcomes says nothing of a joint distribution that is modelled apart from them."""
        variables = {each.kind for joint in self.used for group in joint.groups for each in group}
        random = {kind for kind in variables if self.scope.is_random(kind)}
        by_value = {kind for kind in variables if self.ranges.domains[kind] == unstated_range(kind)}
        confined = {
            name for given in self.scope.givens if given.statement.op == Op.ALL for name in names(given.statement)
        }
        if any(self.scope.is_random(name) and {name, name.lower()} & by_value for name in confined):
            return message("density.tied-outcomes")
        for statement in self.evaluated if random else ():
            for part in (part for part in statement.parts if part.op in (Op.ALL, Op.INT)):
                if part.domain != SAMPLE_SPACE:
                    continue
                tied = {call.name for call in part.body.parts if call.op == Op.CALL and var(part.name) in call.args}
                if len({name for name in tied if self.scope.is_random(name)}) > 1:
                    return message("density.tied-outcomes")
        return None


def _linear_factors(node: Node) -> list[Node]:
    if node.op in (Op.MUL, Op.ADD, Op.DIV, Op.SUM):
        return [
            part
            for arg in (node.args if node.op in (Op.MUL, Op.ADD) else node.args[:1])
            for part in _linear_factors(arg)
        ]
    return [node] if is_density(node) else []


def _related(variables: set[Variable], bound: frozenset[str]) -> tuple[Variable, Variable] | None:
    """A numbered variable, and one that may hold it or be it."""
    for one in (variable for variable in sorted(variables) if "_" in variable.stem or variable.indices):
        is_running = any(index.free & bound for index in one.indices)
        for other in sorted(variables - {one}):
            is_whole = "_" not in other.stem and not other.indices
            holds_it = letter_in(other.stem) == letter_in(one.stem) or (
                other.stem in ("D", r"\mathcal{D}") and bool(one.indices)
            )
            if holds_it and (is_whole or is_running):
                return one, other
    return None
