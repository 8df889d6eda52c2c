"""One build of a site, in three stages.

`lift` takes each page's final Markdown, and gives it back with empty slots in the place of its math.
`complete` comes when all pages are known: it checks them, runs figures and notebooks, and fills the slots.
`fill` puts that heavy HTML in last, after the search index has read the pages.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from kenzan.checking.documents import Documents
from kenzan.checking.findings import aborted
from kenzan.checking.progress import Status
from kenzan.checking.project import Project
from kenzan.checking.report import Located
from kenzan.core.diagnostic import Fault
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding, Report
from kenzan.engine.requests import Explain
from kenzan.site import prose, stray
from kenzan.site.compose import Composition
from kenzan.site.math import head, styles, theme
from kenzan.site.math.display import Formulas
from kenzan.site.math.mathjax import SetupError
from kenzan.site.math.page import Page
from kenzan.site.math.places import relative
from kenzan.site.math.references import References
from kenzan.site.math.slots import Slots
from kenzan.site.math.tally import Tally
from kenzan.site.run import figures
from kenzan.site.run.notebooks import Notebook, Policy
from kenzan.site.run.outputs import Outputs
from kenzan.site.run.runs import Json, Runner
from kenzan.site.workshop import Workshop
from kenzan.syntax.source import Source

REFERENCE = re.compile(r'<a class="kz-ref" [^>]*>')


@dataclass(frozen=True)
class Options:
    language: str
    timeout: int
    symbols: str  # the name of the page with the table of symbols
    convert: Callable[[str], str]  # Markdown to HTML, as the site does it


@dataclass
class Draft:
    """A page while it is being built."""

    composition: Composition
    notebook: Notebook | None = None
    html: str = ""
    anchors: Mapping[Finding, str] = field(default_factory=dict)  # the row of each finding that has one
    errors: list[Finding] = field(default_factory=list)  # of its code, or of ours; these fail in every mode

    @property
    def page(self) -> Page:
        return self.composition.page

    def findings(self) -> list[Located]:
        """Outside strict pages, what only the typesetter objects to is a warning."""
        source, failing = self.page.source, {*self.page.report.failures, *self.errors}
        found = sorted([*self.page.failures, *self.errors], key=lambda finding: (finding.line, finding.column))
        return [
            Located(
                source.path, finding, source.cell_at(finding.line), source.mode == Mode.STRICT or finding in failing
            )
            for finding in found
        ]


class Build:
    def __init__(self, workshop: Workshop, project: Project, options: Options) -> None:
        self._workshop, self.project, self._options = workshop, project, options
        self.slots = Slots()
        self.drafts: dict[str, Draft] = {}
        self.only_checked: list[Source] = []  # pages that another plugin renders
        self.figures = figures.Figures(project.figures)
        self.reports: list[Report] = []
        self.findings: list[Located] = []
        self.watched: set[Path] = set()
        self.files: dict[str, bytes] = {}  # what else to write, by path under the site
        self._tally: tuple[Page, Tally] | None = None

    def _page(self, name: str, url: str, source: Source) -> Page:
        return Page(name, url, source, self._workshop.sheet(name, self.project.settings, self._options.language))

    def tally(self, name: str, url: str) -> str:
        """The Markdown of the page that counts the steps."""
        page = self._page(name, url, Source(self.project.docs / name, ""))
        self._tally = page, Tally(page, self.slots)
        return self._tally[1].markdown()

    def lift(self, name: str, url: str, source: Source) -> str:
        draft = self.drafts[name] = Draft(Composition(self._page(name, url, source), self.slots))
        return draft.composition.lifted(0, len(source.text))

    def lift_notebook(self, name: str, url: str, source: Source, metadata: Json, download: str | None) -> str:
        page = self._page(name, url, source)
        notebook = Notebook(page, metadata, Policy.of(self.project, source.path), download)
        draft = self.drafts[name] = Draft(Composition(page, self.slots), notebook)
        return notebook.markdown(draft.composition.lifted, self.slots)

    def complete(self, rendered: Mapping[str, str], reading_order: Sequence[str], status: Status) -> None:
        """`rendered` has the HTML of each page. The result is in `drafts`, `findings` and `files`."""
        for name, draft in self.drafts.items():
            draft.html = draft.composition.adopt_strays(rendered[name])
        pages = [draft.page for draft in self.drafts.values()]
        sources = [*(page.source for page in pages), *self.only_checked]
        self.documents = Documents(sources, self.project)
        self.reports = self._check(sources, status)
        for page, report in zip(pages, self.reports, strict=False):
            page.report = report
        self._references = References(pages)
        self._run_and_typeset(Runner(self.project, self.documents, self._workshop.store, self._options.timeout, status))
        if self._tally:
            names = dict.fromkeys([*reading_order, *self.drafts])
            self._tally[1].fill([self.drafts[name].page for name in names if name in self.drafts])
        self._collect_findings()
        self._collect_files([*pages, self._tally[0]] if self._tally else pages)

    def _check(self, sources: list[Source], status: Status) -> list[Report]:
        checker = self._workshop.checker
        reports = checker.check(sources, status.checking, explain=Explain.MOVES, documents=self.documents)
        if not self._workshop.serving:
            checker.judge.workers.rest()  # the figures and notebooks need their memory
        return reports

    def _run_and_typeset(self, runner: Runner) -> None:
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            drafts = list(self.drafts.values())
            running = {draft.page.name: pool.submit(draft.notebook.run, runner) for draft in drafts if draft.notebook}
            drawing = [pool.submit(self.figures.draw, path, runner) for path in self.figures.declared]
            formulas = {draft.page.name: self._typeset(draft) for draft in drafts}
            for future in [*drawing, *running.values()]:
                future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.watched = runner.watched | {self.project.figures, *self.figures.files}
        for draft in drafts:
            with _stopping_only(draft):
                self._decorate(draft, formulas[draft.page.name])

    def _typeset(self, draft: Draft) -> Formulas | None:
        page = draft.page
        if page.source.mode != Mode.STRICT:
            for fault in filter(None, [page.source.fault, *page.source.math]):
                if isinstance(fault, Fault):
                    page.complain(fault.offset, fault.message)
        with _stopping_only(draft):
            formulas = Formulas(page, self._references)
            draft.composition.fill(formulas)
            return formulas
        return None

    def _decorate(self, draft: Draft, formulas: Formulas | None) -> None:
        if formulas is None:
            return
        page, download, draft.anchors = draft.page, "", formulas.anchors
        if notebook := draft.notebook:
            notebook.page = page
            notebook.fill(Outputs(formulas, self.slots, self._options.convert), self.slots)
            draft.errors += notebook.errors
            self.files |= notebook.assets
            download = notebook.download()

        def polish(stretch: str) -> str:
            return self._references.in_html(
                page, self.figures.embed(page, prose.join_lines(stretch), self.project.docs)
            )

        html = prose.outside_code(draft.html, polish)
        symbols = self.drafts.get(self._options.symbols)
        top = head.head(page, self._references, self._tally and self._tally[0].url, symbols.page if symbols else None)
        draft.html = prose.after_title(html, self.slots.add(download + top)) + self.slots.add(formulas.appendix())

    def _collect_findings(self) -> None:
        by_page = {name: draft.findings() for name, draft in self.drafts.items()}
        pageless = self.figures.failures()
        for source, report in zip(self.only_checked, self.reports[len(self.drafts) :], strict=True):
            pageless += [Located(source.path, finding, source.cell_at(finding.line)) for finding in report.failures]
        self.findings = [*(each for found in by_page.values() for each in found), *pageless]
        if self._workshop.serving and any(each.fails for each in self.findings):
            failing = {name: [each for each in found if each.fails] for name, found in by_page.items()}
            for name, draft in self.drafts.items():
                others = [
                    (self.drafts[other].page, len(found)) for other, found in failing.items() if found and other != name
                ]
                own = [(name, each.finding) for each in failing[name]]
                own += [(each.path.name, each.finding) for each in pageless]
                panel = head.failures(draft.page, own, draft.anchors, others)
                draft.html = prose.after_title(draft.html, self.slots.add(panel))

    def _collect_files(self, pages: Sequence[Page]) -> None:
        rules = {rule for page in pages for rule in page.sheet.save()}
        self.files |= styles.shared(rules, self._workshop.mathjax, self._workshop.store, self._options.language)

    def excerpt(self, name: str, html: str, url: str) -> str:
        """A part of a page, as the page at `url` shows it."""
        page = self.drafts[name].page

        def linked(stretch: str) -> str:
            stretch = self._references.in_html(page, prose.join_lines(stretch))
            return REFERENCE.sub(lambda link: theme.excerpt(link[0], page, url), stretch)

        html = stray.replace(html, lambda tex, display, _: page.sheet.math(tex, display=display).html)
        return self.slots.fill(prose.outside_code(html, linked), lambda _, slot: theme.excerpt(slot, page, url))

    def fill(self, name: str, html: str) -> str:
        html = theme.page(self.slots.fill(html), self._options.language)
        if name not in self.drafts:
            return html
        # A browser would otherwise ask for the fonts only after it has laid the page out once.
        hrefs = [relative(font, self.drafts[name].page) for font in styles.fonts_of(html) if font in self.files]
        links = "".join(f'<link rel="preload" href="{href}" as="font" crossorigin>' for href in hrefs)
        return html.replace("</head>", links + "</head>", 1)


@contextmanager
def _stopping_only(draft: Draft) -> Iterator[None]:
    """A bug of ours fails the page that meets it, and the others are still reported on."""
    try:
        yield
    except (SetupError, OSError):
        raise
    except Exception as error:
        draft.errors += aborted(draft.page.source, error).findings
