"""The scale that growth is measured on: monomials in x, log x, log log x, an exponential, and known trends."""

from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.ring import Ring
from kenzan.engine.prove.terms import Expr, Stuck


def tending(how: str, mark: Expr, variable: Expr, *limit: Expr) -> Expr:
    """A sequence known only to be positive and "infinite", or "bounded" and perhaps convergent to a limit."""
    return t.Tending(Str(how), sp.Tuple(mark), variable, *limit)


@dataclass(frozen=True)
class Order:
    """A pure monomial: x^power (log x)^logs (log log x)^loglogs e^exponent, times `Tending` sequences."""

    power: Expr
    logs: Expr
    loglogs: Expr
    exponent: Expr
    sequences: tuple[int, ...]  # whether each of the infinite ones multiplies or divides
    vague: bool  # a merely bounded factor makes this an upper estimate


def order_of(ring: Ring, part: Expr, x: Expr) -> Order:
    powers, log = t.factors(part)[1], t.Log(x)
    known = [(base.args[0].name, count) for base, count in powers.items() if isinstance(base, t.Tending)]
    if any(how == "bounded" and count < 0 for how, count in known):
        raise Stuck
    groups = dict(t.collect(next((base.args[0] for base in powers if isinstance(base, t.Exp)), t.ZERO), x))
    return Order(
        power=powers.get(x, 0) + groups.pop(log, t.ZERO),
        logs=powers.get(log, 0) + groups.pop(t.Log(log), t.ZERO),
        loglogs=sp.Integer(powers.get(t.Log(log), 0)),
        exponent=sp.Add(*(ring.times(scale, term) for term, scale in groups.items())),
        sequences=tuple(sp.sign(count) for how, count in known if how == "infinite"),
        vague=any(how == "bounded" for how, _ in known),
    )
