"""The normal form in one context. The ring adds and multiplies; every other head has a rule in `Rules`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import wraps
from typing import Any, TypeVar, cast

import sympy as sp

from kenzan.core.diagnostic import Text, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.entailment import entails
from kenzan.engine.prove.ring import Ring
from kenzan.engine.prove.signs import NONZERO, POSITIVE, comparison
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Note, Trace

Result = TypeVar("Result")


class Mode(StrEnum):
    """The costlier rules, which are off until a tactic asks for them."""

    EVALUATE = auto()  # sums, integrals and suprema, by the tables
    TABLES_ONLY = auto()  # with no further change of variable
    UNMOVED = auto()  # no series is shifted, while it is being found out which may be
    DUPLICATE = auto()  # gammas of half-integers, and half angles
    COMPONENTS = auto()  # matrices entry by entry


@dataclass(frozen=True)
class Rules:
    """The modules that hold these call one another through the algebra, so none need import another."""

    heads: Mapping[type, Callable[["Algebra", Expr], Expr]]  # the normal form of each operation
    word: Callable[["Algebra", tuple[Expr, ...]], Expr]  # of a product of matrices
    tables: Mapping[type, Callable[["Algebra", Any], Expr | None]]  # the value of an opened sum or integral
    greatest: Callable[["Algebra", Expr], tuple[Expr, bool] | None]  # of a supremum, and whether it is attained
    prove: Callable[["Algebra", Expr], bool]


class Algebra(Ring):
    def __init__(
        self,
        context: Context,
        rules: Rules,
        trace: Trace,
        modes: frozenset[Mode] = frozenset(),
        trends: tuple[Any, ...] = (),
    ) -> None:
        super().__init__(context.work)
        self.context, self.rules = context, rules
        self.trace = trace  # shared by the whole proof
        self.modes = modes  # which of the costlier rules are on
        self.trends = trends  # the limits and bounds that are known
        self.memo: dict[Expr, tuple[Expr, list[Note]]] = {}
        self.failures: dict[Any, int] = {}  # goals that were not proved, and with how many tactics to go
        self.offspring: dict[Any, Any] = {}

    def under(self, context: Context) -> "Algebra":
        return Algebra(context, self.rules, self.trace, self.modes, self.trends)

    def following(self, trends: tuple[Any, ...]) -> "Algebra":
        return self if trends == self.trends else Algebra(self.context, self.rules, self.trace, self.modes, trends)

    def in_mode(self, mode: Mode) -> "Algebra":
        return self if mode in self.modes else _with_mode(self, mode)

    def note(self, rule: Text, *formula: Expr | str, routine: bool = False) -> None:
        self.trace.notes.append(Note(rule, formula, routine, self.trace.head, self.context.ranges))

    def normal(self, expr: Expr) -> Expr:
        if expr.is_Number and (expr.is_Rational or expr in t.INFINITIES):
            return expr
        trace = self.trace
        if (known := self.memo.get(expr)) is None:
            self.work.spend(1)
            mark = trace.mark()
            known = self.memo[expr] = (self._normal(expr), trace.undo(mark))
        if known[1] and expr not in trace.unchanged:
            trace.notes += known[1]
        return known[0]

    def word(self, letters: tuple[Expr, ...]) -> Expr:
        return self.rules.word(self, letters)

    def _normal(self, expr: Expr) -> Expr:
        if expr.is_Symbol:
            return self.atom(expr)
        if expr.is_Add:
            return sp.Add(*map(self._finite, expr.args))
        if expr.is_Mul or expr.is_Pow:
            pairs = [factor.args if factor.is_Pow else (factor, 1) for factor in sp.Mul.make_args(expr)]
            return self.product((self._finite(base), int(exponent)) for base, exponent in pairs)
        if (head := type(expr)) not in self.rules.heads:
            raise Stuck  # such as SymPy's `zoo`, from a division by zero
        outer, self.trace.head = self.trace.head, head
        try:
            return self.rules.heads[head](self, expr)
        finally:
            self.trace.head = outer

    def _finite(self, expr: Expr) -> Expr:
        if (found := self.normal(expr)).is_Number and found in t.INFINITIES:
            raise Stuck
        return found

    def atom(self, atom: Expr) -> Expr:
        """An atom in normal form, unless a known equation replaces it."""
        if (value := self.context.replacement(atom)) is None:
            return atom
        if not (atom.is_Symbol and atom.name[0] == "@") and not value.has(t.Tending):
            self.note(message("rule.equation"), atom, "=", value)
        return self.normal(value)

    def holds(self, statement: Expr, *, curves: bool = False) -> bool:
        """Whether a statement in normal form follows from the context by signs alone."""
        context = self.context
        if context.evident(statement):
            return True
        if isinstance(statement, t.And):
            return all(self.holds(part, curves=curves) for part in statement.args)
        if isinstance(statement, t.Whole | t.In) or (statement == t.FALSE and not curves):
            return False
        if (compared := comparison(statement)) and compared[0].is_commutative:
            centre = context.at_the_point(compared[0]) if 1 in compared[1] else None
            if centre is not None and self.holds(t.Pos(self.normal(centre))):
                return True
            statement = self._reduced(*compared)
            if context.evident(statement):
                return True
            if not curves and (context.evident(t.negate(statement)) or self._unconstrained(statement)):
                return False
        return entails(context, statement, curves=curves)

    def _reduced(self, expr: Expr, allowed: frozenset[int]) -> Expr:
        """The same comparison, without the factors whose sign is plain."""
        scale, powers = self.factored(expr)
        rest = [sp.sign(scale)]
        for base, exponent in powers.items():
            signs = self.context.signs(base) - ({0} if exponent < 0 else set())
            if len(signs) == 1 and 0 not in signs:
                rest.append(sp.Integer(min(signs)) ** (exponent % 2))
            elif 0 in signs or (exponent % 2 and allowed not in (NONZERO, {0})):
                rest.append(base ** (2 - exponent % 2))
        head = t.Pos if allowed == POSITIVE else t.NonNeg if 1 in allowed and 0 in allowed else t.Zero
        return t.Not(head(sp.Mul(*rest))) if allowed == NONZERO else head(sp.Mul(*rest))

    def _unconstrained(self, statement: Expr) -> bool:
        """A lone term in a variable that nothing is known about can give the sum any value."""
        compared = comparison(statement)
        spoken = frozenset[Expr]().union(*map(t.free, self.context.known))
        lines = (
            (t.linear_in(compared[0], symbol) for symbol in t.free(compared[0]) - spoken - {t.PI}) if compared else ()
        )
        return any(line and line[0].is_Rational for line in lines)

    def zero_of(self, expr: Expr, atom: Expr) -> Expr | None:
        """The one value of an atom at which an expression that is linear in it vanishes."""
        line = t.linear_in(expr, atom)
        return self.product([(-line[1], 1), (line[0], -1)]) if line and self.holds(t.Not(t.Zero(line[0]))) else None

    def sign(self, expr: Expr, *, strict: bool = True) -> int:
        """1 or -1 if that is proved, else 0. If not strict, zero counts as either."""
        head = t.Pos if strict else t.NonNeg
        order = (-1, 1) if 1 not in self.context.signs(expr) else (1, -1)
        return next((sign for sign in order if self.holds(head(expr if sign > 0 else -expr))), 0)


def remembered(derive: Callable[[Algebra, Expr], Result]) -> Callable[[Algebra, Expr], Result]:
    """Once for each algebra. Where the result is another algebra, what that one has worked out is kept too."""

    @wraps(derive)
    def once(algebra: Algebra, argument: Expr) -> Result:
        if (derive, argument) not in algebra.offspring:
            algebra.offspring[derive, argument] = derive(algebra, argument)
        return cast(Result, algebra.offspring[derive, argument])

    return once


@remembered
def _with_mode(algebra: Algebra, mode: Mode) -> Algebra:
    return Algebra(algebra.context, algebra.rules, algebra.trace, algebra.modes | {mode}, algebra.trends)
