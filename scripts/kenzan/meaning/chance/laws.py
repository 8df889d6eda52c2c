"""The givens that speak of distributions: laws, independence, factorisations and positivity."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node, joined, rel, var
from kenzan.core.verdict import Ground
from kenzan.meaning.chance.densities import is_in_the_text, lone_density, product_of_densities
from kenzan.meaning.chance.distributed import state_law, state_sample
from kenzan.meaning.chance.events import SUBSETS, probability, read_event, relation_of_events
from kenzan.meaning.chance.independence import factorisation, for_any_values, is_generic
from kenzan.meaning.chance.random_variables import random_variable
from kenzan.meaning.chance.writing import read_arguments
from kenzan.meaning.joints import Density, Usage, Values, Variable, densities_in
from kenzan.meaning.scope import Reader
from kenzan.syntax.tokens import Token, Tokens, spell, split


def is_about_chance(tokens: Tokens) -> bool:
    return any(token.text in (r"\sim", r"\perp", r"\cap", r"\cup", *SUBSETS) for token in tokens)


def read_chance(parser: Reader, tokens: Tokens) -> list[Node] | None:
    """What a given says, if it is a law, an independence, a factorisation or positivity."""
    scope, found = parser.scope, _read(parser, tokens)
    origin = scope.origin(Ground.GIVEN, tokens[0].offset, scope.typed(tokens))
    if origin and not (is_in_the_text(scope, tokens[0]) or parser.bound):
        scope.joints.general += [(statement, origin) for statement in found or () if densities_in(statement)]
    return found


def _read(parser: Reader, tokens: Tokens) -> list[Node] | None:
    if len(parts := split(tokens, r"\sim")) == 2:
        return _law(parser, parts[0], tokens[len(parts[0])], parts[1])
    if relation := relation_of_events(parser.scope, tokens):
        return [relation]
    if any(token.text == r"\perp" for token in tokens):
        if (statement := independence_claim(parser, tokens)) is None:
            raise Fault(tokens[0], "chance.independence-unread")
        return [for_any_values(statement)]
    if len(parts := split(tokens, ">")) == 2 and spell(parts[1]) == "0":
        densities = [lone_density(parser, piece) for piece in split(parts[0], ",")]
        found = [for_any_values(rel(each.node(), ">", 0)) for each in densities if each and is_generic(each)]
        return found if len(found) == len(densities) else None
    return _factorisation(parser, tokens)


def _law(parser: Reader, subjects: Tokens, sign: Token, law: Tokens) -> list[Node]:
    before, *after = split(subjects, r"\mid")
    arguments, conditions = read_arguments(before), read_arguments(after[0]) if after else ()
    if not (law and arguments and all(each.name and not each.is_assigned for each in (*arguments, *conditions))):
        raise Fault(sign, "chance.law-unread")
    is_sample = bool(sign.parts) and sign.inside[0].text == "iid"
    if any(argument.is_running for argument in arguments):
        if not is_sample or len(arguments) > 1 or conditions or len(arguments[0].indices) > 1:
            raise Fault(sign, "chance.say-iid", letter=arguments[0].root)
        return state_sample(parser, arguments[0], sign, law)
    parents = [spell(condition.value) for condition in conditions]
    found = [part for argument in arguments for part in state_law(parser, argument.value, parents, sign, law)]
    if is_sample and len(arguments) > 1:
        apart = [token.instead(r"\perp") if token.text == "," else token for token in before]
        found += map(for_any_values, filter(None, [independence_claim(parser, apart)]))
    return found


def _factorisation(parser: Reader, tokens: Tokens) -> list[Node] | None:
    """It is read as it stands, even where the page states some of the factors."""
    sides = [product_of_densities(parser, side) for side in split(tokens, "=")]
    if len(sides) != 2 or not (sides[0] and sides[1]):
        return None
    return [for_any_values(equation)] if factorisation(equation := rel(sides[0], "=", sides[1])) else None


def independence_claim(parser: Reader, tokens: Tokens) -> Node | None:
    """`a \\perp b | c` as p(a, b | c) = p(a | c) p(b | c)."""
    while len(tokens) == 1 and tokens[0].text == "( )":
        tokens = tokens[0].inside
    before, *after = split(tokens, r"\mid")
    sides = [_listed(side) for side in split(before, r"\perp") if side]
    given = _listed(after[0]) if after and spell(after[0]) not in (r"\emptyset", r"\varnothing") else ()
    if len(sides) < 2 or len(after) > 1:
        return None
    groups = _of_a_joint(parser, [*sides, given]) or _of_random_variables(parser, [*sides, given])
    if groups is None:
        return _of_events(parser, sides, given)
    letter, (*parts, conditions) = groups
    together = {variable: value for part in parts for variable, value in part.items()}
    if len(together | conditions) < sum(map(len, groups[1])):
        return None
    factors = [Density(letter, part, conditions).node() for part in parts]
    return rel(Density(letter, together, conditions).node(), "=", joined(Op.MUL, factors))


def _listed(tokens: Tokens) -> Tokens:
    return tokens[0].inside if len(tokens) == 1 and tokens[0].text in ("( )", r"\{ \}") else tokens


def _of_a_joint(parser: Reader, sides: list[Tokens]) -> tuple[str, list[Values]] | None:
    """The variables as those of the page's p, or else of its one other distribution that has them."""
    joints = parser.scope.joints
    arguments = [argument for side in sides for argument in read_arguments(side)]
    if not all(argument.name and not argument.is_assigned for argument in arguments):
        return None
    roots = {argument.root for argument in arguments}
    if not (joints.usages or any(map(parser.scope.knows, [*roots, "p"]))) and all(map(str.islower, roots)):
        joints.usages["p"] = Usage(merged=roots, shapes=[(tuple(map(Variable, roots)), ())], is_normalised=True)
    for letter in sorted(joints.usages, key=lambda letter: letter != "p"):
        known = joints.usages[letter].variables
        groups = [_values(parser, letter, side, known) for side in sides]
        count = sum(Variable(variable.stem) in known for group in groups for variable in group)
        if count > 1 or (count and letter == "p" and not all(map(parser.scope.is_random, roots))):
            return letter, groups
    return None


def _values(parser: Reader, letter: str, tokens: Tokens, known: set[Variable]) -> Values:
    if not tokens:
        return {}
    density = lone_density(parser, [tokens[0].instead(letter, "name"), tokens[0].instead("( )", "bracket", tokens)])
    found: Values = {}
    for variable, value in density.heads.items() if density else ():
        if not variable.indices and variable not in known and Variable(variable.stem.lower()) in known:
            variable = Variable(variable.stem.lower())  # X is the variable whose values are written x
        found[variable] = value if variable.indices else var(variable.text)
    return found


def _of_random_variables(parser: Reader, sides: list[Tokens]) -> tuple[str, list[Values]] | None:
    scope = parser.scope
    names = [[spell(piece) for piece in split(side, ",") if piece] for side in sides]
    if not all(scope.is_random(name) for group in names for name in group):
        return None
    pairs = [[random_variable(scope, name) for name in group] for group in names]
    letters = {letter for group in pairs for letter, _ in group}
    groups = [{variable: var(variable.text) for _, variable in group} for group in pairs]
    return (letters.pop(), groups) if len(letters) == 1 else None


def _of_events(parser: Reader, sides: list[Tokens], given: Tokens) -> Node | None:
    first, second, *others = (read_event(parser.scope, side) for side in sides)
    condition = read_event(parser.scope, given) if given else None
    if not (first and second) or others or bool(given) != bool(condition):
        return None
    both, one, other = (probability(event, condition, parser.where) for event in (first & second, first, second))
    return rel(both, "=", one * other)
