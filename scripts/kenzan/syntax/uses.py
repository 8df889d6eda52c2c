"""Follow `uses:` from page to page."""

import os
from collections.abc import Callable
from pathlib import Path

from kenzan.syntax.source import Excerpt, Source

Loader = Callable[[Path], Source]


def absolute(path: Path) -> Path:
    """Links are not resolved: as for MkDocs, a page in a linked folder lies where the link is."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def used_path(source: Source, entry: Excerpt) -> Path:
    return absolute(source.path.parent / entry.text.replace("\0", ""))


def pages_behind(path: Path, loader: Loader) -> list[Path]:
    """The page and all that it uses, directly or not, whether or not they exist."""
    paths, seen = [absolute(path)], {absolute(path)}
    for each in paths:
        fresh = [used for used in used_by(loader(each)) if used not in seen]
        paths += fresh
        seen.update(fresh)
    return paths


def used_by(source: Source) -> list[Path]:
    return list(dict.fromkeys(used_path(source, entry) for entry in source.uses))
