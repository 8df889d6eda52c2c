"""The ranges that an author takes for granted: those in which both sides of the row are defined."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from kenzan.core.obligations import obligations
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import INTEGERS, ONE, REALS, Node, bind, names, rel, var
from kenzan.infer.quantities import letter_of
from kenzan.meaning.chance.independence import for_every
from kenzan.meaning.joints import free_in
from kenzan.meaning.trees import parts_of

SCALES = {r"\sigma", r"\tau", r"\lambda", r"\nu", "s", "n", "N"}
NAMED = (Op.VAR, Op.CALL)
RANGING = (Op.SUM, Op.PROD, Op.INT)
LETTERS = "ijklmabcde"


class Generous(Enum):
    """Ranges too narrow to confirm a row. They only keep it from being called false."""

    POSITIVE = auto()
    FRACTIONS = auto()
    WHOLE = auto()


@dataclass
class Ranges:
    equation: bool
    counts: set[str] = field(default_factory=set)
    positive: set[str] = field(default_factory=set)
    fractions: set[str] = field(default_factory=set)  # between 0 and 1

    def note(self, node: Node) -> None:
        if node.op in (Op.RANGE, Op.BINOM) or (node.op == Op.MEMBER and node.args[1] == INTEGERS):
            self.counts |= node.free
        elif node.op in (Op.LOG, Op.GAMMA, Op.DIGAMMA) or (node.op == Op.POW and not _is_whole(node.args[1])):
            self._require(node.body)

    def _require(self, node: Node) -> None:
        """In an equation a sum is made positive term by term. An identity that holds there holds everywhere."""
        if node.op in NAMED:
            self.positive.add(node.name)
        elif node.op == Op.ADD and len(node.args) == 2 and node.body == ONE and node.args[1].args[:1] == (-ONE,):
            self.fractions.update(part.name for part in node.args[1].args if part.op in NAMED)
        elif node.op in (Op.MUL, Op.DIV) or (node.op == Op.ADD and self.equation):
            for arg in node.args:
                self._require(arg)
        elif node.op in RANGING or (node.op == Op.POW and not _is_whole(node.args[1] / 2)):
            self._require(node.body)

    def is_positive(self, node: Node) -> bool:
        if node.op in NAMED:
            return node.name in self.positive | self.fractions | self.counts
        if node.op in (Op.ADD, Op.MUL, Op.DIV):
            return all(map(self.is_positive, node.args))
        if node.op in (Op.POW, Op.GAMMA):
            return self.is_positive(node.body)
        return node.op in (Op.EXP, Op.PI) or (node.op == Op.NUM and node.value > 0)

    def givens(self, subject: Node) -> Iterator[Node]:
        if subject.name in self.counts:
            yield _for_all(subject, r"\ge", 1)
        elif subject.name in self.fractions:
            yield from (_for_all(subject, ">", 0), _for_all(subject, "<", 1))
        elif subject.name in self.positive:
            yield _for_all(subject, ">", 0)


def _is_whole(exponent: Node) -> bool:
    if exponent.op == Op.DIV and exponent.body.op == exponent.args[1].op == Op.NUM and exponent.args[1].value:
        return (exponent.body.value / exponent.args[1].value).denominator == 1
    return exponent.op == Op.NUM and exponent.value.denominator == 1


def _for_all(subject: Node, sign: str, limit: int) -> Node:
    letters = LETTERS[: len(subject.args)]
    return for_every(letters, rel(Node(subject.op, map(var, letters), subject.name), sign, limit))


def _defined(node: Node, problem: Problem, ranges: Ranges) -> Iterator[Node]:
    """What else the formula needs, such as n - p != 0 for a division by that."""
    for statement in (each.statement for each in obligations(node, problem) if not each.assuming):
        if statement.op in RANGING or (statement.op == Op.DIFF and statement.domain == var(statement.name)):
            for inner in _defined(statement.body, problem, ranges):
                if statement.op == Op.DIFF or statement.name not in inner.free:
                    yield inner
                elif statement.op != Op.INT or inner.has(Op.CALL) or statement.domain.op == Op.SET:
                    yield bind(Op.ALL, statement.name, inner, statement.domain, statement.condition)
            continue
        # A power or a gamma function is also defined at some integers, which are not what an author means.
        usual = statement.body if statement.op == Op.OR and statement.has(Op.MEMBER) else statement
        if usual.op == Op.REL and names(usual) and not ranges.is_positive(usual.body):
            yield usual


def _integrable(claim: Node) -> Iterator[Node]:
    """A power of the variable of integration is taken not to diverge at the ends."""
    for binder in (part for part in parts_of(claim, Op.INT, Op.LIM) if part.op == Op.INT or part.domain.op == Op.END):
        for exponent in (power.args[1] for power in parts_of(binder.body, Op.POW) if binder.name in power.body.free):
            if exponent.op == Op.ADD and exponent.free and exponent.free <= claim.free:
                yield rel(exponent, ">", -1 if binder.op == Op.INT else 0)


def with_ranges(problem: Problem, generous: Generous | None) -> Problem:
    claim = problem.claim
    listed = free_in(given for given in problem.givens if given.op == Op.OR)
    # A bound variable has the range of its binder.
    subjects = {part.name: part for part in parts_of(claim, *NAMED) if part.op == Op.CALL or part.name in claim.free}
    numbers = {name for name in subjects if problem.declared(name).values in (REALS, INTEGERS)} - listed
    ranges = Ranges(equation=claim.name == "=")
    for node in claim.parts:
        ranges.note(node)
    scales = SCALES if ranges.equation else {r"\sigma", "n"}
    ranges.positive |= {name for name in numbers if generous or letter_of(name) in scales}
    ranges.counts |= {name for name in numbers if problem.declared(name).values == INTEGERS}
    if generous is Generous.FRACTIONS:
        ranges.fractions |= numbers
    elif generous is Generous.WHOLE:
        ranges.counts |= numbers - ranges.fractions
    for chosen in (ranges.positive, ranges.fractions, ranges.counts):
        chosen &= numbers
    givens = [*problem.givens, *(given for subject in subjects.values() for given in ranges.givens(subject))]
    givens += [*_defined(claim, problem, ranges), *_integrable(claim), *_ordered(claim)]
    kinds = {entry.name: entry for entry in problem.declarations}
    kinds |= {name: replace(problem.declared(name), values=INTEGERS) for name in sorted(ranges.counts & claim.free)}
    return replace(problem, givens=tuple(dict.fromkeys(givens)), declarations=tuple(kinds.values()))


def _ordered(claim: Node) -> Iterator[Node]:
    """A range runs upwards, and an index that is also free stays inside it. No more is chosen than there is."""
    choices = (part for part in parts_of(claim, Op.BINOM) if part.free <= claim.free)
    yield from (rel(choice.args[1], r"\le", choice.body) for choice in choices if choice.args[1].free)
    for total in (part for part in parts_of(claim, Op.SUM, Op.PROD) if part.domain.op == Op.RANGE):
        low, high = total.domain.args
        if high.op == Op.VAR and high.name in claim.free:
            letters = {total.name.rstrip("'"), low.name} & claim.free
            yield from (rel(var(name), r"\le", high) for name in sorted(letters))
