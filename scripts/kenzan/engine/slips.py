"""The slips that people make, as single edits. A false row that one edit makes true was meant as that row."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.operations import shape
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, CONVERSE, HALF, ONE, Node, apply, bind, infinite, joined, names, num, rel, var
from kenzan.core.verdict import Slip
from kenzan.engine.prove.prover import attempt
from kenzan.engine.prove.work import GLANCE
from kenzan.engine.refute.comparing import fails
from kenzan.engine.refute.evaluate import Budget, Exhausted
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import PRECISION, Inconclusive, precision
from kenzan.engine.refute.search import BROAD_WORK, QUICK_WORK, Search, glance

MOST_EDITS = 400
MOST_STATEMENT_EDITS = 40  # each needs models of its own
MOST_TESTED = 3
LONGEST_SHOWN = 12
LONGEST_COPIED = 6  # a larger part that both sides have was copied, and holds no slip
NO_VALUE = frozenset({Op.REL, Op.RANGE, Op.AND, Op.OR, Op.NOT, Op.ALL, Op.ROW})
SQUARED = frozenset({Op.VAR, Op.CALL, Op.ENTRY, Op.ADD})
OPAQUE = frozenset({Op.MEMBER, Op.IDENTITY, Op.UNIT, Op.SIZED, Op.GRADIENT})


@dataclass(frozen=True)
class Place:
    """A part of the claim that an edit may replace."""

    node: Node
    parent: Node
    position: int
    side: int
    letters: tuple[Node, ...]  # the variables that have a value here
    within: Callable[[Node], Node]  # the claim, with another parent
    is_matrix: bool
    is_square: bool

    def parent_with(self, node: Node) -> Node:
        before, after = self.parent.args[: self.position], self.parent.args[self.position + 1 :]
        if node == ONE and self.parent.op == Op.MUL:
            return joined(Op.MUL, (*before, *after))
        if node == ONE and self.parent.op in (Op.POW, Op.DIV) and before:
            return self.parent.body
        return Node(self.parent.op, (*before, node, *after), self.parent.name)

    @property
    def is_term(self) -> bool:
        return self.parent.op in (Op.ADD, Op.REL, Op.EXP) or (self.parent.op == Op.POW and self.position == 1)


def _signs(place: Place) -> Iterator[Node]:
    node = place.node
    if not place.is_term or node == HALF:
        return
    if place.is_matrix:
        yield node.args[1] if node.op == Op.SCALE and node.body == -ONE else apply(Op.SCALE, -ONE, node)
    else:
        yield joined(Op.MUL, node.args[1:]) if node.op == Op.MUL and node.body == -ONE else -node


def _exponents(place: Place) -> Iterator[Node]:
    node = place.node
    if node.op == Op.POW or (node.op in (Op.TRANSPOSE, Op.INVERSE) and place.is_square):
        yield node.body
    if place.is_square and node.op in (Op.VAR, Op.CALL, Op.INVERSE):
        yield from (apply(Op.TRANSPOSE, node), apply(Op.INVERSE, node))
    if not place.is_matrix and node.op in SQUARED and place.parent.op not in (Op.CALL, Op.ENTRY, Op.RANGE):
        yield from (node**2, node**HALF)
    if node.op == Op.DIV:
        yield node.args[1] / node.body


def _counts(place: Place) -> Iterator[Node]:
    node = place.node
    is_count = place.parent.op in (Op.RANGE, Op.CALL, Op.GAMMA) or (place.parent.op == Op.POW and place.position == 1)
    if node.op == Op.NUM and node != -ONE:
        yield from (num(node.value + 1), num(node.value - 1), num(node.value * 2), num(node.value / 2))
    elif not place.is_matrix and (is_count or node.op == Op.VAR):
        yield from (node + 1, node - 1)
    if node.op == Op.ADD and node.args[-1].op == Op.NUM:
        yield joined(Op.ADD, node.args[:-1])


def _letters(place: Place) -> Iterator[Node]:
    if place.node in place.letters:
        yield from (letter for letter in place.letters if letter != place.node)


def _factors(place: Place) -> Iterator[Node]:
    node = place.node
    if node.op == Op.MUL:
        short = (at for at, factor in enumerate(node.args) if factor.size < 4 and factor != -ONE)
        yield from (joined(Op.MUL, node.args[:at] + node.args[at + 1 :]) for at in short)
    if place.is_term and not place.is_matrix and node.op not in (Op.NUM, Op.ADD):
        yield from (num(2) * node, node / 2)


def _lost_plus(place: Place) -> Iterator[Node]:
    """At a line break. What follows a sum is then read as a factor of its last term."""
    node = place.node
    body = node.body if node.op in (Op.SUM, Op.INT) else node
    for cut in range(1, len(body.args) if body.op == Op.MUL else 0):
        first, second = joined(Op.MUL, body.args[:cut]), joined(Op.MUL, body.args[cut:])
        if min(first.size, second.size) > LONGEST_COPIED and body == node:
            yield first + second
        elif second.size > LONGEST_COPIED and body != node and node.name not in second.free:
            yield bind(node.op, node.name, first, node.domain, node.condition) + second


def _bindings(place: Place) -> Iterator[Node]:
    """A sum over the wrong letter."""
    node = place.node
    if node.op in (Op.SUM, Op.PROD, Op.INT) and node.domain.op != Op.MATRICES:
        for letter in (letter for letter in place.letters if letter.name in node.body.free - {node.name}):
            if node.name not in node.body.free | node.condition.free:
                yield bind(node.op, letter.name, node.body, node.domain, node.condition)


EDITS: tuple[Callable[[Place], Iterator[Node]], ...] = (
    _signs,
    _exponents,
    _counts,
    _letters,
    _factors,
    _lost_plus,
    _bindings,
)  # the likeliest first


def _places(problem: Problem) -> list[Place]:
    """From the last side to the first. A definition is not part of the row."""
    claim = problem.claim
    left, right = ({part for part in side.parts if part.size > LONGEST_COPIED} for side in claim.args)
    closed = (left & right) | {node for _, node in problem.named if node.args}
    vectors = {part.name for part in claim.parts if part.op in BINDERS and part.domain.op == Op.MATRICES}
    numbers = tuple(var(name) for name in sorted(claim.free) if problem.declared(name).values.op != Op.MATRICES)

    def visit(
        parent: Node, side: int | None, letters: tuple[Node, ...], within: Callable[[Node], Node]
    ) -> Iterator[Place]:
        for position, node in reversed(list(enumerate(parent.args))):
            if infinite(node) or (parent.op in BINDERS and position and node.op != Op.RANGE):
                continue
            if node.op == Op.VAR and node.name in vectors:  # its size is not to be seen here
                continue
            binds = parent.op in BINDERS and not position and parent.name not in vectors
            here = (*letters, var(parent.name)) if binds else letters
            size = shape(node, problem) if node.op not in (Op.REL, Op.RANGE) else ()
            place = Place(
                node,
                parent,
                position,
                position if side is None else side,
                here,
                within,
                bool(size),
                bool(size) and size[0] == size[1],
            )
            if node.op not in NO_VALUE:
                yield place
            if node not in closed and node.op not in OPAQUE:
                yield from visit(node, place.side, here, lambda new, at=place: at.within(at.parent_with(new)))  # type: ignore[misc]

    return list(visit(claim, None, numbers, lambda whole: whole))


def _candidates(problem: Problem) -> Iterator[tuple[Node, Node, Node]]:
    """A part as written, as it may have been meant, and the claim that results."""
    claim = problem.claim
    if claim.op == Op.REL and claim.name != CONVERSE[claim.name]:
        turned = Node(Op.REL, claim.args, CONVERSE[claim.name])
        yield var(claim.name), var(turned.name), turned
    places, edits = _places(problem), EDITS
    if (
        claim.op == Op.REL and claim.name != "="
    ):  # many edits make an inequality true, and say nothing of what was meant
        places, edits = [place for place in places if place.parent.op == Op.ADD], EDITS[:1]
    primes = _renaming(*claim.args)
    for side, edit in product((0,) if primes else (1, 0), edits):
        for place in (place for place in places if place.side == side):
            for meant in edit(place):
                parent = place.parent_with(meant)
                in_context = not place.node.args and place.parent.op not in (*NO_VALUE, *BINDERS, Op.ADD)
                edited = place.within(parent)
                if primes:
                    edited = rel(edited.body, "=", _renamed(edited.body, primes))
                yield *((place.parent, parent) if in_context else (place.node, meant)), edited


def _renaming(left: Node, right: Node) -> dict[str, str]:
    """A row with `\\propto` or `const.` compares one formula at two points, so an edit must be made at both."""
    primes = {name: name.replace("_", "'_", 1) if "_" in name else f"{name}'" for name in names(left) - names(right)}
    return primes if _renamed(left, primes) == right else {}


def _renamed(node: Node, primes: dict[str, str]) -> Node:
    if names(node).isdisjoint(primes):
        return node
    name = primes.get(node.name, node.name) if node.op in (Op.VAR, Op.CALL) else node.name
    return Node(node.op, (_renamed(arg, primes) for arg in node.args), name)


def mended(problem: Problem, model: Model | None = None) -> Slip | None:
    """The model, if there is one, is a counterexample to the problem."""
    claim = problem.claim
    if claim.op not in (Op.REL, Op.IFF, Op.IMPLIES):
        return None
    if claim.op == Op.REL and not model:
        search = Search(problem)
        search.quickly()
        if not (model := search.counterexample):
            return None
    for written, meant, edited in islice(_plausible(problem, model), MOST_TESTED):
        search = Search(problem.asking(edited))
        search.quickly(12)
        if search.passed and not (search.counterexample or search.undefined):
            proved = attempt(problem.asking(edited), steps=GLANCE, closed_form=False).rules is not None
            if proved or (search.can_confirm and len(search.passed) > 3):
                return Slip(_typeset(written, meant, problem), _typeset(meant, written, problem), proved)
    return None


def _plausible(problem: Problem, model: Model | None) -> Iterator[tuple[Node, Node, Node]]:
    """The edits after which the claim holds in one model."""
    if problem.claim.op != Op.REL or not model:
        for candidate in islice(_candidates(problem), MOST_STATEMENT_EDITS):
            if glance(problem.asking(candidate[2]), QUICK_WORK // 8):
                yield candidate
        return
    trial = model.changed({}, Budget(BROAD_WORK))
    with suppress(Exhausted):
        for candidate in islice(_candidates(problem), MOST_EDITS):
            if _holds(trial, problem.example.written_out(candidate[2])):
                yield candidate


def _holds(model: Model, claim: Node) -> bool:
    with suppress(Inconclusive), precision(PRECISION):
        return not fails(model, claim)
    return False


def _typeset(node: Node, other: Node, problem: Problem) -> str:
    """With the defined names put back, and with dots for the long parts that the edit leaves alone."""
    labels = {value: var(label) for label, value in problem.named if label and value.args}

    def folded(part: Node) -> Node:
        return labels.get(part) or part.map(folded)

    kept = set(folded(other).parts)

    def elided(part: Node, *, inside: bool) -> Node:
        if inside and part in kept and part.size > LONGEST_SHOWN and part.op not in NO_VALUE:
            return var(r"\cdots")
        return part.map(lambda arg: elided(arg, inside=inside or part in kept))

    return latex(elided(folded(node), inside=False))
