"""A Markdown file or a notebook as one text, with its front matter and the way back to file lines."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from kenzan.core.diagnostic import Fault, Span
from kenzan.core.settings import Mode, Settings
from kenzan.syntax.cells import Cell, read_cells, with_plain_newlines
from kenzan.syntax.front_matter import FRONT_MATTER, OURS, read_front_matter
from kenzan.syntax.front_matter import Excerpt as Excerpt
from kenzan.syntax.scan import Math, Scanner, scanned

LARGEST_PAGE = 2_000_000  # characters of Markdown
LARGEST_FILE = 50_000_000  # bytes; a notebook carries its outputs
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")  # those of MkDocs
PAGE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".ipynb")
DEFAULTS = Settings()


@dataclass
class Source:
    path: Path
    text: str  # a notebook's text is its Markdown cells, with a blank line between them
    body: int = 0  # where the front matter ends
    givens: list[Excerpt] = field(default_factory=list)
    uses: list[Excerpt] = field(default_factory=list)
    cite: dict[str, str] = field(default_factory=dict)  # theorem -> its source
    conditions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # theorem -> what it asks for, in prose
    mode: Mode = Mode.STRICT  # the page's own, or else the site's
    settings: Settings = DEFAULTS
    notebook: tuple[Cell, ...] = ()
    cells: dict[int, tuple[int, int]] = field(default_factory=dict)  # index into `notebook` -> its range in `text`
    file_lines: list[int] = field(default_factory=list)  # of each line of `text`, unless that is the file as it is
    fault: Fault | None = None  # why the file or its front matter cannot be read

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def locate(self, offset: int) -> tuple[int, int, str]:
        """The file's line, the column and that line's text."""
        index = bisect_right(self.line_starts, offset) - 1
        start = self.line_starts[index]
        end = self.text.find("\n", start)
        line = self.file_lines[min(index, len(self.file_lines) - 1)] if self.file_lines else index + 1
        return line, offset - start + 1, self.text[start : end if end >= 0 else None]

    def cell_at(self, line: int) -> int | None:
        """The number of the notebook's cell that holds a line of the file, counted from 1."""
        numbers = [number for number, cell in enumerate(self.notebook, 1) if cell.lines[0] <= line <= cell.lines[-1]]
        return numbers[0] if len(numbers) == 1 else None

    @cached_property
    def scans(self) -> list[Scanner]:
        """Each cell is scanned alone, so that what one leaves open cannot hide the next."""
        ranges = sorted(self.cells.values()) or [(0, len(self.text))]
        return [scanned(self.text[:end], max(start, self.body)) for start, end in ranges]

    @cached_property
    def math(self) -> tuple[Math | Fault, ...]:
        """The body's formulas in order, with a fault in the place of each that is never closed."""
        return tuple(found for scan in self.scans for found in scan.found)

    @property
    def headings(self) -> list[tuple[int, int]]:
        """The offset and level of each."""
        return [heading for scan in self.scans for heading in scan.outline.headings]

    @property
    def dollar_signs(self) -> list[Span]:
        return [span for scan in self.scans for span in scan.dollar_signs]


def load(path: Path, settings: Settings = DEFAULTS) -> Source:
    """Read a page. A file that cannot be read comes back with its `fault` set."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            return unreadable(path, "", settings, Fault(0, "document.too-many-bytes", limit=f"{LARGEST_FILE:,}"))
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode("utf-8", "replace")
        return unreadable(path, before, settings, Fault(len(before), "document.not-utf-8"))
    except OSError as error:
        return unreadable(path, "", settings, Fault(0, "document.cannot-open", reason=str(error.strerror)))
    return from_text(path, text, settings)


def unreadable(path: Path, text: str, settings: Settings, fault: Fault) -> Source:
    """It is strict whatever the site's mode, since it cannot be published."""
    return Source(path, text, settings=settings, fault=fault)


@lru_cache(maxsize=1024)  # one build loads a page many times over
def from_text(path: Path, text: str, settings: Settings = DEFAULTS) -> Source:
    """A page from memory. `path` names it and anchors its `uses:`, and need not exist."""
    if path.suffix.lower() != ".ipynb":
        return _completed(Source(path, with_plain_newlines(text), settings=settings))
    try:
        return from_cells(path, read_cells(text), settings)
    except Fault as fault:
        return unreadable(path, text[: fault.offset], settings, fault)


def from_cells(path: Path, cells: Sequence[Cell], settings: Settings) -> Source:
    """The cell with the front matter comes first, wherever it is: Colab puts its badge above it."""
    source = Source(path, "", settings=settings, notebook=tuple(cells))
    heads = [index for index, cell in enumerate(cells) if cell.kind != "code" and _is_front_matter(cell.text, index)]
    shown = [index for index, cell in enumerate(cells) if cell.kind == "markdown" or _is_raw_markdown(cell)]
    for index in dict.fromkeys([*heads[:1], *shown]):
        cell = cells[index]
        source.cells[index] = (len(source.text), len(source.text) + len(cell.text))
        source.text += cell.text + "\n\n"
        source.file_lines += [*cell.lines, cell.lines[-1]]
    return _completed(source)


def _is_front_matter(text: str, index: int) -> bool:
    block = FRONT_MATTER.match(text)
    return bool(OURS.search(block[1]) or index == 0) if block else False


def _is_raw_markdown(cell: Cell) -> bool:
    """As nbconvert does, publish the raw cells that are not meant for another format."""
    metadata = cell.stored.get("metadata") or {}
    kind = metadata.get("raw_mimetype") or metadata.get("format") or "text/markdown"
    return cell.kind == "raw" and kind in ("text/markdown", "text/html")


def _completed(source: Source) -> Source:
    if len(source.text) > LARGEST_PAGE:
        too_long = Fault(0, "document.too-many-characters", limit=f"{LARGEST_PAGE:,}")
        return unreadable(source.path, "", source.settings, too_long)
    try:
        front = read_front_matter(source.text)
    except Fault as fault:
        # Whoever tried to declare something is told, whatever the site's mode.
        tried = OURS.search(source.text) or fault.message.code == "document.misspelt-key"
        return replace(source, fault=fault, mode=Mode.STRICT if tried else source.settings.mode)
    mode = front.mode or (Mode.STRICT if "given" in front.keys else source.settings.mode)
    source = replace(source, body=front.end, givens=front.givens, uses=front.uses, mode=mode)
    source.cite, source.conditions = front.cite, front.conditions
    stray = [offset for scan in source.scans for offset in scan.outline.settings]
    if stray and front.mode != Mode.NONE:
        source.fault, source.mode = Fault(stray[0], "document.front-matter-misplaced"), Mode.STRICT
    return source
