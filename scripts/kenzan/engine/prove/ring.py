"""Multiply out, factor and cancel expressions whose atoms are in normal form.

The result is a sum of monomials, each with at most one exponential. Whole multiples of a logarithm come back out of
that as ordinary powers, so the laws of exponents are just addition.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.polynomials import irreducibles
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.work import STEPS, Work

Result = TypeVar("Result")
Powers = Mapping[Expr, int]
SQUARES: dict[Any, Callable[[Expr], Expr]] = {t.Abs: lambda x: x**2, t.Cos: lambda x: 1 - t.Sin(x) ** 2}
LARGEST_EXPONENT = 100_000


class NeedsContext(Exception):
    """A product has made a new atom, whose normal form depends on what is known."""


def _shared(operation: Callable[["Ring", Expr], Result]) -> Callable[["Ring", Expr], Result]:
    """Most results hold in any context, so all proofs share them. Each pays for them as if it were the first."""

    @lru_cache(maxsize=50_000)
    def anywhere(argument: Expr) -> tuple[Result, int] | None:
        ring = Ring(Work())
        try:
            return operation(ring, argument), STEPS - ring.work.steps
        except NeedsContext:
            return None

    def here(ring: "Ring", argument: Expr) -> Result:
        if (known := anywhere(argument)) is None:
            return operation(ring, argument)
        ring.work.spend(known[1])
        return known[0]

    return here


class Ring:
    def __init__(self, work: Work) -> None:
        self.work = work

    def normal(self, expr: Expr) -> Expr:
        raise NeedsContext

    def word(self, letters: tuple[Expr, ...]) -> Expr:
        """The normal form of a product of matrices."""
        raise NeedsContext

    def times(self, *factors: Expr) -> Expr:
        return self.product((factor, 1) for factor in factors)

    def product(self, pairs: Iterable[tuple[Expr, int]]) -> Expr:
        return self._product(tuple(pairs))

    @_shared
    def _product(self, pairs: tuple[tuple[Expr, int], ...]) -> Expr:
        divides = any(
            (exponent < 0 and base.is_Add) or (not base.is_Add and _has_denominator(base)) for base, exponent in pairs
        )
        coefficient, powers, ordered = t.ONE, dict[Expr, int](), []
        for base, exponent in pairs:
            if abs(exponent) > LARGEST_EXPONENT or (base is t.ZERO and exponent < 0):
                raise Stuck
            if base.is_commutative and (exponent < 0 or not base.is_Add or (divides and not _has_denominator(base))):
                scale, found = self.factored(base)
                if scale is not t.ONE:
                    coefficient *= scale**exponent
                for factor, count in found.items():
                    powers[factor] = powers.get(factor, 0) + count * exponent
            else:
                ordered += [base] * exponent
        result = self.monomial(coefficient, powers)
        for factor in ordered:
            result = self._expand(result, factor)
        return result

    def _expand(self, left: Expr, right: Expr) -> Expr:
        self.work.spend(len(t.terms(left)) * len(t.terms(right)))
        if left is t.ONE:
            return right
        return sp.Add(*(self._merge(a, b) for a in t.terms(left) for b in t.terms(right)))

    def _merge(self, a: Expr, b: Expr) -> Expr:
        if a.is_Rational or b.is_Rational:
            return a * b
        (scale, powers, word), (other, more, rest) = t.factors(a), t.factors(b)
        scalar = self.monomial(scale * other, _multiplied(powers, more))
        if word and rest:
            return self._expand(scalar, self.word(word + rest))
        return sp.Add(*(term * sp.Mul(*word, *rest) for term in t.terms(scalar))) if word or rest else scalar

    def monomial(self, coefficient: Expr, powers: Mapping[Expr, int]) -> Expr:
        """The product of atoms and irreducible sums, each with a whole exponent."""
        left = {base: exponent for base, exponent in powers.items() if exponent}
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
            if base.is_Add and exponent > 0:
                pending += [base] * exponent
            else:
                kept.append(base if exponent == 1 else base**exponent)
        result = sp.Mul(*kept)
        for factor in pending:
            result = self._expand(result, factor if factor in left else self.normal(factor))
        return result

    def _exponential(self, exponent: Expr, powers: dict[Expr, int]) -> list[Expr]:
        found, rest = [], []
        for term in t.terms(exponent):
            scale, atom = term.as_coeff_Mul()
            if isinstance(atom, t.Log) and (whole := scale.p // scale.q) and abs(whole) <= LARGEST_EXPONENT:
                sign, inner = self.factored(atom.args[0])
                if not any(isinstance(base, t.Exp) for base in inner):
                    found.append(sign**whole)
                    powers.update({base: powers.get(base, 0) + count * whole for base, count in inner.items()})
                    term = (scale - whole) * atom
            rest.append(term)
        return [*found, t.Exp(sp.Add(*rest))] if any(rest) else found

    @_shared
    def numerator(self, expr: Expr) -> tuple[Expr, Powers]:
        """The expression times its common denominator, and that denominator."""
        rows = [t.factors(term) for term in t.terms(expr)]
        below: dict[Expr, int] = {}
        for _, powers, _ in rows:
            below |= {base: max(-exponent, below.get(base, 0)) for base, exponent in powers.items() if exponent < 0}
        if not below:
            return expr, below
        lifted = [(scale, _multiplied(powers, below), word) for scale, powers, word in rows]
        return sp.Add(
            *(self._expand(self.monomial(scale, powers), sp.Mul(*word)) for scale, powers, word in lifted)
        ), below

    def is_zero(self, expr: Expr) -> bool:
        for _ in range(3):  # a denominator may hold further ones
            expr, below = self.numerator(expr)
            if not below:
                break
        return expr is t.ZERO

    @_shared
    def factored(self, expr: Expr) -> tuple[Expr, Powers]:
        """A rational number times powers of atoms and of irreducible sums."""
        if not expr.is_commutative:
            raise Stuck
        if not expr.is_Add:
            return t.factors(expr)[:2]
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
        return scale, {base: exponent for base, exponent in powers.items() if exponent}

    @_shared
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


def _multiplied(powers: Powers, more: Powers) -> Powers:
    return {**powers, **{base: powers.get(base, 0) + count for base, count in more.items()}}


def _has_denominator(expr: Expr) -> bool:
    return any(factor.is_Pow and factor.base.is_Add for term in t.terms(expr) for factor in sp.Mul.make_args(term))
