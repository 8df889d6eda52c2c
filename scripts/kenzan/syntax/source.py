"""A Markdown file or a notebook as one text, with its front matter and the way back to file lines."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import yaml

from kenzan.core.diagnostic import Fault

LARGEST_PAGE = 2_000_000  # characters of Markdown
LARGEST_FILE = 50_000_000  # bytes; a notebook carries its outputs
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
OPEN_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+[ \t]*[:：]")
KEYS = ("given", "uses", "cite")


@dataclass(frozen=True)
class Excerpt:
    offset: int
    text: str


@dataclass
class Source:
    path: Path
    text: str  # a notebook's text is its Markdown cells, with a blank line between them
    body: int = 0  # where the front matter ends
    givens: list[Excerpt] = field(default_factory=list)
    uses: list[Excerpt] = field(default_factory=list)
    cite: dict[str, str] = field(default_factory=dict)
    cells: dict[int, tuple[int, int]] = field(default_factory=dict)  # notebook cell index -> its range in `text`
    file_lines: list[int] = field(default_factory=list)  # for a notebook, the JSON line of each line of `text`
    fault: Fault | None = None  # why the file or its front matter cannot be read

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def locate(self, offset: int) -> tuple[int, int, str]:
        """The file's line, the column and that line's text."""
        index = bisect_right(self.line_starts, offset) - 1
        start = self.line_starts[index]
        end = self.text.find("\n", start)
        line = self.file_lines[min(index, len(self.file_lines) - 1)] if self.file_lines else index + 1
        return line, offset - start + 1, self.text[start : end if end >= 0 else None]


def load(path: Path) -> Source:
    """Read a page. A file that cannot be read comes back with its `fault` set."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            return _too_large(path, f"{LARGEST_FILE:,} バイト")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode("utf-8", "replace")
        cause = "UTF-8 として読めない文字があります。Shift_JIS などで保存されているなら、UTF-8 で保存し直してください。"
        return Source(path, before, fault=Fault(len(before), cause))
    except OSError as error:
        cause = f"ファイルを開けません（{error.strerror}）。場所と権限を確かめてください。"
        return Source(path, "", fault=Fault(0, cause))
    return from_text(path, text)


@lru_cache(maxsize=1024)  # one build loads a page many times over
def from_text(path: Path, text: str) -> Source:
    source = _notebook(path, text) if path.suffix.lower() == ".ipynb" else Source(path, text)
    if len(source.text) > LARGEST_PAGE:
        return _too_large(path, f"{LARGEST_PAGE:,} 文字")
    if source.fault is None:
        try:
            _read_front_matter(source)
        except Fault as fault:
            source.fault = fault
    return source


def _too_large(path: Path, limit: str) -> Source:
    return Source(path, "", fault=Fault(0, f"ページが上限（{limit}）を超えています。複数のページに分けてください。"))


def cell_lines(notebook: str) -> list[tuple[int, int]]:
    """For each cell, the line of the JSON on which its source starts, and how many lines each further row takes."""
    openings = re.finditer(r'(?<!\\)"source"\s*:\s*(\[[ \t]*\n)?', notebook)
    return [(notebook.count("\n", 0, opening.end()) + 1, bool(opening[1])) for opening in openings]


def _notebook(path: Path, text: str) -> Source:
    remedy = "Jupyter で開いて保存し直してください。"
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        return Source(path, text, fault=Fault(error.pos, f"ノートブックの JSON が壊れています。{remedy}"))
    except (KeyError, TypeError, RecursionError):
        return Source(path, "", fault=Fault(0, f"ノートブックのセルを読めません。{remedy}"))
    source = Source(path, "")
    for index, ((kind, cell), (first, step)) in enumerate(zip(cells, cell_lines(text), strict=False)):
        if kind == "markdown" or (kind == "raw" and index == 0):
            source.cells[index] = (len(source.text), len(source.text) + len(cell))
            source.text += cell + "\n\n"
            source.file_lines += [first + row * step for row in range(cell.count("\n") + 2)]
    return source


def _read_front_matter(source: Source) -> None:
    match = FRONT_MATTER.match(source.text)
    if not match:
        if OPEN_FRONT_MATTER.match(source.text):
            raise Fault(0, "フロントマターが閉じていません。終わりに `---` だけの行を置いてください。")
        return
    start = match.start(1)
    try:
        root = yaml.compose(match[1], yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = "フロントマターを YAML として読めません。"
        remedy = "字下げを半角空白でそろえ、前提は `given: |` の下に 1 行ずつ書いてください。"
        raise Fault(start + (mark.index if mark else 0), cause + remedy) from None
    if not isinstance(root, yaml.MappingNode):
        if re.match(rf"\s*({'|'.join(KEYS)})\s*[:：]", match[1]):
            raise Fault(start, "フロントマターの項目を読めません。`given: |` のように半角のコロンと空白で書きます。")
        return
    source.body = match.end()
    for key, value in root.value:
        if key.value in KEYS and value.value:
            _read_entry(source, key.value, value, start)


def _read_entry(source: Source, key: str, value: yaml.Node, start: int) -> None:
    at, end = start + value.start_mark.index, start + value.end_mark.index
    if key == "given":
        if not (isinstance(value, yaml.ScalarNode) and value.style == "|"):
            cause = "`given:` はブロックで書きます（リストや引用符では、バックスラッシュやコロンが崩れます）。"
            raise Fault(at, cause + "`given: |` と書き、次の行から字下げして 1 行に 1 つずつ並べてください。")
        lines = re.compile(r"\n\s*(\S.*)").finditer(source.text, at, end)
        source.givens += [Excerpt(line.start(1), line[1].rstrip()) for line in lines]
    elif key == "uses":
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if not all(isinstance(item, yaml.ScalarNode) for item in items):
            raise Fault(at, "`uses:` を読めません。ページの相対パスをリストで並べてください。")
        source.uses += [Excerpt(start + item.start_mark.index, item.value) for item in items]
    elif isinstance(value, yaml.MappingNode) and all(
        isinstance(part, yaml.ScalarNode) and part.value for pair in value.value for part in pair
    ):
        source.cite |= {name.value: origin.value for name, origin in value.value}
    else:
        raise Fault(at, "`cite:` を読めません。`定理の名前: 出典` を 1 行ずつ並べてください。")
