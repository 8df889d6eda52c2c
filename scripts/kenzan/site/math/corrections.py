"""The row that puts right a formula which is shown as a mistake."""

from kenzan.core.verdict import Finding, Verdict
from kenzan.site.math.page import Page
from kenzan.site.math.references import EQREF, NUMBER, References, Target

HOLDS = (Verdict.PROVED, Verdict.NUMERIC, Verdict.ASSUMED, Verdict.DEFINITION)


def correction(mistake: Finding, page: Page, references: References) -> Target | None:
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
