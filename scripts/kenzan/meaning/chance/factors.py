"""A density in a formula, and the factors of a model that the page states with `:=`."""

from collections.abc import Sequence

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.template import SLOT
from kenzan.core.tree import INTEGERS, REALS, TRUE, Node, apply, bind, joined, rel, var, within
from kenzan.core.verdict import Ground
from kenzan.meaning.chance.densities import (
    declared_range,
    density_ahead,
    is_in_the_text,
    lone_density,
    note_range,
    product_of_densities,
    read_density,
)
from kenzan.meaning.chance.expansion import Model, is_unseen, tabled
from kenzan.meaning.chance.independence import factorisation, for_any_values
from kenzan.meaning.chance.moments import is_known_moment
from kenzan.meaning.chance.writing import Argument
from kenzan.meaning.joints import HOLE, Density, Factor, Variable, densities_in, support_of
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Definition, Given, Reader, Scope
from kenzan.meaning.statements import read_statement
from kenzan.syntax.tokens import Token, Tokens, spell


def joint_density(parser: Reader) -> Node | None:
    call = density_ahead(parser)
    if call is None:
        return None
    density = read_density(parser, call)
    parser.at = call.end
    if density.letter in parser.bound:  # the parameter of a functional
        return density.node()
    model = Model(parser.scope, density.letter)
    for variable, value in density.values.items():
        factors = [factor for factor in model.factors if variable in factor.density.values]
        is_moved = value != var(variable.text) or variable.text in parser.bound - parser.scope.joints.stating
        if is_moved and not variable.indices and any(is_unseen(factor, variable) for factor in factors):
            raise Fault(call.name.token, "density.unseen-data", variable=variable.text)
    return model.value(_as_stated(model, density))


def _as_stated(model: Model, density: Density) -> Density:
    """Beside a stated p(x | w), p(x_n | m) is its value at x_n and at a defined m that has no distribution."""
    (variable, value), *others = density.heads.items()
    if others or model.stated(density):
        return density
    heads, plain = density.heads, Variable(variable.stem.partition("_")[0])
    if len(variable.indices) == 1 and not model.factors_of(variable) and plain not in density.conditions:
        variable, heads = plain, {plain: value}
    for factor in model.factors_of(variable):
        missing = [each for each in factor.density.conditions if each not in density.conditions]
        extra = [each for each in density.conditions if each not in factor.density.conditions]
        places = dict(zip(extra, missing, strict=True)) if len(extra) == len(missing) == 1 else {}
        places = {old: new for old, new in places.items() if _is_mere_value(model, old)}
        renamed = Density(density.letter, heads, {places.get(old, old): at for old, at in density.conditions.items()})
        if model.stated(renamed):
            return renamed
    return density


def _is_mere_value(model: Model, variable: Variable) -> bool:
    is_head = Variable(variable.stem) in model.joints.usages[model.letter].heads
    is_defined = variable.stem.replace(HOLE, SLOT) in model.scope.definitions
    return is_defined and not is_head and not model.is_parameter(variable)


def state_factor(
    parser: Reader, head: Tokens, body: Tokens, conditions: Sequence[Tokens] = ()
) -> tuple[Node, list[str]] | None:
    """Take in `p(x | z) := ...` or `\\ln p(x | z) := ...`. Returns its value and its parameters, as `define` does."""
    is_logarithm = spell(head[:1]) == r"\log"
    if is_known_moment(parser, head[is_logarithm:]):
        return _state_moment(parser, head, body, conditions), []
    inner = parser.within(head[is_logarithm:])
    call = density_ahead(inner)
    if call is None or call.end != len(inner.tokens):
        return None
    scope, letters = parser.scope, [name for each in call.arguments if not each.last and (name := _parameter(each))]
    density = read_density(inner.within(inner.tokens, *letters), call)
    scope.joints.stating = frozenset(letters)
    product = None if is_logarithm else product_of_densities(parser.within(body, *letters), body)
    equation = rel(density.node(), "=", product or 1)
    value = parser.read(body, *letters)
    guard = joined(Op.AND, (read_statement(parser.within(each, *letters), each) for each in conditions))
    if _follows(scope, density):
        raise Fault(head[0], "density.determined", density=density.text)
    if factorisation(equation) and guard == TRUE:
        _assume(scope, for_any_values(equation), head, body)
    elif _speaks_of(value, density) or not all(_is_statable(*pair, letters) for pair in density.values.items()):
        if guard != TRUE:
            raise Fault(conditions[0][0], "density.equation-with-condition")
        statement = rel(apply(Op.LOG, density.node()) if is_logarithm else density.node(), "=", value)
        _assume(scope, _for_its_letters(scope, density, statement), head, body)
    else:
        value = value if guard == TRUE else apply(Op.CASES, value, guard)
        add_factor(scope, density, apply(Op.EXP, value) if is_logarithm else value, head[0])
    return Node(Op.NAMED, (value,), density.text), letters


def _state_moment(parser: Reader, head: Tokens, body: Tokens, conditions: Sequence[Tokens]) -> Node:
    """Among the givens, `E[X] := m` is one more of them. In the prose it would pass unchecked."""
    if conditions or is_in_the_text(parser.scope, head[0]):
        raise Fault(head[0], "chance.known-moment", text=spell(head))
    value = parser.read(body)
    _assume(parser.scope, rel(parser.read(head), "=", value), head, body)
    return value


def _parameter(argument: Argument) -> str:
    """The letter that an argument of a stated factor binds; none for a fixed value."""
    if argument.name is None:
        return ""
    tokens = argument.name.subscript if argument.is_class else argument.value
    if argument.is_class or argument.is_assigned:
        return tokens[0].text if len(tokens) == 1 and tokens[0].kind == "name" else ""
    return argument.name.text()


def _for_its_letters(scope: Scope, density: Density, statement: Node) -> Node:
    for variable, letter in density.values.items():
        if letter.op == Op.VAR and not scope.knows(letter.name):
            statement = bind(Op.ALL, letter.name, statement, scope.joints.range_of(variable))
    return statement


def _follows(scope: Scope, density: Density) -> bool:
    model = Model(scope, density.letter)
    if all(factor.name in scope.imported for factor in model.factors) or model.stated(density):
        return False
    return all(each.letter != density.letter for each in densities_in(model.value(density)))


def is_determined(parser: Reader, head: Tokens) -> bool:
    """Whether the page leaves a density or a moment no freedom, so that `:=` after it can only be a claim."""
    head = head[1:] if spell(head[:1]) == r"\log" else head
    if is_known_moment(parser, head):
        return True
    density = lone_density(parser, head)
    return density is not None and _follows(parser.scope, density)


def _is_statable(variable: Variable, value: Node, letters: list[str]) -> bool:
    """A parameter, its square, a number, or a run."""
    is_parameter = (value.body if value.op == Op.POW else value).name in letters
    return is_parameter or value.op == Op.NUM or len(variable.indices) > 1


def _speaks_of(value: Node, density: Density) -> bool:
    """Whether the right side is made of the very distribution that the left side would state."""
    own = [each for each in densities_in(value) if each.letter == density.letter]
    return any(not each.heads.keys().isdisjoint(density.heads) for each in own)


def _assume(scope: Scope, statement: Node, head: Tokens, body: Tokens) -> None:
    text = f"{spell(head)} = {spell(body)}"
    settled = Shapes(scope.declarations, head[0].offset).settle(statement)
    scope.givens.append(Given(settled, text, scope.origin(Ground.GIVEN, head[0].offset, text)))


def add_factor(scope: Scope, density: Density, body: Node, place: Token) -> None:
    joints, name = scope.joints, density.text
    earlier = next((factor for factor in joints.factors if factor.name == name and name not in scope.imported), None)
    for variable, value in density.values.items():
        _note_support(scope, variable, value, body, place, is_head=variable in density.heads)
    if any(value.op == Op.NUM for value in density.values.values()):
        density, body = tabled(joints, density, body, earlier, place)
    elif earlier:
        raise Fault(place, "density.stated-twice", density=name)
    scope.release(name)
    joints.factors = [*(factor for factor in joints.factors if factor.name != name), Factor(density, name, body)]
    parameters = [value.body if value.op == Op.POW else value for value in density.values.values()]
    origin = scope.origin(Ground.DEFINITION, place.offset, name)
    scope.introduce(name, name, origin)
    scope.definitions[name] = Definition(tuple(each.name for each in parameters), body, origin=origin)


def _confine(scope: Scope, variable: Variable, support: Node, place: Token) -> None:
    """A variable that needs no declaration lies in the support of its density."""
    name, text = variable.stem, rf"{variable.stem} \in {latex(support)}"
    if variable.indices or "^" in name or scope.knows(name) or support == REALS or support.op == Op.MATRICES:
        return
    scope.declared.add(name)
    if support.op == Op.RANGE:
        scope.declarations[name] = Declaration(name, INTEGERS)
    origin = scope.origin(Ground.GIVEN, place.offset, text)
    scope.givens += [Given(part, text, origin) for part in within(var(name), support)]


def _note_support(scope: Scope, variable: Variable, value: Node, body: Node, place: Token, *, is_head: bool) -> None:
    """A variable in a formula is a number or a vector, and no longer a point of just any set."""
    joints, kind = scope.joints, variable.kind
    if is_head and (support := support_of(value, body.parts)):
        joints.ranges[kind] = support
        joints.fixed.add(kind)
        _confine(scope, variable, support, place)
        return
    if value.op != Op.VAR or value.name not in body.free:
        return
    note_range(scope, variable)
    if kind not in joints.ranges and (states := declared_range(scope, value.name)) and states.op == Op.RANGE:
        joints.ranges[kind] = states  # of the k in p(z = k)
    if kind in joints.ranges:
        return
    if shape := scope.shape(value.name):
        joints.guessed[kind] = apply(Op.MATRICES, *shape)
    elif kind not in joints.discrete:
        joints.guessed[kind] = REALS
    elif is_head:
        raise Fault(place, "density.no-range", variable=variable.text)
