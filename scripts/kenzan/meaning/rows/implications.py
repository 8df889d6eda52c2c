"""Read a chain: its statements, the arrows between them, and the hypothesis that the arrows start from."""

from dataclasses import dataclass

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Fact
from kenzan.core.tree import INFINITY, Node, apply
from kenzan.meaning.rows import marks
from kenzan.meaning.rows.arrows import ASSUMABLE, Link, Statement, is_plain, statements_of
from kenzan.meaning.rows.claims import Unevaluable, without_differentials
from kenzan.meaning.rows.derivations import Derivation
from kenzan.meaning.rows.newcomers import new_name, settle_recalled
from kenzan.meaning.rows.placing import Placer, Reading
from kenzan.meaning.rows.premises import generalised, relates_densities
from kenzan.meaning.rows.steps import Arrow, Assumption, Claim, Step
from kenzan.meaning.scope import Given
from kenzan.meaning.statements import read_statement
from kenzan.syntax.chains import Chain, first_relation, is_relation
from kenzan.syntax.tokens import Token, Tokens, split, texts

LONGEST_CHAIN = 500


@dataclass(frozen=True)
class Premise:
    """What the next arrow starts from, where that is only supposed."""

    tokens: Tokens
    origin: Step | None  # the hypothesis; None before `\impliedby`, which supposes nothing
    last_arrow: Step | None = None
    equivalent: bool = True  # only `\iff` has led here from it


class ChainReader:
    def __init__(self, reading: Reading, chain: Chain) -> None:
        self.placer, self.chain = Placer(reading, chain), chain
        self.found: list[Step] = []

    def steps(self) -> list[Step]:
        signs = [token for token in self.chain.tokens if is_relation(token)]
        if len(signs) > LONGEST_CHAIN:
            raise Fault(signs[0], "rows.long-chain", limit=LONGEST_CHAIN)
        if not self.chain.inline:
            settle_recalled(self.placer.parser, self.chain)
        statements = statements_of(self.chain.tokens)
        if self.chain.inline:
            statement = next(each for each in statements if ":=" in texts(each.tokens))
            return [Derivation(self.placer, statement).step(statement.links[0])]
        premise = None
        self.placer.ledger.enter([statement.arrow for statement in statements if statement.arrow])
        for statement, following in zip(statements, [*statements[1:], None], strict=True):
            arrow = following.arrow if following else None
            if premise and statement.arrow:
                premise = self._consequence(premise, statement.arrow, statement)
            elif statement.tokens or statement.arrow:
                premise = self._opening(statement, arrow)
        return self.found

    def _opening(self, statement: Statement, arrow: Token | None) -> Premise | None:
        """A statement that no supposition leads to. Its links are steps, but for the one that an arrow starts from."""
        if arrow and arrow.text == r"\impliedby" and (statement.is_compound or len(statement.links) == 1):
            return Premise(statement.tokens, None)
        supposed = self._supposed(statement, arrow) if arrow and not statement.arrow else ()
        if statement.is_compound and (supposed or self._is_one_claim(statement)):
            step = self._whole(statement, supposed=bool(supposed))
            return Premise(statement.tokens, step) if step.is_hypothesis else None
        if not statement.links:
            self._mention(statement)
            return None
        derivation = Derivation(self.placer, statement)
        steps = [derivation.step(link) for link in statement.links]
        self.found += steps
        link = (statement.set_to_zero if supposed else None) or statement.links[-1]
        step = steps[statement.links.index(link)]
        if supposed and not (step.is_hypothesis or step.restates or step.defines):
            self._start_from(step, supposed)
        return Premise(statement.through(link), step) if step.is_hypothesis else None

    def _supposed(self, statement: Statement, arrow: Token) -> Tokens:
        """A lone relation before an arrow of the same display, or the `= 0` of a longer chain."""
        links = statement.links
        if statement.is_compound:
            tokens = statement.tokens
        elif links and (link := links[0] if len(links) == 1 else statement.set_to_zero):
            tokens = link.tokens
        else:
            return ()
        rows = self.placer.rows_of(tokens) or self.chain.rows[:1]
        is_near = all(row.display == self.chain.row_of(arrow).display for row in rows)
        has_reason = any(marks.has_own_reason(self.placer.source, row) for row in rows)
        return tokens if is_near and not has_reason and is_plain(tokens, ASSUMABLE) else ()

    def _is_one_claim(self, statement: Statement) -> bool:
        """`0 < x < 1` alone is two steps, but it is supposed as a whole, and alternatives can only be claimed so."""
        rows = self.placer.rows_of(statement.tokens)
        is_marked = any(marks.supposes(marks.notes_of(row)) for row in rows)
        return (is_marked and len(rows) == 1) or statement.has_connectives or not statement.links

    def _mention(self, statement: Statement) -> None:
        """A formula that relates nothing claims nothing, but it must be readable."""
        if not statement.tokens or statement.arrow:
            raise Fault(statement.arrow or self.chain.tokens[0], "rows.arrow-without-statement")
        rows = self.chain.rows
        if any(map(marks.is_unchecked, rows)):
            self.found.append(Step(statement.tokens[0].offset, unchecked=True))
        else:
            for piece in split(statement.tokens, ","):
                self.placer.parser.read(piece)
            self.placer.conditions(statement.tokens)
        self.placer.ledger.enter(statement.tokens, *(note for row in rows for note in row.notes))

    def _whole(self, statement: Statement, *, supposed: bool) -> Step:
        tokens = statement.tokens
        at = first_relation(tokens)
        link = Link((), tokens[0], tokens) if at is None else Link(tokens[:at], tokens[at], tokens[at + 1 :])
        step = self.placer.step(link)
        self.found.append(step)
        with self.placer.reading_of(step, tokens):
            self._pose(step, link, self._read(tokens), tokens)
            if step.is_hypothesis:
                self.placer.suppose(step, tokens)
        if supposed and not step.is_hypothesis:
            self._start_from(step, tokens)
        return step

    def _start_from(self, step: Step, tokens: Tokens) -> None:
        step.is_hypothesis, step.new_name = True, None
        if step.fault:
            return
        with self.placer.reading_of(step, tokens):
            if not is_plain(tokens):
                self.placer.suppose(step, tokens)
                return
            statement = self._read(tokens)
            step.assumption = self._assumption(statement, tokens, tokens)
            self.placer.witness(step, [statement], Assumption(tuple(self.placer.conditions(tokens)[1])))

    def _assumption(self, statement: Node, tokens: Tokens, rows: Tokens) -> Assumption:
        return generalised(self.placer.parser, statement, self.placer.typed(tokens), self.placer.clauses(rows))

    def _consequence(self, premise: Premise, arrow: Token, statement: Statement) -> Premise | None:
        """The arrow leads to one link of the statement. The others are steps, which may use the hypothesis."""
        links = statement.links
        is_whole = statement.is_compound or len(links) < 2
        pivot = None if is_whole else statement.set_to_zero or links[0]
        tokens = pivot.tokens if pivot else statement.tokens
        is_one_way = arrow.text in (r"\implies", r"\therefore")
        if is_one_way and premise.origin and not (is_plain(tokens) and is_plain(premise.tokens)):
            return self._opening(statement, None)
        step = self._arrow(premise, Link(premise.tokens, arrow, tokens))
        if pivot:
            derivation = Derivation(self.placer, statement)
            self.found += [derivation.step(link) for link in links if link is not pivot]
            tokens = statement.through(pivot)
        origin = premise.origin if arrow.text != r"\impliedby" and step.claim else None
        return Premise(tokens, origin, step, premise.equivalent and arrow.text == r"\iff")

    def _arrow(self, premise: Premise, link: Link) -> Step:
        step = self.placer.step(link)
        self.found.append(step)
        with self.placer.reading_of(step, link.tokens):
            if step.unchecked or not (is_plain(link.left) and is_plain(link.right)):
                raise Unevaluable
            before = self._read(link.left)
            in_use = self.placer.reading.names_in_use()
            after = self._read(link.right)
            step.new_name = new_name(self.placer.scope, after, in_use)
            if link.sign.text == r"\impliedby":
                before, after = after, before
            op = Op.IFF if link.sign.text == r"\iff" else Op.IMPLIES
            self._pose(step, link, apply(op, before, after), link.tokens)
            concludes = link.sign.text == r"\therefore" or (link.sign.text == r"\implies" and relates_densities(before))
            step.arrow = Arrow(before, after, premise.origin, premise.last_arrow or premise.origin, concludes)
            if step.is_hypothesis:
                self.placer.suppose(step, link.right)
            elif premise.origin and link.sign.text != r"\impliedby":
                step.assumption = self._assumption(after, link.right, link.tokens)
                self._solved_witness(premise, link, after)
        return step

    def _solved_witness(self, premise: Premise, link: Link, solved: Node) -> None:
        """An equation is far easier to meet once it has been solved."""
        origin = premise.origin
        if origin and origin.claim and origin.witnesses:
            same = premise.equivalent and link.sign.text == r"\iff"
            under = Assumption(tuple(self.placer.conditions(link.tokens)[1]))
            self.placer.witness(origin, [solved] if same else [solved, origin.claim.statement], under)

    def _read(self, tokens: Tokens) -> Node:
        return without_differentials(read_statement(self.placer.parser, tokens))

    def _pose(self, step: Step, link: Link, statement: Node, tokens: Tokens) -> None:
        conditions = self.placer.conditions(tokens)[1]
        if _speaks_of_convergence(statement):
            # A series that is only written down is taken to converge, which an arrow must not lean on.
            if statement.op != Op.IMPLIES or _speaks_of_convergence(statement.body):
                raise Unevaluable
            conditions.append(Given(statement.body, self.placer.typed(link.left)))
            statement = statement.args[1]
        self.placer.pose(step, Claim(statement, self.placer.under(conditions, statement)), link)
        assert step.problem
        step.head, step.links = step.problem.claim.body if step.problem.claim.args else None, [step]
        step.result = Fact(step.problem.claim, step.problem.givens, step.problem.declarations)


def _speaks_of_convergence(statement: Node) -> bool:
    return any(part.op == Op.REL and not {INFINITY, -INFINITY}.isdisjoint(part.args) for part in statement.parts)
