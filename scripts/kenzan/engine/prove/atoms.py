"""Finding and replacing the atoms of a term."""

from functools import lru_cache

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr


def replaced(expr: Expr, atom: Expr, value: Expr) -> Expr:
    """A variable is replaced everywhere. Any other atom is left alone under a binder, which is an atom of its own."""
    if atom.is_Symbol:
        return t.subst(expr, atom, value)
    if expr == atom:
        return value
    if isinstance(expr, t.Binder) or not expr.has(atom):
        return expr
    if isinstance(expr, t.Derived):  # its call only names the function
        call = expr.args[0]
        return t.Derived(t.Call(*(replaced(arg, atom, value) for arg in call.args)), expr.args[1])
    return expr.func(*(replaced(arg, atom, value) for arg in expr.args))


@lru_cache(maxsize=50_000)
def functions(expr: Expr) -> frozenset[Expr]:
    """The names of the undefined functions in it."""
    return frozenset(call.args[0] for call in t.parts(expr, t.Call, inside_binders=True))
