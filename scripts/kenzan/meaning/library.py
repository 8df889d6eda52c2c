"""Read pages together with those that they use, each once for as long as its text stays the same."""

from collections.abc import Collection
from pathlib import Path
from threading import Lock

from kenzan.core.diagnostic import Fault
from kenzan.meaning.page import Page, read_page
from kenzan.meaning.rows.steps import Step
from kenzan.syntax.source import PAGE_SUFFIXES, Excerpt, Source, load
from kenzan.syntax.uses import Loader, absolute, pages_behind, used_by, used_path


class Library:
    def __init__(self, loader: Loader = load) -> None:
        self.loader = loader
        self.pages: dict[Path, Page] = {}
        self._lock = Lock()

    def current(self, paths: Collection[Path], loader: Loader = load) -> list[Page]:
        """The pages as `loader` finds them now. `mkdocs serve` and a notebook's kernel both outlive edits."""
        with self._lock:
            self.loader = loader
            known = {at: self.pages[at] for path in paths for at in pages_behind(path, loader) if at in self.pages}
            # A page with an unsound scope may have missed another that has since been written.
            stale = {page for at, page in known.items() if not page.sound_scope or loader(at) != page.source}
            self.pages = {at: page for at, page in self.pages.items() if stale.isdisjoint([page, *page.uses])}
            return [self.page(path) for path in paths]

    def page(self, path: Path) -> Page:
        """What it uses is read first. A loop does that, since a chain of pages may be longer than the stack."""
        trail = [absolute(path)]
        while absolute(path) not in self.pages:
            source = self.loader(trail[-1])
            waiting = [used for used in used_by(source) if used not in self.pages and used not in trail]
            if waiting:
                trail.append(waiting[0])
            else:
                self.pages[trail[-1]] = self._read(source, trail)
                trail.pop()
        return self.pages[absolute(path)]

    def _read(self, source: Source, trail: list[Path]) -> Page:
        page = Page(source)
        if source.fault:
            page.steps.append(Step(source.fault.offset, fault=source.fault))
            page.sound_scope = False
            return page
        for entry in source.uses:
            with page.reporting(entry.offset):
                self._use(page, entry, trail)
        read_page(page)
        return page

    def _use(self, page: Page, entry: Excerpt, trail: list[Path]) -> None:
        path = used_path(page.source, entry)
        if path in trail:
            cycle = " → ".join(each.name for each in [*trail[trail.index(path) :], path])
            raise Fault(entry.offset, "document.uses-cycle", cycle=cycle)
        used = self.pages[path]
        faults = {step.fault.message.code: step.fault for step in used.steps if step.fault}
        if "document.cannot-open" in faults or not (used.source.notebook or path.suffix.lower() in PAGE_SUFFIXES):
            raise Fault(entry.offset, "document.uses-missing", page=entry.text)
        if "document.uses-cycle" in faults:
            raise Fault(entry.offset, faults["document.uses-cycle"].message)
        if not used.sound_scope:
            raise Fault(entry.offset, "document.uses-unreadable", page=entry.text)
        page.uses = list(dict.fromkeys([*page.uses, *used.uses, used]))
        page.scope.adopt(used.scope)


LIBRARY = Library()  # one for the process: the checker and the figures ask for the same pages
