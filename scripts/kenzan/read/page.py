"""Read a whole page, and the pages that it uses."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from kenzan.problem import Problem
from kenzan.read import givens
from kenzan.read.chains import Chain, add_display, finish
from kenzan.read.grammar import parser_for
from kenzan.read.names import survey
from kenzan.read.scan import Math, scan
from kenzan.read.source import Excerpt, Source, load
from kenzan.read.steps import ChainReader, Step, pose
from kenzan.read.tidy import TOO_DEEP, nest, tidy
from kenzan.read.tokens import DEFINERS, Lexer, Token, split
from kenzan.scope import Scope
from kenzan.tree import TRUE
from kenzan.verdict import Fault

DEEPEST_USE = 100
CYCLE = "`uses:` が循環しています"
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


def used_path(source: Source, entry: Excerpt) -> Path:
    return (source.path.parent / entry.text.replace("\0", "")).resolve()


def pages_behind(path: Path, loader: Callable[[Path], Source]) -> list[Path]:
    """The page and all that it uses, directly or not, whether or not they exist."""
    paths = [path.resolve()]
    for each in paths:
        source = loader(each)
        paths += [
            used for used in dict.fromkeys(used_path(source, entry) for entry in source.uses) if used not in paths
        ]
    return paths


class Library:
    """Reads each page once."""

    def __init__(self, loader: Callable[[Path], Source] = load) -> None:
        self.loader = loader
        self.pages: dict[Path, Page] = {}
        self.reading: list[Path] = []
        self._lock = Lock()

    def current(self, paths: Collection[Path], loader: Callable[[Path], Source] = load) -> list[Page]:
        """The pages as `loader` finds them now. `mkdocs serve` and a notebook's kernel both outlive edits."""
        with self._lock:
            self.loader = loader
            known = {at: self.pages[at] for path in paths for at in pages_behind(path, loader) if at in self.pages}
            # A page with an unsound scope may have missed another that has since been written.
            stale = {page for at, page in known.items() if not page.sound_scope or loader(at) != page.source}
            self.pages = {at: page for at, page in self.pages.items() if stale.isdisjoint([page, *page.uses])}
            return [self.page(path) for path in paths]

    def page(self, path: Path) -> Page:
        path = path.resolve()
        if path not in self.pages:
            self.reading.append(path)
            try:
                self.pages[path] = self._read(self.loader(path))
            finally:
                self.reading.pop()
        return self.pages[path]

    def _read(self, source: Source) -> Page:
        page = Page(source)
        if source.fault:
            page.steps.append(Step(source.fault.offset, fault=source.fault))
            page.sound_scope = False
            return page
        for entry in source.uses:
            with page.reporting(entry.offset):
                self._use(page, entry)
        read_page(page)
        return page

    def _use(self, page: Page, entry: Excerpt) -> None:
        path = used_path(page.source, entry)
        if path in self.reading or len(self.reading) > DEEPEST_USE:
            cycle = " → ".join(each.name for each in [*self.reading[-DEEPEST_USE:], path])
            raise Fault(entry.offset, f"{CYCLE}（{cycle}）。どちらか一方の参照を外してください。")
        if path.suffix.lower() not in (".md", ".ipynb") or not path.is_file():
            raise Fault(
                entry.offset, f"`uses:` のページ `{entry.text}` がありません。このページからの相対パスで書きます。"
            )
        used = self.page(path)
        if not used.sound_scope:
            cycles = [step.fault.message for step in used.steps if step.fault and CYCLE in step.fault.message]
            if cycles:
                raise Fault(entry.offset, cycles[0])
            raise Fault(entry.offset, f"`{entry.text}` の前提か `uses:` を読めません。先にそのページを直してください。")
        page.uses += [each for each in (*used.uses, used) if each not in page.uses]
        page.scope.adopt(used.scope)


LIBRARY = Library()  # one for the process: the checker and the figures ask for the same pages


def read_page(page: Page) -> None:
    source, scope, lexer = page.source, page.scope, Lexer()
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
    survey(scope, [tokens for _, tokens in lines] + [chain.tokens for chain in chains])
    _read_givens(page, lines)
    page.sound_scope = len(page.steps) == in_the_body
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
    for found in scan(page.source.text, page.source.body):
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
