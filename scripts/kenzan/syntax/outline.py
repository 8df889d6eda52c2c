"""Follow Markdown's blocks line by line, as far as they tell code from text."""

import re
from dataclasses import dataclass, field

MARGIN = re.compile(r"(?P<quote>(?:[ \t]*> ?)*)(?P<indent>[ \t]*)(?P<opener>(?:[-*+:]|\d+[.)]|\[\^.+?\]:)[ \t]+)?")
BLOCK_OPENER = re.compile(r"!!!|\?\?\?|=== |<[a-z]")
FENCE = re.compile(r"(`{3,}(?=[^`\n]*$)|~{3,})[ \t]*\{?\.?(\w*).*", re.M)
SETTING = re.compile(
    r"(?i:givens?) *[:：] *\|[-+]? *$|uses: *[\[\n][^a-z]*\S+\.(?:md|ipynb)|check: (?:strict|audit|none) *$", re.M
)
HEADING = re.compile(r"(#{1,6})(?!#)|(?!\$\$|\\).+\n(?:(=+)|--+) *$", re.M)


@dataclass
class Outline:
    text: str
    headings: list[tuple[int, int]] = field(default_factory=list)  # offset and level
    settings: list[int] = field(default_factory=list)  # lines that belong in the front matter
    margins: list[int] = field(default_factory=lambda: [0])  # the indentation of each open list or admonition
    quotes: int = 0  # how deep in block quotes the current line is
    after_blank: bool = True

    def enter(self, start: int, end: int) -> int | re.Match[str]:
        """Where the line's text begins, which is its end if it has none; or the fence that it opens."""
        margin = MARGIN.match(self.text, start)
        assert margin
        begin = margin.end()
        if not margin["opener"] and not self.text[begin:end].strip():
            self.after_blank = True
            return end
        indent = len(margin["indent"].expandtabs(4))
        self.quotes = margin["quote"].count(">")
        while self.after_blank and indent < self.margins[-1] - 2:
            self.margins.pop()
        if fence := FENCE.match(self.text, begin):
            return fence
        if self.after_blank and indent >= self.margins[-1] + 4:
            return end
        if margin["opener"] or BLOCK_OPENER.match(self.text, begin):
            self.margins.append(indent + 4)
        elif SETTING.match(self.text, begin):
            self.settings.append(begin)
        elif heading := HEADING.match(self.text, begin):
            hashes, double_rule = heading.groups()
            self.headings.append((begin, len(hashes or ("#" if double_rule else "##"))))
        self.after_blank = False
        return begin
