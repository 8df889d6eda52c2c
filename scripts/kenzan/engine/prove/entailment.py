"""Ask z3 whether a statement follows from the context, and look for a point that shows that it does not."""

from fractions import Fraction
from random import Random

import sympy as sp

from kenzan.core.op import Op
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.atoms import functions
from kenzan.engine.prove.balls import truth
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.solver import Query
from kenzan.engine.prove.terms import Expr

QUERY_COST, RESOURCES_A_STEP = 50, 30  # what z3's work counts as
MOST_WAVES = 5  # different sines, cosines and powers of them
TRIALS, TRIAL_COST = 12, 5
FACTORS = [Fraction(top, 8) for top in (-16, -3, 1, 5, 8, 8, 8, 11, 16, 24, 160)]
SHIFTS = [Fraction(top, 8) for top in (-8, -1, 0, 0, 0, 0, 3, 8)]


def entails(context: Context, statement: Expr, *, curves: bool = False) -> bool:
    """With `curves`, z3 is told how exponentials and logarithms compare, which costs more."""
    waves = [part for part in t.parts(statement, t.Sin, t.Cos, sp.Pow) if part.has(t.Sin, t.Cos)]
    if len(waves) > MOST_WAVES:
        return False  # z3 counts its work on such polynomials far too low
    if (statement, curves) not in context.answers:
        query = Query(context, t.negate(statement))
        context.answers[statement, curves] = _is_impossible(context, statement, query, curves=curves)
        context.work.spend(QUERY_COST + query.spent // RESOURCES_A_STEP)
    return context.answers[statement, curves]


def _is_impossible(context: Context, statement: Expr, query: Query, *, curves: bool) -> bool:
    if curves:
        query.include_arguments()
    if (values := query.solve()) is None:
        return True
    if curves and values:
        numbers = (atom for atom in values if atom.is_Symbol and atom != t.PI)
        declared = context.problem.declared
        if point := {x.name: values[x] for x in numbers if declared(x.name).values.op != Op.SET}:
            context.work.points.append(point)
        if not _is_tied(context, statement) and _holds_nearby(context, t.And(*query.premises), values):
            totals = [part for part in (*query.premises, *context.solved) if part.has(t.Binder)]
            context.falsified[statement] = not statement.has(t.Binder) and not (totals and statement.has(t.Call))
            return False
    return (curves or len(query.names) < 5) and query.relate_transcendentals() and query.solve() is None


def _is_tied(context: Context, statement: Expr) -> bool:
    """Whether its values are tied together in a way that z3 is not told: by a limit, a slope or a recurrence."""
    ties = (rule.statement for rule in context.rules if rule.statement.has(t.Derived) or rule.is_recurrence)
    return bool(context.large) or any(functions(tie) & functions(statement) for tie in ties)


def _holds_nearby(context: Context, statement: Expr, solution: dict[Expr, Fraction]) -> bool:
    """z3 takes each function for a variable, so its solution is only a start. A mistake here can only lose a proof."""
    leaves = [
        atom for atom in t.parts(statement, sp.Symbol, t.Call, t.Sum, t.Int) if atom.is_commutative and atom != t.PI
    ]
    start = {atom: solution.get(atom, Fraction(1)) for atom in leaves}
    whole = [atom for atom in leaves if context.is_whole(atom)]
    point, chance = start, Random(0)
    for _ in range(0 if statement.has(t.Derived, t.Sup, t.Tending) else TRIALS):
        context.work.spend(TRIAL_COST)
        if truth(statement, point | {atom: Fraction(round(point[atom])) for atom in whole}):
            return True
        point = {atom: value * chance.choice(FACTORS) + chance.choice(SHIFTS) for atom, value in start.items()}
    return False
