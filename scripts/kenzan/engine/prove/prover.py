"""Prove one problem: know its givens, discharge its obligations, then try the tactics on its claim."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp

from kenzan.core import tree
from kenzan.core.diagnostic import Text
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import Node
from kenzan.engine.prove import (
    convexity,
    equations,
    facts,
    gram,
    induction,
    inequalities,
    integrals,
    monotone,
    pointwise,
    series,
    suprema,
)
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode, Rules
from kenzan.engine.prove.assume import STATEMENTS
from kenzan.engine.prove.binders import BINDERS
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.convergence import diverges
from kenzan.engine.prove.defined import Discharger, Undischarged
from kenzan.engine.prove.derivatives import DERIVATIVES
from kenzan.engine.prove.entailment import entails
from kenzan.engine.prove.expectation import EXPECTATION
from kenzan.engine.prove.functions import FUNCTIONS
from kenzan.engine.prove.gaussians import GAUSSIANS
from kenzan.engine.prove.limits import LIMITS, has_order
from kenzan.engine.prove.linear_maps import GRADIENTS
from kenzan.engine.prove.lower import lift, lower
from kenzan.engine.prove.marginals import marginalise
from kenzan.engine.prove.matrices import MATRICES, word
from kenzan.engine.prove.matrix_tactics import MATRIX_TACTICS
from kenzan.engine.prove.standing import is_finite
from kenzan.engine.prove.tactics import Tactics, as_written, search
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Note, Trace
from kenzan.engine.prove.work import STEPS, OutOfWork, Work

MOST_POINTS = 4
SIMPLIFICATIONS = (
    equations.branches,
    suprema.at_least_each_value,
    inequalities.cancel_factors,
    inequalities.clear_denominators,
)
STRATEGIES = (
    equations.rewrite,
    marginalise,
    equations.evaluate_equation,
    *MATRIX_TACTICS,
    inequalities.eventually,
    monotone.away_from_a_point,
    convexity.chebyshev,
    inequalities.known_bounds,
    suprema.at_most_any_bound,
    pointwise.pointwise,
    pointwise.spread,
    equations.evaluate_inequality,
    inequalities.take_logarithms,
    convexity.lift_marginals,
    convexity.means,
    convexity.gibbs,
    convexity.jensen,
    convexity.cauchy_schwarz,
    gram.complete_the_square,
    gram.cauchy_schwarz,
    gram.trace_and_determinant,
    pointwise.one_term,
    pointwise.compare_totals,
    equations.align_ranges,
    equations.known_total,
    equations.cases,
    equations.rearrange,
    pointwise.equation_under_the_sign,
    suprema.at_least_some_value,
    equations.by_signs,
    induction.induction,
    monotone.monotone,
)
TACTICS = Tactics(SIMPLIFICATIONS, STRATEGIES)


def holds(algebra: Algebra, statement: Expr) -> bool:
    return search(algebra, statement, TACTICS)


RULES = Rules(
    heads={
        **STATEMENTS,
        **FUNCTIONS,
        **BINDERS,
        **DERIVATIVES,
        **LIMITS,
        **EXPECTATION,
        **MATRICES,
        **GRADIENTS,
        **GAUSSIANS,
    },
    word=word,
    tables={t.Int: integrals.evaluate, t.Sum: series.evaluate},
    greatest=suprema.greatest,
    prove=holds,
)


@dataclass(frozen=True)
class Attempt:
    notes: tuple[Note, ...] | None = None  # the rules that mattered, if there is a proof
    undischarged: Undischarged | None = None
    examined: bool = False  # every operation is shown to be inside its domain
    converges: bool = False  # and every integral, series and derivative to exist
    out_of_work: bool = False
    points: tuple[dict[str, Fraction], ...] = ()  # worth trying as counterexamples
    closed_form: Node | None = None  # the same claim with its integrals, sums and limits evaluated
    spent: int = 0  # steps of work

    @property
    def rules(self) -> tuple[Text, ...] | None:
        return None if self.notes is None else tuple(dict.fromkeys(note.rule for note in self.notes))


def start(problem: Problem, work: Work) -> Algebra:
    return facts.know_givens(Algebra(Context(problem, work), RULES, Trace()))


def attempt(problem: Problem, *, steps: int = STEPS, closed_form: bool = True) -> Attempt:
    work, claim, found = Work(steps), problem.claim, Attempt()
    try:
        algebra = facts.know_signs(start(problem, work), holds)
        for fact in problem.facts:
            algebra = facts.use(algebra, fact, holds)
        algebra.trace.unchanged, written = _sides(problem)
        discharger = Discharger(holds, _unbounded(claim))
        algebra = discharger.discharge(algebra, claim, {})
        found = Attempt(examined=True, converges=discharger.doubtful is None)
        algebra.trace.undo(0)
        work.points.clear()
        if found.converges and _claim(algebra, claim):
            return replace(found, notes=tuple(algebra.trace.telling(written)), spent=steps - work.steps)
        if found.converges and closed_form:
            found = replace(found, closed_form=_closed_form(algebra, claim))
    except Undischarged as undischarged:
        found = Attempt(undischarged=undischarged)
    except (OutOfWork, RecursionError, Stuck):
        found = replace(found, out_of_work=True)
    return replace(found, points=tuple(work.points[:MOST_POINTS]), spent=steps - work.steps)


def _sides(problem: Problem) -> tuple[set[Expr], set[type]]:
    """The terms that stand on both sides, and the heads of the others."""
    claim = problem.claim
    sides = claim.args if claim.op == Op.REL else (claim.body if claim.op == Op.ORDER else claim, tree.ZERO)
    with suppress(Stuck):
        left, right = ({*t.parts(lower(side, problem, {}), t.Term, inside_binders=True)} for side in sides)
        # One exponential or power on each side shows no law: only what stands in it has changed.
        alone = {
            head
            for head in (t.Exp, t.Power)
            if all(sum(isinstance(part, head) for part in side) == 1 for side in (left - right, right - left))
        }
        return left & right, {part.func for part in left ^ right} - alone
    return set(), set()


def _unbounded(claim: Node) -> tuple[Node, ...]:
    """In `c * binder = infinity`, the binder."""
    if claim.op != Op.REL or claim.name != "=" or not any(map(tree.infinite, claim.args)):
        return ()
    side = claim.args[not tree.infinite(claim.args[1])]
    while side.op in (Op.MUL, Op.DIV):
        holders = [arg for arg in side.args[: 1 if side.op == Op.DIV else None] if arg.has(Op.INT, Op.SUM, Op.LIM)]
        if len(holders) != 1:
            break
        side = holders[0]
    return (side,)


def _claim(algebra: Algebra, claim: Node) -> bool:
    problem = algebra.context.problem
    with suppress(Stuck):
        if claim.op == Op.ORDER:
            return has_order(algebra, facts.ratio_of(claim, problem), claim.condition.name)
        if claim.op == Op.REL and any(map(tree.infinite, claim.args)):
            return _compared_with_infinity(algebra, claim)
        statement = lower(claim, problem, {})
        return holds(algebra, statement) or as_written(algebra, statement, convexity.gibbs, TACTICS)
    return False


def _compared_with_infinity(algebra: Algebra, claim: Node) -> bool:
    ends = [tree.infinite(side) for side in claim.args]
    if claim.name != "=":
        if all(ends) or (claim.name != r"\ne" and (ends[1] > ends[0]) != (claim.name in ("<", r"\le"))):
            return False
        side = lower(claim.args[not ends[1]], algebra.context.problem, {})
        return claim.name in (r"\le", r"\ge") or is_finite(algebra, side)
    problem, (binder,) = algebra.context.problem, _unbounded(claim)
    side, term = lower(claim.args[not ends[1]], problem, {}), lower(binder, problem, {})
    if all(ends) or not isinstance(term, t.Sum | t.Int | t.Lim):
        return ends[0] == ends[1]
    sign = sum(ends) * algebra.sign(algebra.normal(side / term))
    if isinstance(term, t.Lim):
        return bool(sign and algebra.normal(term) == sign * t.OO)
    return bool(sign) and diverges(algebra, term.func(sign * term.args[0], *term.args[1:]))


def _closed_form(algebra: Algebra, claim: Node) -> Node | None:
    """Exact arithmetic on the closed form sees differences that quadrature cannot."""
    if claim.op == Op.REL and claim.has(Op.INT, Op.SUM, Op.LIM, Op.EXPECT, Op.DIFF, *tree.EXTREMA):
        with suppress(Stuck, OutOfWork):
            sides = [
                algebra.in_mode(Mode.EVALUATE).normal(lower(side, algebra.context.problem, {})) for side in claim.args
            ]
            left, right = (
                tree.num(int(sp.sign(side))) * tree.INFINITY if side in t.INFINITIES else lift(side) for side in sides
            )
            return tree.rel(left, claim.name, right)
    return None


def examine_givens(problem: Problem) -> tuple[bool, tuple[dict[str, Fraction], ...]]:
    """Whether the givens certainly contradict one another, and values that may satisfy them."""
    work = Work()
    with suppress(OutOfWork, Stuck):
        known = t.And(*start(problem, work).context.known)
        return entails(Context(problem, work), t.negate(known), curves=True), tuple(work.points)
    return False, ()
