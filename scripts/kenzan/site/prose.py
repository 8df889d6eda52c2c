"""Passes over text, and over the HTML that Markdown made of a page."""

import re
from collections.abc import Callable

from kenzan.syntax.scan import Math, scan

CODE = re.compile(r"(<(pre|code|script|style|textarea)\b.*?</\2>)", re.S)
DELIMITER = re.compile(r"\$|\\[(\[]|\\begin")
JAPANESE = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
INLINE_TAGS = r"(?:</?(?:a|em|strong|mark|span)\b[^>]*>)*"
LINE_BREAK = re.compile(rf"(?<={JAPANESE})({INLINE_TAGS})\n *|\n *(?={INLINE_TAGS}{JAPANESE})")


def outside_code(html: str, change: Callable[[str], str]) -> str:
    parts = CODE.split(html)
    parts[0::3] = map(change, parts[0::3])
    del parts[2::3]
    return "".join(parts)


def substitute(text: str, math: Callable[[Math], str], other: Callable[[str], str] = str) -> str:
    """Change each formula, and what stands between them."""
    parts, at = [], 0
    for span in scan(text) if DELIMITER.search(text) else ():
        if isinstance(span, Math):
            parts += [other(text[at : span.start]), math(span)]
            at = span.end
    return "".join(parts) + other(text[at:])


def join_lines(html: str) -> str:
    """Browsers show a line break as a space, which Japanese does not have."""
    return LINE_BREAK.sub(lambda match: match[1] or "", html)


def after_title(html: str, block: str) -> str:
    before, title_end, after = html.partition("</h1>")
    return before + title_end + block + after if title_end else block + html
