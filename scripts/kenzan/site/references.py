"""Turn `式 (4)` and `\\eqref{…}` into links. A reference that leads nowhere is the page's problem."""

import posixpath
import re
from collections.abc import Sequence
from html import escape, unescape
from urllib.parse import quote, unquote, urljoin

from kenzan.site.page import Equation, Page

TAG = r"(?:[A-Za-z][.\-]?)?[0-9][A-Za-z0-9.\-']*"
NUMBER = re.compile(rf"[(（]({TAG})[)）]")
EQREF = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
SPACE = r"(?:\s|&nbsp;)*"
NUMBERS = rf"{NUMBER.pattern}(?:{SPACE}(?:[,，、・〜～~–\-とや]|から|および)?{SPACE}{NUMBER.pattern})*"
MENTION = re.compile(rf"式{SPACE}{NUMBERS}|{EQREF.pattern}")
LINK_OR_TAG = re.compile(r'(<a\b[^>]*?href="([^"]*)"[^>]*>.*?</a>|<kz-m\b.*?</kz-m>|<[^>]*>)', re.S)


def relative(target: str, page: Page) -> str:
    """A link from `page` to a URL that is given from the root of the site."""
    path = posixpath.relpath("/" + target, "/" + page.url.rpartition("/")[0])
    return path + "/" if target.endswith("/") or not target else path


class References:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.by_path = {page.source.path.resolve(): page for page in pages}
        self._by_url = {unquote(urljoin("/", page.url)): page for page in pages}
        self._owners: dict[tuple[str, bool], list[Page]] = {}
        for page in pages:
            for key in [*((tag, False) for tag in page.numbered), *((label, True) for label in page.labelled)]:
                self._owners.setdefault(key, []).append(page)

    def used_by(self, page: Page) -> list[Page]:
        return [self.by_path[path.resolve()] for path in page.report.uses if path.resolve() in self.by_path]

    def link(self, page: Page, mention: re.Match[str], near: int) -> str:
        """The link for a match of `NUMBER` or `EQREF`, which the page's text has at or after `near`."""
        found = self.find(page, mention, near)
        if not found:
            return escape(mention[0])
        owner, equation = found
        shown = equation.number if mention[0].startswith(r"\ref") else f"({equation.number})"
        href = ("" if owner is page else relative(owner.url, page)) + "#" + quote(equation.anchor)
        return f'<a class="kz-ref" href="{href}">{escape(shown)}</a>'

    def find(
        self, page: Page, mention: re.Match[str], near: int, on: Page | None = None
    ) -> tuple[Page, Equation] | None:
        """Look on the page, then on the pages that it uses, then on the whole site; or only `on` one page."""
        name, is_label = (mention[2].strip(), True) if mention.re is EQREF else (mention[1], False)
        # `\eqref{4}` may name a tag, too.
        is_label = is_label and (name, True) in self._owners
        everywhere = self._owners.get((name, is_label), [])
        circles = [[on]] if on else [[page], *self._nearest_first(page), everywhere]
        matches = ([other for other in circle if any(other is owner for owner in everywhere)] for circle in circles)
        owners = next(filter(None, matches), [])
        if len(owners) == 1:
            return owners[0], (owners[0].labelled if is_label else owners[0].numbered)[name]
        where = f" `{on.name}` に" if on else ""
        message = f"に当たる式が{where}ありません。番号を直すか、式に `\\tag` か `\\label` を付けてください。"
        if owners:
            names = "、".join(f"`{owner.name}`" for owner in owners)
            message = f"は {names} のどれにもあります。`[式 ({name})](ページ.md)` とリンクで書いてください。"
        page.complain(max(near, page.source.text.find(mention[0], near)), f"`{mention[0]}` {message}")
        return None

    def _nearest_first(self, page: Page) -> list[list[Page]]:
        used = self.used_by(page)
        named = {(page.source.path.parent / line.text).resolve() for line in page.source.uses} if used else set()
        return [[other for other in used if other.source.path.resolve() in named], used]

    def in_html(self, page: Page, html: str) -> str:
        """Link the mentions in a stretch of the page's HTML that holds no code."""
        parts = LINK_OR_TAG.split(html)
        parts[0::3] = [MENTION.sub(lambda mention: self._mention(page, mention[0]), text) for text in parts[0::3]]
        parts[1::3] = [self._retarget(page, *pair) for pair in zip(parts[1::3], parts[2::3], strict=True)]
        del parts[2::3]
        return "".join(parts)

    def _mention(self, page: Page, text: str) -> str:
        near = _position(page, text)
        pattern = EQREF if text.startswith("\\") else NUMBER
        return pattern.sub(lambda mention: self.link(page, mention, near), text)

    def _retarget(self, page: Page, element: str, href: str | None) -> str:
        """Send `[式 (4)](other.md)` to that page's equation."""
        mention = href and MENTION.search(element)
        if not href or not mention:
            return element
        target = self._by_url.get(unquote(urljoin(urljoin("/", page.url), unescape(href))))
        number = NUMBER.search(mention[0]) or EQREF.search(mention[0])
        found = target and number and self.find(page, number, _position(page, mention[0]), on=target)
        if not found:
            return element
        element = EQREF.sub(lambda _: escape(f"({found[1].number})"), element)
        return element.replace(f'href="{href}"', f'class="kz-ref" href="{href}#{quote(found[1].anchor)}"', 1)


def _position(page: Page, mention: str) -> int:
    """Where the author typed a mention: Markdown may have joined its lines, and it may have stood in `$…$`."""
    typed = re.compile(r"[\s$]*".join(map(re.escape, "".join(unescape(mention).split()))))
    found = typed.search(page.source.text, page.source.body)
    return found.start() if found else page.source.body
