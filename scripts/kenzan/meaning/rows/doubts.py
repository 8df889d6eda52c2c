"""Spellings that have a usual meaning but could be read otherwise, and a way to show which was taken."""

from itertools import pairwise

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import Node, var
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.syntax.tokens import Token, Tokens, descend, split, walk

BIG_OPERATORS = (r"\sum", r"\prod", r"\lim", r"\sup", r"\inf", r"\max", r"\min")
REACHING = (Op.SUM, Op.PROD, Op.LIM, Op.SUP, Op.INF, Op.GREATEST, Op.LEAST)


def is_doubtful(side: Tokens) -> bool:
    sums = (split(tokens, "+", "-") for tokens in descend(side) if len(tokens) > 1)
    return any(token.guessed for token in walk(side)) or any(map(_is_open, sums))


def _is_open(terms: list[list[Token]]) -> bool:
    """`\\sum_i a_i + b`, where the sum ends before the plus; one with no range; or a function that runs on."""
    ends_early = any(
        token.text in BIG_OPERATORS and term[-1].kind != "bracket" for term in terms[:-1] for token in term
    )
    pairs = (pair for term in terms for pair in pairwise(term))
    lacks_range = any(a.text in BIG_OPERATORS and b.text == "_" and len(b.inside) == 1 for a, b in pairs)
    return ends_early or lacks_range or any(map(_has_open_function, terms))


def _has_open_function(term: Tokens) -> bool:
    """`\\log 2\\pi\\sigma^2`, whose operand runs on."""
    factors = [token for token in term if token.text not in ("_", "^", "'")]
    operands = (factors[at + 1 : at + 3] for at, token in enumerate(factors) if token.text in FUNCTIONS)
    return any(len(pair) == 2 and {token.kind for token in pair} <= {"name", "number"} for pair in operands)


def bracketed(node: Node) -> str:
    """With each big operator and all that it takes in between brackets, and defined names as they were written."""
    return latex(_folded(node))


def _folded(node: Node) -> Node:
    if node.op == Op.NAMED and "#" not in node.name and not node.body.free:
        return var(node.name)
    folded = node.map(_folded)
    return var(rf"\left({latex(folded)}\right)") if node.op in REACHING else folded
