"""Placeholders that carry finished HTML past Markdown and the search index, which see only plain text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

SLOT = re.compile(r'<kz-m i="?(\d+)"?>(.*?)</kz-m>', re.S)  # a plugin that rewrites the HTML adds the quotes
ESCAPED_SLOT = re.compile(r"&lt;kz-m i=(\d+)&gt;(.*?)&lt;/kz-m&gt;", re.S)  # in an attribute, such as `alt`
# A browser may break a line on either side of a formula, whatever stands there.
PUNCTUATED = re.compile(rf"(?P<before>[(（「『]?)(?P<slot>{SLOT.pattern})(?P<after>[)）」』、。，．,.]*)", re.S)
MARKUP = re.compile(r"[^\w\x80-\U0010ffff ]|_")


@dataclass
class Slots:
    _html: list[str] = field(default_factory=list)
    _tex: list[str] = field(default_factory=list)

    def reserve(self, text: str = "", tex: str = "") -> tuple[int, str]:
        """An empty slot's index and its markup. `text` stands in for the HTML; `tex` is what the author typed."""
        index = len(self._html)
        self._html.append("")
        self._tex.append(tex)
        inert = MARKUP.sub(lambda character: f"&#{ord(character[0])};", text)
        return index, f"<kz-m i={index}>{inert}</kz-m>"

    def put(self, index: int, html: str) -> None:
        self._html[index] = html

    def add(self, html: str, text: str = "") -> str:
        index, markup = self.reserve(text)
        self.put(index, html)
        return markup

    def fill(self, html: str, adapt: Callable[[int, str], str] = lambda _, html: html) -> str:
        """`adapt` is given each slot's index and HTML."""
        html = PUNCTUATED.sub(self._joined, ESCAPED_SLOT.sub(r"\2", html))
        return self._replace(html, lambda index: adapt(index, self._html[index]))

    def _joined(self, found: re.Match[str]) -> str:
        """Only a formula in a sentence has a text that stands in for it."""
        slot = SLOT.fullmatch(found["slot"])
        is_punctuated = slot and slot[2] and (found["before"] or found["after"])
        return f'<span class="kz-joined">{found[0]}</span>' if is_punctuated else found[0]

    def as_typed(self, html: str) -> str:
        """The HTML as it would be had its math not been lifted out."""
        return self._replace(html, lambda index: escape(self._tex[index]))

    def _replace(self, html: str, content: Callable[[int], str]) -> str:
        return SLOT.sub(lambda slot: content(int(slot[1])) if int(slot[1]) < len(self._html) else slot[2], html)
