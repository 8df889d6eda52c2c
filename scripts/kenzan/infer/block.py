"""What the audit took for granted, as the lines of a `given:` block."""

from collections.abc import Iterable
from pathlib import Path

from kenzan.infer.notes import Notes
from kenzan.infer.quantities import Key, is_moment, is_quantity, key, quantities
from kenzan.meaning.page import Page, read_page
from kenzan.syntax.source import from_text

MOST_LINES = 60
FIRST_LINE = 3  # of the block, in a page's front matter


def given_block(notes: Notes, conditions: Iterable[str], premises: set[int]) -> tuple[str, ...]:
    """Only lines that the strict reader takes, so that pasting the block never breaks the page."""
    definitions = _definitions(notes, premises)
    lines = list(dict.fromkeys(conditions))
    lines = [line for line in lines if not any(_opens_with(line, name) for name in definitions)]
    lines = [*lines, *definitions.values()][:MOST_LINES]
    while faulty := _faulty(lines):
        lines = [line for number, line in enumerate(lines) if number not in faulty]
    return tuple(lines)


def _opens_with(line: str, name: Key) -> bool:
    rest = line.removeprefix(name.text)
    return rest != line and rest.startswith("_") == bool(name.indices) and not rest[:1].isalpha()


def _definitions(notes: Notes, premises: set[int]) -> dict[Key, str]:
    """The first premise for each name that can be a definition, each after those that it uses."""
    needs: dict[Key, frozenset[Key]] = {}
    lines: dict[Key, str] = {}
    for link in (link for link in notes.links if link.offset in premises and link.first and link.sign == "="):
        named = len(link.left) == 1 and is_quantity(link.left[0]) and not is_moment(link.left[0])
        if not named or link.defines or not (uses := quantities(link.right)):
            continue
        name = key(link.left[0])
        uses = uses.union(*(needs.get(each, ()) for each in uses))
        if name not in needs.keys() | uses:
            needs = {other: found | uses if name in found else found for other, found in needs.items()} | {name: uses}
            lines[name] = " := ".join(notes.typed[link.offset])
    return {name: lines[name] for name in sorted(lines, key=lambda name: len(needs[name] & lines.keys()))}


def _faulty(lines: list[str]) -> set[int]:
    page = Page(from_text(Path(), "".join(["---\ngiven: |\n", *(f"  {line}\n" for line in lines), "---\n"])))
    read_page(page)
    return {page.source.locate(step.offset)[0] - FIRST_LINE for step in page.steps} & set(range(len(lines)))
