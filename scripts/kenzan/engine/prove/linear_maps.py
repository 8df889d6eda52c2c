"""The coefficients of a term that is linear in a bound matrix. Gradients and Gaussian integrals both rest on this."""

import sympy as sp
from sympy.core.symbol import Str

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import Word, flipped, held, kind, shape, split, unit


def coefficients(algebra: Algebra, expr: Expr, variable: Expr, space: Expr) -> Expr:
    """G such that a number is tr(G^T H), or J such that a column is J h. The term is in normal form."""
    return algebra.normal(_coefficients(expr, variable, space))


def _coefficients(expr: Expr, variable: Expr, space: Expr) -> Expr:
    return sp.Add(*(_of_term(term, variable, space) for term in t.terms(expr)))


def holders(term: Expr, variable: Expr) -> list[Expr]:
    """The factors of a term that hold the variable, each as often as it occurs."""
    _, powers, word = t.factors(term)
    if any(count < 0 and variable in t.free(base) for base, count in powers.items()):
        raise Stuck
    factors = [*(base for base, count in powers.items() for _ in range(count)), *word]
    return [factor for factor in factors if variable in t.free(factor)]


def _of_term(term: Expr, variable: Expr, space: Expr) -> Expr:
    found, (scale, word) = holders(term, variable), split(term)
    if len(found) != 1:
        raise Stuck
    (holder,) = found
    if holder.is_commutative:
        slope = _of_number(holder, variable, space)
        if not word:
            return scale / holder * slope
        return scale / holder * sp.Mul(*word) * (slope if space.args[1] == 1 else t.Transposed(slope))
    if holder != word[-1]:
        raise Stuck
    if isinstance(holder, t.Sum | t.Int):
        return scale * sp.Mul(*word[:-1]) * _inside(holder, variable, space)
    return scale * sp.Mul(*word[:-1]) * _identity_for(holder, variable)


def _identity_for(letter: Expr, variable: Expr) -> Expr:
    if not isinstance(letter, t.Matrix) or letter.args[0] != t.Held(variable):
        raise Stuck
    return t.ONE


def _inside(binder: Expr, variable: Expr, space: Expr) -> Expr:
    if variable in t.free(binder.domain) | t.free(binder.args[1]):
        raise Stuck
    index = sp.Symbol(f"?i{t.height(binder)}")
    return binder.around(index, lambda body: _coefficients(body, variable, space))


def _of_number(atom: Expr, variable: Expr, space: Expr) -> Expr:
    if isinstance(atom, t.Sum | t.Int):
        return _inside(atom, variable, space)
    if isinstance(atom, t.When) and variable not in t.free(atom.args[0]):
        then, otherwise = (_coefficients(branch, variable, space) for branch in atom.args[1:])
        return t.When(atom.args[0], t.ONE, t.ZERO) * then + t.When(atom.args[0], t.ZERO, t.ONE) * otherwise
    if isinstance(atom, t.Entry) and atom.args[0] == held(variable, space):
        _, row, column, rows, columns = atom.args
        return unit(row, rows) * t.Transposed(unit(column, columns))
    if isinstance(atom, t.Trace):
        return _of_trace(split(atom.args[0])[1], variable)
    raise Stuck


def _of_trace(word: Word, variable: Expr) -> Expr:
    places = [index for index, letter in enumerate(word) if variable in t.free(letter)]
    if len(places) != 1:
        raise Stuck
    letter = word[places[0]]
    rest = sp.Mul(*word[places[0] + 1 :], *word[: places[0]]) * _identity_for(letter, variable)
    return rest if kind(letter) else t.Transposed(rest)


def as_unknown(algebra: Algebra, expr: Expr, vector: Expr) -> tuple[Expr, Expr, Expr, Algebra]:
    """A fresh variable, its space, the term with that variable in place of a named vector, and where it is open."""
    space, (variable, context) = t.Space(Str(""), *shape(vector)), algebra.context.deeper()
    unknown, inner = held(variable, space), algebra.under(context)
    return variable, space, inner.normal(expr.xreplace({vector: unknown, flipped(vector): flipped(unknown)})), inner


def _gradient(algebra: Algebra, expr: Expr) -> Expr:
    variable, context = algebra.context.deeper()
    body = algebra.under(context).normal(expr.opened(variable)[0])
    found = coefficients(algebra, body, variable, algebra.normal(expr.domain))
    algebra.note(message("matrix.gradient"))
    return found


GRADIENTS = {t.Gradient: _gradient}
