"""A page while it is being built."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from kenzan.checking.report import Located
from kenzan.core.diagnostic import Fault
from kenzan.core.settings import Mode
from kenzan.core.verdict import Finding
from kenzan.site.compose import Composition
from kenzan.site.math import head
from kenzan.site.math.display import Formulas
from kenzan.site.math.mathjax import SetupError
from kenzan.site.math.page import Page
from kenzan.site.math.references import References
from kenzan.site.renderings import Rendering
from kenzan.site.run.notebooks import Notebook


@dataclass
class Draft:
    composition: Composition
    notebook: Notebook | None = None
    html: str = ""
    rendering: Rendering = field(default_factory=lambda: Rendering([], "", ""))
    is_recalled: bool = False  # whether the rendering is that of an earlier build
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

    def render(self, references: References, tally_url: str | None, symbols: Page | None) -> None:
        page = self.page
        if page.source.mode != Mode.STRICT:  # the checker will not object to these
            for fault in (page.source.fault, *page.source.math):
                if isinstance(fault, Fault):
                    page.complain(fault.offset, fault.message)
        formulas = Formulas(page, references)
        typeset = self.composition.typeset(formulas)
        self.rendering = Rendering(typeset, head.head(page, references, tally_url, symbols), formulas.appendix())
        self.anchors = formulas.anchors

    @contextmanager
    def alone_at_fault(self) -> Iterator[None]:
        """A bug of ours fails the page that meets it, and the others are still reported on."""
        try:
            yield
        except (SetupError, OSError):
            raise
        except Exception as error:
            from kenzan.checking.findings import aborted  # which would load all of the reader for every build

            self.errors += aborted(self.page.source, error).findings
