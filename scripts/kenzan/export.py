"""A page's formula as an ordinary SymPy expression or a NumPy function, for figures and notebooks."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from kenzan.latex import latex
from kenzan.lookup import plain
from kenzan.tree import BINDERS, TRUE, Node, substitute, var
from kenzan.vocabulary import PRIMITIVES

RELATIONS = {"=": sp.Eq, r"\ne": sp.Ne, "<": sp.Lt, ">": sp.Gt, r"\le": sp.Le, r"\ge": sp.Ge}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(sp, primitive.sympy) for op, primitive in PRIMITIVES.items()},
    **{"add": sp.Add, "mul": sp.Mul, "pow": sp.Pow, "binom": sp.binomial, "max": sp.Max, "min": sp.Min},
    **{"and": sp.And, "or": sp.Or, "not": sp.Not},
    "div": lambda top, bottom: top / bottom,
    "pi": lambda: sp.pi,
    "infinity": lambda: sp.oo,
    "cases": lambda *parts: sp.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
}
RANGING = {"int": sp.Integral, "sum": sp.Sum, "prod": sp.Product}


def to_sympy(node: Node) -> Any:
    """Variables become real symbols with plain names, such as `mu`."""
    if node.op == "num":
        return sp.Rational(*node.value.as_integer_ratio())
    if node.op == "var":
        return sp.Symbol(plain(node.name), real=True)
    if node.op in BINDERS:
        return _binder(node)
    if node.op == "call":
        return sp.Function(plain(node.name), real=True)(*map(to_sympy, node.args))
    if node.op != "rel" and node.op not in OPERATIONS:
        raise _unsupported(node)
    return (RELATIONS[node.name] if node.op == "rel" else OPERATIONS[node.op])(*map(to_sympy, node.args))


def _binder(node: Node) -> Any:
    variable, body = to_sympy(var(node.name)), to_sympy(node.body)
    if node.op == "diff":
        return sp.diff(body, variable).subs(variable, to_sympy(node.domain))
    if node.op == "lim":
        return sp.Limit(body, variable, to_sympy(node.domain.body), "-" if node.domain.name == "-" else "+")
    if node.op not in RANGING or node.domain.op == "set":
        raise _unsupported(node)
    if node.condition != TRUE:
        body = sp.Piecewise((body, to_sympy(node.condition)), (int(node.op == "prod"), True))
    return RANGING[node.op](body, (variable, *map(to_sympy, node.domain.args)))


def _unsupported(node: Node) -> ValueError:
    return ValueError(f"{latex(node)} は SymPy の式にできません。行列や抽象的な集合を含まない式を選んでください。")


def to_numpy(node: Node, names: Sequence[str]) -> Callable[..., Any]:
    """A function of the named variables, in that order. An undefined function among them is passed as a callable."""
    import numpy as np

    functions = {part.name for part in node.walk() if part.op == "call"}
    spoken = {plain(name): name for name in node.free | functions}
    if missing := sorted(spoken.keys() - set(map(plain, names))):
        raise ValueError(f"式の変数 {'、'.join(missing)} が引数にありません。すべての変数を並べてください。")
    # `lambdify` compiles source text, so the author's names are first replaced by our own.
    ours = {spoken[plain(name)]: f"arg{index}" for index, name in enumerate(names) if plain(name) in spoken}
    expression = to_sympy(_anonymous(node, ours))
    compiled = sp.lambdify(
        [to_sympy(var(f"arg{index}")) for index in range(len(names))], expression, ["scipy", "numpy"]
    )
    if expression.has(sp.Integral, sp.Sum):
        return np.vectorize(compiled)
    return lambda *args: compiled(*args) + np.zeros(np.broadcast_shapes(*(np.shape(arg) for arg in args)))


def _anonymous(node: Node, ours: dict[str, str]) -> Node:
    if node.op in BINDERS:
        name = f"bound{node.size}"
        parts = [substitute(part, {node.name: var(name)}) for part in node.args[:2]]
        return Node(node.op, (_anonymous(part, ours) for part in (*parts, node.domain)), name)
    name = ours.get(node.name, node.name) if node.op in ("var", "call") else node.name
    return Node(node.op, (_anonymous(arg, ours) for arg in node.args), name)
