"""Factor a sum of monomials, taking its atoms for variables."""

from functools import lru_cache
from math import lcm

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr

HIGHEST_DEGREE = 60
LONGEST = 400


def _exponents(term: Expr) -> dict[Expr, Expr]:
    """exp(2x + y/2) counts as exp(x)^2 exp(y)^(1/2), so that related exponentials share their variables."""
    found: dict[Expr, Expr] = {}
    for base, exponent in t.factors(term)[1].items():
        pieces = [part.as_coeff_Mul() for part in t.terms(base.args[0])] if isinstance(base, t.Exp) else []
        if pieces and all(abs(scale) <= HIGHEST_DEGREE and scale.q <= 12 for scale, _ in pieces):
            found |= {t.Exp(rest): scale * exponent for scale, rest in pieces}
        else:
            found[base] = sp.Integer(exponent)
    return found


def _monomial(powers: dict[Expr, Expr]) -> Expr:
    exponent = sp.Add(*(power * base.args[0] for base, power in powers.items() if isinstance(base, t.Exp)))
    plain = (base**power for base, power in powers.items() if not isinstance(base, t.Exp))
    return sp.Mul(*plain) * (t.Exp(exponent) if exponent else 1)


@lru_cache(maxsize=10_000)
def irreducibles(polynomial: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
    """A monomial and the irreducible factors, each with its leading coefficient positive and no common divisor."""
    rows = [(t.factors(term)[0], _exponents(term)) for term in t.terms(polynomial)]
    atoms = sorted({atom for _, powers in rows for atom in powers}, key=t.ORDER)
    lowest = {atom: min(powers.get(atom, t.ZERO) for _, powers in rows) for atom in atoms}
    unit = {atom: lcm(*((powers.get(atom, t.ZERO) - lowest[atom]).q for _, powers in rows)) for atom in atoms}
    data: dict[tuple[int, ...], fmpq] = {}
    for scale, powers in rows:
        key = tuple(int((powers.get(atom, t.ZERO) - lowest[atom]) * unit[atom]) for atom in atoms)
        data[key] = data.get(key, fmpq(0)) + fmpq(scale.p, scale.q)
    if len(rows) > LONGEST or max(map(max, data)) > HIGHEST_DEGREE:
        return t.ONE, [(polynomial, 1)]
    content, found = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(data).factor()

    def term(key: tuple[int, ...], scale: fmpq) -> Expr:
        powers = {atom: sp.Rational(int(power), unit[atom]) for atom, power in zip(atoms, key, strict=True) if power}
        return sp.Rational(int(scale.p), int(scale.q)) * _monomial(powers)

    factors = [(sp.Add(*(term(*item) for item in factor.to_dict().items())), int(count)) for factor, count in found]
    return sp.Rational(int(content.p), int(content.q)) * _monomial(lowest), factors
