"""Read a page that declares nothing: every relation in its math, displayed or not, with its place."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.tree import Node, conjuncts
from kenzan.infer.habits import Habits, habits_of, respelled
from kenzan.infer.lenient import Lenient
from kenzan.infer.notation import parser_for
from kenzan.infer.usage import Usage, usage_of
from kenzan.meaning.calculus import bars_to_brackets
from kenzan.meaning.names import survey
from kenzan.meaning.scope import Scope
from kenzan.meaning.statements import read_statement, sides
from kenzan.meaning.steps import LONGEST_CHAIN
from kenzan.syntax.brackets import TOO_DEEP, nest
from kenzan.syntax.chains import Chain, add_display, is_relation
from kenzan.syntax.scan import Math, scan
from kenzan.syntax.source import Source
from kenzan.syntax.spelling import LOGIC, ORDERINGS
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, Tokens, spell, split

LABEL = re.compile(r"\\(?:label|tag)\*?\{([^{}]*)\}")
REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}|[(（]([\d.']+)[)）]")
THEOREM = re.compile(r"^\W*(?:Theorem|定理|命題)\b.*?^\W*(?:Proof|証明)\b", re.S | re.M)
CASE = re.compile(r"\b(?:if|case|when|otherwise|assum\w+|suppose)\b|のとき|の時|場合|なら|仮定", re.I)
EQUALS = ("=", ":=", "=:", r"\equiv")
JOINERS = {"and", "or", "with", "where", "for", "if", "for all", "where all", "かつ", "または", "ただし"}


@dataclass(frozen=True)
class Link:
    """One relation between neighbouring sides. A side that cannot be read is None."""

    offset: int
    line: int
    sign: str
    left: Node | None
    right: Node | None
    head: Node | None  # the chain's first side, if only equalities have come since
    chain: int  # the offset of the chain's first relation
    displayed: bool
    defines: bool = False  # with `:=` or `\equiv`
    other: "Link | None" = None  # the second way to read it
    trouble: str = ""  # why a side cannot be read
    labels: tuple[str, ...] = ()  # of its display
    cited: tuple[str, ...] = ()  # over the sign
    mentioned: tuple[str, ...] = ()  # in the prose that leads to the display
    around: tuple[int, int] = (0, 0)  # from the display before to the display after
    reach: int = 0  # where the displays end that may still explain its names
    one_case: bool = False  # the prose that leads to the display sets a case apart
    announced: bool = False  # in the statement of a theorem, ahead of its proof

    @property
    def first(self) -> bool:
        return self.offset == self.chain


@dataclass
class Notes:
    source: Source
    usage: Usage = field(default_factory=Usage)
    links: list[Link] = field(default_factory=list)
    statements: list[Node] = field(default_factory=list)  # ranges and memberships, wherever they are stated
    mentions: list[Node] = field(default_factory=list)  # every side, and every formula that has no relation
    typed: dict[int, tuple[str, str]] = field(default_factory=dict)  # the sides of each chain's first relation
    faults: list[Fault] = field(default_factory=list)  # a file that cannot be read, or math that is never closed
    unread: list[Fault] = field(default_factory=list)  # displays that cannot be cut into rows


def read_notes(source: Source) -> Notes:
    notes, scope = Notes(source), Scope()
    found = (source.fault,) if source.fault else scan(source.text, source.body)
    notes.faults = [each for each in found if isinstance(each, Fault)]
    spans = [Math(line.offset, line.offset, line.offset, line.text, display=False) for line in source.givens]
    spans += [each for each in found if isinstance(each, Math)]
    chains = _chains(notes, spans)
    habits = habits_of([chain.tokens for chain in chains])
    pieces = [(tokens, chain.inline) for chain in chains for tokens in _statements(chain, habits)]
    notes.usage = usage_of([tokens for tokens, _ in pieces])
    survey(scope, [tokens for tokens, inline in pieces if not inline])
    integrated: list[str] = []
    for tokens, inline in pieces:
        _read_statement(notes, parser_for(scope, notes.usage, tokens[0].offset, integrated), tokens, inline=inline)
    displays = [span for span in spans if span.display]
    theorems = [match.span() for match in THEOREM.finditer(source.text)]
    starts = [span.start for span in displays]
    links = sorted(notes.links, key=lambda link: link.offset)
    notes.links = [_placed(link, source.text, displays, starts, theorems) for link in links]
    return notes


def _chains(notes: Notes, spans: list[Math]) -> list[Chain]:
    lexer, displayed, inline = Lexer(), list[Chain](), list[Chain]()
    for span in spans:
        try:
            # Markdown authors escape the underscores of inline math.
            tokens = tidy(lexer.tokens(span.tex.replace("\\_", " _"), span.offset))
            chains = displayed if span.display else []
            known = len(chains)
            add_display(chains, tokens)
            chains[known:] = _without_fragments(chains[known:])
            inline += [] if span.display else [replace(chain, inline=True) for chain in chains]
        except (Fault, RecursionError) as error:
            notes.unread += [error if isinstance(error, Fault) else Fault(span.offset, TOO_DEEP)] * span.display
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
            tokens += nest(row.tokens)
        except Fault:
            tokens += [token for token in row.tokens if token.kind != "space" and token.text != "&"]
    cut = [
        replace(token, text=r"\iff", kind="sign") if token.text in JOINERS else token
        for token in respelled(tokens, habits)
    ]
    yield from (piece for piece in split(cut, *LOGIC) if piece)


def _read_statement(notes: Notes, parser: Lenient, tokens: Tokens, *, inline: bool) -> None:
    operands, signs = sides(tokens)
    if len(signs) > LONGEST_CHAIN:
        notes.unread.append(Fault(signs[0].offset, f"式変形が長すぎます（上限は {LONGEST_CHAIN} 段）。"))
        return
    if signs and all(sign.text in (*ORDERINGS - {"="}, r"\in") for sign in signs):
        with suppress(Fault, RecursionError):
            notes.statements += conjuncts(read_statement(parser, tokens))
    read = [_read_side(parser, side) for side in operands]
    notes.mentions += [node for node, _ in read if node]
    links = list(_links(notes.source, signs, read, inline=inline))
    if parser.doubts:
        read = [_read_side(replace(parser, narrow=False), side) for side in operands]
        pairs = zip(links, _links(notes.source, signs, read, inline=inline), strict=True)
        links = [link if link == other else replace(link, other=other) for link, other in pairs]
    notes.links += links
    notes.typed |= {sign.offset: (spell(operands[0]), spell(operands[1])) for sign in signs[:1]}
    for argument in _keyword_arguments(tokens):
        _read_statement(notes, parser, argument, inline=True)


def _links(source: Source, signs: Tokens, read: list[tuple[Node | None, str]], *, inline: bool) -> Iterator[Link]:
    head = None
    for sign, (left, cause), (right, other_cause) in zip(signs, read, read[1:], strict=False):
        text = "=" if sign.text in EQUALS else sign.text
        head = (head or left) if text == "=" else None
        link = Link(sign.offset, source.locate(sign.offset)[0], text, left, right, head, signs[0].offset, not inline)
        cited = _references(sign.inside[0].text if sign.parts else "")
        yield replace(link, defines=sign.text in EQUALS[1:], trouble=cause or other_cause, cited=cited)


def _keyword_arguments(tokens: Tokens) -> Iterator[Tokens]:
    """`M = 3` in `Bin(x \\mid M = 3)` holds in the rows around it. An event such as `P(X = 3)` does not."""
    for before, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.text == "( )" and before.kind == "name" and not re.search(r"\b(p|P|Pr|E|Var)\b", before.text):
            pieces = split(token.inside, ",", ";", r"\mid")
            yield from (piece for piece in pieces if [each.text for each in piece if is_relation(each)] == ["="])


def _read_side(parser: Lenient, tokens: Tokens) -> tuple[Node | None, str]:
    try:
        return parser.read(bars_to_brackets(tokens)), ""
    except Fault as fault:
        return None, fault.message
    except RecursionError:
        return None, TOO_DEEP


def _references(text: str) -> tuple[str, ...]:
    return tuple(match[1] or match[2] or "" for match in REFERENCE.finditer(text))


def _placed(link: Link, text: str, displays: list[Math], starts: list[int], theorems: list[tuple[int, int]]) -> Link:
    announced = any(start < link.offset < end for start, end in theorems)
    link = replace(link, other=link.other and _placed(link.other, text, displays, starts, theorems))
    if not link.displayed:
        return replace(link, announced=announced)
    at = bisect_right(starts, link.offset) - 1
    display, before = displays[at], displays[at - 1].end if at else 0
    return replace(
        link,
        labels=tuple(LABEL.findall(display.tex)),
        mentioned=_references(text[before : display.start]),
        around=(before, displays[at + 1].start if at + 1 < len(displays) else len(text)),
        reach=displays[at + 2].end if at + 2 < len(displays) else len(text),
        one_case=bool(CASE.search(text, before, display.start)),
        announced=announced,
    )
