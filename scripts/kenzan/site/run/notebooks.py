"""A notebook as Markdown, so that it becomes a page like any other."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote

from kenzan.checking.store import digest
from kenzan.core.verdict import Finding, Outcome, Verdict
from kenzan.site.math.page import Page
from kenzan.site.math.references import relative
from kenzan.site.math.slots import Slots
from kenzan.site.run import figures
from kenzan.site.run.runs import Json, Runner

OPTION = re.compile(r"^# ?\| *fig-(alt|cap): *(.*)\n?", re.M)
PICTURES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg"}
# A repr such as `<matplotlib.legend.Legend at 0x…>` says nothing and differs from run to run.
BARE_OBJECT = re.compile(r"\[?<.* at 0x[0-9a-f]+>\]?|Text\(.*\)", re.S)


@dataclass
class Notebook:
    page: Page
    text: str
    assets: dict[str, bytes] = field(default_factory=dict)  # by path under the site
    outputs: dict[int, list[Json]] = field(default_factory=dict)  # by cell

    def __post_init__(self) -> None:
        self._cells = json.loads(self.text)["cells"]
        self._code = {at: "".join(cell["source"]) for at, cell in enumerate(self._cells) if cell["cell_type"] == "code"}

    def execute(self, runner: Runner) -> None:
        if not self._code:
            return
        cells = [OPTION.sub("", code) for code in self._code.values()]
        reply = runner.run("kenzan.site.run.execute", {"file": self.page.name, "cells": cells})
        self.outputs = dict(zip(self._code, reply.get("outputs", ()), strict=False))
        self.page.problems += [self._problem(error) for error in reply["errors"]]

    def _problem(self, error: Json) -> Finding:
        """Blame the line of the JSON file that holds the line of code."""
        index = list(self._code)[error.get("cell", 0)]
        kept = [(at, line) for at, line in enumerate(self._code[index].split("\n")) if not OPTION.match(line)]
        row, excerpt = kept[min(error.get("line", 1), len(kept)) - 1] if kept else (0, "")
        return Finding(
            0,
            self.page.source.notebook[index].lines[row],
            1,
            excerpt,
            "",
            Outcome(Verdict.UNREADABLE, error["message"]),
        )

    def markdown(self, lifted: Callable[[int, int], str], slots: Slots) -> str:
        """`lifted` gives a range of the page's text with its math in slots."""
        self.assets[self.page.name] = self.text.encode()
        blocks = []
        for index in range(len(self._cells)):
            if index in self.page.source.cells:
                blocks.append(lifted(*self.page.source.cells[index]))
            elif code := OPTION.sub("", self._code.get(index, "")).strip("\n"):
                fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", code)))
                blocks.append(f"{fence}python\n{code}\n{fence}")
                shown = [self._output(output, index) for output in self.outputs.get(index, ())]
                blocks += [f"<div>{slots.add(html)}</div>" for html in shown if html]
        return "\n\n".join(blocks)

    def download(self) -> str:
        href = relative(quote(self.page.name), self.page)
        return f'<p class="kz-download"><a href="{href}" download>ノートブックをダウンロード（.ipynb）</a></p>'

    def _output(self, output: Json, index: int) -> str:
        data = {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}
        if kind := next((kind for kind in PICTURES if kind in data), None):
            return self._picture(kind, data[kind], index)
        if "text/html" in data:
            return f'<div class="kz-output" tabindex="0">{data["text/html"]}</div>'
        if "text/latex" in data:
            math = self.page.sheet.math(data["text/latex"].strip().strip("$"), display=True)
            return f'<div class="kz-output" tabindex="0">{math.html}</div>'
        text = "".join(output["text"]) if output.get("name") == "stdout" else data.get("text/plain", "")
        if not text.strip() or BARE_OBJECT.fullmatch(text):
            return ""
        return f'<div class="kz-output" tabindex="0"><samp>{escape(text.rstrip())}</samp></div>'

    def _picture(self, kind: str, data: str, index: int) -> str:
        is_svg = PICTURES[kind] == "svg"
        name = f"assets/kenzan/outputs/{digest(data)[:16]}.{PICTURES[kind]}"
        self.assets[name] = data.encode() if is_svg else base64.b64decode(data)
        options = dict(OPTION.findall(self._code[index]))
        alt = self.page.sheet.plain(options.get("alt") or options.get("cap") or "直前のコードが描いた図")
        attributes = f'src="{relative(name, self.page)}" alt="{escape(alt)}"{figures.size(data) if is_svg else ""}'
        image = f'<img class="kz-plot" {attributes} loading="lazy">'
        return figures.figure(image, self.page.sheet.prose(options.get("cap", "")))
