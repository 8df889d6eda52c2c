"""The typeset parts of pages, kept for as long as nothing that they show has changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kenzan.checking.store import Store, digest, toolchain
from kenzan.site.math.page import Page

# Any number or label that a text might refer to
BRACKETED = re.compile(r"(?:[(（]|ref\s*\{)\s*([^(){}（）]+?)\s*[)）}]")


@dataclass
class Rendering:
    formulas: list[str]  # one for each of the page's spans
    head: str
    appendix: str
    rules: list[str] = field(default_factory=list)  # the CSS that they need


class Renderings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._recent: dict[str, tuple[str, dict[str, Any]]] = {}

    def get(self, name: str, inputs: str) -> Rendering | None:
        if name not in self._recent and (stored := self._store.get(digest("rendering", name))):
            self._recent[name] = stored
        known, parts = self._recent.get(name, ("", {}))
        return Rendering(**parts) if known == inputs else None

    def put(self, name: str, inputs: str, rendering: Rendering) -> None:
        self._recent[name] = inputs, vars(rendering)
        self._store.put(digest("rendering", name), self._recent[name])


def inputs_of(pages: Sequence[Page], checks: Mapping[Path, str], *site: str) -> dict[str, str]:
    """A digest of all that each page's rendering may show. `checks` has one of each final report and its sources.

    A page shows rows of those that it uses and refers to, and of others only their titles and addresses.
    """
    common = digest(toolchain(), *site, *(part for page in pages for part in (page.name, page.url, page.title)))
    by_path = {page.source.path: page for page in pages}
    owners: dict[str, list[Page]] = {}
    for page in pages:
        for name in (*page.numbered, *page.labelled):
            owners.setdefault(name, []).append(page)
    labels = {label for page in pages for label in page.labelled}
    found = {}
    for page in pages:
        near = [page, *(by_path[path] for path in page.report.uses if path in by_path)]
        names = {name for each in near for name in BRACKETED.findall(each.source.text)}
        elsewhere = names - (page.numbered.keys() - labels)
        shown = {each.source.path for each in near}
        shown |= {owner.source.path for name in elsewhere for owner in owners.get(name, ())}
        if all(path in checks for path in shown):
            found[page.name] = digest(common, *sorted(checks[path] for path in shown))
    return found
