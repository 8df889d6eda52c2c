"""The HTML of a page's formulas. A display is made of spans, so it may stand inside a paragraph."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from html import escape

from kenzan.core.verdict import Finding
from kenzan.site.math import evidence, rows
from kenzan.site.math.page import Equation, Page
from kenzan.site.math.references import EQREF, NUMBER, References
from kenzan.site.math.typeset import Typeset, substitute
from kenzan.syntax.scan import Math

# `(1)` is an equation's number between these, and an argument or a factor anywhere else.
BEFORE_NUMBER = re.compile(rf"(?:^|\\because|(?<!\\)[,;]|[^\x00-\x7f]){rows.GAP}*$")
AFTER_NUMBER = re.compile(rf"{rows.GAP}*(?:$|[,;.)]|[^\x00-\x7f])")
ESCAPED = re.compile(r"\\([ %&#_{}])")
SPACING = re.compile(rf"{rows.GAP}*")


@dataclass
class Formulas:
    page: Page
    references: References
    cards: list[str] = field(default_factory=list)
    anchors: dict[Finding, str] = field(default_factory=dict)  # the row of each finding that has one

    def __post_init__(self) -> None:
        self._findings = sorted(self.page.report.findings, key=lambda finding: finding.offset)
        self._offsets = [finding.offset for finding in self._findings]

    def inline(self, span: Math) -> Typeset:
        tex, links = self._without_eqrefs(span.tex, span.offset)
        result = self.page.typeset(tex, span.offset)
        return Typeset(result.html + links, result.text)

    def display(self, span: Math) -> str:
        equations = self.page.displays[span.start]
        if not equations:
            return ""
        starts = [span.start, *(equation.row.offset for equation in equations[1:]), span.end]
        cuts = [bisect_left(self._offsets, start) for start in starts]
        findings = [self._findings[cuts[index] : cuts[index + 1]] for index in range(len(equations))]
        columns = max(len(equation.row.cells) for equation in equations)
        body = "".join(self._row(*pair, columns) for pair in zip(equations, findings, strict=True))
        digits = max(len(equation.number) + 2 if equation.number else 0 for equation in equations)
        style = f"--kz-columns:{columns};--kz-digits:{digits};--kz-marks:{max(map(len, findings))}"
        typed = self.page.source.text[span.offset : span.offset + len(span.tex)].strip()
        return (
            f'<span class="kz-display" style="{style}" data-tex="{escape(typed)}">'
            f'<span class="kz-scroll" tabindex="0"><span class="kz-rows">{body}</span></span></span>'
        )

    def _row(self, equation: Equation, findings: list[Finding], columns: int) -> str:
        row, known = equation.row, len(self.page.problems)
        offset = row.offset + len(row.tex) - len(row.tex.lstrip())
        cells = [self._cell(tex, offset) for tex in aligned(row.cells)]
        if row.hint:
            cells[-1] += f' <span class="kz-hint">{self._hint(row.hint, offset)}</span>'
        cells += [""] * (columns - len(cells))
        if len(row.cells) == 1 and columns > 1:
            body = f'<span class="kz-cell kz-whole">{cells[0]}</span>'
        else:
            body = "".join(f'<span class="kz-cell">{cell}</span>' for cell in cells)
        number = equation.number and f'<a class="kz-number" href="#{equation.anchor}">({escape(equation.number)})</a>'
        marks = "".join(self._mark(finding, equation.anchor) for finding in findings)
        noted = [*findings, *self.page.problems[known:]]
        self.anchors |= dict.fromkeys(noted, equation.anchor)
        notes = "".join(evidence.note(finding.outcome, self.page.sheet) for finding in dict.fromkeys(noted))
        side = f'<span class="kz-side">{number}<span>{marks}</span></span>'
        return f'<span class="kz-row" id="{equation.anchor}"><span class="kz-cells">{body}</span>{side}</span>{notes}'

    def _mark(self, finding: Finding, anchor: str) -> str:
        identifier = f"kz-step-{len(self.cards) + 1}"
        self.cards.append(evidence.card(finding, identifier, anchor, self.page.sheet))
        return evidence.mark(finding, identifier)

    def _cell(self, tex: str, offset: int) -> str:
        tex, links = self._without_eqrefs(tex, offset)
        return tex and self.page.typeset(tex, offset, display=True).html + links

    def _without_eqrefs(self, tex: str, offset: int) -> tuple[str, str]:
        """Typeset math is hidden from screen readers and cannot hold links, so the links follow the formula."""

        def number(mention: re.Match[str]) -> str:
            found = self.references.find(self.page, mention, offset)
            return rf"\text{{({found[1].number if found else '?'})}}"

        links = " ".join(self.references.link(self.page, mention, offset) for mention in EQREF.finditer(tex))
        return EQREF.sub(number, tex), links and f' <span class="kz-hint">{links}</span>'

    def _hint(self, tex: str, offset: int) -> str:
        """Set `\\text{…}` as prose, so that it wraps and its equation numbers can be links."""
        parts, at = [], 0
        for token in rows.outermost(tex):
            if token[0] == r"\text" and tex.startswith("{", token.end()) and (end := rows.closing(tex, token.end())):
                parts.append(self._hint_math(tex[at : token.start()], offset))
                parts.append(self._hint_text(tex[token.end() + 1 : end.start()], offset))
                at = end.end()
        return " ".join(filter(None, [*parts, self._hint_math(tex[at:], offset)]))

    def _hint_text(self, text: str, offset: int) -> str:
        if bare := NUMBER.fullmatch(text.strip()):
            return self.references.link(self.page, bare, offset)
        return substitute(
            text,
            lambda span: self._math(span.tex, offset),
            lambda words: self.references.in_html(self.page, escape(ESCAPED.sub(r"\1", words), quote=False), offset),
        )

    def _hint_math(self, tex: str, offset: int) -> str:
        parts, at = [], 0
        for mention in sorted([*NUMBER.finditer(tex), *EQREF.finditer(tex)], key=re.Match.start):
            before = tex[at : mention.start()]
            is_outermost = before.count("{") == before.count("}")
            stands_alone = BEFORE_NUMBER.search(before) and AFTER_NUMBER.match(tex, mention.end())
            if mention.start() >= at and is_outermost and (mention.re is EQREF or stands_alone):
                parts += [self._math(before, offset), self.references.link(self.page, mention, offset)]
                at = mention.end()
        return " ".join(filter(None, [*parts, self._math(tex[at:], offset)])).replace("</a> ,", "</a>,")

    def _math(self, tex: str, offset: int) -> str:
        bare = SPACING.sub("", tex)
        return bare if bare in ("", ",", "、") else self.page.typeset(tex, offset).html


def aligned(cells: tuple[str, ...]) -> list[str]:
    """As in `align`, an empty group gives a relation at the edge of a cell its spacing."""
    last = len(cells) - 1
    return [tex and ("{}" + tex if index % 2 else tex + "{}" * (index < last)) for index, tex in enumerate(cells)]
