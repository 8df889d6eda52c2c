"""Read pages together with those that they use, each once for as long as its text stays the same."""

from collections.abc import Callable, Collection
from pathlib import Path
from threading import Lock

from kenzan.core.diagnostic import Fault
from kenzan.meaning.page import Page, read_page
from kenzan.meaning.steps import Step
from kenzan.syntax.source import Excerpt, Source, load

DEEPEST_USE = 100
CYCLE = "`uses:` が循環しています"


def used_path(source: Source, entry: Excerpt) -> Path:
    return (source.path.parent / entry.text.replace("\0", "")).resolve()


def pages_behind(path: Path, loader: Callable[[Path], Source]) -> list[Path]:
    """The page and all that it uses, directly or not, whether or not they exist."""
    paths = [path.resolve()]
    for each in paths:
        source = loader(each)
        paths += [
            used for used in dict.fromkeys(used_path(source, entry) for entry in source.uses) if used not in paths
        ]
    return paths


class Library:
    def __init__(self, loader: Callable[[Path], Source] = load) -> None:
        self.loader = loader
        self.pages: dict[Path, Page] = {}
        self.reading: list[Path] = []
        self._lock = Lock()

    def current(self, paths: Collection[Path], loader: Callable[[Path], Source] = load) -> list[Page]:
        """The pages as `loader` finds them now. `mkdocs serve` and a notebook's kernel both outlive edits."""
        with self._lock:
            self.loader = loader
            known = {at: self.pages[at] for path in paths for at in pages_behind(path, loader) if at in self.pages}
            # A page with an unsound scope may have missed another that has since been written.
            stale = {page for at, page in known.items() if not page.sound_scope or loader(at) != page.source}
            self.pages = {at: page for at, page in self.pages.items() if stale.isdisjoint([page, *page.uses])}
            return [self.page(path) for path in paths]

    def page(self, path: Path) -> Page:
        path = path.resolve()
        if path not in self.pages:
            self.reading.append(path)
            try:
                self.pages[path] = self._read(self.loader(path))
            finally:
                self.reading.pop()
        return self.pages[path]

    def _read(self, source: Source) -> Page:
        page = Page(source)
        if source.fault:
            page.steps.append(Step(source.fault.offset, fault=source.fault))
            page.sound_scope = False
            return page
        for entry in source.uses:
            with page.reporting(entry.offset):
                self._use(page, entry)
        read_page(page)
        return page

    def _use(self, page: Page, entry: Excerpt) -> None:
        path = used_path(page.source, entry)
        if path in self.reading or len(self.reading) > DEEPEST_USE:
            cycle = " → ".join(each.name for each in [*self.reading[-DEEPEST_USE:], path])
            raise Fault(entry.offset, f"{CYCLE}（{cycle}）。どちらか一方の参照を外してください。")
        if path.suffix.lower() not in (".md", ".ipynb") or not path.is_file():
            raise Fault(
                entry.offset, f"`uses:` のページ `{entry.text}` がありません。このページからの相対パスで書きます。"
            )
        used = self.page(path)
        if not used.sound_scope:
            cycles = [step.fault.message for step in used.steps if step.fault and CYCLE in step.fault.message.code]
            if cycles:
                raise Fault(entry.offset, cycles[0])
            raise Fault(entry.offset, f"`{entry.text}` の前提か `uses:` を読めません。先にそのページを直してください。")
        page.uses += [each for each in (*used.uses, used) if each not in page.uses]
        page.scope.adopt(used.scope)


LIBRARY = Library()  # one for the process: the checker and the figures ask for the same pages
