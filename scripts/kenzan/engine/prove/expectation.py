"""The expectation over independent draws: open the sums, tell equal indices from different ones, then integrate."""

from dataclasses import replace
from itertools import combinations

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.core.op import Op
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import enter
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.terms import Expr, Stuck


def _draws(algebra: Algebra, expr: Expr) -> list[Expr]:
    """The draws that a term depends on. Those under an inner expectation are averaged out already."""
    if isinstance(expr, t.Expect):
        return []
    if isinstance(expr, t.Call) and algebra.context.problem.declared(expr.args[0].name).law:
        return [expr]
    return list(dict.fromkeys(draw for arg in expr.args for draw in _draws(algebra, arg)))


def averaging(algebra: Algebra) -> Algebra:
    """An expectation runs over every sample, so what is known of the one at hand does not hold under it."""
    context = algebra.context
    known = tuple(statement for statement in context.known if not _draws(algebra, statement))
    if known == context.known:
        return algebra
    solved = {atom: value for atom, value in context.solved.items() if not _draws(algebra, sp.Tuple(atom, value))}
    return algebra.under(replace(context, known=known).knowing(solved=solved))


def _expect(algebra: Algebra, expr: Expr) -> Expr:
    algebra = averaging(algebra)
    algebra.note(message("chance.linearity"), routine=True)
    found = []
    for term in t.terms(algebra.normal(expr.args[0])):
        constant, random = t.separate(term, lambda factor: bool(_draws(algebra, factor)))
        found.append(algebra.times(constant, _of_monomial(algebra, random)))
    return sp.Add(*found)


def _of_monomial(algebra: Algebra, monomial: Expr) -> Expr:
    draws = _draws(algebra, monomial)
    if len({draw.args[0] for draw in draws}) > 1:
        raise Stuck  # two families are each independent, but nothing says how they are related
    variable, _ = algebra.context.deeper()
    binders = [binder for binder in t.parts(monomial, t.Binder) if _draws(algebra, binder)]
    for binder in binders:
        finite = t.is_finite(binder.domain) and not _draws(algebra, sp.Tuple(*binder.args[1:]))
        if isinstance(binder, t.Sum | t.Int) and finite and t.factors(monomial)[1].get(binder, 0) > 0:
            others = monomial / binder
            return algebra.normal(binder.around(variable, lambda body, others=others: t.Expect(others * body)))
    if binders and (peeled := _peeled(algebra, monomial)) != monomial:
        return algebra.normal(t.Expect(peeled))
    for draw in draws if binders else ():
        if t.free(draw) <= t.free(monomial) and _is_apart(algebra, draw, monomial):
            algebra.note(message("chance.independence"))
            law, value = _law(algebra, draw), sp.Symbol("?draw")
            inner = t.Expect(monomial.xreplace({draw: value}))
            return algebra.normal(t.close(law.func, value, law.opened(value)[0] * inner, law.domain))
    if binders:
        return _of_product(algebra, monomial, binders, variable)
    for first, second in combinations(draws, 2):
        if not algebra.holds(t.Not(same := t.Zero(first.args[1] - second.args[1]))):
            algebra.note(message("chance.equal-indices"))
            return algebra.normal(t.When(same, t.Expect(monomial.xreplace({first: second})), t.Expect(monomial)))
    if len(draws) > 1:
        algebra.note(message("chance.independence"))
    for number, draw in enumerate(draws):
        law = _law(algebra, draw)
        value = sp.Symbol(f"?draw{number}")
        monomial = t.close(law.func, value, law.opened(value)[0] * monomial.xreplace({draw: value}), law.domain)
    return algebra.normal(monomial)


def _law(algebra: Algebra, draw: Expr) -> Expr:
    problem = algebra.context.problem
    law = problem.declared(draw.args[0].name).law
    assert law
    return lower(law, problem, {})


def _peeled(algebra: Algebra, expr: Expr) -> Expr:
    """A sum of draws up to n + 1 as that up to n, and one further term."""
    if isinstance(expr, t.Expect) or not _draws(algebra, expr):
        return expr
    if isinstance(expr, t.Sum | t.Prod) and isinstance(expr.domain, t.Range) and expr.args[1] == t.TRUE:
        low, high = expr.domain.args
        is_beyond = not high.is_Number and high.as_coeff_Add()[0] > 0
        if is_beyond and algebra.holds(algebra.normal(t.NonNeg(high - low))):
            rest = expr.func(*expr.args[:2], t.Range(low, high - 1), expr.args[3])
            return (sp.Add if isinstance(expr, t.Sum) else sp.Mul)(rest, expr.opened(high)[0])
    if isinstance(expr, t.Binder):
        variable, inner = enter(algebra, expr.domain)
        body, condition = expr.opened(variable)
        peeled = _peeled(inner, body)
        return expr if peeled == body else t.close(expr.func, variable, peeled, expr.domain, condition)
    return expr.func(*(_peeled(algebra, arg) for arg in expr.args))


def _is_apart(algebra: Algebra, draw: Expr, expr: Expr) -> bool:
    """Whether every other draw in a term has another index."""
    if expr == draw or isinstance(expr, t.Expect):
        return True
    if isinstance(expr, t.Binder) and _draws(algebra, expr):
        if not isinstance(expr, t.Sum | t.Int | t.Prod):
            return False
        variable, inner = enter(algebra, expr.domain)
        return _is_apart(algebra, draw, expr.domain) and all(
            _is_apart(inner, draw, part) for part in expr.opened(variable)
        )
    if isinstance(expr, t.Call) and expr.args[0] == draw.args[0]:
        return algebra.holds(algebra.normal(t.Not(t.Zero(expr.args[1] - draw.args[1]))))
    return all(_is_apart(algebra, draw, arg) for arg in expr.args)


def _of_product(algebra: Algebra, monomial: Expr, sums: list[Expr], index: Expr) -> Expr:
    """The exponential of a sum with one draw in each term is a product of independent factors."""
    lines = [t.linear_in(monomial.args[0], total) if isinstance(monomial, t.Exp) else None for total in sums]
    if all(lines) and all(isinstance(total, t.Sum) and total.args[1:3] == (t.TRUE, sums[0].domain) for total in sums):
        term = sp.Add(*(line[0] * total.opened(index)[0] for line, total in zip(lines, sums, strict=True) if line))
        whole = len(t.terms(monomial.args[0])) == sum(len(t.terms(line[0])) for line in lines if line)
        if whole and [draw.args[1] for draw in _draws(algebra, term)] == [index] and not sums[0].domain.has(t.OO):
            algebra.note(message("chance.independence"))
            return algebra.normal(t.close(t.Prod, index, t.Expect(t.Exp(term)), sums[0].domain))
    law = algebra.context.problem.declared(_draws(algebra, monomial)[0].args[0].name).law
    if law is None or not law.has(Op.CALL):
        raise Stuck  # for a known density, finiteness would have to be shown
    return algebra.atom(t.Expect(monomial))


EXPECTATION = {t.Expect: _expect}
