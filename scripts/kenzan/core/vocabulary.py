"""The built-in functions. Most are written with a few primitives, so a new one is usually one row of `FUNCTIONS`."""

from collections.abc import Callable
from dataclasses import dataclass

from kenzan.core.op import Op
from kenzan.core.tree import HALF, INTEGERS, ONE, PI, TRUE, ZERO, Node, apply, negated, num, rel


@dataclass(frozen=True)
class Primitive:
    """A function of one real number that the evaluator and the prover both know."""

    latex: str
    ball: str  # the method of python-flint's `arb`
    sympy: str
    defined: Callable[[Node], Node] = lambda x: TRUE
    smooth: Callable[[Node], Node] = lambda x: TRUE  # where it has every derivative, given that it is defined


def off_the_poles(x: Node) -> Node:
    return apply(Op.OR, rel(x, ">", 0), negated(apply(Op.MEMBER, x, INTEGERS)))


PRIMITIVES = {
    Op.EXP: Primitive(r"\exp", "exp", "exp"),
    Op.LOG: Primitive(r"\log", "log", "log", lambda x: rel(x, ">", 0)),
    Op.SIN: Primitive(r"\sin", "sin", "sin"),
    Op.COS: Primitive(r"\cos", "cos", "cos"),
    Op.ATAN: Primitive(r"\arctan", "atan", "atan"),
    Op.ASIN: Primitive(r"\arcsin", "asin", "asin", lambda x: rel(x**2, r"\le", 1), lambda x: rel(x**2, "<", 1)),
    Op.GAMMA: Primitive(r"\Gamma", "gamma", "gamma", off_the_poles),
    Op.DIGAMMA: Primitive(r"\psi", "digamma", "digamma", off_the_poles),
    Op.ERF: Primitive(r"\mathrm{erf}", "erf", "erf"),
    Op.ABS: Primitive("", "__abs__", "Abs", smooth=lambda x: rel(x, r"\ne", 0)),
    Op.FLOOR: Primitive("", "floor", "floor", smooth=lambda x: negated(apply(Op.MEMBER, x, INTEGERS))),
}


def _exp(x: Node) -> Node:
    return apply(Op.EXP, x)


def gamma(x: Node) -> Node:
    return apply(Op.GAMMA, x)


def root(x: Node, degree: Node) -> Node:
    """An odd root is real on both sides of zero, which a fractional power is not."""
    if degree.op == Op.NUM and degree.value % 2 == 1:
        return apply(Op.CASES, x ** (ONE / degree), rel(x, r"\ge", ZERO), -((-x) ** (ONE / degree)), TRUE)
    return x ** (ONE / degree)


FUNCTIONS: dict[str, Callable[[Node], Node]] = {
    **{row.latex: (lambda x, op=op: apply(op, x)) for op, row in PRIMITIVES.items() if row.latex},
    r"\tan": lambda x: apply(Op.SIN, x) / apply(Op.COS, x),
    r"\cot": lambda x: apply(Op.COS, x) / apply(Op.SIN, x),
    r"\sec": lambda x: ONE / apply(Op.COS, x),
    r"\csc": lambda x: ONE / apply(Op.SIN, x),
    r"\arccos": lambda x: PI / 2 - apply(Op.ASIN, x),
    r"\sinh": lambda x: (_exp(x) - _exp(-x)) / 2,
    r"\cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    r"\tanh": lambda x: (_exp(x) - _exp(-x)) / (_exp(x) + _exp(-x)),
    r"\coth": lambda x: (_exp(x) + _exp(-x)) / (_exp(x) - _exp(-x)),
    r"\mathrm{sech}": lambda x: num(2) / (_exp(x) + _exp(-x)),
    r"\mathrm{arsinh}": lambda x: apply(Op.LOG, x + (x**2 + 1) ** HALF),
    r"\mathrm{artanh}": lambda x: apply(Op.LOG, (x + 1) / (ONE - x)) / 2,
    r"\mathrm{erfc}": lambda x: ONE - apply(Op.ERF, x),
    r"\mathrm{sgn}": lambda x: apply(Op.CASES, ONE, rel(x, ">", 0), -ONE, rel(x, "<", 0), ZERO, TRUE),
    r"\det": lambda x: apply(Op.DET, x),
    r"\mathrm{tr}": lambda x: apply(Op.TRACE, x),
}
# These letters are functions only where the page does not use them otherwise.
LETTERS: dict[tuple[str, int], Callable[..., Node]] = {
    (r"\Gamma", 1): FUNCTIONS.pop(r"\Gamma"),
    (r"\psi", 1): FUNCTIONS.pop(r"\psi"),
    ("B", 2): lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
}
LETTERS[r"\mathrm{B}", 2] = LETTERS["B", 2]
INVERSES = {r"\sin": r"\arcsin", r"\cos": r"\arccos", r"\tan": r"\arctan", r"\tanh": r"\mathrm{artanh}"}
# After these, `f(x)^2` can only be the square of the value.
BRACKETED = {r"\exp", r"\det", r"\mathrm{tr}", r"\mathrm{erf}", r"\mathrm{erfc}", r"\mathrm{sgn}"}
