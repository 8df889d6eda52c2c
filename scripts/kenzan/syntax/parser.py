"""Parse one side of a step, by recursive descent with the page's scope in hand. All input is consumed or refused."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Generic, Literal, Protocol, Self, TypeVar

from kenzan.core.diagnostic import Fault, Message
from kenzan.core.op import Op
from kenzan.core.tree import HALF, ONE, Node, apply, joined, num
from kenzan.core.vocabulary import gamma, root
from kenzan.syntax.ellipsis import DOTS, filled
from kenzan.syntax.magnitude import refuse_huge
from kenzan.syntax.names import TRANSPOSES, is_name
from kenzan.syntax.spelling import RELATIONS
from kenzan.syntax.tokens import Token, Tokens, spell, split

LARGEST_TREE = 20_000
LONGEST_TERM = 200
TIMES = (r"\cdot", r"\times")
END = Token("", 0, 0)


class Guessing(Protocol):
    guess: Literal["narrow", "wide"] | None
    doubted: bool


Meanings = TypeVar("Meanings", bound=Guessing)

# A form reads the construct that starts at the parser's token, or returns None and reads nothing.
Form = Callable[["Parser[Any]"], Node | None]
# An operator does the same for a construct that takes in the factors after it.
Operator = Callable[["Parser[Any]"], "list[Factor] | None"]


@dataclass(frozen=True)
class Factor:
    node: Node
    token: Token
    big: bool = False  # a sum, an integral, a limit...


@dataclass
class Parser(Generic[Meanings]):
    scope: Meanings  # only the forms look into it
    forms: Mapping[str, Sequence[Form]]  # by a token's text, or else its kind; each is tried in turn
    operators: Mapping[str, Sequence[Operator]]  # by a token's text
    tokens: list[Token] = field(default_factory=list)
    bound: frozenset[str] = frozenset()
    where: int = 0  # for a fault in an empty formula
    integrated: list[str] = field(default_factory=list)  # the chain's variables of integration so far
    at: int = 0

    def within(self, tokens: Tokens, *names: str) -> Self:
        where = tokens[0].offset if tokens else self.tokens[self.at - 1].offset if self.at else self.where
        return replace(self, tokens=list(tokens), bound=self.bound.union(names), where=where, at=0)

    def read(self, tokens: Tokens, *names: str) -> Node:
        """All of the tokens as one expression, with further names bound."""
        inner = self.within(tokens, *names)
        node = inner.expression()
        if inner.token is not END:
            raise inner.unexpected()
        if any(token.text == r"\dots" for token in tokens) and node.has(DOTS.op):
            inner.without_dots(Op.SUM, [DOTS])
        if node.size > LARGEST_TREE:
            cause = f"定義を展開した式が大きすぎます（上限は {LARGEST_TREE:,} 要素）。"
            raise Fault(inner.where, cause + "定義の入れ子を減らしてください。")
        return node

    def arguments(self, bracket: Token) -> list[Node]:
        return [self.read(piece) for piece in split(bracket.inside, ",", ";", r"\mid")]

    @property
    def token(self) -> Token:
        return self.tokens[self.at] if self.at < len(self.tokens) else END

    def peek(self, ahead: int) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.token.text in texts and self.token.kind != "text" else None

    def scripts(self) -> tuple[Tokens, Tokens]:
        """What stands below and above an operator."""
        found: dict[str, Tokens] = {}
        while self.token.text in ("_", "^") and self.token.parts and self.token.text not in found:
            script = self.take()
            found[script.text] = script.inside
        return found.get("_", ()), found.get("^", ())

    def unexpected(self) -> Fault:
        token = self.token
        if token is END:
            offset = self.tokens[-1].offset if self.tokens else self.where
            return Fault(offset, "式が途中で終わっています。続きを書くか、余分な記号を消してください。")
        if token.kind == "text" or not token.text.isascii():
            return Fault(
                token.offset, rf"式の途中に文「{token.text}」があります。行末の `\because` の後に移してください。"
            )
        if token.text.startswith("\\") and token.text not in (*RELATIONS, *TIMES, r"\mid") and not token.parts:
            cause = f"`{token.text}` は検算できない命令です。"
            return Fault(token.offset, cause + "つづりを確かめるか、使える記法で書き直してください。")
        return Fault(token.offset, f"ここに `{spell([token])}` は置けません。前後の記号と括弧を確かめてください。")

    def ambiguous(self, token: Token, *spellings: str) -> bool:
        offers = " か ".join(f"`{spelling}`" for spelling in spellings)
        return self.doubt(token, f"二通りに読めます。{offers} のどちらかに書き直してください。")

    def doubt(self, token: Token, message: str | Message) -> bool:
        """Refuse. A parser that reads on instead says whether to take the first spelling, the narrower one."""
        if self.scope.guess is None:
            raise Fault(token, message)
        self.scope.doubted = True
        return self.scope.guess == "narrow"

    def expression(self) -> Node:
        terms = [self.signed(self.term)]
        while self.token.text in ("+", "-"):
            terms.append(self.signed(self.term))
        return joined(Op.ADD, self.without_dots(Op.SUM, terms))

    def without_dots(self, op: Op, terms: list[Node]) -> list[Node]:
        if DOTS not in terms and -DOTS not in terms:
            return terms
        if found := filled(op, terms):
            return found
        dots = next((token.offset for token in self.tokens if token.text == r"\dots"), self.where)
        raise Fault(dots, r"`\cdots` で省いた項の規則が分かりません。`\sum` や `\prod` で書いてください。")

    def signed(self, read: Callable[[], Node]) -> Node:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign.text == "-"
        return -read() if negative else read()

    def term(self) -> Node:
        return product(self.factors())

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "text":
            return is_name(token)
        return token.kind != "sign" or token.text in self.forms or token.text in self.operators

    def factors(self) -> list[Factor]:
        found = self.factor()
        while len(found) < LONGEST_TERM:
            if times := self.accept(*TIMES):
                found += [Factor(self.signed(self.term), times)] if self.token.text in "+-" else self.factor()
            elif slash := self.accept("/"):
                found += self._divisor(slash, found)
            elif self.starts_factor():
                found += self.factor()
            elif len(found) > 1 and any(factor.node == DOTS for factor in found):
                return self._dotted_product(found)
            else:
                return found
        raise Fault(self.where, f"積の因子が多すぎます（上限は {LONGEST_TERM} 個）。一部に名前を付けてください。")

    def _dotted_product(self, found: list[Factor]) -> list[Factor]:
        dots = next(factor.token for factor in found if factor.node == DOTS)
        return [Factor(node, dots) for node in self.without_dots(Op.PROD, [factor.node for factor in found])]

    def _divisor(self, slash: Token, before: list[Factor]) -> list[Factor]:
        start = self.at
        first, *others = self.factor()
        if self.starts_factor() and not others:
            middle = self.at
            others = self.factor()
            if others[0].node.op != Op.DIFFERENTIAL:
                top, below, rest = (
                    spell(part) for part in ([before[-1].token], self.tokens[start:middle], [self.peek(-1)])
                )
                if not self.ambiguous(
                    slash, rf"\frac{{{top}}}{{{below}}} {rest}", rf"\frac{{{top}}}{{{below} {rest}}}"
                ):
                    return [Factor(ONE / product([first, *others]), slash)]
        return [Factor(ONE / first.node, slash, first.big), *others]

    def factor(self) -> list[Factor]:
        token = self.token
        for operator in self.operators.get(token.text, ()) if token.kind != "text" else ():
            if found := operator(self):
                return found
        return [Factor(self.postfix(self.atom()), token)]

    def atom(self) -> Node:
        token = self.token
        keys = ["name"] * is_name(token) if token.kind == "text" else [token.text, token.kind]
        for key in keys:
            for form in self.forms.get(key, ()):
                if node := form(self):
                    return node
        raise self.unexpected()

    def postfix(self, node: Node) -> Node:
        for _ in range(LONGEST_TERM // 10):
            if self.token.text == "!" and self.peek(1).text == "!":
                self.ambiguous(self.token, "(n!)!", r"\prod")
            if self.accept("!"):
                node = gamma(node + 1)
            elif power := self.accept("^"):
                node = (
                    apply(Op.TRANSPOSE, node) if spell(power.inside) in TRANSPOSES else node ** self.read(power.inside)
                )
            elif self.token.text == "_" and node.op != Op.NUM:
                indices = [token for token in self.take().inside if token.text != ","]
                node = apply(Op.ENTRY, node, *(self.read([index]) for index in indices))
            else:
                break
            refuse_huge(node, self.peek(-1).offset)
        return node


def product(factors: list[Factor]) -> Node:
    nodes: list[Node] = []
    for factor in factors:
        if factor.token.text == "/" and nodes:
            nodes = [joined(Op.MUL, nodes) / factor.node.args[1]]
        else:
            nodes.append(factor.node)
    return joined(Op.MUL, nodes)


def _square_root(parser: Parser[Any]) -> Node:
    radicand, *degree = (parser.read(part) for part in parser.take().parts)
    return root(radicand, degree[0]) if degree else radicand**HALF


def _command(op: Op) -> Form:
    return lambda parser: apply(op, *(parser.read(part) for part in parser.take().parts))


def _binomial(parser: Parser[Any]) -> Node:
    """With a list below, the multinomial coefficient."""
    above, below = parser.take().parts
    if len(pieces := split(below, ",")) == 1:
        return apply(Op.BINOM, parser.read(above), parser.read(below))
    factorials = [DOTS if spell(piece) == r"\dots" else gamma(parser.read(piece) + 1) for piece in pieces]
    return gamma(parser.read(above) + 1) / joined(Op.MUL, parser.within(below).without_dots(Op.PROD, factorials))


def _left_script(parser: Parser[Any]) -> Node | None:
    """`{}^t A` for a transpose, `{}_nC_k`, and `{}_nP_k` for permutations."""
    if parser.peek(1).text == "^":
        parser.at += 2
        return apply(Op.TRANSPOSE, parser.atom())
    letter = parser.peek(2).text.removeprefix(r"\mathrm").strip("{}")
    if (parser.peek(1).text, parser.peek(3).text) != ("_", "_") or letter not in ("C", "P"):
        return None
    _, total, _, chosen = (parser.take() for _ in range(4))
    count = apply(Op.BINOM, parser.read(total.inside), parser.read(chosen.inside))
    return count if letter == "C" else count * gamma(count.args[1] + 1)


ARITHMETIC: dict[str, Form] = {
    "number": lambda parser: num(Fraction(parser.take().text)),
    r"\infty": lambda parser: Node(Op.INFINITY, map(parser.read, parser.take().parts)),
    r"\frac": _command(Op.DIV),
    r"\binom": _binomial,
    r"\dots": lambda parser: Node(Op.DOTS, map(parser.read, parser.take().parts)),
    r"\sqrt": _square_root,
    "{}": _left_script,
    r"\lvert \rvert": _command(Op.ABS),
    r"\lVert \rVert": _command(Op.NORM),
    r"\lfloor \rfloor": _command(Op.FLOOR),
    r"\lceil \rceil": lambda parser: -apply(Op.FLOOR, -parser.read(parser.take().inside)),
    **dict.fromkeys(("( )", "[ ]", r"\{ \}"), lambda parser: parser.read(parser.take().inside)),
}
