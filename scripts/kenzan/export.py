"""A page's formula as an ordinary SymPy expression. It is built object by object: no text is ever parsed."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from kenzan.latex import latex
from kenzan.lookup import plain
from kenzan.tree import BINDERS, TRUE, Node, names
from kenzan.vocabulary import PRIMITIVES

RELATIONS = {"=": sp.Eq, r"\ne": sp.Ne, "<": sp.Lt, ">": sp.Gt, r"\le": sp.Le, r"\ge": sp.Ge}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(sp, primitive.sympy) for op, primitive in PRIMITIVES.items()},
    **{"add": sp.Add, "mul": sp.Mul, "pow": sp.Pow, "binom": sp.binomial, "max": sp.Max, "min": sp.Min},
    **{"and": sp.And, "or": sp.Or, "not": sp.Not},
    "named": lambda value: value,
    "div": lambda top, bottom: top / bottom,
    "pi": lambda: sp.pi,
    "infinity": lambda: sp.oo,
    "cases": lambda *parts: sp.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
}
RANGING = {"int": sp.Integral, "sum": sp.Sum, "prod": sp.Product}


def to_sympy(node: Node) -> Any:
    """Variables become real symbols with plain names, such as `mu`. Two that would share one keep their LaTeX."""
    spoken = names(node) | {part.name for part in node.parts if part.op in BINDERS}
    sharing = Counter(map(plain, spoken))
    return _convert(node, {name: plain(name) if sharing[plain(name)] == 1 else name for name in spoken})


def _convert(node: Node, spelling: Mapping[str, str]) -> Any:
    if node.op == "num":
        return sp.Rational(*node.value.as_integer_ratio())
    if node.op == "var":
        return sp.Symbol(spelling[node.name], real=True)
    if node.op in BINDERS:
        return _binder(node, spelling)
    if node.op == "call":
        operation = sp.Function(spelling[node.name], real=True)
    elif (operation := RELATIONS[node.name] if node.op == "rel" else OPERATIONS.get(node.op)) is None:
        raise _unsupported(node)
    return operation(*(_convert(arg, spelling) for arg in node.args))


def _binder(node: Node, spelling: Mapping[str, str]) -> Any:
    if node.op not in ("diff", "lim", *RANGING) or node.domain.op == "set":
        raise _unsupported(node)
    variable, body = sp.Symbol(spelling[node.name], real=True), _convert(node.body, spelling)
    if node.op == "diff":
        return sp.diff(body, variable).subs(variable, _convert(node.domain, spelling))
    ends = [_convert(end, spelling) for end in node.domain.args]
    if node.op == "lim":
        return sp.Limit(body, variable, ends[0], node.domain.name if node.domain.name in ("+", "-") else "+-")
    if node.condition != TRUE:
        body = sp.Piecewise((body, _convert(node.condition, spelling)), (int(node.op == "prod"), True))
    return RANGING[node.op](body, (variable, *ends))


def _unsupported(node: Node) -> ValueError:
    return ValueError(f"{latex(node)} は SymPy の式にできません。行列や抽象的な集合を含まない式を選んでください。")
