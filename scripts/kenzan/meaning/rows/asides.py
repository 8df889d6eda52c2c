"""The equations that a row states in passing: after `\\because`, over a relation, or under a brace.

They need no proof, since no step rests on them, and they are reported only if a counterexample turns up.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, Node, conjuncts, rel, var, within
from kenzan.meaning.rows import marks
from kenzan.meaning.rows.arrows import Link, Statement, is_plain
from kenzan.meaning.rows.placing import Placer
from kenzan.meaning.rows.steps import Claim, Step
from kenzan.meaning.scope import Given, Scope
from kenzan.meaning.statements import NUMBER_SETS
from kenzan.meaning.trees import parts_of
from kenzan.syntax import phrases
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import bars_to_brackets, is_relation, trimmed
from kenzan.syntax.spelling import ORDERINGS
from kenzan.syntax.tokens import Tokens, split


def asides(placer: Placer, step: Step) -> Iterator[Step]:
    link = step.link
    if not (link and is_relation(link.sign)) or step.mistake or step.citation or step.is_hypothesis:
        return
    start, end = link.tokens[0].offset, link.tokens[-1].end
    labels = [label for label in placer.reading.braced if start <= label[0].offset < end]
    for note in filter(None, (marks.notes_of(placer.chain.row_of(link.sign), link.sign), *labels)):
        with suppress(Fault):  # what cannot be read is only a remark
            row = step.claim
            if step.defines and step.value:
                row = Claim(step.value, placer.under(placer.conditions(link.tokens)[1], step.value))
            yield from filter(None, (_posed(placer, row, stated) for stated in _links(note) if row))


def _links(note: Tokens) -> Iterator[Link]:
    if phrases.RESTRICTS.search(phrases.wording(note)):
        return
    for is_words, run in groupby(bars_to_brackets(nest(note)), key=lambda token: token.kind == "text"):
        for piece in split(trimmed([*run]), ",") if not is_words else ():
            if is_plain(piece, ORDERINGS):
                yield from Statement(piece, None).links


def _posed(placer: Placer, row: Claim, link: Link) -> Step | None:
    scope, whole = placer.scope, row.written or row.statement
    binders = [part for part in parts_of(whole, *BINDERS) if part.domain != var(part.name)]
    bound = {binder.name for binder in binders}
    left, right = (placer.parser.read(side, *bound) for side in (link.left, link.right))
    statement = rel(left, link.sign.text, right)
    binders = [binder for binder in binders if binder.name in statement.free]
    ties_two_variables = bound & left.free - right.free and bound & right.free - left.free
    if ties_two_variables or statement.has(Op.DIFFERENTIAL):
        return None  # a substitution
    is_at_a_point = any(binder.op in (Op.LIM, Op.DIFF, Op.ORDER) for binder in binders)
    if is_at_a_point or _is_a_name(scope, left, right) or _is_a_name(scope, right, left):
        return None
    foreign = sorted(name for name in statement.free - bound - whole.free if not scope.knows(name))
    if not all(name.islower() and name != "i" for name in foreign):
        return None  # in a quoted law, A may be a matrix or a random variable, and i imaginary
    known = [Given(each, latex(each)) for each in _taken_for_granted(scope, statement, binders, foreign)]
    aside = Step(link.sign.offset, link.sign.text, scope.typed(link.left), scope.typed(link.right), is_aside=True)
    placer.state(aside, Claim(statement, row.under + placer.under(known, statement), doubt=row.doubt), link)
    return aside


def _taken_for_granted(scope: Scope, statement: Node, binders: list[Node], foreign: list[str]) -> Iterator[Node]:
    """Its sides have values, and the row's variables are in their ranges. Other letters may be meant as positive."""
    yield from (rel(side, "=", side) for side in statement.args if side.free)
    for binder in binders:
        yield from (*within(var(binder.name), binder.domain), *conjuncts(binder.condition))
    for name in foreign:
        yield from within(var(name), NUMBER_SETS[r"\mathbb{N}" if scope.is_index(name) else r"\mathbb{R}_{>0}"])


def _is_a_name(scope: Scope, side: Node, other: Node) -> bool:
    """`z = b\\tau` and `f(x) = x^2` say what a name stands for, and `x > 0` points to a condition."""
    if side.op == Op.CALL:
        return not scope.knows(side.name)
    return side.op == Op.VAR and side.name not in other.free
