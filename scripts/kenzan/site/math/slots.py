"""Placeholders that carry finished HTML past Markdown and the search index, which see only plain text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

SLOT = re.compile(r'<kz-m i="?(\d+)"?>(.*?)</kz-m>', re.S)  # a plugin that rewrites the HTML adds the quotes
ESCAPED_SLOT = re.compile(r"&lt;kz-m i=(\d+)&gt;(.*?)&lt;/kz-m&gt;", re.S)  # in an attribute, such as `alt`
# A browser may break a line on either side of a formula, whatever stands there.
OPENING, CLOSING = "(（「『", ")）」』、。，．,."
MARKUP = re.compile(r"[^\w\x80-\U0010ffff ]|_")


@dataclass
class Slots:
    _html: dict[int, str] = field(default_factory=dict)
    _tex: dict[int, str] = field(default_factory=dict)

    def reserve(self, text: str = "", tex: str = "") -> tuple[int, str]:
        """An empty slot's index and its markup. `text` stands in for the HTML; `tex` is what the author typed."""
        index = len(self._html)
        self._html[index], self._tex[index] = "", tex
        inert = MARKUP.sub(lambda character: f"&#{ord(character[0])};", text)
        return index, f"<kz-m i={index}>{inert}</kz-m>"

    def put(self, index: int, html: str) -> None:
        self._html[index] = html

    def add(self, html: str) -> str:
        index, markup = self.reserve()
        self.put(index, html)
        return markup

    def fill(self, html: str, adapt: Callable[[str], str] = str) -> str:
        """`adapt` is given each slot's HTML."""
        prose, *rest = SLOT.split(ESCAPED_SLOT.sub(r"\2", html))
        parts = []
        for index, text, following in zip(rest[0::3], rest[1::3], rest[2::3], strict=True):
            filled = adapt(self._html.get(int(index), text))
            before = prose[-1] if prose.endswith(tuple(OPENING)) else ""
            after = following[: len(following) - len(following.lstrip(CLOSING))]
            if text and (before or after):  # only a formula in a sentence has a text that stands in for it
                filled = f'<span class="kz-joined">{before}{filled}{after}</span>'
                prose, following = prose.removesuffix(before), following.removeprefix(after)
            parts += [prose, filled]
            prose = following
        return "".join([*parts, prose])

    def as_typed(self, html: str) -> str:
        """The HTML as it would be had its math not been lifted out."""
        return SLOT.sub(lambda slot: escape(self._tex.get(int(slot[1]), slot[2])), html)
