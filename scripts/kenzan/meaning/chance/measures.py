"""A distribution that is named in a formula, as under an expectation's sign or in a divergence."""

import re
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import REALS, Node, apply, bind, rel, substitute, var
from kenzan.meaning.chance.densities import declared_range, density_ahead, is_local, note_range, read_density
from kenzan.meaning.chance.distributions import is_standard, read_law
from kenzan.meaning.chance.expansion import Model, is_hidden, is_marginal
from kenzan.meaning.chance.simplex import simplex_mean
from kenzan.meaning.chance.table import guard
from kenzan.meaning.chance.writing import read_call
from kenzan.meaning.joints import SELECTOR, Density, Variable, totalled
from kenzan.meaning.letters.ranges import natural_domain
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.syntax.names import read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, pieces, spell, split

ANY_POINT = "x_{*}"  # the variable of a density that is written without one
DENSITY_NAME = re.compile(r"[pq]([_^]\{[^#]*\})?")
UNNORMALISED = r"\tilde"


@dataclass(frozen=True)
class Measure:
    density: Node
    totals: tuple[Node, ...]  # for each variable, an empty sum or integral over its range
    offset: int

    @property
    def letters(self) -> list[str]:
        return [total.name for total in self.totals]

    def at(self, letter: str) -> "Measure":
        """The same distribution of one variable, under another letter."""
        (total,) = self.totals
        density = substitute(self.density, {total.name: var(letter)})
        return Measure(density, (bind(total.op, letter, density, total.domain),), self.offset)

    def mean(self, body: Node) -> Node:
        """Under a formula of the page's own it has a value only if that formula totals 1."""
        if len(self.totals) == 1 and (found := simplex_mean(self.density, body, self.offset)):
            return found
        mean = self._total(self.density * body)
        return mean if self._is_normalised(self.density) else guard(rel(self._total(self.density), "=", 1)) * mean

    def _total(self, body: Node) -> Node:
        for total in reversed(self.totals):
            body = bind(total.op, total.name, body, total.domain)
        return body

    def _is_normalised(self, density: Node) -> bool:
        """By its make: a named or an undefined density, or one that the rules put together from such."""
        if density.op == Op.NAMED and len(density.args) > 1:
            point = density.args[1]
            return point.op == Op.VAR and (point.name in self.letters or is_hidden(point.name))
        if density.op == Op.NAMED:
            return density.body.op in (Op.NAMED, Op.CALL) and self._is_normalised(density.body)
        if density.op == Op.MUL:
            return all(map(self._is_normalised, density.args))
        if density.op == Op.DIV:
            return is_marginal(density.args[1])
        if is_marginal(density):
            return self._is_normalised(density.body)
        return density.op == Op.CALL and not density.name.startswith(UNNORMALISED)


def total_over(scope: Scope, letter: str, density: Node, domain: Node | None = None) -> Node:
    domain = domain or natural_domain(scope, letter, density)
    if domain is None and scope.is_integer(letter):
        domain = declared_range(scope, letter)
    if domain is None:
        domain = apply(Op.MATRICES, *scope.shape(letter)) if scope.shape(letter) else REALS
    is_summed = domain.op == Op.SET and letter.rstrip("'") in scope.joints.summed
    return totalled(letter, density, domain, is_discrete=is_summed)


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
    end = read_name(tokens, 0)[1]
    if not subjects and end + 1 < len(tokens):
        return _independently(read_measure(parser, tokens[: end + 1]), read_measure(parser, tokens[end + 1 :]))
    if end == len(tokens) and not subjects:
        subjects = _usual_variables(parser, tokens)
    written = _with_point(parser, tokens, end, subjects)
    call = density_ahead(parser.within(written)) if written else None
    if call is None or call.end != len(written):
        return _of_function(parser, written, subjects) if written and written[-1].text == "( )" else None
    if not all(whole_name(argument.value) and not argument.last for argument in call.heads):
        return None
    density = read_density(parser.within(written, *(spell(argument.value) for argument in call.heads)), call)
    return _of_density(parser, density)


def _of_function(parser: Reader, call: Tokens, subjects: Tokens) -> Measure | None:
    """To use an undefined function as a distribution is to say that it is one. A tilde says that it is not."""
    scope, name = parser.scope, read_name(call, 0)[0].text()
    points = split(split(call[-1].inside, r"\mid", ";")[0], ",")[: len(split(subjects, ",")) if subjects else None]
    letters = [each.text() for each in map(whole_name, points) if each]
    if len(letters) < len(points) or not (scope.arity(name) or is_local(parser, name)):
        return None
    value = parser.read(call, *letters)
    measure = Measure(value, tuple(total_over(scope, letter, value) for letter in letters), parser.where)
    if value == Node(Op.CALL, (var(letters[0]),), name) and not name.startswith(UNNORMALISED):
        text = rf"{letters[0]} \sim {name}"
        scope.givens += [Given(statement, text) for statement in normalised(scope, measure.totals[0])]
    return measure


def _independently(first: Measure | None, second: Measure | None) -> Measure | None:
    """A product such as q(w) q(z), or p(x | z) p(z)."""
    if not (first and second) or set(first.letters) & set(second.letters):
        return None
    return Measure(first.density * second.density, (*second.totals, *first.totals), first.offset)


def _of_density(parser: Reader, density: Density) -> Measure:
    joints = parser.scope.joints
    joints.usages[density.letter].is_normalised = True
    for variable in density.values:
        note_range(parser.scope, variable)
    value = density.node() if density.letter in parser.bound else Model(parser.scope, density.letter).value(density)
    totals = tuple(joints.total(each, at.name, value) for each, at in sorted(density.heads.items()))
    return Measure(value, totals, parser.where)


def _standard(parser: Reader, tokens: Tokens, subjects: Tokens) -> Measure:
    *point, parameters = split(tokens[1].inside, r"\mid", ";")
    name = whole_name(point[0] if point else subjects)
    letter = name.text() if name else ANY_POINT
    law = read_law(parser, tokens[0], parameters, var(letter))
    density = law.at(var(letter))
    return Measure(density, (total_over(parser.scope, letter, density, law.support),), parser.where)


def _with_point(parser: Reader, tokens: Tokens, end: int, subjects: Tokens) -> Tokens:
    """The call of a density that is written without its first arguments: `q`, `q(theta)`, `q(\\cdot | theta)`."""
    if not subjects or end + 1 < len(tokens):
        return tokens if end + 1 == len(tokens) else ()
    if end == len(tokens):
        return [*tokens, tokens[-1].instead("( )", "bracket", subjects)]
    if tokens[-1].text != "( )":
        return ()
    inside = tokens[-1].inside
    if spell(inside[:1]) == r"\cdot":
        inside = (*subjects, *inside[1:])
    elif len(pieces(tokens[-1])) < (parser.scope.arity(read_name(tokens, 0)[0].text()) or 0):
        inside = (*subjects, tokens[-1].instead(","), *inside)
    return [*tokens[:-1], tokens[-1].instead("( )", "bracket", inside)]


def _usual_variables(parser: Reader, tokens: Tokens) -> Tokens:
    """The arguments that a bare q stands with everywhere else."""
    probe, joints = read_call([*tokens, tokens[0].instead("( )", "bracket", tokens[:1])], 0), parser.scope.joints
    for letter in (probe.family, probe.letter) if probe else ():
        if joints.has(letter):
            written = {spell(each): each for each in joints.usages[letter].written}
            return next(iter(written.values())) if len(written) == 1 else ()
    name, subscript = spell(tokens), read_name(tokens, 0)[0].subscript
    own = read_call([*tokens, tokens[0].instead("( )", "bracket", subscript)], 0)
    if own and joints.has(own.letter):
        return () if own.name.subscript else subscript
    if name in parser.scope.definitions and len(letters := parser.scope.definitions[name].parameters) == 1:
        return [replace(tokens[0], text=letters[0])]
    return [replace(tokens[0], text=ANY_POINT)] if parser.scope.arity(name) == 1 else ()


def defined_measure(parser: Reader, letter: str, place: Token) -> Measure | None:
    """The density of a letter that the page defines as one function, as in `q(\\tau) := ...`."""
    defined = parser.scope.definitions
    found = [name for name in defined if DENSITY_NAME.fullmatch(name) and defined[name].parameters[:1] == (letter,)]
    if len(found) > 1:
        raise Fault(place, "chance.which-distribution", variable=letter, first=found[0], second=found[1])
    if not found:
        return None
    density = Node(Op.NAMED, (defined[found[0]].body,), found[0])
    return Measure(density, (total_over(parser.scope, letter, density),), parser.where)


def letter_for(scope: Scope, variables: list[Variable], place: Token, usual: str = "") -> str | None:
    """The one distribution that the page gives these variables."""
    stems = {Variable(variable.stem) for variable in variables}
    letters = [letter for letter, usage in scope.joints.usages.items() if stems <= usage.heads]
    chosen = {scope.joints.follows[each.stem] for each in variables if each.stem in scope.joints.follows}
    letters = [letter for letter in letters if letter in (chosen or {usual})] or letters
    if len(letters) > 1:
        raise Fault(place, "chance.which-distribution", variable=variables[0].text, first=letters[0], second=letters[1])
    return next(iter(letters), None)


def of_variables(parser: Reader, density: Density) -> Measure:
    """Their distribution, given also the conditions that the page never writes these variables without."""
    usage = parser.scope.joints.usages[density.letter]
    stems = {Variable(variable.stem) for variable in density.heads}
    sets = [set(shape[1]) for shape in usage.shapes if stems & set(shape[0])]
    always = set.intersection(*sets) - usage.heads if sets else set()
    parameters = {}
    for variable in sorted(each for each in always if each and each not in density.conditions):
        letter = variable.stem.removesuffix("^{2}")
        value = parser.read([Token(letter, parser.where, parser.where, "name")])
        parameters[variable] = value if letter == variable.stem else value**2
    if usage.pickers and Variable(SELECTOR) not in density.conditions:
        if len(usage.pickers) > 1:
            raise Fault(parser.where, "chance.no-law", letter=min(density.heads).text)
        parameters[Variable(SELECTOR)] = parser.read(usage.pickers[0])
    return _of_density(parser, replace(density, conditions=density.conditions | parameters))
