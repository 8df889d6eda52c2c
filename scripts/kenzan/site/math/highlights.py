"""Give parts of a formula a class, by their places in the page's text."""

from collections.abc import Iterable, Iterator

from kenzan.core.diagnostic import Span
from kenzan.core.verdict import Symbol
from kenzan.site.math.numbering import fingerprint

CHANGED = "kz-changed"

Highlight = tuple[Span, str]  # a place, and the class that it gets


def marked(tex: str, offset: int, marks: Iterable[Highlight]) -> str:
    """`tex` starts at `offset`. A mark that is not inside it, or that overlaps an earlier one, is left out."""
    parts, at = [], 0
    for span, name in sorted(marks, key=lambda mark: (mark[0].offset, -mark[0].end)):
        start, end = span.offset - offset, span.end - offset
        if at <= start < end <= len(tex):
            parts += [tex[at:start], rf"{{\kenzanmark{{{name}}}{{{tex[start:end]}}}}}"]
            at = end
    return "".join(parts) + tex[at:]


def identifier(symbol: Symbol) -> str:
    return "kz-s-" + fingerprint(symbol.tex)


def mentions(text: str, symbols: Iterable[Symbol]) -> Iterator[Highlight]:
    """A mark for each, in order. A name in the script of another is a part of that one.

    A mark leaves out the scripts, which stack on the letter together with any that follow.
    """
    found = [(span, symbol) for symbol in symbols for span in symbol.mentions]
    at = 0
    for span, symbol in sorted(found, key=lambda pair: (pair[0].offset, -pair[0].end)):
        if span.offset >= at:
            at = span.end
            yield Span(span.offset, _before_scripts(text, span)), f"kz-symbol {identifier(symbol)}"


def _before_scripts(text: str, span: Span) -> int:
    depth = 0
    for at in range(span.offset, span.end):
        if depth == 0 and text[at] in "_^'":
            return at
        depth += (text[at] == "{") - (text[at] == "}")
    return span.end
