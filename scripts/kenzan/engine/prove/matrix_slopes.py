"""The derivative by a number of the operations on matrices, and of functions that take or give one."""

from collections.abc import Callable

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import flipped, kind, shape

Slope = Callable[[Expr], Expr]  # of a part


def takes_matrices(expr: Expr) -> bool:
    call = expr.args[0] if isinstance(expr, t.Derived) else expr
    return not all(arg.is_commutative for arg in call.args[1:])


def matrix_slope(expr: Expr, d: Slope) -> Expr:
    args = expr.args
    if any(d(count) is not t.ZERO for count in _counts(expr)):
        raise Stuck
    if isinstance(expr, t.Trace | t.Transposed | t.Entry):
        return expr.func(d(args[0]), *args[1:])
    if isinstance(expr, t.Inverse):
        return -expr * d(args[0]) * expr
    if expr.is_Pow:
        return d(expr.base) * expr.base ** (expr.exp - 1) + expr.base * d(expr.base ** (expr.exp - 1))
    if isinstance(expr, t.Det):
        return t.Trace(t.Adjugate(*args) * d(args[0]), *args[1:])
    if isinstance(expr, t.Adjugate):  # it has a normal form only where the inverse exists
        return (t.Trace(expr * d(args[0]), *args[1:]) - expr * d(args[0])) * t.Inverse(*args)
    if isinstance(expr, t.Gradient):
        direction = sp.Symbol(f"?h{t.height(expr)}")
        return t.close(t.Gradient, direction, d(expr.opened(direction)[0]), expr.domain)
    if isinstance(expr, t.Matrix):
        return _of_letter(expr, d)
    if isinstance(expr, t.Call):
        return sp.Add(*(_through(expr, position, d) for position in range(1, len(args))))
    raise Stuck


def _counts(expr: Expr) -> tuple[Expr, ...]:
    """Its sizes and indices. Nothing has a derivative by these."""
    if isinstance(expr, t.Trace | t.Entry | t.Det | t.Inverse | t.Adjugate):
        return tuple(expr.args[1:])
    if isinstance(expr, t.Gradient):
        return tuple(expr.domain.args[1:])
    return tuple(expr.args[2:]) if isinstance(expr, t.Matrix) else ()


def _partial(call: Expr, position: int) -> Expr:
    """The derivative by one argument is one more undefined function."""
    return t.Call(Str(rf"\partial_{{{position}}} {call.args[0].name}"), *call.args[1:])


def _through(call: Expr, position: int, d: Slope) -> Expr:
    arg = call.args[position]
    if (change := d(arg)) is t.ZERO:
        return t.ZERO
    if arg.is_commutative:
        return _partial(call, position) * change
    rows, columns = shape(arg)
    return t.Trace(flipped(t.Matrix(_partial(call, position), Str(""), rows, columns)) * change, columns, columns)


def _of_letter(letter: Expr, d: Slope) -> Expr:
    name, _, rows, columns = letter.args
    if kind(letter) == "transposed":
        return t.Transposed(d(flipped(letter)))
    if isinstance(name, t.Held) and not name.args[0].is_Symbol:
        return d(name.args[0])
    if not isinstance(name, t.Call):
        raise Stuck
    found = []
    for position, arg in enumerate(name.args[1:], 1):
        if (change := d(arg)) is t.ZERO:
            continue
        if arg.is_commutative:
            found.append(
                t.Matrix(_partial(name, position), Str("symmetric" if kind(letter) else ""), rows, columns) * change
            )
        elif columns == 1 == shape(arg)[1]:
            found.append(t.Matrix(_partial(name, position), Str(""), rows, shape(arg)[0]) * change)
        else:
            raise Stuck
    return sp.Add(*found)
