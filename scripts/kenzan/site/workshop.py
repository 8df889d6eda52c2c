"""The processes and caches that outlive a build, so that `serve` rebuilds quickly."""

from copy import copy
from pathlib import Path

from kenzan.checking.checker import Checker
from kenzan.checking.store import Store
from kenzan.site.math.mathjax import MathJax
from kenzan.site.math.page import Page
from kenzan.site.math.typeset import Sheet
from kenzan.site.renderings import Renderings
from kenzan.syntax.source import Source


class Workshop:
    def __init__(self, cache: Path, *, serving: bool) -> None:
        self.serving = serving
        self.store = Store(cache / "site")
        self.checker = Checker(cache)
        self.mathjax = MathJax()
        self.renderings = Renderings(self.store)
        self.last_checked: list[Source] = []
        self._pages: dict[str, Page] = {}

    def page(self, name: str, url: str, source: Source, language: str) -> Page:
        """With no report and no problems yet."""
        known = self._pages.get(name)
        if not known or (known.source.settings, known.sheet.language) != (source.settings, language):
            known = Page(name, url, source, Sheet(name, self.mathjax, self.store, source.settings, language))
        elif (known.url, known.source) != (url, source):
            known = Page(name, url, source, known.sheet)
        self._pages[name], fresh = known, copy(known)
        fresh.problems = list(known.problems)
        return fresh

    def start(self) -> None:
        """Start what an edit will need, so that the first is as quick as the rest."""
        self.mathjax.start()
        self.checker.judge.workers.start()

    def close(self) -> None:
        self.checker.close()
        self.mathjax.close()
