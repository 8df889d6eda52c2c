"""The page that counts the steps of the whole site."""

from collections import Counter
from collections.abc import Sequence

from kenzan.core.diagnostic import message
from kenzan.core.settings import Mode
from kenzan.core.verdict import Citation
from kenzan.site.math import places
from kenzan.site.math.evidence import cited
from kenzan.site.math.marks import MARKS, UNDECIDED, Mark, counts
from kenzan.site.math.page import Page
from kenzan.site.math.slots import Slots

TITLES = (message("overview.legend"), message("overview.by-page"), message("overview.cited"))


class Tally:
    """Its Markdown is needed before the pages are checked, so each section is a slot that is filled later."""

    def __init__(self, here: Page, slots: Slots) -> None:
        self._here, self._slots = here, slots
        self._reserved = [slots.reserve() for _ in TITLES]

    def markdown(self) -> str:
        say = self._here.sheet.say
        blocks = [f"# {say(message('overview.tally'))}", say(message("overview.tally-lead"))]
        for title, (_, markup) in zip(TITLES, self._reserved, strict=True):
            blocks += [f"## {say(title)}", f"<div>{markup}</div>"]
        return "\n\n".join(blocks)

    def fill(self, pages: Sequence[Page]) -> None:
        here = self._here
        sections = (_legend(pages, here), _table(pages, here) + _unchecked(pages, here), _citations(pages, here))
        for html, (index, _) in zip(sections, self._reserved, strict=True):
            self._slots.put(index, html)


def _legend(pages: Sequence[Page], here: Page) -> str:
    is_audited = any(page.source.mode is Mode.AUDIT for page in pages)
    sheet = here.sheet
    entries = [
        f"<dt>{mark.badge(sheet)}</dt><dd>{sheet.say(mark.meaning)}</dd>"
        for mark in MARKS
        if mark.meaning and (is_audited or mark is not UNDECIDED)
    ]
    return f'<dl class="kz-legend">{"".join(entries)}</dl>'


def _table(pages: Sequence[Page], here: Page) -> str:
    say = here.sheet.say
    lines = [(places.page_link(page, here), found) for page in pages if (found := counts(page))]
    total = sum((found for _, found in lines), Counter[Mark]())
    marks = [mark for mark in MARKS if total[mark]]
    names = [message("overview.page"), *(mark.label for mark in marks), message("overview.row-total")]
    header = "".join(f'<th scope="col">{say(name)}</th>' for name in names)
    body = ""
    for name, found in [*lines, (say(message("overview.total")), total)]:
        cells = "".join(f"<td>{found[mark]}</td>" for mark in marks)
        body += f'<tr><th scope="row">{name}</th>{cells}<td>{found.total()}</td></tr>'
    contents = f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="kz-tally" tabindex="0"><table class="kz-table">{contents}</table></div>'


def _citations(pages: Sequence[Page], here: Page) -> str:
    """Each cited theorem, with links to the rows that rest on it."""
    resting: dict[Citation, dict[str, list[str]]] = {}
    for page in pages:
        for finding in page.report.findings:
            equation = page.equation_at(finding.offset)
            for citation in finding.outcome.citations:
                links = resting.setdefault(citation, {}).setdefault(places.page_link(page, here), [])
                if equation and (link := places.row_link(page, equation, here)) not in links:
                    links.append(link)
    entries, lead = [], here.sheet.say(message("overview.resting"))
    for citation, by_page in resting.items():
        lines = [message("overview.rows-on-page", page=page, rows=tuple(links)) for page, links in by_page.items()]
        listed = "".join(f"<li>{here.sheet.say(line)}</li>" for line in lines)
        entries.append(f"<li>{cited(citation, here.sheet)}<div>{lead}</div><ul>{listed}</ul></li>")
    if not entries:
        return f"<p>{here.sheet.say(message('overview.nothing-cited'))}</p>"
    return f'<ul class="kz-citations">{"".join(entries)}</ul>'


def _unchecked(pages: Sequence[Page], here: Page) -> str:
    links = tuple(places.page_link(page, here) for page in pages if page.source.mode is Mode.NONE and page.displays)
    return f"<p>{here.sheet.say(message('overview.unchecked-pages', pages=links))}</p>" if links else ""
