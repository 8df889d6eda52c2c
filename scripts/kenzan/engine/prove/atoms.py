"""Finding and replacing the atoms of a term."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import islice, product

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr

MOST_TRIALS = 100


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


@lru_cache(maxsize=50_000)
def matching(pattern: Expr, atom: Expr, variables: tuple[Expr, ...]) -> Mapping[Expr, Expr] | None:
    """Values of the variables that turn the pattern into the atom: by their places as arguments, else by trial."""
    if not t.free(pattern) >= set(variables) or not functions(pattern) <= functions(atom):
        return None
    if isinstance(atom, t.Call) and pattern.args[0] != atom.args[0]:
        return None
    candidates = dict.fromkeys([*t.arguments(atom), *sorted(t.free(atom), key=t.ORDER)])
    choices = [_in_its_place(variable, pattern, atom) or candidates for variable in variables]
    for values in islice(product(*choices), MOST_TRIALS):
        if t.instance(pattern, found := dict(zip(variables, values, strict=True))) == atom:
            return found
    return None


def _in_its_place(variable: Expr, pattern: Expr, atom: Expr) -> list[Expr]:
    """What the atom has where the pattern has the variable, or the variable plus a number, as an argument."""
    found = []
    for mine, theirs in product(*(t.parts(term, t.Call, inside_binders=True) for term in (pattern, atom))):
        pairs = zip(mine.args[1:], theirs.args[1:], strict=False) if mine.args[0] == theirs.args[0] else ()
        for arg, value in pairs:
            offset, rest = arg.as_coeff_Add()
            if rest == variable and t.free(value) <= t.free(atom):
                found.append(value - offset if offset else value)
    return list(dict.fromkeys(found))
