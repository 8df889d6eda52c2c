"""Read `a_1 + a_2 + \\cdots + a_n` as a sum, and `n (n-1) \\cdots 1` as a product.

The terms on either side of the dots must be alike but for some linear expressions, each moving by a whole step.
"""

from dataclasses import dataclass
from fractions import Fraction

from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, INFINITY, Node, apply, bind, fresh, joined, num, substitute, var

DOTS = Node(Op.DOTS)
Linear = dict[str, Fraction]  # the coefficient of each letter, and the constant under ""


@dataclass(frozen=True)
class Gap:
    """A place where two terms differ."""

    start: Linear
    end: Linear
    counts: bool  # it is an index or an exponent


def _combined(*terms: tuple[Fraction | int, Linear]) -> Linear:
    letters = sorted({letter for _, linear in terms for letter in linear})
    total = {letter: Fraction(sum(weight * linear.get(letter, 0) for weight, linear in terms)) for letter in letters}
    return {letter: value for letter, value in total.items() if value}


def _constant(linear: Linear) -> Fraction | None:
    return linear.get("", Fraction(0)) if linear.keys() <= {""} else None


def _linear(node: Node) -> Linear | None:
    if node.op in (Op.NUM, Op.VAR):
        return _combined((node.value, {"": Fraction(1)})) if node.op == Op.NUM else {node.name: Fraction(1)}
    found = [part for part in map(_linear, node.args) if part is not None] if node.op in (Op.ADD, Op.MUL) else []
    if not found or len(found) < len(node.args):
        return None
    if node.op == Op.ADD:
        return _combined(*((1, part) for part in found))
    return _combined((node.body.value, found[1])) if len(found) == 2 and node.body.op == Op.NUM else None


def _node(linear: Linear) -> Node:
    terms = [var(letter) if value == 1 else num(value) * var(letter) for letter, value in linear.items() if letter]
    return joined(Op.ADD, [*terms, *([num(linear[""])] if "" in linear else [])])


def _template(one: Node, other: Node, gaps: list[Gap], *, counts: bool = False) -> Node | None:
    """What two terms share, with a numbered variable for each gap."""
    if one == other:
        return one
    if (start := _linear(one)) is not None and (end := _linear(other)) is not None:
        gaps.append(Gap(start, end, counts))
        return var(f"<{len(gaps)}>")
    if (one.op, one.name, len(one.args)) != (other.op, other.name, len(other.args)) or one.op in BINDERS:
        return None
    found = [
        _template(a, b, gaps, counts=one.op == Op.CALL or (one.op in (Op.POW, Op.ENTRY) and at > 0))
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
        return substitute(
            self.template, {f"<{at}>": _node(_combined((1, start), (step, position))) for at, (start, step) in moves}
        )

    def offsets(self, term: Node, position: Linear) -> list[Fraction] | None:
        """By how much a term misses its place, if only by constants."""
        if not _template(self.term(position), term, gaps := list[Gap]()):
            return None
        found = [_constant(_combined((1, gap.end), (-1, gap.start))) for gap in gaps]
        return None if None in found else [offset for offset in found if offset]

    def fitting(self, terms: list[Node], origin: Linear, direction: int) -> int | None:
        """How many of the terms go on with the run. None if the next one seems to and does not."""
        for count, term in enumerate(terms):
            offsets = self.offsets(term, _combined((1, origin), (direction * (count + 1), {"": Fraction(1)})))
            if offsets != []:
                return None if offsets and term.free == terms[count - 1].free and count else count
        return len(terms)


def _steps(before: list[Node], template: Node, gaps: list[Gap]) -> list[Fraction]:
    """From the last two terms before the dots, or else one up or down towards the end."""
    if len(before) > 1 and _template(before[-2], before[-1], earlier := list[Gap]()) == template:
        steps = [_constant(_combined((1, gap.end), (-1, gap.start))) for gap in earlier]
        if all(steps):
            return [step for step in steps if step]
    distances = [_combined((1, gap.end), (-1, gap.start)) for gap in gaps]
    signs = [{value > 0 for letter, value in each.items() if letter or len(each) == 1} for each in distances]
    return [
        Fraction(1 if sign == {True} or (gap.counts and len(sign) > 1) else -(sign == {False}))
        for gap, sign in zip(gaps, signs, strict=True)
    ]


def _run(before: list[Node], after: list[Node]) -> tuple[Run, Linear | None] | None:
    """The run, and the number of the term after the dots; None for that if the run has no end."""
    pair, gaps = [*before[-2:], *after[:1]][-2:], list[Gap]()
    template = _template(pair[0], pair[1], gaps) if before and len(pair) == 2 else None
    if not template or not gaps or not all(steps := _steps(before, template, gaps)):
        return None
    lengths = [_combined((1 / step, gap.end), (-1 / step, gap.start)) for gap, step in zip(gaps, steps, strict=True)]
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
    earlier, later = (
        run.fitting(before[::-1], {"": Fraction(1)}, -1),
        run.fitting(after, _combined((1, last or {}), (-1, {"": Fraction(1)})), 1),
    )
    if earlier is None or later is None:
        return None
    # The index is the first gap itself where that counts upwards, and otherwise starts from 1.
    zero = run.starts[0] if run.steps[0] == 1 and _constant(run.starts[0]) is not None else {"": Fraction(earlier)}
    letter, one = fresh("k", frozenset[str]().union(*(term.free for term in terms))), {"": Fraction(1)}
    high = INFINITY if last is None else _node(_combined((1, zero), (1, last), (later - 1, one)))
    domain = apply(Op.RANGE, _node(_combined((1, zero), (1 - earlier, one))), high)
    whole = bind(op, letter, run.term(_combined((1, {letter: Fraction(1)}), (-1, zero))), domain)
    rest = [*before[: len(before) - earlier], whole, *after[later:]]
    return filled(op, rest) if DOTS in rest or -DOTS in rest else rest
