"""Turn `式 (4)` and `\\eqref{…}` into links. A reference that leads nowhere is the page's problem."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape, unescape
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

from kenzan.site.math.page import Equation, Page

TAG = r"(?:[A-Za-z][.\-]?)?[0-9][A-Za-z0-9.\-']*"
NUMBER = re.compile(rf"[(（]({TAG})[)）]")
EQREF = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
SPACE = r"(?:\s|&nbsp;)*"
NUMBERS = rf"{NUMBER.pattern}(?:{SPACE}(?:[,，、・〜～~–\-とや]|から|および)?{SPACE}{NUMBER.pattern})*"
MENTION = re.compile(rf"式{SPACE}{NUMBERS}|{EQREF.pattern}")
LINK_OR_TAG = re.compile(r'(<a\b[^>]*?href="([^"]*)"[^>]*>.*?</a>|<kz-m\b.*?</kz-m>|<[^>]*>)', re.S)

Target = tuple[Page, Equation]


def relative(target: str, page: Page) -> str:
    """A link from `page` to a URL that is given from the root of the site."""
    path = posixpath.relpath("/" + target, "/" + page.url.rpartition("/")[0])
    return path + "/" if target.endswith("/") or not target else path


class References:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._by_path = {os.path.normpath(page.source.path): page for page in pages}
        self._by_url = {unquote(urljoin("/", page.url)): page for page in pages}
        self._pages = pages
        self._labels = {label for page in pages for label in page.labelled}

    def used_by(self, page: Page) -> list[Page]:
        return self._at(page.report.uses)

    def _at(self, paths: Iterable[Path]) -> list[Page]:
        names = dict.fromkeys(map(os.path.normpath, paths))
        return [self._by_path[name] for name in names if name in self._by_path]

    def _circles(self, page: Page) -> Iterator[Sequence[Page]]:
        """Where a number is looked for, nearest first."""
        yield [page]
        yield self._at(page.source.path.parent / line.text for line in page.source.uses)
        yield self.used_by(page)
        yield self._pages

    def link(self, page: Page, mention: re.Match[str], near: int | None) -> str:
        """The link for a match of `NUMBER` or `EQREF`, from the formula at `near` or else from the prose."""
        found = self.find(page, mention, near)
        if not found:
            return escape(mention[0])
        owner, equation = found
        shown = equation.number if mention[0].startswith(r"\ref") else f"({equation.number})"
        href = ("" if owner is page else relative(owner.url, page)) + "#" + quote(equation.anchor)
        return f'<a class="kz-ref" href="{href}">{escape(shown)}</a>'

    def find(self, page: Page, mention: re.Match[str], near: int | None, on: Page | None = None) -> Target | None:
        name = mention[2].strip() if mention.re is EQREF else mention[1]
        # `\eqref{4}` may name a tag, too.
        table = attrgetter("labelled" if mention.re is EQREF and name in self._labels else "numbered")
        circles = [[on]] if on else self._circles(page)
        owners = next(filter(None, ([other for other in circle if name in table(other)] for circle in circles)), [])
        if len(owners) == 1:
            return owners[0], table(owners[0])[name]
        where = f" `{on.name}` に" if on else ""
        message = f"に当たる式が{where}ありません。番号を直すか、式に `\\tag` か `\\label` を付けてください。"
        if owners:
            names = "、".join(f"`{owner.name}`" for owner in owners)
            message = f"は {names} のどれにもあります。`[式 {mention[0]}](ページ.md)` とリンクで書いてください。"
        page.complain(_position(page, mention, near), f"`{mention[0]}` {message}")
        return None

    def in_html(self, page: Page, html: str, near: int | None = None) -> str:
        """Link the mentions in a stretch of the page's HTML that holds no code."""

        def linked(mentions: re.Match[str]) -> str:
            pattern = EQREF if mentions[0].startswith("\\") else NUMBER
            return pattern.sub(lambda mention: self.link(page, mention, near), mentions[0])

        parts = LINK_OR_TAG.split(html)
        parts[0::3] = [MENTION.sub(linked, text) for text in parts[0::3]]
        parts[1::3] = [self._retarget(page, *pair) for pair in zip(parts[1::3], parts[2::3], strict=True)]
        del parts[2::3]
        return "".join(parts)

    def _retarget(self, page: Page, element: str, href: str | None) -> str:
        """Send `[式 (4)](other.md)` to that page's equation."""
        if not href or not (mentions := MENTION.search(element)):
            return element
        target = self._by_url.get(unquote(urljoin(urljoin("/", page.url), unescape(href))))
        mention = EQREF.search(mentions[0]) or NUMBER.search(mentions[0])
        found = target and mention and self.find(page, mention, None, on=target)
        if not found:
            return element
        element = EQREF.sub(lambda _: escape(f"({found[1].number})"), element)
        return element.replace(f'href="{href}"', f'class="kz-ref" href="{href}#{quote(found[1].anchor)}"', 1)


def _position(page: Page, mention: re.Match[str], near: int | None) -> int:
    lead = "式[^。]{0,80}?" if near is None and mention.re is NUMBER else ""
    start = page.source.body if near is None else near
    typed = re.compile(f"{lead}({re.escape(mention[0])})").search(page.source.text, start)
    return typed.start(1) if typed else start
