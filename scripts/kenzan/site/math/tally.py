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


def markdown(pages: Sequence[Page], here: Page, slots: Slots) -> str:
    say = here.sheet.say
    sections = [
        (message("overview.legend"), _legend(pages, here)),
        (message("overview.by-page"), _table(pages, here)),
        (message("overview.cited"), _citations(pages, here)),
        (message("overview.unchecked-pages"), _unchecked(pages, here)),
    ]
    body = "".join(f"## {say(title)}\n\n<div>{slots.add(html)}</div>\n\n" for title, html in sections if html)
    return f"# {say(message('overview.tally'))}\n\n{say(message('overview.tally-lead'))}\n\n{body}"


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
                if equation:
                    links.append(places.row_link(page, equation, here))
    entries = []
    for citation, by_page in resting.items():
        lines = [
            message("overview.rows-on-page", page=page, rows=(*dict.fromkeys(links),))
            for page, links in by_page.items()
        ]
        listed = "".join(f"<li>{here.sheet.say(line)}</li>" for line in lines)
        entries.append(f"<li>{cited(citation, here.sheet)}<ul>{listed}</ul></li>")
    if not entries:
        return f"<p>{here.sheet.say(message('overview.nothing-cited'))}</p>"
    return f'<ul class="kz-citations">{"".join(entries)}</ul>'


def _unchecked(pages: Sequence[Page], here: Page) -> str:
    links = "".join(
        f"<li>{places.page_link(page, here)}</li>" for page in pages if page.source.mode is Mode.NONE and page.displays
    )
    return links and f"<ul>{links}</ul>"
