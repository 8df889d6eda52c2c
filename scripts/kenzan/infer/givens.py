"""The inferred scope, as the lines of a `given:` block."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, rel
from kenzan.infer.atoms import is_quantity, quantities
from kenzan.infer.conventions import standard_densities
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Notes
from kenzan.infer.ranges import Ranges
from kenzan.infer.rules import ATOMS
from kenzan.infer.sizes import LooseShapes, Sizes, is_open
from kenzan.meaning.claims import Unevaluable
from kenzan.meaning.page import Page, read_page
from kenzan.syntax.source import from_text

REAL = r"\mathbb{R}"
PLAIN_NAME = re.compile(r"(?!\{)[^()\[\]|*]+|.*\^\{\(\w\)\}.*")
MOST_LINES = 60


def given_block(notes: Notes, kinds: Kinds, premises: set[int]) -> tuple[str, ...]:
    """Only lines that the strict reader takes, so that pasting the block never breaks the page."""
    definitions = _definitions(notes, kinds, premises)
    defined = definitions.keys() | {_plain(link.left) for link in notes.links if link.defines and link.left}
    grouped: dict[str, list[str]] = defaultdict(list)
    for name, pattern in _statements(notes, kinds):
        if name not in defined and PLAIN_NAME.fullmatch(name):
            grouped[pattern].append(_shown(name))
    lines = [pattern.replace("@", ", ".join(dict.fromkeys(names))) for pattern, names in grouped.items()]
    lines = [*lines, *definitions.values()][:MOST_LINES]
    while faulty := _faulty(lines):
        lines = [line for number, line in enumerate(lines) if number not in faulty]
    return tuple(lines)


def _plain(node: Node) -> str:
    return node.name.replace("{}", "")


def _spoken(node: Node) -> set[str]:
    return {_plain(part) for part in node.parts if part.op in (Op.CALL, "density")} | node.free


def _definitions(notes: Notes, kinds: Kinds, premises: set[int]) -> dict[str, str]:
    """The first premise for each name that can be a definition, each after those that it uses."""
    needs: dict[str, set[str]] = {}
    lines: dict[str, str] = {}
    for link in (link for link in notes.links if link.offset in premises and link.first and link.sign == "="):
        if link.left and link.right and link.left.op in ATOMS[:3] and not link.defines and quantities(link.right):
            name, parameters = (
                _plain(link.left),
                [arg.body if link.left.op == "density" else arg for arg in link.left.args],
            )
            uses = _spoken(link.right) - {parameter.name for parameter in parameters}
            uses |= {inner for each in uses for inner in needs.get(each, ())}
            if name not in needs.keys() | uses and all(parameter.op == Op.VAR for parameter in parameters):
                needs = {other: found | uses if name in found else found for other, found in needs.items()} | {
                    name: uses
                }
                lines[name] = " := ".join(notes.typed[link.offset])
    called = {part.name for formula in notes.mentions for part in formula.parts}
    standard = {
        _plain(rule.pattern): latex(rel(rule.pattern, ":=", LooseShapes({}, 0).settle(rule.value)))
        for rule in reversed(standard_densities())
        if rule.pattern.name in called and _plain(rule.pattern) not in lines and not kinds.arrays
    }
    order = sorted(lines, key=lambda name: len(needs[name] & lines.keys()))
    return {name: line.replace("{}", "") for name, line in standard.items()} | {name: lines[name] for name in order}


def _shown(name: str) -> str:
    for index in "ijkl":
        name = name.replace("#", index, 1)
    return name.replace("{}", "")


def _faulty(lines: list[str]) -> set[int]:
    page = Page(from_text(Path(), "".join(["---\ngiven: |\n", *(f"  {line}\n" for line in lines), "---\n"])))
    read_page(page)
    return {page.source.locate(step.offset)[0] - 3 for step in page.steps} & set(range(len(lines)))


def _statements(notes: Notes, kinds: Kinds) -> Iterator[tuple[str, str]]:
    """Each name with what is said of it, where @ stands for the name."""
    claims = [rel(link.left, "=", link.right) for link in notes.links if link.displayed and link.left and link.right]
    nodes = list(dict.fromkeys(part for claim in claims for part in claim.parts))
    present, ranges = frozenset[str]().union(*map(quantities, claims)), Ranges()
    for claim in claims:
        ranges.note(claim, terms=False)
    shapes = _shapes(claims, kinds) if kinds.arrays else {}
    numbers = sorted({node.name for node in nodes if is_quantity(node)} & present)
    for name in numbers:
        if name in kinds.random and any(node.op in ("mean", "cov") for node in nodes):
            yield name, rf"@ : \Omega \to {shapes.get(name, REAL)}"
        elif name in shapes:
            yield name, rf"@ \in {shapes[name]}"
        elif name in ranges.counts | ranges.whole:
            yield name, r"@ \in \mathbb{N}"
        else:
            yield (
                name,
                "0 < @ < 1" if name in ranges.fractions else "@ > 0" if name in ranges.positive else rf"@ \in {REAL}",
            )
    yield from _functions(nodes, ranges, numbers)


def _functions(nodes: list[Node], ranges: Ranges, numbers: list[str]) -> Iterator[tuple[str, str]]:
    """A strict page gives a name one meaning, so one that has several here is left to the author."""
    uses: dict[str, set[tuple[int, bool]]] = defaultdict(set)
    for node in (node for node in nodes if node.op in (Op.CALL, "density") and not is_quantity(node)):
        positive = node.op == "density" or node.name in ranges.positive
        uses[_plain(node)].add((len(node.args) - node.name.count("#"), positive))
    for name, found in sorted(uses.items()):
        if len(found) == 1 and name not in numbers and not name.startswith(("{", r"\Pr")):
            ((arity, positive),) = found
            domain = r" \times ".join([REAL] * arity)
            yield name, rf"@ : {domain} \to " + (r"(0, \infty)" if positive else REAL)


def _shapes(claims: list[Node], kinds: Kinds) -> dict[str, str]:
    sizes = Sizes(kinds.arrays, {name: shape.args for name, shape in kinds.shapes})
    for claim in claims:
        with suppress(Unevaluable):
            sizes.of(claim)
    shapes = sizes.settled()
    open_sizes = list(dict.fromkeys(size for shape in shapes.values() for size in shape if is_open(size)))

    def shown(size: Node) -> str:
        return f"d_{{{open_sizes.index(size) + 1}}}" if is_open(size) else latex(size)

    return {
        name: f"{REAL}^{{" + r" \times ".join(map(shown, shape[: 1 + (shape[1] != ONE)])) + "}"
        for name, shape in shapes.items()
    }
