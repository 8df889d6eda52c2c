"""One page on its way through a build: math is lifted out into slots before Markdown, and they are filled after."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from kenzan.checking.report import Located
from kenzan.core.diagnostic import Fault
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding
from kenzan.site import stray
from kenzan.site.math import head
from kenzan.site.math.display import Formulas
from kenzan.site.math.mathjax import SetupError
from kenzan.site.math.page import Page
from kenzan.site.math.references import EQREF, NUMBER, NUMBERS, References
from kenzan.site.math.rows import GAP
from kenzan.site.math.slots import Slots
from kenzan.site.renderings import Rendering
from kenzan.site.run.notebooks import Notebook
from kenzan.syntax.scan import Math

DOLLAR = "&#36;"  # which no extension takes for the start of a formula


class Draft:
    def __init__(self, page: Page, slots: Slots, notebook: Notebook | None = None) -> None:
        self.page, self._slots, self.notebook = page, slots, notebook
        self.html = ""
        self.rendering = Rendering([], "", "")
        self.is_recalled = False  # whether the rendering is that of an earlier build
        self.anchors: Mapping[Finding, str] = {}  # the row of each finding that has one
        self.errors: list[Finding] = []  # of its code, or of ours; these fail in every mode
        self._reserved: dict[int, int] = {}  # the slot of each formula, by where it starts
        signs = [(sign.offset, sign.end, None) for sign in page.source.dollar_signs]
        self._lifts = sorted([*signs, *((span.start, span.end, span) for span in page.spans)], key=lambda lift: lift[0])

    def lifted(self, start: int, end: int) -> str:
        """A range of the page's body, with a slot in the place of each formula."""
        text, at, parts = self.page.source.text, max(start, self.page.source.body), []
        first, last = (bisect_left(self._lifts, edge, key=lambda lift: lift[0]) for edge in (at, end))
        for lift_start, lift_end, span in self._lifts[first:last]:
            parts += [text[at:lift_start], self._slot(span) if span else DOLLAR]
            at = lift_end
        return "".join(parts) + text[at:end]

    def _slot(self, span: Math) -> str:
        bare = re.sub(GAP, "", span.tex)
        after_shiki = self.page.source.text[max(0, span.start - 3) : span.start].rstrip().endswith("式")
        if span.display:
            text = ""
        elif not bare or EQREF.fullmatch(bare) or (after_shiki and re.fullmatch(NUMBERS, bare)):
            return bare  # `式 $(1), (2)$` is a reference, to be linked with those in the prose
        else:
            self.page.reach(span)
            text = bare if self._as_number(span) else self.page.sheet.math(EQREF.sub("", span.tex)).text
        self._reserved[span.start], markup = self._slots.reserve(text, span.tex)
        return markup

    def _as_number(self, span: Math) -> re.Match[str] | None:
        number = NUMBER.fullmatch(re.sub(GAP, "", span.tex))
        return number if number and number[1] in self.page.numbered else None

    def adopt_strays(self, html: str) -> str:
        """Lift the math that is still in the HTML, and add it to the end of the source, so that it is checked too."""
        source = self.page.source
        text = source.text + "\n\n"

        def lift(tex: str, display: bool, typed: str) -> str:
            nonlocal text
            self._reserved[len(text)], markup = self._slots.reserve("" if display else self.page.sheet.math(tex).text)
            self._slots.put(self._reserved[len(text)], typed)
            text += f"$${tex}$$\n\n" if display else f"${tex.strip()}$\n\n"
            return markup

        html = stray.replace(html, lift)
        if len(text) > len(source.text) + 2:
            lines = source.file_lines or list(range(1, len(source.line_starts) + 1))
            cells = (source.cells or {-2: (0, len(source.text))}) | {-1: (len(source.text), len(text))}
            longer = replace(source, text=text, cells=cells, file_lines=lines)
            self.page = Page(self.page.name, self.page.url, longer, self.page.sheet)
        return html

    def render(self, references: References, tally_url: str | None, symbols: Page | None) -> None:
        page = self.page
        if page.source.mode != Mode.STRICT:  # the checker will not object to these
            for fault in (page.source.fault, *page.source.math):
                if isinstance(fault, Fault):
                    page.complain(fault.offset, fault.message)
        formulas = Formulas(page, references)
        typeset = [self._html(span, formulas) if span.start in self._reserved else "" for span in page.spans]
        self.rendering = Rendering(typeset, head.head(page, references, tally_url, symbols), formulas.appendix())
        self.anchors = formulas.anchors

    def _html(self, span: Math, formulas: Formulas) -> str:
        self.page.reach(span)
        if span.display:
            return formulas.display(span)
        if number := self._as_number(span):
            return formulas.references.link(self.page, number, span.offset)
        return formulas.inline(span).html

    def fill(self) -> None:
        for span, html in zip(self.page.spans, self.rendering.formulas, strict=True):
            if span.start in self._reserved:
                self._slots.put(self._reserved[span.start], html)

    def findings(self) -> list[Located]:
        """In the order of the file. Outside strict pages, what only the typesetter objects to is a warning."""
        source, failures = self.page.source, self.page.report.failures
        taken = set(map(_place, failures))  # where the checker and MathJax both stumble, the checker speaks
        own = [finding for finding in dict.fromkeys(self.page.problems) if _place(finding) not in taken]
        warned = set() if source.mode == Mode.STRICT else set(own)
        return [
            Located(source.path, finding, source.cell_at(finding.line), fails=finding not in warned)
            for finding in sorted([*failures, *own, *self.errors], key=_place)
        ]

    @contextmanager
    def alone_at_fault(self) -> Iterator[None]:
        """A bug of ours fails the page that meets it, and the others are still reported on."""
        try:
            yield
        except (SetupError, OSError):
            raise
        except Exception as error:
            from kenzan.checking.findings import aborted  # which would load all of the reader for every build

            self.errors += aborted(self.page.source, error).findings


def _place(finding: Finding) -> tuple[int, int]:
    return finding.line, finding.column
