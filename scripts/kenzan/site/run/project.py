"""The site that a figure or a notebook belongs to, in a build and when it is run by hand."""

import os
import pickle
import sys
from functools import cache
from pathlib import Path

from kenzan.checking.documents import Documents
from kenzan.checking.project import Project, nearest
from kenzan.core.diagnostic import message

VARIABLE = "KENZAN_PROJECT"


def handed_over(documents: Documents, folder: Path) -> dict[str, str]:
    """The environment in which a child process sees the build's own pages, some of which are in no file."""
    (folder / "documents").write_bytes(pickle.dumps(documents))
    return {VARIABLE: str(folder / "documents")}


@cache
def _from_the_build() -> Documents:
    documents: Documents = pickle.loads(Path(os.environ[VARIABLE]).read_bytes())
    return documents


def documents() -> Documents:
    """By hand, the pages are read afresh each time: a notebook's kernel outlives edits."""
    return _from_the_build() if VARIABLE in os.environ else Documents(project=current())


def current() -> Project:
    if VARIABLE in os.environ:
        project = _from_the_build().project
    else:
        project = nearest(Path(sys.argv[0]).resolve().parent) or nearest(Path())
    if project is None:
        raise LookupError(str(message("running.no-site")))
    return project
