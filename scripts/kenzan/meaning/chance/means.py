"""What a sign of expectation averages over: its subscript, its conditions, and the letters under it."""

from collections.abc import Callable, Sequence

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME
from kenzan.core.template import family, shown, slots
from kenzan.core.tree import ONE, TRUE, ZERO, Node, apply, conjuncts, joined
from kenzan.meaning.chance.measures import Measure, defined_measure, read_measure
from kenzan.meaning.chance.parts import letter_in
from kenzan.meaning.chance.random_variables import Averaging, Mean, is_joint_variable, is_plain
from kenzan.meaning.chance.writing import Argument, read_arguments
from kenzan.meaning.joints import PROBABILITY_OF, Usage, Variable, densities_in, free_in, is_outside_densities
from kenzan.meaning.letters.dependence import is_bold
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import read_statement
from kenzan.meaning.trees import parts_of
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import names_in, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split

Pieces = Sequence[Tokens]
Read = Callable[[Reader, Tokens], Node]


def read_mean(
    parser: Reader, token: Token, subscript: Tokens, conditions: Tokens, pieces: Pieces, read: Read
) -> tuple[Mean, list[Node]]:
    """How the sign averages, and its arguments as they are read under it."""
    if subscript:
        measure = _measure(parser, token, subscript)
    else:
        measure = None if conditions else _unnamed_measure(parser, token, pieces)
    if measure and conditions:
        raise Fault(token, "chance.measure-with-condition")
    if measure:
        measure = _at_its_variable(parser, token, subscript, measure, pieces)
        inner = parser.within((), *measure.letters)
        args = [read(inner, _with_arguments(parser, piece, measure)) for piece in pieces]
        _refuse_others(parser, token, subscript, measure, apply(Op.ROW, *args))
        return measure.mean, args
    subjects, *more = split(subscript, r"\mid")
    given, events = _conditions(parser, token, [piece for side in (conditions, *more) for piece in split(side, ",")])
    args = [read(parser, piece) for piece in pieces]
    averaging = Averaging(parser, token, _subjects(parser, token, subjects, apply(Op.ROW, *args)), tuple(given))
    _refuse_unknown(averaging, apply(Op.ROW, *args, *events))
    if not events:
        return averaging.of, args
    weight = indicator(parser.scope, joined(Op.AND, events))
    return lambda body: averaging.of(body * weight) / averaging.of(weight), args


def _names(*pieces: Tokens) -> set[str]:
    return {name.text() for piece in pieces for name in names_in(piece)}


def _measure(parser: Reader, token: Token, subscript: Tokens) -> Measure | None:
    """The distribution that a subscript names: `x \\sim q`, `q(z)`, `q`, or the x of the draws x_i."""
    scope = parser.scope
    subjects, *law = split(subscript, r"\sim")
    if law:
        measure, written = read_measure(parser, law[0], subjects), [spell(each) for each in split(subjects, ",")]
        if measure and sorted(measure.letters) == sorted(written):
            return measure
        if measure and len(measure.letters) == 1 and whole_name(subjects) and written[0] not in measure.density.free:
            return measure.at(written[0])
        raise Fault(token, "chance.not-a-density", text=spell(law[0]))
    letter = spell(subscript)
    if scope.is_random(letter):
        return None
    if drawn := scope.law(family(letter)):
        return Measure(drawn.body, (drawn,), token.offset).at(letter)
    return read_measure(parser, subscript) or defined_measure(parser, letter, token)


def _unnamed_measure(parser: Reader, token: Token, pieces: Pieces) -> Measure | None:
    """E[x] beside `p(x) := ...`, where nothing else in it is random."""
    scope, written = parser.scope, sorted(_names(*pieces))
    if _has_random_variables(scope):
        return None
    found = [measure for letter in written if (measure := defined_measure(parser, letter, token))]
    jointly = [letter for letter in written if is_joint_variable(scope, letter)]
    if found and (jointly or len(found) > 1):
        raise Fault(token, "chance.no-law", letter=found[0].letters[0])
    return next(iter(found), None)


def _at_its_variable(parser: Reader, token: Token, subscript: Tokens, measure: Measure, pieces: Pieces) -> Measure:
    """The subscript of E_q[f(z)] does not name the variable: it is the one letter that nothing else explains."""
    scope, named, written = parser.scope, _names(subscript), _names(*pieces)
    is_written = measure.letters[0] in written or is_bold(measure.letters[0])
    if len(measure.letters) > 1 or is_written or measure.letters[0] in named or densities_in(measure.density):
        return measure
    letters = sorted(name for name in written - parser.bound - named if _is_unexplained(scope, name))
    is_function = all(len(piece) == 1 and scope.arity(piece[0].text) == 1 for piece in pieces)
    if is_function or not (letters or any(map(scope.is_random, written))):
        return measure
    if len(letters) != 1:
        raise Fault(token, "chance.which-variable", density=spell(subscript))
    return measure.at(letters[0])


def _is_unexplained(scope: Scope, name: str) -> bool:
    is_word = name.startswith((r"\mathrm", r"\mathbb", r"\mathcal")) or name in ("e", r"\pi", "d")
    return not (is_word or scope.knows(name) or scope.is_index(name) or name in scope.usage.applied - scope.numbers)


def _with_arguments(parser: Reader, piece: Tokens, measure: Measure) -> Tokens:
    """E[f] is E[f(x)]."""
    name = spell(piece)
    if len(piece) != 1 or len(measure.letters) != 1 or parser.scope.arity(name) != 1 or parser.scope.is_random(name):
        return piece
    return [*piece, piece[0].instead("( )", "bracket", [piece[0].instead(measure.letters[0], "name")])]


def _refuse_others(parser: Reader, token: Token, subscript: Tokens, measure: Measure, body: Node) -> None:
    """Letters that a reader may take to be averaged too: X under the density of x, or any where none is named."""
    scope, letters = parser.scope, set(measure.letters)
    for name in sorted(part.name for part in parts_of(body, Op.VAR, Op.CALL)):
        if name.isupper() and name.lower() in letters and (scope.is_random(name) or not scope.knows(name)):
            raise Fault(token, "chance.other-letter", letter=name, variable=name.lower())
    others = sorted(name for name in body.free - letters - parser.bound if is_outside_densities(name, body))
    if others and letters.isdisjoint(body.free | _names(subscript)):
        raise Fault(token, "chance.which-variable", density=spell(subscript))
    sizes = free_in(parts_of(body, Op.RANGE))
    for name in () if subscript else others:
        if not scope.knows(name) and name not in sizes and _looks_random(name, letters, is_listed=False):
            raise Fault(token, "chance.random-or-constant", letter=name)


def _is_whole_sample(parser: Reader, run: Argument, body: Node) -> bool:
    """The subscript X^n names every draw in a formula whose draws are all in sums or products up to n."""
    draws = [part for part in parts_of(body, Op.CALL) if part.name == family(run.root)]
    totals = [part for part in parts_of(body, Op.SUM, Op.PROD) if set(draws) & set(part.parts)]
    if not (run.last and parser.scope.law(family(run.root))):
        return False
    is_covered = all(total.domain.args[1:] == (parser.read(run.last.subscript),) for total in totals)
    return is_covered and all(draw.body.op == Op.VAR and draw.body.name not in body.free for draw in draws)


def _subjects(parser: Reader, token: Token, tokens: Tokens, body: Node) -> tuple[str, ...]:
    """The variables that a subscript lists. One that has no distribution yet gets an undefined one."""
    scope, arguments = parser.scope, read_arguments(tokens)
    if len(arguments) == 1 and _is_whole_sample(parser, arguments[0], body):
        return ()
    found = tuple(spell(argument.value) for argument in arguments)
    has_others = OUTCOME.name in body.free or any(entry.law for entry in scope.declarations.values())
    for name in (name for name in found if not (scope.is_random(name) or is_plain(scope, name))):
        if name not in body.free or has_others or scope.joints.has(name):
            raise Fault(token, "chance.no-law", letter=name)
        scope.joints.usages.setdefault(PROBABILITY_OF, Usage(is_normalised=True)).heads.add(Variable(name))
    return found


def _conditions(parser: Reader, token: Token, pieces: list[list[Token]]) -> tuple[list[tuple[str, Node]], list[Node]]:
    """What stands after the bar: variables with their values, and events."""
    scope, given, events = parser.scope, [], []
    for piece in filter(None, pieces):
        (argument,) = read_arguments(piece)
        name = argument.name.text() if argument.name and not argument.last else ""
        if name and name not in scope.definitions and not is_drawn(scope, argument.root):
            given.append((name, parser.read(argument.value)))
        elif any(map(is_relation, piece)):
            events.append(read_statement(parser, piece))
        else:
            raise Fault(token, "chance.condition-unread", text=spell(piece))
    return given, events


def is_drawn(scope: Scope, letter: str) -> bool:
    return bool(scope.law(family(letter))) or scope.is_random(family(letter))


def _refuse_unknown(averaging: Averaging, body: Node) -> None:
    """A letter that the author takes for random must never pass as a constant."""
    scope, named = averaging.parser.scope, {*averaging.over, *dict(averaging.given)}
    calls = {part.name for part in parts_of(body, Op.CALL)}
    declared = {name for name in calls if scope.is_random(name) or scope.law(name)}
    random = declared | {name for name in body.free if is_plain(scope, name)}
    fixed = free_in([*parts_of(body, Op.RANGE), *(value for _, value in averaging.given)])
    explained = {*random, *named, *averaging.parser.bound, OUTCOME.name, *fixed}
    unknown = [name for name in sorted(body.free.union(filter(slots, calls)) - explained) if not scope.knows(name)]
    if random:
        parameters = {each for usage in scope.joints.usages.values() for shape in usage.shapes for each in shape[1]}
        unknown = [name for name in unknown if Variable(name) not in parameters]
        unknown = [name for name in unknown if _looks_random(name, random | named, is_listed=bool(averaging.over))]
    unknown += [name for name in sorted(named) if declared and not scope.is_random(name)]
    if unknown or not (scope.joints.usages or _has_random_variables(scope)):
        raise Fault(averaging.token, "chance.random-or-constant", letter=shown(unknown[0]) if unknown else "X")


def _has_random_variables(scope: Scope) -> bool:
    return any(entry.law or scope.is_random(name) for name, entry in scope.declarations.items())


def _looks_random(name: str, random: set[str], *, is_listed: bool) -> bool:
    """A capital; and beside a random x, also y, z and other forms of x."""
    small = {letter_in(each) for each in random if letter_in(each) in each}
    if name.removeprefix(r"\boldsymbol{")[:1].isupper() or letter_in(name) in small:
        return True
    return not is_listed and bool(small & set("xyz")) and letter_in(name) in "xyz"


def indicator(scope: Scope, statement: Node) -> Node:
    """Where variables are integrated one by one, each statement is a factor of its own."""
    parts = conjuncts(statement) if scope.joints.is_jointly_read else [statement]
    groups: dict[frozenset[str], list[Node]] = {}
    for part in parts:
        groups.setdefault(frozenset(call.name for call in parts_of(part, Op.CALL)), []).append(part)
    return joined(Op.MUL, [apply(Op.CASES, ONE, joined(Op.AND, group), ZERO, TRUE) for group in groups.values()])
