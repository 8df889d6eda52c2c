"""Every relation in the math of a page that declares nothing, displayed or not, with its place."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kenzan.core.diagnostic import Fault
from kenzan.infer.quantities import Key, bound_by_integrals, grouped, quantities
from kenzan.infer.shorthand import completed
from kenzan.infer.spellings import Formula, Habits, habits_of, respelled, sign
from kenzan.infer.usage import Usage, usage_of
from kenzan.meaning.statements import sides
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import Chain, is_relation
from kenzan.syntax.displays import add_display
from kenzan.syntax.scan import Math
from kenzan.syntax.source import Source
from kenzan.syntax.spelling import LOGIC
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, Tokens, spell, split, walk

LABEL = re.compile(r"\\(?:label|tag)\*?\{([^{}]*)\}")
REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}|[(（]([\d.']+)[)）]")
CASE = re.compile(r"\b(?:if|case|when|otherwise|assum\w+|suppose)\b|のとき|の時|場合|なら|仮定", re.I)
EQUALS = ("=", ":=", "=:", r"\equiv")
JOINERS = {"and", "or", "with", "where", "for", "if", "for all", "where all", "かつ", "または", "ただし"}


@dataclass(frozen=True)
class Link:
    """One relation between neighbouring sides."""

    offset: int
    line: int
    sign: str
    left: Formula
    right: Formula
    head: Formula  # the chain's first side, if only equalities have come since
    chain: int  # the offset of the chain's first relation
    displayed: bool
    defines: bool = False  # with `:=` or `\equiv`
    conditions: tuple[Formula, ...] = ()  # of its row
    section: int = 0  # how many headings come before it
    labels: tuple[str, ...] = ()  # of its display
    cited: tuple[str, ...] = ()  # the labels, numbers and words over the sign
    mentioned: tuple[str, ...] = ()  # in the prose that leads to the display
    around: tuple[int, int] = (0, 0)  # from the display before to the display after
    reach: int = 0  # where the displays end that may still explain its names
    one_case: bool = False  # the prose that leads to the display sets a case apart

    @property
    def first(self) -> bool:
        return self.offset == self.chain

    @property
    def names(self) -> frozenset[Key]:
        return quantities((*self.left, *self.right))


@dataclass
class Notes:
    source: Source
    usage: Usage = field(default_factory=Usage)
    links: list[Link] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    inline: list[tuple[int, Formula]] = field(default_factory=list)  # those in the prose, with their offsets
    typed: dict[int, tuple[str, str]] = field(default_factory=dict)  # by relation: its chain's first side, its own last
    faults: list[Fault] = field(default_factory=list)  # a file that cannot be read, or math that is never closed
    unread: list[Fault] = field(default_factory=list)  # displays that cannot be cut into rows


def read_notes(source: Source) -> Notes:
    found = (source.fault,) if source.fault else source.math
    notes = Notes(source, faults=[each for each in found if isinstance(each, Fault)])
    spans = [each for each in found if isinstance(each, Math)]
    chains = _chains(notes, spans)
    habits = habits_of([chain.tokens for chain in chains])
    pieces = [(chain, tokens) for chain in chains for tokens in _statements(chain, habits)]
    notes.usage = usage_of([tokens for _, tokens in pieces])
    variable = sign("")
    for chain, tokens in pieces:
        notes.formulas.append(formula := grouped(tokens, notes.usage))
        variable = next(iter(bound_by_integrals(formula)), variable)
        if any(map(is_relation, tokens)):
            notes.links += _links(notes, chain, tokens, completed(formula, variable), habits)
        if chain.inline:
            notes.inline.append((chain.tokens[0].offset, formula))
    displays = [span for span in spans if span.display]
    notes.links = [_placed(link, source, displays) for link in sorted(notes.links, key=lambda link: link.offset)]
    return notes


def _chains(notes: Notes, spans: list[Math]) -> list[Chain]:
    lexer, displayed, inline = Lexer.knowing(notes.source.settings.macros, escaped=True), list[Chain](), list[Chain]()
    for before, span in zip([None, *spans], spans, strict=False):
        adjoins = before is not None and not notes.source.text[before.end : span.start].strip()
        chains = displayed if span.display else []
        known = len(chains)
        try:
            add_display(chains, tidy(lexer.tokens(span.tex, span.offset)), adjoins=adjoins)
        except Fault as fault:
            if span.display:
                notes.unread.append(fault)
        chains[known:] = _without_fragments(chains[known:])
        if not span.display:
            inline += [replace(chain, inline=True) for chain in chains]
    return displayed + inline


def _without_fragments(chains: list[Chain]) -> list[Chain]:
    """A row that relates nothing is more of the row above, even if it is not indented."""
    found = chains[:1]
    for chain in chains[1:]:
        if any(map(is_relation, chain.tokens)) or not any(map(is_relation, found[-1].tokens)):
            found.append(chain)
        else:
            found[-1].rows[-1].tokens += chain.tokens
    return found


def _statements(chain: Chain, habits: Habits) -> Iterator[Tokens]:
    """A chain falls apart at its arrows and joining words."""
    tokens: list[Token] = []
    for row in chain.rows:
        try:
            tokens += respelled(nest(row.tokens), habits)
        except Fault:
            tokens += [token for token in row.tokens if token.kind != "space" and token.text != "&"]
    cut = [sign(r"\iff") if token.kind == "text" and token.text in JOINERS else token for token in tokens]
    return (piece for piece in split(cut, *LOGIC) if piece)


def _links(notes: Notes, chain: Chain, tokens: Tokens, formula: Formula, habits: Habits) -> Iterator[Link]:
    operands, signs = sides(tokens)
    read = [tuple(side) for side in sides(formula)[0]]
    rows = {token.offset: row for row in chain.rows for token in row.tokens if is_relation(token)}
    head: Formula = ()
    for relation, typed, left, right in zip(signs, operands[1:], read, read[1:], strict=False):
        notes.typed[relation.offset] = spell(operands[0]), spell(typed)
        text = "=" if relation.text in EQUALS else relation.text
        head = (head or left) if text == "=" else ()
        line = notes.source.locate(relation.offset)[0]
        conditions = rows[relation.offset].conditions if relation.offset in rows else []
        bounds = (each for each in conditions if all(token.text != r"\sim" for token in each))
        yield replace(
            Link(relation.offset, line, text, left, right, head, signs[0].offset, not chain.inline),
            defines=relation.text in EQUALS[1:],
            conditions=tuple(grouped(respelled(each, habits), notes.usage) for each in bounds),
            cited=tuple(each.text for each in walk([relation]) if each.kind in ("text", "number")),
        )


def _placed(link: Link, source: Source, displays: list[Math]) -> Link:
    text, link = source.text, replace(link, section=sum(offset <= link.offset for offset, _ in source.headings))
    if not link.displayed:
        return link
    at = bisect_right(displays, link.offset, key=lambda display: display.start) - 1
    display, before = displays[at], displays[at - 1].end if at else 0
    return replace(
        link,
        labels=tuple(LABEL.findall(display.tex)),
        mentioned=tuple(match[1] or match[2] for match in REFERENCE.finditer(text, before, display.start)),
        around=(before, displays[at + 1].start if at + 1 < len(displays) else len(text)),
        reach=displays[at + 2].end if at + 2 < len(displays) else len(text),
        one_case=bool(CASE.search(text, before, display.start)),
    )
