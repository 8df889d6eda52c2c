"""Turn the relations that are not plain comparisons into ones that are: differentials, decimals and orders."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import CONVERSE, ONE, TRUE, ZERO, Node, apply, bind, conjuncts, joined, num, rel, var
from kenzan.meaning.trees import parts_of, replaced
from kenzan.syntax.tokens import Token, Tokens, spell
from kenzan.syntax.words import CONSTANT

ALLOWS = {"=": "=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "<>"}
DECIMAL = re.compile(r"[-+]?\d+(?:\.(?P<places>\d+))?(?:\\(?:times|cdot) 10\^\{(?P<exponent>[-+]?\d{1,4})\})?")


class Unevaluable(Exception):
    """The statement is well formed, but no computation can settle it."""


def without_differentials(claim: Node) -> Node:
    """`dz` for a defined z becomes its derivative times `d\\tau`, which is one more free variable."""
    found = {node.name: node.body for node in parts_of(claim, Op.DIFFERENTIAL)}
    if not found:
        return claim
    defined = {name: value for name, value in found.items() if value.op == Op.NAMED and len(found) > 1}
    bases = sorted(found.keys() - defined.keys())
    if (len(bases) > 1 and not defined) or any(not value.free & set(bases) for value in defined.values()):
        raise Unevaluable

    def slope(name: str, base: str) -> Node:
        return bind(Op.DIFF, base, defined[name], var(base)) if name in defined else ONE if name == base else ZERO

    def rewrite(node: Node) -> Node:
        if node.op == Op.DIFFERENTIAL:
            return joined(Op.ADD, (slope(node.name, base) * var(f"d{base}") for base in bases))
        factors = [arg.name for arg in node.args if arg.op == Op.DIFFERENTIAL] if node.op == Op.MUL else []
        if len(factors) < 2:
            return node.map(rewrite)
        if len(factors) != 2 or len(bases) != 2:
            raise Unevaluable
        (a, b), (c, d) = ([slope(name, base) for base in bases] for name in factors)
        area = apply(Op.ABS, a * d - b * c) * var(f"d{bases[0]}") * var(f"d{bases[1]}")
        return joined(Op.MUL, [*(rewrite(arg) for arg in node.args if arg.op != Op.DIFFERENTIAL), area])

    return rewrite(claim)


def without_constant(side: Tokens) -> list[Token] | None:
    """The side without its term `const.`; None if it has none."""
    for at, token in enumerate(side):
        before, after = side[max(at - 1, 0) : at], side[at + 1 : at + 2]
        if spell([token]) in (CONSTANT, f"({CONSTANT})") and all(sign.text in ("+", "-") for sign in (*before, *after)):
            rest = [*side[: at - len(before)], *side[at + 1 :]] or [replace(token, text="0", kind="number")]
            return without_constant(rest) or rest
    return None


def last_place(side: Tokens) -> Fraction | None:
    """The value of the last digit shown, if the side is a numeral such as `-1.25` or `3.1 \\times 10^{-4}`."""
    numeral = DECIMAL.fullmatch(spell(side))
    return Fraction(10) ** (int(numeral["exponent"] or 0) - len(numeral["places"] or "")) if numeral else None


def rounded(value: Node, numeral: Node, place: Fraction) -> Node:
    return rel(apply(Op.ABS, value - numeral), r"\le", num(place / 2))


def begins_with(value: Node, numeral: Node, place: Fraction) -> Node:
    """`3.14\\dots` shows the first digits, which are not rounded."""
    beyond = numeral - value if numeral.op == Op.NUM and numeral.value < 0 else value - numeral
    return apply(Op.AND, rel(beyond, r"\ge", 0), rel(beyond, "<", num(place)))


def parallel(left: Node, right: Node) -> Node:
    """Vectors are proportional where one is a multiple of the other, which makes their outer product symmetric."""
    return rel(left * apply(Op.TRANSPOSE, right), "=", right * apply(Op.TRANSPOSE, left))


def in_every_case(claim: Node) -> Node:
    """Where two cases of a side overlap, a reader takes both at their word, and not only the first."""
    turned = claim.map(_cases_reversed)
    return claim if turned == claim else apply(Op.AND, claim, turned)


def _cases_reversed(side: Node) -> Node:
    cases = list(zip(side.args[::2], side.args[1::2], strict=False)) if side.op == Op.CASES else []
    stated = [case for case in cases if case[1] != TRUE]
    if all(_exclude_each_other(one, other) for (_, one), (_, other) in combinations(stated, 2)):
        return side
    return apply(Op.CASES, *(part for case in (*reversed(stated), *cases[len(stated) :]) for part in case))


def _exclude_each_other(one: Node, other: Node) -> bool:
    for a, b in product(conjuncts(one), conjuncts(other)):
        if a.op == b.op == Op.MEMBER and b.body.op == a.body.op == Op.DIV and a != b:  # even and odd
            return True
        if a.op == b.op == Op.REL and {*a.args} == {*b.args}:
            sign = b.name if a.args == b.args else CONVERSE[b.name]
            if set(ALLOWS[a.name]).isdisjoint(ALLOWS[sign]):
                return True
    return False


def order(left: Node, right: Node, sign: Token, approach: tuple[str, Node] | None) -> Node:
    """Solve `left = right` for the one o or O in it, and divide by its argument."""
    symbols = parts_of(right, Op.ORDER_SYMBOL)
    if sign.text != "=" or len(symbols) != 1 or left.has(Op.ORDER_SYMBOL) or not _is_linear(right):
        raise Fault(sign, "claims.order-misplaced")
    if approach is None:
        raise Fault(sign, "claims.order-without-limit")
    symbol = symbols[0]
    at_zero, at_one = replaced(right, symbol, ZERO), replaced(right, symbol, ONE)
    remainder = left if right == symbol else (left - at_zero) / (at_one - at_zero)
    ratio = remainder if symbol.body == ONE else remainder / symbol.body
    if symbol.name == "o":
        return rel(bind(Op.LIM, approach[0], ratio, approach[1]), "=", ZERO)
    return bind(Op.ORDER, approach[0], ratio, approach[1], Node(Op.KIND, name=symbol.name))


def _is_linear(node: Node) -> bool:
    holders = [arg for arg in node.args if arg.has(Op.ORDER_SYMBOL)]
    carries = len(holders) == 1 and (node.op in (Op.ADD, Op.MUL) or (node.op == Op.DIV and holders[0] == node.body))
    return node.op == Op.ORDER_SYMBOL or (carries and _is_linear(holders[0]))
