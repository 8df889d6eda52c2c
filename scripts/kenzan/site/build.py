"""One build of a site.

`Build.run` checks, draws, executes and typesets, and gives Markdown with slots in the place of math.
`Build.decorate` takes each page's HTML from Markdown; `Build.finish` gives the files that pages share;
`Build.fill` puts the heavy HTML in last, after the search index has read the pages.
"""

import os
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from kenzan.checking.checker import Checker
from kenzan.checking.store import Store
from kenzan.core.verdict import Report
from kenzan.site import prose
from kenzan.site.compose import Composition
from kenzan.site.math import styles, summary
from kenzan.site.math.display import aligned
from kenzan.site.math.mathjax import MathJax
from kenzan.site.math.page import Page
from kenzan.site.math.references import References, relative
from kenzan.site.math.slots import Slots
from kenzan.site.math.typeset import Sheet
from kenzan.site.run import figures
from kenzan.site.run.notebooks import Notebook
from kenzan.site.run.project import Project
from kenzan.site.run.runs import Runner
from kenzan.syntax.source import Source, load


class Workshop:
    """The processes and caches that outlive a build, so that `serve` rebuilds quickly."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.store = Store(project.cache / "site")
        self.checker = Checker(project.cache)
        self.mathjax = MathJax()
        self._sheets: dict[str, Sheet] = {}

    def page(self, name: str, url: str, source: Source) -> Page:
        if name not in self._sheets:
            self._sheets[name] = Sheet(name, self.mathjax, self.store)
        return Page(name, url, source, self._sheets[name])

    def start(self) -> None:
        """Start what an edit will need, so that the first is as quick as the rest."""
        self.mathjax.start()
        self.checker.judge.workers.start()

    def close(self) -> None:
        self.checker.close()
        self.mathjax.close()


class Build:
    def __init__(
        self, workshop: Workshop, urls: Mapping[str, str], tally: tuple[str, str] | None, seconds: int
    ) -> None:
        """`urls` has each page's URL by its name; `tally` is the name and URL of the page to generate."""
        self._workshop, self._project = workshop, workshop.project
        self._runner = Runner(workshop.project, workshop.store, seconds)
        self.pages = {name: workshop.page(name, url, load(self._project.docs / name)) for name, url in urls.items()}
        self._tally = tally and workshop.page(*tally, Source(self._project.docs / tally[0], ""))
        self._references = References(list(self.pages.values()))
        self._notebooks = {
            name: Notebook(page, page.source.path.read_text("utf-8-sig"))
            for name, page in self.pages.items()
            if name.endswith(".ipynb") and page.source.fault is None
        }
        self._compositions: dict[str, Composition] = {}
        self._figure_failures: list[Report] = []
        self._heads: dict[str, str] = {}
        self._slots = Slots()
        self.markdown: dict[str, str] = {}
        self.images: dict[str, str] = {}  # the figures, by path under the docs folder
        self.files: dict[str, bytes] = {}  # what else to write, by path under the site

    def run(self) -> None:
        pages = list(self.pages.values())
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            checking = pool.submit(self._workshop.checker.check, [page.source.path for page in pages])
            running = {name: pool.submit(notebook.execute, self._runner) for name, notebook in self._notebooks.items()}
            drawing = [pool.submit(figures.draw, path, self._runner) for path in self._figure_files()]
            self._typeset_while(checking)
            for page, report in zip(pages, checking.result(), strict=True):
                page.report = report
            for page in sorted(pages, key=lambda page: page.name in running):
                if page.name in running:
                    running[page.name].result()
                self._compose(page)
            for future in drawing:
                self.images |= future.result().images
                self._figure_failures += future.result().failures
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _figure_files(self) -> list[Path]:
        return sorted(self._project.figures.glob("[!.]*.py"))

    def _typeset_while(self, checking: Future[list[Report]]) -> None:
        """On new pages, typeset ahead what needs no verdict."""
        for page in self.pages.values():
            for span in page.spans if page.sheet.is_new and not checking.done() else ():
                page.reach(span)
                cells = [tex for line in page.displays.get(span.start, ()) for tex in aligned(line.row.cells)]
                for tex in filter(None, cells if span.display else [span.tex]):
                    page.sheet.fetch(tex, display=span.display)

    def _compose(self, page: Page) -> None:
        notebook = self._notebooks.get(page.name)
        composition = self._compositions[page.name] = Composition(page, self._references, self._slots, notebook)
        self.markdown[page.name] = composition.markdown()
        head = summary.head(page, self._references.used_by(page), self._tally.url if self._tally else None)
        self._heads[page.name] = (notebook.download() if notebook else "") + head

    def compose_tally(self, reading_order: list[str]) -> None:
        if not (tally := self._tally):
            return
        pages = [self.pages[name] for name in dict.fromkeys([*reading_order, *self.pages]) if name in self.pages]
        marked = [(page, self._compositions[page.name].formulas.anchors) for page in pages]
        self.markdown[tally.name] = summary.TALLY.format(
            legend=self._slots.add(summary.legend()),
            table=self._slots.add(summary.table(pages, tally)),
            citations=self._slots.add(summary.citations(marked, tally)),
        )

    def decorate(self, name: str, html: str) -> str:
        page, formulas = self.pages[name], self._compositions[name].formulas

        def polish(stretch: str) -> str:
            stretch = figures.embed(page, prose.join_lines(stretch), self.images, self._project.docs)
            return self._references.in_html(page, stretch)

        html = prose.outside_code(html, polish)
        located = [(name, finding) for finding in page.failures]
        located += [(report.path.name, finding) for report in self._figure_failures for finding in report.findings]
        head = summary.failures(page, located, formulas.anchors) + self._heads[name]
        # The evidence comes last, so that a slow connection shows all the math first.
        return prose.after_title(html, self._slots.add(head)) + self._slots.add("".join(formulas.cards))

    def failures(self) -> list[Report]:
        reports = [Report(page.source.path, tuple(page.failures)) for page in self.pages.values()]
        return [report for report in reports + self._figure_failures if report.findings]

    def finish(self) -> None:
        pages = [*self.pages.values(), *filter(None, [self._tally])]
        rules = {rule for page in pages for rule in page.sheet.save()}
        self.files = styles.shared(rules, self._workshop.mathjax, self._workshop.store)
        for notebook in self._notebooks.values():
            self.files |= notebook.assets

    def fill(self, name: str, html: str) -> str:
        html = self._slots.fill(html)
        if name not in self.pages:
            return html
        # A browser would otherwise ask for the fonts only after it has laid the page out once.
        hrefs = [relative(font, self.pages[name]) for font in styles.fonts_of(html) if font in self.files]
        links = "".join(f'<link rel="preload" href="{href}" as="font" crossorigin>' for href in hrefs)
        return html.replace("</head>", links + "</head>", 1)
