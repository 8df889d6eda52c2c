"""The prover's SymPy expressions.

SymPy does the ring arithmetic. Every other operation is an inert head, so that nothing is simplified behind our back:
each rewrite is ours, and is made only after its condition is proved.
"""

from collections.abc import Callable, Mapping
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

Expr = Any  # SymPy has no type annotations
ZERO, ONE, HALF, OO = sp.S.Zero, sp.S.One, sp.S.Half, sp.oo
INFINITIES = frozenset({OO, -OO})
PI = sp.Symbol(r"\pi{}")
ORDER = cmp_to_key(lru_cache(maxsize=50_000)(sp.Basic.compare))


class Stuck(Exception):
    """The prover cannot go on here. `needs` is a condition that it found to be necessary and could not show."""

    def __init__(self, needs: Expr = None) -> None:
        super().__init__()
        self.needs = needs


class Term(sp.Expr):  # type: ignore[misc]
    is_number = False

    @lru_cache(maxsize=100_000, typed=True)  # type: ignore[misc]
    def __new__(cls, *args: Expr) -> Expr:
        """Equal terms are mostly the same object, which makes comparing them immediate."""
        return super().__new__(cls, *args)

    def __eq__(self, other: object) -> bool:
        """SymPy's own also looks for floats, which no term holds."""
        return self is other or (type(self) is type(other) and self._args == other._args)

    __hash__ = sp.Expr.__hash__

    def _eval_is_commutative(self) -> bool:
        return all(arg.is_commutative for arg in self.args if isinstance(arg, sp.Expr))


def _heads(names: str, base: type = Term, **attributes: bool) -> list[Any]:
    """SymPy orders and prints by class name, so ours must differ from its own."""
    return [type(f"{name}_", (base,), dict(attributes)) for name in names.split()]


Exp, Log, Power, Abs, Gamma, Polygamma, Binomial = _heads(
    "Exp Log Power Abs Gamma Polygamma Binomial", is_commutative=True
)
Sin, Cos, Atan, Asin, Erf, Floor = _heads("Sin Cos Atan Asin Erf Floor", is_commutative=True)
Call, Derived = _heads("Call Derived", is_commutative=True)  # (name, *args); (call, how often by each argument)
When, Expect = _heads("When Expect")  # (condition, then, otherwise); (body)
# A sequence known by its trend: (how, a mark of its own, variable, limit).
(Tending,) = _heads("Tending", is_commutative=True)

# Statements. The first three compare their argument with zero.
Pos, NonNeg, Zero, Whole, In, Not, And, Or = _heads("Pos NonNeg Zero Whole In Not And Or", is_commutative=True)
TRUE, FALSE = And(), Or()

Range, Interval, Set, Approach = _heads("Range Interval Set Approach", is_commutative=True)

# A matrix is a sum of words in these letters; the identity is the empty word. A letter ends with its rows and columns.
Matrix, Inverse, Adjugate, Transposed = _heads("Matrix Inverse Adjugate Transposed", is_commutative=False)
# A `Matrix` is (name, kind, rows, columns). Its name is a call, a bound variable, or the offset of a block's place.
Held, Place = _heads("Held Place", is_commutative=True)
(Space,) = _heads("Space", Set, is_commutative=True)  # (name, rows, columns): all the matrices of one size
Trace, Det, Entry = _heads("Trace Det Entry", is_commutative=True)


class Binder(Term):
    """(body, condition, domain, variable). The variable is named by the height, so equal binders look equal."""

    @property
    def domain(self) -> Expr:
        return self.args[2]

    def opened(self, value: Expr) -> tuple[Expr, Expr]:
        """The body and the condition at a value of the variable."""
        return subst(self.args[0], self.args[3], value), subst(self.args[1], self.args[3], value)

    def around(self, variable: Expr, change: Callable[[Expr], Expr]) -> Expr:
        """The same binder around another body, which is made from its own at a fresh variable."""
        body, condition = self.opened(variable)
        return close(self.func, variable, change(body), self.domain, condition)


Sum, Prod, Int, Sup, Lim, Diff, All = _heads("Sum Prod Int Sup Lim Diff All", Binder)
(Gradient,) = _heads("Gradient", Binder, is_commutative=False)


@lru_cache(maxsize=100_000)
def free(expr: Expr) -> frozenset[Expr]:
    if expr.is_Symbol:
        return frozenset([expr])
    found = frozenset[Expr]().union(*map(free, expr.args))
    return (found - {expr.args[3]}) | free(expr.domain) if isinstance(expr, Binder) else found


@lru_cache(maxsize=100_000)
def height(expr: Expr) -> int:
    return max(map(height, expr.args), default=0) + isinstance(expr, Binder)


@lru_cache(maxsize=50_000)
def close(head: Any, variable: Expr, body: Expr, domain: Expr, condition: Expr = TRUE) -> Expr:
    name = sp.Symbol(f"#{1 + max(height(body), height(condition))}")
    return head(subst(body, variable, name), subst(condition, variable, name), domain, name)


@lru_cache(maxsize=50_000)
def subst(expr: Expr, variable: Expr, value: Expr) -> Expr:
    """Free variables are never named like bound ones, so nothing is captured."""
    if variable not in free(expr):
        return expr
    if expr.is_Symbol:
        return value
    if isinstance(expr, Binder) and expr.args[3] == variable:
        return expr.func(*expr.args[:2], subst(expr.domain, variable, value), variable)
    return expr.func(*(subst(arg, variable, value) for arg in expr.args))


@lru_cache(maxsize=100_000)
def parts(expr: Expr, *heads: Any, inside_binders: bool = False) -> tuple[Expr, ...]:
    """The subexpressions with these heads, each once, outermost first."""
    shut = isinstance(expr, Binder) and not inside_binders
    args = () if isinstance(expr, Tending) else (expr.domain,) if shut else expr.args
    inner = dict.fromkeys(part for arg in args for part in parts(arg, *heads, inside_binders=inside_binders))
    return (expr, *inner) if isinstance(expr, heads) else tuple(inner)


def varying(expr: Expr, variable: Expr) -> list[Expr]:
    """The functions and binders in it that depend on a variable."""
    return [part for part in parts(expr, Term) if variable in free(part)]


def terms(expr: Expr) -> tuple[Expr, ...]:
    return tuple(expr.args) if expr.is_Add else () if expr is ZERO else (expr,)


@lru_cache(maxsize=50_000)
def factors(monomial: Expr) -> tuple[Expr, Mapping[Expr, int], tuple[Expr, ...]]:
    """The rational coefficient, the commuting bases with their exponents, and the word of matrices."""
    coefficient, powers, word = ONE, {}, list[Expr]()
    for factor in sp.Mul.make_args(monomial):
        base, exponent = factor.args if factor.is_Pow else (factor, 1)
        if factor.is_Rational:
            coefficient = factor
        elif factor.is_commutative:
            powers[base] = int(exponent)
        else:
            word += [base] * int(exponent)
    return coefficient, powers, tuple(word)


def looks_negative(expr: Expr) -> bool:
    """True of exactly one of a term and its negative, which picks the one to keep."""
    pieces = [term.as_coeff_Mul() for term in terms(expr)]
    excess = sum(-1 if scale.p < 0 else 1 for scale, _ in pieces)
    if excess or not pieces:
        return excess < 0
    return bool(min(pieces, key=lambda piece: ORDER(piece[1]))[0].p < 0)


def separate(monomial: Expr, varies: Callable[[Expr], bool]) -> tuple[Expr, Expr]:
    """A monomial as a constant times the rest. Matrices keep their order, so they all stay in the rest."""
    constant, rest = list[Expr](), list[Expr]()
    for factor in sp.Mul.make_args(monomial):
        if isinstance(factor, Exp):
            for side, wanted in ((constant, False), (rest, True)):
                if exponent := sp.Add(*(term for term in terms(factor.args[0]) if varies(term) == wanted)):
                    side.append(Exp(exponent))
        else:
            (rest if varies(factor) or not factor.is_commutative else constant).append(factor)
    return sp.Mul(*constant), sp.Mul(*rest)


@lru_cache(maxsize=50_000)
def collect(expr: Expr, variable: Expr) -> Mapping[Expr, Expr]:
    """The parts of the terms that depend on a variable, each with its whole coefficient."""
    found: dict[Expr, Expr] = {}
    for term in terms(expr):
        constant, rest = separate(term, lambda factor: variable in free(factor))
        found[rest] = found.get(rest, ZERO) + constant
    return found


def degrees(expr: Expr, variable: Expr) -> dict[int, Expr] | None:
    """The coefficient of each whole power of a variable, if the expression has no other parts."""
    groups = collect(expr, variable)
    found = {factors(part)[1].get(variable, 0): scale for part, scale in groups.items()}
    return found if [variable**degree for degree in found] == list(groups) else None


@lru_cache(maxsize=50_000)
def linear_in(expr: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """a and b such that the expression is a * atom + b."""
    slope = sp.Add(*(term / atom for term in terms(expr) if factors(term)[1].get(atom) == 1))
    rest = sp.Add(*(term for term in terms(expr) if factors(term)[1].get(atom) != 1))
    return None if slope is ZERO or slope.has(atom) or rest.has(atom) else (slope, rest)


@lru_cache(maxsize=50_000)
def negate(statement: Expr) -> Expr:
    if isinstance(statement, Pos | NonNeg):
        return (NonNeg if isinstance(statement, Pos) else Pos)(-statement.args[0])
    if isinstance(statement, And | Or):
        return (Or if isinstance(statement, And) else And)(*map(negate, statement.args))
    return statement.args[0] if isinstance(statement, Not) else Not(statement)


def conjuncts(statement: Expr) -> list[Expr]:
    return [part for arg in statement.args for part in conjuncts(arg)] if isinstance(statement, And) else [statement]


def between(low: Expr, high: Expr, brackets: str = "()") -> Expr:
    return Interval(low, high, Str(brackets))


def is_finite(domain: Expr) -> bool:
    return not any(end in INFINITIES for end in domain.args)


def is_bounded(domain: Expr) -> bool:
    """An interval or a range of integers, with two finite ends."""
    return not isinstance(domain, Set) and is_finite(domain)


def is_counted(domain: Expr) -> bool:
    """A range of finitely many integers."""
    return isinstance(domain, Range) and is_finite(domain)


def ends(interval: Expr) -> list[Expr]:
    """The approaches to its two ends, from inside."""
    return [Approach(end, Str(side)) for end, side in zip(interval.args, "+-", strict=False)]


def moved(end: Expr, by: Expr) -> Expr:
    return end if end in INFINITIES else end + by


@lru_cache(maxsize=50_000)
def length(domain: Expr) -> Expr:
    """Of a finite interval, or the number of integers in a range; negative if the ends are the wrong way round."""
    return domain.args[1] - domain.args[0] + int(isinstance(domain, Range))


@lru_cache(maxsize=50_000)
def inside(value: Expr, domain: Expr) -> Expr:
    """Membership of a domain whose lower end comes first."""
    if isinstance(domain, Set):
        return TRUE if isinstance(domain, Space) else In(value, domain)
    low, high = domain.args[:2]
    brackets = "[]" if isinstance(domain, Range) else domain.args[2].name
    found = [Whole(value)] if isinstance(domain, Range) else []
    if low is not -OO:
        found.append((Pos if brackets[0] == "(" else NonNeg)(value - low))
    if high is not OO:
        found.append((Pos if brackets[1] == ")" else NonNeg)(high - value))
    return And(*found)


def arguments(expr: Expr) -> list[Expr]:
    """What the undefined functions are applied to, leaving out what holds a bound variable."""
    calls = parts(expr, Call, inside_binders=True)
    return [arg for call in calls for arg in call.args[1:] if free(arg) <= free(expr)]


def instance(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitute for several variables that no value mentions."""
    for variable, value in values.items():
        expr = subst(expr, variable, value)
    return expr
