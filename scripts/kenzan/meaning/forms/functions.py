"""The built-in functions, with or without brackets: `\\log 2\\pi`, `\\sin^2 x`, `\\log_2(x)`."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node, apply, bind, names, var
from kenzan.core.vocabulary import BRACKETED, FUNCTIONS, INVERSES
from kenzan.meaning.letters.calls import BRACKETS, is_differential
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import is_name
from kenzan.syntax.parser import Form, product
from kenzan.syntax.tokens import Token, spell


def _function(parser: Reader) -> Node | None:
    if parser.scope.knows(parser.token.text):
        return None
    token = parser.take()
    base, power = parser.scripts()
    text = token.text
    if spell(power) == "-1" and text in INVERSES:
        text, power = INVERSES[text], ()
    if (base and text != r"\log") or spell(power) == "-1":
        raise Fault(token, "names.function-script", function=text)
    operand = _operand(parser, token)
    value = _logarithm(parser.scope, operand) if text == r"\log" else FUNCTIONS[text](operand)
    if base:
        value = value / apply(Op.LOG, parser.read(base))
    return value ** parser.read(power) if power else value


def _logarithm(scope: Scope, operand: Node) -> Node:
    """After `\\ln f(x) := …`, `\\ln f(x)` is what the page wrote."""
    definition = scope.definitions.get(operand.name)
    if operand.op == Op.NAMED and operand.body.op == Op.EXP and definition and definition.logarithmic:
        return Node(Op.NAMED, operand.body.args, operand.name)
    return apply(Op.LOG, operand)


def _operand(parser: Reader, function: Token) -> Node:
    """A bracket, or else the run of plain factors in `\\log 2\\pi\\sigma^2`."""
    name = function.text
    if parser.token.text in BRACKETS:
        inside = spell(parser.token.inside)
        if parser.peek(1).text in ("^", "!") and name not in BRACKETED:
            mark = spell([parser.peek(1)])
            if not parser.ambiguous(parser.peek(1), f"({name}({inside})){mark}", f"{name}(({inside}){mark})"):
                return parser.postfix(parser.atom())
        return parser.read(parser.take().inside)
    start = parser.at
    factors = parser.factor()
    while _runs_on(parser):
        middle, slash = parser.at, parser.token.text == "/"
        following = [] if slash else parser.factor()
        if slash or not all(map(_is_plain, parser.tokens[start : parser.at])):
            end = middle + 2 if slash else parser.at
            head, tail = spell(parser.tokens[start:middle]), spell(parser.tokens[middle:end])
            parser.ambiguous(parser.tokens[middle], f"{name}({head}) {tail}", f"{name}({head} {tail})")
            parser.at = middle
            break
        factors += following
    return product(factors)


def _runs_on(parser: Reader) -> bool:
    token = parser.token
    stops = token.text in FUNCTIONS or (token.text in parser.grammar.operators and token.text != r"\frac")
    is_factor = parser.starts_factor() and not stops and not is_differential(parser, parser.tokens, parser.at)
    return is_factor or token.text == "/"


def _is_plain(token: Token) -> bool:
    return token.kind == "number" or is_name(token) or token.text in ("^", "_", "'")


def primed(parser: Reader, node: Node) -> Node:
    """`(AB)'` is a transpose, and `(x^2)'` the derivative by the one letter that can be the variable."""
    scope = parser.scope
    if any(scope.shape(name) for name in names(node)) and (shape_of(scope, node) or node.has(Op.TRANSPOSE)):
        return apply(Op.TRANSPOSE, node)
    letters = [name for name in node.free if not scope.is_index(name)]
    if len(letters) > 1 and all(name == "x" or scope.knows(name) for name in letters):
        letters = [name for name in letters if name == "x"]
    if len(letters) != 1 or scope.shape(letters[0]):
        raise Fault(parser.peek(-1), "names.prime")
    return bind(Op.DIFF, letters[0], node, var(letters[0]))


FUNCTION_FORMS: dict[str, Form] = dict.fromkeys(FUNCTIONS, _function)
