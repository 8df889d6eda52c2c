"""A notebook as Markdown, so that it becomes a page like any other."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from kenzan.checking.project import JUPYTER, Project, matches
from kenzan.core.diagnostic import Text, message
from kenzan.core.verdict import Finding, Outcome, Verdict
from kenzan.site.math.page import Page
from kenzan.site.math.places import relative
from kenzan.site.math.slots import Slots
from kenzan.site.run.outputs import OPTION, Outputs, published
from kenzan.site.run.runs import Json, Runner
from kenzan.syntax.cells import Cell

EXECUTE = Path(__file__).with_name("execute.py")
IMPORT = re.compile(r"^\s*(?:import|from) kenzan\b", re.M)
ATTACHMENT = re.compile(r"""attachment:([^\s"')]+)""")
# The tags of nbconvert's manual and of Jupyter Book, by mkdocs-jupyter's names for them.
REMOVERS = {
    "remove_cell_tags": ["remove-cell", "remove_cell"],
    "remove_input_tags": ["remove-input", "remove_input"],
    "remove_all_outputs_tags": ["remove-output", "remove_output"],
}


@dataclass(frozen=True)
class Policy:
    """How notebooks are run and shown: in our own way, or by the options of mkdocs-jupyter if the site lists it."""

    execute: bool = True
    allow_errors: bool = False
    kernel: str = ""
    show_input: bool = True
    removers: Mapping[str, list[str]] = field(default_factory=lambda: REMOVERS)

    @classmethod
    def of(cls, project: Project, path: Path) -> "Policy":
        if (options := project.plugins.get(JUPYTER)) is None:
            return cls()
        return cls(
            options["execute"] and not matches(path, options["execute_ignore"]),
            options["allow_errors"],
            options["kernel_name"],
            options["show_input"] and not options["no_input"],
            options["remove_tag_config"],
        )

    def removes(self, part: str, tags: list[str]) -> bool:
        return any(tag in self.removers.get(f"remove_{part}_tags", ()) for tag in tags)


class Notebook:
    def __init__(self, page: Page, metadata: Json, policy: Policy, download: str | None) -> None:
        """`download` is where in the site to offer the file."""
        self.page, self._policy, self._download = page, policy, download
        self._metadata = {key: metadata[key] for key in ("kernelspec", "language_info") if key in metadata}
        self._language = str(metadata.get("kernelspec", {}).get("language", "python")).lower()
        self._cells = page.source.notebook
        self._code = {index: cell for index, cell in enumerate(self._cells) if cell.kind == "code"}
        self._outputs: dict[int, list[Json]] = {}  # by cell
        self._reserved: dict[int, int] = {}  # the slot of each cell's outputs
        self.errors: list[Finding] = []
        self.assets: dict[str, bytes] = {}  # by path under the site

    def markdown(self, lifted: Callable[[int, int], str], slots: Slots) -> str:
        """`lifted` gives a range of the page's text with its math in slots."""
        blocks = []
        for index, cell in enumerate(self._cells):
            if self._policy.removes("cell", cell.tags):
                continue
            if index in self.page.source.cells:
                blocks.append(_with_attachments(lifted(*self.page.source.cells[index]), cell))
            elif index in self._code:
                blocks.append(self._input(cell))
                if not self._policy.removes("all_outputs", cell.tags):
                    self._reserved[index], markup = slots.reserve()
                    blocks.append(f"<div>{markup}</div>")
        return "\n\n".join(blocks)

    def _input(self, cell: Cell) -> str:
        code = OPTION.sub("", cell.text).strip("\n")
        if not code or not self._policy.show_input or self._policy.removes("input", cell.tags):
            return ""
        fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", code)))
        return f"{fence}{self._language}\n{code}\n{fence}"

    def run(self, runner: Runner) -> None:
        outputs = [cell.stored.get("outputs") or [] for cell in self._code.values()]
        if self._code and self._policy.execute:
            reply = runner.run(EXECUTE, self._task(runner.project))
            outputs = reply.get("outputs", [])
            self.errors = [self._error(error) for error in reply["errors"]]
        self._outputs = dict(zip(self._code, published(outputs, runner.project.root), strict=False))

    def _task(self, project: Project) -> Json:
        is_python, folder = self._language == "python", self.page.source.path.parent
        own_kernel = "python3" if is_python else self._metadata["kernelspec"].get("name", "")
        return {
            "file": self.page.name,
            "folder": os.path.relpath(folder if folder.is_dir() else project.docs, project.root),
            "cells": [{"code": OPTION.sub("", cell.text), "tags": cell.tags} for cell in self._code.values()],
            "python": is_python,
            "kernel": self._policy.kernel or own_kernel,
            "allow_errors": self._policy.allow_errors,
        }

    def _error(self, error: Json) -> Finding:
        index = list(self._code)[error.get("cell", 0)]
        rows = [row for row, line in enumerate(self._code[index].text.split("\n")) if not OPTION.match(line)] or [0]
        row = rows[min(error.get("line", 1), len(rows)) - 1]
        return self._finding(index, row, error["message"], is_placed="cell" in error)

    def _finding(self, index: int, row: int, cause: Text, *, is_placed: bool = True) -> Finding:
        """Blame the line of the file that holds the line of code."""
        cell = self._cells[index]
        if is_placed:
            cause = message("running.in-cell", cell=index + 1, line=row + 1, cause=cause)
        return Finding(0, cell.lines[row], 1, cell.text.split("\n")[row], "", Outcome(Verdict.UNREADABLE, cause))

    def fill(self, outputs: Outputs, slots: Slots) -> None:
        problems = self.page.problems
        for index, slot in self._reserved.items():
            cell, known = self._code[index], len(problems)
            shown = [output for output in self._outputs.get(index, ()) if not self._is_removed(output)]
            slots.put(slot, "".join(outputs.html(output, cell.text) for output in shown))
            last_row = cell.text.rstrip("\n").count("\n")
            problems[known:] = [self._finding(index, last_row, each.outcome.message) for each in problems[known:]]
        self.assets = outputs.assets | ({self._download: self._file()} if self._download else {})

    def _is_removed(self, output: Json) -> bool:
        return self._policy.removes("single_output", (output.get("metadata") or {}).get("tags", []))

    def _file(self) -> bytes:
        """With the outputs that the page shows, and nothing that an editor noted about its user."""
        cells = []
        for index, cell in enumerate(self._cells):
            kept: Json = {key: cell.stored[key] for key in ("cell_type", "source", "attachments") if key in cell.stored}
            kept["metadata"] = {"tags": cell.tags} if cell.tags else {}
            if index in self._code:
                kept |= {"execution_count": None, "outputs": self._outputs.get(index, [])}
            cells.append(kept)
        content = {"cells": cells, "metadata": self._metadata, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(content, indent=1, ensure_ascii=False).encode("utf-8", "replace")

    def download(self) -> str:
        if not self._download:
            return ""
        say = self.page.sheet.say
        link = f'<a href="{relative(quote(self._download), self.page)}" download>{say(message("running.download"))}</a>'
        needs_site = any(IMPORT.search(cell.text) for cell in self._code.values())
        return f'<p class="kz-download">{link}{say(message("running.needs-the-site")) if needs_site else ""}</p>'


def download_path(project: Project, name: str, address: str) -> str | None:
    """Beside its source. But mkdocs-jupyter offers one only on request, and beside the page at `address`."""
    if (options := project.plugins.get(JUPYTER)) is None:
        return name
    beside = posixpath.join(posixpath.dirname(address), posixpath.basename(name))
    return beside if options["include_source"] and name.endswith(".ipynb") else None


def _with_attachments(markdown: str, cell: Cell) -> str:
    attached: Mapping[str, Mapping[str, Any]] = cell.stored.get("attachments") or {}

    def embedded(link: re.Match[str]) -> str:
        forms = attached.get(unquote(link[1]), {}).items()
        return next((f"data:{kind};base64,{''.join(''.join(data).split())}" for kind, data in forms), link[0])

    return ATTACHMENT.sub(embedded, markdown)
