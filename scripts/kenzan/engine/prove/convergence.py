"""Whether an integral or a series of known functions converges absolutely, by comparison at each end."""

from collections.abc import Iterator

from sympy.core.symbol import Str

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode, remembered
from kenzan.engine.prove.assume import approach, assume, enter, is_occupied, is_ordered
from kenzan.engine.prove.growth import Growth
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.terms import Expr, Stuck


def _ends(algebra: Algebra, atom: Expr) -> Iterator[tuple[Growth, Expr]]:
    """The integrand near each end where it is not plainly continuous, as a term at infinity."""
    domain, is_series = atom.domain, isinstance(atom.domain, t.Range)
    variable, inner = enter(algebra, closed(domain))
    body = atom.opened(variable)[0]
    continuous = is_series or regular(inner, body, variable)
    if not continuous:
        variable, inner = enter(algebra, domain)
        if not (is_ordered(algebra, domain) and regular(inner, body, variable)):
            raise Stuck
    for end, side in zip(domain.args, "+-", strict=False):
        if end in t.INFINITIES or not continuous:
            if end not in t.INFINITIES and t.is_finite(domain):
                algebra = assume(algebra, t.Pos(t.length(domain)))  # else the integral is 0
            for x, point, near in approach(algebra, t.Approach(end, Str("integer" if is_series else side))):
                near = assume(near, t.inside(point, domain))
                yield Growth(near, x), near.normal(atom.opened(point)[0] * (1 if end in t.INFINITIES else x**-2))


@remembered
def require_convergence(algebra: Algebra, atom: Expr) -> None:
    domain = atom.domain
    if isinstance(domain, t.Set) or t.is_counted(domain):
        return
    if is_opaque(atom.args[0], atom.args[3]):
        return
    scalar, word = t.separate(atom.args[0], lambda factor: False)
    if not atom.is_commutative and atom.args[3] not in t.free(word):
        return require_convergence(algebra, atom.func(scalar, *atom.args[1:]))
    if _decays_plainly(algebra, atom):
        return
    algebra = algebra.in_mode(Mode.EVALUATE)
    if atom.args[0].has(t.Binder):
        variable, inner = enter(algebra, domain)
        atom = t.close(atom.func, variable, inner.normal(atom.opened(variable)[0]), domain)
    start = algebra.trace.mark()
    for growth, term in _ends(algebra, atom):
        if not _is_summable(growth, term):
            condition, exact = _summability(growth, term)
            if not growth.algebra.holds(condition):
                raise Stuck(condition if exact and atom.args[1] == t.TRUE else None)
    algebra.trace.undo(start)


def _decays_plainly(algebra: Algebra, atom: Expr) -> bool:
    """The integrands of the Gaussian and gamma integrals, which are too common to analyse each time."""
    x, (low, high) = atom.args[3], atom.domain.args[:2]
    powers = dict(t.factors(atom.args[0])[1])
    degree, exponential = powers.pop(x, 0), next(iter(powers), None)
    if not (isinstance(atom, t.Int) and atom.is_commutative and len(powers) == 1 and isinstance(exponential, t.Exp)):
        return False
    groups, evident = dict(t.collect(exponential.args[0], x)), algebra.context.evident
    if groups.keys() <= {x, x**2}:
        return degree >= 0 and evident(t.Pos(-groups.get(x**2, t.ZERO)))
    is_gamma = (low, high) == (0, t.OO) and groups.keys() == {x, t.Log(x)}
    return is_gamma and evident(t.And(t.Pos(-groups[x]), t.Pos(groups[t.Log(x)] + degree + 1)))


def _summability(growth: Growth, term: Expr) -> tuple[Expr, bool]:
    """The condition for the absolute value to be integrable at infinity, and whether it is also necessary."""
    order = growth.order(growth.leading(term)[1])
    if order.sequences or order.loglogs:
        raise Stuck
    if steep := growth.steep(order):
        return t.TRUE if steep < 0 else t.FALSE, not order.vague
    rate = order.logs if growth.algebra.is_zero(order.power + 1) else order.power
    return growth.algebra.normal(t.Pos(-rate - 1)), not order.vague


def _is_summable(growth: Growth, term: Expr) -> bool:
    try:
        return all(growth.algebra.holds(_summability(growth, part)[0]) for part in t.collect(term, growth.x))
    except Stuck:
        return False


def diverges(algebra: Algebra, binder: Expr) -> bool:
    """Whether a sum or an integral of terms that are never negative is infinite."""
    algebra = algebra.in_mode(Mode.EVALUATE)
    domain = algebra.normal(binder.domain)
    if isinstance(domain, t.Set) or binder.args[1] != t.TRUE:
        return False
    variable, inner = enter(algebra, domain)
    body = inner.normal(binder.opened(variable)[0])
    if not (inner.holds(t.NonNeg(body)) and is_occupied(algebra, domain)):
        return False
    for growth, term in _ends(algebra, t.close(binder.func, variable, body, domain)):
        scale, part = growth.leading(term)
        order, positive = growth.order(part), growth.algebra.holds(t.Pos(scale))
        slow = t.Or(t.Pos(order.power + 1), t.And(t.NonNeg(order.power + 1), t.NonNeg(order.logs + 1)))
        if positive and not order.vague and not order.sequences and not order.loglogs:
            steep = growth.steep(order)
            if steep > 0 or (not steep and growth.algebra.holds(growth.algebra.normal(slow))):
                algebra.note(message("rule.diverges"))
                return True
    return False
