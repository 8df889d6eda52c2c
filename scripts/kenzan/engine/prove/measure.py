"""Summing or integrating over one range, as the tactics that look under the sign see it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from kenzan.core.op import Op
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import enter, is_ordered
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.tactics import Goal
from kenzan.engine.prove.terms import Expr, Stuck

Total = tuple[Expr, Expr]  # a function of the measure's variable, and its total over the range


@dataclass(frozen=True)
class Measure:
    head: type
    domain: Expr
    outer: Algebra

    @property
    def x(self) -> Expr:
        return enter(self.outer, self.domain)[0]

    @property
    def inner(self) -> Algebra:
        return enter(self.outer, self.domain)[1]

    def at_each_point(self, goal: Goal, statement: Expr) -> Goal:
        nested = any(self.x in t.free(atom) for atom in t.parts(statement, t.Binder))
        return replace(goal.asking(statement, self.inner), is_local=not nested)

    def covers(self, atom: Expr) -> bool:
        return atom.func is self.head and bool(atom.domain == self.domain)

    def written(self, body: Expr) -> Expr:
        return t.close(self.head, self.x, body, self.domain)

    def total(self, body: Expr) -> Expr:
        with self.outer.trace.aside():
            return self.outer.normal(self.written(body))

    def body(self, atom: Expr) -> Expr:
        body, condition = atom.opened(self.x)
        return body if condition == t.TRUE else t.When(condition, body, t.ZERO)

    def atoms(self, expr: Expr) -> list[Expr]:
        """The numbers in an expression that are totals over this range."""
        return [atom for atom in t.parts(expr, self.head) if self.covers(atom) and atom.is_commutative]

    def functions(self, expr: Expr) -> list[Expr]:
        return [call for call in t.parts(expr, t.Call) if self.x in t.free(call)]

    def linear_part(self, gap: Expr) -> tuple[Expr, Expr]:
        """The terms that are a multiple of one total, put under one sign; and the other terms."""
        under, rest = [], []
        for term in t.terms(gap):
            if (atom := _linear_atom(term)) is None or not self.covers(atom):
                rest.append(term)
            elif atom.is_commutative:
                under.append(term / atom * self.body(atom))
            else:
                under.append(term.xreplace({atom: self.body(atom)}))
        return sp.Add(*under), sp.Add(*rest)

    def known(self, gap: Expr) -> list[Total]:
        """The totals that speak of nothing beyond the gap and the givens. Likely weights come first."""
        own = [self.body(atom) for atom in self.atoms(gap) if atom.args[1] == t.TRUE]
        given = [self.body(atom) for atom in self.outer.context.solved if self.covers(atom) and atom.is_commutative]
        bodies = [_common_factor(own), *self._as_given(), *given, *self.functions(sp.Tuple(*own)), *own]
        if t.is_bounded(self.domain):
            bodies.append(t.ONE)
        found = []
        for body in dict.fromkeys(bodies):
            with suppress(Stuck):
                if set(self.atoms(total := self.total(body))) <= set(self.atoms(gap)):
                    found.append((body, total))
        return found

    def _as_given(self) -> Iterator[Expr]:
        """The normal form breaks up a given total such as a variance, whose integrand has a sign only as a whole."""
        problem = self.outer.context.problem
        for given in problem.givens:
            is_total = given.op == Op.REL and given.body.op in (Op.SUM, Op.INT) and given.body.has(Op.ADD)
            if is_total and self.covers(total := lower(given.body, problem, {})):
                yield self.body(total)

    def weights(self, gap: Expr) -> list[Total]:
        """Those of the known totals that are positive, and whose function is nowhere negative."""
        positive = [(body, total) for body, total in self.known(gap) if self.outer.holds(t.Pos(total))]
        return [(body, total) for body, total in positive if self.inner.holds(t.NonNeg(body))]


def outer_measures(goal: Goal) -> list[Measure]:
    """For an inequality, those with a total that is not buried in an exponent or in other totals, out of reach."""
    bodies = [binder.args[0] for binder in t.parts(goal.gap, t.Binder)]
    buried = {inner for body in bodies for inner in t.parts(body, t.Sum, t.Int, inside_binders=True)}
    bare = sp.Tuple(*(base for term in t.terms(goal.gap) for base in t.factors(term)[1] if not isinstance(base, t.Exp)))
    usable = [each for each in measures(goal) if each.atoms(bare) and buried.isdisjoint(each.atoms(goal.gap))]
    return [] if goal.is_equation else usable


def measures(goal: Goal) -> list[Measure]:
    """An integral keeps an inequality only if its range runs upwards."""
    ranges = dict.fromkeys((atom.func, atom.domain) for atom in t.parts(goal.gap, t.Sum, t.Int))
    if goal.is_local:
        return []
    usable = [(head, domain) for head, domain in ranges if goal.is_equation or is_ordered(goal.algebra, domain)]
    return [Measure(head, domain, goal.algebra) for head, domain in usable]


def _linear_atom(term: Expr) -> Expr | None:
    """The sum or integral that a term is a multiple of, if there is just one."""
    _, powers, word = t.factors(term)
    if len(word) == 1 and isinstance(word[0], t.Binder):
        return word[0]
    atoms = [base for base, count in powers.items() for _ in range(count) if isinstance(base, t.Sum | t.Int)]
    return atoms[0] if len(atoms) == 1 else None


def _common_factor(monomials: list[Expr]) -> Expr:
    powers = [t.factors(monomial)[1].items() for monomial in monomials]
    shared = [pair for pair in powers[0] if all(pair in others for others in powers)] if powers else []
    return sp.Mul(*(base**count for base, count in shared))
