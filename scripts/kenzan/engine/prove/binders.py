"""The normal form of sums, integrals, products and suprema: constants come out, and the rest splits term by term.

Every sum or integral that is left as an atom converges absolutely. That is what makes the later tactics sound.
"""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, is_ordered
from kenzan.engine.prove.convergence import require_convergence
from kenzan.engine.prove.ranges import Opened, branches, cut, finite_sum_first, open_binder, pinned, shifted
from kenzan.engine.prove.regular import interior, is_defined
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.words import split

LONGEST_UNROLLED = 30
LINEARITY = {t.Sum: message("rule.linear-sum"), t.Int: message("rule.linear-integral")}


def _short(algebra: Algebra, expr: Expr, neutral: Expr) -> list[Expr] | None:
    """The terms of a sum or product over a few integers, or over none."""
    domain = algebra.normal(expr.domain)
    if not t.is_counted(domain):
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
    for way in (cut, branches, pinned, shifted, finite_sum_first):
        if (pieces := way(algebra, opened)) is not None:
            return algebra.normal(pieces)
    return _term_by_term(algebra, opened)


def _is_reversed(algebra: Algebra, interval: Expr) -> bool:
    """Where the order of the ends is unknown, one of the two ways of writing the integral is picked."""
    if not t.is_finite(interval):
        return interval.args[0] is t.OO or interval.args[1] is -t.OO
    length = t.length(interval)
    return not is_ordered(algebra, interval) and (algebra.holds(t.NonNeg(-length)) or t.looks_negative(length))


def _occupied(algebra: Algebra, opened: Opened) -> Expr:
    """The condition for there to be a point in the range, as far as it is still open; FALSE if it cannot be stated."""
    if opened.condition != t.TRUE:
        return t.FALSE
    if not t.is_bounded(opened.domain):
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
        and any(shifted(algebra, replace(opened, body=part)) for part in groups)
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
    scale, word = split(part)
    if word and scale != 1 and opened.variable not in t.free(sp.Mul(*word)):
        return algebra.times(algebra.normal(opened.rebuilt(scale)), sp.Mul(*word))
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
    if not t.is_bounded(opened.domain):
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
