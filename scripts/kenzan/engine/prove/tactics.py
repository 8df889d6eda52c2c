"""Prove a statement by trying a few general tactics in turn.

A tactic gets a goal that compares a normal form with zero. It yields ways to prove it: each is its rule
and the subgoals that together imply the goal. To add one, write such a function and list it in `prover.py`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Text, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.balls import truth
from kenzan.engine.prove.signs import comparison
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Formula, Sign
from kenzan.engine.prove.work import STEPS

DEPTHS = (1, 2, 4)  # short proofs are looked for first
INEQUALITY_STEPS = 15_000  # the search for one is wide, and seldom succeeds after this


@dataclass(frozen=True)
class Goal:
    algebra: Algebra
    statement: Expr
    tactics: "Tactics"  # those that may still be tried
    depth: int  # how many may be stacked
    used: int = 0  # how many stand above this goal, counting the one at work
    is_local: bool = False  # it is about one point of a range, where the totals over that range are mere numbers

    @property
    def gap(self) -> Expr:
        return self.statement.args[0]

    @property
    def is_equation(self) -> bool:
        return isinstance(self.statement, t.Zero)

    @property
    def needs_totals(self) -> bool:
        """Whether it is false if its sums and integrals may take any value, so that calculus alone cannot show it."""
        return self.statement in self.algebra.context.falsified

    def of(self, gap: Expr, algebra: Algebra | None = None) -> "Goal":
        """The same comparison for another expression."""
        return self.asking(self.statement.func(gap), algebra)

    def asking(self, statement: Expr, algebra: Algebra | None = None) -> "Goal":
        return replace(self, statement=statement, algebra=algebra or self.algebra)

    def for_free(self) -> "Goal":
        """The tactic at work costs no depth."""
        return replace(self, used=self.used - 1)

    def last(self) -> "Goal":
        """Lemmas have been added, after which at most one more tactic is worth trying."""
        return replace(self, depth=min(self.depth, self.used + 1))

    def without(self, *barred: "Tactic") -> "Goal":
        """For tactics that would only repeat or undo the one at work."""
        return replace(self, tactics=self.tactics.without(barred))


@dataclass(frozen=True)
class Way:
    rule: Text | None  # None where the subgoals' own rules say it all
    subgoals: Iterable[Goal]  # together they imply the goal
    formula: Formula = ()
    is_final: bool = False  # the subgoals are no harder than the goal, so if they fail nothing else need be tried


Tactic = Callable[[Goal], Iterator[Way]]


@dataclass(frozen=True)
class Tactics:
    free: tuple[Tactic, ...]  # these only simplify, so they come first and are tried at any depth
    others: tuple[Tactic, ...]

    def without(self, barred: tuple[Tactic, ...]) -> "Tactics":
        return Tactics(*(tuple(each for each in kind if each not in barred) for kind in (self.free, self.others)))


def by_lemmas(goal: Goal, rule: Text, lemmas: list[Expr], shown: list[Expr] | None = None) -> Iterator[Way]:
    """Try again, knowing these true statements. At most one more tactic is then worth trying."""
    if (informed := assume(goal.algebra, t.And(*lemmas))) is not goal.algebra:
        shown = lemmas if shown is None else shown
        yield Way(rule, [goal.last().asking(goal.statement, informed)], (t.And(*shown),) if shown else ())


def search(algebra: Algebra, statement: Expr, tactics: Tactics) -> bool:
    start = algebra.trace.mark()
    with suppress(Stuck):
        is_inequality = all(isinstance(part, t.Pos | t.NonNeg) for part in t.conjuncts(algebra.normal(statement)))
        algebra.trace.undo(start)
        with algebra.work.at_most(INEQUALITY_STEPS if is_inequality else STEPS):
            return any(prove(Goal(algebra, statement, tactics, depth)) for depth in DEPTHS)
    algebra.trace.undo(start)
    return False


def as_written(algebra: Algebra, statement: Expr, tactic: Tactic, then: Tactics) -> bool:
    """Try one tactic without the normal form, in which a known equation may hide the shape that it looks for."""
    is_inequality = isinstance(statement, t.Pos | t.NonNeg)
    return is_inequality and bool(_follows(Goal(algebra, statement, then, depth=1, used=1), tactic))


def prove(goal: Goal) -> bool:
    """On failure the trace is left as it was."""
    trace, failures = goal.algebra.trace, goal.algebra.failures
    key, left = (goal.statement, goal.tactics, goal.is_local), goal.depth - goal.used
    if left <= failures.get(key, -1):
        return False
    start = trace.mark()
    with suppress(Stuck):
        if _prove(goal.asking(goal.algebra.normal(goal.statement))):
            return True
    trace.undo(start)
    failures[key] = left
    return False


def _prove(goal: Goal) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if isinstance(statement, t.And):
        return all(prove(goal.asking(part)) for part in statement.args)
    if _is_plain(goal):
        return True
    if goal.needs_totals and (goal.is_local or algebra.context.falsified[statement]):
        return False
    for tactic, deeper in _choices(goal):
        if (found := _follows(deeper, tactic)) is not None:
            return found
    return False


def _follows(goal: Goal, tactic: Tactic) -> bool | None:
    """None if other tactics are still worth trying."""
    algebra = goal.algebra
    start = algebra.trace.mark()
    with suppress(Stuck):
        for way in tactic(goal):
            mark = algebra.trace.mark()
            if way.rule:
                algebra.note(way.rule, *way.formula)
            if all(prove(subgoal) for subgoal in way.subgoals):
                return True
            if way.is_final:
                return False
            algebra.trace.undo(mark)
    algebra.trace.undo(start)
    return None


def _is_plain(goal: Goal) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if goal.is_equation and algebra.is_zero(goal.gap):
        algebra.note(message("rule.algebra"), routine=True)
        return True
    if goal.is_equation and (not goal.gap.is_commutative or goal.gap.has(t.Sum, t.Int)):
        return False  # z3 sees only atoms there; `by_signs` asks it last
    if t.free(statement) <= {t.PI} and statement != t.TRUE and truth(statement, {}):
        algebra.note(message("rule.enclosure"))
        return True
    if algebra.holds(statement, curves=not goal.is_equation or not goal.used):
        if isinstance(statement, t.Pos | t.NonNeg):
            rule = message("rule.wider-range") if _is_cut_off(goal) else message("rule.signs")
            algebra.note(rule, Sign(statement), routine=statement in algebra.context.known)
        elif statement != t.TRUE:
            algebra.note(message("rule.signs"), routine=True)
        return True
    return False


def _is_cut_off(goal: Goal) -> bool:
    """Whether it compares an integrand with the same on a part of the range."""
    return bool(goal.algebra.context.ranges) and any(part.args[2] == 0 for part in t.parts(goal.gap, t.When))


def _choices(goal: Goal) -> list[tuple[Tactic, Goal]]:
    """Logic is taken apart at no cost in depth; the tactics see only plain comparisons."""
    if isinstance(goal.statement, t.Or):
        return [(_disjunction, goal)]
    if isinstance(goal.statement, t.All):
        return [(_universal, goal)]
    if isinstance(goal.statement, t.Not):
        return [(_either_side, goal)] if comparison(goal.statement) else []
    if not comparison(goal.statement):
        return []
    deeper = replace(goal, used=goal.used + 1)
    others = goal.tactics.others if goal.used < goal.depth else ()
    return [*((tactic, goal) for tactic in goal.tactics.free), *((tactic, deeper) for tactic in others)]


def _disjunction(goal: Goal) -> Iterator[Way]:
    """One of the alternatives, given that all the others fail."""
    for chosen in reversed(goal.statement.args):
        others = t.And(*(t.negate(other) for other in goal.statement.args if other is not chosen))
        yield Way(message("rule.implication"), [goal.asking(chosen, assume(goal.algebra, others))])


def _universal(goal: Goal) -> Iterator[Way]:
    variable, inner = enter(goal.algebra, goal.algebra.normal(goal.statement.domain))
    body, condition = goal.statement.opened(variable)
    yield Way(None, [goal.asking(body, assume(inner, condition))])


def _either_side(goal: Goal) -> Iterator[Way]:
    for sign in (1, -1) if goal.gap.args[0].is_commutative else ():
        yield Way(message("rule.one-sign"), [goal.asking(t.Pos(sign * goal.gap.args[0]))])
