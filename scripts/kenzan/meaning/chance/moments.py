"""Expectation, variance, covariance, and the probability of a statement."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME
from kenzan.core.tree import HALF, Node, apply, joined
from kenzan.meaning.chance.distributions import word_of
from kenzan.meaning.chance.events import probability, read_event
from kenzan.meaning.chance.means import indicator, is_drawn, read_mean
from kenzan.meaning.chance.random_variables import Mean
from kenzan.meaning.chance.tails import as_interval
from kenzan.meaning.chance.writing import MOMENTS, PROBABILITIES, read_arguments
from kenzan.meaning.joints import PROBABILITY_OF
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import read_statement
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, names_in
from kenzan.syntax.tokens import Token, Tokens, spell, split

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
    return any(_is_random(scope, name) for name in names_in(bracket.inside))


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
    mean, args = read_mean(parser, token, subscript, after[0] if after else (), pieces, Reader.read)
    if word == "E":
        return mean(args[0])
    value = _covariance(parser.scope, mean, args[0], args[-1])
    if word == "Corr":
        return value / joined(Op.MUL, (_covariance(parser.scope, mean, arg, arg) for arg in args)) ** HALF
    return value


def is_known_moment(parser: Reader, head: Tokens) -> bool:
    """Whether the left side of `:=` is a moment that the page has already given a value, and so is no new name."""
    scope, inner = parser.scope, parser.within(head)
    bracket = _bracket_ahead(inner) if word_of(inner.token) in MOMENTS else None
    if not bracket or bracket is not head[-1] or not _is_operator(inner, bracket):
        return False
    law = scope.definitions.get(spell(head[1].inside)) if len(head) == 3 else None
    points = set(law.parameters[:1] if law else ())
    written = list(names_in(bracket.inside))
    random = [name for name in written if name.text() in points or _is_random(scope, name)]
    # An undeclared f, as in `E_X[f(X)] := ...`, is the parameter of an operator that the page defines.
    return bool(random) and all(scope.knows(name.text()) or name.text() not in scope.usage.applied for name in written)


def _is_random(scope: Scope, name: Name) -> bool:
    meaning = scope.definitions.get(name.text())
    if meaning and OUTCOME.name in meaning.body.free:
        return True
    return scope.is_random(name.text()) or (bool(name.subscript) and is_drawn(scope, name.base))


def _covariance(scope: Scope, mean: Mean, x: Node, y: Node) -> Node:
    left, right = x - mean(x), y - mean(y)
    if shape_of(scope, y):
        return mean(left * apply(Op.TRANSPOSE, right))
    return mean(left**2 if x == y else left * right)


def angles(parser: Reader) -> Node | None:
    """The physicists' mean. With a comma it is an inner product."""
    token = parser.token
    if len(split(token.inside, ",", r"\mid")) > 1:
        return None
    parser.take()
    subscript = parser.take().inside if parser.token.text == "_" else ()
    mean, args = read_mean(parser, token, subscript, (), [token.inside], Reader.read)
    return mean(args[0])


def event(parser: Reader) -> Node | None:
    """`\\Pr(X > 0)`, `\\Pr(A \\cap B)` and the indicator of a statement."""
    token = parser.token
    is_indicator = token.text in INDICATORS
    is_probability = token.text in (*PROBABILITIES, "p") or (token.kind == "text" and token.text == "Pr")
    bracket = _bracket_ahead(parser) if is_indicator or is_probability else None
    if not bracket or parser.peek(1).text == "_" or token.offset in parser.scope.joints.places:
        return None
    before, *after = split(bracket.inside, r"\mid")
    if not any(map(is_relation, bracket.inside)):
        return None if is_indicator else _of_named_events(parser, before, after)
    if len(after) > 1 or (after and is_indicator):
        raise Fault(token, "chance.moment-arguments", text=token.text + spell([bracket]))
    parser.at += 2
    if is_indicator:
        return indicator(parser.scope, read_statement(parser, before))
    listed = [part.instead(",") if part.text == r"\cap" else part for part in before]
    return _of_statement(parser, token, listed, after)


def _of_statement(parser: Reader, token: Token, statement: Tokens, after: list[list[Token]]) -> Node:
    has_variables = after and not all(any(map(is_relation, piece)) for piece in split(after[0], ","))
    if has_variables or _is_observed(parser, after):
        mean, (read,) = read_mean(parser, token, (), after[0], [statement], read_statement)
        return mean(indicator(parser.scope, read))
    mean, statements = read_mean(parser, token, (), (), [statement, *after], read_statement)

    def chance(parts: list[Node]) -> Node:
        return as_interval(mean(indicator(parser.scope, joined(Op.AND, parts))))

    return chance(statements) / chance(statements[1:]) if after else chance(statements)


def _of_named_events(parser: Reader, before: Tokens, after: list[list[Token]]) -> Node | None:
    scope, token = parser.scope, parser.token
    first, *conditions = (read_event(scope, piece) for piece in (before, *after))
    is_number = token.text in "Pp" and token.text in scope.numbers
    if first is None or not all(conditions) or len(conditions) > 1 or is_number:
        return None
    parser.at += 2
    return probability(first, next(iter(conditions), None), token.offset)


def _is_observed(parser: Reader, after: list[list[Token]]) -> bool:
    """Whether a condition is the value of a variable with a density, which has no probability to divide by."""
    arguments = read_arguments(after[0]) if after else ()
    ranges = parser.scope.joints.ranges
    return any(each.is_assigned and each.root in ranges and ranges[each.root].op == Op.INTERVAL for each in arguments)
