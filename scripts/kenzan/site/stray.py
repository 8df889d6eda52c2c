"""Math that is still in HTML: an extension or a hook put it there, after we had read the page's Markdown."""

import re
from collections.abc import Callable
from html import unescape

from kenzan.site.prose import DELIMITER, outside_code, substitute

TAG = re.compile(r"(<!--.*?-->|<kz-m .*?</kz-m>|<[^>]*>)", re.S)
INDENT = re.compile(r"^[ \t]+", re.M)  # which would make it code in Markdown, and means nothing in HTML

Replacement = Callable[[str, bool, str], str]  # from the TeX, whether it is a display, and the HTML that held it


def replace(html: str, replacement: Replacement) -> str:
    def in_text(text: str) -> str:
        if not DELIMITER.search(text):
            return text
        flush = INDENT.sub("", text)
        new = substitute(flush, lambda at: replacement(unescape(at.tex), at.display, flush[at.start : at.end]))
        indent = text[: len(text) - len(text.lstrip(" \t"))]
        return text if new == flush else indent + new

    def between_tags(stretch: str) -> str:
        parts = TAG.split(stretch)
        parts[0::2] = map(in_text, parts[0::2])
        return "".join(parts)

    return outside_code(html, between_tags) if DELIMITER.search(html) else html
