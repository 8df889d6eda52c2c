"""Work a density out from the factors that the page states, by the sum and product rules."""

from collections.abc import Iterator

from kenzan.core.diagnostic import Fault
from kenzan.core.linear import gap
from kenzan.core.op import Op
from kenzan.core.tree import HALF, ONE, TRUE, ZERO, Node, apply, fresh, joined, names, num, rel, substitute, var
from kenzan.meaning.chance.independence import Independence, factorisation, stated_by
from kenzan.meaning.joints import HOLE, Density, Factor, Joints, Values, Variable, free_in, is_density
from kenzan.meaning.scope import Scope
from kenzan.syntax.tokens import Token

MOST_FACTORS = 8
MOST_STATES = 4
HIDDEN = "{%s}'"  # a variable that is summed out. The braces print as nothing, and no page can type them into a name


def is_hidden(name: str) -> bool:
    return name.startswith("{") and name.endswith("'")


def is_marginal(node: Node) -> bool:
    """A sum or an integral that the sum rule has brought in."""
    return node.op in (Op.SUM, Op.INT) and is_hidden(node.name)


def is_unseen(factor: Factor, variable: Variable) -> bool:
    """Data such as D, which the factor's formula speaks of only through other letters."""
    letter = variable.stem.removeprefix(r"\mathcal{")[:1]
    is_data = letter.isupper() or variable.stem.startswith(r"\boldsymbol") or f"{HOLE}:" in variable.stem
    return is_data and not factor.density.values[variable].free & factor.body.free


def _own_letter(variable: Variable) -> Node:
    letter = var(variable.stem.removesuffix("^{2}"))
    return letter if letter.name == variable.stem else letter**2


def evaluated(factor: Factor, values: Values) -> Node:
    arguments = {}
    unlisted = {variable: _own_letter(variable) for variable in values if _own_letter(variable).free & factor.body.free}
    for variable, parameter in (unlisted | factor.density.values).items():
        value = values[variable]
        if parameter.op == Op.POW:  # sigma^2
            is_square = value.op == Op.POW and value.args[1] == num(2) and value.body.op in (Op.VAR, Op.CALL)
            arguments[parameter.body.name] = value.body if is_square else value**HALF
        elif parameter.op == Op.VAR:
            arguments[parameter.name] = value
    return Node(Op.NAMED, (_looked_up(substitute(factor.body, arguments)),), factor.name)


def tabled(joints: Joints, density: Density, body: Node, earlier: Factor | None, place: Token) -> tuple[Density, Node]:
    """p(x = 1 | z = 0) := ... is one entry of a table, whose other entries stay undefined."""
    general = density.with_values(lambda variable, value: var(f"{{{variable.text}}}"))
    letters = {value.name: general.values[each] for each, value in density.values.items() if value.op == Op.VAR}
    fixed = {variable: value for variable, value in density.values.items() if value.op == Op.NUM}
    entries = [(fixed, substitute(body, letters))]
    (head, value), *others = density.heads.items()
    states = joints.range_of(head)
    if head.kind in joints.discrete and body.op == Op.NUM and not 0 <= body.value <= 1:
        raise Fault(place, "density.not-a-probability", density=density.text)
    if not others and value.op == Op.NUM and states == apply(Op.RANGE, ZERO, ONE):
        entries.append((fixed | {head: num(1 - value.value)}, ONE - entries[0][1]))
    if earlier and earlier.density != general:
        raise Fault(place, "density.stated-twice", density=density.text)
    branches = list(earlier.body.args if earlier else (general.node(), TRUE))
    for values, entry in entries:
        condition = apply(Op.AND, *(rel(general.values[each], "=", values[each]) for each in sorted(values)))
        if condition not in branches:
            branches[-2:-2] = [entry, condition]
        elif not _is_same_entry(branches[branches.index(condition) - 1], entry):
            raise Fault(place, "density.stated-twice", density=density.text)
    return general, apply(Op.CASES, *branches)


def _is_same_entry(implied: Node, stated: Node) -> bool:
    """Both states of a binary variable may be stated, as long as they agree."""
    return gap(implied, stated) == 0 or stated in (implied, ONE - (ONE - implied)) or implied == ONE - (ONE - stated)


def _looked_up(node: Node) -> Node:
    """The entry of a table, where the values say which."""
    if not node.has(Op.CASES):
        return node
    if node.op == Op.CASES and is_density(node.args[-2]):
        for entry, condition in zip(node.args[::2], node.args[1::2], strict=True):
            if not all(side.op == Op.NUM for part in condition.args for side in part.args):
                break
            if all(part.args[0] == part.args[1] for part in condition.args):
                return _looked_up(entry)
    return node.map(_looked_up)


def _total(joints: Joints, variable: Variable, name: str, body: Node) -> Node:
    """A sum over a table's few states is written out, so that its entries can be looked up."""
    total = joints.total(variable, name, body)
    ends = [end.value for end in total.domain.args if end.op == Op.NUM]
    is_table = any(part.op == Op.CASES and is_density(part.args[-2]) for part in body.parts)
    if not (is_table and total.op == Op.SUM and len(ends) == 2 and ends[1] - ends[0] < MOST_STATES):
        return total
    states = range(int(ends[0]), int(ends[1]) + 1)
    return joined(Op.ADD, (_looked_up(substitute(body, {name: num(state)})) for state in states))


def _instance(factor: Factor, variable: Variable) -> Factor | None:
    """The factor as that of the variable: p(x_n | z_n) is stated for every n."""
    for head in (head for head in factor.density.heads if head.stem == variable.stem):
        indices = {old.name: new for old, new in zip(head.indices, variable.indices, strict=True) if old.op == Op.VAR}
        if head.at(indices) == variable:
            sides = (factor.density.heads, factor.density.conditions)
            heads, conditions = ({old.at(indices): value for old, value in side.items()} for side in sides)
            density = Density(factor.density.letter, heads, conditions)
            return Factor(density, factor.name, substitute(factor.body, indices))
    return None


class Model:
    """The stated factors of one letter."""

    def __init__(self, scope: Scope, letter: str) -> None:
        self.scope, self.joints = scope, scope.joints
        self.letter = letter
        self.factors = [factor for factor in scope.joints.factors if factor.density.letter == letter]
        statements = (given.statement for given in scope.givens) if self.factors else ()
        found = [each for each in map(factorisation, statements) if each and each[0].letter == letter]
        self.independence = Independence(tuple(part for each in found for part in stated_by(*each)))

    def is_parameter(self, variable: Variable) -> bool:
        """It has no distribution, so a factor that does not name it does not depend on it."""
        usage = self.joints.usages[self.letter]
        letters = _own_letter(variable).free
        named = any(variable in each.density.conditions or letters & each.body.free for each in self.factors)
        return named and Variable(variable.stem) not in usage.heads

    def factors_of(self, variable: Variable) -> list[Factor]:
        return [found for factor in self.factors if (found := _instance(factor, variable))]

    def stated(self, density: Density) -> Factor | None:
        """The factor that is this very density."""
        for factor in self.factors_of(next(iter(density.heads))):
            own = factor.density
            fits = own.heads.keys() == density.heads.keys() and own.conditions.keys() <= density.conditions.keys()
            if fits and self._may_ignore(own, frozenset(density.conditions)):
                return factor
        return None

    def _may_ignore(self, density: Density, earlier: frozenset[Variable]) -> bool:
        conditions = frozenset(density.conditions)
        others = frozenset(variable for variable in earlier - conditions if not self.is_parameter(variable))
        random = frozenset(variable for variable in conditions if not self.is_parameter(variable))
        heads = frozenset(density.heads)
        return any(self.independence.holds(heads, others, given) for given in (conditions, random))

    def value(self, density: Density) -> Node:
        """In stated factors as far as they determine it, and else the density as it stands."""
        if factor := self.stated(density):
            return evaluated(factor, density.values)
        for chosen in self._choices(set(density.values), [], set()):
            if chosen and (ordered := self._chain(chosen, density)) and (found := self._ratio(ordered, density)):
                return found
        return density.node()

    def _choices(self, wanted: set[Variable], chosen: list[Factor], roots: set[Variable]) -> Iterator[list[Factor]]:
        """Ways to give a factor to each variable and to all that those are conditioned on."""
        covered = {head for factor in chosen for head in factor.density.heads}
        if not (rest := wanted - covered - roots):
            yield chosen
            return
        variable = max(rest)
        options = self.factors_of(variable)
        for factor in options if len(chosen) < MOST_FACTORS else ():
            if factor.density.heads.keys().isdisjoint(covered | roots):
                yield from self._choices(wanted | factor.density.values.keys(), [*chosen, factor], roots)
        if not options:
            yield from self._choices(wanted, chosen, roots | {variable})

    def _chain(self, chosen: list[Factor], density: Density) -> list[Factor] | None:
        """The factors in an order in which the product rule makes them the joint distribution."""
        earlier, ordered = frozenset(_roots(chosen, set(density.values))), list[Factor]()
        while len(ordered) < len(chosen):
            ready = [each for each in chosen if each not in ordered and each.density.conditions.keys() <= earlier]
            if (factor := next((each for each in ready if self._may_ignore(each.density, earlier)), None)) is None:
                return None
            ordered.append(factor)
            earlier |= factor.density.heads.keys()
        return ordered

    def _ratio(self, factors: list[Factor], density: Density) -> Node | None:
        top = self._marginal(factors, density.values, density.conditions)
        bottom = self._marginal(factors, density.conditions, density.conditions)
        if top is None or bottom is None:
            return None
        return top if bottom == num(1) else top / bottom

    def _marginal(self, factors: list[Factor], shown: Values, conditions: Values) -> Node | None:
        """The joint density of the shown variables, without the factors in the conditions alone, which cancel."""
        needed, used = set(shown), list[Factor]()
        for factor in reversed(factors):
            if not needed.isdisjoint(factor.density.heads):
                needed |= factor.density.values.keys()
                used.append(factor)
        hidden = needed - shown.keys()
        if any(is_unseen(factor, each) for factor in used for each in hidden & factor.density.values.keys()):
            return None
        in_factors = (names(each.body) - free_in(each.density.values.values()) for each in used)
        taken = set[str]().union(*in_factors, *map(names, shown.values()))
        values = dict(shown)
        for variable in sorted(hidden):
            if self.is_parameter(variable):
                values[variable] = next(f.density.values[variable] for f in used if variable in f.density.values)
            else:
                values[variable] = var(fresh(HIDDEN % variable.text.removesuffix("^{2}"), taken))
                taken.add(values[variable].name)
        hidden = {variable for variable in hidden if not self.is_parameter(variable)}
        roots = _roots(used, set(shown))
        prior = Density(
            self.letter,
            {each: values[each] for each in roots if each not in conditions and not self.is_parameter(each)},
            {each: values[each] for each in roots if each in conditions},
        )
        pieces = [(each.density, evaluated(each, values)) for each in used]
        pieces = [piece for piece in pieces if not piece[0].values.keys() <= conditions.keys()]
        if prior.heads:
            pieces.append((prior, prior.node()))
        return self._summed_out(pieces, hidden, values)

    def _summed_out(self, pieces: list[tuple[Density, Node]], hidden: set[Variable], values: Values) -> Node:
        body: list[Node] = []
        for density, piece in pieces:
            body.append(piece)
            for variable in sorted(hidden & density.heads.keys()):
                body = [_total(self.joints, variable, values[variable].name, joined(Op.MUL, body))]
        return joined(Op.MUL, body)


def _roots(factors: list[Factor], wanted: set[Variable]) -> set[Variable]:
    """The variables that no factor is stated for."""
    spoken = wanted.union(*(factor.density.conditions for factor in factors))
    return spoken.difference(*(factor.density.heads for factor in factors))
