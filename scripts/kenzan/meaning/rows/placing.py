"""Make the steps of one chain: where each stands, what its row's notes say, and its problem."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from kenzan.core.diagnostic import Fault, Message, Span, message
from kenzan.core.latex import latex
from kenzan.core.tree import TRUE, Node
from kenzan.meaning.forms.grammar import parser_for
from kenzan.meaning.givens.conditions import (
    Approach,
    Clause,
    clauses_of,
    over_every_index,
    ranges_of,
    read_conditions,
    typed,
)
from kenzan.meaning.givens.context import within_ranges
from kenzan.meaning.letters.dependence import may_be_imaginary, needs_real_i, refuse_held
from kenzan.meaning.rows import marks
from kenzan.meaning.rows.arrows import Link
from kenzan.meaning.rows.claims import Unevaluable
from kenzan.meaning.rows.premises import suppose
from kenzan.meaning.rows.steps import Assumption, Claim, Step, pose_claim
from kenzan.meaning.scope import Given, Scope
from kenzan.meaning.trees import definitions_in
from kenzan.syntax.chains import Chain, Row, is_relation
from kenzan.syntax.fields import letters_in
from kenzan.syntax.ledger import Ledger
from kenzan.syntax.phrases import in_symbols
from kenzan.syntax.source import Source
from kenzan.syntax.tokens import UPRIGHT, Tokens


@dataclass
class Reading:
    """What the chains of one page share."""

    source: Source
    scope: Scope
    ledger: Ledger = field(default_factory=Ledger)
    braced: list[Tokens] = field(default_factory=list)  # what the labels of braces say
    stated: set[str] = field(default_factory=set)  # the givens, spelled
    letters: set[str] = field(default_factory=set)  # of the givens and the steps so far
    extremisers: dict[str, Tokens] = field(default_factory=dict)  # names for an `\arg\max` with no closed form

    def names_in_use(self) -> set[str]:
        """The letter of a joint distribution needs no declaration, so only its use shows that it is not new."""
        scope = self.scope
        unused = {letter for letter in scope.joints.usages if not any(map(letter.startswith, self.letters))}
        return {*scope.seen, *scope.declared, *scope.declarations} - unused

    def section_end(self, offset: int) -> int:
        """The next heading of the level of the section that holds the offset, or of a higher one."""
        levels = [level for at, level in self.source.headings if at < offset]
        ends = [at for at, level in self.source.headings if at > offset and (not levels or level <= levels[-1])]
        return ends[0] if ends else len(self.source.text)


class Placer:
    def __init__(self, reading: Reading, chain: Chain) -> None:
        self.reading, self.chain = reading, chain
        self.source, self.scope, self.ledger = reading.source, reading.scope, reading.ledger
        self.parser = parser_for(self.scope, chain.tokens[0].offset)
        self.ranges = [(row.display, clause) for row in chain.rows for clause in ranges_of(row)]

    def step(self, link: Link) -> Step:
        row = self.chain.row_of(link.sign)
        step = Step(link.sign.offset, link.sign.text, self.typed(link.left), self.typed(link.right), link)
        if link.left and link.right:
            step.sides = Span(link.left[0].offset, link.left[-1].end), Span(link.right[0].offset, link.right[-1].end)
        step.where = tuple(typed(self.scope, in_symbols(each) or each) for each in row.conditions if each)
        step.letters = frozenset(letters_in(link.tokens))
        step.until = self.reading.section_end(step.offset)
        later = [token for token in row.tokens if is_relation(token) and token.offset > link.sign.offset]
        is_last = all(token in link.right for token in later)
        marks.mark(step, self.source, row, link.sign, is_last=is_last)
        self.ledger.enter(row.because, row.decoration)
        return step

    @contextmanager
    def reading_of(self, step: Step, tokens: Tokens) -> Iterator[None]:
        """Whatever comes of it, the step's verdict speaks for these tokens."""
        self.ledger.enter(tokens)
        try:
            yield
        except (Fault, Unevaluable) as error:
            step.fault = error if isinstance(error, Fault) else None
            step.claim = step.problem = step.result = step.assumption = None
            for row in self.rows_of(tokens):
                self.ledger.enter(*row.conditions, *row.remarks)
        self.reading.letters |= step.letters

    def rows_of(self, tokens: Tokens) -> list[Row]:
        """Those that hold its relations. A side may have begun in the row before."""
        signs = set(map(id, [*filter(is_relation, tokens)] or tokens))
        return [row for row in self.chain.rows if any(id(token) in signs for token in row.tokens)]

    def clauses(self, tokens: Tokens) -> list[Clause]:
        """The conditions of the rows that hold these relations. An index's range holds for its whole display."""
        rows = self.rows_of(tokens)
        own = clauses_of(condition for row in rows for condition in row.conditions)
        self.ledger.enter(*(condition for row in rows for condition in row.conditions))
        taken = {letter for clause in own for letter in clause.letters}
        for display, clause in self.ranges:
            if rows and display == rows[0].display and taken.isdisjoint(clause.letters):
                own.append(clause)
                taken.update(clause.letters)
        return own

    def conditions(self, tokens: Tokens) -> tuple[Approach | None, list[Given]]:
        return read_conditions(self.parser, self.clauses(tokens))

    def under(self, conditions: list[Given], statement: Node) -> Assumption:
        return Assumption(tuple(over_every_index(self.scope, statement, conditions)))

    def doubt(self, tokens: Tokens) -> Message | None:
        """What the remarks of these rows leave in doubt."""
        rows = self.rows_of(tokens)
        self.ledger.enter(*(remark for row in rows for remark in row.remarks))
        doubts = [marks.doubt_in_remarks(self.scope, self.source, row) for row in rows]
        return next(filter(None, doubts), None)

    def pose(self, step: Step, claim: Claim, link: Link) -> None:
        notes = marks.notes_of(self.chain.row_of(link.sign), link.sign)
        hints = marks.substitutions(self.parser, notes, claim.statement)
        self.state(step, replace(claim, hints=hints, doubt=self.doubt(link.tokens) or claim.doubt), link)

    def state(self, step: Step, claim: Claim, link: Link) -> None:
        refuse_held(claim.written or claim.statement, self.scope, link.sign, claim.varied)
        unsaid = self._unsaid(claim, link)
        statement, implied = within_ranges(claim.statement, self.scope, claim.under.givens)
        under = claim.under + Assumption(tuple(implied))
        step.claim = replace(claim, statement=statement, under=under, doubt=claim.doubt or unsaid)
        step.problem, step.grounds = pose_claim(self.scope, step.claim, step.offset)
        step.conditions = tuple(dict.fromkeys(given.text for given in step.grounds.known.givens))
        step.unfolded = tuple(sorted(definitions_in(statement)))

    def _unsaid(self, claim: Claim, link: Link) -> Message | None:
        """What a reader may take for granted, though the page does not say it."""
        words = [name for name in claim.statement.free if UPRIGHT.fullmatch(name) and not self.scope.knows(name)]
        if words and not self.parser.bound.issuperset(words):
            return message("rows.unknown-word", word=min(words))
        conditions = [given.statement for given in claim.under.givens]
        if may_be_imaginary(claim.statement, self.scope) and not any("i" in each.free for each in conditions):
            if needs_real_i(claim.statement):
                raise Fault(link.sign, "names.imaginary")
            return message("names.imaginary")
        if link.sign.guessed:
            return message("rows.equivalence")
        is_lone = sum(map(is_relation, self.chain.tokens)) == 1
        return message("rows.one-of-a-system") if self.chain.before_arrow and is_lone else None

    def suppose(self, step: Step, tokens: Tokens) -> None:
        if doubt := self.doubt(tokens):
            raise Fault(step.offset, doubt)
        step.assumption = suppose(self.parser, tokens, self.typed(tokens), self.clauses(tokens))
        self.witness(step, [], Assumption(tuple(self.conditions(tokens)[1])) + step.assumption)

    def witness(self, step: Step, statements: Sequence[Node], under: Assumption) -> None:
        """Add one more way to show that the hypothesis can be met."""
        supposed = Assumption(tuple(Given(statement, latex(statement)) for statement in statements))
        step.witnesses.append(pose_claim(self.scope, Claim(TRUE, under + supposed), step.offset)[0])

    def typed(self, side: Tokens) -> str:
        """Row by row, which leaves out the notes between them."""
        own = set(map(id, side))
        pieces = [[token for token in row.tokens if id(token) in own] for row in self.chain.rows]
        return " ".join(self.scope.typed(piece) for piece in pieces if piece)
