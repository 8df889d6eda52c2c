"""Tactics that rewrite a goal without weakening it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product

from kenzan.core.diagnostic import message
from kenzan.core.op import Op
from kenzan.engine.prove import rewrites
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Mode
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.tactics import Goal, Way
from kenzan.engine.prove.terms import Expr

MOST_ATOMS = 8
MOST_CASES = 40  # statements known at once
MODES = {
    Mode.EVALUATE: ((t.Sum, t.Int, t.Sup), None),
    Mode.DUPLICATE: ((t.Gamma, t.Sin, t.Cos), None),
    Mode.COMPONENTS: ((t.Entry,), message("rule.components")),
}


def _atoms(expr: Expr) -> tuple[Expr, ...]:
    return t.parts(expr, t.Sum, t.Int)


def _rewritten(goal: Goal) -> Iterator[tuple[Expr, rewrites.Rewrite]]:
    """The gap, with one sum or integral written in another way."""
    algebra, atoms = goal.algebra, _atoms(goal.gap)
    if len(atoms) > MOST_ATOMS:
        return
    # Known functions are left to the tables, unless the author has named a substitution or changed the letter.
    problem = algebra.context.problem
    letters = {part.name for part in problem.claim.parts if part.op == Op.INT and part.domain.op == Op.INTERVAL}
    eager = problem.hints or len(letters) == len(atoms) == 2 or Mode.EVALUATE in algebra.modes
    movable = [atom for atom in atoms if eager or is_opaque(atom.args[0], atom.args[3])]
    candidates = [(atom, rewrites.swaps(algebra, atom)) for atom in atoms if atom.args[0].has(t.Sum, t.Int)]
    candidates += [(atom, rewrites.by_parts(algebra, atom)) for atom in atoms if atom.args[0].has(t.Derived)]
    candidates += [(atom, rewrites.substitutions(algebra, atom, other)) for atom, other in permutations(movable, 2)]
    for atom, forms in candidates:
        for form in forms:
            with suppress(t.Stuck):
                yield algebra.normal(goal.gap.xreplace({atom: form.total})), form


def rewrite(goal: Goal) -> Iterator[Way]:
    """A change of variables or of order that leaves fewer sums and integrals."""
    for gap, form in _rewritten(goal):
        if goal.is_equation and gap == -goal.gap:  # so it is its own negative
            yield Way(form.rule, [], form.formula)
        if len(_atoms(gap)) < len(_atoms(goal.gap)):
            yield Way(form.rule, [goal.for_free().of(gap)], form.formula)
            return


def rearrange(goal: Goal) -> Iterator[Way]:
    """One that leaves as many, in the hope that they can then be compared point by point."""
    for gap, form in _rewritten(goal) if goal.used == 1 else ():
        if gap != goal.gap:
            yield Way(form.rule, [goal.of(gap)], form.formula)


def align_ranges(goal: Goal) -> Iterator[Way]:
    atoms, cut = t.parts(goal.gap, t.Sum, t.Int, t.Prod), dict[Expr, Expr]()
    for kind in (t.Range, t.Interval):
        if alike := [atom for atom in atoms if isinstance(atom.domain, kind)]:
            cut |= rewrites.common_ranges(goal.algebra, alike)
    if cut:
        yield Way(message("rule.align-ranges"), [goal.of(goal.gap.xreplace(cut))])


def known_total(goal: Goal) -> Iterator[Way]:
    """A sum is part of a longer one whose value is known."""
    algebra = goal.algebra
    for atom, (known, value) in product(_atoms(goal.gap), algebra.context.solved.items()):
        alike = known.func is atom.func and known.args[:2] == atom.args[:2] and known.domain.func is atom.domain.func
        if alike and not isinstance(atom.domain, t.Set) and (cut := rewrites.common_ranges(algebra, [atom, known])):
            informed = assume(algebra, t.Zero(value - cut[known])) if known in cut else algebra
            subgoal = goal.without(known_total).of(goal.gap.xreplace({atom: cut.get(atom, atom)}), informed)
            yield Way(message("rule.align-ranges"), [subgoal], (known, "=", value))


def evaluate_equation(goal: Goal) -> Iterator[Way]:
    return _costlier_rules(goal) if goal.is_equation else iter(())


def evaluate_inequality(goal: Goal) -> Iterator[Way]:
    """Later than for an equation: integrands are mostly easier to compare than their integrals."""
    return iter(()) if goal.is_equation else _costlier_rules(goal)


def _costlier_rules(goal: Goal) -> Iterator[Way]:
    """Evaluate by the tables, split half-integer gammas, or write matrices out in components."""
    for mode, (heads, rule) in MODES.items():
        if mode not in goal.algebra.modes and goal.gap.has(*heads):
            algebra = goal.algebra.in_mode(mode)
            known = [
                atom
                for atom in _atoms(goal.gap)
                if not isinstance(atom.domain, t.Set) and not is_opaque(atom.args[0], atom.args[3])
            ]
            if (gap := algebra.normal(goal.gap)) != goal.gap or (mode == Mode.EVALUATE and len(known) > 1):
                yield Way(rule, [goal.for_free().of(gap, algebra)])
                return


def _splits(goal: Goal) -> Iterator[list[Expr]]:
    buried = [
        part for part in t.parts(goal.gap, t.Power, inside_binders=True) if t.free(part.args[0]) <= t.free(goal.gap)
    ]
    averaged = {part for mean in t.parts(goal.gap, t.Expect) for part in t.parts(mean, t.Term, inside_binders=True)}
    parts = (*t.parts(goal.gap, t.When), *t.parts(goal.gap, t.Abs, t.Power, t.Binomial), *buried)
    for part in (part for part in parts if part not in averaged):
        x = part.args[0]
        if isinstance(part, t.When):
            yield [x, t.negate(x)]
        elif isinstance(part, t.Binomial):
            yield [
                t.Pos(-part.args[1]),
                t.And(t.NonNeg(part.args[1]), t.NonNeg(x - part.args[1])),
                t.And(t.NonNeg(part.args[1]), t.Pos(part.args[1] - x)),
            ]
        elif not x.is_Rational:
            yield [t.NonNeg(x), t.Pos(-x)] if isinstance(part, t.Abs) else [t.Pos(x), t.Zero(x), t.Pos(-x)]
    context = goal.algebra.context
    instances = [known for call in t.parts(goal.gap, t.Call) for known in context.instances(call)]
    choices = [
        known for known in instances if isinstance(known, t.Or) and all(isinstance(part, t.Zero) for part in known.args)
    ]
    for known in (*context.known, *choices):
        if isinstance(known, t.Or) and t.free(known) & t.free(goal.gap) and {*known.args}.isdisjoint(context.known):
            yield list(known.args)


def branches(goal: Goal) -> Iterator[Way]:
    """Little else can be done with a term that depends on a condition."""
    if t.parts(goal.gap, t.When) and len(goal.algebra.context.known) < MOST_CASES:
        for way in _by_cases(goal):
            yield replace(way, is_final=True)


def cases(goal: Goal) -> Iterator[Way]:
    """A split costs no depth, since each one removes a case for good."""
    return _by_cases(goal.for_free() if len(goal.algebra.context.known) < MOST_CASES else goal)


def _by_cases(goal: Goal) -> Iterator[Way]:
    algebra = goal.algebra
    for split in _splits(goal):
        possible = [case for case in map(algebra.normal, split) if not algebra.holds(t.negate(case))]
        if len(possible) > 1 or (possible and possible[0] not in algebra.context.known):
            yield Way(
                message("rule.cases"),
                (goal.asking(goal.statement, assume(algebra, case)) for case in possible),
                (t.And(*possible),),
            )
            return


def by_signs(goal: Goal) -> Iterator[Way]:
    if goal.is_equation and goal.gap.is_commutative:
        if goal.algebra.holds(goal.statement):
            yield Way(message("rule.from-equations"), [])
        if goal.gap.has(t.Sup):
            yield Way(message("rule.both-ways"), [goal.asking(t.NonNeg(sign * goal.gap)) for sign in (1, -1)])
