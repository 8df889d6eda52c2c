"""All that a page's steps rest on: its own givens, those of other pages, and cited theorems."""

from collections.abc import Iterator

from kenzan.core.verdict import Citation, Finding, Ground
from kenzan.site.math.page import Page
from kenzan.site.math.references import References
from kenzan.syntax.source import Excerpt


def steps_behind(page: Page, references: References) -> list[tuple[Page, Finding]]:
    """The page's steps, then the steps of other pages that they need, directly or not."""
    found = [(page, finding) for finding in page.report.findings]
    seen = {(page.name, finding.offset) for finding in page.report.findings}
    for _, finding in found:
        for owner, link in _needed_links(finding, references):
            if (owner.name, link.offset) not in seen:
                seen.add((owner.name, link.offset))
                found.append((owner, link))
    return found


def _needed_links(finding: Finding, references: References) -> Iterator[tuple[Page, Finding]]:
    """A result rests on every link of its chain."""
    for need in finding.reasons.needs if finding.reasons else ():
        if need.ground is Ground.STEP and (owner := references.page_at(need.path)):
            link = references.chains(owner).step_at(need.offset)
            while link:
                yield owner, link
                link = references.chains(owner).before(link)


def borrowed_givens(page: Page, references: References) -> list[tuple[Page, list[Excerpt]]]:
    """The lines of each used page that bear on this one's steps, without those that it states itself."""
    steps = [finding for _, finding in steps_behind(page, references)]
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
    return page.report.takes_finite or any(owner.report.takes_finite for owner, _ in steps_behind(page, references))


def _bare(tex: str) -> str:
    return "".join(tex.split())
