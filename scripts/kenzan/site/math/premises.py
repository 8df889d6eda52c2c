"""All that a page's steps rest on: its own givens, those of other pages, and cited theorems."""

from collections.abc import Iterator, Sequence

from kenzan.core.verdict import Citation, Finding, Ground, Verdict
from kenzan.site.math.page import Page
from kenzan.site.math.references import References
from kenzan.syntax.source import Excerpt


def steps_behind(page: Page, steps: Sequence[Finding], references: References) -> list[tuple[Page, Finding]]:
    """These steps of the page, then the steps that they need, directly or not."""
    found = [(page, finding) for finding in steps]
    seen = {(page.name, finding.offset) for finding in steps}
    for _, finding in found:
        for owner, link in _needed_links(finding, references):
            if (owner.name, link.offset) not in seen:
                seen.add((owner.name, link.offset))
                found.append((owner, link))
    return found


def _needed_links(finding: Finding, references: References) -> Iterator[tuple[Page, Finding]]:
    """A result rests on every link of its chain."""
    for need in finding.reasons.needs if finding.reasons else ():
        if need.ground is not Ground.DEFINITION and (owner := references.page_at(need.path)):
            chains = references.chains(owner)
            if step := chains.step_at(need.offset):
                yield from ((owner, link) for link in chains.up_to(step))


def hypotheses(page: Page, step: Finding, references: References) -> list[Finding]:
    """The rows of the page that were supposed, without which the step's result would not hold."""
    behind = steps_behind(page, references.chains(page).up_to(step), references)
    return [link for owner, link in behind if owner is page and link.outcome.verdict is Verdict.HYPOTHESIS]


def borrowed_givens(page: Page, references: References) -> list[tuple[Page, list[Excerpt]]]:
    """The lines of each used page that bear on this one's steps, without those that it states itself."""
    steps = [finding for _, finding in steps_behind(page, page.report.findings, references)]
    wanted = {_bare(condition) for finding in steps for condition in finding.outcome.conditions}
    wanted |= {_bare(need.tex) for finding in steps if finding.reasons for need in finding.reasons.needs}
    wanted -= {_bare(line.text) for line in page.source.givens}
    borrowed = []
    for used in references.used_by(page):
        lines = [line for line in used.source.givens if _bare(line.text) in wanted]
        wanted -= {_bare(line.text) for line in lines}
        if lines:
            borrowed.append((used, lines))
    return borrowed


def citations(page: Page) -> list[Citation]:
    return list(dict.fromkeys(cited for finding in page.report.findings for cited in finding.outcome.citations))


def takes_finite(page: Page, references: References) -> bool:
    return any(owner.report.takes_finite for owner, _ in steps_behind(page, page.report.findings, references))


def _bare(tex: str) -> str:
    return "".join(tex.split())
