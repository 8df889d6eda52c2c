"""Check pages: read them, judge their steps, and report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from kenzan.checking.cache import Answers, Progress
from kenzan.checking.documents import Documents
from kenzan.checking.store import digest
from kenzan.core.settings import Explain, Mode
from kenzan.core.verdict import Report
from kenzan.syntax.source import Source
from kenzan.syntax.uses import absolute, pages_behind


class Checker:
    """Keeps its workers between calls, so close it or use it in a `with`."""

    def __init__(self, cache: Path | None) -> None:
        self.judge = Answers(cache)
        self.final: dict[Path, str] = {}  # of the last check: a digest of all behind each report that is kept
        self._last: dict[str, Report] = {}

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
        hurry: bool = False,
    ) -> list[Report]:
        """A report on each page, which is a file or a text from memory. `mode` overrides the pages' own.

        In a `hurry`, reasons that would take work are left out, and the report is not `final`.
        """
        pages = list(pages)
        documents = documents or Documents(page for page in pages if isinstance(page, Source))
        paths = [page.path if isinstance(page, Source) else page for page in pages]
        sources = {source.path: replace(source, mode=mode) if mode else source for source in map(documents, paths)}
        keys = {path: _key(source, documents, explain) for path, source in sources.items()}
        self.judge.count_afresh(progress)
        reports = self._recall(keys, hurry=hurry)
        if changed := [source for path, source in sources.items() if path not in reports]:
            from kenzan.checking.judging import Judging  # with all of the reader, a fifth of an unchanged build

            for report in Judging(self.judge, documents, explain, hurry).reports(changed):
                reports[report.path] = report
                if self.judge.store and not (self.judge.failures or self.judge.postponed):
                    self.final[report.path] = keys[report.path]
                    self.judge.keep(keys[report.path], report)
        self._last = {key: reports[path] for path, key in keys.items()}
        return [replace(reports[absolute(path)], path=path) for path in paths]

    def audit(self, pages: Iterable[Path | Source], progress: Progress | None = None) -> list[Report]:
        """Check pages as if each said `check: audit`. The `givens` of one that declares nothing are inferred."""
        return self.check(pages, progress, mode=Mode.AUDIT)

    def _recall(self, keys: Mapping[Path, str], *, hurry: bool) -> dict[Path, Report]:
        """A report that is not final does only in a hurry."""
        was_final, self.final, reports = set(self.final.values()), {}, {}
        for path, key in keys.items():
            if report := self._last.get(key) if key in was_final else self.judge.recall(key):
                reports[path], self.final[path] = report, key
            elif hurry and key in self._last:
                reports[path] = self._last[key]
        return reports


def _key(source: Source, documents: Documents, explain: Explain) -> str:
    """The page, and every page that it reads."""
    parts: list[str] = [source.mode, explain]
    for each in map(documents, pages_behind(source.path, documents)):
        parts += [each.text, repr((str(each.path), each.file_lines, each.cells, each.fault, each.settings))]
    return digest(*parts)
