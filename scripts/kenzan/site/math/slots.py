"""Placeholders that carry finished HTML past Markdown and the search index, which see only plain text."""

import re
from dataclasses import dataclass, field

SLOT = re.compile(r"<kz-m i=(\d+)>(.*?)</kz-m>", re.S)
ESCAPED_SLOT = re.compile(r"&lt;kz-m i=(\d+)&gt;(.*?)&lt;/kz-m&gt;", re.S)  # in an attribute, such as `alt`
MARKUP = re.compile(r"[^\w\x80-\U0010ffff ]|_")


@dataclass
class Slots:
    _html: list[str] = field(default_factory=list)

    def add(self, html: str, text: str = "") -> str:
        self._html.append(html)
        inert = MARKUP.sub(lambda character: f"&#{ord(character[0])};", text)
        return f"<kz-m i={len(self._html) - 1}>{inert}</kz-m>"

    def fill(self, html: str) -> str:
        def content(slot: re.Match[str]) -> str:
            return self._html[int(slot[1])] if int(slot[1]) < len(self._html) else slot[2]

        return SLOT.sub(content, ESCAPED_SLOT.sub(r"\2", html))
