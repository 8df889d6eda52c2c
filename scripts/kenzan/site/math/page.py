"""A page as the site sees it: its formulas, its numbered equations, and what is wrong with it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from pathlib import Path

from kenzan.core.diagnostic import Text
from kenzan.core.verdict import Finding, Outcome, Report, Verdict
from kenzan.site.math import rows
from kenzan.site.math.numbering import Equation, counted_by_latex, fingerprint, number
from kenzan.site.math.typeset import Sheet, Typeset
from kenzan.syntax.scan import Math
from kenzan.syntax.source import Excerpt, Source

HEADING = re.compile(r"[ \t>]*#*[ \t]*(.*?)[ #]*(?:\{[:# ][^$}]*\})?$", re.M)


@dataclass
class Page:
    name: str  # the path under the docs folder
    url: str
    source: Source
    sheet: Sheet
    report: Report = field(init=False)
    spans: list[Math] = field(default_factory=list)  # without comments and macro definitions
    displays: dict[int, list[Equation]] = field(default_factory=dict)  # by the start of their span
    numbered: dict[str, Equation] = field(default_factory=dict)  # by tag
    labelled: dict[str, Equation] = field(default_factory=dict)
    problems: list[Finding] = field(default_factory=list)  # found by the site, not by the checker

    def __post_init__(self) -> None:
        self.report = Report(self.source.path, ())
        self._lift_macros()
        self._number()
        self.headings = [Excerpt(offset, self._heading(offset)) for offset, _ in self.source.headings]
        title = next((self._heading(offset) for offset, level in self.source.headings if level == 1), None)
        self.title = self.sheet.plain(title) if title else Path(self.name).stem

    def _heading(self, offset: int) -> str:
        line = HEADING.match(self.source.text, offset)
        return line[1] if line else ""

    def _lift_macros(self) -> None:
        macros = "".join(line for given in self.source.givens for line in rows.without_definitions(given.text)[1])
        self._macros = [macros]  # those of the givens, then those in force in each span
        for span in self.source.math:
            if isinstance(span, Math):
                tex, definitions = rows.without_definitions(span.tex)
                macros += "".join(definitions)
                self._macros.append(macros)
                self.spans.append(span if tex == span.tex else replace(span, tex=tex))
        self._starts = [span.start for span in self.spans]
        self.sheet.preamble = macros

    def _number(self) -> None:
        displays = [span for span in self.spans if span.display]
        settings = self.source.settings
        counted = list(counted_by_latex(displays, settings.macros + self._macros[-1])) if settings.ams else []
        self.displays = number(displays, self._tag_text, counted)
        self.equations = [equation for display in self.displays.values() for equation in display]
        for equation in self.equations:
            # A result stated ahead of its proof repeats its tag; references go to the first.
            if equation.number:
                self.numbered.setdefault(equation.number, equation)
            if equation.row.label:
                self.labelled.setdefault(equation.row.label, equation)

    def _tag_text(self, tag: str) -> str:
        return self.sheet.math(tag.replace("$", "")).text if "\\" in tag else tag.replace("$", "")

    def macros_at(self, offset: int) -> str:
        """Those defined up to there, or in the givens: as for the checker, none reaches back."""
        return self._macros[bisect_right(self._starts, offset)]

    def reach(self, span: Math | None) -> None:
        """Put in force the macros of `span`, or of the givens."""
        self.sheet.preamble = self.macros_at(span.start if span else -1)

    def span_at(self, offset: int) -> Math | None:
        index = bisect_right(self._starts, offset)
        return self.spans[index - 1] if index and offset < self.spans[index - 1].end else None

    def equation_at(self, offset: int) -> Equation | None:
        span = self.span_at(offset)
        display = self.displays.get(span.start) if span else None
        if not display:
            return None
        return next((equation for equation in reversed(display) if equation.row.offset <= offset), display[0])

    def given_at(self, offset: int) -> Excerpt | None:
        return next((line for line in self.source.givens if 0 <= offset - line.offset <= len(line.text)), None)

    def anchor_at(self, offset: int) -> str:
        """The id of the row, the given or the definition in a sentence that stands there."""
        if equation := self.equation_at(offset):
            return equation.anchor
        if span := self.span_at(offset):
            return "def-" + fingerprint(span.tex)
        given = self.given_at(offset)
        return "given-" + fingerprint(given.text) if given else ""

    def complain(self, offset: int, text: Text) -> None:
        self.problems.append(problem(self.source, offset, text))

    def typeset(self, tex: str, offset: int, *, display: bool = False, marked: str = "") -> Typeset:
        """Typeset the author's own TeX, which starts near `offset`. An error is the page's problem."""
        result = self.sheet.math(tex, display=display, marked=marked)
        if result.error:
            if command := dict(result.error.arguments).get("command"):
                offset = max(offset, self.source.text.find(str(command), offset))
            self.complain(offset, result.error)
        return result


def problem(source: Source, offset: int, text: Text) -> Finding:
    return Finding(offset, *source.locate(offset), "", Outcome(Verdict.UNREADABLE, text))
