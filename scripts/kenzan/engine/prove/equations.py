"""Tactics that rewrite a goal without weakening it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import rewrites
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Mode
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.matrices import shape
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
    # Known functions are left to the tables, unless the author has named the substitution.
    eager = algebra.context.problem.hints or Mode.EVALUATE in algebra.modes
    movable = [atom for atom in atoms if eager or is_opaque(atom.args[0], atom.args[3])]
    candidates = [(atom, rewrites.swaps(algebra, atom)) for atom in atoms if atom.args[0].has(t.Sum, t.Int)]
    candidates += [(atom, rewrites.substitutions(algebra, atom, other)) for atom, other in permutations(movable, 2)]
    for atom, forms in candidates:
        for form in forms:
            with suppress(t.Stuck):
                yield algebra.normal(goal.gap.xreplace({atom: form.total})), form


def rewrite(goal: Goal) -> Iterator[Way]:
    """A change of variables or of order that leaves fewer sums and integrals."""
    for gap, form in _rewritten(goal):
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
            if (gap := algebra.normal(goal.gap)) != goal.gap or (mode == Mode.EVALUATE and len(_atoms(gap)) > 1):
                yield Way(rule, [goal.for_free().of(gap, algebra)])
                return


def matrix_equation(goal: Goal) -> Iterator[Way]:
    """Multiplying by an invertible matrix loses nothing; small matrices are compared entry by entry."""
    if goal.gap.is_commutative:
        return
    words = [word for term in t.terms(goal.gap) if (word := t.factors(term)[2])]
    first, last = (
        dict.fromkeys(word[end].args[0] for word in words if isinstance(word[end], t.Inverse)) for end in (0, -1)
    )
    if any(inverse.args[0].is_Add for inverse in t.parts(goal.gap, t.Inverse)):
        sides = [(matrix, True) for matrix in first] + [(matrix, False) for matrix in last]
        for matrix, on_the_left in sorted(sides, key=lambda pair: isinstance(pair[0], t.Matrix)):
            gap = matrix * goal.gap if on_the_left else goal.gap * matrix
            yield Way(message("rule.invertible-factor"), [goal.of(gap)], (matrix,))
    sizes = shape(words[0][0])[0], shape(words[0][-1])[1]
    if all(size.is_Integer for size in sizes) and sizes[0] * sizes[1] <= 16:
        places = product(*(map(sp.Integer, range(1, size + 1)) for size in sizes))
        yield Way(message("rule.by-entries"), [goal.of(t.Entry(goal.gap, *place, *sizes)) for place in places])
    elif goal.gap.has(t.Entry, t.Sum):
        row, inner = enter(goal.algebra, t.Range(t.ONE, sizes[0]))
        column, inner = enter(inner, t.Range(t.ONE, sizes[1]))
        yield Way(
            message("rule.by-entries"),
            [goal.of(t.Entry(goal.gap, row, column, *sizes), inner.in_mode(Mode.COMPONENTS))],
        )


def _splits(goal: Goal) -> Iterator[list[Expr]]:
    for part in t.parts(goal.gap, t.When, t.Abs, t.Power, t.Binomial):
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
    for known in goal.algebra.context.known:
        if (
            isinstance(known, t.Or)
            and t.free(known) & t.free(goal.gap)
            and not any(part in goal.algebra.context.known for part in known.args)
        ):
            yield list(known.args)


def cases(goal: Goal) -> Iterator[Way]:
    algebra = goal.algebra
    for split in _splits(goal):
        possible = [case for case in map(algebra.normal, split) if not algebra.holds(t.negate(case))]
        if len(possible) > 1 or (possible and possible[0] not in algebra.context.known):
            # A split costs no depth, since each one removes a case for good.
            base = goal.for_free() if len(algebra.context.known) < MOST_CASES else goal
            yield Way(
                message("rule.cases"),
                (base.asking(goal.statement, assume(algebra, case)) for case in possible),
                (t.Or(*possible),),
            )
            return


def induction(goal: Goal) -> Iterator[Way]:
    """From the least value of an integer on, the gap never decreases (for an equation, never changes)."""
    context = goal.algebra.context
    ends = frozenset[Expr]().union(*(t.free(atom.domain) for atom in t.parts(goal.gap, t.Sum, t.Prod)))
    for n in sorted(ends, key=t.ORDER):
        about = [known for known in context.known if n in t.free(known) and known != t.Whole(n)]
        floors = [n - known.args[0] for known in about if isinstance(known, t.NonNeg)]
        elsewhere = any(n in t.free(part) for rule in context.rules for part in (rule.guard, rule.statement))
        from_a_floor = len(floors) == len(about) > 0 and all(floor.is_Integer for floor in floors)
        if context.depth == 0 and context.is_whole(n) and from_a_floor and not elsewhere:
            step = (t.Zero if goal.is_equation else t.NonNeg)(t.subst(goal.gap, n, n + 1) - goal.gap)
            below = goal.without(induction)
            start = below.of(t.subst(goal.gap, n, max(floors)))
            yield Way(message("rule.induction"), [start, below.asking(step)], (n, r"\ge", max(floors)))


def by_signs(goal: Goal) -> Iterator[Way]:
    if goal.is_equation and goal.gap.is_commutative:
        if goal.algebra.holds(goal.statement):
            yield Way(message("rule.from-equations"), [])
        if goal.gap.has(t.Sup):
            yield Way(message("rule.both-ways"), [goal.asking(t.NonNeg(sign * goal.gap)) for sign in (1, -1)])
