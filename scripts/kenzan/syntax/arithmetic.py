"""The forms that mean the same on every page: numerals, fractions, roots, brackets and binomial coefficients."""

from fractions import Fraction
from typing import Any

from kenzan.core.op import Op
from kenzan.core.tree import HALF, Node, apply, joined, num
from kenzan.core.vocabulary import gamma, root
from kenzan.syntax.ellipsis import DOTS
from kenzan.syntax.parser import Form, Parser
from kenzan.syntax.tokens import spell, split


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


def _numeral(parser: Parser[Any]) -> Node:
    numeral, following, third = parser.take(), parser.token, parser.peek(1)
    if following.text == r"\frac" and all(spell(part).isdigit() for part in following.parts):
        fraction = spell([following])
        parser.ambiguous(numeral, rf"{numeral.text} \cdot {fraction}", f"{numeral.text} + {fraction}")
    if following.text in ("e", "E") and third.kind == "number":
        factors, power = rf"{numeral.text} \cdot e \cdot {third.text}", rf"{numeral.text} \times 10^{{{third.text}}}"
        parser.ambiguous(numeral, factors, power)
    return num(int(numeral.text) if numeral.text.isdigit() else Fraction(numeral.text))


def _group(parser: Parser[Any]) -> Node:
    inside = parser.take().inside
    is_plain = bool(inside) and parser.token.text not in ("^", "!")
    inner = parser.within(inside)
    inner.grouped = inside[0].offset if is_plain else -1
    node = inner.read(inside)
    if parser.token.text == "( )" and len(parser.token.inside) == 1 and node.has(Op.NAMED):
        argument = spell([parser.token])
        parser.ambiguous(parser.token, rf"(f + g) \cdot {argument}", f"f{argument} + g{argument}")
    return node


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
    "number": _numeral,
    r"\infty": _command(Op.INFINITY),
    r"\frac": _command(Op.DIV),
    r"\binom": _binomial,
    r"\dots": _command(Op.DOTS),
    r"\sqrt": _square_root,
    "{}": _left_script,
    r"\lvert \rvert": _command(Op.ABS),
    r"\lVert \rVert": _command(Op.NORM),
    r"\lfloor \rfloor": _command(Op.FLOOR),
    r"\lceil \rceil": lambda parser: -apply(Op.FLOOR, -parser.read(parser.take().inside)),
    **dict.fromkeys(("( )", "[ ]", r"\{ \}"), _group),
}
