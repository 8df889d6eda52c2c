"""What a row's hints and remarks say about its step."""

import re

from kenzan.core.diagnostic import Fault, Message, message
from kenzan.core.op import Op
from kenzan.core.tree import Node, rel, var
from kenzan.core.verdict import Citation
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.rows.steps import Step
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import sides
from kenzan.meaning.trees import parts_of
from kenzan.syntax import phrases
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import Row, is_arrow, is_gap, is_relation
from kenzan.syntax.names import whole_name
from kenzan.syntax.source import Source
from kenzan.syntax.tokens import Token, Tokens, spell, split, walk, word_of

MISTAKE = {"誤り", "mistake", "wrong"}
LATER = {"後述", "shown below", "see below"}
HYPOTHESIS = {"仮定", "帰納法の仮定", "assumption", "hypothesis", "induction hypothesis", "inductive hypothesis"}
UNCHECKED = {"未検算", "unchecked"}
REFERENCE = re.compile(r"[(（]([^()（）]+)[)）]|\\(?:eq)?ref\{(?:\\text\{)?([^{}]+)\}|([①-⑳])")


def notes_of(row: Row, *signs: Token) -> list[Token]:
    """Its hint, its remarks, and the labels on its relations."""
    labels = [token for sign in signs for part in sign.parts for token in part]
    return [*row.because, *(token for remark in row.remarks for token in remark), *labels]


def says(notes: Tokens, words: set[str]) -> bool:
    return any(word.lower() in words for word in _words(notes))


def is_unchecked(row: Row) -> bool:
    return says(notes_of(row), UNCHECKED)


def supposes(notes: Tokens) -> bool:
    """With a formula or a number after it, the word points to a hypothesis and does not make the row one."""
    return says(notes, HYPOTHESIS) and all(word_of(token) or is_gap(token) for token in notes)


def _words(notes: Tokens) -> list[str]:
    return [*filter(None, map(word_of, walk(notes)))]


def mark(step: Step, source: Source, row: Row, sign: Token, *, is_last: bool) -> None:
    """A row's number and its words speak of one relation, the last of the row. A label speaks of its own."""
    notes = notes_of(row, sign)
    step.refers = tuple("".join(groups) for groups in REFERENCE.findall(spell(notes)))
    step.unchecked = says(notes, UNCHECKED)
    if not is_last:
        notes = notes_of(Row(), sign)
    step.tags = tuple(row.tags) if is_last else ()
    step.citation = _citation(source, notes)
    step.mistake, step.deferred = says(notes, MISTAKE), says(notes, LATER)
    step.is_hypothesis = supposes(notes) or any(spell(label) == "!" for label in sign.parts)  # "is set equal to"


def has_own_reason(source: Source, row: Row) -> bool:
    """Whether the row says why it is there, which then is not only to be supposed."""
    notes = notes_of(row, *filter(is_relation, row.tokens))
    has_reason = bool(_citation(source, notes)) or says(notes, MISTAKE | LATER | UNCHECKED)
    return has_reason and not any(map(is_arrow, row.tokens))


def _citation(source: Source, notes: Tokens) -> Citation | None:
    words = _words(notes)
    typed = source.text[notes[0].offset : notes[-1].end] if notes else ""
    for name, origin in source.cite.items():
        if name in words or f"{{{name}}}" in typed:
            return Citation(name, origin, source.conditions.get(name, ()))
    return None


def doubt_in_remarks(scope: Scope, source: Source, row: Row) -> Message | None:
    """A row that holds without its remarks holds with them. One that fails may be saved by words that restrict it."""
    doubt = None
    for remark in row.remarks:
        words = phrases.wording(remark)
        if words in source.cite:
            continue
        if len(remark) == 1 and scope.knows(remark[0].text):
            raise Fault(remark[0], "rows.remark-is-name", name=remark[0].text)
        if phrases.DENIES.search(words):
            raise Fault(remark[0], "rows.remark-denies", words=words)
        if phrases.HINTS.search(words):
            continue
        if sign := next(filter(is_relation, remark), None):
            raise Fault(sign, "rows.claim-in-remark", sign=sign.text)
        if phrases.RESTRICTS.search(words):
            doubt = message("rows.condition-in-words", words=words)
    return doubt


def substitutions(parser: Reader, notes: Tokens, claim: Node) -> tuple[Node, ...]:
    """Those to try: the ones after `\\because`, and the definitions of the variables of integration."""
    scope = parser.scope
    letters = sorted({node.name for node in parts_of(claim, Op.INT, Op.SUM)})
    found = []
    for letter in letters:
        if (meaning := scope.definitions.get(letter)) and not meaning.parameters:
            found.append(rel(var(letter), "=", meaning.body))
    if not (found or notes):
        return ()
    seen = set(scope.seen)
    try:
        for piece in split(nest([token for token in notes if token.kind != "text"]), ","):
            operands, signs = sides(piece)
            if len(signs) == 1 and (name := whole_name(operands[0])):
                found.append(rel(var(name.text()), "=", parser.read(operands[1], *letters)))
        shapes = Shapes(scope.declarations, 0)
        return tuple(shapes.settle(hint) for hint in reversed(found) if not hint.has(Op.DIFFERENTIAL))
    except Fault:
        return ()  # a hint is never trusted, so one that cannot be read is only a remark
    finally:
        scope.seen = seen
