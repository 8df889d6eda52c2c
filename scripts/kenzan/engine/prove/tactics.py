"""Prove a statement by trying a few general tactics in turn.

A tactic gets a goal that compares a normal form with zero. It yields ways to prove it: each is the name of its rule
and the subgoals that together imply the goal. To add one, write such a function and list it in `prover.TACTICS`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume
from kenzan.engine.prove.context import comparison
from kenzan.engine.prove.terms import Expr, Stuck

DEPTHS = (2, 4)  # short proofs are looked for first


@dataclass(frozen=True)
class Goal:
    algebra: Algebra
    statement: Expr
    used: tuple[str, ...] = ()  # the tactics above this goal
    depth: int = 0  # how many may be stacked

    @property
    def gap(self) -> Expr:
        return self.statement.args[0]

    @property
    def is_equation(self) -> bool:
        return isinstance(self.statement, t.Zero)

    def of(self, gap: Expr, algebra: Algebra | None = None) -> "Goal":
        """The same comparison for another expression."""
        return self.asking(self.statement.func(gap), algebra)

    def for_free(self) -> "Goal":
        """The tactic at work costs no depth."""
        return replace(self, used=self.used[:-1])

    def asking(self, statement: Expr, algebra: Algebra | None = None) -> "Goal":
        return replace(self, statement=statement, algebra=algebra or self.algebra)


Way = tuple[str, Iterable[Goal]]
Tactic = Callable[[Goal], Iterator[Way]]


def search(algebra: Algebra, statement: Expr, tactics: Sequence[Tactic]) -> bool:
    return any(prove(Goal(algebra, statement, depth=depth), tactics) for depth in DEPTHS)


def prove(goal: Goal, tactics: Sequence[Tactic]) -> bool:
    """On failure the trace is left as it was."""
    trace = goal.algebra.trace
    start = trace.mark()
    with suppress(Stuck):
        if _prove(goal.asking(goal.algebra.normal(goal.statement)), tactics):
            return True
    trace.undo(start)
    return False


def _prove(goal: Goal, tactics: Sequence[Tactic]) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if isinstance(statement, t.And):
        return all(prove(goal.asking(part), tactics) for part in statement.args)
    if _is_plain(goal):
        return True
    for tactic, deeper in _choices(goal, tactics):
        start = algebra.trace.mark()
        with suppress(Stuck):
            for rule, subgoals in tactic(deeper):
                mark = algebra.trace.mark()
                algebra.note(rule)
                if all(prove(subgoal, tactics) for subgoal in subgoals):
                    return True
                algebra.trace.undo(mark)
        algebra.trace.undo(start)
    return False


def _is_plain(goal: Goal) -> bool:
    algebra, statement = goal.algebra, goal.statement
    if goal.is_equation and algebra.is_zero(goal.gap):
        algebra.note("通分して整理", routine=True)
        return True
    if goal.is_equation and (not goal.gap.is_commutative or goal.gap.has(t.Sum, t.Int)):
        return False  # z3 sees only atoms there; `by_signs` asks it last
    if algebra.holds(statement, curves=not goal.is_equation or not goal.used):
        algebra.note("前提から符号を判定", routine=True)
        return True
    return False


def _choices(goal: Goal, tactics: Sequence[Tactic]) -> list[tuple[Tactic, Goal]]:
    """Logic is taken apart at no cost in depth; the tactics see only plain comparisons."""
    if isinstance(goal.statement, t.Or):
        return [(_disjunction, goal)]
    if isinstance(goal.statement, t.Not):
        return [(_either_side, goal)] if comparison(goal.statement) else []
    if not comparison(goal.statement) or len(goal.used) >= goal.depth:
        return []
    return [(tactic, replace(goal, used=(*goal.used, tactic.__name__))) for tactic in tactics]


def _disjunction(goal: Goal) -> Iterator[Way]:
    """One of the alternatives, given that all the others fail."""
    for chosen in reversed(goal.statement.args):
        others = t.And(*(t.negate(other) for other in goal.statement.args if other is not chosen))
        yield "仮定を使って結論を導く", [goal.asking(chosen, assume(goal.algebra, others))]


def _either_side(goal: Goal) -> Iterator[Way]:
    for sign in (1, -1) if goal.gap.args[0].is_commutative else ():
        yield "符号が一定であることを示す", [goal.asking(t.Pos(sign * goal.gap.args[0]))]
