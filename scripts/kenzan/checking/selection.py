"""Which files the command checks: those that a build would publish."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kenzan.checking.documents import Documents
from kenzan.checking.project import CONFIG_NAMES, JUPYTER, Project, nearest
from kenzan.syntax.source import MARKDOWN_SUFFIXES, PAGE_SUFFIXES
from kenzan.syntax.uses import absolute, pages_behind

DRAFT = re.compile(r"^draft: *(?:true|yes|on)\b", re.M | re.I)
# Any other plugin may write pages, or write into them.
PLAIN_PLUGINS = re.compile(
    rf"kenzan|{JUPYTER}|search|blog|tags|social|offline|privacy|minify|redirects|glightbox|rss|git-.*"
)


@dataclass
class Selection:
    documents: Documents
    pages: list[Path] = field(default_factory=list)
    unpublished: list[Path] = field(default_factory=list)

    def add_folder(self, folder: Path) -> None:
        self._add_published(files_under(folder))

    def _add_published(self, paths: Iterable[Path]) -> None:
        for path in filter(is_page, paths):
            (self.pages if self._is_published(path) else self.unpublished).append(path)

    def add_affected(self, changed: Sequence[Path]) -> None:
        """The changed pages, and those that read one of them or a page that is gone."""
        self._add_published(path for path in changed if path.exists())
        touched = set(map(absolute, changed))
        everything = any(path.name in CONFIG_NAMES for path in changed)
        sites = [nearest(path.parent) for path in changed] or [nearest(Path())]
        for folder in dict.fromkeys(Path(os.path.relpath(site.docs)) if site else Path() for site in sites):
            pages = filter(is_page, files_under(folder))
            self._add_published(page for page in pages if everything or self._reads(page, touched))

    def _reads(self, page: Path, touched: set[Path]) -> bool:
        behind = pages_behind(page, self.documents)
        has_snippets = any(source.file_lines and not source.notebook for source in map(self.documents, behind))
        return has_snippets or any(path in touched or not path.exists() for path in behind)

    def _is_published(self, path: Path) -> bool:
        project = nearest(path.parent)
        if not project or not absolute(path).is_relative_to(project.docs):
            return True
        from pathspec import GitIgnoreSpec  # as MkDocs matches them

        name = absolute(path).relative_to(project.docs)
        if GitIgnoreSpec.from_lines(project.unpublished.splitlines()).match_file(name):
            return False
        if path.suffix.lower() in MARKDOWN_SUFFIXES:
            return not self._is_draft(path, project)
        return project.is_jupyters(absolute(path)) if JUPYTER in project.plugins else project.notebooks

    def _is_draft(self, path: Path, project: Project) -> bool:
        blog, source = project.plugins.get("blog"), self.documents(path)
        if blog is None or blog.get("draft"):
            return False
        posts = project.docs / blog.get("post_dir", "{blog}/posts").format(blog=blog.get("blog_dir", "blog"))
        return absolute(path).is_relative_to(posts) and bool(DRAFT.search(source.text, 0, source.body))

    def page_writers(self) -> list[str]:
        """The hooks and plugins whose text only a build can see."""
        names: list[str] = []
        for project in filter(None, map(nearest, dict.fromkeys(page.parent for page in self.pages))):
            names += ["hooks"] if project.has_hooks else []
            names += [name for name in project.plugins if not PLAIN_PLUGINS.fullmatch(name)]
        return list(dict.fromkeys(names))


def is_page(path: Path) -> bool:
    if path.suffix == ".py":
        project = nearest(path.parent)
        return bool(project and absolute(path).is_relative_to(project.docs) and project.is_jupyters(absolute(path)))
    return path.suffix.lower() in PAGE_SUFFIXES


def files_under(folder: Path) -> list[Path]:
    return sorted(_walk(folder, ()))


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, as MkDocs follows them, unless they lead back up."""
    if folder.resolve() in above:
        return
    _, folders, files = next(os.walk(folder), ("", [], []))
    yield from (folder / name for name in files if not name.startswith("."))
    for name in folders:
        if not name.startswith(".") and name != "node_modules":
            yield from _walk(folder / name, (*above, folder.resolve()))
