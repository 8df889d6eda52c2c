"""Look for a point at which a goal is plainly false, so that no work is spent on it. This can only lose a proof."""

from fractions import Fraction
from random import Random

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.balls import truth
from kenzan.engine.prove.solver import Query
from kenzan.engine.prove.work import Work

TRIALS = 12
TRIAL_COST = 5
FACTORS = [Fraction(top, 8) for top in (-16, -3, 1, 5, 8, 8, 8, 11, 16, 24, 160)]
SHIFTS = [Fraction(top, 8) for top in (-8, -1, 0, 0, 0, 0, 3, 8)]
LEAVES = (sp.Symbol, t.Call, t.Sum, t.Int)


def fails_nearby(query: Query, work: Work) -> bool:
    """Whether the premises all hold somewhere. z3 takes each function for a variable, so its solution is a start."""
    statement = t.And(*query.premises)
    if query.values is None or statement.has(t.Derived, t.Sup, t.Tending):
        return False
    leaves = [atom for atom in t.parts(statement, *LEAVES) if atom != t.PI and atom.is_commutative]
    start = {atom: query.values.get(atom, Fraction(1)) for atom in leaves}
    whole = {atom for atom in leaves if query.knowledge.is_whole(atom)}
    point, chance = start, Random(0)
    for _ in range(TRIALS):
        work.spend(TRIAL_COST)
        if truth(
            statement, {atom: Fraction(round(value)) if atom in whole else value for atom, value in point.items()}
        ):
            return True
        point = {atom: value * chance.choice(FACTORS) + chance.choice(SHIFTS) for atom, value in start.items()}
    return False
