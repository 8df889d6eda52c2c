"""Find the figures that a file declares, have them drawn, and give embedded images their size and caption."""

import ast
import os
import re
from functools import lru_cache
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urljoin

from kenzan.checking.report import Located
from kenzan.core.diagnostic import Message, message
from kenzan.site.math.page import Page, problem
from kenzan.site.math.slots import ESCAPED_SLOT
from kenzan.site.run.runs import Runner
from kenzan.syntax.source import Source

DRAW = Path(__file__).with_name("draw.py")
IMAGE = re.compile(r"(?P<open><p>\s*)?<img(?P<attributes>\s[^>]*?)\s*/?>(?P<close>\s*</p>)?")
ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]*)"')
SVG_SIZE = re.compile(r'<svg[^>]*? width="([\d.]+)pt" height="([\d.]+)pt"')
UNDRAWN = '<svg xmlns="http://www.w3.org/2000/svg" width="432pt" height="24pt"/>'
PIXELS_A_POINT = 4 / 3


class Figures:
    """Those of one folder. Their names are known before they are drawn."""

    def __init__(self, folder: Path) -> None:
        self.files = sorted(filter(Path.is_file, folder.glob("[!.]*.py")))
        self.declared: dict[Path, dict[str, int]] = {}
        self._failures: dict[Path, list[Located]] = {path: [] for path in self.files}
        for path in self.files:
            try:
                if functions := _declared(path.read_bytes()):
                    self.declared[path] = functions
            except (SyntaxError, ValueError) as error:
                line = error.lineno if isinstance(error, SyntaxError) else 1
                self._failures[path].append(_failure(path, line, message("running.not-python", said=error.args[0])))
        # By path under the docs folder.
        self.images = {_address(path, name): UNDRAWN for path, names in self.declared.items() for name in names}

    def draw(self, path: Path, runner: Runner) -> None:
        reply = runner.run(DRAW, {"file": os.path.relpath(path, runner.project.root), "figures": self.declared[path]})
        self.images.update({_address(path, name): svg for name, svg in reply.get("images", {}).items()})
        for error in reply["errors"]:
            blamed = Path(error.get("file", path))
            self._failures[path].append(_failure(blamed, error.get("line"), error["message"]))

    def failures(self) -> list[Located]:
        return list(dict.fromkeys(failure for found in self._failures.values() for failure in found))

    def embed(self, page: Page, html: str, docs: Path) -> str:
        """A figure that has a paragraph to itself gets its title as a caption."""

        def rewrite(match: re.Match[str]) -> str:
            attributes = dict(ATTRIBUTE.findall(match["attributes"]))
            name = unquote(urljoin(urljoin("/", page.url), unescape(attributes.get("src", "")))).lstrip("/")
            if name not in self.images:
                _check_exists(page, unescape(attributes.get("src", "")), name, docs)
                return match[0]
            if not attributes.get("alt"):
                page.complain(_position(page, name), message("running.no-alt-text"))
            alone = match["open"] and match["close"]
            caption = ESCAPED_SLOT.sub(r"<kz-m i=\1>\2</kz-m>", attributes.pop("title", "")) if alone else ""
            attributes["class"] = f"kz-plot {attributes.get('class', '')}".strip()
            listed = "".join(f' {key}="{value}"' for key, value in attributes.items())
            image = f'<img{listed}{"" if "width" in attributes else size(self.images[name])} loading="lazy">'
            return figure(image, caption) if alone else f"{match['open'] or ''}{image}{match['close'] or ''}"

        return IMAGE.sub(rewrite, html) if "<img" in html else html


def _address(path: Path, function: str) -> str:
    return f"figures/{path.stem}/{function}.svg"


@lru_cache(maxsize=256)
def _declared(code: bytes) -> dict[str, int]:
    """The public functions that need no argument and are annotated to return a `Figure`, with their lines."""
    return {
        node.name: node.lineno
        for node in ast.parse(code).body
        if isinstance(node, ast.FunctionDef)
        and not node.name.startswith("_")
        and len(node.args.posonlyargs + node.args.args) == len(node.args.defaults)
        and node.returns
        and re.search(r"\bFigure'?$", ast.unparse(node.returns))
    }


def _failure(path: Path, line: int | None, cause: Message) -> Located:
    source = Source(path, path.read_text("utf-8", "replace"))
    offset = source.line_starts[min(line or 1, len(source.line_starts)) - 1]
    text = source.locate(offset)[2]
    return Located(path, problem(source, offset + len(text) - len(text.lstrip()), cause))


def size(svg: str) -> str:
    """Attributes that reserve an image's space before it loads."""
    found = SVG_SIZE.search(svg)
    width, height = (round(float(length) * PIXELS_A_POINT) for length in found.groups()) if found else (0, 0)
    return f' width="{width}" height="{height}"' if found else ""


def figure(image: str, caption: str) -> str:
    return f'<figure class="kz-figure">{image}{caption and f"<figcaption>{caption}</figcaption>"}</figure>'


def _check_exists(page: Page, typed: str, name: str, docs: Path) -> None:
    # MkDocs leaves the path as it was typed when it knows no such file.
    wanted = re.fullmatch(r"(?:\.\.?/)*(figures/([^/]+)/([^/]+)\.svg)", typed)
    if wanted and not (docs / name).exists():
        cause = message("running.no-such-figure", typed=typed, file=wanted[2], function=wanted[3])
        page.complain(_position(page, wanted[1]), cause)


def _position(page: Page, name: str) -> int:
    return max(page.source.body, page.source.text.find(name))
