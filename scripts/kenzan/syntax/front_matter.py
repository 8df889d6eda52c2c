"""Read the entries of a page's front matter that are ours, and notice those that were meant to be."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import yaml

from kenzan.core.diagnostic import Fault
from kenzan.core.settings import Mode

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
OPEN_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+[ \t]*[:：]")
KEYS = ("given", "uses", "cite", "check")
OURS = re.compile(rf"^[ \t　]*(?:{'|'.join(KEYS)})s?\s*[:：]", re.M | re.I)
# What a key's value looks like. `users:` and `site:` are near ours too, but hold other things.
VALUES = {"given": r".", "uses": r"\.(?:md|ipynb)\b", "cite": r"^\W*[^:]+: ", "check": rf"^(?:{'|'.join(Mode)})$"}


@dataclass(frozen=True)
class Excerpt:
    offset: int
    text: str


@dataclass
class FrontMatter:
    end: int = 0
    givens: list[Excerpt] = field(default_factory=list)
    uses: list[Excerpt] = field(default_factory=list)
    cite: dict[str, str] = field(default_factory=dict)
    conditions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    mode: Mode | None = None
    keys: list[str] = field(default_factory=list)


def read_front_matter(text: str) -> FrontMatter:
    match = FRONT_MATTER.match(text)
    if not match:
        if OPEN_FRONT_MATTER.match(text):
            raise Fault(0, "document.front-matter-unclosed")
        return FrontMatter()
    start = match.start(1)
    root = _parsed(match[1], start)
    if not isinstance(root, yaml.MappingNode):
        if entry := OURS.search(match[1]):
            raise Fault(start + entry.start(), "document.front-matter-colon")
        return FrontMatter()
    front = FrontMatter(match.end(), keys=[str(key.value) for key, _ in root.value])
    for key, value in root.value:
        at, end = start + value.start_mark.index, start + value.end_mark.index
        if key.value in KEYS and value.value:
            _read_entry(front, key.value, value, Excerpt(at, text[at:end]))
        elif isinstance(key, yaml.ScalarNode) and (meant := _meant(key.value, text[at:end])):
            raise Fault(start + key.start_mark.index, "document.misspelt-key", typed=key.value, meant=meant)
    return front


def _parsed(block: str, start: int) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(block, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        # An open bracket or quote, and a key without its colon, are noticed only on a later line.
        opened = re.search("flow|quoted|simple key", error.context or "")
        mark = (opened and error.context_mark) or error.problem_mark
        raise Fault(start + (mark.index if mark else 0), "document.front-matter-yaml") from None
    except (yaml.YAMLError, RecursionError):
        raise Fault(start, "document.front-matter-yaml") from None
    return root


def _meant(key: str, value: str) -> str | None:
    near = ["given"] if key == "前提" else get_close_matches(key.lower().strip(), KEYS, n=1, cutoff=0.75)
    if near and key not in ("site", *KEYS) and re.search(VALUES[near[0]], value):
        return near[0]
    return None


def _read_entry(front: FrontMatter, key: str, value: yaml.Node, typed: Excerpt) -> None:
    if key == "given":
        if not (isinstance(value, yaml.ScalarNode) and value.style == "|"):
            raise Fault(typed.offset, "document.given-not-a-block")
        lines = re.finditer(r"\n\s*(\S.*)", typed.text)
        front.givens += [Excerpt(typed.offset + line.start(1), line[1].rstrip()) for line in lines]
    elif key == "uses":
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if not all(isinstance(item, yaml.ScalarNode) for item in items):
            raise Fault(typed.offset, "document.uses-not-a-list")
        start = typed.offset - value.start_mark.index
        front.uses += [Excerpt(start + item.start_mark.index, item.value) for item in items]
    elif key == "cite":
        _read_citations(front, value, typed.offset)
    elif value.value in list(Mode):
        front.mode = Mode(value.value)
    else:
        raise Fault(typed.offset, "document.unknown-mode")


def _read_citations(front: FrontMatter, value: yaml.Node, offset: int) -> None:
    if not isinstance(value, yaml.MappingNode):
        raise Fault(offset, "document.cite-not-a-mapping")
    for name, entry in value.value:
        parts = {"source": entry}
        if isinstance(entry, yaml.MappingNode):
            parts = {str(key.value): part for key, part in entry.value}
        is_text = all(isinstance(part, yaml.ScalarNode) and part.value for part in (name, *parts.values()))
        if not is_text or parts.keys() - {"conditions"} != {"source"}:
            raise Fault(offset - value.start_mark.index + name.start_mark.index, "document.cite-not-a-mapping")
        front.cite[name.value] = parts["source"].value
        lines = parts["conditions"].value.splitlines() if "conditions" in parts else []
        front.conditions[name.value] = tuple(line.strip() for line in lines if line.strip())
