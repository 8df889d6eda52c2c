"""What is known at one place in a proof, and the signs that follow from it. Everything here is in normal form."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy as sp

from kenzan.core.problem import Problem
from kenzan.core.tree import INTEGERS
from kenzan.engine.prove import definite
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.atoms import matching
from kenzan.engine.prove.signs import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    as_multiple,
    comparison,
    monomials,
    plus,
    times,
)
from kenzan.engine.prove.terms import Expr
from kenzan.engine.prove.work import Work

MATCHED = (t.Call, t.Binder, t.Derived)


@dataclass(frozen=True)
class Rule:
    """A statement for all values of the variables that meet the guard."""

    variables: tuple[Expr, ...]
    guard: Expr
    statement: Expr
    solution: tuple[Expr, Expr] | None = None  # of an equation: an atom and its value
    is_recurrence: bool = False
    is_permutation: bool = False  # such as a_{ij} = a_{ji}, which is applied only to put the arguments in order

    @property
    def is_symmetry(self) -> bool:
        """An equation that cannot be applied in just one direction."""
        return isinstance(self.statement, t.Zero) and self.solution is None


def _depth(expr: Expr) -> int:
    """Of its innermost bound variable."""
    return max((int(symbol.name[1:]) for symbol in t.free(expr) if symbol.name[0] == "@"), default=0)


@dataclass(frozen=True, eq=False)
class Context:
    problem: Problem
    work: Work
    known: tuple[Expr, ...] = ()
    rules: tuple[Rule, ...] = ()
    solved: dict[Expr, Expr] = field(default_factory=dict)  # atoms that an equation lets us replace
    ranges: tuple[Expr, ...] = ()  # of the bound variables that are open, outermost first
    large: tuple[Expr, int] | None = None  # a variable on its way to infinity, and the depth that it was opened at
    close: tuple[tuple[Expr, Expr], ...] = ()  # variables that stay as close as we like to a point, and the points
    cache: dict[Expr, Signs] = field(default_factory=dict)
    answers: dict[tuple[Expr, bool], bool] = field(default_factory=dict)
    # Statements that fail at some point: outright, or else if sums and integrals may take any value.
    falsified: dict[Expr, bool] = field(default_factory=dict)

    def knowing(self, *statements: Expr, **changes: object) -> "Context":
        more = [part for statement in statements for part in t.conjuncts(statement) if part not in self.stated]
        return replace(self, known=(*self.known, *more), cache={}, answers={}, falsified={}, **changes)  # type: ignore[arg-type]

    @cached_property
    def stated(self) -> frozenset[Expr]:
        return frozenset(self.known)

    @property
    def depth(self) -> int:
        return len(self.ranges)

    def deeper(self, domain: Expr = None) -> tuple[Expr, "Context"]:
        """A fresh variable. Its domain only tells which of the author's letters to show it by."""
        return sp.Symbol(f"@{self.depth + 1}"), replace(self, ranges=(*self.ranges, domain))

    def is_whole(self, expr: Expr) -> bool:
        if expr.is_Rational or t.Whole(expr) in self.stated:
            return not expr.is_Rational or bool(expr.is_Integer)
        if any((expr - other + t.HALF).is_Integer and self.is_whole(2 * expr) for other in self._fractions):
            return True  # of two consecutive integers one is even
        if isinstance(expr, t.Call):
            return self.problem.declared(expr.args[0].name).values == INTEGERS
        if isinstance(expr, t.Sum) and t.is_counted(expr.domain):
            variable, inner = self.deeper()
            return inner.knowing(t.Whole(variable)).is_whole(expr.opened(variable)[0])
        ring = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp > 0)
        return isinstance(expr, t.Floor) or bool(ring and all(map(self.is_whole, expr.args)))

    @cached_property
    def _fractions(self) -> list[Expr]:
        denied = (known.args[0] for known in self.known if isinstance(known, t.Not))
        return [statement.args[0] for statement in denied if isinstance(statement, t.Whole)]

    def evident(self, statement: Expr) -> bool:
        """Whether the statement follows at a glance, without z3."""
        if statement in self.stated:
            return True
        if compared := comparison(statement):
            return bool(compared[0].is_commutative) and self.signs(compared[0]) <= compared[1]
        if isinstance(statement, t.And | t.Or):
            return (all if isinstance(statement, t.And) else any)(map(self.evident, statement.args))
        if isinstance(statement, t.In) and isinstance(element := statement.args[0], t.Call):
            return bool(self.problem.declared(element.args[0].name).values.name == statement.args[1].args[0].name)
        if isinstance(statement, t.Not) and isinstance(statement.args[0], t.Whole):
            constant, rest = statement.args[0].args[0].as_coeff_Add()
            return not constant.is_Integer and self.is_whole(rest)
        return isinstance(statement, t.Whole) and self.is_whole(statement.args[0])

    def bounds_on(self, element: Expr, domain: Expr) -> Iterator[Expr]:
        """What is said of every element of a set. Such a rule has no atom by which it could be found later."""
        for rule in self.rules if isinstance(domain, t.Set) else ():
            variable, *others = rule.variables
            is_about_all = not others and t.conjuncts(rule.guard) == [t.In(variable, domain)]
            if is_about_all and not rule.statement.has(t.Call, t.Binder):
                yield t.subst(rule.statement, variable, element)

    def has_one_sign(self, total: Expr) -> bool:
        """Whether no two of its terms can cancel."""
        return {self.signs(term) - NULL for term in t.terms(total)} in ({POSITIVE}, {NONZERO - POSITIVE})

    def opened(self, binder: Expr) -> tuple[Expr, "Context"]:
        """Its body, and what is known there."""
        if binder not in self._bodies:
            variable, inner = self.deeper()
            body, condition = binder.opened(variable)
            self._bodies[binder] = (
                body,
                inner.knowing(t.inside(variable, binder.domain), condition, *self.bounds_on(variable, binder.domain)),
            )
        return self._bodies[binder]

    @cached_property
    def _bodies(self) -> dict[Expr, tuple[Expr, "Context"]]:
        return {}

    def instances(self, atom: Expr) -> list[Expr]:
        """The universal statements, wherever one of their own atoms looks like this one."""
        if not (self.rules and isinstance(atom, MATCHED)):
            return []
        if atom not in self._instances:
            self._instances[atom] = list(self._instantiated(atom))
        return self._instances[atom]

    @cached_property
    def _instances(self) -> dict[Expr, list[Expr]]:
        return {}

    def _instantiated(self, atom: Expr) -> Iterator[Expr]:
        for rule in self.rules:
            if rule.is_recurrence:
                continue  # each instance would bring in the next
            for pattern in t.parts(rule.statement, atom.func):
                if values := matching(pattern, atom, rule.variables):
                    guard, statement = t.instance(rule.guard, values), t.instance(rule.statement, values)
                    if self._ground.evident(guard):
                        yield statement
                    elif not guard.has(t.Call):
                        yield t.Or(t.negate(guard), statement)

    def replacement(self, atom: Expr) -> Expr | None:
        """What a known equation says that an atom is."""
        for rule in self.rules if atom not in self.solved and isinstance(atom, MATCHED) else ():
            if rule.is_recurrence and self.large:
                continue  # every index would have one before it
            if rule.solution and rule.solution[0].func is atom.func:
                values = matching(rule.solution[0], atom, rule.variables)
                if values and self._ground.evident(t.instance(rule.guard, values)):
                    value = t.instance(rule.solution[1], values)
                    if not rule.is_permutation or t.ORDER(value.as_coeff_Mul()[1]) < t.ORDER(atom):
                        return value
        return self.solved.get(atom)

    @cached_property
    def _ground(self) -> "Context":
        """Guards are checked without the rules, which could otherwise call on one another for ever."""
        return replace(self, rules=(), cache={}, answers={}, falsified={})

    def signs(self, expr: Expr) -> Signs:
        """The signs that an expression may have, as far as its shape and the known comparisons show."""
        if expr.is_Rational:
            return Signs({(expr.p > 0) - (expr.p < 0)})
        return self.cache.get(expr) or self._narrowed(expr)

    def _narrowed(self, expr: Expr) -> Signs:
        """What is found so far is kept at once, since a comparison may lead back to the same expression."""
        self.work.spend(1)
        self.cache[expr] = found = self._structural(expr)
        if len(found) > 1 and (centre := self.at_the_point(expr)) is not None and 0 not in self.signs(centre):
            self.cache[expr] = found = self.signs(centre)
        for statement in (*self._comparisons_like(expr), *self._instances_within(expr)) if len(found) > 1 else ():
            if len(found) > 1:
                self.cache[expr] = found = found & self._allowed(expr, statement) or found
        return found

    def _comparisons_like(self, expr: Expr) -> list[Expr]:
        """Only one that shares a term with it can tell its sign."""
        own = monomials(expr)
        return [known for known, theirs in self._comparisons if not own.isdisjoint(theirs)]

    @cached_property
    def _comparisons(self) -> list[tuple[Expr, frozenset[Expr]]]:
        return [(known, monomials(known)) for known in self.known]

    def at_the_point(self, expr: Expr) -> Expr | None:
        """A polynomial in a variable that is close to a point, at that point. If that is not zero, the signs agree."""
        for variable, point in reversed(self.close):
            if variable in t.free(expr):
                degrees = t.degrees(expr, variable)
                is_uniform = _depth(expr) == _depth(variable)  # how close must not depend on an inner variable
                return t.subst(expr, variable, point) if degrees and min(degrees) >= 0 and is_uniform else None
        return None

    def _instances_within(self, expr: Expr) -> list[Expr]:
        """Those about an atom, or about a multiple of it plus a number, such as 1 - x_n."""
        return self.instances(expr.as_coeff_Add()[1].as_coeff_Mul()[1]) if self.rules else []

    def _allowed(self, expr: Expr, statement: Expr) -> Signs:
        if compared := comparison(statement):
            return self._compared(expr, *compared)
        if isinstance(statement, t.Or) and all(map(comparison, statement.args)):
            return Signs().union(*(self._allowed(expr, case) for case in statement.args))
        return ANY

    def _compared(self, expr: Expr, other: Expr, signs: Signs) -> Signs:
        if (split := as_multiple(expr, other)) is None:
            return ANY
        ratio, remainder = split
        return plus(times(self.signs(ratio), signs), self.cache.get(remainder) or self._structural(remainder))

    def _structural(self, expr: Expr) -> Signs:
        if expr.is_Rational:
            return self.signs(expr)
        if expr.is_Add or expr.is_Mul:
            found = NULL if expr.is_Add else POSITIVE
            for arg in expr.args:
                found = (plus if expr.is_Add else times)(found, self.signs(arg))
            return found if len(found) == 1 or not expr.is_Add else found & self._eventually(expr) or found
        if expr.is_Pow:
            # A base with a negative exponent is not zero, or the expression would not be defined.
            return Signs(sign ** abs(int(expr.exp)) for sign in self.signs(expr.base) if sign or expr.exp > 0) or ANY
        return self.cache.get(expr) or self.of_atom(expr)

    def _eventually(self, expr: Expr) -> Signs:
        """A polynomial in a variable that tends to infinity takes the sign of its leading coefficient."""
        if self.large is None or _depth(expr) > self.large[1]:
            return ANY
        degrees = t.degrees(expr, self.large[0])
        if not degrees or list(degrees) == [0]:
            return ANY
        leading = self.signs(degrees[max(degrees)])
        return leading if 0 not in leading else ANY

    def of_atom(self, atom: Expr) -> Signs:
        head = atom.func
        if head is t.Exp or atom == t.PI or (head is t.Tending and atom.args[0].name == "infinite"):
            return POSITIVE
        if head in (t.Abs, t.Atan, t.Asin, t.Erf, t.Log):
            inner = self.signs(atom.args[0] - int(head is t.Log))
            return Signs(map(abs, inner)) if head is t.Abs else inner
        if head is t.Gamma:
            return POSITIVE if self.signs(atom.args[0]) <= NONNEGATIVE else NONZERO
        if head is t.Power:
            base = self.signs(atom.args[0])
            if base <= NONNEGATIVE or (atom.args[1].is_Rational and not atom.args[1].is_Integer):
                return NONNEGATIVE
            return ANY if 0 in base else NONZERO
        if head in (t.Det, t.Trace):
            return (ANY, NONNEGATIVE, POSITIVE)[definite.grade_of(atom, self)]
        if head is t.Expect:
            return self.signs(atom.args[0]) if self.signs(atom.args[0]) != NONZERO else ANY
        return self._of_binder(atom) if head in (t.Sum, t.Int, t.Prod, t.Sup) and atom.is_commutative else ANY

    def _of_binder(self, atom: Expr) -> Signs:
        (body, inner), condition, domain = self.opened(atom), atom.args[1], atom.domain
        extent = POSITIVE
        if t.is_bounded(domain):
            extent = self.signs(t.length(domain))
        if isinstance(domain, t.Interval) and not extent <= NONNEGATIVE:
            return ANY
        signs = inner.signs(body)
        if atom.func is t.Prod:
            return signs | POSITIVE if signs <= NONNEGATIVE else ANY if 0 in signs else NONZERO
        if {-1, 1} <= signs:
            return ANY
        if atom.func is t.Sup:
            return signs | NULL if -1 in signs else signs
        if 0 not in signs and extent == POSITIVE and condition == t.TRUE:
            return signs
        # A positive factor cannot make a positive total vanish.
        weight = sp.Mul(*(factor for factor in sp.Mul.make_args(body) if inner.signs(factor) != POSITIVE))
        variable, _ = self.deeper()
        total = t.close(atom.func, variable, weight, domain, atom.opened(variable)[1])
        value = None if total == atom else self.replacement(total)
        return POSITIVE if value is not None and 1 in signs and self.signs(value) == POSITIVE else signs | NULL
