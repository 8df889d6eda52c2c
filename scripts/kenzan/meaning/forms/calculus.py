"""Integrals, and the bars and brackets that evaluate a formula at a point."""

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.template import shown
from kenzan.core.tree import ONE, REALS, TRUE, Node, apply, bind, names, substitute
from kenzan.meaning.forms.derivatives import derivative, is_derivative
from kenzan.meaning.forms.gradients import nabla
from kenzan.meaning.forms.operators import take_body
from kenzan.meaning.letters.calls import is_differential
from kenzan.meaning.letters.dependence import refuse_local_definition, refuse_unreached
from kenzan.meaning.letters.ranges import natural_domain
from kenzan.meaning.linear.vectors import plain_form, shape_of_name
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import read_set, read_statement, sides
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, read_name, whole_name
from kenzan.syntax.parser import Factor, product
from kenzan.syntax.tokens import Token, Tokens, spell, split, texts, walk

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}


def _lift_differentials(parser: Reader) -> None:
    """Rewrite `\\frac{f dx}{g}` as `\\frac{f}{g} dx`."""
    for at in range(len(parser.tokens) - 1, parser.at - 1, -1):
        token = parser.tokens[at]
        if token.text == r"\frac" and not is_derivative(parser, token):
            top = token.parts[0]
            if (cut := next((i for i in range(len(top)) if is_differential(parser, top, i)), None)) is not None:
                fraction = token.instead(r"\frac", "sign", top[:cut] or [token.instead("1", "number")], token.parts[1])
                parser.tokens[at : at + 1] = [fraction, *top[cut:]]


def _differentials(parser: Reader, operator: Token, count: int) -> tuple[int, list[Name], int]:
    """Where the integrand ends, the variables from the inside out, and where the integral ends."""
    tokens, at, inner = parser.tokens, parser.at, 0
    stop, letters = at, list[Name]()
    while at + 1 < len(tokens) and len(letters) < count:
        inner += INTEGRALS.get(tokens[at].text, 0)
        name, end = read_name(tokens, at + 1)
        last = all(token.text != "d" for token in tokens[end:]) or tokens[end].text in ("d", "+", "-")
        if not (is_differential(parser, tokens, at) or (tokens[at].text == "d" and name.token.kind == "name" and last)):
            at += 1
            continue
        if not inner:
            stop = stop if letters else at
            letters.append(name)
        inner, at = max(inner - 1, 0), end
    if len(letters) < count:
        raise Fault(operator, "integrals.no-variable")
    return stop, letters, at


def _integral(parser: Reader) -> list[Factor]:
    operator = parser.take()
    below, above = parser.scripts()
    _lift_differentials(parser)
    stop, variables, end = _differentials(parser, operator, INTEGRALS[operator.text])
    letters = [variable.text() for variable in variables]
    is_bold = len(letters) == 1 and letters[0] != plain_form(letters[0])
    if is_bold and spell(below).startswith(r"\mathbb{R}^") and not parser.scope.knows(letters[0]):
        parser.scope.declare(letters[0], read_set(parser, below))  # nothing else has said what it is
    integrand, parser.at = parser.tokens[parser.at : stop], end
    parser.integrated.append(letters[-1])
    factors, rest = take_body(parser, *letters) if not integrand and parser.starts_factor() else ([], [])
    body = parser.read(integrand, *letters) if integrand else product(factors)
    if len(letters) > 1 and below and below[-1].text == "^" and spell(below[-1].inside) == str(len(letters)):
        below = below[:-1]
    regions = split(below, r"\times")
    for index, name in enumerate(letters):
        region = parser.within(regions[index] if len(regions) == len(letters) else below, *letters[index + 1 :])
        domain, condition = _region(region, operator, variables[index], above, body)
        body = bind(Op.INT, name, body, domain, condition if index == 0 else TRUE)
    return [Factor(body, operator, big=True), *rest]


def _region(parser: Reader, operator: Token, variable: Name, above: Tokens, body: Node) -> tuple[Node, Node]:
    below, condition, name = parser.tokens, TRUE, variable.text()
    operands, relations = sides(below)
    if space := _space(parser, operator, variable, above, body):
        return space, TRUE
    if above:
        return Node(Op.INTERVAL, (parser.read(operands[-1]), parser.read(above)), "()"), TRUE
    is_bracketed_condition = len(below) == 1 and below[0].parts and any(map(is_relation, below[0].inside))
    if below and texts(relations) in ([], [r"\in"]) and not is_bracketed_condition:
        domain = read_set(parser, operands[-1])
    else:
        condition = read_statement(parser.within(below, name), below) if below else TRUE
        domain = natural_domain(parser.scope, name, condition, body) or REALS
        if domain == REALS and not below and any(given.statement.free == {name} for given in parser.scope.givens):
            parser.ambiguous(operator, r"\int_{-\infty}^{\infty}", r"\int_a^b")
    if domain.op not in (Op.INTERVAL, Op.SET, Op.MATRICES):
        raise Fault(operator, "integrals.range")
    return Node(Op.INTERVAL, domain.args, "()") if domain.op == Op.INTERVAL else domain, condition


def _space(parser: Reader, operator: Token, variable: Name, above: Tokens, body: Node) -> Node | None:
    """The range of a declared vector: all its values, however the page says so."""
    scope, name = parser.scope, variable.text()
    shape = shape_of_name(scope, variable)
    if not shape:
        return None
    made_of = names(scope.definitions[name].body) if name in scope.definitions else frozenset()
    if shared := sorted(each for each in made_of & names(body) if ONE in scope.shape(each)):
        raise Fault(operator, "vectors.component-held", component=name, vector=shown(shared[0]))
    space, below = apply(Op.MATRICES, *shape), sides(parser.tokens)[0][-1]
    if above:
        whole = (parser.read(below), parser.read(above)) == REALS.args
    else:
        whole = not below or (spell(below).startswith(r"\mathbb") and read_set(parser, below) == space)
    if not whole or (not below and any(name in given.statement.free for given in parser.scope.givens)):
        raise Fault(operator, "integrals.vector-range", name=name, space=latex(space))
    return space


def _evaluated(parser: Reader, body: Tokens, mark: Token) -> Node:
    """`[F]_a^b` is a difference of limits from inside the range, and `F|_{x=a}` a substitution."""
    below, above = parser.scripts()
    operands, _ = sides(below)
    name = whole_name(operands[0]) if len(operands) == 2 else None
    letters = {token.text for token in walk(body)}
    integrated = [letter for letter in parser.integrated if letter in letters] or parser.integrated
    letter = name.text() if name else integrated[-1] if integrated else None
    if letter is None and len(free := parser.read(body).free) == 1:
        (letter,) = free
    if letter is None or not (above or name):
        raise Fault(mark, "integrals.which-variable")
    formula, low = parser.read(body, letter), parser.read(operands[-1])
    refuse_unreached(formula, [letter], parser.scope, mark)
    refuse_local_definition(formula, letter, parser.scope, mark)
    if not above:
        return substitute(formula, {letter: low})

    def at(end: Node, side: str) -> Node:
        if formula.has(Op.CALL) and not end.has(Op.INFINITY):
            return substitute(formula, {letter: end})  # an undefined function is taken at its word
        return bind(Op.LIM, letter, formula, Node(Op.END, (end,), "" if end.has(Op.INFINITY) else side))

    return at(parser.read(sides(above)[0][-1]), "-") - at(low, "+")


def _bracket(parser: Reader) -> Node:
    bracket = parser.take()
    scripts = {parser.token.text, parser.peek(1).text}
    if scripts == {"_", "^"} or (parser.token.text == "_" and "=" in spell(parser.token.inside)):
        return _evaluated(parser, bracket.inside, bracket)
    return parser.read(bracket.inside)


CALCULUS = {**dict.fromkeys(INTEGRALS, _integral), r"\frac": derivative, r"\nabla": nabla}
EVALUATION = {"[ ]": _bracket}
