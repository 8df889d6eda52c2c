"""The law of a random variable, `X \\sim N(0, 1)`, and that of independent draws."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, SAMPLE_SPACE, Declaration
from kenzan.core.template import family
from kenzan.core.tree import INTEGERS, REALS, Node, bind, var, within
from kenzan.core.verdict import Ground
from kenzan.meaning.chance.densities import declared_range, is_in_the_text
from kenzan.meaning.chance.distributions import Law, is_standard, read_law
from kenzan.meaning.chance.factors import add_factor
from kenzan.meaning.chance.measures import normalised, read_measure, total_over
from kenzan.meaning.chance.random_variables import random_variable
from kenzan.meaning.chance.writing import Argument, read_call
from kenzan.meaning.joints import PROBABILITY_OF, Density, Variable
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import read_name
from kenzan.syntax.tokens import Token, Tokens, spell, split


def state_sample(parser: Reader, subject: Argument, sign: Token, tokens: Tokens) -> list[Node]:
    """Independent draws from a named law, from a density q, or from a family such as q(theta)."""
    assert subject.name
    scope, letter = parser.scope, replace(subject.name.token, kind="name")
    text = family(letter.text) if subject.name.subscript else subject.name.text(superscript="(#)")
    scope.release(text)
    draw = Node(Op.CALL, (var("i"),), text)
    if law := _named_law(parser, tokens):
        point = var(letter.text + "'" * any(letter.text in each.free for each in law.parameters))
        total = total_over(scope, point.name, law.formula(point), law.support)
        found = [*law.conditions, *(bind(Op.ALL, "i", part, REALS) for part in _inside(draw, law))]
        support = law.support
    else:
        total = _sampled_density(parser, text, letter, tokens)
        found, support = normalised(scope, total), total.domain
    if any(spell(index) in total.free for index in subject.indices):
        raise Fault(sign, "chance.not-identical")
    if OUTCOME.name in total.free:
        raise Fault(sign, "chance.draws-with-variables")
    settled = Shapes(scope.declarations, sign.offset).settle(total)
    scope.declarations[text] = Declaration(text, _kind(scope, text, support), (REALS,), settled)
    if origin := scope.origin(Ground.GIVEN, sign.offset, spell([*subject.value, sign, *tokens])):
        scope.properties[text] = origin
    return found


def _kind(scope: Scope, name: str, support: Node) -> Node:
    """An interval says no more than what the name may have been declared as."""
    if support.op == Op.INTERVAL:
        return scope.declarations.get(name, Declaration(name)).values
    return INTEGERS if support.op == Op.RANGE else support


def _inside(value: Node, law: Law) -> list[Node]:
    return [] if law.shape else [part for part in within(value, law.support) if part.op == Op.REL]


def _sampled_density(parser: Reader, text: str, letter: Token, tokens: Tokens) -> Node:
    scope, name = parser.scope, read_name(tokens, 0)[0]
    if not scope.knows(name.text()):
        raise Fault(name.token, "chance.undefined-density", name=name.text())
    count = len(scope.givens)
    measure = read_measure(parser, tokens, [letter])
    del scope.givens[count:]  # the law's own line says so
    if measure is None or len(measure.totals) > 1:
        raise Fault(name.token, "chance.not-a-density", text=spell(tokens))
    (total,) = measure.totals
    bounded = declared_range(scope, text) if total.domain == REALS else None
    return total_over(scope, total.name, total.body, bounded) if bounded else total


def state_law(parser: Reader, subject: Tokens, parents: list[str], sign: Token, tokens: Tokens) -> list[Node]:
    """One variable's law is a stated factor, of the page's p if that has the variable."""
    scope, name, call = parser.scope, spell(subject), read_call(tokens, 0)
    _refuse_late(scope, name, sign)
    if scope.joints.has(own := call.letter if call else spell(tokens)):
        scope.joints.follows[name] = own
        scope.joints.usages[own].is_normalised = True
        return []
    random = [each for each in scope.declarations if scope.is_random(each) and each != name]
    inner = parser.within(tokens, *parents, *random)
    if (measure := read_measure(inner, tokens, subject)) is None or len(measure.totals) > 1:
        raise Fault(tokens[0], "chance.undefined-density", name=spell(tokens))
    (total,) = measure.at(name).totals
    body = total.body
    law = _named_law(inner, tokens, var(name))
    parents = sorted({*parents, *(each for each in random if each in body.free)})
    _add_law(scope, name, parents, body, law.support if law else total.domain, sign)
    if law is None:
        return [] if parents else normalised(scope, total)
    bounds = _inside(Node(Op.CALL, (OUTCOME,), name), law) if scope.is_random(name) else []
    found = [*law.conditions, *(bind(Op.ALL, OUTCOME.name, part, SAMPLE_SPACE) for part in bounds)]
    return [part for part in found if part.free.isdisjoint(parents)]


def _named_law(parser: Reader, tokens: Tokens, point: Node | None = None) -> Law | None:
    if len(tokens) != 2 or not is_standard(parser, tokens):
        return None
    return read_law(parser, tokens[0], split(tokens[1].inside, r"\mid", ";")[-1], point)


def _refuse_late(scope: Scope, name: str, sign: Token) -> None:
    """What was read before took the letter for a constant."""
    if is_in_the_text(scope, sign):
        raise Fault(sign, "chance.law-in-a-row")
    laws = [*(factor.body for factor in scope.joints.factors), *(each.law for each in scope.declarations.values())]
    if any(law and name in law.free for law in laws) and not (scope.is_random(name) or _letter_of(scope, name)):
        raise Fault(sign, "chance.law-out-of-order", letter=name)


def _add_law(scope: Scope, name: str, parents: list[str], body: Node, support: Node, sign: Token) -> None:
    letter, variable = _declared(scope, name, support)
    conditions = {random_variable(scope, parent)[1]: var(parent) for parent in parents}
    scope.joints.ranges[variable.kind] = support
    scope.joints.fixed.add(variable.kind)
    scope.joints.follows[variable.stem] = letter
    scope.joints.usages[letter].shapes.append(((variable,), tuple(conditions)))
    add_factor(scope, Density(letter, {variable: var(name)}, conditions), body, sign)


def _letter_of(scope: Scope, name: str) -> str | None:
    for letter in filter(scope.joints.has, ("p", PROBABILITY_OF)):
        if Variable(name) in scope.joints.usages[letter].variables and name.islower() and not scope.is_random(name):
            return letter
    return None


def _declared(scope: Scope, name: str, support: Node) -> tuple[str, Variable]:
    """A letter that the page's densities are of stays a plain variable. Any other becomes a random one."""
    if letter := _letter_of(scope, name):
        scope.joints.usages[letter].heads.add(Variable(name))
        scope.joints.usages[letter].is_normalised = True
        return letter, Variable(name)
    scope.release(name)
    scope.declarations[name] = Declaration(name, _kind(scope, name, support), (SAMPLE_SPACE,))
    return random_variable(scope, name)
