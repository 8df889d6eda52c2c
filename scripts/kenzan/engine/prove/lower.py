"""From our tree to the prover's terms, and back for showing or evaluating a term."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce

import sympy as sp
from sympy.core.symbol import Str

from kenzan.core import tree
from kenzan.core.op import Op
from kenzan.core.operations import shape
from kenzan.core.problem import Declaration, Problem
from kenzan.core.tree import Node
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr, Stuck

HEADS = {Op.EXP: t.Exp, Op.LOG: t.Log, Op.ABS: t.Abs, Op.GAMMA: t.Gamma, Op.BINOM: t.Binomial, Op.FLOOR: t.Floor}
HEADS |= {Op.SIN: t.Sin, Op.COS: t.Cos, Op.ATAN: t.Atan, Op.ASIN: t.Asin, Op.ERF: t.Erf, Op.EXPECT: t.Expect}
HEADS |= {Op.AND: t.And, Op.OR: t.Or, Op.RANGE: t.Range, Op.ADD: sp.Add, Op.MUL: sp.Mul}
BINDERS = {Op.SUM: t.Sum, Op.PROD: t.Prod, Op.INT: t.Int, Op.SUP: t.Sup, Op.LIM: t.Lim, Op.DIFF: t.Diff, Op.ALL: t.All}
Locals = Mapping[str, Expr]
Values = tuple[tuple[str, Expr], ...]  # the same, as a key; the last for a name counts
Matrices = tuple[Declaration, ...]


def lower(node: Node, problem: Problem, at: Locals) -> Expr:
    matrices = tuple(entry for entry in problem.declarations if entry.values.op == Op.MATRICES)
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
        case Op.NUM:
            return sp.Rational(*node.value.as_integer_ratio())
        case Op.VAR | Op.CALL if sizes:
            return t.Matrix(t.Call(Str(node.name), *args), Str(problem.declared(node.name).values.name), *sizes)
        case Op.VAR:
            return values.get(node.name, sp.Symbol(node.name))
        case Op.CALL:
            return t.Call(Str(node.name), *args)
        case Op.REL:
            return _comparison(node.name, args[0] - args[1])
        case Op.MEMBER:
            return t.inside(*args)
        case Op.INTERVAL | Op.SET | Op.APPROACH | Op.END:
            return {Op.INTERVAL: t.Interval, Op.SET: t.Set}.get(node.op, t.Approach)(*args, Str(node.name))
        case Op.DET | Op.TRACE | Op.INVERSE | Op.ENTRY:
            rows, columns = (_lower(size, matrices, at) for size in shape(node.body, problem))
            head = {Op.DET: t.Det, Op.TRACE: t.Trace, Op.INVERSE: t.Inverse, Op.ENTRY: t.Entry}[node.op]
            return head(*args, rows, columns)
        case Op.MATRIX:
            return t.Literal(sp.Tuple(*args), *sizes)
    return HEADS[node.op](*args) if node.op in HEADS else _operation(node.op, args)


def _comparison(sign: str, gap: Expr) -> Expr:
    if sign in ("=", r"\ne"):
        return t.Zero(gap) if sign == "=" else t.Not(t.Zero(gap))
    return (t.Pos if sign in "<>" else t.NonNeg)(gap if sign in (">", r"\ge") else -gap)


def _operation(op: Op, args: list[Expr]) -> Expr:
    match op, args:
        case Op.PI | Op.INFINITY | Op.IDENTITY, _:
            return {Op.PI: t.PI, Op.INFINITY: t.OO, Op.IDENTITY: t.ONE}[op]
        case Op.DIV, [top, bottom]:
            return top * bottom**-1
        case Op.POW, [base, exponent]:
            return base**exponent if exponent.is_Integer and abs(exponent) <= 1000 else t.Power(base, exponent)
        case Op.MAX | Op.MIN, [a, b]:
            return (a + b + (1 if op == Op.MAX else -1) * t.Abs(a - b)) / 2
        case Op.DIGAMMA, [x]:
            return t.Polygamma(t.ZERO, x)
        case Op.CASES, [*branches, last, _]:
            pairs = list(zip(branches[1::2], branches[::2], strict=True))
            return reduce(lambda rest, pair: t.When(*pair, rest), reversed(pairs), last)
        case Op.NOT, [statement]:
            return t.negate(statement)
        case Op.IMPLIES, [premise, conclusion]:
            return t.Or(t.negate(premise), conclusion)
        case Op.IFF, [a, b]:
            return t.And(t.Or(t.negate(a), b), t.Or(t.negate(b), a))
        case Op.SCALE | Op.MATMUL, [a, b]:
            return a * b
        case Op.TRANSPOSE, [matrix]:
            return t.Transposed(matrix)
        case Op.ROW, _:
            return sp.Tuple(*args)
    raise Stuck


def _binder(node: Node, matrices: Matrices, at: Values) -> Expr:
    if node.op == Op.ORDER:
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
        return Node(Op.CALL, map(lift, expr.args[1:]), expr.args[0].name)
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
        return tree.apply(Op.DIGAMMA, args[1])
    op = next((op for op, head in HEADS.items() if expr.func is head and op != Op.EXPECT), None)
    if op is None:
        raise Stuck
    return Node(op, args)
