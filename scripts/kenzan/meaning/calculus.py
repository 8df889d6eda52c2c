"""Integrals, derivatives, and the bars and brackets that evaluate a formula at a point."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, REALS, TRUE, Node, apply, bind, joined, num, rel, substitute, var
from kenzan.meaning.calls import BRACKETS, is_differential
from kenzan.meaning.operators import natural_domain, take_body
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import read_set, read_statement, sides
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, read_name, whole_name
from kenzan.syntax.parser import Factor, product
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
D = ("d", r"\mathrm{d}", r"\partial")
HIGHEST_ORDER = 10


def _lift_differentials(parser: Reader) -> None:
    """Rewrite `\\frac{f dx}{g}` as `\\frac{f}{g} dx`."""
    for at in range(len(parser.tokens) - 1, parser.at - 1, -1):
        token = parser.tokens[at]
        if token.text == r"\frac" and not _is_derivative(parser, token):
            top = token.parts[0]
            if (cut := next((i for i in range(len(top)) if is_differential(parser, top, i)), None)) is not None:
                one = (Token("1", token.offset, token.end, "number"),)
                parser.tokens[at : at + 1] = [replace(token, parts=(top[:cut] or one, token.parts[1])), *top[cut:]]


def _differentials(parser: Reader, operator: Token, count: int) -> tuple[int, list[str], int]:
    """Where the integrand ends, the variables from the inside out, and where the integral ends."""
    tokens, at, inner = parser.tokens, parser.at, 0
    stop, names = at, list[str]()
    while at + 1 < len(tokens) and len(names) < count:
        inner += INTEGRALS.get(tokens[at].text, 0)
        name, end = read_name(tokens, at + 1)
        last = all(token.text != "d" for token in tokens[end:]) or tokens[end].text in ("d", "+", "-")
        if not (is_differential(parser, tokens, at) or (tokens[at].text == "d" and name.token.kind == "name" and last)):
            at += 1
            continue
        if not inner:
            stop = stop if names else at
            names.append(name.text())
        inner, at = max(inner - 1, 0), end
    if len(names) < count:
        raise Fault(operator.offset, "積分変数が分かりません。被積分関数の後に `\\, dx` のように書いてください。")
    return stop, names, at


def _integral(parser: Reader) -> list[Factor]:
    operator = parser.take()
    below, above = parser.scripts()
    _lift_differentials(parser)
    stop, names, end = _differentials(parser, operator, INTEGRALS[operator.text])
    integrand, parser.at = parser.tokens[parser.at : stop], end
    parser.integrated.append(names[-1])
    rest: list[Factor] = []
    if integrand or not parser.starts_factor():
        body = parser.read(integrand, *names) if integrand else ONE
    else:
        factors, rest = take_body(parser, *names)
        body = product(factors)
    if len(names) > 1 and below and below[-1].text == "^" and spell(below[-1].inside) == str(len(names)):
        below = below[:-1]
    regions = split(below, r"\times")
    for index, name in enumerate(names):
        region = regions[index] if len(regions) == len(names) else below
        domain, condition = _region(parser.within(region, *names[index + 1 :]), operator, name, above, body)
        body = bind(Op.INT, name, body, domain, condition if index == 0 else TRUE)
    return [Factor(body, operator, big=True), *rest]


def _region(parser: Reader, operator: Token, name: str, above: Tokens, body: Node) -> tuple[Node, Node]:
    below, condition = parser.tokens, TRUE
    operands, relations = sides(below)
    signs = [token.text for token in relations]
    if parser.scope.shape(name):
        raise Fault(operator.offset, "ベクトルや行列についての積分は検算できません。成分ごとの積分で書いてください。")
    if above:
        return Node(Op.INTERVAL, (parser.read(operands[-1]), parser.read(above)), "()"), TRUE
    if (
        below
        and signs in ([], [r"\in"])
        and not (len(below) == 1 and any(map(is_relation, below[0].inside if below[0].parts else ())))
    ):
        domain = read_set(parser, operands[-1])
    else:
        condition = read_statement(parser.within(below, name), below) if below else TRUE
        domain = natural_domain(parser.scope, name, condition, body) or REALS
        if domain == REALS and not below and any(given.statement.free == {name} for given in parser.scope.givens):
            parser.ambiguous(operator, r"\int_{-\infty}^{\infty}", r"\int_{下端}^{上端}")
    if domain.op not in (Op.INTERVAL, Op.SET):
        raise Fault(operator.offset, r"この積分範囲は読めません。`\int_a^b` や `\int_W` の形で書いてください。")
    return Node(Op.INTERVAL, domain.args, "()") if domain.op == Op.INTERVAL else domain, condition


def _is_derivative(parser: Reader, fraction: Token) -> bool:
    top, bottom = fraction.parts
    if not (top and len(bottom) > 1 and top[0].text in D and bottom[0].text in D and bottom[1].kind == "name"):
        return False
    return top[0].text != "d" or not (parser.scope.knows("d") or "d" in parser.bound)


def _order(tokens: Tokens) -> tuple[int, Tokens]:
    """The whole-number power that the tokens open with, and the rest."""
    if tokens and tokens[0].text == "^" and spell(tokens[0].inside).isdigit():
        return min(int(spell(tokens[0].inside)), HIGHEST_ORDER + 1), tokens[1:]
    return 1, tokens


def _derivative(parser: Reader) -> list[Factor] | None:
    fraction = parser.token
    if not _is_derivative(parser, fraction):
        return None
    parser.take()
    order, operand = _order(fraction.parts[0][1:])
    targets: list[Name] = []
    for piece in split(fraction.parts[1], *D)[1:]:
        name, end = read_name(piece, 0) if piece else (None, 0)
        count, rest = _order([*name.rest, *piece[end:]]) if name else (0, ())
        targets += [name] * count if name and not rest else []
    squared = order == 1 and len(targets) == 2 and targets[0] is targets[1]  # with respect to sigma^2
    if not (0 < len(targets) == order <= HIGHEST_ORDER or squared):
        raise Fault(fraction.offset, "微分の階数を読めません。分子と分母の階数を、10 以下の同じ数にしてください。")
    points = [parser.read([replace(name.token), *_scripts(name)]) for name in targets[:order]]
    letters = [name.text() for name, point in zip(targets, points, strict=False) if point.op not in (Op.CALL, Op.ENTRY)]
    body, spilled = (parser.read(operand, *letters), []) if operand else _operand(parser, fraction, letters)
    if operand and _is_stray(parser, body, points):
        cause = f"`{body.name}` が `{targets[0].text()}` の関数なのか定数なのかを決められません。"
        parser.doubt(fraction, cause + "関数なら引数を書くか `:=` で定義し、定数なら `given:` で宣言してください。")
    for name, point in zip(targets, points, strict=False):
        body = _differentiate(
            fraction, body, name.text(), point if point.op != Op.NAMED or len(points) == 1 else var(name.text())
        )
    if len(points) > 1:
        body = substitute(
            body, {name.text(): point for name, point in zip(targets, points, strict=True) if point.op == Op.NAMED}
        )
    body = body / (num(2) * points[0]) if squared else body
    return [Factor(parser.postfix(body) if operand else body, fraction), *spilled]


def _is_stray(parser: Reader, body: Node, points: list[Node]) -> bool:
    """A reader takes y in dy/dx for a function of x. As a variable of its own it would make the derivative 0."""
    unknown = body.op == Op.VAR and body.name not in parser.bound and not parser.scope.knows(body.name)
    return unknown and not any(body.name in point.free for point in points)


def _scripts(name: Name) -> list[Token]:
    marks = [replace(name.token, text="'", kind="sign")] * name.primes
    scripts = (("^", name.superscript), ("_", name.subscript))
    return marks + [replace(name.token, text=text, kind="sign", parts=(tuple(part),)) for text, part in scripts if part]


def _operand(parser: Reader, fraction: Token, letters: list[str]) -> tuple[Node, list[Factor]]:
    factors, rest = take_body(parser, *letters)
    varying = any(factor.node.free & set(letters) for factor in factors[1:] if factor.token.text != "/")
    doubtful = factors[0].token.text in BRACKETS and varying
    if doubtful and parser.ambiguous(fraction, r"\left(\frac{d}{dx} f\right) g", r"\frac{d}{dx} \left[f g\right]"):
        return factors[0].node, factors[1:] + rest
    return product(factors), rest


def _differentiate(fraction: Token, body: Node, name: str, point: Node) -> Node:
    if point.op in (Op.CALL, Op.ENTRY):
        return _by_element(body, point)
    if point.op == Op.NAMED and name not in body.free and body.free & point.free:
        # The inverse function rule, for d(tau)/dz where z is defined from tau.
        if body.op != Op.VAR:
            raise Fault(
                fraction.offset, f"`{name}` で微分するとき何を固定するか分かりません。`{name}` の式で書いてください。"
            )
        return ONE / bind(Op.DIFF, body.name, point, body)
    return bind(Op.DIFF, name, body, point)


def _by_element(body: Node, element: Node) -> Node:
    """Vary one element of a family: every x_i in the body becomes "t if i = j"."""
    head = int(element.op == Op.ENTRY)
    slots = {f"<{position}>": index for position, index in enumerate(element.args[head:])}
    letter = "t_{" + "*" * (1 + sum(node.op == Op.DIFF for node in body.parts)) + "}"

    def varied(node: Node) -> Node:
        if (node.op, node.name, node.args[:head]) != (element.op, element.name, element.args[:head]):
            return node.map(varied)
        same = joined(Op.AND, (rel(index, "=", var(slot)) for index, slot in zip(node.args[head:], slots, strict=True)))
        return apply(Op.CASES, var(letter), same, node, TRUE)

    return bind(Op.DIFF, letter, substitute(varied(body), slots), element)


def evaluated(parser: Reader, body: Tokens, mark: Token) -> Node:
    """`[F]_a^b` is a difference of limits from inside the range, and `F|_{x=a}` a substitution."""
    below, above = parser.scripts()
    operands, _ = sides(below)
    name = whole_name(operands[0]) if len(operands) == 2 else None
    letters = {token.text for tokens in descend(body) for token in tokens}
    integrated = [letter for letter in parser.integrated if letter in letters] or parser.integrated
    letter = name.text() if name else integrated[-1] if integrated else None
    free = parser.read(body).free if letter is None else ()
    letter = letter or (next(iter(free)) if len(free) == 1 else None)
    if letter is None or not (above or name):
        raise Fault(mark.offset, "どの変数に代入するのか分かりません。`_{x=a}^{b}` のように変数を書いてください。")
    formula, low = parser.read(body, letter), parser.read(operands[-1])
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
        return evaluated(parser, bracket.inside, bracket)
    return parser.read(bracket.inside)


CALCULUS = {**dict.fromkeys(INTEGRALS, _integral), r"\frac": _derivative}
EVALUATION = {"[ ]": _bracket}


def bars_to_brackets(tokens: Tokens) -> list[Token]:
    """`F \\Big|_{x=a}` as `[F]_{x=a}`, where F is the term before the bar."""
    found: list[Token] = []
    for index, token in enumerate(tokens):
        if token.text == r"\mid" and found and [part.text for part in tokens[index + 1 : index + 2]] in (["_"], ["^"]):
            start = max(
                (at + 1 for at, part in enumerate(found) if part.text in ("+", "-") or is_relation(part)), default=0
            )
            found[start:] = [
                Token("[ ]", found[min(start, len(found) - 1)].offset, token.end, "bracket", (tuple(found[start:]),))
            ]
        else:
            found.append(
                replace(token, parts=tuple(tuple(bars_to_brackets(part)) for part in token.parts))
                if token.kind == "bracket" or token.text == r"\frac"
                else token
            )
    return found
