"""A page's formula as a NumPy function. The tree is walked as it is, so no source text is made or run."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from kenzan.core.diagnostic import message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, Node, names, var
from kenzan.export import linear
from kenzan.export.lookup import meant, plain

Values = Mapping[str, Any]


def _special() -> Any:
    """SciPy takes longer to load than most figures take to draw, and few of them need it."""
    from scipy import special

    return special


RELATIONS = {"=": np.equal, r"\ne": np.not_equal, "<": np.less, ">": np.greater}
RELATIONS |= {r"\le": np.less_equal, r"\ge": np.greater_equal}
FOLDS = {Op.ADD: (np.add, 0.0), Op.MUL: (np.multiply, 1.0), Op.MAX: (np.maximum, -np.inf), Op.MIN: (np.minimum, np.inf)}
FOLDS |= {Op.AND: (np.logical_and, True), Op.OR: (np.logical_or, False)}
OPERATIONS: dict[Op, Callable[..., Any]] = {
    **{Op.EXP: np.exp, Op.LOG: np.log, Op.SIN: np.sin, Op.COS: np.cos, Op.ATAN: np.atan, Op.ASIN: np.asin},
    **{Op.ABS: np.abs, Op.FLOOR: np.floor},
    Op.GAMMA: lambda x: _special().gamma(x),
    Op.DIGAMMA: lambda x: _special().digamma(x),
    Op.ERF: lambda x: _special().erf(x),
    Op.BINOM: lambda total, chosen: _special().binom(total, chosen),
    **linear.OPERATIONS,
    **{Op.DIV: np.divide, Op.POW: np.power, Op.NOT: np.logical_not},
    Op.PI: lambda: np.pi,
    Op.INFINITY: lambda: np.inf,
}
RANGING = (Op.INT, Op.SUM, Op.PROD)
KNOWN = {*OPERATIONS, *FOLDS, *RANGING, Op.NUM, Op.VAR, Op.CALL, Op.REL, Op.CASES, Op.RANGE, Op.INTERVAL, Op.SIZED}


def to_numpy(node: Node, typed: Sequence[str], *, log: bool = False) -> Callable[..., Any]:
    """A function of the variables, undefined functions and definitions that are named, in that order."""
    defined = {part.name for part in node.parts if part.op == Op.NAMED}
    chosen = [meant(name, names(node)) or meant(name, defined) for name in typed]
    node = _with_holes(node, {name: set() for name in defined if name in chosen}, frozenset())
    if unknown := next((part for part in node.parts if part.op not in KNOWN), None):
        raise ValueError(message("export.no-numpy", part=latex(unknown)))
    arrays = linear.Arrays.of(node)
    if missing := sorted(map(plain, names(node).difference(chosen, arrays.sizes(chosen)))):
        raise ValueError(message("export.missing", names=tuple(missing)))
    varying = _varying(node)

    def function(*args: Any) -> Any:
        if len(args) != len(typed):
            raise TypeError(message("export.argument-count", names=tuple(typed), wanted=len(typed), given=len(args)))
        given = [arrays.argument(name, arg) for name, arg in zip(chosen, args, strict=True)]
        values = {name: value for name, value in zip(chosen, given, strict=True) if name}
        if fixed := [name for name in varying if not callable(values[name])]:
            raise ValueError(message("export.needs-function", name=plain(fixed[0])))
        result = (_log if log else _value)(node, arrays.measured(values) | values)
        return arrays.result(result, [arrays.points(name, value) for name, value in zip(chosen, given, strict=True)])

    return function


def _with_holes(node: Node, holes: dict[str, set[Node]], bound: frozenset[str]) -> Node:
    """Write out the definitions, but turn those among `holes` into variables."""
    if node.op != Op.NAMED:
        inner = bound | {node.name} if node.op in BINDERS else bound
        return node.map(lambda arg: _with_holes(arg, holes, inner))
    if node.name not in holes:
        return _with_holes(node.body, holes, bound)
    holes[node.name].add(node)
    if len(holes[node.name]) > 1 or node.free & bound:
        raise ValueError(message("export.not-one-value", name=plain(node.name)))
    return var(node.name)


def _varying(node: Node) -> set[str]:
    """The undefined functions that the formula needs at more than one point."""
    bound = {part.name for part in node.parts if part.op in BINDERS}
    calls = {part for part in node.parts if part.op == Op.CALL}
    return {one.name for one in calls if one.free & bound or any(one.name == two.name for two in calls - {one})}


def _value(node: Node, values: Values) -> Any:
    if node.op == Op.NUM:
        return float(node.value)
    if node.op == Op.VAR or (node.op == Op.CALL and not callable(values[node.name])):
        return values[node.name]
    if node.op == Op.SIZED:
        return _value(node.body, values)
    if node.op in (Op.SUM, Op.PROD) and node.has(Op.SIZED):
        return _term_by_term(node, values)
    if node.op in RANGING:
        free = sorted(name for name in names(node) if not callable(values[name]))
        at = np.vectorize(lambda *point: _ranging(node, {**values, **dict(zip(free, point, strict=True))}), "d")
        return at(*(values[name] for name in free)) if free else _ranging(node, values)
    if node.op == Op.CASES:
        with np.errstate(all="ignore"):  # every branch is computed everywhere, also where it does not apply
            parts = [_value(arg, values) for arg in node.args]
        return np.select(parts[1::2], parts[::2], np.nan)
    args = [_value(arg, values) for arg in node.args]
    if node.op in FOLDS:
        return reduce(FOLDS[node.op][0], args) if args else FOLDS[node.op][1]
    if node.op == Op.CALL:
        return np.asarray(values[node.name](*args), dtype=float)
    return (RELATIONS[node.name] if node.op == Op.REL else OPERATIONS[node.op])(*args)


def _ranging(node: Node, values: Values) -> float:
    return _integral(node, values) if node.op == Op.INT else float(_term_by_term(node, values))


def _term_by_term(node: Node, values: Values) -> Any:
    """A sum or a product. One that holds matrices is taken at all points at once."""
    low, high = (_value(end, values) for end in node.domain.args)
    if not (float(low).is_integer() and float(high).is_integer()):
        raise ValueError(message("export.range", part=latex(node), low=str(low), high=str(high)))
    operation, total = FOLDS[Op.ADD if node.op == Op.SUM else Op.MUL]
    for index in range(int(low), int(high) + 1):
        if _value(node.condition, inner := {**values, node.name: index}):
            total = operation(total, _value(node.body, inner))
    return total


def _integral(node: Node, values: Values) -> float:
    from scipy.integrate import quad

    def integrand(at: float) -> float:
        inner = {**values, node.name: at}
        return float(_value(node.body, inner)) if _value(node.condition, inner) else 0.0

    low, high = (_value(end, values) for end in node.domain.args)
    value, _, _, *trouble = quad(integrand, low, high, epsabs=1e-14, epsrel=1e-10, limit=200, full_output=True)
    if trouble:
        raise ArithmeticError(message("export.diverges", part=latex(node)))
    return float(value)


def _log(node: Node, values: Values) -> Any:
    """The logarithm of the absolute value, taken factor by factor so that none of them overflows or underflows."""
    if node.op == Op.EXP:
        return _value(node.body, values)
    if node.op == Op.MUL:
        return sum(_log(factor, values) for factor in node.args)
    if node.op == Op.DIV:
        return _log(node.body, values) - _log(node.args[1], values)
    if node.op == Op.POW:
        exponent = _value(node.args[1], values)
        return exponent * np.where(exponent == 0, 0, _log(node.body, values))
    if node.op == Op.GAMMA:
        return _special().gammaln(_value(node.body, values))
    if node.op == Op.DET:
        return np.linalg.slogdet(_value(node.body, values)).logabsdet
    value = _value(node, values)
    with np.errstate(divide="ignore"):
        return np.log(np.abs(value))
