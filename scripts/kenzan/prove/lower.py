"""From our tree to the prover's terms, and back for showing or evaluating a term."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce

import sympy as sp
from sympy.core.symbol import Str

from kenzan import tree
from kenzan.obligations import shape
from kenzan.problem import Declaration, Problem
from kenzan.prove import terms as t
from kenzan.prove.terms import Expr, Stuck
from kenzan.tree import Node

HEADS = {"exp": t.Exp, "log": t.Log, "abs": t.Abs, "gamma": t.Gamma, "binom": t.Binomial, "floor": t.Floor}
HEADS |= {"sin": t.Sin, "cos": t.Cos, "atan": t.Atan, "asin": t.Asin, "erf": t.Erf, "expect": t.Expect}
HEADS |= {"and": t.And, "or": t.Or, "range": t.Range, "add": sp.Add, "mul": sp.Mul}
BINDERS = {"sum": t.Sum, "prod": t.Prod, "int": t.Int, "sup": t.Sup, "lim": t.Lim, "diff": t.Diff, "all": t.All}
Locals = Mapping[str, Expr]
Values = tuple[tuple[str, Expr], ...]  # the same, as a key; the last for a name counts
Matrices = tuple[Declaration, ...]


def lower(node: Node, problem: Problem, at: Locals) -> Expr:
    matrices = tuple(entry for entry in problem.declarations if entry.values.op == "matrices")
    return _lower(node, matrices, tuple(at.items()))


@lru_cache(maxsize=50_000)
def _lower(node: Node, matrices: Matrices, at: Values) -> Expr:
    """Of a problem only its matrices matter here, so the steps of a page share their terms."""
    if node.op in tree.BINDERS:
        return _binder(node, matrices, at)
    problem, values = Problem(node, declarations=matrices), dict(at)
    args = [_lower(arg, matrices, at) for arg in node.args]
    sizes = [_lower(size, matrices, at) for size in shape(node, problem)] if node.name not in values else []
    match node.op:
        case "num":
            return sp.Rational(*node.value.as_integer_ratio())
        case "var" | "call" if sizes:
            return t.Matrix(t.Call(Str(node.name), *args), Str(problem.declared(node.name).values.name), *sizes)
        case "var":
            return values.get(node.name, sp.Symbol(node.name))
        case "call":
            return t.Call(Str(node.name), *args)
        case "rel":
            return _comparison(node.name, args[0] - args[1])
        case "member":
            return t.inside(*args)
        case "interval" | "set" | "approach" | "end":
            return {"interval": t.Interval, "set": t.Set}.get(node.op, t.Approach)(*args, Str(node.name))
        case "det" | "trace" | "inverse" | "entry":
            rows, columns = (_lower(size, matrices, at) for size in shape(node.body, problem))
            head = {"det": t.Det, "trace": t.Trace, "inverse": t.Inverse, "entry": t.Entry}[node.op]
            return head(*args, rows, columns)
        case "matrix":
            return t.Literal(sp.Tuple(*args), *sizes)
    return HEADS[node.op](*args) if node.op in HEADS else _operation(node.op, args)


def _comparison(sign: str, gap: Expr) -> Expr:
    if sign in ("=", r"\ne"):
        return t.Zero(gap) if sign == "=" else t.Not(t.Zero(gap))
    return (t.Pos if sign in "<>" else t.NonNeg)(gap if sign in (">", r"\ge") else -gap)


def _operation(op: str, args: list[Expr]) -> Expr:
    match op, args:
        case "pi" | "infinity" | "identity", _:
            return {"pi": t.PI, "infinity": t.OO, "identity": t.ONE}[op]
        case "div", [top, bottom]:
            return top * bottom**-1
        case "pow", [base, exponent]:
            return base**exponent if exponent.is_Integer and abs(exponent) <= 1000 else t.Power(base, exponent)
        case "max" | "min", [a, b]:
            return (a + b + (1 if op == "max" else -1) * t.Abs(a - b)) / 2
        case "digamma", [x]:
            return t.Polygamma(t.ZERO, x)
        case "cases", [*branches, last, _]:
            pairs = list(zip(branches[1::2], branches[::2], strict=True))
            return reduce(lambda rest, pair: t.When(*pair, rest), reversed(pairs), last)
        case "not", [statement]:
            return t.negate(statement)
        case "implies", [premise, conclusion]:
            return t.Or(t.negate(premise), conclusion)
        case "iff", [a, b]:
            return t.And(t.Or(t.negate(a), b), t.Or(t.negate(b), a))
        case "scale" | "matmul", [a, b]:
            return a * b
        case "transpose", [matrix]:
            return t.Transposed(matrix)
        case "row", _:
            return sp.Tuple(*args)
    raise Stuck


def _binder(node: Node, matrices: Matrices, at: Values) -> Expr:
    if node.op == "order":
        raise Stuck
    variable = sp.Symbol(f"{node.name}~{node.size}")
    body, condition = (_lower(part, matrices, (*at, (node.name, variable))) for part in node.args[:2])
    domain, direction = _lower(node.domain, matrices, at), tree.EXTREMA.get(node.op, 1)
    if body.is_commutative and shape(node, Problem(node, declarations=matrices)):
        raise Stuck  # a multiple of the identity, whose size the term would lose
    return direction * t.close(BINDERS.get(node.op, t.Sup), variable, direction * body, domain, condition)


def lift(expr: Expr) -> Node:
    """The tree of a term without matrices or binders."""
    if expr.is_Rational:
        return tree.num(Fraction(expr.p, expr.q))
    if expr.is_Symbol:
        return tree.PI if expr == t.PI else tree.var(expr.name)
    if isinstance(expr, t.Call):
        return Node("call", map(lift, expr.args[1:]), expr.args[0].name)
    if isinstance(expr, t.Pos | t.NonNeg | t.Zero):
        sides = [
            sp.Add(*(sign * term for term in t.terms(expr.args[0]) if sign * t.factors(term)[0] > 0))
            for sign in (1, -1)
        ]
        sign = {t.Pos: ">", t.NonNeg: r"\ge", t.Zero: "="}[expr.func]
        flipped = sides[0].is_Rational and not sides[1].is_Rational
        left, right = map(lift, sides[:: -1 if flipped else 1])
        return tree.rel(left, tree.CONVERSE[sign] if flipped else sign, right)
    args = [lift(arg) for arg in expr.args]
    if expr.is_Pow or isinstance(expr, t.Power):
        return args[0] ** args[1]
    if isinstance(expr, t.Polygamma) and expr.args[0] == 0:
        return tree.apply("digamma", args[1])
    op = next((op for op, head in HEADS.items() if expr.func is head and op != "expect"), None)
    if op is None:
        raise Stuck
    return Node(op, args)
