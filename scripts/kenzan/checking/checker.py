"""Check pages: read them, judge their steps, and report."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Self

from kenzan.checking.cache import Answers, Progress
from kenzan.checking.pool import Failure
from kenzan.checking.reasoning import Placed, Reasoning, failed
from kenzan.checking.store import digest
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, Node, is_endless
from kenzan.core.verdict import Finding, Outcome, Report, Verdict
from kenzan.engine.requests import FirstLook
from kenzan.meaning.library import LIBRARY, pages_behind
from kenzan.meaning.page import Page
from kenzan.meaning.steps import Step
from kenzan.syntax.source import Source, load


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

    def _counting(self, progress: Progress | None) -> Answers:
        judge = self.judge
        judge.progress, judge.done, judge.total, judge.failures = progress or (lambda done, total: None), 0, 0, 0
        return judge

    def audit(self, paths: Iterable[Path], progress: Progress | None = None) -> list[Report]:
        """Check pages that declare nothing. The `givens` of each report are the inferred ones."""
        from kenzan.infer.pages import audited  # a build or a strict check need not load the audit

        judge, sources = self._counting(progress), [load(path) for path in paths]
        keys = [digest("audit", source.text, repr((source.file_lines, source.fault))) for source in sources]
        known = [judge.recall(key, source.path) for key, source in zip(keys, sources, strict=True)]
        fresh = iter(audited([source for source, report in zip(sources, known, strict=True) if not report], judge))
        reports = [report or next(fresh) for report in known]
        for key, report, recalled in zip(keys, reports, known, strict=True):
            if not (recalled or judge.failures):
                judge.keep(key, report)
        return reports

    def check(self, paths: Iterable[Path], progress: Progress | None = None) -> list[Report]:
        loader, judge = cache(load), self._counting(progress)
        keys = [(path, _key(path, loader)) for path in paths]
        reports = {path: judge.recall(key, path) for path, key in keys}
        changed = [path for path, report in reports.items() if report is None]
        pages = dict(zip(changed, LIBRARY.current(changed, loader), strict=True))
        reasoning = Reasoning(judge)
        reasoning.settle([Placed(page, step) for page in pages.values() for step in page.steps])
        scoped = [page for page in pages.values() if page.witness and page.sound_scope]
        witnesses = dict(
            zip(scoped, judge.ask([FirstLook(page.witness) for page in scoped if page.witness]), strict=True)
        )
        found = []
        for path, key in keys:
            found.append(reports[path] or report_on(path, pages[path], reasoning.outcomes, witnesses.get(pages[path])))
            if path in pages and not judge.failures:
                judge.keep(key, found[-1])
        return found


def _key(path: Path, loader: Callable[[Path], Source]) -> str:
    """The page, and every page that it reads."""
    sources = map(loader, pages_behind(path, loader))
    return digest(*(repr((str(each.path), each.text, each.file_lines, each.fault)) for each in sources))


def _finding(source: Source, step: Step, outcome: Outcome) -> Finding:
    line, column, excerpt = source.locate(step.offset)
    if step.fault:
        fault_line, fault_column, _ = source.locate(step.fault.offset)
        column = fault_column if fault_line == line else column
        outcome = outcome if fault_line == line else Outcome(outcome.verdict, f"{fault_line} 行目: {outcome.detail}")
    return Finding(step.offset, line, column, excerpt, step.relation, outcome, step.left, step.right)


def report_on(path: Path, page: Page, outcomes: dict[Step, Outcome], witness: Outcome | Failure | None) -> Report:
    source = page.source
    findings = [_finding(source, step, outcomes[step]) for step in page.steps]
    witness = failed(witness) if isinstance(witness, Failure) else witness
    if witness and not witness.verdict.passes:
        findings.insert(0, _finding(source, Step(source.givens[0].offset), Outcome(Verdict.UNREADABLE, witness.detail)))
    uses = tuple(used.source.path for used in page.uses)
    return Report(
        path, tuple(findings), tuple(line.text for line in source.givens), uses, any(map(_takes_finite, page.steps))
    )


def _takes_finite(step: Step) -> bool:
    return step.problem is not None and any(_is_taken_finite(node, step.problem) for node in step.problem.claim.parts)


def _is_taken_finite(node: Node, problem: Problem) -> bool:
    if node.op in (Op.EXPECT, Op.ORDER):  # an order in probability is found from a second moment
        return problem.is_random(node)
    if node.op in (Op.INT, Op.SUM) and node.domain.op == Op.SET:
        return True
    return (node.op in EXTREMA or is_endless(node)) and any(
        part.op == Op.CALL and node.name in part.free for part in node.parts
    )
