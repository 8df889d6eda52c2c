"""A page's formula as an ordinary SymPy expression. It is built object by object: no text is ever parsed."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, TRUE, Node, names
from kenzan.core.vocabulary import PRIMITIVES
from kenzan.export.lookup import plain

RELATIONS = {"=": sp.Eq, r"\ne": sp.Ne, "<": sp.Lt, ">": sp.Gt, r"\le": sp.Le, r"\ge": sp.Ge}
OPERATIONS: dict[Op, Callable[..., Any]] = {
    **{op: getattr(sp, primitive.sympy) for op, primitive in PRIMITIVES.items()},
    Op.ADD: lambda *terms: reduce(operator.add, terms),
    **{Op.MUL: sp.Mul, Op.POW: sp.Pow, Op.BINOM: sp.binomial, Op.MAX: sp.Max, Op.MIN: sp.Min},
    **{Op.AND: sp.And, Op.OR: sp.Or, Op.NOT: sp.Not},
    Op.NAMED: lambda value: value,
    Op.DIV: lambda top, bottom: top / bottom,
    **{Op.SCALE: operator.mul, Op.MATMUL: operator.mul, Op.TRANSPOSE: sp.Transpose, Op.INVERSE: sp.Inverse},
    **{Op.DET: sp.Determinant, Op.TRACE: sp.Trace, Op.IDENTITY: sp.Identity},
    Op.ENTRY: lambda matrix, row, column: matrix[row - 1, column - 1],
    Op.PI: lambda: sp.pi,
    Op.INFINITY: lambda: sp.oo,
    Op.CASES: lambda *parts: sp.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
}
RANGING = {Op.INT: sp.Integral, Op.SUM: sp.Sum, Op.PROD: sp.Product}


def to_sympy(node: Node) -> Any:
    """Variables become real symbols with plain names, such as `mu`. Two that would share one keep their LaTeX."""
    spoken = names(node) | {part.name for part in node.parts if part.op in BINDERS}
    sharing = Counter(map(plain, spoken))
    return _convert(node, {name: plain(name) if sharing[plain(name)] == 1 else name for name in spoken})


def _convert(node: Node, spelling: Mapping[str, str]) -> Any:
    if node.op == Op.NUM:
        return sp.Rational(*node.value.as_integer_ratio())
    if node.op == Op.VAR:
        return sp.Symbol(spelling[node.name], real=True)
    if node.op == Op.SIZED:
        return _matrix(node, spelling)
    if node.op in BINDERS:
        return _binder(node, spelling)
    if node.op == Op.CALL:
        operation = sp.Function(spelling[node.name], real=True)
    elif (operation := RELATIONS[node.name] if node.op == Op.REL else OPERATIONS.get(node.op)) is None:
        raise _unsupported(node)
    return operation(*(_convert(arg, spelling) for arg in node.args))


def _matrix(node: Node, spelling: Mapping[str, str]) -> Any:
    if node.body.op == Op.CALL:
        raise _unsupported(node)
    if node.body.op != Op.VAR:
        return _convert(node.body, spelling)
    sizes = [_convert(size, spelling) for size in node.args[1:]]
    return sp.MatrixSymbol(spelling[node.body.name], *sizes)


def _binder(node: Node, spelling: Mapping[str, str]) -> Any:
    if node.op not in (Op.DIFF, Op.LIM, *RANGING) or node.domain.op == Op.SET:
        raise _unsupported(node)
    variable, body = sp.Symbol(spelling[node.name], real=True), _convert(node.body, spelling)
    if node.op == Op.DIFF:
        return sp.diff(body, variable).subs(variable, _convert(node.domain, spelling))
    ends = [_convert(end, spelling) for end in node.domain.args]
    if node.op == Op.LIM:
        return sp.Limit(body, variable, ends[0], node.domain.name if node.domain.name in ("+", "-") else "+-")
    if node.condition != TRUE:
        body = sp.Piecewise((body, _convert(node.condition, spelling)), (int(node.op == Op.PROD), True))
    return RANGING[node.op](body, (variable, *ends))


def _unsupported(node: Node) -> ValueError:
    return ValueError(message("export.no-sympy", part=latex(node)))
