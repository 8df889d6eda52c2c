"""A page as the site sees it: its formulas, its numbered equations, and what is wrong with it."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from kenzan.checking.store import digest
from kenzan.core.verdict import Finding, Outcome, Report, Verdict
from kenzan.site.math import rows
from kenzan.site.math.rows import Row
from kenzan.site.math.typeset import Sheet, Typeset
from kenzan.syntax.scan import Math, scan
from kenzan.syntax.source import Source

HEADING = re.compile(r"^# +(.+?)[ #]*(?:\{[:# ][^$}]*\})?$", re.M)
UNDEFINED = re.compile(r"Undefined control sequence (\\\S+)")


@dataclass(frozen=True)
class Equation:
    row: Row
    number: str  # as shown between the parentheses; empty for most rows
    anchor: str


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
        macros = "".join(line for given in self.source.givens for line in rows.without_definitions(given.text)[1])
        self._macros: dict[int | None, str] = {None: macros}
        for span in scan(self.source.text, self.source.body):
            if isinstance(span, Math):
                tex, definitions = rows.without_definitions(span.tex)
                self._macros[span.start] = macros = macros + "".join(definitions)
                self.spans.append(span if tex == span.tex else replace(span, tex=tex))
        self.sheet.preamble = macros
        self._number({span.start: rows.split(span.tex, span.offset) for span in self.spans if span.display})
        heading = HEADING.search(self.source.text, self.source.body)
        self.title = self.sheet.plain(heading[1]) if heading else Path(self.name).stem

    def reach(self, span: Math | None) -> None:
        """Put in force the macros defined up to `span`, or in the givens: as for the checker, none reaches back."""
        self.sheet.preamble = self._macros[span.start if span else None]

    @property
    def failures(self) -> list[Finding]:
        """In the order of the file. Where the checker and MathJax stumble at one place, the checker speaks."""
        taken = {(finding.line, finding.column) for finding in self.report.failures}
        own = [finding for finding in dict.fromkeys(self.problems) if (finding.line, finding.column) not in taken]
        return sorted([*self.report.failures, *own], key=lambda finding: (finding.line, finding.column))

    def complain(self, offset: int, message: str) -> None:
        self.problems.append(problem(self.source, offset, message))

    def typeset(self, tex: str, offset: int, *, display: bool = False) -> Typeset:
        """Typeset the author's own TeX, which starts near `offset`. An error is the page's problem."""
        result = self.sheet.math(tex, display=display)
        if not result.error:
            return result
        message = f"TeX として組版できません（`{result.error}`）。括弧の対応と命令の使い方を確かめてください。"
        if undefined := UNDEFINED.match(result.error):
            message = f"`{undefined[1]}` という命令はありません。綴りを確かめるか、`\\newcommand` で定義してください。"
            offset = max(offset, self.source.text.find(undefined[1], offset))
        self.complain(offset, message)
        return result

    def _number(self, displays: dict[int, tuple[Row, ...]]) -> None:
        tags = {row.tag for display in displays.values() for row in display}
        free = (str(number) for number in count(1) if str(number) not in tags)
        anchors: Counter[str] = Counter()
        for start, display in displays.items():
            self.displays[start] = []
            for row in display:
                # An anchor comes from the row's own name or text, so edits elsewhere do not move it.
                name = re.sub(r"[^\w.]+", "-", row.tag or row.label).strip("-")
                anchor = "eq-" + (name or digest(*"".join(row.cells).split())[:6])
                anchors[anchor] += 1
                anchor += f"_{anchors[anchor]}" if anchors[anchor] > 1 else ""
                equation = Equation(row, self._tag_text(row.tag) or (next(free) if row.label else ""), anchor)
                self.displays[start].append(equation)
                # A result stated ahead of its proof repeats its tag; references go to the first.
                if equation.number:
                    self.numbered.setdefault(equation.number, equation)
                if row.label:
                    self.labelled.setdefault(row.label, equation)

    def _tag_text(self, tag: str) -> str:
        return self.sheet.math(tag.replace("$", "")).text if "\\" in tag else tag.replace("$", "")


def problem(source: Source, offset: int, message: str) -> Finding:
    return Finding(offset, *source.locate(offset), "", Outcome(Verdict.UNREADABLE, message))
