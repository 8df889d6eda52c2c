"""The givens that speak of distributions: `X \\sim N(0, 1)`, independent draws, and independence."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, SAMPLE_SPACE, Declaration
from kenzan.core.template import family
from kenzan.core.tree import INTEGERS, REALS, Node, bind, joined, rel, var, within
from kenzan.core.verdict import Ground
from kenzan.meaning.chance.densities import declared_range, lone_density, note_range, product_of_densities
from kenzan.meaning.chance.distributions import Law, is_standard, read_law
from kenzan.meaning.chance.events import SUBSETS, probability, read_event, relation_of_events
from kenzan.meaning.chance.factors import add_factor
from kenzan.meaning.chance.independence import factorisation, for_any_values, is_generic
from kenzan.meaning.chance.measures import normalised, read_measure, total_over
from kenzan.meaning.chance.random_variables import random_variable
from kenzan.meaning.chance.writing import Argument, read_arguments, read_call
from kenzan.meaning.joints import PROBABILITY_OF, Density, Usage, Values, Variable
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.shapes import Shapes
from kenzan.syntax.names import read_name
from kenzan.syntax.tokens import Token, Tokens, spell, split

__all__ = ["independence_claim", "is_about_chance", "normalised", "read_chance"]


def is_about_chance(tokens: Tokens) -> bool:
    return any(token.text in (r"\sim", r"\perp", r"\cap", r"\cup", *SUBSETS) for token in tokens)


def read_chance(parser: Reader, tokens: Tokens) -> list[Node] | None:
    """What a given says, if it is a law, an independence or a factorisation."""
    if len(parts := split(tokens, r"\sim")) == 2:
        sign = tokens[len(parts[0])]
        return _law(parser, parts[0], sign, parts[1])
    if relation := relation_of_events(parser.scope, tokens):
        return [relation]
    if any(token.text == r"\perp" for token in tokens):
        if (statement := independence_claim(parser, tokens)) is None:
            raise Fault(tokens[0], "chance.independence-unread")
        return [for_any_values(statement)]
    if len(parts := split(tokens, ">")) == 2 and spell(parts[1]) == "0":
        densities = [lone_density(parser, piece) if piece else None for piece in split(parts[0], ",")]
        found = [for_any_values(rel(density.node(), ">", 0)) for density in densities if density]
        is_general = all(density and all(is_generic(*pair) for pair in density.values.items()) for density in densities)
        return found if is_general else None
    return _factorisation(parser, tokens)


def _factorisation(parser: Reader, tokens: Tokens) -> list[Node] | None:
    """It is read as it stands, even where the page states some of the factors."""
    sides = [product_of_densities(parser, side) if side else None for side in split(tokens, "=")]
    if len(sides) != 2 or not (sides[0] and sides[1]):
        return None
    left, right = (joined(Op.MUL, [density.node() for density in side or ()]) for side in sides)
    return [for_any_values(equation)] if factorisation(equation := rel(left, "=", right)) else None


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
    if not all(argument.name and not argument.is_assigned for side in sides for argument in read_arguments(side)):
        return None
    roots = {argument.root for side in sides for argument in read_arguments(side)}
    if not (joints.usages or any(map(parser.scope.knows, [*roots, "p"]))) and all(map(str.islower, roots)):
        joints.usages["p"] = Usage(merged=roots, shapes=[(tuple(map(Variable, roots)), ())], is_normalised=True)
    found = []
    for letter in sorted(joints.usages, key=lambda letter: letter != "p"):
        usage = joints.usages[letter]
        known = {variable for shape in usage.shapes for side in shape for variable in side if variable}
        groups = [_values(parser, letter, side, known) for side in sides]
        count = sum(Variable(variable.stem) in known for group in groups for variable in group)
        if count > 1 or (count and letter == "p" and not _are_random(parser.scope, sides)):
            found.append((letter, groups))
    return next(iter(found), None)


def _are_random(scope: Scope, sides: list[Tokens]) -> bool:
    return all(scope.is_random(argument.root) for side in sides for argument in read_arguments(side))


def _values(parser: Reader, letter: str, tokens: Tokens, known: set[Variable]) -> Values:
    if not tokens:
        return {}
    head = replace(tokens[0], text=letter, kind="name", parts=())
    call = [head, Token("( )", head.offset, head.end, "bracket", (tuple(tokens),))]
    density = lone_density(parser, call) if read_call(call, 0) else None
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


def _law(parser: Reader, subjects: Tokens, sign: Token, law: Tokens) -> list[Node]:
    before, *after = split(subjects, r"\mid")
    arguments = read_arguments(before)
    conditions = read_arguments(after[0]) if after else ()
    if not (law and arguments and all(each.name and not each.is_assigned for each in (*arguments, *conditions))):
        raise Fault(sign, "chance.law-unread")
    is_sample = bool(sign.parts) and sign.inside[0].text == "iid"
    numbered = [each for each in arguments if each.last or any(not spell(index).isdigit() for index in each.indices)]
    if numbered:
        if not is_sample or len(arguments) > 1 or conditions or len(arguments[0].indices) > 1:
            raise Fault(sign, "chance.say-iid", letter=arguments[0].root)
        return _sample(parser, arguments[0], sign, law)
    found = [part for argument in arguments for part in _single(parser, argument, conditions, sign, law)]
    if is_sample and len(arguments) > 1:
        apart = [replace(token, text=r"\perp") if token.text == "," else token for token in before]
        found += filter(None, [independence_claim(parser, apart)])
    return found


def _sample(parser: Reader, subject: Argument, sign: Token, tokens: Tokens) -> list[Node]:
    """Independent draws from a named law, from a density q, or from a family such as q(theta)."""
    assert subject.name
    scope, letter = parser.scope, replace(subject.name.token, kind="name")
    text = family(letter.text) if subject.name.subscript else subject.name.text(superscript="(#)")
    scope.release(text)
    draw = Node(Op.CALL, (var("i"),), text)
    if len(tokens) == 2 and is_standard(parser, tokens):
        law = read_law(parser, tokens[0], split(tokens[1].inside, r"\mid", ";")[-1])
        point = var(letter.text + "'" * any(letter.text in each.free for each in law.parameters))
        if any(spell(index) in each.free for index in subject.indices for each in law.parameters):
            raise Fault(sign, "chance.not-identical")
        total = total_over(scope, point.name, law.formula(point), law.support)
        found = [*law.conditions, *(bind(Op.ALL, "i", part, REALS) for part in _inside(draw, law))]
        values = _kind(law.support)
    else:
        total = _sampled_density(parser, text, letter, tokens)
        found, values = normalised(scope, total), _kind(total.domain)
    if OUTCOME.name in total.free:
        raise Fault(sign, "chance.draws-with-variables")
    settled = Shapes(scope.declarations, sign.offset).settle(total)
    old = scope.declarations.get(text, Declaration(text))
    scope.declarations[text] = Declaration(text, old.values if values == REALS else values, (REALS,), settled)
    if origin := scope.origin(Ground.GIVEN, sign.offset, spell([*subject.value, sign, *tokens])):
        scope.properties[text] = origin
    return found


def _kind(support: Node) -> Node:
    return support if support.op in (Op.SET, Op.MATRICES) else INTEGERS if support.op == Op.RANGE else REALS


def _inside(value: Node, law: Law) -> list[Node]:
    return [] if law.shape else [part for part in within(value, law.support) if part.op == Op.REL]


def _sampled_density(parser: Reader, text: str, letter: Token, tokens: Tokens) -> Node:
    scope, name = parser.scope, read_name(tokens, 0)[0]
    if not scope.knows(name.text()):
        raise Fault(name.token, "chance.undefined-density", name=name.text())
    count = len(scope.givens)
    measure = read_measure(parser, tokens, [letter])
    del scope.givens[count:]  # the law's own line says so
    if measure is None:
        raise Fault(name.token, "chance.not-a-density", text=spell(tokens))
    (total,) = measure.totals
    bounded = declared_range(scope, text) if total.domain == REALS else None
    return total_over(scope, total.name, total.body, bounded) if bounded else total


def _single(parser: Reader, subject: Argument, given: tuple[Argument, ...], sign: Token, tokens: Tokens) -> list[Node]:
    """One variable's law is a stated factor, of the page's p if that has the variable."""
    scope, text = parser.scope, spell(subject.value)
    if scope.source and sign.offset >= scope.source.body:
        raise Fault(sign, "chance.law-in-a-row")
    laws = [*(factor.body for factor in scope.joints.factors), *(each.law for each in scope.declarations.values())]
    if not scope.is_random(text) and any(law and text in law.free for law in laws) and not _letter_of(scope, text):
        raise Fault(sign, "chance.law-out-of-order", letter=text)
    call = read_call(tokens, 0)
    own = call.letter if call else spell(tokens)
    if scope.joints.has(own):
        scope.joints.follows[text] = own
        scope.joints.usages[own].is_normalised = True
        return []
    parents = [spell(argument.value) for argument in given]
    is_named = len(tokens) == 2 and is_standard(parser, tokens)
    random = [name for name in scope.declarations if scope.is_random(name) and name != text]
    inner = parser.within(tokens, *parents, *random)
    law = read_law(inner, tokens[0], split(tokens[1].inside, r"\mid", ";")[-1], var(text)) if is_named else None
    measure = None if law else read_measure(inner, tokens, subject.value)
    if law is None and measure is None:
        raise Fault(tokens[0], "chance.undefined-density", name=spell(tokens))
    body = law.at(var(text)) if law else measure.density if measure else var(text)
    support = law.support if law else measure.totals[0].domain if measure else REALS
    parents = sorted({*parents, *(name for name in random if name in body.free)})
    letter, variable = _declared(scope, text, support)
    conditions = {random_variable(scope, name)[1]: var(name) for name in parents}
    scope.joints.ranges[variable.kind] = support
    scope.joints.follows[variable.stem] = letter
    scope.joints.usages[letter].shapes.append(((variable,), tuple(conditions)))
    add_factor(scope, Density(letter, {variable: var(text)}, conditions), body, sign)
    for parent in conditions:
        note_range(scope, parent)
    if law is None:
        return normalised(scope, measure.totals[0]) if measure and not parents else []
    value = Node(Op.CALL, (OUTCOME,), text)
    bounds = _inside(value, law) if scope.is_random(text) and not law.support.free & set(parents) else []
    known = [part for part in law.conditions if not part.free & set(parents)]
    return [*known, *(bind(Op.ALL, OUTCOME.name, part, SAMPLE_SPACE) for part in bounds)]


def _letter_of(scope: Scope, name: str) -> str | None:
    for letter in filter(scope.joints.has, ("p", PROBABILITY_OF)):
        is_written = any(Variable(name) in side for shape in scope.joints.usages[letter].shapes for side in shape)
        if is_written and name.islower() and not scope.is_random(name):
            return letter
    return None


def _declared(scope: Scope, name: str, support: Node) -> tuple[str, Variable]:
    """A letter that the page's densities are of stays a plain variable. Any other becomes a random one."""
    if letter := _letter_of(scope, name):
        scope.joints.usages[letter].heads.add(Variable(name))
        scope.joints.usages[letter].is_normalised = True
        return letter, Variable(name)
    scope.release(name)
    old = scope.declarations.get(name, Declaration(name))
    values = _kind(support)
    scope.declarations[name] = Declaration(name, old.values if values == REALS else values, (SAMPLE_SPACE,))
    return random_variable(scope, name)
