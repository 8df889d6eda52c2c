"""Find the math in Markdown. The checker and the typesetter both use this, so what is shown is what was checked."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from kenzan.core.diagnostic import Fault

ENVIRONMENTS = r"(?:align|aligned|alignat|alignedat|flalign|eqnarray|split|gather|gathered|equation|multline)\*?"
BEGIN = re.compile(rf"\\begin\s*\{{({ENVIRONMENTS})\}}")
EVENT = re.compile(
    rf"""(?P<line>^)|(?P<ticks>`+)|(?P<html><!--|<(?:pre|code|script|style)\b)|(?P<link>\]\([^\s()]*\))
    |(?P<display>\$\$|\\\[|{BEGIN.pattern})|(?P<inline>\$|\\\()|(?P<mistyped>[¥￥](?:begin\{{|\[)|＄＄)|\\.""",
    re.M | re.X,
)
MARGIN = re.compile(r"(?P<quote>(?:[ \t]*> ?)*)(?P<indent>[ \t]*)(?P<opener>(?:[-*+:]|\d+[.)]|\[\^.+?\]:)[ \t]+)?")
BLOCK_OPENER = re.compile(r"!!!|\?\?\?|=== |<[a-z]")
FENCE = re.compile(r"(`{3,}(?=[^`\n]*$)|~{3,})[ \t]*\{?\.?(\w*).*", re.M)
PARAGRAPH_END = re.compile(r"\n[ \t>]*(?:\n|\Z)|\Z")
PIECE = re.compile(r"\\.|[{}]|\$", re.S)
GROUP = re.compile(r"\{[^{}]*\}|%.*")
PROSE = re.compile(r"[ぁ-んァ-ヶ一-龠]|^#+ |(?<![\\\w])[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}", re.M)


@dataclass(frozen=True)
class Math:
    start: int  # with the delimiters
    end: int
    offset: int  # of `tex`, which keeps the source's length: quote markers become spaces
    tex: str
    display: bool


@dataclass
class Scanner:
    text: str
    found: list[Math | Fault] = field(default_factory=list)
    margins: list[int] = field(default_factory=lambda: [0])  # the indentation of each open list or admonition
    quotes: int = 0  # how deep in block quotes the current line is
    after_blank: bool = True

    def run(self, at: int) -> None:
        line_seen = -1
        while event := self._next(at, line_seen):
            if event.lastgroup == "line":
                line_seen = event.start()
            at = getattr(self, f"_{event.lastgroup}")(event) if event.lastgroup else event.end()

    def _next(self, at: int, line_seen: int) -> re.Match[str] | None:
        events = EVENT.finditer(self.text, at)
        return next((event for event in events if event[0] or event.start() != line_seen), None)

    def _find(self, needle: str, at: int) -> int:
        found = self.text.find(needle, at)
        return found if found >= 0 else len(self.text)

    def _paragraph_end(self, at: int) -> int:
        end = PARAGRAPH_END.search(self.text, at)
        return end.start() if end else len(self.text)

    def _line(self, event: re.Match[str]) -> int:
        """Follow the block structure, as far as it tells code from text."""
        margin = MARGIN.match(self.text, event.start())
        assert margin
        end = self._find("\n", event.start())
        if not margin["opener"] and not self.text[margin.end() : end].strip():
            self.after_blank = True
            return end
        indent = len(margin["indent"].expandtabs(4))
        self.quotes = margin["quote"].count(">")
        while self.after_blank and indent < self.margins[-1] - 2:
            self.margins.pop()
        if fence := FENCE.match(self.text, margin.end()):
            return self._fence(fence)
        if self.after_blank and indent >= self.margins[-1] + 4:
            return end
        if margin["opener"] or BLOCK_OPENER.match(self.text, margin.end()):
            self.margins.append(indent + 4)
        self.after_blank = False
        return margin.end()

    def _fence(self, fence: re.Match[str]) -> int:
        closing = re.compile(rf"^[ \t>]*{fence[1]}+[ \t]*$", re.M).search(self.text, fence.end())
        if not closing:
            cause = f"コードブロックが閉じておらず、この後の数式を検算できません。{fence[1]} の行で閉じてください。"
            self.found.append(Fault(fence.start(), cause))
            return len(self.text)
        if fence[2] == "math":
            self._add(fence.start(), fence.end(), closing.start(), closing.end(), display=True)
        return closing.end()

    def _ticks(self, event: re.Match[str]) -> int:
        closing = re.compile(rf"(?<!`){event[0]}(?!`)").search(self.text, event.end(), self._paragraph_end(event.end()))
        return (closing or event).end()

    def _html(self, event: re.Match[str]) -> int:
        closing = self.text.find("-->" if event[0] == "<!--" else f"</{event[0][1:]}>", event.end())
        return max(closing, event.end())

    def _link(self, event: re.Match[str]) -> int:
        return event.end()

    def _mistyped(self, event: re.Match[str]) -> int:
        right = "半角の `$$`" if event[0] == "＄＄" else "バックスラッシュ `\\`"
        self.found.append(Fault(event.start(), f"`{event[0]}` では数式が始まりません。{right} で書いてください。"))
        return self._paragraph_end(event.end())

    def _display(self, event: re.Match[str]) -> int:
        environment = BEGIN.match(event[0])
        closer = rf"\end{{{environment[1]}}}" if environment else {"$$": "$$", "\\[": "\\]"}[event[0]]
        close = self.text.find(closer, event.end())
        paragraph_end = self._paragraph_end(event.end())
        # A display may hold blank lines, but prose after one means that this closer opens the next display.
        if close < 0 or _has_prose(self.text[paragraph_end:close]):
            cause = f"`{event[0]}` で始めた数式が閉じていません。終わりに `{closer}` を書いてください。"
            self.found.append(Fault(event.start(), cause))
            return paragraph_end
        end = close + len(closer)
        inner = (event.start(), end) if environment else (event.end(), close)
        self._add(event.start(), *inner, end, display=True)
        return end

    def _inline(self, event: re.Match[str]) -> int:
        start, inner = event.span()
        closer = "$" if event[0] == "$" else "\\)"
        wraps_display = BEGIN.match(self.text[inner : inner + 80].lstrip())
        limit = self._paragraph_end(self._find(rf"\end{{{wraps_display[1]}}}", inner) if wraps_display else inner)
        close = self._closing(closer, inner, limit)
        if closer == "$" and self._is_currency(start, close):
            return inner
        if close is None:
            escaped = self.text.find("\\$", inner, limit)
            cause = f"`{event[0]}` で始めた数式が閉じていません。"
            if escaped >= 0:
                self.found.append(Fault(escaped, cause + "`\\$` は文字の `$` です。直前の `\\` を消してください。"))
            else:
                self.found.append(Fault(start, cause + f"`{closer}` で閉じるか、ドル記号なら `\\$` と書いてください。"))
            return inner
        self._add(start, inner, close, close + len(closer), display=bool(BEGIN.search(self.text, inner, close)))
        return close + len(closer)

    def _closing(self, closer: str, start: int, limit: int) -> int | None:
        """The first closer outside braces, as `\\text{$x$}` nests; with unbalanced braces, the first of all."""
        depth, first = 0, None
        for piece in PIECE.finditer(self.text, start, limit):
            depth += (piece[0] == "{") - (piece[0] == "}")
            if piece[0] == closer:
                if depth <= 0:
                    return piece.start()
                first = first or piece.start()
        return first

    def _is_currency(self, start: int, close: int | None) -> bool:
        before, after = self.text[start - 1 : start], self.text[start + 1 : start + 2]
        if close is None:
            return after.isdigit() or before.isdigit() or not after.strip()
        tex, follows = self.text[start + 1 : close], self.text[close + 1 : close + 2]
        opens_another = follows.isdigit() or (tex[-1:].isspace() and bool(follows.strip()))
        if after.isdigit():
            return _has_prose(tex) or (opens_another and "\\" not in tex)
        return before.isdigit() and _has_prose(tex)

    def _add(self, start: int, offset: int, stop: int, end: int, *, display: bool) -> None:
        tex = self.text[offset:stop]
        # Only as many as the opening line has: a further `>` is the relation.
        tex = re.sub(rf"(?<=\n)(?:[ \t]*>){{0,{self.quotes}}}", lambda marker: " " * len(marker[0]), tex)
        self.found.append(Math(start, end, offset, tex, display))


def _has_prose(tex: str) -> bool:
    removed = 1
    while removed:
        tex, removed = GROUP.subn("", tex)
    return bool(PROSE.search(tex))


@lru_cache(maxsize=1024)  # the checker and the typesetter both ask, and again at each rebuild
def scan(text: str, start: int = 0) -> tuple[Math | Fault, ...]:
    """The math spans from `start` on, in order, with a fault in the place of each that is never closed."""
    scanner = Scanner(text)
    scanner.run(start)
    return tuple(scanner.found)
