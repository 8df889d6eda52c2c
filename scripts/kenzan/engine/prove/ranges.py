"""A sum or an integral, opened at a fresh variable, and the ways to cut or shift its range."""

from dataclasses import dataclass, replace

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, decide, enter
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.regular import is_opaque, regular
from kenzan.engine.prove.roots import zeros
from kenzan.engine.prove.signs import comparison
from kenzan.engine.prove.standing import may_move
from kenzan.engine.prove.terms import Expr


@dataclass(frozen=True)
class Opened:
    """A binder with a fresh variable in its domain, and its parts in normal form."""

    head: type
    variable: Expr
    body: Expr
    condition: Expr
    domain: Expr
    inner: Algebra  # knows the domain, but not the condition

    def rebuilt(self, body: Expr = None, condition: Expr = None, domain: Expr = None) -> Expr:
        parts = [
            own if given is None else given
            for own, given in ((self.body, body), (self.domain, domain), (self.condition, condition))
        ]
        return t.close(self.head, self.variable, *parts)

    def over(self, low: Expr, high: Expr) -> Expr:
        return self.rebuilt(domain=self.domain.func(low, high, *self.domain.args[2:]))

    def at(self, value: Expr) -> Expr:
        return t.subst(self.body, self.variable, value)


def open_binder(algebra: Algebra, expr: Expr) -> Opened:
    domain = algebra.normal(expr.domain)
    variable, inner = enter(algebra, domain)
    body, condition = expr.opened(variable)
    condition = decide(inner, condition)
    # The convergence of an outer integral is easier to see once the inner ones are evaluated.
    reader = inner.in_mode(Mode.EVALUATE) if expr.func is t.Int and body.has(t.Int) else inner
    body = t.ZERO if condition == t.FALSE else assume(reader, condition).normal(body)
    return Opened(expr.func, variable, body, condition, domain, inner)


def cut(algebra: Algebra, opened: Opened) -> Expr | None:
    """Cut the range where an absolute value bends or a condition changes."""
    if isinstance(opened.domain, t.Set):
        return None
    tests = [
        part for where in (opened.condition, opened.body) for part in t.parts(where, t.Pos, t.NonNeg, t.Zero, t.Abs)
    ]
    (low, high), whole = opened.domain.args[:2], int(isinstance(opened.domain, t.Range))
    for test in (test for test in tests if not (whole and isinstance(test, t.Zero))):
        for last in zeros(algebra, test.args[0], opened.variable) if test.args[0].is_commutative else ():
            if whole:  # the zero itself goes with the side on which the test has the same outcome
                rising = algebra.sign(algebra.normal(t.subst(test.args[0], opened.variable, last + 1))) > 0
                last -= int(rising != isinstance(test, t.Pos))
            inside = t.And(t.inside(last, t.between(low - whole, high, "[]")), t.Whole(last) if whole else t.TRUE)
            if last not in (low - whole, high) and algebra.holds(algebra.normal(inside)):
                algebra.note(message("rule.cut"), routine=True)
                straight = opened if whole else _straightened(opened, test, last)
                return straight.over(low, last) + straight.over(last + whole, high)
    return None


def _straightened(opened: Opened, test: Expr, zero: Expr) -> Opened:
    """A monotone function has the sign of a straight line through its zero, which is easier to see."""
    x, inner, curve = opened.variable, opened.inner, test.args[0]
    if isinstance(test, t.Abs) or t.linear_in(curve, x) or not regular(inner, curve, x):
        return opened
    if not (sign := inner.sign(inner.normal(derivative(inner, curve, x)))):
        return opened
    line = {test: test.func(sign * (x - zero))}
    return replace(opened, body=opened.body.xreplace(line), condition=opened.condition.xreplace(line))


def branches(algebra: Algebra, opened: Opened) -> Expr | None:
    choice = next((part for part in t.parts(opened.body, t.When) if opened.variable in t.free(part)), None)
    if choice is None:
        return None
    test = choice.args[0]
    bodies = [opened.body.xreplace({choice: branch}) for branch in choice.args[1:]]
    if opened.variable not in t.free(test):
        return t.When(test, *map(opened.rebuilt, bodies))
    algebra.note(message("rule.branches"), routine=True)
    return sp.Add(
        *(
            opened.rebuilt(body, t.And(opened.condition, case))
            for body, case in zip(bodies, (test, t.negate(test)), strict=True)
        )
    )


def pinned(algebra: Algebra, opened: Opened) -> Expr | None:
    """A sum over `i = j` is one term, and a sum over `i != j` is all the others."""
    parts = t.conjuncts(opened.condition) if isinstance(opened.domain, t.Range) else []
    for part in parts:
        compared = comparison(part) if isinstance(part, t.Zero | t.Not) else None
        if compared and (point := algebra.zero_of(compared[0], opened.variable)) is not None:
            others = t.And(*(other for other in parts if other != part))
            there = t.And(t.inside(point, opened.domain), t.subst(others, opened.variable, point))
            if isinstance(part, t.Zero):
                return t.When(there, opened.at(point), t.ZERO)
            if regular(assume(opened.inner, others), opened.body, opened.variable):
                algebra.note(message("rule.all-but-one"), routine=True)
                return opened.rebuilt(condition=others) - t.When(there, opened.at(point), t.ZERO)
    return None


def shifted(algebra: Algebra, opened: Opened) -> Expr | None:
    """Shift a sum of one term so that its family is indexed by the variable itself."""
    indices = [
        arg - opened.variable
        for call in t.parts(opened.body, t.Call)
        for arg in call.args[1:]
        if opened.variable in t.free(arg)
    ]
    if not (isinstance(opened.domain, t.Range) and indices and all(offset.is_Integer for offset in indices)):
        return None
    if len(t.collect(opened.body, opened.variable)) > 1 or not (offset := min(indices)):
        return None
    if not may_move(algebra, opened.rebuilt()):
        return None
    algebra.note(message("rule.shift"))
    moved = [t.subst(part, opened.variable, opened.variable - offset) for part in (opened.body, opened.condition)]
    return opened.rebuilt(moved[0], moved[1], t.Range(*(end + offset for end in opened.domain.args)))


def finite_sum_first(algebra: Algebra, opened: Opened) -> Expr | None:
    """The integral of a mixture is the sum of the integrals of its components, which the tables may know."""
    x = opened.variable
    if not isinstance(opened.domain, t.Range | t.Interval) or (t.is_finite(opened.domain) and opened.head is t.Sum):
        return None
    for term in t.terms(opened.body) if not is_opaque(opened.body, x) else ():
        for total, count in t.factors(term)[1].items():
            varies = isinstance(total, t.Sum) and x in t.free(total) - t.free(sp.Tuple(*total.args[1:]))
            if varies and count > 0 and t.is_counted(total.domain):
                k, _ = opened.inner.context.deeper()
                component, condition = total.opened(k)
                algebra.note(message("rule.swap"), routine=True)
                outside = t.close(t.Sum, k, opened.rebuilt(term / total * component), total.domain, condition)
                return outside + opened.rebuilt(opened.body - term)
    return None
