"""Prove a statement by trying a few general tactics in turn.

A tactic gets a goal that compares a normal form with zero. It yields ways to prove it: each is its rule
and the subgoals that together imply the goal. To add one, write such a function and list it in `prover.TACTICS`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Text, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.context import comparison
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Formula

DEPTHS = (2, 4)  # short proofs are looked for first


@dataclass(frozen=True)
class Goal:
    algebra: Algebra
    statement: Expr
    tactics: tuple["Tactic", ...]  # those that may still be tried
    depth: int  # how many may be stacked
    used: int = 0  # how many stand above this goal, counting the one at work

    @property
    def gap(self) -> Expr:
        return self.statement.args[0]

    @property
    def is_equation(self) -> bool:
        return isinstance(self.statement, t.Zero)

    def of(self, gap: Expr, algebra: Algebra | None = None) -> "Goal":
        """The same comparison for another expression."""
        return self.asking(self.statement.func(gap), algebra)

    def asking(self, statement: Expr, algebra: Algebra | None = None) -> "Goal":
        return replace(self, statement=statement, algebra=algebra or self.algebra)

    def for_free(self) -> "Goal":
        """The tactic at work costs no depth."""
        return replace(self, used=self.used - 1)

    def without(self, *barred: "Tactic") -> "Goal":
        """For tactics that would only repeat or undo the one at work."""
        return replace(self, tactics=tuple(tactic for tactic in self.tactics if tactic not in barred))


@dataclass(frozen=True)
class Way:
    rule: Text | None  # None where the subgoals' own rules say it all
    subgoals: Iterable[Goal]  # together they imply the goal
    formula: Formula = ()


Tactic = Callable[[Goal], Iterator[Way]]


def search(algebra: Algebra, statement: Expr, tactics: tuple[Tactic, ...]) -> bool:
    return any(prove(Goal(algebra, statement, tactics, depth)) for depth in DEPTHS)


def prove(goal: Goal) -> bool:
    """On failure the trace is left as it was."""
    trace = goal.algebra.trace
    start = trace.mark()
    with suppress(Stuck):
        if _prove(goal.asking(goal.algebra.normal(goal.statement))):
            return True
    trace.undo(start)
    return False


def _prove(goal: Goal) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if isinstance(statement, t.And):
        return all(prove(goal.asking(part)) for part in statement.args)
    if _is_plain(goal):
        return True
    for tactic, deeper in _choices(goal):
        start = algebra.trace.mark()
        with suppress(Stuck):
            for way in tactic(deeper):
                mark = algebra.trace.mark()
                if way.rule:
                    algebra.note(way.rule, *way.formula)
                if all(prove(subgoal) for subgoal in way.subgoals):
                    return True
                algebra.trace.undo(mark)
        algebra.trace.undo(start)
    return False


def _is_plain(goal: Goal) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if goal.is_equation and algebra.is_zero(goal.gap):
        algebra.note(message("rule.algebra"), routine=True)
        return True
    if goal.is_equation and (not goal.gap.is_commutative or goal.gap.has(t.Sum, t.Int)):
        return False  # z3 sees only atoms there; `by_signs` asks it last
    if algebra.holds(statement, curves=not goal.is_equation or not goal.used):
        algebra.note(message("rule.signs"), statement, routine=goal.is_equation)
        return True
    return False


def _choices(goal: Goal) -> list[tuple[Tactic, Goal]]:
    """Logic is taken apart at no cost in depth; the tactics see only plain comparisons."""
    if isinstance(goal.statement, t.Or):
        return [(_disjunction, goal)]
    if isinstance(goal.statement, t.Not):
        return [(_either_side, goal)] if comparison(goal.statement) else []
    if not comparison(goal.statement) or goal.used >= goal.depth:
        return []
    deeper = replace(goal, used=goal.used + 1)
    return [(tactic, deeper) for tactic in goal.tactics]


def _disjunction(goal: Goal) -> Iterator[Way]:
    """One of the alternatives, given that all the others fail."""
    for chosen in reversed(goal.statement.args):
        others = t.And(*(t.negate(other) for other in goal.statement.args if other is not chosen))
        yield Way(message("rule.implication"), [goal.asking(chosen, assume(goal.algebra, others))])


def _either_side(goal: Goal) -> Iterator[Way]:
    for sign in (1, -1) if goal.gap.args[0].is_commutative else ():
        yield Way(message("rule.one-sign"), [goal.asking(t.Pos(sign * goal.gap.args[0]))])
