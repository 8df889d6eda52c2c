"""Tactics that compare sums and integrals by comparing what stands under them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations, product

import sympy as sp

from kenzan.core.diagnostic import Message, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume, enter, is_occupied, is_ordered
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.regular import regular
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr

U = sp.Symbol("?v")
Mass = tuple[Expr, Expr]  # a weight, and its total over the range


@dataclass(frozen=True)
class Measure:
    """Summing or integrating over one range, with a variable `x` in it."""

    head: type
    domain: Expr
    outer: Algebra

    @property
    def x(self) -> Expr:
        return enter(self.outer, self.domain)[0]

    @property
    def inner(self) -> Algebra:
        return enter(self.outer, self.domain)[1]

    def covers(self, atom: Expr) -> bool:
        return atom.func is self.head and bool(atom.domain == self.domain)

    def total(self, body: Expr) -> Expr:
        return self.outer.normal(t.close(self.head, self.x, body, self.domain))

    def functions(self, expr: Expr) -> list[Expr]:
        return [call for call in t.parts(expr, t.Call) if self.x in t.free(call)]

    def masses(self, integrand: Expr) -> list[Mass]:
        """Weights with a positive total: those that a given normalises, the integrand's functions, and 1."""
        given = [atom for atom in self.outer.context.solved if self.covers(atom) and atom.args[1] == t.TRUE]
        weights = [*(atom.opened(self.x)[0] for atom in given), *self.functions(integrand)]
        if not isinstance(self.domain, t.Set) and t.is_finite(self.domain):
            weights.append(t.ONE)
        totals = {weight: self.total(weight) for weight in weights}
        return [(weight, total) for weight, total in totals.items() if self.outer.holds(t.Pos(total))]


def _measures(goal: Goal, atoms: list[Expr]) -> list[Measure]:
    ranges = dict.fromkeys((atom.func, atom.domain) for atom in atoms)
    usable = [(head, domain) for head, domain in ranges if goal.is_equation or is_ordered(goal.algebra, domain)]
    return [Measure(head, domain, goal.algebra) for head, domain in usable]


def _linear_atom(term: Expr) -> Expr | None:
    """The one sum or integral that a term is a multiple of."""
    _, powers, word = t.factors(term)
    if len(word) == 1 and isinstance(word[0], t.Binder):
        return word[0]
    atoms = [base for base, count in powers.items() for _ in range(count) if isinstance(base, t.Sum | t.Int)]
    return atoms[0] if len(atoms) == 1 else None


def _under_the_sign(term: Expr, atom: Expr, x: Expr) -> Expr:
    body, condition = atom.opened(x)
    body = term / atom * body if atom.is_commutative else term.xreplace({atom: body})
    return body if condition == t.TRUE else t.When(condition, body, t.ZERO)


def pointwise(goal: Goal) -> Iterator[Way]:
    """Put everything over one range under one sign, and compare the integrands."""
    linear = {term: atom for term in t.terms(goal.gap) if (atom := _linear_atom(term)) is not None}
    for measure in _measures(goal, list(linear.values())):
        mine = {term: atom for term, atom in linear.items() if measure.covers(atom)}
        integrand = sp.Add(*(_under_the_sign(term, atom, measure.x) for term, atom in mine.items()))
        rest = goal.gap - sp.Add(*mine)
        # A strict inequality needs one strict part, and the integrand counts only if the range is not empty.
        occupied = is_occupied(goal.algebra, measure.domain)
        strict, weak = goal.statement.func, t.Zero if goal.is_equation else t.NonNeg
        outside, inside = (weak, strict) if occupied else (strict, weak)
        rule = message("rule.by-terms") if measure.head is t.Sum else message("rule.by-integrands")
        yield Way(rule, [goal.asking(outside(rest)), goal.asking(inside(integrand), measure.inner)])
        if occupied and goal.used < 3:
            for balanced, rule in _balanced(measure, integrand, rest, is_equation=goal.is_equation):
                yield Way(rule, [goal.of(balanced, measure.inner)])


def _balanced(measure: Measure, integrand: Expr, rest: Expr, *, is_equation: bool) -> Iterator[tuple[Expr, Message]]:
    """Integrands with the same total as the whole gap: the rest spread over a weight, plus a term of total zero."""
    masses = measure.masses(integrand)
    known = [(weight, total) for weight, total in masses if not total.has(t.Binder)]
    for weight, total in known if rest is not t.ZERO else ():
        yield integrand + rest * weight / total, message("rule.spread")
    if is_equation:
        return
    densities = [weight / total for weight, total in masses if weight != 1 and integrand.has(t.Log)]
    for first, second in permutations(densities, 2):
        yield integrand + rest * second + (first - second), message("rule.add-zero")
    for weight, total in known:
        if (tangent := _tangent(measure, integrand, weight, total)) is not None:
            yield integrand + weight * (rest / total - tangent), message("rule.jensen")


def _tangent(measure: Measure, integrand: Expr, weight: Expr, total: Expr) -> Expr | None:
    """Where the integrand is the weight times g(u), this is g'(mean) (u - mean), whose weighted total is zero."""
    smooth = sp.Add(*(term for term in t.terms(integrand) if not term.has(t.When)))
    curve = measure.inner.normal(smooth / weight)
    values = measure.functions(curve)
    if len(values) != 1 or curve.has(t.Derived) or measure.x in t.free(curve := curve.xreplace({values[0]: U})):
        return None
    mean = measure.outer.normal(measure.total(weight * values[0]) / total)
    slope = derivative(measure.outer, curve, U)
    if slope.has(t.Abs) or not regular(assume(measure.outer, t.Zero(U - mean)), slope, U):
        return None
    return t.subst(slope, U, mean) * (values[0] - mean)


def cauchy_schwarz(goal: Goal) -> Iterator[Way]:
    """If f g = h^2 and neither is negative, the product of their totals is at least the square of that of h."""
    atoms = [atom for atom in t.parts(goal.gap, t.Sum, t.Int) if atom.args[1] == t.TRUE and atom.is_commutative]
    lemmas = []
    for measure in _measures(goal, atoms) if not goal.is_equation and len(atoms) > 1 else ():
        inner = measure.inner
        totals = [(atom.opened(measure.x)[0], atom) for atom in atoms if measure.covers(atom)] + measure.masses(t.ONE)
        for ((f, first), (g, second)), (h, middle) in product(combinations(totals, 2), totals):
            if inner.is_zero(inner.normal(f * g - h**2)) and inner.holds(t.And(t.NonNeg(f), t.NonNeg(g))):
                lemmas.append(t.NonNeg(first * second - middle**2))
    if (informed := assume(goal.algebra, t.And(*lemmas))) is not goal.algebra:
        yield Way(message("rule.cauchy-schwarz"), [goal.asking(goal.statement, informed)], (t.And(*lemmas),))
