"""What follows a row's `\\because`. Its `\\text{…}` is set as prose, so that it wraps and its numbers can be links."""

import re
from dataclasses import dataclass
from html import escape

from kenzan.site.math import rows
from kenzan.site.math.page import Page
from kenzan.site.math.references import EQREF, NUMBER, References
from kenzan.site.prose import substitute

# `(1)` is an equation's number between these, and an argument or a factor anywhere else.
BEFORE_NUMBER = re.compile(rf"(?:^|\\because|(?<!\\)[,;]|[^\x00-\x7f]){rows.GAP}*$")
AFTER_NUMBER = re.compile(rf"{rows.GAP}*(?:$|[,;.)]|[^\x00-\x7f])")
ESCAPED = re.compile(r"\\([ %&#_{}])")
SPACING = re.compile(rf"{rows.GAP}*")


@dataclass(frozen=True)
class Hint:
    page: Page
    references: References
    offset: int  # of its row

    def html(self, tex: str) -> str:
        parts, at = [], 0
        for token in rows.outermost(tex):
            if token[0] == r"\text" and tex.startswith("{", token.end()) and (end := rows.closing(tex, token.end())):
                parts.append(self._between_texts(tex[at : token.start()]))
                parts.append(self._text(tex[token.end() + 1 : end.start()]))
                at = end.end()
        return " ".join(filter(None, [*parts, self._between_texts(tex[at:])]))

    def _text(self, text: str) -> str:
        if bare := NUMBER.fullmatch(text.strip()):
            return self.references.link(self.page, bare, self.offset)
        return substitute(text, lambda span: self._math(span.tex), self._words)

    def _words(self, words: str) -> str:
        return self.references.in_html(self.page, escape(ESCAPED.sub(r"\1", words), quote=False), self.offset)

    def _between_texts(self, tex: str) -> str:
        parts, at = [], 0
        for mention in sorted([*NUMBER.finditer(tex), *EQREF.finditer(tex)], key=re.Match.start):
            before = tex[at : mention.start()]
            is_outermost = before.count("{") == before.count("}")
            stands_alone = BEFORE_NUMBER.search(before) and AFTER_NUMBER.match(tex, mention.end())
            if mention.start() >= at and is_outermost and (mention.re is EQREF or stands_alone):
                parts += [self._math(before), self.references.link(self.page, mention, self.offset)]
                at = mention.end()
        return " ".join(filter(None, [*parts, self._math(tex[at:])])).replace("</a> ,", "</a>,")

    def _math(self, tex: str) -> str:
        bare = SPACING.sub("", tex)
        return bare if bare in ("", ",", "、") else self.page.typeset(tex, self.offset).html
