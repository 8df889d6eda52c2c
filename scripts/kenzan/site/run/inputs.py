"""Record what a figure or a notebook reads while it runs, and tell later whether any of it has changed."""

import hashlib
import os
import sys
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypedDict

from kenzan.checking.store import PACKAGE, digest
from kenzan.core.tree import Node
from kenzan.export.lookup import lookup
from kenzan.meaning.library import pages_behind
from kenzan.site.run.project import Project, current
from kenzan.syntax.source import load


class Reads(TypedDict):
    files: dict[str, str]  # path under the project -> digest
    pages: dict[str, str]  # the files behind `formulas`, which matter only through them
    formulas: list[list[str]]  # page, key, digest


class Recorder:
    def __init__(self) -> None:
        self.reads = Reads(files={}, pages={}, formulas=[])
        self._paused = False

    def start(self) -> None:
        """Watch the files that this process opens from now on. An audit hook cannot be taken off again."""
        project = current()
        self._root = project.root
        ignored = (Path(sys.prefix), PACKAGE, project.cache.parent)
        self._ignored = [folder for folder in ignored if not self._root.is_relative_to(folder)]
        sys.addaudithook(self._audit)

    def formula(self, project: Project, page: str, key: str) -> Node:
        self._paused = True
        try:
            if all(page != known for known, *_ in self.reads["formulas"]):
                for path in pages_behind(project.docs / page, load):
                    self.reads["pages"][os.path.relpath(path, project.root)] = fingerprint(path)
            node = lookup(project.docs / page, key)
        finally:
            self._paused = False
        if (entry := [page, key, digest(repr(node))]) not in self.reads["formulas"]:
            self.reads["formulas"].append(entry)
        return node

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or self._paused or isinstance(arguments[0], int) or arguments[2] & os.O_CREAT:
            return
        path = Path(os.path.normpath(Path.cwd() / os.fsdecode(arguments[0])))
        if not path.is_relative_to(self._root) or any(map(path.is_relative_to, self._ignored)):
            return
        if path.parent.name == "__pycache__" and path.name.count(".") == 2:
            path = Path(source_from_cache(str(path)))
        files, name = self.reads["files"], path.relative_to(self._root).as_posix()
        if name not in files:
            files[name] = ""  # reading the file comes back here
            files[name] = fingerprint(path)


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
    today = Recorder()
    try:
        for page, key, _ in reads["formulas"]:
            today.formula(project, page, key)
    except LookupError:
        return None
    today.reads["files"] = reads["files"]
    return today.reads if today.reads["formulas"] == reads["formulas"] else None
