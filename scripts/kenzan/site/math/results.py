"""What a row says when it is quoted away from its chain: in a preview, a panel or a search result."""

import re
from collections.abc import Sequence

from kenzan.core.verdict import Finding, Verdict
from kenzan.site.math import rows
from kenzan.site.math.numbering import Equation
from kenzan.site.math.page import Page

EQUALITIES = {"=", ":=", "=:"}
# Signs that follow on from one another, the one that the whole chain then has first.
ORDERS = (("<", r"\le"), (">", r"\ge"), (r"\propto",), (r"\approx",))
TRANSITIVE = (*ORDERS, (r"\implies", r"\iff"), (r"\impliedby", r"\iff"))
LABELLED_SIGN = re.compile(r"\\(?:overset|underset|stackrel|x[a-z]+)(?![A-Za-z])")
BROKEN = (Verdict.EXHIBIT, Verdict.REFUTED, Verdict.UNCHECKED)
GOES_ON = re.compile(rf"{rows.GAP}*(?:[-+/]|\\(?:times|cdot|pm|mp)(?![A-Za-z]))|\s*\\q?quad")
STARTS_WITH_SIGN = re.compile(
    rf"(?:{rows.GAP}|\{{\}})*(?:[=<>≤≥]|:=|\\(?:[lg]eq?[a-z]*|[lg]t|neq?|approx|simeq|sim|propto|equiv|to|iff|implies"
    r"|(?:[lL]ong|x)?(?:[lL]eft)?[rR]ightarrow|overset|stackrel|underset)(?![A-Za-z]))"
)


class Chains:
    """A page's steps, linked where the right side of one is the left side of the next."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._steps = [finding for finding in page.report.findings if finding.sides]
        self._by_right_side = {step.sides[1]: step for step in self._steps if step.sides}
        self._by_left_side = {step.sides[0]: step for step in self._steps if step.sides}
        self._by_offset = {step.offset: step for step in self._steps}

    def step_at(self, offset: int) -> Finding | None:
        return self._by_offset.get(offset)

    def _before(self, step: Finding) -> Finding | None:
        return self._by_right_side.get(step.sides[0]) if step.sides else None

    def last(self, step: Finding) -> Finding:
        """The end of its chain, as far as that holds."""
        while step.sides and (after := self._by_left_side.get(step.sides[1])) and after.outcome.verdict not in BROKEN:
            step = after
        return step

    def up_to(self, step: Finding) -> list[Finding]:
        """The links of its chain, from the first to itself."""
        links = [step]
        while before := self._before(links[-1]):
            links.append(before)
        return links[::-1]

    def established(self, step: Finding) -> str | None:
        """The relation between its chain's first side and its own right side, with the conditions on the way.

        None where the chain shows no one relation, such as `a \\le b \\ge c`, or has a link that does not hold.
        """
        links = self.up_to(step)
        sign = self._sign(links)
        if sign is None or any(link.outcome.verdict in BROKEN for link in links[:-1]) or self._is_implied(links[0]):
            return None
        conditions = r",\ ".join(dict.fromkeys(condition for link in links for condition in link.where))
        return f"{links[0].left} {sign} {step.right}" + (conditions and rf" \quad ({conditions})")

    def _is_implied(self, step: Finding) -> bool:
        """Its left side is only the end of a statement that an arrow has led to."""
        assert step.sides
        left = step.sides[0]
        return any(right.offset < left.offset < right.end for right in self._by_right_side)

    def _sign(self, links: Sequence[Finding]) -> str | None:
        if any(self._is_labelled(link) for link in links):
            return None
        signs = {link.relation for link in links} - EQUALITIES
        if not signs:
            return "=" if len(links) > 1 else links[0].relation
        family = next((family for family in TRANSITIVE if signs <= set(family)), ())
        return next((sign for sign in family if sign in signs), None)

    def _is_labelled(self, step: Finding) -> bool:
        """`relation` leaves out what is written over the sign."""
        assert step.sides
        between = self._page.source.text[step.sides[0].end : step.sides[1].offset]
        return step.outcome.verdict is not Verdict.DEFINITION and bool(LABELLED_SIGN.search(between))

    def in_row(self, equation: Equation) -> list[Finding]:
        """The steps whose sign or right side is on the row."""
        row = equation.row
        return [step for step in self._steps if step.sides and step.offset < row.end and row.start < step.sides[1].end]

    def statement(self, equation: Equation) -> str | None:
        """One formula for a row that is a part of a longer one; None if it stands alone, or there is none."""
        steps, row = self.in_row(equation), equation.row
        if not steps or len({self.up_to(step)[0].offset for step in steps}) > 1:
            return None
        first, last = steps[0].sides, steps[-1].sides
        assert first and last
        if row.offset <= first[0].offset and last[1].end <= row.end:
            return None
        return self.established(steps[-1])

    def as_printed(self, equation: Equation) -> list[Equation]:
        """The rows that must be read with this one, from the one that has the left side."""
        equations = self._page.equations
        start = end = equations.index(equation)
        while start and self._continues(equations[start]):
            start -= 1
        while end + 1 < len(equations) and self._goes_on(equations[end + 1]):
            end += 1
        return equations[start : end + 1]

    def _continues(self, equation: Equation) -> bool:
        row = equation.row
        if steps := self.in_row(equation):
            return any(step.sides and step.sides[0].offset < row.offset for step in steps)
        return not row.cells[0] or bool(STARTS_WITH_SIGN.match(row.cells[0]) or GOES_ON.match(row.cells[0]))

    def _goes_on(self, equation: Equation) -> bool:
        """The row adds to the last side of the row above."""
        if steps := self.in_row(equation):
            return steps[0].offset < equation.row.offset
        text = " ".join(equation.row.cells).lstrip()
        return not equation.row.cells[0] and bool(GOES_ON.match(text))
