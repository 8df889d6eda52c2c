"""The normal form of sums, integrals, products and suprema: constants come out, and the rest splits term by term.

Every sum or integral that is left as an atom converges absolutely. That is what makes the later tactics sound.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, decide, enter, is_ordered
from kenzan.engine.prove.context import comparison
from kenzan.engine.prove.convergence import require_convergence
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.regular import interior, is_defined, regular
from kenzan.engine.prove.roots import zeros
from kenzan.engine.prove.standing import may_move
from kenzan.engine.prove.terms import Expr, Stuck

LONGEST_UNROLLED = 30
LINEARITY = {t.Sum: message("rule.linear-sum"), t.Int: message("rule.linear-integral")}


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


def _short(algebra: Algebra, expr: Expr, neutral: Expr) -> list[Expr] | None:
    """The terms of a sum or product over a few integers, or over none."""
    domain = algebra.normal(expr.domain)
    if not isinstance(domain, t.Range) or not t.is_finite(domain):
        return None
    count = t.length(domain)
    if count.is_Integer and count <= LONGEST_UNROLLED:
        return [t.When(*expr.opened(domain.args[0] + step)[::-1], neutral) for step in range(count)]
    return [] if algebra.context.evident(t.NonNeg(-count)) else None


def _linear(algebra: Algebra, expr: Expr) -> Expr:
    if (short := _short(algebra, expr, t.ZERO)) is not None:
        return algebra.normal(sp.Add(*short))
    domain = algebra.normal(expr.domain)
    if isinstance(domain, t.Interval):
        if domain != interior(domain):
            return algebra.normal(expr.func(*expr.args[:2], interior(domain), expr.args[3]))
        low, high = domain.args[:2]
        if low == high:
            return t.ZERO
        if _is_reversed(algebra, domain):
            return algebra.normal(-expr.func(*expr.args[:2], t.between(high, low), expr.args[3]))
    try:
        return _split(algebra, open_binder(algebra, expr))
    except Stuck:
        if not (isinstance(domain, t.Interval) and algebra.context.evident(t.inside(t.ZERO, domain))):
            raise
    halves = (t.between(domain.args[0], t.ZERO), t.between(t.ZERO, domain.args[1]))  # the usual place of a singularity
    return algebra.normal(sp.Add(*(expr.func(*expr.args[:2], half, expr.args[3]) for half in halves)))


def _split(algebra: Algebra, opened: Opened) -> Expr:
    if opened.body is t.ZERO:
        return t.ZERO
    for split in (_cut, _branches, _pinned, _shifted):
        if (pieces := split(algebra, opened)) is not None:
            return algebra.normal(pieces)
    return _term_by_term(algebra, opened)


def _is_reversed(algebra: Algebra, interval: Expr) -> bool:
    """Where the order of the ends is unknown, one of the two ways of writing the integral is picked."""
    if not t.is_finite(interval):
        return interval.args[0] is t.OO or interval.args[1] is -t.OO
    length = t.length(interval)
    return not is_ordered(algebra, interval) and (algebra.holds(t.NonNeg(-length)) or length.could_extract_minus_sign())


def _cut(algebra: Algebra, opened: Opened) -> Expr | None:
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


def _branches(algebra: Algebra, opened: Opened) -> Expr | None:
    choice = next((part for part in t.parts(opened.body, t.When) if opened.variable in t.free(part)), None)
    if choice is None:
        return None
    test = choice.args[0]
    bodies = [opened.body.xreplace({choice: branch}) for branch in choice.args[1:]]
    if opened.variable not in t.free(test):
        return t.When(test, *map(opened.rebuilt, bodies))
    algebra.note(message("rule.branches"), test)
    return sp.Add(
        *(
            opened.rebuilt(body, t.And(opened.condition, case))
            for body, case in zip(bodies, (test, t.negate(test)), strict=True)
        )
    )


def _pinned(algebra: Algebra, opened: Opened) -> Expr | None:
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
                algebra.note(message("rule.all-but-one"))
                return opened.rebuilt(condition=others) - t.When(there, opened.at(point), t.ZERO)
    return None


def _shifted(algebra: Algebra, opened: Opened) -> Expr | None:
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


def _occupied(algebra: Algebra, opened: Opened) -> Expr:
    """The condition for there to be a point in the range, as far as it is still open; FALSE if it cannot be stated."""
    if opened.condition != t.TRUE:
        return t.FALSE
    if isinstance(opened.domain, t.Set) or not t.is_finite(opened.domain):
        return t.TRUE
    length = t.length(opened.domain)
    condition = t.Pos(length) if isinstance(opened.domain, t.Range) else t.Not(t.Zero(length))
    return t.TRUE if algebra.holds(algebra.normal(condition)) else condition


def _term_by_term(algebra: Algebra, opened: Opened) -> Expr:
    groups = t.collect(opened.body, opened.variable)
    if len(groups) > 1:
        groups = min(groups, t.collect(opened.inner.canonical(opened.body), opened.variable), key=len)
    if (occupied := _occupied(algebra, opened)) != t.TRUE and not all(
        is_defined(algebra, scale) for scale in groups.values()
    ):
        # In the integral of 1/(b - a) from a to b, the constant has a value only because the range is not empty.
        if occupied == t.FALSE:
            raise Stuck
        return algebra.normal(t.When(occupied, opened.rebuilt(), t.ZERO))
    if list(groups.values()) != [t.ONE]:
        algebra.note(LINEARITY[opened.head], routine=True)
    if (
        len(groups) > 1
        and opened.head is t.Sum
        and any(_shifted(algebra, replace(opened, body=part)) for part in groups)
    ):
        return algebra.normal(sp.Add(*(scale * opened.rebuilt(part) for part, scale in groups.items())))
    groups = _convergent(algebra, opened, groups)
    return sp.Add(*(algebra.times(scale, _atom(algebra, opened, part)) for part, scale in groups.items()))


def _convergent(algebra: Algebra, opened: Opened, groups: Mapping[Expr, Expr]) -> Mapping[Expr, Expr]:
    """The terms one by one, or as a whole if they converge only together. Terms of one sign never do that."""
    try:
        for part in groups:
            require_convergence(algebra, opened.rebuilt(part))
    except Stuck:
        if len(groups) == 1 or (opened.body.is_commutative and opened.inner.context.has_one_sign(opened.body)):
            raise
        require_convergence(algebra, opened.rebuilt())
        return {opened.body: t.ONE}
    return groups


def _atom(algebra: Algebra, opened: Opened, part: Expr) -> Expr:
    domain, atom = opened.domain, opened.rebuilt(part)
    if opened.variable not in t.free(part) and opened.condition == t.TRUE and not isinstance(domain, t.Set):
        length = t.length(domain)
        if isinstance(domain, t.Interval) or algebra.holds(t.NonNeg(length)):
            return algebra.times(length, part)
    value = algebra.atom(atom)
    if (
        value == atom
        and Mode.EVALUATE in algebra.modes
        and opened.condition == t.TRUE
        and not isinstance(domain, t.Set)
    ):
        found = algebra.rules.tables[opened.head](algebra, replace(opened, body=part))
        return atom if found is None else found
    return value


def _product(algebra: Algebra, expr: Expr) -> Expr:
    if (short := _short(algebra, expr, t.ONE)) is not None:
        return algebra.normal(sp.Mul(*short))
    opened = open_binder(algebra, expr)
    inner, variable = assume(opened.inner, opened.condition), opened.variable

    def total(body: Expr) -> Expr:
        return t.close(t.Sum, variable, body, opened.domain, opened.condition)

    if opened.condition == t.FALSE:
        return t.ONE
    if inner.holds(t.Pos(opened.body)):
        algebra.note(message("rule.product-as-sum"), routine=True)
        return algebra.normal(t.Exp(total(t.Log(opened.body))))
    if not t.is_finite(opened.domain) or isinstance(opened.domain, t.Set):
        raise Stuck
    scale, powers = inner.factored(opened.body)
    found = [t.Power(scale, total(t.ONE))]
    for base, count in powers.items():
        if variable not in t.free(base):
            found.append(t.Power(base, count * total(t.ONE)))
        elif isinstance(base, t.Power) and variable not in t.free(base.args[0]):
            found.append(t.Power(base.args[0], total(base.args[1])))
        else:
            found.append(opened.rebuilt(base) ** count)
    if scale == 1 and found[1:] == [opened.rebuilt()]:
        return algebra.atom(found[1])
    algebra.note(message("rule.product-by-factors"))
    return algebra.normal(sp.Mul(*found))


def _supremum(algebra: Algebra, expr: Expr) -> Expr:
    """Added constants and positive factors come out."""
    opened = open_binder(algebra, expr)
    groups = dict(t.collect(opened.body, opened.variable))
    constant = groups.pop(t.ONE, t.ZERO)
    if not groups:
        return constant
    unit = groups[min(groups, key=t.ORDER)]
    unit = unit * sign if (sign := algebra.sign(unit)) else t.ONE
    body = opened.inner.canonical(opened.inner.normal((opened.body - constant) / unit))
    atom = opened.rebuilt(body)
    value = algebra.atom(atom)
    if value == atom and Mode.EVALUATE in algebra.modes and (found := algebra.rules.greatest(algebra, atom)):
        value = found[0]
    return constant + algebra.times(unit, value)


BINDERS = {t.Sum: _linear, t.Int: _linear, t.Prod: _product, t.Sup: _supremum}
