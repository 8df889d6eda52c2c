"""A step: what a row claims, and the problem that the judge gets for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from kenzan.core.diagnostic import Fault, Message, Span
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.operations import WHILE_READING
from kenzan.core.problem import Declaration, Fact, Problem
from kenzan.core.tree import REALS, Node, apply, conjuncts, names
from kenzan.core.verdict import Citation
from kenzan.meaning.chance.marginals import with_densities
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.rows.arrows import Link
from kenzan.meaning.rows.components import by_components
from kenzan.meaning.rows.grounds import Grounds
from kenzan.meaning.scope import Given, Scope
from kenzan.meaning.trees import definitions_in, parts_of


@dataclass(frozen=True)
class Assumption:
    """What a problem takes for granted beyond the page's givens."""

    givens: tuple[Given, ...] = ()
    kinds: tuple[Declaration, ...] = ()  # of the names that only it speaks of, or that it says more about

    def __add__(self, other: "Assumption") -> "Assumption":
        return Assumption(self.givens + other.givens, self.kinds + other.kinds)

    @property
    def names(self) -> frozenset[str]:
        spoken = [name for given in self.givens for name in names(given.statement)]
        return frozenset([*spoken, *(entry.name for entry in self.kinds)])


@dataclass(frozen=True)
class Claim:
    statement: Node  # as it was read, with the names of its definitions still in it
    under: Assumption = Assumption()  # the row's conditions, and what is known of a second point
    hints: tuple[Node, ...] = ()
    varied: tuple[str, ...] = ()  # the names that it compares two values of, and their primed twins
    written: Node | None = None  # its formulas at the first of those values
    doubt: Message | None = None  # why a counterexample to it need not be one to the row


@dataclass(frozen=True)
class Arrow:
    """The two ends of `\\iff`, `\\implies` or `\\therefore`."""

    premise: Node
    conclusion: Node
    origin: "Step | None"  # the hypothesis that its chain starts from
    previous: "Step | None"  # that hypothesis, or the arrow before this one
    concludes: bool  # it draws on all that is supposed so far, as `\therefore` does, and not only on its premise


@dataclass(eq=False)
class Step:
    offset: int
    relation: str = ""
    left: str = ""
    right: str = ""
    link: Link | None = None  # its tokens
    sides: tuple[Span, Span] | None = None
    where: tuple[str, ...] = ()
    find_changes: Callable[[], tuple[Span, ...]] = tuple
    readings: tuple[tuple[str, str], ...] = ()
    letters: frozenset[str] = frozenset()  # as its sides print them, with those of its definitions
    fault: Fault | None = None
    defines: str = ""
    claim: Claim | None = None  # None also for a statement that cannot be evaluated
    problem: Problem | None = None  # the claim with the givens that bear on it, and no hypothesis
    grounds: Grounds | None = None
    conditions: tuple[str, ...] = ()
    unfolded: tuple[str, ...] = ()
    new_name: Node | None = None  # the left side of a first `=`, if the page has not used it before
    citation: Citation | None = None
    mistake: bool = False
    deferred: bool = False
    unchecked: bool = False
    restates: bool = False  # a given
    is_hypothesis: bool = False
    is_aside: bool = False  # said in a hint or a label, so that only a counterexample to it is reported
    assumption: Assumption | None = None  # what later steps may take from a hypothesis, or from what an arrow leads to
    lemma: Assumption | None = None  # what its chain has shown, for later steps under the same hypotheses
    witnesses: list[Problem] = field(default_factory=list)  # a model of any of these meets the hypothesis
    until: int = 0  # where its section ends
    arrow: Arrow | None = None
    tags: tuple[str, ...] = ()
    refers: tuple[str, ...] = ()
    head: Node | None = None  # the chain's first side
    value: Node | None = None  # the right side
    result: Fact | None = None  # what the chain has shown by this step: head, relation, right side
    links: list["Step"] = field(default_factory=list)  # the steps that the result rests on

    @cached_property
    def changed(self) -> tuple[Span, ...]:
        """The parts of either side that the other lacks. Only a page that is shown needs them."""
        return self.find_changes()

    @property
    def granted(self) -> Assumption:
        """What a later step that is judged under this one takes for granted."""
        return self.assumption or self.lemma or Assumption()


def pose_claim(scope: Scope, claim: Claim, offset: int, also: Assumption | None = None) -> tuple[Problem, Grounds]:
    """The claim with just the part of the scope that bears on it."""
    under = claim.under + also if also else claim.under
    parts = [claim.statement, *(given.statement for given in under.givens)]
    known = scope.background(frozenset().union(*map(names, parts), *map(definitions_in, parts)), under.givens)
    kinds = {entry.name: entry for entry in (*known.declarations, *under.kinds)}
    shapes = Shapes(kinds, offset)
    statement = shapes.settle(claim.statement)
    settled = [shapes.settle(given.statement) if given in under.givens else given.statement for given in known.givens]
    givens = tuple(part for each in settled for part in conjuncts(each))
    if valueless := parts_of(apply(Op.AND, statement, *givens), *WHILE_READING):
        raise Fault(offset, "givens.no-value", part=latex(valueless[0]))
    if any(domain.op == Op.SET for entry in kinds.values() for domain in entry.domain):
        _declare_elements(kinds, apply(Op.AND, statement, *givens))
    grounds = Grounds.of(scope, claim.statement, known)
    problem = Problem(statement, givens, tuple(kinds.values()), claim.hints, named=grounds.values())
    return with_densities(scope, by_components(problem), offset), grounds


def _declare_elements(kinds: dict[str, Declaration], whole: Node) -> None:
    """Whatever is handed to a function on an abstract set is an element of that set."""
    for call in (node for node in parts_of(whole, Op.CALL) if node.name in kinds):
        for arg, domain in zip(call.args, kinds[call.name].domain, strict=False):
            if domain.op == Op.SET and (arg.op == Op.CALL or arg.name in whole.free) and arg.name not in kinds:
                kinds[arg.name] = Declaration(arg.name, domain, (REALS,) * len(arg.args))
