"""Spellings that have a usual meaning but could be read otherwise, and a way to show which was taken."""

from itertools import pairwise

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import Node, var
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.syntax.tokens import Tokens, descend, split

BIG_OPERATORS = (r"\sum", r"\prod", r"\lim", r"\sup", r"\inf", r"\max", r"\min")
REACHING = (Op.SUM, Op.PROD, Op.LIM, Op.SUP, Op.INF, Op.GREATEST, Op.LEAST)


def is_doubtful(side: Tokens) -> bool:
    for tokens in descend(side):
        terms = split(tokens, "+", "-")
        if any(token.guessed for token in tokens) or any(map(_has_open_function, terms)):
            return True
        if any(map(_has_open_operator, terms[:-1])) or any(map(_lacks_range, terms)):
            return True
    return False


def _has_open_function(term: Tokens) -> bool:
    """`\\log 2\\pi\\sigma^2`, whose operand runs on."""
    factors = [token for token in term if token.text not in ("_", "^", "'")]
    starts = [at for at, token in enumerate(factors) if token.text in FUNCTIONS]
    return any(
        [token.kind in ("name", "number") for token in factors[at + 1 : at + 3]] == [True, True] for at in starts
    )


def _has_open_operator(term: Tokens) -> bool:
    """`\\sum_i a_i + b`, where the sum ends before the plus."""
    return any(token.text in BIG_OPERATORS for token in term) and term[-1].kind != "bracket"


def _lacks_range(term: Tokens) -> bool:
    return any(a.text in BIG_OPERATORS and b.text == "_" and len(b.inside) == 1 for a, b in pairwise(term))


def bracketed(node: Node) -> str:
    """With each big operator and all that it takes in between brackets, and defined names as they were written."""
    return latex(_folded(node))


def _folded(node: Node) -> Node:
    if node.op == Op.NAMED and "#" not in node.name and not node.body.free:
        return var(node.name)
    folded = node.map(_folded)
    return var(rf"\left({latex(folded)}\right)") if node.op in REACHING else folded
