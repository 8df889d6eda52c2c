"""What a page opens with: its failures, what it rests on, its symbols and its tally."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from kenzan.core.diagnostic import message
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding
from kenzan.site.math import highlights, places, premises, rows
from kenzan.site.math.evidence import theorem
from kenzan.site.math.marks import MARKS, counts
from kenzan.site.math.page import Page
from kenzan.site.math.references import References


def head(page: Page, references: References, tally_url: str | None, table: Page | None) -> str:
    """`table` is the site's table of symbols."""
    sheet = page.sheet
    if page.source.mode is Mode.NONE:
        return f'<p class="kz-notice">{sheet.say(message("overview.not-checked"))}</p>' if page.displays else ""
    if not (counts(page) or page.source.givens):
        return ""
    page.reach(None)
    facts = [
        (message("overview.givens"), _givens(page, references)),
        (message("overview.theorems"), _theorems(page)),
        (message("overview.uses"), _flow(places.page_link(other, page) for other in references.used_by(page))),
        (message("overview.symbols"), _symbols(page, references, table)),
        (message("overview.check"), _totals(page, tally_url)),
    ]
    body = "".join(f"<dt>{sheet.say(name)}</dt><dd>{html}</dd>" for name, html in facts if html)
    return f'<dl class="kz-head">{body}</dl>'


def _givens(page: Page, references: References) -> str:
    own = {}
    for line in page.source.givens:
        if tex := rows.without_definitions(line.text)[0].strip():
            anchor = page.anchor_at(line.offset)
            own[anchor] = f'<span class="kz-given" id="{anchor}">{page.typeset(tex, line.offset).html}</span>'
    groups = [_flow(own.values()), _inferred(page)]
    for used, lines in premises.borrowed_givens(page, references):
        formulas = [page.sheet.math(line.text, macros=used.macros_at(-1)).html for line in lines]
        origin = page.sheet.say(message("overview.from-page", page=places.page_link(used, page)))
        groups.append(_flow([f'<span class="kz-source">{origin}</span>', *formulas]))
    if premises.takes_finite(page, references):
        groups.append(f"<div>{page.sheet.say(message('overview.finite'))}</div>")
    return "".join(groups)


def _inferred(page: Page) -> str:
    """An audit's guesses are many, and not the author's own words."""
    if page.source.mode is not Mode.AUDIT:
        return ""
    stated = {line.text for line in page.source.givens}
    guessed = [page.sheet.math(tex).html for tex in page.report.givens if tex not in stated]
    title = page.sheet.say(message("overview.inferred", count=len(guessed)))
    return f'<details class="kz-more"><summary>{title}</summary>{_flow(guessed)}</details>' if guessed else ""


def _theorems(page: Page) -> str:
    return "".join(f"<div>{theorem(citation, page.sheet)}</div>" for citation in premises.citations(page))


def _symbols(page: Page, references: References, table: Page | None) -> str:
    """The script finds a symbol's definition by its link here."""
    links = {}
    for symbol in page.report.symbols:
        owner = references.page_at(symbol.origin.path)
        if owner and (anchor := owner.anchor_at(symbol.origin.offset)):
            identifier, shown = highlights.identifier(symbol), page.sheet.math(symbol.tex)
            address = places.href(owner, anchor, page)
            attributes = f'id="{identifier}" href="{address}" aria-label="{escape(shown.text)}"'
            links[identifier] = f'<a class="kz-ref" {attributes}>{shown.html}</a>'
    items = []
    if links:
        title = page.sheet.say(message("overview.page-symbols", count=len(links)))
        items.append(f'<details class="kz-more"><summary>{title}</summary>{_flow(links.values())}</details>')
    if table and table is not page:
        items.append(places.page_link(table, page))
    return _flow(items)


def _totals(page: Page, tally_url: str | None) -> str:
    sheet, found = page.sheet, counts(page)
    items = [f"{mark.badge(sheet)} {found[mark]}" for mark in MARKS if found[mark]]
    if items and tally_url is not None:
        items.append(f'<a href="{places.relative(tally_url, page)}">{sheet.say(message("overview.legend"))}</a>')
    notice = f"<div>{sheet.say(message('overview.audited'))}</div>" if page.source.mode is Mode.AUDIT else ""
    return _flow(items) + notice


def _flow(items: Iterable[str]) -> str:
    body = "".join(f"<div>{item}</div>" for item in items)
    return body and f'<div class="kz-flow">{body}</div>'


def failures(
    page: Page,
    located: Iterable[tuple[str, Finding]],
    anchors: Mapping[Finding, str],
    elsewhere: Sequence[tuple[Page, int]],
) -> str:
    """The panel that `mkdocs serve` shows in the place of a failed build. `elsewhere` counts other pages' faults."""
    items = []
    for name, finding in located:
        place = escape(f"{name}:{finding.line}")
        place = f'<a href="#{anchors[finding]}">{place}</a>' if finding in anchors else place
        excerpt = finding.excerpt.strip() and f"<pre><code>{escape(finding.excerpt.strip())}</code></pre>"
        items.append(f"<li>{place} {page.sheet.prose(finding.outcome.message)}{excerpt}</li>")
    total = len(items) + sum(count for _, count in elsewhere)
    for other, count in elsewhere:
        line = message("overview.fails-elsewhere", page=places.page_link(other, page), count=count)
        items.append(f"<li>{page.sheet.say(line)}</li>")
    title = f"<strong>{page.sheet.say(message('overview.failures', count=total))}</strong>"
    return f'<div class="kz-failures" role="alert">{title}<ul>{"".join(items)}</ul></div>' if items else ""
