"""The mark that a reader sees for each verdict."""

from collections import Counter
from dataclasses import dataclass

from kenzan.checking.report import LABELS
from kenzan.core.diagnostic import Text, message
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding, Verdict
from kenzan.site.math.page import Page
from kenzan.site.math.typeset import Sheet


@dataclass(frozen=True)
class Mark:
    name: str  # in its class
    label: Text
    meaning: Text | None = None  # the marks that fail a build are in no legend

    def badge(self, sheet: Sheet) -> str:
        return f'<span class="kz-badge kz-{self.name}">{sheet.say(self.label)}</span>'


MEANINGS = {
    Verdict.PROVED: message("overview.proved"),
    Verdict.NUMERIC: message("overview.numeric"),
    Verdict.DEFINITION: message("overview.definition"),
    Verdict.ASSUMED: message("overview.assumed"),
    Verdict.HYPOTHESIS: message("overview.hypothesis"),
    Verdict.UNCHECKED: message("overview.unchecked"),
    Verdict.EXHIBIT: message("overview.exhibit"),
}
BY_VERDICT = {verdict: Mark(verdict, LABELS[verdict], MEANINGS.get(verdict)) for verdict in Verdict}
UNDECIDED = Mark("undecided", message("overview.undecided-label"), message("overview.undecided"))
MARKS = (*BY_VERDICT.values(), UNDECIDED)


def mark_of(finding: Finding, page: Page) -> Mark:
    verdict = finding.outcome.verdict
    if page.source.mode is not Mode.STRICT and verdict in (Verdict.UNKNOWN, Verdict.UNREADABLE):
        return UNDECIDED
    if verdict is Verdict.ASSUMED and not finding.outcome.citations:  # what an audit takes as the page's premise
        return BY_VERDICT[Verdict.HYPOTHESIS]
    return BY_VERDICT[verdict]


def counts(page: Page) -> Counter[Mark]:
    return Counter(mark_of(finding, page) for finding in page.report.findings if finding.relation)
