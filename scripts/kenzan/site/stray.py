"""Math that is still in HTML: an extension or a hook put it there, after we had read the page's Markdown."""

import re
from collections.abc import Callable
from html import unescape

from kenzan.site import prose
from kenzan.syntax.scan import Math, scan

DELIMITER = re.compile(r"\$|\\[(\[]|\\begin")
TAG = re.compile(r"(<!--.*?-->|<kz-m .*?</kz-m>|<[^>]*>)", re.S)
INDENT = re.compile(r"^[ \t]+", re.M)  # which would make it code in Markdown, and means nothing in HTML

Replacement = Callable[[str, bool, str], str]  # from the TeX, whether it is a display, and the HTML that held it


def replace(html: str, replacement: Replacement) -> str:
    def in_text(text: str) -> str:
        if not DELIMITER.search(text):
            return text
        flush, parts, at = INDENT.sub("", text), [], 0
        for span in scan(flush):
            if isinstance(span, Math):
                typed = flush[span.start : span.end]
                parts += [flush[at : span.start], replacement(unescape(span.tex), span.display, typed)]
                at = span.end
        indent = text[: len(text) - len(text.lstrip(" \t"))]
        return indent + "".join(parts) + flush[at:] if parts else text

    def between_tags(stretch: str) -> str:
        parts = TAG.split(stretch)
        parts[0::2] = map(in_text, parts[0::2])
        return "".join(parts)

    return prose.outside_code(html, between_tags) if DELIMITER.search(html) else html
