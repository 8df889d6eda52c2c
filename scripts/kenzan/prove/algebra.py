"""The normal form: a sum of monomials, each with at most one exponential.

A power of a positive number is the exponential of a logarithm, and whole multiples of a logarithm come back out as
ordinary powers, so the laws of exponents are just addition. Every other head has a rule in `Algebra.rules`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import sympy as sp

from kenzan.prove import terms as t
from kenzan.prove.context import NONZERO, POSITIVE, Context, comparison
from kenzan.prove.polynomials import irreducibles
from kenzan.prove.terms import Expr, Stuck
from kenzan.prove.trace import Note, Trace

Result = TypeVar("Result")
Powers = Mapping[Expr, int]
SQUARES: dict[Any, Callable[[Expr], Expr]] = {t.Abs: lambda x: x**2, t.Cos: lambda x: 1 - t.Sin(x) ** 2}
LARGEST_EXPONENT = 100_000


@dataclass(frozen=True, eq=False)
class Algebra:
    context: Context
    rules: Mapping[Any, Callable[..., Expr]]
    trace: Trace  # shared by the whole proof
    modes: frozenset[str] = frozenset()  # which of the costlier rules are on
    trends: tuple[Any, ...] = ()  # the limits and bounds that are known
    memo: dict[Expr, tuple[Expr, list[Note]]] = field(default_factory=dict)
    factorings: dict[Expr, tuple[Expr, Powers]] = field(default_factory=dict)

    def under(self, context: Context) -> "Algebra":
        return replace(self, context=context, memo={}, factorings={})

    def in_mode(self, mode: str) -> "Algebra":
        return self if mode in self.modes else _with_mode(self, mode)

    @cached_property
    def offspring(self) -> dict[Any, Any]:
        return {}

    def note(self, rule: str, *, routine: bool = False) -> None:
        self.trace.notes.append((rule, routine))

    def normal(self, expr: Expr) -> Expr:
        if expr.is_Rational or expr in t.INFINITIES:
            return expr
        if expr not in self.memo:
            self.context.work.spend(1)
            with self.trace.muted():
                mark = self.trace.mark()
                self.memo[expr] = (self._normal(expr), list(dict.fromkeys(self.trace.notes[mark:])))
        found, notes = self.memo[expr]
        if notes and expr not in self.trace.unchanged:
            self.trace.notes += notes
        return found

    def _normal(self, expr: Expr) -> Expr:
        if expr.is_Symbol:
            return self.atom(expr)
        if expr.is_Add:
            return sp.Add(*map(self._finite, expr.args))
        if expr.is_Mul or expr.is_Pow:
            pairs = [factor.args if factor.is_Pow else (factor, 1) for factor in sp.Mul.make_args(expr)]
            return self.product((self._finite(base), int(exponent)) for base, exponent in pairs)
        if expr.func not in self.rules:
            raise Stuck  # such as SymPy's `zoo`, from a division by zero
        return self.rules[expr.func](self, expr)

    def _finite(self, expr: Expr) -> Expr:
        if (found := self.normal(expr)) in t.INFINITIES:
            raise Stuck
        return found

    def atom(self, atom: Expr) -> Expr:
        """An atom in normal form, unless a known equation replaces it."""
        if (value := self.context.replacement(atom)) is None:
            return atom
        self.note("前提や先の結果の等式を代入")
        return self.normal(value)

    def times(self, *factors: Expr) -> Expr:
        return self.product((factor, 1) for factor in factors)

    def product(self, pairs: Iterable[tuple[Expr, int]]) -> Expr:
        pairs = list(pairs)
        divides = any(
            (exponent < 0 and base.is_Add) or (not base.is_Add and _has_denominator(base)) for base, exponent in pairs
        )
        coefficient, powers, ordered = t.ONE, Counter[Expr](), []
        for base, exponent in pairs:
            if abs(exponent) > LARGEST_EXPONENT or (base is t.ZERO and exponent < 0):
                raise Stuck
            if base.is_commutative and (exponent < 0 or not base.is_Add or (divides and not _has_denominator(base))):
                scale, found = self.factored(base)
                coefficient *= scale**exponent
                powers.update({factor: count * exponent for factor, count in found.items()})
            else:
                ordered += [base] * exponent
        result = self.monomial(coefficient, powers)
        for factor in ordered:
            result = self._expand(result, factor)
        return result

    def _expand(self, left: Expr, right: Expr) -> Expr:
        self.context.work.spend(len(t.terms(left)) * len(t.terms(right)))
        return sp.Add(*(self._merge(a, b) for a in t.terms(left) for b in t.terms(right)))

    def _merge(self, a: Expr, b: Expr) -> Expr:
        if a.is_Rational or b.is_Rational:
            return a * b
        (scale, powers, word), (other, more, rest) = t.factors(a), t.factors(b)
        merged = Counter(powers)
        merged.update(more)
        scalar = self.monomial(scale * other, merged)
        if word and rest:
            return self._expand(scalar, self.rules["word"](self, word + rest))
        return sp.Add(*(term * sp.Mul(*word, *rest) for term in t.terms(scalar))) if word or rest else scalar

    def monomial(self, coefficient: Expr, powers: Mapping[Expr, int]) -> Expr:
        """The product of atoms and irreducible sums, each with a whole exponent."""
        left = Counter({base: exponent for base, exponent in powers.items() if exponent})
        kept, pending = [coefficient], []
        if exponentials := [base for base in left if isinstance(base, t.Exp)]:
            exponent = sp.Add(*(left.pop(base) * base.args[0] for base in exponentials))
            kept += self._exponential(self.canonical(exponent) if len(exponentials) > 1 else exponent, left)
        general = [base for base in left if isinstance(base, t.Power)]
        for root in dict.fromkeys(base.args[0] for base in general):
            same = [base for base in general if base.args[0] == root]
            if len(same) > 1 or left[same[0]] != 1:
                pending.append(t.Power(root, sp.Add(*(left.pop(base) * base.args[1] for base in same))))
        for base, exponent in left.items():
            if base.func in SQUARES and exponent > 1:
                pending += [SQUARES[base.func](base.args[0])] * (exponent // 2)
                exponent %= 2
            pending += [base] * exponent if base.is_Add else []
            kept += [base**exponent] if exponent < 0 or not base.is_Add else []
        result = sp.Mul(*kept)
        for factor in pending:
            result = self._expand(result, factor if factor in left else self.normal(factor))
        return result

    def _exponential(self, exponent: Expr, powers: Counter[Expr]) -> list[Expr]:
        found, rest = [], []
        for term in t.terms(exponent):
            scale, atom = term.as_coeff_Mul()
            if isinstance(atom, t.Log) and (whole := int(scale // 1)) and abs(whole) <= LARGEST_EXPONENT:
                sign, inner = self.factored(atom.args[0])
                if not any(isinstance(base, t.Exp) for base in inner):
                    found.append(sign**whole)
                    powers.update({base: count * whole for base, count in inner.items()})
                    term = (scale - whole) * atom
            rest.append(term)
        return found + [t.Exp(sp.Add(*rest))] * any(rest)

    def numerator(self, expr: Expr) -> tuple[Expr, Powers]:
        """The expression times its common denominator, and that denominator."""
        rows = [t.factors(term) for term in t.terms(expr)]
        below: dict[Expr, int] = {}
        for _, powers, _ in rows:
            below |= {base: max(-exponent, below.get(base, 0)) for base, exponent in powers.items() if exponent < 0}
        if not below:
            return expr, below
        lifted = [
            (scale, {**powers, **{base: powers.get(base, 0) + count for base, count in below.items()}}, word)
            for scale, powers, word in rows
        ]
        return sp.Add(
            *(self._expand(self.monomial(scale, powers), sp.Mul(*word)) for scale, powers, word in lifted)
        ), below

    def is_zero(self, expr: Expr) -> bool:
        for _ in range(3):  # a denominator may hold further ones
            expr, below = self.numerator(expr)
            if not below:
                break
        return expr is t.ZERO

    def factored(self, expr: Expr) -> tuple[Expr, Powers]:
        """A rational number times powers of atoms and of irreducible sums."""
        if not expr.is_commutative:
            raise Stuck
        if not expr.is_Add:
            return t.factors(expr)[:2]
        if expr not in self.factorings:
            top, below = self.numerator(expr)
            unit, found = irreducibles(top) if top.is_Add else (top, [])
            scale, powers = t.factors(unit)[0], Counter(t.factors(unit)[1])
            powers.subtract(below)
            for factor, count in found:
                # Roots that were variables for the factoring may have multiplied up to whole powers.
                factor = sp.Add(*(self.monomial(*t.factors(term)[:2]) for term in t.terms(factor)))
                inner_scale, inner = (t.ONE, {factor: 1}) if factor.is_Add else t.factors(factor)[:2]
                scale *= inner_scale**count
                powers.update({base: exponent * count for base, exponent in inner.items()})
            self.factorings[expr] = (scale, {base: exponent for base, exponent in powers.items() if exponent})
        return self.factorings[expr]

    def canonical(self, expr: Expr) -> Expr:
        """For the argument of a function: each rational coefficient over one denominator, in lowest terms."""
        if not (expr.is_Add and expr.is_commutative and _has_denominator(expr)):
            return expr
        groups: dict[Expr, Expr] = {}
        for term in t.terms(expr):
            rational, rest = t.separate(
                term, lambda factor: not (factor.as_base_exp()[0].is_Add or factor.as_base_exp()[0].is_Atom)
            )
            groups[rest] = groups.get(rest, t.ZERO) + rational
        return sp.Add(*(self._expand(self.monomial(*self.factored(group)), rest) for rest, group in groups.items()))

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
            statement = self._reduced(*compared)
            if context.evident(statement):
                return True
            if not curves and (context.evident(t.negate(statement)) or self._unconstrained(statement)):
                return False
        return context.entails(statement, curves=curves)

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
        return next((sign for sign in order if self.holds(head(sign * expr))), 0)


def remembered(derive: Callable[[Algebra, Expr], Result]) -> Callable[[Algebra, Expr], Result]:
    """Once for each algebra. Where the result is another algebra, what that one has worked out is kept too."""

    @wraps(derive)
    def once(algebra: Algebra, argument: Expr) -> Result:
        if (derive, argument) not in algebra.offspring:
            algebra.offspring[derive, argument] = derive(algebra, argument)
        return cast(Result, algebra.offspring[derive, argument])

    return once


@remembered
def _with_mode(algebra: Algebra, mode: str) -> Algebra:
    return replace(algebra, modes=algebra.modes | {mode}, memo={})


def _has_denominator(expr: Expr) -> bool:
    return any(factor.is_Pow and factor.base.is_Add for term in t.terms(expr) for factor in sp.Mul.make_args(term))
