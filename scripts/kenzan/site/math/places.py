"""Links to places in the site, under the names that a reader can find on the page."""

import posixpath
from html import escape
from urllib.parse import quote

from kenzan.core.diagnostic import Message, message
from kenzan.site.math.numbering import Equation
from kenzan.site.math.page import Page


def between(start: str, target: str) -> str:
    """A link from one URL to another, both given from the root of the site."""
    path = posixpath.relpath("/" + target, "/" + start.rpartition("/")[0])
    return path + "/" if target.endswith("/") or not target else path


def relative(target: str, page: Page) -> str:
    return between(page.url, target)


def href(owner: Page, anchor: str, here: Page) -> str:
    return ("" if owner is here else relative(owner.url, here)) + "#" + quote(anchor)


def page_link(page: Page, here: Page) -> str:
    return f'<a href="{relative(page.url, here)}">{escape(page.title)}</a>'


def row_link(owner: Page, equation: Equation, here: Page) -> str:
    name = escape(here.sheet.say(row_name(owner, equation)))
    return f'<a class="kz-ref" href="{href(owner, equation.anchor, here)}">{name}</a>'


def row_name(page: Page, equation: Equation) -> Message:
    """By its number, by the next number in its display, or by its place in its section."""
    if equation.number:
        return message("overview.numbered-row", number=equation.number)
    span = page.span_at(equation.row.start)
    assert span
    display = page.displays[span.start]
    position = display.index(equation)
    for distance, below in enumerate(display[position:]):
        if below.number:
            return message("overview.row-above", number=below.number, distance=distance)
    heading = next((heading for heading in reversed(page.headings) if heading.offset < span.start), None)
    start = heading.offset if heading else 0
    count = sum(1 for at, equations in page.displays.items() if equations and start <= at <= span.start)
    section = page.sheet.plain(heading.text) if heading else page.title
    name = message("overview.display-in-section", section=section, count=count)
    return message("overview.row-of-display", display=name, row=position + 1) if len(display) > 1 else name
