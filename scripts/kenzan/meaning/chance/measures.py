"""A distribution that is named in a formula, as under an expectation's sign or in a divergence."""

import re
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import REALS, Node, apply, bind, num, rel, var
from kenzan.meaning.chance.densities import bracketed, density_ahead, is_local, note_range, read_density
from kenzan.meaning.chance.distributions import is_standard, read_law, word_of
from kenzan.meaning.chance.expansion import worked_out
from kenzan.meaning.chance.writing import read_arguments, read_call
from kenzan.meaning.joints import SELECTOR, Density, Variable
from kenzan.meaning.ranges import natural_domain
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.syntax.names import read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split

BRACKETS = ("( )", "[ ]", r"\{ \}")
IN_BITS = apply(Op.LOG, num(2))
ANY_POINT = "x_{*}"  # the variable of a density that is written without one


@dataclass(frozen=True)
class Measure:
    density: Node
    totals: tuple[Node, ...]  # for each variable, an empty sum or integral over its range

    @property
    def letters(self) -> list[str]:
        return [total.name for total in self.totals]

    def mean(self, body: Node) -> Node:
        body = self.density * body
        for total in reversed(self.totals):
            body = bind(total.op, total.name, body, total.domain)
        return body


def total_over(scope: Scope, letter: str, density: Node, domain: Node | None = None) -> Node:
    domain = domain or natural_domain(scope, letter, density)
    if domain is None:
        domain = apply(Op.MATRICES, *scope.shape(letter)) if scope.shape(letter) else REALS
    if domain.op == Op.INTERVAL:
        domain = Node(Op.INTERVAL, domain.args, "()")
    is_sum = domain.op == Op.RANGE or (domain.op == Op.SET and letter.rstrip("'") in scope.joints.summed)
    return bind(Op.SUM if is_sum else Op.INT, letter, density, domain)


def normalised(scope: Scope, law: Node) -> list[Node]:
    """That the body of a sum or an integral is a density, as far as the givens do not say so yet."""
    if law.body.op == Op.CALL:
        scope.declarations.setdefault(law.body.name, Declaration(law.body.name, domain=(law.domain,)))
    found = [bind(Op.ALL, law.name, rel(law.body, r"\ge", 0), law.domain), rel(law, "=", 1)]
    return [statement for statement in found if all(given.statement != statement for given in scope.givens)]


def read_measure(parser: Reader, tokens: Tokens, subjects: Tokens = ()) -> Measure | None:
    """`q(z | x)`, `N(x | 0, 1)`; with the variables at hand, also `q` and `N(0, 1)`. None if it names no density."""
    if not tokens or tokens[0].kind not in ("name", "text"):
        return None
    if len(tokens) == 2 and is_standard(parser, tokens):
        return _standard(parser, tokens, subjects)
    scope, (name, end) = parser.scope, read_name(tokens, 0)
    if not subjects and end + 1 < len(tokens):
        return _independently(read_measure(parser, tokens[: end + 1]), read_measure(parser, tokens[end + 1 :]))
    if end == len(tokens) and not subjects:
        subjects = _usual_variables(parser, tokens)
    call = _with_point(parser, tokens, end, subjects)
    if call and (found := density_ahead(parser.within(call))) and found.end == len(call):
        letters = [spell(argument.value) for argument in found.heads]
        if not all(whole_name(argument.value) and not argument.last for argument in found.heads):
            return None
        density = read_density(parser.within(call, *letters), found)
        scope.joints.usages[density.letter].is_normalised = True
        return of_density(parser, density)
    is_function = scope.arity(name.text()) or is_local(parser, name.text())
    if not (call and is_function and call[-1].text == "( )"):
        return None
    points = split(split(call[-1].inside, r"\mid", ";")[0], ",")
    names = [whole_name(piece) for piece in (split(subjects, ",") if subjects else points)]
    letters = [each.text() for each in names if each]
    if len(letters) < len(names):
        return None
    value = parser.read(call, *letters)
    measure = Measure(value, tuple(total_over(scope, letter, value) for letter in letters))
    if scope.joints.has(name.text()):
        scope.joints.usages[name.text()].is_normalised = True
    elif (
        value.op == Op.CALL
        and value.args == (var(letters[0]),)
        and scope.knows(value.name)
        and "tilde" not in value.name
    ):
        text = rf"{letters[0]} \sim {name.text()}"
        scope.givens += [Given(statement, text) for statement in normalised(scope, measure.totals[0])]
    return measure


def _independently(first: Measure | None, second: Measure | None) -> Measure | None:
    """A product such as q(w) q(z), or p(x | z) p(z)."""
    if not (first and second) or set(first.letters) & set(second.letters):
        return None
    return Measure(first.density * second.density, (*second.totals, *first.totals))


def of_density(parser: Reader, density: Density) -> Measure:
    joints = parser.scope.joints
    value = density.node() if density.letter in parser.bound else worked_out(parser.scope, density)
    return Measure(value, tuple(joints.total(each, at.name, value) for each, at in sorted(density.heads.items())))


def _standard(parser: Reader, tokens: Tokens, subjects: Tokens) -> Measure:
    *point, parameters = split(tokens[1].inside, r"\mid", ";")
    name = whole_name(point[0] if point else subjects)
    letter = name.text() if name else ANY_POINT
    law = read_law(parser, tokens[0], parameters, var(letter))
    density = law.at(var(letter))
    return Measure(density, (total_over(parser.scope, letter, density, law.support),))


def _with_point(parser: Reader, tokens: Tokens, end: int, subjects: Tokens) -> Tokens:
    """The call of a density that is written without its first arguments: `q`, `q(theta)`, `q(\\cdot | theta)`."""
    if not subjects or end + 1 < len(tokens):
        return tokens if end + 1 == len(tokens) else ()
    if end == len(tokens):
        return [*tokens, bracketed(tokens[-1], subjects)]
    if tokens[-1].text != "( )":
        return ()
    inside = tokens[-1].inside
    if spell(inside[:1]) == r"\cdot":
        inside = (*subjects, *inside[1:])
    elif len(split(inside, ",", ";", r"\mid")) < (parser.scope.arity(read_name(tokens, 0)[0].text()) or 0):
        inside = (*subjects, replace(tokens[-1], text=",", kind="sign", parts=()), *inside)
    return [*tokens[:-1], bracketed(tokens[-1], inside)]


def _usual_variables(parser: Reader, tokens: Tokens) -> Tokens:
    """The arguments that a bare q stands with everywhere else."""
    probe = read_call([*tokens, bracketed(tokens[0], tokens[:1])], 0)
    joints = parser.scope.joints
    for letter in (probe.family, probe.letter) if probe else ():
        if joints.has(letter):
            written = {spell(each): each for each in joints.usages[letter].written}
            return next(iter(written.values())) if len(written) == 1 else ()
    name, subscript = spell(tokens), read_name(tokens, 0)[0].subscript
    if subscript and (own := read_call([*tokens, bracketed(tokens[0], subscript)], 0)) and joints.has(own.letter):
        return () if own.name.subscript else subscript
    if name in parser.scope.definitions and len(letters := parser.scope.definitions[name].parameters) == 1:
        return [replace(tokens[0], text=letters[0])]
    return [replace(tokens[0], text=ANY_POINT)] if parser.scope.arity(name) == 1 else ()


def divergence(parser: Reader) -> Node | None:
    """KL(q || p), also written D_KL."""
    token, scripted = parser.token, parser.peek(1).text == "_" and bool(parser.peek(1).parts)
    words = [word_of(token), "".join(word_of(part) for part in parser.peek(1).inside) if scripted else ""]
    bracket = parser.peek(1 + scripted)
    if words not in (["KL", ""], ["D", "KL"]) or bracket.text not in BRACKETS:
        return None
    pieces = [piece for piece in split(bracket.inside, r"\mid") if piece]
    own = read_name(parser.tokens, parser.at)[0].text()
    if parser.scope.knows(own) or own in parser.scope.joints.defined or len(pieces) != 2:
        return None
    parser.at += 2 + scripted
    first = read_measure(parser, pieces[0])
    if first is None:
        raise Fault(token, "chance.not-a-density", text=spell(pieces[0]))
    subjects = [part for name in first.letters for part in (_sign(token, ","), replace(token, text=name, kind="name"))]
    second = read_measure(parser, pieces[1]) if whole_name(pieces[1]) is None else None
    if second is None or set(second.letters) != set(first.letters):
        is_open = whole_name(pieces[1]) or (second and second.letters == [ANY_POINT])
        second = read_measure(parser, pieces[1], subjects[1:]) if is_open and _is_plain(parser, pieces[1]) else None
    other = second.density if second else _product(parser, pieces[1], first)
    return first.mean(apply(Op.LOG, first.density / other))


def _sign(place: Token, text: str) -> Token:
    return Token(text, place.offset, place.end)


def _is_plain(parser: Reader, tokens: Tokens) -> bool:
    """A bare p beside q(z) may be the prior or the posterior, unless the page writes it in one way only."""
    return not parser.scope.joints.has(spell(tokens)) or bool(_usual_variables(parser, tokens))


def _product(parser: Reader, tokens: Tokens, first: Measure) -> Node:
    value = None if whole_name(tokens) else parser.read(tokens, *first.letters)
    if value is None or not value.free >= set(first.letters):
        raise Fault(tokens[0], "chance.not-a-density", text=spell(tokens))
    return value


def defined_measure(parser: Reader, letter: str, place: Token) -> Measure | None:
    """The density of a letter that the page defines as one function, as in `q(\\tau) := ...`."""
    found = [
        (name, meaning)
        for name, meaning in parser.scope.definitions.items()
        if re.fullmatch(r"[pq]([_^]\{[^#]*\})?", name) and meaning.parameters[:1] == (letter,)
    ]
    if len(found) > 1:
        raise Fault(place, "chance.which-distribution", variable=letter, first=found[0][0], second=found[1][0])
    if not found:
        return None
    density = Node(Op.NAMED, (found[0][1].body,), found[0][0])
    return Measure(density, (total_over(parser.scope, letter, density),))


def letter_for(scope: Scope, variables: list[Variable], place: Token, usual: str = "") -> str | None:
    """The one distribution that the page gives these variables."""
    stems = {Variable(variable.stem) for variable in variables}
    letters = [letter for letter, usage in scope.joints.usages.items() if stems <= usage.heads]
    chosen = {scope.joints.follows[each.stem] for each in variables if each.stem in scope.joints.follows}
    letters = [letter for letter in letters if letter in (chosen or {usual})] or letters
    if len(letters) > 1:
        raise Fault(place, "chance.which-distribution", variable=variables[0].text, first=letters[0], second=letters[1])
    return next(iter(letters), None)


def with_parameters(parser: Reader, density: Density) -> Density:
    """Add the conditions that the page never writes these variables without."""
    usage = parser.scope.joints.usages[density.letter]
    stems = {Variable(variable.stem) for variable in density.heads}
    sets = [set(shape[1]) for shape in usage.shapes if stems & set(shape[0])]
    always = set.intersection(*sets) - usage.heads if sets else set()
    parameters = {}
    for variable in sorted(each for each in always if each and each not in density.conditions):
        letter = variable.stem.removesuffix("^{2}")
        value = parser.read([Token(letter, parser.where, parser.where, "name")])
        parameters[variable] = value if letter == variable.stem else value**2
        note_range(parser.scope, variable)
    if usage.is_selected and Variable(SELECTOR) not in density.conditions:
        if len(usage.pickers) > 1:
            raise Fault(parser.where, "chance.no-law", letter=min(density.heads).text)
        parameters[Variable(SELECTOR)] = parser.read(usage.pickers[0])
    return replace(density, conditions=density.conditions | parameters)


def information(parser: Reader) -> Node | None:
    """The entropy H[y | x] and the mutual information I[x, y] of the variables of a joint distribution."""
    token, bracket, scope = parser.token, parser.peek(1), parser.scope
    word = word_of(token)
    if word not in ("H", "I") or bracket.text not in ("( )", "[ ]") or scope.knows(token.text):
        return None
    heads, *rest = split([_sign(part, ",") if part.text == ";" else part for part in bracket.inside], r"\mid")
    sides = [read_arguments(side) for side in (heads, [part for piece in rest for part in piece])]
    if not heads or not all(each.is_plain and not each.is_assigned for side in sides for each in side):
        return None
    known = {variable.stem for usage in scope.joints.usages.values() for variable in usage.heads}
    groups = [[Variable(each.root if each.root in known else each.root.lower()) for each in side] for side in sides]
    own = [meaning.body for name, meaning in scope.definitions.items() if name.startswith(token.text + "[")]
    is_own = spell([token, bracket]) in scope.definitions or any(IN_BITS in body.parts for body in own)
    letter = None if is_own else letter_for(scope, [*groups[0], *groups[1]], token, usual="p")
    if letter is None or token.text in scope.joints.defined or (word == "I" and len(groups[0]) != 2):
        return None
    parser.at += 2
    scope.joints.usages[letter].is_normalised = True

    def density(variables: list[Variable], conditions: list[Variable]) -> Density:
        for variable in variables:
            note_range(scope, variable)
        values = [{each: var(each.text) for each in side} for side in (variables, conditions)]
        return with_parameters(parser, Density(letter, *values))

    whole, inside = of_density(parser, density([*groups[0], *groups[1]], [])), worked_out(scope, density(*groups))
    if word == "H":
        return -whole.mean(apply(Op.LOG, inside))
    first, second = (worked_out(scope, density([variable], groups[1])) for variable in groups[0])
    return whole.mean(apply(Op.LOG, inside / (first * second)))
