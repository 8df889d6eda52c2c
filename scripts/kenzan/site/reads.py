"""Record what a figure or a notebook reads while it runs, and tell later whether any of it has changed."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypedDict

from kenzan.site.project import Project, current
from kenzan.store import digest

PACKAGE = Path(__file__).parents[1]


class Reads(TypedDict):
    files: dict[str, str]  # path under the project -> digest
    pages: dict[str, str]  # the files behind `formulas`, which matter only through them
    formulas: list[list[str]]  # page, key, digest


class Recorder:
    def __init__(self) -> None:
        self.reads = Reads(files={}, pages={}, formulas=[])
        self._into = self.reads["files"]

    def start(self) -> None:
        """Watch the files that this process opens from now on. An audit hook cannot be taken off again."""
        project = current()
        self._root = project.root.resolve()
        ignored = (Path(sys.prefix), PACKAGE, project.cache.parent)
        self._ignored = [
            folder.resolve() for folder in ignored if folder.resolve() not in (self._root, *self._root.parents)
        ]
        sys.addaudithook(self._audit)

    @contextmanager
    def looking_up(self) -> Iterator[None]:
        self._into = self.reads["pages"]
        try:
            yield
        finally:
            self._into = self.reads["files"]

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_CREAT):
            return
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100 (a link is known by its own name)
        if not path.is_relative_to(self._root) or any(map(path.is_relative_to, self._ignored)):
            return
        if path.parent.name == "__pycache__" and path.name.count(".") == 2:
            path = Path(source_from_cache(str(path)))
        name = path.relative_to(self._root).as_posix()
        if name not in self._into:
            self._into[name] = ""  # reading the file comes back here
            self._into[name] = fingerprint(path)


RECORDER = Recorder()  # one for the process, as the audit hook is


def fingerprint(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


def unchanged(files: dict[str, str], project: Project) -> bool:
    return all(fingerprint(project.root / name) == known for name, known in files.items())


def with_todays_pages(reads: Reads, project: Project) -> Reads | None:
    """The record after an edit to its pages, or None if the edit reached one of its formulas."""
    from kenzan.lookup import lookup  # an unchanged build does not load the reader

    pages = {name: fingerprint(project.root / name) for name in reads["pages"]}
    try:
        same = all(digest(repr(lookup(project.docs / page, key))) == known for page, key, known in reads["formulas"])
    except LookupError:
        return None
    return Reads(files=reads["files"], pages=pages, formulas=reads["formulas"]) if same else None
