"""Turn `式 (4)` and `\\eqref{…}` into links. A reference that leads nowhere is the page's problem."""

import re
from collections.abc import Iterable, Sequence
from html import escape, unescape
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

from kenzan.core.diagnostic import message
from kenzan.site.math.numbering import Equation
from kenzan.site.math.page import Page
from kenzan.site.math.places import href
from kenzan.site.math.results import Chains
from kenzan.syntax.uses import used_by

TAG = r"(?:[A-Za-z][.\-]?)?[0-9][A-Za-z0-9.\-']*"
NUMBER = re.compile(rf"[(（]({TAG})[)）]")
EQREF = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
SPACE = r"(?:\s|&nbsp;)*"
NUMBERS = rf"{NUMBER.pattern}(?:{SPACE}(?:[,，、・〜～~–\-とや]|から|および)?{SPACE}{NUMBER.pattern})*"
MENTION = re.compile(rf"式{SPACE}{NUMBERS}|{EQREF.pattern}")
ENGLISH_MENTION = re.compile(rf"\b[Ee]q(?:uation|n)?s?\.?{SPACE}{NUMBERS}(?:,? and {NUMBER.pattern})?")
LINK_OR_TAG = re.compile(r'(<a\b[^>]*?href="([^"]*)"[^>]*>.*?</a>|<kz-m\b.*?</kz-m>|<[^>]*>)', re.S)

Target = tuple[Page, Equation]


class References:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._by_path = {page.source.path: page for page in pages}
        self._by_url = {unquote(urljoin("/", page.url)): page for page in pages}
        self._pages = pages
        self._labels = {label for page in pages for label in page.labelled}
        self._chains: dict[str, Chains] = {}

    def page_at(self, path: Path) -> Page | None:
        return self._by_path.get(path)

    def chains(self, page: Page) -> Chains:
        """Only once the page has its report."""
        if page.name not in self._chains:
            self._chains[page.name] = Chains(page)
        return self._chains[page.name]

    def used_by(self, page: Page) -> list[Page]:
        return self._at(page.report.uses)

    def _at(self, paths: Iterable[Path]) -> list[Page]:
        return [self._by_path[path] for path in paths if path in self._by_path]

    def link(self, page: Page, mention: re.Match[str], near: int | None) -> str:
        """The link for a match of `NUMBER` or `EQREF`, from the formula at `near` or else from the prose."""
        found = self.find(page, mention, near)
        if not found:
            return escape(mention[0])
        owner, equation = found
        shown = equation.number if mention[0].startswith(r"\ref") else f"({equation.number})"
        return f'<a class="kz-ref" href="{href(owner, equation.anchor, page)}">{escape(shown)}</a>'

    def candidates(self, page: Page, mention: re.Match[str], on: Page | None = None) -> list[Target]:
        name = mention[2].strip() if mention.re is EQREF else mention[1]
        # `\eqref{4}` may name a tag, too.
        table = attrgetter("labelled" if mention.re is EQREF and name in self._labels else "numbered")
        nearest_first = [[page], self._at(used_by(page.source)), self.used_by(page), self._pages]
        for circle in [[on]] if on else nearest_first:
            if found := [(other, table(other)[name]) for other in circle if name in table(other)]:
                return found
        return []

    def find(self, page: Page, mention: re.Match[str], near: int | None, on: Page | None = None) -> Target | None:
        found = self.candidates(page, mention, on)
        if len(found) == 1:
            return found[0]
        if found:
            pages = tuple(f"`{owner.name}`" for owner, _ in found)
            cause = message("typesetting.ambiguous-reference", mention=mention[0], pages=pages)
        elif on:
            cause = message("typesetting.no-such-row-there", mention=mention[0], page=on.name)
        else:
            cause = message("typesetting.no-such-row", mention=mention[0])
        page.complain(_position(page, mention, near), cause)
        return None

    def in_html(self, page: Page, html: str, near: int | None = None) -> str:
        """Link the mentions in a stretch of the page's HTML that holds no code."""

        def linked(mentions: re.Match[str]) -> str:
            pattern = EQREF if mentions[0].startswith("\\") else NUMBER
            return pattern.sub(lambda mention: self.link(page, mention, near), mentions[0])

        def linked_if_own(number: re.Match[str]) -> str:
            # English has no one way to refer to a row, so a number that is not this page's may be another book's.
            return self.link(page, number, near) if number[1] in page.numbered else number[0]

        def in_text(text: str) -> str:
            return ENGLISH_MENTION.sub(lambda found: NUMBER.sub(linked_if_own, found[0]), MENTION.sub(linked, text))

        if not (MENTION.search(html) or ENGLISH_MENTION.search(html)):
            return html
        parts = LINK_OR_TAG.split(html)
        parts[0::3] = map(in_text, parts[0::3])
        parts[1::3] = [self._retarget(page, *pair) for pair in zip(parts[1::3], parts[2::3], strict=True)]
        del parts[2::3]
        return "".join(parts)

    def _retarget(self, page: Page, element: str, address: str | None) -> str:
        """Send `[式 (4)](other.md)` to that page's equation."""
        if not address or not (mentions := MENTION.search(element)):
            return element
        target = self._by_url.get(unquote(urljoin(urljoin("/", page.url), unescape(address))))
        mention = EQREF.search(mentions[0]) or NUMBER.search(mentions[0])
        found = target and mention and self.find(page, mention, None, on=target)
        if not found:
            return element
        element = EQREF.sub(lambda _: escape(f"({found[1].number})"), element)
        return element.replace(f'href="{address}"', f'class="kz-ref" href="{address}#{quote(found[1].anchor)}"', 1)


def _position(page: Page, mention: re.Match[str], near: int | None) -> int:
    lead = "式[^。]{0,80}?" if near is None and mention.re is NUMBER else ""
    start = page.source.body if near is None else near
    typed = re.compile(f"{lead}({re.escape(mention[0])})").search(page.source.text, start)
    return typed.start(1) if typed else start
