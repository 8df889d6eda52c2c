"""Read a whole page: its givens, then its chains."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kenzan.core.diagnostic import Fault
from kenzan.core.problem import Problem
from kenzan.core.tree import TRUE
from kenzan.meaning.chance.survey import survey_densities
from kenzan.meaning.forms.grammar import parser_for
from kenzan.meaning.givens import declarations
from kenzan.meaning.givens.conditions import clauses_of, ranges_of
from kenzan.meaning.letters.survey import survey
from kenzan.meaning.rows import marks
from kenzan.meaning.rows.asides import asides
from kenzan.meaning.rows.implications import ChainReader
from kenzan.meaning.rows.newcomers import settle_equivalences
from kenzan.meaning.rows.placing import Reading
from kenzan.meaning.rows.premises import given_rows, grant
from kenzan.meaning.rows.steps import Assumption, Claim, Step, pose_claim
from kenzan.meaning.scope import Scope
from kenzan.meaning.statements import clauses
from kenzan.syntax.brackets import TOO_DEEP
from kenzan.syntax.chains import Chain, Row, bars_to_brackets, ink, is_relation, outer
from kenzan.syntax.displays import add_display, braced_statements, finish
from kenzan.syntax.fields import letters_in
from kenzan.syntax.ledger import Ledger
from kenzan.syntax.phrases import in_symbols
from kenzan.syntax.scan import Math
from kenzan.syntax.source import Excerpt, Source
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import DEFINERS, Lexer, Tokens, spell, split

DEFINES = (":=", r"\coloneq", r"\triangleq", "≔", "：＝", "def}")
LEFT_UNCHECKED = re.compile(rf"(?:\\because|∵)[^{{}}]*\{{\s*(?:{'|'.join(marks.UNCHECKED)})\s*\}}")


@dataclass(frozen=True)
class UnreadGiven:
    offset: int
    letters: frozenset[str]
    subjects: frozenset[str]  # the letters that it may have been meant to declare or define


@dataclass(eq=False)
class Page:
    source: Source
    scope: Scope = field(default_factory=Scope)
    uses: list["Page"] = field(default_factory=list)  # directly or not, the furthest first
    steps: list[Step] = field(default_factory=list)  # a fault with no step of its own is one too
    witness: Problem | None = None  # all the givens at once: something must satisfy them
    sound_scope: bool = True  # False if a given or a used page could not be read
    lacks_a_page: bool = False  # that it uses
    unread_givens: list[UnreadGiven] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    braced: list[Tokens] = field(default_factory=list)  # what the labels of braces say

    @contextmanager
    def reporting(self, offset: int, *stretches: Tokens) -> Iterator[None]:
        """A fault speaks for all of the stretches."""
        try:
            yield
        except (Fault, RecursionError) as error:
            fault = error if isinstance(error, Fault) else Fault(offset, TOO_DEEP)
            self.steps.append(Step(fault.offset, fault=fault))
            self.ledger.enter(*stretches)


def read_page(page: Page) -> None:
    source, lexer = page.source, Lexer.knowing(page.source.settings.macros)
    page.lacks_a_page = bool(page.steps)
    chains = read_chains(page, lexer)
    lines: list[tuple[Excerpt, Tokens]] = []
    for line in source.givens:
        with _reading_given(page, line, ()):
            lines.append((line, tidy(lexer.tokens(line.text, line.offset))))
    read_tokens(page, lines, chains)
    for token in page.ledger.left_over():
        page.steps.append(Step(token.offset, fault=Fault(token, "rows.left-over", text=spell([token]))))
    page.steps.sort(key=lambda step: step.offset)


def read_tokens(page: Page, lines: list[tuple[Excerpt, Tokens]], chains: list[Chain]) -> None:
    """Give meaning to the lines of `given:`, and then to the chains."""
    scope, reading = page.scope, Reading(page.source, page.scope, page.ledger, page.braced)
    stated: list[tuple[Excerpt, Row]] = []
    for line, tokens in lines:
        with _reading_given(page, line, tokens):
            stated += [(line, row) for row in given_rows(tokens)]
    for row in (row for chain in chains for row in chain.rows):
        row.tokens = bars_to_brackets(row.tokens)
    settle_equivalences([row.tokens for _, row in stated], chains)
    rows = [row for chain in chains for row in chain.rows] + [row for _, row in stated]
    scope.source = page.source
    scope.indices |= {letter for row in rows for clause in ranges_of(row) for letter in clause.letters}
    formulas: list[Tokens] = [*(row.tokens for _, row in stated), *(chain.tokens for chain in chains)]
    formulas += [symbols for row in rows for condition in row.conditions if (symbols := in_symbols(condition))]
    survey(scope, formulas)
    _read_givens(page, stated, formulas)
    reading.stated = {row.spelled for _, row in stated}
    reading.stated |= {spell(clause) for _, row in stated if not row.conditions for clause in clauses(row.tokens)}
    reading.letters = letters_in([token for _, row in stated for token in row.tokens])
    page.sound_scope = not (page.lacks_a_page or page.unread_givens)
    _read_steps(page, reading, chains)


def _read_steps(page: Page, reading: Reading, chains: list[Chain]) -> None:
    read: list[ChainReader] = []
    for chain in chains:
        with page.reporting(chain.tokens[0].offset, *_all_of(chain)):
            reader = ChainReader(reading, chain)
            page.steps += reader.steps()
            read.append(reader)
    # These come last, so that the names in a hint leave no trace in any step. Neighbouring steps share a side.
    in_passing = (aside for reader in read for step in reader.found for aside in asides(reader.placer, step))
    page.steps += {aside.offset: aside for aside in in_passing}.values()


def _all_of(chain: Chain) -> list[Tokens]:
    return [chain.tokens, *(note for row in chain.rows for note in row.notes)]


@contextmanager
def _reading_given(page: Page, line: Excerpt, tokens: Tokens) -> Iterator[None]:
    count = len(page.steps)
    with page.reporting(line.offset):
        yield
    if len(page.steps) > count:
        letters = letters_in(tokens) or set(re.findall(r"\\[a-zA-Z]+(?:\{\\?[a-zA-Z]+\})?|[a-zA-Z]", line.text))
        signs = [index for index, token in outer(tokens) if is_relation(token) or token.text == ":"]
        is_bound = bool(signs) and tokens[signs[0]].text in ("=", "<", ">", r"\le", r"\ge", r"\ne")
        subjects = set() if is_bound else letters_in(tokens[: signs[0]]) if signs else letters
        page.unread_givens.append(UnreadGiven(line.offset, frozenset(letters), frozenset(subjects)))


def _read_givens(page: Page, stated: list[tuple[Excerpt, Row]], formulas: list[Tokens]) -> None:
    scope = page.scope
    for line, row in stated:
        with _reading_given(page, line, row.tokens):
            declarations.declare(parser_for(scope, line.offset), row.tokens)
    survey_densities(scope, formulas)
    undeclared = {given.offset for given in page.unread_givens}
    for line, row in (each for each in stated if each[0].offset not in undeclared or not each[0].offset):
        with _reading_given(page, line, row.tokens):
            grant(parser_for(scope, line.offset), row.tokens, line.text, clauses_of(row.conditions))
    if scope.givens and stated:
        with page.reporting(stated[0][0].offset):
            page.witness, _ = pose_claim(scope, Claim(TRUE, Assumption(tuple(scope.givens))), stated[0][0].offset)


def read_chains(page: Page, lexer: Lexer) -> list[Chain]:
    chains: list[Chain] = []
    end = 0
    for found in page.source.math:
        with page.reporting(found.offset):
            if isinstance(found, Fault):
                raise found
            if found.display:
                _add_display(page, chains, found, lexer, adjoins=not page.source.text[end : found.start].strip())
                end = found.end
            elif any(word in found.tex for word in (*DEFINES, *DEFINERS)):
                chains += _inline_definitions(found, lexer)
    finished = []
    for chain in chains:
        with page.reporting(chain.tokens[0].offset, *_all_of(chain)):
            finish(chain, marks.is_unchecked)
            finished.append(chain)
    return finished


def _add_display(page: Page, chains: list[Chain], math: Math, lexer: Lexer, *, adjoins: bool) -> None:
    try:
        raw = lexer.tokens(math.tex, math.offset)
        tokens = tidy(raw)
        add_display(chains, tokens, adjoins=adjoins)
    except Fault:
        # The mark speaks of one row, so in a display that cannot be cut into rows it must be at the very end.
        mark = LEFT_UNCHECKED.search(math.tex)
        if not mark or re.search(r"=|\\\\", math.tex[mark.end() :]) or re.search(r"&\s*=.*\\\\", math.tex, re.S):
            raise
        page.steps.append(Step(math.offset + mark.start(), unchecked=True))
    else:
        page.ledger.displays.append(ink(tokens))
        page.braced += braced_statements(raw)


def _inline_definitions(math: Math, lexer: Lexer) -> list[Chain]:
    chains: list[Chain] = []
    add_display(chains, tidy(lexer.tokens(math.tex, math.offset)))
    for chain in chains:
        chain.inline = True
    return [chain for chain in chains if len(parts := split(chain.tokens, ":=")) > 1 and all(parts)]
