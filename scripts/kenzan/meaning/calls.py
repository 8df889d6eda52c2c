"""Names in an expression: variables, definitions, undefined functions and the built-in ones."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, Declaration
from kenzan.core.tree import PI, REALS, E, Node, apply, bind, fresh, substitute, var
from kenzan.core.vocabulary import BRACKETED, FUNCTIONS, INVERSES, LETTERS
from kenzan.meaning.names import as_indexed
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import Name, is_name, read_name
from kenzan.syntax.parser import Form, product
from kenzan.syntax.tokens import Token, Tokens, spell, split

CONSTANTS = {"e": E, r"\mathrm{e}": E, r"\pi": PI}
BRACKETS = ("( )", "[ ]", r"\{ \}")
ORDERS = {"o": "o", "O": "O", "o_{p}": "o_p", "O_{p}": "O_p", "o_{P}": "o_p", "O_{P}": "O_p"}
OPERATOR_WORDS = {
    r"\mathbb{E}",
    r"\mathbb{P}",
    *(rf"\mathrm{{{word}}}" for word in ("Var", "Cov", "Pr", "arg", "argmax", "argmin", "rank", "diag", "adj", "vec")),
}


def is_differential(parser: Reader, tokens: Tokens, at: int) -> bool:
    """`d` before a name, unless the page has a number d."""
    if at + 1 >= len(tokens) or tokens[at + 1].kind != "name":
        return False
    taken = "d" in parser.scope.numbers or "d" in parser.bound or parser.scope.knows("d")
    return tokens[at].text == r"\mathrm{d}" or (tokens[at].text == "d" and not taken)


def take_name(parser: Reader) -> Name:
    name, parser.at = read_name(parser.tokens, parser.at)
    parser.tokens[parser.at : parser.at] = name.rest
    return name


def _name(parser: Reader) -> Node:
    if is_differential(parser, parser.tokens, parser.at):
        parser.take()
        name = take_name(parser)
        return Node(Op.DIFFERENTIAL, (_resolve(parser.within([]), name),), name.text())
    name = take_name(parser)
    literal = name.text() + spell([parser.token])
    if parser.token.text == "[ ]" and literal in parser.scope.definitions:
        parser.take()
        return _unfold(parser, name.token, literal, [])
    return _derivative(parser, name) or _resolve(parser, name)


def _resolve(parser: Reader, name: Name) -> Node:
    scope = parser.scope
    if name.text() in parser.bound:
        return var(name.text())
    if built_in := _built_in(parser, name):
        return built_in
    text, scripts = as_indexed(name, scope, parser.bound) or (name.text(), [])
    indices = [parser.read(script) for script in scripts]
    if indices and not scope.knows(text) and scope.shape(whole := name.text("")):
        return apply(
            Op.ENTRY, _unfold(parser, name.token, whole, []) if whole in scope.definitions else var(whole), *indices
        )
    _refuse_unusable(parser, name.token, text)
    args = indices + _arguments(parser, name, text)
    if text in scope.definitions:
        return _unfold(parser, name.token, text, args)
    if name.base in OPERATOR_WORDS and not (args or scope.knows(text)):
        cause = f"`{name.base}` に引数の括弧がないので、掛け算の因子になってしまいます。"
        raise Fault(name.token.offset, cause + "括弧を付けるか、数の名前なら `given:` で宣言してください。")
    scope.seen.add(text)
    if scope.is_random(text) and len(args) == len(indices):
        args.append(OUTCOME)
    return Node(Op.CALL, args, text) if args else var(text)


def _built_in(parser: Reader, name: Name) -> Node | None:
    scope, text, bracket = parser.scope, name.text(), parser.token
    if text in scope.declarations or text in scope.definitions:
        return None
    if text in CONSTANTS:
        return CONSTANTS[text]
    if text in scope.declared:
        return None
    if name.base in ("I", r"\boldsymbol{I}", r"\mathrm{I}") and any(map(scope.shape, scope.declarations)):
        return apply(Op.IDENTITY, *([parser.read(name.subscript)] if name.subscript else []))
    if bracket.text not in BRACKETS:
        return None
    order = ORDERS.get(text.replace(r"\mathcal{O}", "O").replace(r"\mathrm{p}", "p"))
    if order and text not in scope.numbers:
        return Node(Op.ORDER_SYMBOL, [parser.read(parser.take().inside)], order)
    key = (text, len(split(bracket.inside, ",")))
    if key in LETTERS and (text not in scope.numbers or text != r"\psi"):
        return LETTERS[key](*parser.arguments(parser.take()))
    return None


def _arguments(parser: Reader, name: Name, text: str) -> list[Node]:
    """Settle whether a bracket after a name holds its arguments or is the next factor."""
    scope, bracket, arity = parser.scope, parser.token, parser.scope.arity(text)
    count = len(split(bracket.inside, ",", ";", r"\mid")) if bracket.text in BRACKETS else 0
    if scope.is_random(text):
        return parser.arguments(parser.take()) if count and spell(bracket.inside) == r"\omega" else []
    if arity is None and count > 1:
        scope.declarations[text] = Declaration(text, domain=(REALS,) * (text.count("#") + count))
    elif arity is None and bracket.text == "( )" and text not in scope.numbers | scope.declared:
        shown = name.text()
        cause = f"`{shown}(…)` が関数の値なのか積なのかを決められません。"
        remedy = rf"`given:` に `{shown} : \mathbb{{R}} \to \mathbb{{R}}`（関数）か `{shown} \in \mathbb{{R}}`（数）を"
        raise Fault(name.token.offset, cause + remedy + "書いてください。")
    elif not arity:
        return []
    elif count != arity:
        raise Fault(name.token.offset, f"`{name.text()}` は引数を {arity} 個とる関数です。引数の数をそろえてください。")
    note_bar(scope, name, text, bracket)
    return parser.arguments(parser.take())


def note_bar(scope: Scope, name: Name, text: str, bracket: Token) -> None:
    """One letter is one function, so p(x | y) must not pass for p(x, y). A word such as Gam has only one meaning."""
    pieces = split(bracket.inside, r"\mid")
    before = len(split(pieces[0], ","))
    plain = not name.base.startswith((r"\mathrm", r"\mathcal")) and len(split(bracket.inside, ";")) == 1
    if plain and scope.bars.setdefault(text, before) != before:
        cause = f"`{name.text()}` は、縦棒の位置が違う形でも使われています。同じ名前の関数は 1 つとみなされます。"
        raise Fault(name.token.offset, cause + "別の関数なら名前を変え、同じ関数なら書き方をそろえてください。")


def _refuse_unusable(parser: Reader, token: Token, name: str) -> None:
    if name in parser.scope.unusable:
        raise Fault(token.offset, parser.scope.unusable[name])


def _unfold(parser: Reader, token: Token, name: str, args: list[Node]) -> Node:
    """Only the parameters are replaced. The body's other letters mean what they mean here, so d/dx sees their x."""
    _refuse_unusable(parser, token, name)
    definition = parser.scope.definitions[name]
    body = substitute(definition.body, dict(zip(definition.parameters, args, strict=True)))
    if parser.bound & parser.scope.definitions.keys():
        body = shadowed(body, parser.bound)
    return Node(Op.NAMED, (body,), name)


def shadowed(node: Node, bound: frozenset[str]) -> Node:
    if node.op == Op.NAMED and node.name in bound:
        return var(node.name)
    return node.map(lambda arg: shadowed(arg, bound))


def _derivative(parser: Reader, name: Name) -> Node | None:
    """f'(x) and f^{(2)}(x), where f is a function and the marked name is nothing else."""
    if not (name.primes or name.superscript):
        return None
    order = spell(name.superscript).strip("()")
    plain = replace(name, primes=0, superscript=() if order.isdigit() else name.superscript)
    count = name.primes + (int(order) if order.isdigit() else 0)
    scope = parser.scope
    marked, text = ((as_indexed(each, scope, parser.bound) or [each.text()])[0] for each in (name, plain))
    is_function = scope.arity(text) == 1 or (not scope.knows(text) and (text, 1) in LETTERS)
    if not (0 < count < 10 and is_function and parser.token.text == "( )") or scope.knows(marked):
        return None
    point, letter = parser.read(parser.token.inside), fresh("t'", scope.seen | parser.bound)
    call = replace(parser.take(), parts=((Token(letter, name.token.offset, name.token.end, "name"),),))
    body = _resolve(parser.within([call], letter), plain)
    for _ in range(count - 1):
        body = bind(Op.DIFF, letter, body, var(letter))
    return bind(Op.DIFF, letter, body, point)


def _function(parser: Reader) -> Node | None:
    if parser.scope.knows(parser.token.text):
        return None
    token = parser.take()
    base, power = parser.scripts()
    text = token.text
    if spell(power) == "-1" and text in INVERSES:
        text, power = INVERSES[text], ()
    if (base and text != r"\log") or spell(power) == "-1":
        raise Fault(token.offset, f"`{text}` に付いた添字を読めません。べきなら `({text} x)^{{-1}}` と書いてください。")
    value = FUNCTIONS[text](_operand(parser, token))
    if base:
        value = value / apply(Op.LOG, parser.read(base))
    return value ** parser.read(power) if power else value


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
        if slash or not all(_is_plain(parser.tokens[at]) for at in range(start, parser.at)):
            head, tail = spell(parser.tokens[start:middle]), spell(parser.tokens[middle : parser.at + 2 * slash])
            parser.ambiguous(parser.tokens[middle], f"{name}({head}) {tail}", f"{name}({head} {tail})")
            parser.at = middle
            break
        factors += following
    return product(factors)


def _runs_on(parser: Reader) -> bool:
    token = parser.token
    stops = token.text in FUNCTIONS or (token.text in parser.operators and token.text != r"\frac")
    return token.text == "/" or (
        parser.starts_factor() and not stops and not is_differential(parser, parser.tokens, parser.at)
    )


def _is_plain(token: Token) -> bool:
    return token.kind == "number" or is_name(token) or token.text in ("^", "_", "'")


CALLS: dict[str, Form] = {"name": _name, **dict.fromkeys(FUNCTIONS, _function)}
