"""Read a whole page: its givens, then its chains."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from kenzan.core.diagnostic import Fault
from kenzan.core.problem import Problem
from kenzan.core.tree import TRUE
from kenzan.meaning import givens
from kenzan.meaning.grammar import parser_for
from kenzan.meaning.names import survey
from kenzan.meaning.scope import Scope
from kenzan.meaning.steps import ChainReader, Step, pose
from kenzan.syntax.brackets import TOO_DEEP, nest
from kenzan.syntax.chains import Chain, add_display, finish
from kenzan.syntax.scan import Math
from kenzan.syntax.source import Excerpt, Source
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import DEFINERS, Lexer, Token, split

DEFINES = (":=", r"\coloneq", r"\triangleq", "≔", "：＝", "def}")


@dataclass(eq=False)
class Page:
    source: Source
    scope: Scope = field(default_factory=Scope)
    uses: list["Page"] = field(default_factory=list)  # directly or not, the furthest first
    steps: list[Step] = field(default_factory=list)  # a fault with no step of its own is one too
    witness: Problem | None = None  # all the givens at once: something must satisfy them
    sound_scope: bool = True  # False if a given or a used page could not be read

    @contextmanager
    def reporting(self, offset: int) -> Iterator[None]:
        try:
            yield
        except (Fault, RecursionError) as error:
            fault = error if isinstance(error, Fault) else Fault(offset, TOO_DEEP)
            self.steps.append(Step(fault.offset, fault=fault))


def read_page(page: Page) -> None:
    source, lexer = page.source, Lexer()
    for line in source.settings.macros.splitlines():
        with suppress(Fault):  # the site reports a fault in its own settings
            lexer.tokens(line, 0)
    unread = len(page.steps)
    chains = read_chains(page, lexer)
    in_the_body = len(page.steps) - unread
    lines: list[tuple[Excerpt, tuple[Token, ...]]] = []
    for line in source.givens:
        with page.reporting(line.offset):
            tokens = nest(tidy(lexer.tokens(line.text, line.offset)))
            if any(token.text == "$" for token in tokens):
                raise Fault(line.offset, "`given:` の各行は、そのまま数式として読まれます。`$` を外してください。")
            lines += [(line, tokens)] * bool(tokens)
    page.sound_scope = len(page.steps) == in_the_body
    read_tokens(page, lines, chains)


def read_tokens(page: Page, lines: list[tuple[Excerpt, tuple[Token, ...]]], chains: list[Chain]) -> None:
    """Give meaning to the lines of `given:`, and then to the chains."""
    source, scope, faults = page.source, page.scope, len(page.steps)
    scope.source = source
    survey(scope, [tokens for _, tokens in lines] + [chain.tokens for chain in chains])
    _read_givens(page, lines)
    page.sound_scope &= len(page.steps) == faults
    for chain in chains:
        with page.reporting(chain.tokens[0].offset):
            page.steps += ChainReader(source, scope, chain).steps()
    page.steps.sort(key=lambda step: step.offset)


def _read_givens(page: Page, lines: list[tuple[Excerpt, tuple[Token, ...]]]) -> None:
    scope, faults = page.scope, len(page.steps)
    for line, tokens in lines:
        with page.reporting(line.offset):
            givens.declare(parser_for(scope, line.offset), tokens)
    for line, tokens in lines if len(page.steps) == faults else ():
        with page.reporting(line.offset):
            givens.constrain(parser_for(scope, line.offset), tokens, line.text)
    if scope.givens:
        with page.reporting(lines[0][0].offset):
            page.witness, _ = pose(scope, TRUE, scope.givens, lines[0][0].offset)


def read_chains(page: Page, lexer: Lexer) -> list[Chain]:
    chains: list[Chain] = []
    for found in page.source.math:
        with page.reporting(found.offset):
            if isinstance(found, Fault):
                raise found
            if found.display:
                add_display(chains, tidy(lexer.tokens(found.tex, found.offset)))
            elif any(word in found.tex for word in (*DEFINES, *DEFINERS)):
                chains += _inline_definitions(found, lexer)
    finished = []
    for chain in chains:
        with page.reporting(chain.tokens[0].offset):
            finish(chain)
            finished.append(chain)
    return finished


def _inline_definitions(math: Math, lexer: Lexer) -> list[Chain]:
    chains: list[Chain] = []
    add_display(chains, tidy(lexer.tokens(math.tex, math.offset)))
    for chain in chains:
        chain.inline = True
    return [chain for chain in chains if len(parts := split(chain.tokens, ":=")) > 1 and all(parts)]
