"""The processes and caches that outlive a build, so that `serve` rebuilds quickly."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from kenzan.checking.cache import Progress
from kenzan.checking.checker import Checker
from kenzan.checking.documents import Documents, read
from kenzan.checking.project import Project
from kenzan.checking.store import Store
from kenzan.core.settings import Explain
from kenzan.core.verdict import Report
from kenzan.site.math.mathjax import MathJax
from kenzan.site.math.page import Page
from kenzan.site.math.typeset import Sheet
from kenzan.site.renderings import Renderings
from kenzan.syntax.source import Source


@dataclass(frozen=True)
class Checked:
    documents: Documents
    reports: list[Report]
    final: Mapping[Path, str]  # as in `Checker`
    is_provisional: bool  # whether a build with no edit would add to the reports


class Workshop:
    def __init__(self, cache: Path, *, serving: bool) -> None:
        self.serving = serving
        self.store = Store(cache / "site")
        self._checker = Checker(cache)
        self.mathjax = MathJax()
        self.renderings = Renderings(self.store)
        self._built: list[Source] = []
        self._lock = Lock()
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

    def check(self, sources: list[Source], project: Project, progress: Progress) -> Checked:
        """Under `serve`, an edit gets its verdicts first. Their reasons wait for a build with no edit."""
        hurry = self.serving and self._built not in ([], sources)
        self._built = sources
        checked = self._check(sources, project, progress, hurry=hurry)
        if not self.serving:
            self._checker.judge.workers.rest()  # the figures and notebooks need their memory
        return checked

    def look_ahead(self, saved: Collection[Path], project: Project) -> None:
        """Check files that were just saved. MkDocs waits a moment, and then reads all the pages."""
        sources = [read(source.path, project) if source.path in saved else source for source in self._built]
        if all(source.text for source in sources if source.path in saved):  # or an editor is still writing
            self._check(sources, project, None, hurry=True)

    def _check(self, sources: list[Source], project: Project, progress: Progress | None, *, hurry: bool) -> Checked:
        documents = Documents(sources, project)
        with self._lock:
            reports = self._checker.check(sources, progress, explain=Explain.MOVES, documents=documents, hurry=hurry)
            final = self._checker.final
        return Checked(documents, reports, final, is_provisional=hurry and len(final) < len(sources))

    def start(self) -> None:
        """Start what an edit will need, so that the first is as quick as the rest."""
        self.mathjax.start()
        self._checker.judge.workers.start()

    def close(self) -> None:
        self._checker.close()
        self.mathjax.close()
