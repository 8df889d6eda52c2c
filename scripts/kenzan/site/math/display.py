"""The HTML of a page's formulas. A display is made of spans, so it may stand inside a paragraph."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from html import escape

from kenzan.core.diagnostic import message
from kenzan.core.verdict import Finding, Verdict
from kenzan.site.math import highlights, premises
from kenzan.site.math.evidence import Evidence
from kenzan.site.math.hints import Hint
from kenzan.site.math.numbering import Equation
from kenzan.site.math.page import Page
from kenzan.site.math.references import EQREF, References
from kenzan.site.math.rows import aligned
from kenzan.site.math.typeset import Typeset
from kenzan.syntax.scan import Math


@dataclass
class Formulas:
    page: Page
    references: References
    anchors: dict[Finding, str] = field(default_factory=dict)  # the row of each finding that has one

    def __post_init__(self) -> None:
        report = self.page.report
        self._findings = sorted(report.findings, key=lambda finding: finding.offset)
        self._mentions = list(highlights.mentions(self.page.source.text, report.symbols))
        self._chains = self.references.chains(self.page)
        self._evidence = Evidence(self.page, self.references)
        self._cards: list[str] = []
        self._defined: set[str] = set()

    def inline(self, span: Math) -> Typeset:
        result = self._typeset(span.tex, self._marked(span.tex, span.offset), span.offset, display=False)
        if not self._between(span.start, span.end) or (anchor := self.page.anchor_at(span.start)) in self._defined:
            return result
        self._defined.add(anchor)
        return Typeset(f'<span class="kz-defined" id="{anchor}">{result.html}</span>', result.text)

    def display(self, span: Math) -> str:
        equations = self.page.displays[span.start]
        if not equations:
            return ""
        starts = [span.start, *(equation.row.offset for equation in equations[1:]), span.end]
        findings = [self._between(starts[index], starts[index + 1]) for index in range(len(equations))]
        columns = max(len(equation.row.cells) for equation in equations)
        body = "".join(self._row(*pair, columns) for pair in zip(equations, findings, strict=True))
        digits = max(len(_beside(equation)) for equation in equations)
        style = f"--kz-columns:{columns};--kz-digits:{digits};--kz-marks:{max(map(len, findings))}"
        typed = self.page.source.text[span.offset : span.offset + len(span.tex)].strip()
        return (
            f'<span class="kz-display" style="{style}" data-tex="{escape(typed)}">'
            f'<span class="kz-scroll" tabindex="0"><span class="kz-rows">{body}</span></span></span>'
        )

    def appendix(self) -> str:
        """What goes after the page's text, so that a slow connection shows all the math first."""
        return "".join(self._cards)

    def _between(self, start: int, end: int) -> list[Finding]:
        first, last = (bisect_left(self._findings, at, key=lambda finding: finding.offset) for at in (start, end))
        return self._findings[first:last]

    def _marked(self, tex: str, offset: int) -> str:
        edges = offset, offset + len(tex)
        first, last = (bisect_left(self._mentions, at, key=lambda mark: mark[0].offset) for at in edges)
        return highlights.marked(tex, offset, self._mentions[first:last])

    def _row(self, equation: Equation, findings: list[Finding], columns: int) -> str:
        known = len(self.page.problems)
        cells = self._cells(equation, columns)
        beside = _beside(equation)
        number = beside and f'<a class="kz-number" href="#{equation.anchor}">{escape(beside)}</a>'
        marks = "".join(self._mark(finding, equation) for finding in findings)
        noted = dict.fromkeys([*findings, *self.page.problems[known:]], equation.anchor)
        self.anchors |= noted
        printed = self._chains.as_printed(equation)
        ends = {"from": printed[0], "to": printed[-1]}
        extent = "".join(f' data-{name}="{end.anchor}"' for name, end in ends.items() if end is not equation)
        side = f'<span class="kz-side">{number}<span>{marks}</span></span>'
        row = f'<span class="kz-row" id="{equation.anchor}"{extent}><span class="kz-cells">{cells}</span>{side}</span>'
        is_quoted = equation.number or any(_is_quoted(finding) for finding in findings)
        quoted = self._result(equation) + self._supposing(equation) if is_quoted else ""
        return row + quoted + "".join(map(self._evidence.note, noted))

    def _cells(self, equation: Equation, columns: int) -> str:
        row = equation.row
        marked = row.rewritten(self._marked(row.tex, row.offset)).cells
        pairs = zip(aligned(row.cells), aligned(marked if len(marked) == len(row.cells) else row.cells), strict=True)
        cells = [tex and self._typeset(tex, with_marks, row.start, display=True).html for tex, with_marks in pairs]
        if row.hint:
            cells[-1] += f' <span class="kz-hint">{Hint(self.page, self.references, row.start).html(row.hint)}</span>'
        if len(cells) == 1 and columns > 1:
            return f'<span class="kz-cell kz-whole">{cells[0]}</span>'
        cells += [""] * (columns - len(cells))
        return "".join(f'<span class="kz-cell">{cell}</span>' for cell in cells)

    def _result(self, equation: Equation) -> str:
        """Shown in previews, and under the row when a link leads there."""
        if statement := self._chains.statement(equation):
            result = self.page.sheet.math(statement, display=True)
            if not result.error:
                lead = self.page.sheet.say(message("panel.that-is"))
                return f'<span class="kz-result"><span>{lead} {result.html}</span></span>'
        return ""

    def _supposing(self, equation: Equation) -> str:
        """A result that is quoted elsewhere takes its hypotheses along."""
        steps = self._chains.in_row(equation)
        supposed = premises.hypotheses(self.page, steps[-1], self.references) if steps else []
        stated = [f"{step.left} {step.relation} {step.right}" for step in supposed if step not in steps]
        formulas = tuple(self.page.sheet.math(tex).html for tex in stated)
        words = self.page.sheet.say(message("panel.supposing", formulas=formulas))
        return f'<span class="kz-supposing" hidden>{words}</span>' if formulas else ""

    def _mark(self, finding: Finding, equation: Equation) -> str:
        identifier = f"kz-step-{len(self._cards) + 1}"
        self._cards.append(self._evidence.card(finding, identifier, equation.anchor))
        return self._evidence.button(finding, identifier)

    def _typeset(self, tex: str, marked: str, offset: int, *, display: bool) -> Typeset:
        """Typeset math is hidden from screen readers, so the links of its `\\eqref`s follow the formula."""

        def number(mention: re.Match[str]) -> str:
            found = self.references.find(self.page, mention, offset)
            return rf"\text{{({found[1].number if found else '?'})}}"

        links = " ".join(self.references.link(self.page, mention, offset) for mention in EQREF.finditer(tex))
        result = self.page.typeset(EQREF.sub(number, tex), offset, display=display, marked=EQREF.sub(number, marked))
        return Typeset(result.html + (links and f' <span class="kz-hint">{links}</span>'), result.text)


def _beside(equation: Equation) -> str:
    return "" if equation.number in ("", equation.row.written_number) else f"({equation.number})"


def _is_quoted(finding: Finding) -> bool:
    """A symbol leads to its definition, and the tally to the rows that rest on a citation."""
    return finding.outcome.verdict is Verdict.DEFINITION or bool(finding.outcome.citations)
