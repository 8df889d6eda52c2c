"""Check pages: read them, judge their steps, and report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from kenzan.checking.cache import Answers, Progress
from kenzan.checking.documents import Documents
from kenzan.checking.findings import aborted, report_on
from kenzan.checking.reasoning import Placed, Reasoning
from kenzan.checking.store import digest
from kenzan.core.settings import Mode
from kenzan.core.verdict import Report
from kenzan.engine.requests import Explain, FirstLook
from kenzan.meaning.library import LIBRARY, absolute, pages_behind
from kenzan.syntax.source import Source


class Checker:
    """Keeps its workers between calls, so close it or use it in a `with`."""

    def __init__(self, cache: Path | None) -> None:
        self.judge = Answers(cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.judge.workers.close()

    def check(
        self,
        pages: Iterable[Path | Source],
        progress: Progress | None = None,
        *,
        explain: Explain = Explain.NOTHING,
        documents: Documents | None = None,
        mode: Mode | None = None,
    ) -> list[Report]:
        """A report on each page, which is a file or a text from memory. `mode` overrides the pages' own."""
        pages = list(pages)
        documents = documents or Documents(page for page in pages if isinstance(page, Source))
        paths = [page.path if isinstance(page, Source) else page for page in pages]
        sources = {source.path: replace(source, mode=mode) if mode else source for source in map(documents, paths)}
        keys = {path: _key(source, documents, explain) for path, source in sources.items()}
        self.judge.count_afresh(progress)
        reports = {path: report for path, key in keys.items() if (report := self.judge.recall(key))}
        changed = [source for path, source in sources.items() if path not in reports]
        for report in self._apart_if_need_be(changed, documents, explain):
            reports[report.path] = report
            if not self.judge.failures:
                self.judge.keep(keys[report.path], report)
        return [replace(reports[absolute(path)], path=path) for path in paths]

    def audit(self, pages: Iterable[Path | Source], progress: Progress | None = None) -> list[Report]:
        """Check pages as if each said `check: audit`. The `givens` of one that declares nothing are inferred."""
        return self.check(pages, progress, mode=Mode.AUDIT)

    def recall(self, source: Source, documents: Documents, explain: Explain) -> Report | None:
        """The page's report, if that takes no work."""
        return self.judge.recall(_key(source, documents, explain))

    def _apart_if_need_be(self, sources: Sequence[Source], documents: Documents, explain: Explain) -> list[Report]:
        """Pages share the workers best together. But a bug of ours must stop only the page that meets it."""
        try:
            return self._by_mode(sources, documents, explain)
        except Exception as error:
            if len(sources) == 1:
                self.judge.failures += 1
                return [aborted(sources[0], error)]
        halves = sources[: len(sources) // 2], sources[len(sources) // 2 :]
        return [report for half in halves for report in self._apart_if_need_be(half, documents, explain)]

    def _by_mode(self, sources: Sequence[Source], documents: Documents, explain: Explain) -> list[Report]:
        reports = [Report(source.path, (), mode=Mode.NONE) for source in sources if source.mode == Mode.NONE]
        reports += self._as_declared([source for source in sources if source.mode == Mode.STRICT], documents, explain)
        if lenient := [source for source in sources if source.mode == Mode.AUDIT]:
            reports += [replace(report, mode=Mode.AUDIT) for report in self._audited(lenient, documents, explain)]
        return reports

    def _audited(self, sources: Sequence[Source], documents: Documents, explain: Explain) -> list[Report]:
        from kenzan.checking import audit  # a strict check need not load the audit

        declaring = [source for source in sources if audit.declares(source)]
        pages = LIBRARY.current([source.path for source in declaring], documents)
        reports = map(audit.lenient, self._as_declared(declaring, documents, explain), pages)
        return [*reports, *audit.audited([source for source in sources if not audit.declares(source)], self.judge)]

    def _as_declared(self, sources: Sequence[Source], documents: Documents, explain: Explain) -> list[Report]:
        pages = LIBRARY.current([source.path for source in sources], documents)
        reasoning = Reasoning(self.judge)
        reasoning.settle([Placed(page, step) for page in pages for step in page.steps])
        asked = {page: FirstLook(page.witness) for page in pages if page.witness and page.sound_scope}
        witnesses = dict(zip(asked, self.judge.ask(list(asked.values())), strict=True))
        return [report_on(page, reasoning.outcomes, witnesses.get(page), explain) for page in pages]


def _key(source: Source, documents: Documents, explain: Explain) -> str:
    """The page, and every page that it reads."""
    parts: list[str] = [source.mode, explain]
    for each in map(documents, pages_behind(source.path, documents)):
        parts += [each.text, repr((str(each.path), each.file_lines, each.cells, each.fault, each.settings))]
    return digest(*parts)
