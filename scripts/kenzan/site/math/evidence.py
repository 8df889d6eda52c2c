"""A step's mark, the panel behind it, and the notes that show a false or failing step without being opened."""

import re
from dataclasses import dataclass

from kenzan.core.diagnostic import Message, Span, message
from kenzan.core.verdict import Citation, Counterexample, Finding, Verdict
from kenzan.site.math import highlights, places, rows
from kenzan.site.math.marks import UNDECIDED, mark_of
from kenzan.site.math.page import Page
from kenzan.site.math.reasons import Why, listed
from kenzan.site.math.references import EQREF, NUMBER, References, Target
from kenzan.site.math.typeset import Sheet

END_OF_NOSCRIPT = re.compile("<(?=/noscript)", re.I)  # TeX can put this into an attribute
COMPARED = set(Verdict) - {Verdict.DEFINITION, Verdict.HYPOTHESIS}
HOLDS = (Verdict.PROVED, Verdict.NUMERIC, Verdict.ASSUMED, Verdict.DEFINITION)
INK = re.compile(r"\\(?:left|right|frac|[bB]igg?[lr]?)(?![A-Za-z])|\\[,;:! ]|(\w)")


@dataclass(frozen=True)
class Evidence:
    page: Page
    references: References

    def button(self, finding: Finding, identifier: str) -> str:
        """A popover's button: it opens by click, tap or key without any script."""
        mark, say = mark_of(finding, self.page), self.page.sheet.say
        label, title = say(message("panel.open", verdict=mark.label)), say(mark.label)
        names = f'aria-label="{label}" title="{title}"'
        return f'<button class="kz-mark kz-{mark.name}" popovertarget="{identifier}" {names}></button>'

    def card(self, finding: Finding, identifier: str, anchor: str) -> str:
        say = self.page.sheet.say
        return (
            f'<div class="kz-card" id="{identifier}" popover role="dialog" aria-label="{say(message("panel.name"))}">'
            f"<header>{mark_of(finding, self.page).badge(self.page.sheet)}"
            f'<a href="#{anchor}">{say(message("panel.link"))}</a>'
            f'<button popovertarget="{identifier}" popovertargetaction="hide">{say(message("panel.close"))}</button>'
            f"</header>{_on_demand(self._body(finding))}</div>"
        )

    def _body(self, finding: Finding) -> str:
        """A proof opens with its reason. Any other verdict first says what it is."""
        outcome, sheet = finding.outcome, self.page.sheet
        reasons = Why(finding, self.page, self.references).sections()
        sections = [
            *reasons,
            (message("panel.change"), self._change(finding)),
            (message("panel.readings"), listed("ul", (self._reading(*pair) for pair in outcome.readings))),
            (message("panel.citations"), listed("ul", (cited(each, sheet) for each in outcome.citations))),
        ]
        entries = "".join(f"<dt>{sheet.say(name)}</dt><dd>{body}</dd>" for name, body in sections if body)
        entries = entries and f"<dl>{entries}</dl>"
        verdict = sheet.prose(outcome.message)
        if outcome.verdict is Verdict.PROVED and any(body for _, body in reasons):
            tried = message("panel.proved-and-tried", samples=outcome.samples) if outcome.samples else None
            return f'{entries}<p class="kz-footnote">{sheet.say(tried or message("panel.proved"))}</p>'
        return f"<p>{verdict}{self._correction(finding)}</p>{entries}"

    def _reading(self, typed: str, bracketed: str) -> str:
        return self.page.sheet.prose(message("panel.reading", typed=typed, bracketed=bracketed))

    def _change(self, finding: Finding) -> str:
        if not (finding.sides and finding.changed and finding.outcome.verdict in COMPARED):
            return ""
        if not any(self._keeps_something(finding, side) for side in finding.sides):
            return ""
        before = self.page.sheet.math(finding.left, display=True, marked=self._changed(finding, finding.sides[0]))
        after = self.page.sheet.math(finding.right, display=True, marked=self._changed(finding, finding.sides[1]))
        relation = self.page.sheet.math(finding.relation)
        if before.error or after.error or relation.error:  # such as \xrightarrow, which is nothing without its label
            return ""
        return (
            '<div class="kz-change"><span></span>'
            f"<span>{before.html}</span><span>{relation.html}</span><span>{after.html}</span></div>"
        )

    def _keeps_something(self, finding: Finding, side: Span) -> bool:
        """Where all has changed, a copy of the row in another colour tells nothing."""
        letters = (found.start() for found in INK.finditer(self.page.source.text, side.offset, side.end) if found[1])
        return any(all(not span.offset <= at < span.end for span in finding.changed) for at in letters)

    def _changed(self, finding: Finding, side: Span) -> str:
        """The side with its changes marked, and without what stands between its rows."""
        changes = [(span, highlights.CHANGED) for span in finding.changed]
        tex = rows.without_definitions(self.page.source.text[side.offset : side.end])[0]
        lines = rows.split(highlights.marked(tex, side.offset, changes), 0)
        return " ".join(rows.without_indent(" ".join(line.cells)) for line in lines)

    def note(self, finding: Finding) -> str:
        """What must be seen under the row; nothing for a step that holds."""
        outcome, mark = finding.outcome, mark_of(finding, self.page)
        if outcome.verdict is Verdict.EXHIBIT and outcome.counterexample:
            text = self.page.sheet.prose(_counterexample(outcome.counterexample)) + self._correction(finding)
        elif mark is not UNDECIDED and (outcome.verdict is Verdict.EXHIBIT or not outcome.verdict.passes):
            text = self.page.sheet.prose(outcome.message) + self._correction(finding)
        else:
            return ""
        return f'<span class="kz-note kz-{mark.name}"><span>{mark.badge(self.page.sheet)} {text}</span></span>'

    def _correction(self, finding: Finding) -> str:
        found = finding.outcome.verdict is Verdict.EXHIBIT and _put_right(finding, self.page, self.references)
        if not found:
            return ""
        owner, equation = found
        words = self.page.sheet.say(message("panel.correction"))
        return f' <a class="kz-ref kz-correction" href="{places.href(owner, equation.anchor, self.page)}">{words}</a>'


def _put_right(mistake: Finding, page: Page, references: References) -> Target | None:
    """The row that its hint names, or else the nearest true one with the same left side: after it, then before."""
    equation = page.equation_at(mistake.offset)
    hint = equation.row.hint if equation else ""
    mention = EQREF.search(hint) or NUMBER.search(hint)
    if mention and len(named := references.candidates(page, mention)) == 1:
        return named[0]
    later = [step for step in page.report.findings if step.offset > mistake.offset]
    earlier = [step for step in page.report.findings if step.offset < mistake.offset]
    left = "".join(mistake.left.split())
    for step in [*later, *reversed(earlier)]:
        if step.outcome.verdict in HOLDS and "".join(step.left.split()) == left:
            found = page.equation_at(references.chains(page).last(step).offset)
            return (page, found) if found else None
    return None


def theorem(citation: Citation, sheet: Sheet) -> str:
    """Its name, and what it needs to hold."""
    conditions = listed("ul", map(sheet.prose, citation.conditions), "kz-conditions")
    name = message("overview.theorem-with-conditions", name=citation.name) if conditions else citation.name
    return f'<span class="kz-theorem">{sheet.prose(name)}</span>{conditions}'


def cited(citation: Citation, sheet: Sheet) -> str:
    source = sheet.prose(message("overview.source", source=citation.source))
    return f'{theorem(citation, sheet)}<div class="kz-source">{source}</div>'


def _counterexample(found: Counterexample) -> Message:
    if not found.values:
        return message("panel.false", left=found.left, right=found.right)
    values = tuple(message("panel.formula", tex=value) for value in found.values)
    return message("panel.false-at", values=values, left=found.left, right=found.right)


def _on_demand(html: str) -> str:
    """Evidence is two thirds of a page. Where scripts run it stays text, until a script is asked to show it."""
    return f"<noscript>{END_OF_NOSCRIPT.sub('&lt;', html)}</noscript>"
