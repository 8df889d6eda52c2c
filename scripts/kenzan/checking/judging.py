"""Read pages and judge their steps, each page in its own mode. A check that the cache can answer never loads this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kenzan.checking.cache import Answers
from kenzan.checking.documents import Documents
from kenzan.checking.facts import Placed
from kenzan.checking.findings import aborted, report_on
from kenzan.checking.reasoning import Reasoning
from kenzan.checking.reasons import find_reasons
from kenzan.core.settings import Explain, Mode
from kenzan.core.verdict import Report
from kenzan.engine.requests import FirstLook
from kenzan.meaning.library import LIBRARY
from kenzan.meaning.symbols import symbols
from kenzan.syntax.source import Source


@dataclass
class Judging:
    judge: Answers
    documents: Documents
    explain: Explain
    hurry: bool  # look for no reasons that are not known already

    def reports(self, sources: Sequence[Source]) -> list[Report]:
        """Pages share the workers best together. But a bug of ours must stop only the page that meets it."""
        try:
            return self._by_mode(sources)
        except Exception as error:
            if len(sources) == 1:
                self.judge.failures += 1
                return [aborted(sources[0], error)]
        half = len(sources) // 2
        return self.reports(sources[:half]) + self.reports(sources[half:])

    def _by_mode(self, sources: Sequence[Source]) -> list[Report]:
        reports = [Report(source.path, (), mode=Mode.NONE) for source in sources if source.mode == Mode.NONE]
        reports += self._as_declared([source for source in sources if source.mode == Mode.STRICT])
        if lenient := [source for source in sources if source.mode == Mode.AUDIT]:
            reports += [replace(report, mode=Mode.AUDIT) for report in self._audited(lenient)]
        return reports

    def _audited(self, sources: Sequence[Source]) -> list[Report]:
        from kenzan.checking import audit  # a strict check need not load the audit

        declaring = [source for source in sources if audit.declares(source)]
        pages = LIBRARY.current([source.path for source in declaring], self.documents)
        reports = map(audit.lenient, self._as_declared(declaring), pages)
        return [*reports, *audit.audited([source for source in sources if not audit.declares(source)], self.judge)]

    def _as_declared(self, sources: Sequence[Source]) -> list[Report]:
        pages = LIBRARY.current([source.path for source in sources], self.documents)
        steps = [Placed(page, step) for page in pages for step in page.steps]
        reasoning = Reasoning(self.judge)
        reasoning.settle(steps)
        asked = {page: FirstLook(page.witness) for page in pages if page.witness and page.sound_scope}
        witnesses = dict(zip(asked, self.judge.ask(list(asked.values())), strict=True))
        reasons = find_reasons(reasoning, steps, self.explain, hurry=self.hurry)
        reports = [report_on(page, reasoning.outcomes, reasons, witnesses.get(page)) for page in pages]
        if self.explain != Explain.MOVES:
            return reports
        pairs = zip(reports, pages, strict=True)
        return [replace(report, symbols=symbols(page.source, page.scope)) for report, page in pairs]
