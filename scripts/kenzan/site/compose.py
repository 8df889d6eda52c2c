"""One page on its way through Markdown: math is lifted out before, and the rest is added after."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from kenzan.site.math.display import Formulas
from kenzan.site.math.page import Page
from kenzan.site.math.references import EQREF, NUMBER, NUMBERS, References
from kenzan.site.math.rows import GAP
from kenzan.site.math.slots import Slots
from kenzan.site.run.notebooks import Notebook
from kenzan.syntax.scan import Math


@dataclass
class Composition:
    page: Page
    references: References
    slots: Slots
    notebook: Notebook | None

    def __post_init__(self) -> None:
        self.formulas = Formulas(self.page, self.references)
        self._starts = [span.start for span in self.page.spans]

    def markdown(self) -> str:
        """The page with its front matter, and with a slot in the place of each formula."""
        source = self.page.source
        front_matter = source.text[: source.body].lstrip()
        if self.notebook:
            return front_matter + "\n" + self.notebook.markdown(self._lifted, self.slots)
        return front_matter + self._lifted(0, len(source.text))

    def _lifted(self, start: int, end: int) -> str:
        text, at, parts = self.page.source.text, max(start, self.page.source.body), []
        for span in self.page.spans[bisect_left(self._starts, at) : bisect_left(self._starts, end)]:
            parts += [text[at : span.start], self._slot(span)]
            at = span.end
        return "".join(parts) + text[at:end]

    def _slot(self, span: Math) -> str:
        self.page.reach(span)
        if span.display:
            return self.slots.add(self.formulas.display(span))
        bare = re.sub(GAP, "", span.tex)
        after_shiki = self.page.source.text[max(0, span.start - 3) : span.start].rstrip().endswith("式")
        if not bare or EQREF.fullmatch(bare) or (after_shiki and re.fullmatch(NUMBERS, bare)):
            return bare  # `式 $(1), (2)$` is a reference, to be linked with those in the prose
        if (number := NUMBER.fullmatch(bare)) and number[1] in self.page.numbered:
            return self.slots.add(self.references.link(self.page, number, span.offset), bare)
        result = self.formulas.inline(span)
        return self.slots.add(result.html, result.text)
