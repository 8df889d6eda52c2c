"""What one relation between two sides claims."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, bind, joined, names, rel
from kenzan.meaning.chance.laws import independence_claim
from kenzan.meaning.forms.operators import read_approach
from kenzan.meaning.givens.conditions import Approach
from kenzan.meaning.givens.matrix_givens import definite_claim
from kenzan.meaning.linear.vectors import shape_of
from kenzan.meaning.rows import claims, extremisers, two_points
from kenzan.meaning.rows.arrows import ZEROS, Link
from kenzan.meaning.rows.doubts import bracketed, is_doubtful
from kenzan.meaning.rows.steps import Assumption, Claim
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import has_double_sign, read_claim, read_set
from kenzan.syntax.fields import is_names, letters_in
from kenzan.syntax.spelling import ORDERINGS
from kenzan.syntax.tokens import Token, Tokens, spell, split, texts

IN_PROBABILITY = ("p", "P", r"\mathrm{p}", r"\mathrm{P}", r"\mathbb{P}")


@dataclass
class LinkReader:
    """Reads the links of one statement, each side once."""

    parser: Reader
    head: Tokens  # the first side
    values: dict[tuple[Token, ...], Node] = field(default_factory=dict)

    def side(self, tokens: Tokens) -> Node:
        key = tuple(tokens)
        if key not in self.values:
            self.values[key] = self.parser.read(tokens)
        return self.values[key]

    def read_sides(self, link: Link) -> tuple[Node | None, ...]:
        return tuple(self.values.get(tuple(side)) for side in (link.left, link.right))

    def readings(self, link: Link, typed: Callable[[Tokens], str]) -> tuple[tuple[str, str], ...]:
        """Each side that readers could take in another way, as typed and as it was read."""
        sides = zip((link.left, link.right), self.read_sides(link), strict=True)
        return tuple((typed(side), bracketed(value)) for side, value in sides if value and is_doubtful(side))

    def claim(self, link: Link, approach: Approach | None, under: Callable[[Node], Assumption]) -> Claim:
        """`under` gives the row's conditions, which depend on the letters that the claim binds."""
        self.parser.where = link.sign.offset
        sign = link.sign.text
        if sign == "=" and any(map(extremisers.is_extremiser, (link.left, link.right))):
            return self._extremiser(link, under)
        if sign == r"\propto" and ONE in shape_of(self.parser.scope, self.side(link.left)):
            statement = claims.parallel(self.side(link.left), self.side(link.right))
            return Claim(statement, under(statement))
        if sign == r"\propto" or (sign == "=" and any(map(claims.without_constant, (link.left, link.right)))):
            return self._unchanging(link, under)
        claim = self._approximation(link) if sign == r"\approx" else Claim(self._statement(link, approach))
        statement = claims.without_differentials(claim.statement)
        return replace(claim, statement=statement, under=under(statement))

    def _statement(self, link: Link, approach: Approach | None) -> Node:
        sign, tokens = link.sign, link.tokens
        if sign.text in (r"\in", r"\notin"):
            return self._membership(link)
        if sign.text == r"\to":
            return self._limit(link, approach)
        if sign.text == r"\perp" and (product := independence_claim(self.parser, tokens)):
            return product
        if sign.text in (r"\succ", r"\succeq") and spell(link.right) in ZEROS:
            return definite_claim(self.parser.scope, self.side(link.left), sign)
        if sign.text not in ORDERINGS:
            raise claims.Unevaluable
        comma = next((token for token in link.right if token.text == ","), None)
        if comma and sign.text == "=" and not is_names(link.left):
            raise Fault(comma, "claims.list-of-values")
        if has_double_sign(tokens) or "," in texts(tokens):
            return read_claim(self.parser, tokens)
        digits = link.right[:-1] if spell(link.right[-1:]) == r"\dots" else ()
        if sign.text == "=" and "." in spell(digits) and (place := claims.last_place(digits)):
            return claims.begins_with(self.side(link.left), self.side(digits), place)
        left, right = self.side(link.left), self.side(link.right)
        if left.has(Op.ORDER_SYMBOL) or right.has(Op.ORDER_SYMBOL):
            return claims.order(left, right, sign, approach)
        is_by_cases = any(texts(side) == ["cases"] for side in (link.left, link.right))
        return claims.in_every_case(rel(left, sign.text, right)) if is_by_cases else rel(left, sign.text, right)

    def _membership(self, link: Link) -> Node:
        """Sizes are settled while reading. What is left to check of a matrix is that it has a value."""
        domain = read_set(self.parser, link.right)
        size = domain.args if domain.op == Op.MATRICES else ()
        members = [] if has_double_sign(link.left) else [self.side(each) for each in split(link.left, ",")]
        if any(shape_of(self.parser.scope, member) != size for member in members):
            raise Fault(link.sign, "claims.other-size", formula=spell(link.left), set=spell(link.right))
        if size and members and link.sign.text == r"\in":
            return joined(Op.AND, (rel(member, "=", member) for member in members))
        return read_claim(self.parser, link.tokens)

    def _limit(self, link: Link, approach: Approach | None) -> Node:
        """The arrow's labels say where the limit goes, and in which sense."""
        modes = []
        for label in link.sign.parts:
            if limit := read_approach(self.parser, label):
                approach = limit
            else:
                modes.append(spell(label))
        if approach is None:
            raise claims.Unevaluable
        if letters_in([*link.left, *link.right]) <= {approach[0], "e", r"\pi"}:
            modes = []  # of a sequence of numbers, every sense is the usual one
        if not all(mode in IN_PROBABILITY for mode in modes):
            raise claims.Unevaluable
        left, right = self.side(link.left), self.side(link.right)
        if modes:
            return claims.order(left, right + Node(Op.ORDER_SYMBOL, [ONE], "o_p"), link.sign.instead("="), approach)
        return rel(bind(Op.LIM, approach[0], left, approach[1]), "=", right)

    def _approximation(self, link: Link) -> Claim:
        for formula, numeral in ((link.left, link.right), (link.right, link.left)):
            if place := claims.last_place(numeral):
                value = self.side(formula)
                if names(value):
                    break
                # The zeros of `22000` may be digits or only places, and `\approx 0` may mean small.
                doubt = None if "." in spell(numeral) else message("claims.whole-approximation")
                return Claim(claims.rounded(value, self.side(numeral), place), doubt=doubt)
        raise claims.Unevaluable

    def _unchanging(self, link: Link, under: Callable[[Node], Assumption]) -> Claim:
        variables = [self.parser.read(each) for each in two_points.arguments_of(self.head, link.sign)]
        if link.sign.text == r"\propto":
            quantity = self.side(link.left) / self.side(link.right)
        else:
            left, right = (self.side(claims.without_constant(each) or each) for each in (link.left, link.right))
            quantity = left - right
        if quantity.has(Op.ORDER_SYMBOL, Op.DIFFERENTIAL):
            raise claims.Unevaluable
        return two_points.unchanging(self.parser.scope, quantity, variables, under(quantity), link.sign)

    def _extremiser(self, link: Link, under: Callable[[Node], Assumption]) -> Claim:
        first, second = sorted((link.left, link.right), key=extremisers.is_extremiser, reverse=True)
        scope, best = self.parser.scope, extremisers.read_extremiser(self.parser, first)
        if extremisers.is_extremiser(second):
            other = extremisers.read_extremiser(self.parser, second)
            return extremisers.same_point(scope, best, other, under(best.binder))
        return extremisers.attained_at(scope, best, self.side(second), under(best.binder))
