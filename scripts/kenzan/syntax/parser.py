"""Parse one side of a step, by recursive descent with the page's scope in hand. All input is consumed or refused."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Protocol, TypeVar

from kenzan.core.diagnostic import Fault, Message, message
from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, apply, joined
from kenzan.core.vocabulary import gamma
from kenzan.syntax.ellipsis import DOTS, double_factorial, filled
from kenzan.syntax.magnitude import refuse_huge
from kenzan.syntax.names import TRANSPOSES, index_lists, is_name
from kenzan.syntax.spelling import RELATIONS
from kenzan.syntax.tokens import Token, Tokens, pieces, scripts_at, spell, texts

LARGEST_TREE = 20_000
LONGEST_TERM = 200
TIMES = (r"\cdot", r"\times")
END = Token("", 0, 0)
FIRST = "any token"  # the key of the forms that are tried before all others


class Guessing(Protocol):
    guess: Literal["narrow", "wide"] | None
    doubted: bool


Meanings = TypeVar("Meanings", bound=Guessing)

# A form reads the construct that starts at the parser's token, or returns None and reads nothing.
Form = Callable[["Parser[Any]"], Node | None]
# An operator does the same for a construct that takes in the factors after it.
Operator = Callable[["Parser[Any]"], "list[Factor] | None"]
# An infix gets the factors before its sign too, and gives the whole term.
Infix = Callable[["Parser[Any]", "list[Factor]"], "list[Factor] | None"]
# Something that the parser built, its tokens, and its head: a sign, a command, a name, or one of these groups.
Part = tuple[Node, Tokens, str]
SUM, TERM, FACTOR = GROUPS = ("a sum", "a term", "a factor")


@dataclass(slots=True)
class Factor:
    node: Node
    token: Token
    big: bool = False  # a sum, an integral, a limit...


@dataclass(frozen=True)
class Grammar:
    forms: Mapping[str, Sequence[Form]]  # by a token's text, or else its kind; each is tried in turn
    operators: Mapping[str, Operator]  # by a token's text
    primed: Callable[["Parser[Any]", Node], Node]  # what a prime makes of something that is no name
    dotted: Infix  # what a `\cdot` makes of its term, where it is more than a sign of multiplication


@dataclass(slots=True)
class Parser(Generic[Meanings]):
    scope: Meanings  # only the forms look into it
    grammar: Grammar
    tokens: list[Token] = field(default_factory=list)
    bound: frozenset[str] = frozenset()
    where: int = 0  # for a fault in an empty formula
    integrated: list[str] = field(default_factory=list)  # the chain's variables of integration so far
    parts: list[Part] = field(default_factory=list)  # all that the chain has built so far, inner ones first
    grouped: int = -1  # where the inside begins of the last bracket that does nothing but group
    at: int = 0

    def within(self, tokens: Tokens, *names: str) -> "Parser[Meanings]":
        where = tokens[0].offset if tokens else self.tokens[self.at - 1].offset if self.at else self.where
        bound = self.bound.union(names)
        return Parser(self.scope, self.grammar, [*tokens], bound, where, self.integrated, self.parts, self.grouped)

    def read(self, tokens: Tokens, *names: str) -> Node:
        """All of the tokens as one expression, with further names bound."""
        inner = self.within(tokens, *names)
        node = inner.expression()
        if inner.token is not END:
            raise inner.unexpected()
        if node.has(DOTS.op) and r"\dots" in texts(tokens):
            inner.without_dots(Op.SUM, [DOTS])
        if node.size > LARGEST_TREE:
            raise Fault(inner.where, "formula.too-large", limit=f"{LARGEST_TREE:,}")
        return node

    def _built(self, node: Node, start: int, head: str) -> Node:
        """Record that the tokens from `start` to here gave the node."""
        self.parts.append((node, self.tokens[start : self.at], head))
        return node

    def arguments(self, bracket: Token) -> list[Node]:
        return [self.read(piece) for piece in pieces(bracket)]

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
        below, above, self.at = scripts_at(self.tokens, self.at)
        return below, above

    def unexpected(self) -> Fault:
        token = self.token
        if token is END:
            return Fault(self.tokens[-1] if self.tokens else self.where, "formula.unfinished")
        if token.kind == "text" or not token.text.isascii():
            return Fault(token, "formula.prose", text=token.text)
        if token.text.startswith("\\") and token.text not in (*RELATIONS, *TIMES, r"\mid") and not token.parts:
            return Fault(token, "formula.unknown-command", command=token.text)
        return Fault(token, "formula.misplaced", text=spell([token]))

    def ambiguous(self, token: Token, narrow: str, wide: str) -> bool:
        return self.doubt(token, message("formula.ambiguous", one=narrow, other=wide))

    def doubt(self, token: Token, cause: str | Message) -> bool:
        """Refuse, unless the scope asks for a guess. Then say whether to take the narrower of the two readings."""
        if self.scope.guess is None:
            raise Fault(token, cause)
        self.scope.doubted = True
        return self.scope.guess == "narrow"

    def expression(self) -> Node:
        start, terms = self.at, [self.signed(self.term)]
        while self.token.text in ("+", "-"):
            terms.append(self.signed(self.term))
        return self._built(joined(Op.ADD, self.without_dots(Op.SUM, terms)), start, SUM)

    def without_dots(self, op: Op, terms: list[Node]) -> list[Node]:
        if not any(term.has(DOTS.op) and term in (DOTS, -DOTS) for term in terms):
            return terms
        if found := filled(op, terms):
            return found
        dots = next((token.offset for token in self.tokens if token.text == r"\dots"), self.where)
        raise Fault(dots, "formula.dots")

    def signed(self, read: Callable[[], Node]) -> Node:
        start, negative = self.at, False
        while sign := self.accept("+", "-"):
            negative ^= sign.text == "-"
            self._built(Node(Op.NUM, name=f"{sign.text}1"), self.at - 1, sign.text)
        return self._built(-read() if negative else read(), start, TERM)

    def term(self) -> Node:
        return product(self.factors())

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "text":
            return is_name(token)
        return token.kind != "sign" or token.text in self.grammar.forms or token.text in self.grammar.operators

    def factors(self) -> list[Factor]:
        found = self.factor()
        while len(found) < LONGEST_TERM:
            if times := self.accept(*TIMES):
                if times.text == r"\cdot" and (term := self.grammar.dotted(self, found)):
                    return term
                found += [Factor(self.signed(self.term), times)] if self.token.text in "+-" else self.factor()
            elif slash := self.accept("/"):
                found += self._divisor(slash, found)
            elif self.starts_factor():
                found += self.factor()
            elif len(found) > 1 and (dots := next((each.token for each in found if each.node.op == DOTS.op), None)):
                return [Factor(node, dots) for node in self.without_dots(Op.PROD, [each.node for each in found])]
            else:
                return found
        raise Fault(self.where, "formula.too-many-factors", limit=LONGEST_TERM)

    def _divisor(self, slash: Token, before: list[Factor]) -> list[Factor]:
        start = self.at
        first, *others = self.factor()
        if self.starts_factor() and not others:
            top, below, middle = spell([before[-1].token]), spell(self.tokens[start : self.at]), self.at
            others = self.factor()
            rest = spell(self.tokens[middle : self.at])
            spellings = rf"\frac{{{top}}}{{{below}}} {rest}", rf"\frac{{{top}}}{{{below} {rest}}}"
            if others[0].node.op != Op.DIFFERENTIAL and not self.ambiguous(slash, *spellings):
                return [Factor(ONE / product([first, *others]), slash)]
        return [Factor(ONE / first.node, slash, first.big), *others]

    def factor(self) -> list[Factor]:
        start, token = self.at, self.token
        operator = self.grammar.operators.get(token.text)
        if operator and token.kind != "text" and (found := operator(self)):
            self._built(product(found), start, token.text)
            return found
        return [Factor(self._built(self.postfix(self.atom()), start, FACTOR), token)]

    def atom(self) -> Node:
        start, token = self.at, self.token
        if token.kind == "text" and not is_name(token):
            raise self.unexpected()
        for key in (FIRST, "name") if token.kind == "text" else (FIRST, token.text, token.kind):
            for form in self.grammar.forms.get(key, ()):
                if node := form(self):
                    is_named = is_name(token) and node.op in (Op.VAR, Op.CALL, Op.NAMED)
                    return self._built(node, start, node.name if is_named else token.text)
        raise self.unexpected()

    def postfix(self, node: Node) -> Node:
        for _ in range(LONGEST_TERM // 10):
            if self.accept("!"):
                refuse_huge(gamma(node + 1), self.peek(-1))
                node = double_factorial(node) if self.accept("!") else gamma(node + 1)
            elif power := self.accept("^"):
                node = self._raised(node, power.inside)
            elif self.token.text == "_" and self.token.parts and node.op != Op.NUM:
                node = apply(Op.ENTRY, node, *self._entry_indices(self.take()))
            elif self.accept("'"):
                node = self.grammar.primed(self, node)
            else:
                break
            refuse_huge(node, self.peek(-1))
        return node

    def _raised(self, node: Node, power: Tokens) -> Node:
        if spell(power) in TRANSPOSES:
            return apply(Op.TRANSPOSE, node)
        if spell(power) == r"\mathrm{-T}" or (spell(power[:1]) == "-" and spell(power[1:]) in TRANSPOSES):
            return apply(Op.INVERSE, apply(Op.TRANSPOSE, node))
        return node ** self.read(power)

    def _entry_indices(self, script: Token) -> list[Node]:
        """In `(AB)_{12}` each digit is an index."""
        if not (readings := index_lists(script.inside)):
            raise Fault(script, "formula.misplaced", text=spell([script]))
        return [self.read(index) for index in max(readings, key=len)]


def product(factors: list[Factor]) -> Node:
    nodes: list[Node] = []
    for factor in factors:
        if factor.token.text == "/" and nodes:
            nodes = [joined(Op.MUL, nodes) / factor.node.args[1]]
        else:
            nodes.append(factor.node)
    return joined(Op.MUL, nodes)
