"""One build of a site, in three stages.

`lift` takes each page's final Markdown, and gives it back with empty slots in the place of its math.
`complete` comes when all pages are known: it checks them, runs figures and notebooks, and fills the slots.
`fill` puts that heavy HTML in last, after the search index has read the pages.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from click import unstyle

from kenzan.checking.pool import CORES, MOST_WORKERS
from kenzan.checking.progress import Status
from kenzan.checking.project import Project
from kenzan.checking.report import Located, advice, blocks
from kenzan.core.diagnostic import message, say
from kenzan.site import prose, stray
from kenzan.site.draft import Draft
from kenzan.site.math import head, styles, theme
from kenzan.site.math.page import Page
from kenzan.site.math.places import relative
from kenzan.site.math.references import References
from kenzan.site.math.slots import Slots
from kenzan.site.math.tally import Tally
from kenzan.site.renderings import inputs_of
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


class Build:
    def __init__(self, workshop: Workshop, project: Project, options: Options) -> None:
        self._workshop, self.project, self._options = workshop, project, options
        self.slots = Slots()
        self.drafts: dict[str, Draft] = {}
        self.only_checked: list[Source] = []  # pages that another plugin renders
        self.figures = figures.Figures(project.figures)
        self.findings: list[Located] = []
        self.watched: set[Path] = set()
        self.files: dict[str, bytes] = {}  # what else to write, by path under the site
        self._tally: tuple[Page, Tally] | None = None

    def _page(self, name: str, url: str, source: Source) -> Page:
        return self._workshop.page(name, url, source, self._options.language)

    def tally(self, name: str, url: str) -> str:
        """The Markdown of the page that counts the steps."""
        page = self._page(name, url, Source(self.project.docs / name, "", settings=self.project.settings))
        self._tally = page, Tally(page, self.slots)
        return self._tally[1].markdown()

    def lift(self, name: str, url: str, source: Source) -> str:
        draft = self.drafts[name] = Draft(self._page(name, url, source), self.slots)
        return draft.lifted(0, len(source.text))

    def lift_notebook(self, name: str, url: str, source: Source, metadata: Json, download: str | None) -> str:
        page = self._page(name, url, source)
        notebook = Notebook(page, metadata, Policy.of(self.project, source.path), download)
        draft = self.drafts[name] = Draft(page, self.slots, notebook)
        return notebook.markdown(draft.lifted, self.slots)

    def complete(self, rendered: Mapping[str, str], reading_order: Sequence[str], status: Status) -> None:
        """`rendered` has the HTML of each page. The result is in `drafts`, `findings` and `files`."""
        for name, draft in self.drafts.items():
            draft.html = draft.adopt_strays(rendered[name])
        pages = [draft.page for draft in self.drafts.values()]
        sources = [*(page.source for page in pages), *self.only_checked]
        self.checked = self._workshop.check(sources, self.project, status.checking)
        for page, report in zip(pages, self.checked.reports, strict=False):
            page.report = report
        self._references = References(pages)
        site = (self._options.language, self._options.symbols, self._tally[0].url if self._tally else "")
        self._inputs = inputs_of(pages, self.checked.final, self._workshop.mathjax.version, *site)
        runner = Runner(self.project, self.checked.documents, self._workshop.store, self._options.timeout, status)
        self._run_and_typeset(runner)
        for draft in self.drafts.values():
            with draft.alone_at_fault():
                self._decorate(draft)
        if self._tally:
            names = dict.fromkeys([*reading_order, *self.drafts])
            self._tally[1].fill([self.drafts[name].page for name in names if name in self.drafts])
        self._collect_findings()
        self._save()

    def _run_and_typeset(self, runner: Runner) -> None:
        # A notebook takes two processes, and several times the memory of a figure.
        share = max(min(CORES, MOST_WORKERS) // 2, 1)
        kernels, painters = ThreadPoolExecutor(share), ThreadPoolExecutor(share)
        try:
            runs = [kernels.submit(draft.notebook.run, runner) for draft in self.drafts.values() if draft.notebook]
            runs += [painters.submit(self.figures.draw, path, runner) for path in self.figures.declared]
            for name, draft in self.drafts.items():
                with draft.alone_at_fault(), runner.status.doing(message("building.typesetting", name=name)):
                    self._typeset(draft)
            for run in runs:
                run.result()
        finally:
            for pool in (kernels, painters):
                pool.shutdown(wait=False, cancel_futures=True)
        self.watched = runner.watched | {self.project.figures, *self.figures.files}

    def _typeset(self, draft: Draft) -> None:
        name = draft.page.name
        if name in self._inputs and (known := self._workshop.renderings.get(name, self._inputs[name])):
            draft.rendering, draft.is_recalled = known, True
        else:
            symbols = self.drafts.get(self._options.symbols)
            draft.render(self._references, self._tally and self._tally[0].url, symbols.page if symbols else None)
        draft.fill()

    def _decorate(self, draft: Draft) -> None:
        page, top = draft.page, draft.rendering.head
        if notebook := draft.notebook:
            notebook.page = page
            notebook.fill(Outputs(page, self._references, self.slots, self._options.convert), self.slots)
            draft.errors += notebook.errors
            self.files |= notebook.assets
            top = notebook.download() + top

        def polish(stretch: str) -> str:
            stretch = self.figures.embed(page, prose.join_lines(stretch), self.project.docs)
            return self._references.in_html(page, stretch)

        html = prose.outside_code(draft.html, polish)
        draft.html = prose.after_title(html, self.slots.add(top)) + self.slots.add(draft.rendering.appendix)

    def _collect_findings(self) -> None:
        by_page = {name: draft.findings() for name, draft in self.drafts.items()}
        pageless = self.figures.failures()
        for source, report in zip(self.only_checked, self.checked.reports[len(self.drafts) :], strict=True):
            pageless += [Located(source.path, finding, source.cell_at(finding.line)) for finding in report.failures]
        self.findings = [*(each for found in by_page.values() for each in found), *pageless]
        if self._workshop.serving and any(each.fails for each in self.findings):
            failures = {name: [each for each in found if each.fails] for name, found in by_page.items()}
            self._show_failures(failures, pageless)

    def _show_failures(self, by_page: Mapping[str, list[Located]], pageless: list[Located]) -> None:
        """Every page lists its own and the figures', and names the other pages that fail."""
        failing = [(self.drafts[name].page, len(found)) for name, found in by_page.items() if found]
        for name, draft in self.drafts.items():
            own = [(name, each.finding) for each in by_page[name]]
            own += [(each.path.name, each.finding) for each in pageless]
            others = [(page, count) for page, count in failing if page is not draft.page]
            panel = head.failures(draft.page, own, draft.anchors, others)
            draft.html = prose.after_title(draft.html, self.slots.add(panel))

    def _save(self) -> None:
        rules = self._tally[0].sheet.save() if self._tally else set()
        for name, draft in self.drafts.items():
            if not draft.is_recalled:
                draft.rendering.rules = sorted(draft.page.sheet.save())
                # What is wrong is found while rendering, and a notebook's outputs share its sheet.
                if name in self._inputs and not (draft.notebook or draft.findings()):
                    self._workshop.renderings.put(name, self._inputs[name], draft.rendering)
            rules.update(draft.rendering.rules)
        self.files |= styles.shared(rules, self._workshop.mathjax, self._workshop.store, self._options.language)

    def told(self, *, everything: bool) -> tuple[list[str], str]:
        """For the log: the warnings, and one text with all the failures."""
        language = self._options.language
        found = [replace(each, path=Path(os.path.relpath(each.path))) for each in self.findings]
        warnings = blocks([each for each in found if not each.fails], language, everything=everything)
        parts = []
        if failures := [each for each in found if each.fails]:
            parts.append(say(message("building.failures", count=len(failures)), language))
            parts += blocks(failures, language, everything=everything) + advice(self.checked.reports, language)
        return [*map(unstyle, warnings)], unstyle("\n\n".join(parts))

    def excerpt(self, name: str, html: str, url: str) -> str:
        """A part of a page, as the page at `url` shows it."""
        page = self.drafts[name].page

        def linked(stretch: str) -> str:
            stretch = self._references.in_html(page, prose.join_lines(stretch))
            return REFERENCE.sub(lambda link: theme.excerpt(link[0], page, url), stretch)

        html = stray.replace(html, lambda tex, display, _: page.sheet.math(tex, display=display).html)
        return self.slots.fill(prose.outside_code(html, linked), lambda slot: theme.excerpt(slot, page, url))

    def fill(self, name: str, html: str) -> str:
        html = self.slots.fill(theme.page(html, self._options.language))
        if name not in self.drafts:
            return html
        # A browser would otherwise ask for the fonts only after it has laid the page out once.
        hrefs = [relative(font, self.drafts[name].page) for font in styles.fonts_of(html) if font in self.files]
        links = "".join(f'<link rel="preload" href="{href}" as="font" crossorigin>' for href in hrefs)
        return html.replace("</head>", links + "</head>", 1)
