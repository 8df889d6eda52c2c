"""What a figure or a notebook has read, and whether any of it has changed since."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR
from typing import Self

from kenzan.checking.documents import Documents
from kenzan.checking.store import digest
from kenzan.core.tree import Node
from kenzan.syntax.uses import pages_behind

BY_PRODUCTS = {"__pycache__", ".cache", ".ipynb_checkpoints"}  # they come and go in a folder, and are no data


@dataclass
class Reads:
    """Paths are relative to the site's folder, and each has a fingerprint."""

    contents: dict[str, str] = field(default_factory=dict)  # files that were read, and folders that were listed
    statuses: dict[str, str] = field(default_factory=dict)  # paths that were only asked about
    variables: dict[str, str] = field(default_factory=dict)  # of the environment
    pages: dict[str, str] = field(default_factory=dict)  # those behind `formulas`, which matter only through them
    formulas: list[list[str]] = field(default_factory=list)  # page, key, fingerprint
    written: list[str] = field(default_factory=list)
    doubt: str = ""  # a way in which it may have read more, unseen

    def formula(self, documents: Documents, page: str, key: str) -> Node:
        from kenzan.export.lookup import lookup  # an unchanged build has no use for it

        assert documents.project
        root, path = documents.project.root, documents.project.docs / page
        if all(page != known for known, *_ in self.formulas):
            for each in pages_behind(path, documents):
                self.pages[os.path.relpath(each, root)] = _page(each, documents)
        node = lookup(path, key, documents)
        if (entry := [page, key, digest(repr(node))]) not in self.formulas:
            self.formulas.append(entry)
        return node

    def today(self, documents: Documents) -> Self | None:
        """The record with the pages as they are now, or None if the run might come out differently."""
        assert documents.project
        root = documents.project.root
        unchanged = (
            not self.doubt
            and all(contents(root / name) == known for name, known in self.contents.items())
            and all(status(root / name) == known for name, known in self.statuses.items())
            and all(variable(name) == known for name, known in self.variables.items())
        )
        if not unchanged:
            return None
        if all(_page(root / name, documents) == known for name, known in self.pages.items()):
            return self
        today = type(self)(self.contents, self.statuses, self.variables, written=self.written)
        try:
            for page, key, _ in self.formulas:
                today.formula(documents, page, key)
        except Exception:  # the run itself will say what is wrong
            return None
        return today if today.formulas == self.formulas else None

    @property
    def to_watch(self) -> set[str]:
        """Not what the run writes, or each build would set off the next."""
        return {*self.contents, *(name for name, known in self.statuses.items() if known != "folder")} - {*self.written}


def _page(path: Path, documents: Documents) -> str:
    source = documents(path)
    return digest(source.text, repr(source.settings))


def contents(path: Path) -> str:
    try:
        if path.is_dir():
            return digest(*sorted({entry.name for entry in path.iterdir()} - BY_PRODUCTS))
        if not path.is_file():
            return "absent"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return "absent"


def status(path: Path) -> str:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return "absent"
    return "folder" if S_ISDIR(found.st_mode) else f"{found.st_size} {found.st_mtime_ns}"


def variable(name: str) -> str:
    """Only a digest is kept, since the value may be a secret."""
    return digest(repr(os.environ.get(name)))
