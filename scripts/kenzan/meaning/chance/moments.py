"""Expectation, variance, covariance, and the probability of a statement."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME
from kenzan.core.template import family
from kenzan.core.tree import ONE, TRUE, ZERO, Node, apply, conjuncts, joined, renamed, substitute, var
from kenzan.meaning.chance.densities import bracketed, density_ahead
from kenzan.meaning.chance.distributions import shape_of, word_of
from kenzan.meaning.chance.events import probability, read_event
from kenzan.meaning.chance.measures import BRACKETS, Measure, defined_measure, read_measure
from kenzan.meaning.chance.parts import letter_in
from kenzan.meaning.chance.random_variables import Averaging, Mean, is_joint_variable, plain_variable
from kenzan.meaning.chance.tails import as_interval
from kenzan.meaning.chance.writing import PROBABILITIES, read_arguments
from kenzan.meaning.joints import PROBABILITY_OF, Usage, Variable, densities_in
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import read_statement
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import names_in, whole_name
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

# How many arguments each takes. The covariance of one vector is its variance.
MOMENTS = {"E": (1,), "V": (1,), "Var": (1,), "var": (1,), "Cov": (1, 2), "cov": (1, 2), "Corr": (2,)}
INDICATORS = (r"\mathbb{1}", r"\boldsymbol{1}", r"\mathbb{I}")


def _bracket_ahead(parser: Reader) -> Token | None:
    """The operator's bracket, unless the page gives the operator or this very phrase its own meaning."""
    scope, text = parser.scope, parser.token.text
    count = 2 if parser.peek(1).text == "_" else 1
    bracket = parser.peek(count)
    phrase = spell([parser.peek(ahead) for ahead in range(count + 1)])
    is_taken = text != PROBABILITY_OF and (scope.knows(text) or text in parser.bound)
    return bracket if bracket.text in BRACKETS and not is_taken and phrase not in scope.definitions else None


def _is_operator(parser: Reader, bracket: Token) -> bool:
    """A bare E or V may be a number or an error function: E(w) is no mean, but E(X) of a random X is."""
    token, scope = parser.token, parser.scope
    if token.text not in ("E", "V") or token.kind == "text":
        return not token.text.startswith(r"\mathcal")
    if token.text in scope.numbers or token.text in scope.joints.defined:
        return False
    if bracket.text == "[ ]":
        return True
    letters = {part.text for tokens in descend(bracket.inside) for part in tokens if part.kind == "name"}
    return any(scope.is_random(name) or scope.is_random(family(name)) or scope.law(family(name)) for name in letters)


def moment(parser: Reader) -> Node | None:
    token, word = parser.token, word_of(parser.token)
    bracket = _bracket_ahead(parser) if word in MOMENTS else None
    if not bracket or not _is_operator(parser, bracket):
        return None
    parser.take()
    subscript = parser.scripts()[0]
    before, *after = split(parser.take().inside, r"\mid")
    pieces = split(before, ",")
    if len(pieces) not in MOMENTS[word] or len(after) > 1:
        raise Fault(token, "chance.moment-arguments", text=token.text + spell([bracket]))
    mean, args = _mean(parser, token, subscript, after[0] if after else (), pieces)
    if word == "E":
        return mean(args[0])

    def covariance(x: Node, y: Node) -> Node:
        left, right = x - mean(x), y - mean(y)
        if shape_of(parser.scope, x) or shape_of(parser.scope, y):
            return mean(left * (apply(Op.TRANSPOSE, right) if shape_of(parser.scope, y) else right))
        return mean(left**2 if x == y else left * right)

    value = covariance(args[0], args[-1])
    return (
        value / (covariance(args[0], args[0]) * covariance(args[1], args[1])) ** (ONE / 2) if word == "Corr" else value
    )


def angles(parser: Reader) -> Node | None:
    """The physicists' mean. With a comma it is an inner product."""
    token = parser.token
    if len(split(token.inside, ",", r"\mid")) > 1:
        return None
    parser.take()
    mean, args = _mean(parser, token, parser.take().inside if parser.token.text == "_" else (), (), [token.inside])
    return mean(args[0])


def _mean(
    parser: Reader,
    token: Token,
    subscript: Tokens,
    conditions: Tokens,
    pieces: Sequence[Tokens],
    read: Callable[[Reader, Tokens], Node] = Reader.read,
) -> tuple[Mean, list[Node]]:
    """What the sign averages over, and its arguments as they are read under it."""
    if (
        measure := _measure(parser, token, subscript)
        if subscript or conditions
        else _unnamed_measure(parser, token, pieces)
    ):
        if conditions:
            raise Fault(token, "chance.measure-with-condition")
        measure = _at_its_variable(parser, token, subscript, measure, pieces)
        args = [
            read(parser.within(piece, *measure.letters), _with_arguments(parser, piece, measure)) for piece in pieces
        ]
        for name in sorted({part.name for arg in args for part in arg.parts if part.op in (Op.VAR, Op.CALL)}):
            if _is_capital_of(parser.scope, name, measure):
                raise Fault(token, "chance.other-letter", letter=name, variable=measure.letters[0])
        return measure.mean, args
    subjects, *more = split(subscript, r"\mid")
    given, events = _conditions(parser, token, [*split(conditions, ","), *(split(more[0], ",") if more else ())])
    args = [read(parser.within(piece), piece) for piece in pieces]
    over = _subjects(parser, token, subjects, joined(Op.ADD, args))
    _refuse_unknown(parser, token, apply(Op.ROW, *args, *events), over, dict(given))
    averaging = Averaging(parser, token, over, tuple(given))
    if not events:
        return averaging.of, args
    weight = _indicator(parser.scope, joined(Op.AND, events))
    return lambda body: averaging.of(body * weight) / averaging.of(weight), args


def _is_capital_of(scope: Scope, name: str, measure: Measure) -> bool:
    """Under the density of x, a reader takes X to be averaged too."""
    return name.lower() in measure.letters and name.isupper() and (scope.is_random(name) or not scope.knows(name))


def _at_its_variable(
    parser: Reader, token: Token, subscript: Tokens, measure: Measure, pieces: Sequence[Tokens]
) -> Measure:
    """The subscript of E_q[f(z)] does not name the variable: it is the one letter that nothing else explains."""
    scope = parser.scope
    written = {name.text() for piece in pieces for name in names_in(piece)}
    named = {name.text() for name in names_in(subscript)}
    if len(measure.letters) > 1 or measure.letters[0] in written | named or densities_in(measure.density):
        return measure
    letters = sorted(name for name in written - parser.bound - named if _is_unexplained(scope, name))
    is_function = all(len(piece) == 1 and scope.arity(piece[0].text) == 1 for piece in pieces)
    if is_function or not (letters or any(map(scope.is_random, written))):
        return measure
    if len(letters) != 1:
        raise Fault(token, "chance.which-variable", density=spell(subscript))
    (total,) = measure.totals
    density = substitute(measure.density, {total.name: var(letters[0])})
    return Measure(density, (Node(total.op, total.args, letters[0]),))


def _is_unexplained(scope: Scope, name: str) -> bool:
    is_word = name.startswith((r"\mathrm", r"\mathbb", r"\mathcal")) or name in ("e", r"\pi", "d")
    return not (is_word or scope.knows(name) or scope.is_index(name) or name in scope.usage.applied - scope.numbers)


def _with_arguments(parser: Reader, piece: Tokens, measure: Measure) -> Tokens:
    """E[f] is E[f(x)]."""
    if len(piece) == 1 and len(measure.letters) == 1 and parser.scope.arity(piece[0].text) == 1:
        is_random = parser.scope.is_random(piece[0].text)
        return piece if is_random else [*piece, bracketed(piece[0], [replace(piece[0], text=measure.letters[0])])]
    return piece


def _measure(parser: Reader, token: Token, subscript: Tokens) -> Measure | None:
    """The distribution that a subscript names: `x \\sim q`, `q(z)`, `q`, or the x of the draws x_i."""
    scope = parser.scope
    subjects, *law = split(subscript, r"\sim")
    if law:
        if measure := read_measure(parser, law[0], subjects):
            return measure
        raise Fault(token, "chance.not-a-density", text=spell(law[0]))
    letter = spell(subscript)
    if not subscript or scope.is_random(letter):
        return None
    if drawn := scope.law(family(letter)):
        own = renamed(drawn, [])
        density = substitute(own.body, {own.name: var(letter)})
        return Measure(density, (Node(own.op, own.args, letter),))
    return read_measure(parser, subscript) or defined_measure(parser, letter, token)


def _unnamed_measure(parser: Reader, token: Token, pieces: Sequence[Tokens]) -> Measure | None:
    """E[x] beside `p(x) := ...`, where nothing else in it is random."""
    scope, written = parser.scope, sorted({name.text() for piece in pieces for name in names_in(piece)})
    if any(entry.law or scope.is_random(name) for name, entry in scope.declarations.items()):
        return None
    found = [measure for letter in written if (measure := defined_measure(parser, letter, token))]
    jointly = [letter for letter in written if is_joint_variable(scope, letter)]
    if found and (jointly or len(found) > 1):
        raise Fault(token, "chance.no-law", letter=found[0].letters[0])
    return next(iter(found), None)


def _subjects(parser: Reader, token: Token, tokens: Tokens, body: Node) -> tuple[str, ...]:
    """The variables that a subscript lists. One that has no distribution yet gets an undefined one."""
    scope, arguments = parser.scope, read_arguments(tokens)
    if len(arguments) == 1 and arguments[0].last and scope.law(family(arguments[0].root)):
        return ()  # the whole sample
    found = tuple(spell(argument.value) for argument in arguments)
    for name, argument in zip(found, arguments, strict=True):
        if scope.is_random(name) or is_joint_variable(scope, plain_variable(scope, name).stem):
            continue
        has_samples = any(entry.law for entry in scope.declarations.values())
        if (
            not whole_name(argument.value)
            or name not in body.free
            or OUTCOME.name in body.free
            or has_samples
            or scope.joints.has(name)
        ):
            raise Fault(token, "chance.no-law", letter=name)
        usage = scope.joints.usages.setdefault(PROBABILITY_OF, Usage(is_normalised=True))
        usage.heads.add(Variable(name))
    return found


def _conditions(parser: Reader, token: Token, pieces: list[list[Token]]) -> tuple[list[tuple[str, Node]], list[Node]]:
    """What stands after the bar: variables with their values, and events."""
    scope, given, events = parser.scope, [], []
    for piece in filter(None, pieces):
        (argument,) = read_arguments(piece)
        name = argument.name.text() if argument.name and not argument.last else ""
        if name and name not in scope.definitions and not _is_drawn(scope, argument.root):
            given.append((name, parser.read(argument.value)))
        elif any(map(is_relation, piece)):
            events.append(read_statement(parser, piece))
        else:
            raise Fault(token, "chance.condition-unread", text=spell(piece))
    return given, events


def _is_drawn(scope: Scope, letter: str) -> bool:
    return bool(scope.law(family(letter))) or scope.is_random(family(letter))


def _refuse_unknown(parser: Reader, token: Token, body: Node, over: Sequence[str], given: dict[str, Node]) -> None:
    """A letter that the author takes for random must never pass as a constant."""
    scope, named = parser.scope, [*over, *given]
    calls = {part.name for part in body.parts if part.op == Op.CALL}
    variables = {name for name in body.free if is_joint_variable(scope, plain_variable(scope, name).stem)}
    is_declared = OUTCOME.name in body.free or any(map(scope.law, calls))
    sizes = {name for part in body.parts if part.op == Op.RANGE for name in part.free}
    families = {name for name in calls if "#" in name and not scope.knows(name)}
    unknown = sorted((body.free | families) - parser.bound - variables - sizes - {OUTCOME.name, *named})
    values = frozenset[str]().union(*(value.free for value in given.values()))
    unknown = [name for name in unknown if not scope.knows(name) and name not in values]
    random = {*variables, *named, *(name for name in calls if scope.is_random(name) or scope.law(name))}
    if is_declared or variables:
        conditions = {
            each.stem for usage in scope.joints.usages.values() for shape in usage.shapes for each in shape[1] if each
        }
        unknown = [
            name for name in unknown if name not in conditions and _looks_random(name, random, is_listed=bool(over))
        ]
    has_random = any(entry.law or scope.is_random(name) for name, entry in scope.declarations.items())
    has_random |= bool(scope.joints.usages)
    if unknown or not has_random:
        raise Fault(token, "chance.random-or-constant", letter=unknown[0].replace("#", "i") if unknown else "X")
    for name in named if is_declared else ():
        if not scope.is_random(name):
            raise Fault(token, "chance.random-or-constant", letter=name)


def _looks_random(name: str, random: set[str], *, is_listed: bool) -> bool:
    """A capital; and beside a random x, also y, z and other forms of x."""
    small = {letter_in(each) for each in random if letter_in(each) in each}
    if name.removeprefix(r"\boldsymbol{")[:1].isupper() or letter_in(name) in small:
        return True
    return not is_listed and bool(small & set("xyz")) and letter_in(name) in "xyz"


def event(parser: Reader) -> Node | None:
    token = parser.token
    is_indicator = token.text in INDICATORS
    is_probability = token.text in PROBABILITIES or (token.kind == "text" and token.text in ("P", "Pr"))
    bracket = _bracket_ahead(parser) if is_indicator or is_probability or token.text == "p" else None
    if not bracket or parser.peek(1).text == "_" or _is_density(parser):
        return None
    before, *after = split(bracket.inside, r"\mid")
    if not any(map(is_relation, bracket.inside)):
        return None if is_indicator else _of_named_events(parser, before, after)
    parser.at += 2
    if is_indicator:
        return _indicator(parser.scope, joined(Op.AND, [read_statement(parser, piece) for piece in (before, *after)]))
    stated = [replace(part, text=",") if part.text == r"\cap" else part for part in before]
    has_variables = after and not all(any(map(is_relation, piece)) for piece in split(after[0], ","))
    if has_variables or _is_observed(parser, after):
        mean, (statement,) = _mean(parser, token, (), after[0], [stated], read_statement)
        return mean(_indicator(parser.scope, statement))
    mean, statements = _mean(parser, token, (), (), [stated, *after], read_statement)

    def chance(statement: Node) -> Node:
        return as_interval(mean(_indicator(parser.scope, statement)))

    both = chance(joined(Op.AND, statements))
    return both / chance(joined(Op.AND, statements[1:])) if after else both


def _is_observed(parser: Reader, after: list[list[Token]]) -> bool:
    """Whether a condition is the value of a variable with a density, which has no probability to divide by."""
    arguments = read_arguments(after[0]) if after else ()
    ranges = parser.scope.joints.ranges
    return any(each.is_assigned and each.root in ranges and ranges[each.root].op == Op.INTERVAL for each in arguments)


def _is_density(parser: Reader) -> bool:
    call = density_ahead(parser)
    return call is not None and call.name.token.offset in parser.scope.joints.places


def _of_named_events(parser: Reader, before: Tokens, after: list[list[Token]]) -> Node | None:
    scope, token = parser.scope, parser.token
    events = [read_event(scope, piece) for piece in (before, *after)]
    is_number = token.text in ("P", "p") and token.text in scope.numbers
    if (
        not all(events)
        or len(after) > 1
        or events[0] is None
        or is_number
        or (scope.joints.has("p") and token.text == "p")
    ):
        return None
    parser.at += 2
    return probability(events[0], events[1] if after else None, token.offset)


def _indicator(scope: Scope, statement: Node) -> Node:
    """Where variables are integrated one by one, each statement is a factor of its own."""
    parts = conjuncts(statement) if scope.joints.is_jointly_read else [statement]
    groups: dict[frozenset[str], list[Node]] = {}
    for part in parts:
        groups.setdefault(frozenset(call.name for call in part.parts if call.op == Op.CALL), []).append(part)
    return joined(Op.MUL, [apply(Op.CASES, ONE, joined(Op.AND, group), ZERO, TRUE) for group in groups.values()])
