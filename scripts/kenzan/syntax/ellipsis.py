"""Read `a_1 + a_2 + \\cdots + a_n` as a sum, and `n (n-1) \\cdots 1` as a product.

The terms on either side of the dots must be alike but for some linear expressions, each moving by a whole step.
"""

from dataclasses import dataclass
from fractions import Fraction

from kenzan.core.linear import Linear, as_node, combined, constant, linear
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, INFINITY, INTEGERS, ONE, Node, apply, bind, fresh, num, substitute, var
from kenzan.core.vocabulary import gamma

DOTS = Node(Op.DOTS)
UNIT: Linear = {"": Fraction(1)}


@dataclass(frozen=True)
class Gap:
    """A place where two terms differ."""

    start: Linear
    end: Linear
    counts: bool  # it is an index or an exponent

    @property
    def width(self) -> Linear:
        return combined((1, self.end), (-1, self.start))


def _template(
    one: Node, other: Node, gaps: list[Gap], bound: frozenset[str] = frozenset(), *, counts: bool = False
) -> Node | None:
    """What two terms share, with a numbered variable for each gap."""
    if one == other:
        return one
    if (start := linear(one)) is not None and (end := linear(other)) is not None:
        if not bound.isdisjoint([*start, *end]):
            return None
        gaps.append(Gap(start, end, counts))
        return var(f"<{len(gaps)}>")
    if (one.op, one.name, len(one.args)) != (other.op, other.name, len(other.args)):
        return None
    inner = bound | {one.name} if one.op in BINDERS else bound
    found = [
        _template(a, b, gaps, inner, counts=one.op == Op.CALL or (one.op in (Op.POW, Op.ENTRY) and at > 0))
        for at, (a, b) in enumerate(zip(one.args, other.args, strict=True))
    ]
    return Node(one.op, filter(None, found), one.name) if found and all(found) else None


@dataclass(frozen=True)
class Run:
    """Terms that are numbered from the one before the dots, which is 0."""

    template: Node
    starts: list[Linear]
    steps: list[Fraction]

    def term(self, position: Linear) -> Node:
        moves = enumerate(zip(self.starts, self.steps, strict=True), 1)
        values = {f"<{at}>": as_node(combined((1, start), (step, position))) for at, (start, step) in moves}
        return substitute(self.template, values)

    def offsets(self, term: Node, position: Linear) -> list[Fraction] | None:
        """By how much a term misses its place, if only by constants."""
        if not _template(self.term(position), term, gaps := list[Gap]()):
            return None
        found = [constant(gap.width) for gap in gaps]
        return None if None in found else [offset for offset in found if offset]

    def fitting(self, terms: list[Node], origin: Linear, direction: int) -> int | None:
        """How many of the terms go on with the run. None if the next one seems to and does not."""
        for count, term in enumerate(terms):
            offsets = self.offsets(term, combined((1, origin), (direction * (count + 1), UNIT)))
            if offsets != []:
                return None if offsets and term.free == terms[count - 1].free and count else count
        return len(terms)


def _steps(before: list[Node], template: Node, gaps: list[Gap]) -> list[Fraction]:
    """From the last two terms before the dots, or else one up or down towards the end."""
    if len(before) > 1 and _template(before[-2], before[-1], earlier := list[Gap]()) == template:
        steps = [constant(gap.width) for gap in earlier]
        if all(steps):
            return [step for step in steps if step]
    return [_direction(gap) for gap in gaps]


def _direction(gap: Gap) -> Fraction:
    """0 if it is not plain which end is the greater. An index is then taken to rise."""
    rises = {value > 0 for letter, value in gap.width.items() if letter or len(gap.width) == 1}
    if rises == {True} or (gap.counts and len(rises) > 1):
        return Fraction(1)
    return Fraction(-1 if rises == {False} else 0)


def _run(before: list[Node], after: list[Node]) -> tuple[Run, Linear | None] | None:
    """The run, and the number of the term after the dots; None for that if the run has no end."""
    pair, gaps = [*before[-2:], *after[:1]][-2:], list[Gap]()
    template = _template(pair[0], pair[1], gaps) if before and len(pair) == 2 else None
    if not template or not gaps or not all(steps := _steps(before, template, gaps)):
        return None
    lengths = [combined((1 / step, gap.width)) for gap, step in zip(gaps, steps, strict=True)]
    if any(length != lengths[0] or any(value.denominator > 1 for value in length.values()) for length in lengths):
        return None
    if after:
        return Run(template, [gap.start for gap in gaps], steps), lengths[0]
    # Without a last term, 1/2 + 1/4 + ... could go on in many ways.
    plain = any(gap.counts for gap in gaps) and set(steps) == {1}
    return (Run(template, [gap.end for gap in gaps], steps), None) if plain else None


def filled(op: Op, terms: list[Node]) -> list[Node] | None:
    """The terms, with one `sum` or `prod` for the dots and the terms around them. None if they show no rule."""
    at = next(at for at, term in enumerate(terms) if term in (DOTS, -DOTS))
    before, after = terms[:at], terms[at + 1 :]
    negative = {term.args[:1] == (num(-1),) or term.name[:1] == "-" for term in terms[max(at - 1, 0) : at + 2]}
    if (op == Op.SUM and len(negative) > 1) or not (found := _run(before, after)):
        return None
    run, last = found
    earlier = run.fitting(before[::-1], UNIT, -1)
    later = run.fitting(after, combined((1, last or {}), (-1, UNIT)), 1)
    if earlier is None or later is None:
        return None
    # The index is the first gap itself where that counts upwards, and otherwise starts from 1.
    zero = run.starts[0] if run.steps[0] == 1 and constant(run.starts[0]) is not None else {"": Fraction(earlier)}
    letter = fresh("k", {part.name for term in terms for part in term.parts})
    high = INFINITY if last is None else as_node(combined((1, zero), (1, last), (later - 1, UNIT)))
    domain = apply(Op.RANGE, as_node(combined((1, zero), (1 - earlier, UNIT))), high)
    whole = bind(op, letter, run.term(combined((1, {letter: Fraction(1)}), (-1, zero))), domain)
    rest = [*before[: len(before) - earlier], whole, *after[later:]]
    return filled(op, rest) if DOTS in rest or -DOTS in rest else rest


def double_factorial(node: Node) -> Node:
    """`n!!` stands for n (n-2) ..., which has one formula for n = 2k and another for n = 2k - 1."""
    even, odd = _half(node), _half(node + 1)
    if_even = num(2) ** even * gamma(even + 1)
    if_odd = gamma(num(2) * odd + 1) / (num(2) ** odd * gamma(odd + 1))
    for half, value in ((even, if_even), (odd, if_odd)):
        if half.op != Op.DIV:
            return value if half.op == Op.NUM else apply(Op.CASES, value, apply(Op.MEMBER, half, INTEGERS))
    is_even = (num(-1) ** node + 1) / 2
    return apply(Op.CASES, is_even * if_even + (ONE - is_even) * if_odd, apply(Op.MEMBER, node, INTEGERS))


def _half(node: Node) -> Node:
    form = linear(node)
    if form is None or any(value % 2 for value in form.values()):
        return node / 2
    return as_node(combined((Fraction(1, 2), form)))
