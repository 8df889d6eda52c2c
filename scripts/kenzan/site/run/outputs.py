"""The HTML of what a notebook's cells print, draw and display."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from click import unstyle

from kenzan.checking.store import digest
from kenzan.core.diagnostic import Fault, message
from kenzan.site import prose, stray
from kenzan.site.math.page import Page
from kenzan.site.math.places import relative
from kenzan.site.math.references import References
from kenzan.site.math.slots import Slots
from kenzan.site.math.typeset import CODE
from kenzan.site.run import figures
from kenzan.site.run.runs import Json
from kenzan.syntax.scan import Math, scan

OPTION = re.compile(r"^# ?\| *fig-(alt|cap): *(.*)\n?", re.M)
PICTURES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}
# A repr such as `<matplotlib.legend.Legend at 0x…>` says nothing and differs from run to run.
BARE_OBJECT = re.compile(r"\[?<.* at 0x[0-9a-f]+>\]?|Text\(.*\)", re.S)
HOMES = r"/(?:home|Users)/[\w.-]+|[A-Z]:\\+Users\\+[\w.-]+"  # saved outputs may come from another machine


def published(outputs: list[list[Json]], root: Path) -> list[list[Json]]:
    """Each cell's outputs, without warnings, tracebacks and the paths of the author's machine."""
    short = {str(folder): name for folder, name in ((root, "."), (Path.home(), "~")) if folder.name}
    folders = re.compile(rf"(?<![\w/+<])(?:{'|'.join([*map(re.escape, short), HOMES])})(?![\w+=.-])")

    def cleaned(value: Any, key: str = "") -> Any:
        if key in PICTURES:
            return value
        if isinstance(value, dict):
            return {key: [] if key == "traceback" else cleaned(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        return folders.sub(lambda found: short.get(found[0], "~"), value) if isinstance(value, str) else value

    return [[cleaned(output) for output in cell if output.get("name") != "stderr"] for cell in outputs]


@dataclass
class Outputs:
    """Their math is typeset but not checked: `x = 0.35` from a program is a result, not a claim."""

    page: Page
    references: References
    slots: Slots
    convert: Callable[[str], str]  # Markdown to HTML, as the site does it
    assets: dict[str, bytes] = field(default_factory=dict)  # by path under the site

    def html(self, output: Json, code: str) -> str:
        data = {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}
        picture = next((kind for kind in PICTURES if kind in data), None)
        if "text/latex" in data and "text/html" not in data:
            html = self._latex(data["text/latex"])
        elif picture:
            return self._picture(picture, data[picture], dict(OPTION.findall(code)))
        elif "text/html" in data:
            html = stray.replace(data["text/html"], lambda tex, display, _: self._math(tex, display=display))
        elif "text/markdown" in data:
            html = self._with_math(data["text/markdown"], self.convert)
        else:
            html = _text(output, data)
        return html and f'<div class="kz-output" tabindex="0">{html}</div>'

    def _latex(self, text: str) -> str:
        found = scan(text.strip())
        if not found and "\\" in text and not re.search(r"\\(?:eq)?ref\b", text):
            return self._math(text, display=True)
        if len(found) == 1 and isinstance(found[0], Math) and found[0].end - found[0].start == len(text.strip()):
            return self._math(found[0].tex, display=True)
        return self._with_math(text.strip(), str, escape)

    def _with_math(self, text: str, convert: Callable[[str], str], words: Callable[[str], str] = str) -> str:
        for fault in scan(text):
            if isinstance(fault, Fault):
                self.page.complain(0, fault.message)
        text = prose.substitute(text, lambda span: self.slots.add(self._math(span.tex, display=span.display)), words)
        html = convert(text)
        return self.slots.fill(prose.outside_code(html, lambda part: self.references.in_html(self.page, part)))

    def _math(self, tex: str, *, display: bool) -> str:
        return self.page.typeset(tex, 0, display=display).html

    def _picture(self, kind: str, data: str, options: dict[str, str]) -> str:
        is_svg, sheet = PICTURES[kind] == "svg", self.page.sheet
        name = f"assets/kenzan/outputs/{digest(data)[:16]}.{PICTURES[kind]}"
        self.assets[name] = data.encode() if is_svg else base64.b64decode(data)
        alt = sheet.plain(options.get("alt") or options.get("cap") or sheet.say(message("running.drawn-above")))
        attributes = f'src="{relative(name, self.page)}" alt="{escape(alt)}"{figures.size(data) if is_svg else ""}'
        caption = self._with_math(options.get("cap", ""), lambda html: CODE.sub(r"<code>\1</code>", html), escape)
        return figures.figure(f'<img class="kz-plot" {attributes} loading="lazy">', caption)


def _text(output: Json, data: dict[str, str]) -> str:
    if output.get("output_type") == "error":
        text = f"{output.get('ename')}: {output.get('evalue')}"
    else:
        text = "".join(output.get("text", "")) or data.get("text/plain", "")
    if not text.strip() or BARE_OBJECT.fullmatch(text):
        return ""
    return f"<samp>{escape(unstyle(text).rstrip())}</samp>"
