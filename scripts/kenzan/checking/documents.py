"""Where pages come from: from memory, or else from the disk, as their site would publish them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from textwrap import indent

import yaml

from kenzan.checking.project import SNIPPETS, Options, Project, nearest
from kenzan.core.diagnostic import Fault
from kenzan.syntax.cells import Cell
from kenzan.syntax.front_matter import FRONT_MATTER, KEYS, read_front_matter
from kenzan.syntax.source import Source, from_cells, from_text, load, unreadable
from kenzan.syntax.uses import absolute

# The snippets extension takes one `;` off a marker, and will see the text a second time.
MARKER = re.compile(r"^[ \t]*(?=;*-+8<-)|(?<![;-])(?=;*-+8<-+[ \t]+\[)", re.M)
JUPYTEXT = re.compile(r"^\s*kernelspec:", re.M)


class Documents:
    """Gives the page at a path, and the same one each time. Without a `project`, each page has its nearest."""

    def __init__(self, sources: Iterable[Source] = (), project: Project | None = None) -> None:
        self.project = project
        self._known = {absolute(source.path): _with_absolute_path(source) for source in sources}

    def __reduce__(self) -> tuple[object, ...]:
        """A copy of a source leaves behind what was worked out from it."""
        return Documents, ([replace(source) for source in list(self._known.values())], self.project)

    def __call__(self, path: Path) -> Source:
        path = absolute(path)
        if path not in self._known:
            project = self.project or nearest(path.parent)
            self._known[path] = _with_snippets(read(path, project), project)
        return self._known[path]


def _with_absolute_path(source: Source) -> Source:
    return source if source.path == absolute(source.path) else replace(source, path=absolute(source.path))


def read(path: Path, project: Project | None) -> Source:
    return _as_published(load(path, project.settings), project) if project else load(path)


def from_memory(path: Path, text: str, project: Project) -> Source:
    return _as_published(from_text(path, text, project.settings), project)


def _as_published(source: Source, project: Project) -> Source:
    has_kernel = source.path.suffix == ".md" and JUPYTEXT.search(source.text, 0, source.body)
    if project.is_jupyters(source.path) and (has_kernel or source.path.suffix == ".py"):
        return _from_jupytext(source)
    return source


def _from_jupytext(source: Source) -> Source:
    """A notebook that is kept as a script or as Markdown."""
    import jupytext  # slow to load, and few sites need it

    try:
        stored = jupytext.reads(source.text, source.path.suffix[1:]).cells
    except Exception as error:
        return unreadable(source.path, "", source.settings, Fault(0, "document.cannot-open", reason=str(error)))
    lines, at, cells = source.text.split("\n"), 0, []
    for cell in stored:
        numbers = []
        for row in cell.source.split("\n"):
            at = next((index for index in range(at, len(lines)) if lines[index].endswith(row)), at)
            numbers.append(at + 1)
        cells.append(Cell(cell.cell_type, cell.source, tuple(numbers), dict(cell)))
    return from_cells(source.path, cells, source.settings)


def _with_snippets(source: Source, project: Project | None) -> Source:
    if not project or project.snippets is None or source.notebook or source.fault:
        return source
    bases = project.snippets.get("base_path", ["."])
    folders = {"$config_dir": project.root, "$docs_dir": project.docs, "$page_dir": source.path.parent}
    paths = []
    for base in [bases] if isinstance(bases, str) else bases:
        first, _, rest = base.partition("/")
        paths.append(str(folders[first] / rest if first in folders else project.root / base))
    options = {**project.snippets, "base_path": paths, "url_download": False, "check_paths": False}
    return with_body(source, included(source.text[source.body :], options))


def included(markdown: str, options: Options) -> str:
    """The text with what `pymdownx.snippets` would put into it."""
    if "8<-" not in markdown:
        return markdown
    from markdown import Markdown

    converter = Markdown(extensions=[SNIPPETS], extension_configs={SNIPPETS: {**options, "auto_append": []}})
    lines = converter.preprocessors["snippet"].run(markdown.split("\n"))
    return MARKER.sub(r"\g<0>;", "\n".join(lines))


def with_meta(source: Source, meta: Mapping[str, object]) -> Source:
    """The page with those of our keys that a hook, or a folder's .meta.yml, has added to its front matter."""
    added = {key: meta[key] for key in KEYS if meta.get(key)}
    if not added or not (added := {key: added[key] for key in added.keys() - read_front_matter(source.text).keys}):
        return source
    given = added.pop("given") if isinstance(added.get("given"), str) else ""
    lines = yaml.safe_dump(added, allow_unicode=True) if added else ""
    lines += f"given: |\n{indent(str(given).strip(), '  ')}\n" if given else ""
    own = FRONT_MATTER.match(source.text[: source.body])
    return rewritten(source, f"---\n{own[1] if own else ''}{lines}---\n{source.text[source.body :]}")


def with_body(source: Source, body: str) -> Source:
    """The page once a hook or a snippet has changed it."""
    if source.text[source.body :].strip("\n") == body.strip("\n"):
        return source
    # A blank line would not keep a rule at the top of the body from being read as front matter.
    return rewritten(source, (source.text[: source.body] or "---\nkenzan:\n---\n") + body)


def rewritten(source: Source, text: str) -> Source:
    """A line that the file lacks is blamed on the one that it replaces or follows."""
    old, new = source.text.split("\n"), text.split("\n")
    known = source.file_lines or range(1, len(old) + 1)
    lines: list[int] = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        last = max(old_end - 1, 0)
        if kind == "replace":
            old_start = next((at for at in range(old_start, old_end) if old[at].strip()), old_start)
        lines += [known[min(old_start + row, last)] for row in range(new_end - new_start)]
    return replace(from_text(source.path, text, source.settings), file_lines=lines)
