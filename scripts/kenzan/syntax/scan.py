"""Find the math in Markdown. The checker and the typesetter both use this, so what is shown is what was checked."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from kenzan.core.diagnostic import Fault, Span
from kenzan.syntax import delimiters
from kenzan.syntax.outline import Outline

ENVIRONMENTS = r"(?:align|aligned|alignat|alignedat|flalign|eqnarray|split|gather|gathered|equation|multline)\*?"
BEGIN = re.compile(rf"\\begin\s*\{{({ENVIRONMENTS})\}}")
# Any other environment that stands outside `$` is a display too, as it is for MathJax. These hold prose.
TEXT_ENVIRONMENT = re.compile(
    r"(?:document|abstract|itemize|enumerate|description|figure|table|tabular|center|quote|verbatim|minipage"
    r"|algorithm(?:ic)?|tikzpicture|subequations|theorem|lemma|proposition|corollary|definition|proof|remark|example)\*?"
)
PARAGRAPH_END = re.compile(r"\n(?=[ \t>]*(?:\n|\Z))|\Z")
MARKDOWN_ESCAPE = re.compile(r"\\([\\_*])")
PIECE = re.compile(r"\\.|[{}]|\$", re.S)
DOLLAR = re.compile(r"\\.|`[^`\n]*`|(\$)")
LONGEST_INLINE = 5_000  # characters; without a bound, many that never close would take quadratic time


@dataclass(frozen=True)
class Math:
    start: int  # with the delimiters
    end: int
    offset: int  # of `tex`, which keeps the source's length: quote markers become spaces
    tex: str
    display: bool


@dataclass
class Scanner:
    """Each handler takes an event, and returns where to go on from."""

    text: str
    found: list[Math | Fault] = field(default_factory=list)
    dollar_signs: list[Span] = field(default_factory=list)  # `$` and `\$` that stand for themselves

    def __post_init__(self) -> None:
        self.outline = Outline(self.text)

    def run(self, at: int) -> None:
        line_seen = -1
        while event := self._next(at, line_seen):
            if not event[0]:
                line_seen = event.start()
            _, handle = EVENTS[(event.lastindex or 0) - 1]
            at = handle(self, event)

    def _next(self, at: int, line_seen: int) -> re.Match[str] | None:
        events = EVENT.finditer(self.text, at)
        return next((event for event in events if event[0] or event.start() != line_seen), None)

    def _find(self, needle: str, at: int) -> int:
        found = self.text.find(needle, at)
        return found if found >= 0 else len(self.text)

    @cached_property
    def _paragraph_ends(self) -> list[int]:
        return [end.start() for end in PARAGRAPH_END.finditer(self.text)]

    @cached_property
    def _dollars(self) -> list[int]:
        return [dollar.start() for dollar in DOLLAR.finditer(self.text) if dollar[1]]

    def _paragraph_end(self, at: int) -> int:
        return self._paragraph_ends[bisect_left(self._paragraph_ends, at)]

    def _inline_limit(self, at: int) -> int:
        return min(self._paragraph_end(at), at + LONGEST_INLINE)

    def _line(self, event: re.Match[str]) -> int:
        start = self.outline.enter(event.start(), self._find("\n", event.start()))
        return start if isinstance(start, int) else self._fence(start)

    def _fence(self, fence: re.Match[str]) -> int:
        closing = re.compile(rf"^[ \t>]*{fence[1]}+[ \t]*$", re.M).search(self.text, fence.end())
        if not closing:
            self.found.append(Fault(fence.start(), "markdown.unclosed-fence", fence=fence[1]))
            return len(self.text)
        if fence[2].lower() == "math":
            self._add(fence.start(), fence.end(), closing.start(), closing.end(), display=True)
        return closing.end()

    def _ticks(self, event: re.Match[str]) -> int:
        closing = re.compile(rf"(?<!`){event[0]}(?!`)").search(self.text, event.end(), self._inline_limit(event.end()))
        return (closing or event).end()

    def _html(self, event: re.Match[str]) -> int:
        closing = self.text.find("-->" if event[0] == "<!--" else f"</{event[0][1:]}>", event.end())
        return max(closing, event.end())

    def _inert(self, event: re.Match[str]) -> int:
        """An address, a tag or an escape."""
        if event[0] == r"\$":
            self.dollar_signs.append(Span(*event.span()))
        return event.end()

    def _mistyped(self, event: re.Match[str]) -> int:
        if event[0] == "＄＄":
            self.found.append(Fault(event.start(), "markdown.full-width-dollars"))
        else:
            self.found.append(Fault(event.start(), "markdown.yen-sign", typed=event[0]))
        return self._paragraph_end(event.end())

    def _stray_closer(self, event: re.Match[str]) -> int:
        line_start = max(self.text.rfind("\n", 0, event.start()) + 1, event.start() - 80)
        last_end = self.found[-1].end if self.found and isinstance(self.found[-1], Math) else 0
        before = self.text[max(line_start, last_end) : event.start()]
        if event[0].startswith(r"\end"):
            is_math = bool(BEGIN.fullmatch(event[0].replace("end", "begin", 1)))
        else:
            is_math = bool(re.search(r"\\[A-Za-z]{2}|[\^_]\{", before)) or self._is_alone(*event.span())
        if is_math:
            self.found.append(Fault(event.start(), "markdown.unopened", closer=event[0]))
        return event.end()

    def _is_alone(self, start: int, end: int) -> bool:
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        return not before.strip(" \t>") and not self.text[end : self._find("\n", end)].strip()

    def _environment(self, event: re.Match[str]) -> int:
        name = event[0].partition("{")[2][:-1]
        if TEXT_ENVIRONMENT.fullmatch(name):
            return event.end()
        depth = 0
        for edge in re.compile(rf"\\(?:(begin)|end)\s*\{{{re.escape(name)}\}}").finditer(self.text, event.start()):
            depth += 1 if edge[1] else -1
            if depth == 0:
                if self._runs_into_prose(event.end(), edge.start()):
                    break
                return self._add(event.start(), event.start(), edge.end(), edge.end(), display=True)
        if BEGIN.match(event[0]) or self._is_alone(*event.span()):
            return self._unclosed(event, rf"\end{{{name}}}")
        return event.end()

    def _runs_into_prose(self, start: int, close: int) -> bool:
        """A display may hold blank lines, but prose after one means that this closer belongs to the next display."""
        return delimiters.has_prose(self.text[self._paragraph_end(start) : close])

    def _unclosed(self, event: re.Match[str], closer: str) -> int:
        self.found.append(Fault(event.start(), "markdown.unclosed", opener=event[0], closer=closer))
        return self._paragraph_end(event.end())

    def _double_dollar(self, event: re.Match[str]) -> int:
        close = self.text.find("$$", event.end())
        if close < 0 or self._runs_into_prose(event.end(), close) or self._opens_the_next(event.end(), close):
            self.dollar_signs.append(Span(event.start(), event.start() + 1))
            return self._unclosed(event, "$$")
        return self._add(event.start(), event.end(), close, close + 2, display=True)

    def _opens_the_next(self, start: int, close: int) -> bool:
        """Whether the `$$` at `close` is another display's, which leaves one over on the page."""
        bare = delimiters.outside_braces(self.text[start:close]).replace(r"\$", "")
        suspect = "$" in bare or self._paragraph_end(start) < close or delimiters.has_prose(bare)
        return suspect and self._paragraph_end(close) > close + 2 and self.text.count("$$", close + 2) % 2 == 1

    def _bracket(self, event: re.Match[str]) -> int:
        close = self.text.find(r"\]", event.end())
        if close < 0 or self._runs_into_prose(event.end(), close):
            line = self.text[event.end() : self._find("\n", event.end())]
            if line.strip() and delimiters.is_escaped_bracket(line.partition("]")[0], alone=False):
                return event.end()
            return self._unclosed(event, r"\]")
        inside = self.text[event.end() : close]
        if delimiters.is_escaped_bracket(inside, alone=self._is_alone(event.start(), close + 2)):
            return event.end()
        return self._add(event.start(), event.end(), close, close + 2, display=True)

    def _parenthesis(self, event: re.Match[str]) -> int:
        close = self._closing(r"\)", event.end())
        inside = self.text[event.end() : close or self._inline_limit(event.end())]
        enclosed, bracket, _ = (inside, ")", "") if close else inside.partition(")")
        if bracket and delimiters.is_escaped_parenthesis(enclosed):
            return event.end()
        if close is None or r"\(" in delimiters.outside_braces(inside):
            self._unclosed(event, r"\)")
            return event.end()
        return self._add_inline(event, close, close + 2)

    def _doubled(self, event: re.Match[str]) -> int:
        r"""`\\(x\\)`, as written for mdBook and other tools where Markdown takes its escapes off first."""
        display = event[0].endswith("[")
        close = self.text.find(r"\\]" if display else r"\\)", event.end(), self._inline_limit(event.end()))
        tex = MARKDOWN_ESCAPE.sub(r" \1", self.text[event.end() : max(close, event.end())])
        if close < 0 or delimiters.is_escaped_parenthesis(tex):
            return event.end()
        self.found.append(Math(event.start(), close + 3, event.end(), tex, display))
        return close + 3

    def _dollar(self, event: re.Match[str]) -> int:
        start, inner = event.span()
        close = self._closing("$", inner)
        if close and self.text.startswith("$$", close) and self.text[close - 1].isspace():
            close = close if self._evenly_paired(close) and self.text[close - 1] == " " else None
        if not delimiters.is_dollar_sign(self.text, start, close):
            if close and not self._is_swapped(inner, close):
                return self._add_inline(event, close, close + 1)
            escaped = self.text.find(r"\$", inner, close or self._inline_limit(inner))
            fault = Fault(start, "markdown.lone-dollar") if escaped < 0 else Fault(escaped, "markdown.escaped-closer")
            self.found.append(fault)
        self.dollar_signs.append(Span(start, inner))
        return inner

    def _evenly_paired(self, close: int) -> bool:
        """Whether the paragraph's `$` after the one at `close` come in pairs."""
        first, last = (bisect_left(self._dollars, at) for at in (close + 1, self._paragraph_end(close)))
        return (last - first) % 2 == 0

    def _is_swapped(self, inner: int, close: int) -> bool:
        tex, follows = self.text[inner:close], self.text[close + 1 : close + 2]
        return delimiters.lacks_its_closer(tex, follows, one_left_over=not self._evenly_paired(close))

    def _closing(self, closer: str, start: int) -> int | None:
        """The first closer outside braces, as `\\text{$x$}` nests; with unbalanced braces, the first of all."""
        wraps_display = BEGIN.match(self.text[start : start + 80].lstrip())
        limit = self._inline_limit(self._find(rf"\end{{{wraps_display[1]}}}", start) if wraps_display else start)
        depth, first = 0, None
        for piece in PIECE.finditer(self.text, start, limit):
            depth += (piece[0] == "{") - (piece[0] == "}")
            if piece[0] == closer:
                if depth <= 0:
                    return piece.start()
                first = first or piece.start()
        return first

    def _add_inline(self, opener: re.Match[str], close: int, end: int) -> int:
        holds_display = bool(BEGIN.search(self.text, opener.end(), close))
        return self._add(opener.start(), opener.end(), close, end, display=holds_display)

    def _add(self, start: int, offset: int, stop: int, end: int, *, display: bool) -> int:
        tex = self.text[offset:stop]
        # Only as many as the opening line has: a further `>` is the relation.
        tex = re.sub(rf"(?<=\n)(?:[ \t]*>){{0,{self.outline.quotes}}}", lambda marker: " " * len(marker[0]), tex)
        self.found.append(Math(start, end, offset, tex, display))
        return end


EVENTS: list[tuple[str, Callable[[Scanner, re.Match[str]], int]]] = [
    (r"^", Scanner._line),
    (r"`+", Scanner._ticks),
    (r"<!--|<(?:pre|code|kbd|script|style|textarea)\b", Scanner._html),
    (r"""\]\([^\s()]*\)|https?://[!#-'*-;=?-\[\]-~]*|<[a-z]\w*(?:\s+[\w-]+="[^"]*")+\s*/?>""", Scanner._inert),
    (r"\\begin\s*\{[A-Za-z]+\*?\}", Scanner._environment),
    (r"\$\$", Scanner._double_dollar),
    (r"\\\[", Scanner._bracket),
    (r"\$", Scanner._dollar),
    (r"\\\(", Scanner._parenthesis),
    (r"\\end\s*\{[A-Za-z]+\*?\}|\\[\])]", Scanner._stray_closer),
    (r"[¥￥](?:begin\{|\[)|＄＄", Scanner._mistyped),
    (r"\\\\[(\[]", Scanner._doubled),
    (r"\\.", Scanner._inert),
]
EVENT = re.compile("|".join(f"({pattern})" for pattern, _ in EVENTS), re.M)


@lru_cache(maxsize=1024)  # a page is read again at each rebuild
def scanned(text: str, start: int = 0) -> Scanner:
    scanner = Scanner(text)
    scanner.run(start)
    return scanner


def scan(text: str, start: int = 0) -> tuple[Math | Fault, ...]:
    """The math spans from `start` on, in order, with a fault in the place of each that is never closed."""
    return tuple(scanned(text, start).found)
