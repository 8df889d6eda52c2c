"""From our tree to the prover's terms, and back for showing or evaluating a term."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
from kenzan.engine.prove import words
from kenzan.engine.prove.terms import Expr, Stuck

HEADS = {Op.EXP: t.Exp, Op.LOG: t.Log, Op.ABS: t.Abs, Op.GAMMA: t.Gamma, Op.BINOM: t.Binomial, Op.FLOOR: t.Floor}
HEADS |= {Op.SIN: t.Sin, Op.COS: t.Cos, Op.ATAN: t.Atan, Op.ASIN: t.Asin, Op.ERF: t.Erf, Op.EXPECT: t.Expect}
HEADS |= {Op.AND: t.And, Op.OR: t.Or, Op.RANGE: t.Range, Op.ADD: sp.Add, Op.MUL: sp.Mul}
BINDERS = {Op.SUM: t.Sum, Op.PROD: t.Prod, Op.INT: t.Int, Op.LIM: t.Lim, Op.DIFF: t.Diff, Op.ALL: t.All}
BINDERS |= {Op.GRADIENT: t.Gradient, **dict.fromkeys(tree.EXTREMA, t.Sup)}
LONGEST_PRODUCT = 1000
Locals = Mapping[str, Expr]


@dataclass(frozen=True)
class Setting:
    """Of a problem only its matrices matter here, so the steps of a page share their terms."""

    matrices: tuple[Declaration, ...]
    at: tuple[tuple[str, Expr], ...]  # the values of the bound variables; the last for a name counts

    def sizes(self, node: Node) -> list[Expr]:
        return [_lower(size, self) for size in shape(node, Problem(node, declarations=self.matrices))]

    def kind(self, name: str) -> Expr:
        return Str(next(entry.values.name for entry in self.matrices if entry.name == name))


def lower(node: Node, problem: Problem, at: Locals) -> Expr:
    matrices = tuple(entry for entry in problem.declarations if entry.values.op == Op.MATRICES)
    return _lower(node, Setting(matrices, tuple(at.items())))


@lru_cache(maxsize=50_000)
def _lower(node: Node, setting: Setting) -> Expr:
    if node.op in FROM_THE_NODE:
        return FROM_THE_NODE[node.op](node, setting)
    return FROM_THE_ARGUMENTS[node.op](*_arguments(node, setting))


def _arguments(node: Node, setting: Setting) -> list[Expr]:
    return [_lower(arg, setting) for arg in node.args]


def _name(node: Node, setting: Setting) -> Expr:
    if node.op == Op.VAR and node.name in (values := dict(setting.at)):
        return values[node.name]
    call = t.Call(Str(node.name), *_arguments(node, setting))
    if sizes := setting.sizes(node):
        return t.Matrix(call, setting.kind(node.name), *sizes)
    return sp.Symbol(node.name) if node.op == Op.VAR else call


def _comparison(node: Node, setting: Setting) -> Expr:
    (left, right), sign = _arguments(node, setting), node.name
    if sign in ("=", r"\ne"):
        return t.Zero(left - right) if sign == "=" else t.Not(t.Zero(left - right))
    return (t.Pos if sign in "<>" else t.NonNeg)(left - right if sign in (">", r"\ge") else right - left)


def _marked(head: Expr) -> Callable[[Node, Setting], Expr]:
    return lambda node, setting: head(*_arguments(node, setting), Str(node.name))


def _with_sizes(head: Expr) -> Callable[[Node, Setting], Expr]:
    return lambda node, setting: head(*_arguments(node, setting), *setting.sizes(node.body))


def _side_by_side(node: Node, setting: Setting) -> Expr:
    """Each block, times the transpose of its place."""
    return sp.Add(*(_lower(cell, setting) * _transposed(place) for cell, place in _places(node, setting, 1)))


def _stacked(node: Node, setting: Setting) -> Expr:
    return sp.Add(*(place * _lower(row, setting) for row, place in _places(node, setting, 0)))


def _places(node: Node, setting: Setting, axis: int) -> list[tuple[Node, Expr]]:
    sizes = [(setting.sizes(part) or [t.ONE, t.ONE])[axis] for part in node.args]
    return [(part, words.place(sp.Add(*sizes[:at]), sizes[at], sp.Add(*sizes))) for at, part in enumerate(node.args)]


def _binder(node: Node, setting: Setting) -> Expr:
    variable = sp.Symbol(f"{node.name}~{node.size}")
    inner = Setting(setting.matrices, (*setting.at, (node.name, variable)))
    body, condition = (_lower(part, inner) for part in node.args[:2])
    domain, direction = _lower(node.domain, setting), tree.EXTREMA.get(node.op, 1)
    return direction * t.close(BINDERS[node.op], variable, direction * body, domain, condition)


def _no_term(node: Node, setting: Setting) -> Expr:
    raise Stuck


def _cases(*args: Expr) -> Expr:
    pairs, last = list(zip(args[1:-2:2], args[:-2:2], strict=True)), args[-2]
    return reduce(lambda rest, pair: _choice(pair[0], pair[1], rest), reversed(pairs), last)


def _choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    if then.is_commutative and otherwise.is_commutative:
        return t.When(test, then, otherwise)
    return t.When(test, t.ONE, t.ZERO) * then + t.When(test, t.ZERO, t.ONE) * otherwise


def _transposed(matrix: Expr) -> Expr:
    return matrix if matrix.is_commutative else t.Transposed(matrix)


def _power(base: Expr, exponent: Expr) -> Expr:
    return base**exponent if exponent.is_Integer and abs(exponent) <= LONGEST_PRODUCT else t.Power(base, exponent)


FROM_THE_NODE: dict[Op, Callable[[Node, Setting], Expr]] = {
    **dict.fromkeys(BINDERS, _binder),
    Op.NUM: lambda node, setting: sp.Rational(*node.value.as_integer_ratio()),
    Op.VAR: _name,
    Op.CALL: _name,
    Op.REL: _comparison,
    Op.INTERVAL: _marked(t.Interval),
    Op.SET: _marked(t.Set),
    Op.APPROACH: _marked(t.Approach),
    Op.END: _marked(t.Approach),
    Op.DET: _with_sizes(t.Det),
    Op.TRACE: _with_sizes(t.Trace),
    Op.INVERSE: _with_sizes(t.Inverse),
    Op.ENTRY: _with_sizes(t.Entry),
    Op.ROW: _side_by_side,
    Op.MATRIX: _stacked,
    Op.ORDER: _no_term,  # a whole claim, which the prover takes apart itself
    Op.KIND: _no_term,
}
FROM_THE_ARGUMENTS: dict[Op, Callable[..., Expr]] = {
    **HEADS,
    Op.PI: lambda: t.PI,
    Op.INFINITY: lambda: t.OO,
    Op.DIV: lambda top, bottom: top * bottom**-1,
    Op.POW: _power,
    Op.MAX: lambda a, b: (a + b + t.Abs(a - b)) / 2,
    Op.MIN: lambda a, b: (a + b - t.Abs(a - b)) / 2,
    Op.DIGAMMA: lambda x: t.Polygamma(t.ZERO, x),
    Op.CASES: _cases,
    Op.NOT: t.negate,
    Op.IMPLIES: lambda premise, conclusion: t.Or(t.negate(premise), conclusion),
    Op.IFF: lambda a, b: t.And(t.Or(t.negate(a), b), t.Or(t.negate(b), a)),
    Op.MEMBER: t.inside,
    Op.MATRICES: lambda rows, columns: t.Space(Str(r"\mathbb{R}"), rows, columns),
    Op.SCALE: sp.Mul,
    Op.MATMUL: sp.Mul,
    Op.TRANSPOSE: _transposed,
    Op.ROOT: words.root,
    Op.IDENTITY: lambda size: t.ONE,
    Op.UNIT: words.unit,
    Op.SIZED: lambda variable, rows, columns: t.Matrix(t.Held(variable), Str(""), rows, columns),
}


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
