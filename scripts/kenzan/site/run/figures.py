"""Find the figures that a file declares, have them drawn, and give embedded images their size and caption."""

import ast
import re
from dataclasses import dataclass, field
from functools import lru_cache
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urljoin

from kenzan.core.verdict import Report
from kenzan.site.math.page import Page, problem
from kenzan.site.math.slots import ESCAPED_SLOT
from kenzan.site.run.runs import Runner
from kenzan.syntax.source import Source

IMAGE = re.compile(r"(?P<open><p>\s*)?<img(?P<attributes>\s[^>]*?)\s*/?>(?P<close>\s*</p>)?")
ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]*)"')
SVG_SIZE = re.compile(r'<svg[^>]*? width="([\d.]+)pt" height="([\d.]+)pt"')
UNDRAWN = '<svg xmlns="http://www.w3.org/2000/svg" width="432pt" height="24pt"/>'
PIXELS_A_POINT = 4 / 3


@dataclass
class Drawing:
    """The result of one figure file."""

    images: dict[str, str] = field(default_factory=dict)  # path under the docs folder -> SVG
    failures: list[Report] = field(default_factory=list)


def draw(path: Path, runner: Runner) -> Drawing:
    try:
        figures = _declared(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        message = f"Python として読めません（`{error.args[0]}`）。文法と、UTF-8 で保存したことを確かめてください。"
        return Drawing(failures=[_failure(path, getattr(error, "lineno", 1), message)])
    if not figures:
        return Drawing()
    reply = runner.run("kenzan.site.run.draw", {"file": path.name, "figures": figures})
    images = {f"figures/{path.stem}/{name}.svg": reply.get("images", {}).get(name, UNDRAWN) for name in figures}
    failures = [
        _failure(Path(error.get("file", path)), error.get("line"), error["message"]) for error in reply["errors"]
    ]
    return Drawing(images, failures)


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


def _failure(path: Path, line: int | None, message: str) -> Report:
    source = Source(path, path.read_text("utf-8", "replace"))
    offset = source.line_starts[min(line or 1, len(source.line_starts)) - 1]
    text = source.locate(offset)[2]
    return Report(path, (problem(source, offset + len(text) - len(text.lstrip()), message),))


def size(svg: str) -> str:
    """Attributes that reserve an image's space before it loads."""
    found = SVG_SIZE.search(svg)
    width, height = (round(float(length) * PIXELS_A_POINT) for length in found.groups()) if found else (0, 0)
    return f' width="{width}" height="{height}"' if found else ""


def figure(image: str, caption: str) -> str:
    return f'<figure class="kz-figure">{image}{caption and f"<figcaption>{caption}</figcaption>"}</figure>'


def embed(page: Page, html: str, images: dict[str, str], docs: Path) -> str:
    """A figure that has a paragraph to itself gets its title as a caption."""

    def rewrite(match: re.Match[str]) -> str:
        attributes = dict(ATTRIBUTE.findall(match["attributes"]))
        name = unquote(urljoin(urljoin("/", page.url), unescape(attributes.get("src", "")))).lstrip("/")
        if name not in images:
            _check_exists(page, unescape(attributes.get("src", "")), name, docs)
            return match[0]
        if not attributes.get("alt"):
            page.complain(
                _position(page, name), "図に代替テキストがありません。`![図の説明](…)` のように書いてください。"
            )
        alone = match["open"] and match["close"]
        caption = ESCAPED_SLOT.sub(r"<kz-m i=\1>\2</kz-m>", attributes.pop("title", "")) if alone else ""
        attributes["class"] = f"kz-plot {attributes.get('class', '')}".strip()
        listed = "".join(f' {key}="{value}"' for key, value in attributes.items())
        image = f'<img{listed}{"" if "width" in attributes else size(images[name])} loading="lazy">'
        return figure(image, caption) if alone else f"{match['open'] or ''}{image}{match['close'] or ''}"

    return IMAGE.sub(rewrite, html)


def _check_exists(page: Page, typed: str, name: str, docs: Path) -> None:
    # MkDocs leaves the path as it was typed when it knows no such file.
    wanted = re.fullmatch(r"(?:\.\.?/)*(figures/([^/]+)/([^/]+)\.svg)", typed)
    if wanted and not (docs / name).exists():
        cause = f"図 `{typed}` がありません。`{wanted[2]}.py` に `def {wanted[3]}() -> Figure:` があることと、"
        page.complain(_position(page, wanted[1]), cause + "このページからの相対パスを確かめてください。")


def _position(page: Page, name: str) -> int:
    return max(page.source.body, page.source.text.find(name))
