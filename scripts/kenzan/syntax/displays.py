"""Join the lines of a page's displays into chains."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from kenzan.core.diagnostic import Fault
from kenzan.syntax.brackets import CLOSERS, OPENERS, nest
from kenzan.syntax.chains import (
    OPERATORS,
    Chain,
    Row,
    first_relation,
    ink,
    is_arrow,
    is_gap,
    is_relation,
    outer,
    relates,
    trimmed,
)
from kenzan.syntax.fields import letters_in
from kenzan.syntax.notes import read_line
from kenzan.syntax.spelling import AND, ORDERINGS
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Stream, Token, Tokens, split, texts

SIGNS = {"-", r"\pm", r"\mp"}  # these may begin a formula as well as continue one


def add_display(chains: list[Chain], tokens: Tokens, *, adjoins: bool = False) -> None:
    """Add a display's rows to the page's chains. It adjoins the display before if no prose stands between them."""
    if not ink(tokens):
        return
    lines = split(_unstacked(tokens), "\\\\")
    display = _Display(chains, ink(tokens)[0].offset, adjoins and len(lines) == 1)
    count = len(chains)
    for line in lines:
        display.add_line(line)
    with_arrows = [at for at in range(count, len(chains)) if any(map(is_arrow, chains[at].tokens))]
    for chain in chains[count : max(with_arrows, default=0)]:
        chain.before_arrow = True


def braced_statements(raw: Tokens) -> Iterator[list[Token]]:
    """What `tidy` drops as the label of a brace. One that opens with a relation is said of what the brace holds."""
    for at in (at for at, token in enumerate(raw) if token.text in (r"\underbrace", r"\overbrace")):
        stream = Stream(raw[at + 1 :])
        with suppress(Fault):  # it stays a remark
            held = tidy(stream.argument(raw[at]))
            label = ink(tidy(stream.argument(raw[at]))) if stream.accept("_") or stream.accept("^") else []
            if relates(label):
                yield [*held, *label] if is_relation(label[0]) else label


def _unstacked(tokens: Tokens) -> Tokens:
    """A table of equations that is the whole display is its rows."""
    table, *rest = ink(tokens)
    if table.kind != "table" or not any(map(relates, table.parts)) or relates(rest):
        return tokens
    lines = [token for row in table.parts for token in (*row, Token("\\\\", 0, 0))]
    return lines[:-1] + rest


class _Display:
    def __init__(self, chains: list[Chain], start: int, adjoins: bool) -> None:
        self.chains, self.start, self.adjoins = chains, start, adjoins
        self.columns: dict[int, Chain] = {}
        self.opened: Chain | None = None  # the chain that this display last added to

    @property
    def last(self) -> Chain | None:
        return self.opened or next((chain for chain in reversed(self.chains) if not chain.inline), None)

    def add_line(self, line: Tokens) -> None:
        for index, row in enumerate(read_line(line)):
            row.display = self.start
            if not ink(row.tokens):
                self._add_notes(row, line)
            elif not index and self.last and self._continues_side(self.last.rows[-1], row, line):
                self.last.rows[-1].absorb(row)
                self.opened = self.last
            else:
                self._add_row(row, line)

    def _add_notes(self, row: Row, line: Tokens) -> None:
        """Notes on a line of their own speak of the row above. With no row above, a reason is a claim."""
        is_attached = not row.conditions or is_gap(line[0]) or bool(row.decoration)
        if self.opened and is_attached:
            self.opened.rows[-1].absorb(row)
        elif not self.opened and relates(row.because):
            self._add_row(replace(row, tokens=trimmed(row.because), because=[]), line)

    def _add_row(self, row: Row, line: Tokens) -> None:
        for statement in _apart_from_arrows(row.tokens):
            part = Row(display=self.start, column=_column(line, statement), explains=row.explains)
            part.absorb(replace(row, tokens=statement))
            chain = self._continued(part)
            if row.explains and self.opened and not chain:
                self.chains.insert(self.chains.index(self.opened), Chain([part]))
                continue
            if chain is None:
                self.chains.append(chain := Chain(may_continue=self._may_continue(part)))
            chain.rows.append(part)
            self.opened = self.columns[part.column] = chain

    def _may_continue(self, row: Row) -> bool:
        is_near = self.opened is not None or ink(row.tokens)[0].text in SIGNS
        return is_near and self.last is not None and relates(self.last.tokens)

    def _continued(self, row: Row) -> Chain | None:
        first = ink(row.tokens)[0]
        if not is_relation(first) or (first.text == r"\therefore" and not self.opened):
            return None
        return self.last if is_arrow(first) else self.columns.get(row.column) or self.last

    def _continues_side(self, previous: Row, row: Row, line: Tokens) -> bool:
        before, first = ink(previous.tokens)[-1], ink(row.tokens)[0]
        unclosed = sum((token.text in OPENERS) - (token.text in CLOSERS) for token in previous.tokens) > 0
        if unclosed or before.text in OPERATORS or is_relation(before):
            if before.text in OPERATORS and first.text == before.text != "-":
                row.tokens.remove(first)  # the sign is repeated at the break
                row.decoration.append(first)
            return not unclosed or self.opened is not None
        if not self.opened:
            return first.text in OPERATORS and (first.text not in SIGNS or (self.adjoins and not relates(row.tokens)))
        indented = next(token for token in line if token.kind != "space").text == "&"
        if first.text in OPERATORS:
            # `-a &= -b` is a new equation, not more of the row above.
            return first.text != "-" or not relates(row.tokens) or indented
        # Juxtaposition continues a product; a row with a relation of its own starts afresh.
        return indented and not relates(row.tokens)


def _column(line: Tokens, statement: Tokens) -> int:
    """An alignment has one `&` before the relation of its first column, and two more for each further column."""
    sign = first_relation(statement)
    at = next((index for index, token in enumerate(line) if sign is not None and token is statement[sign]), 0)
    return texts(line[:at]).count("&") // 2


def _apart_from_arrows(tokens: list[Token]) -> list[list[Token]]:
    """Equations before an arrow are one system, except opening ones that share no letter with the rest."""
    at = next((index for index, token in outer(tokens) if is_arrow(token)), None)
    if at is None:
        return statements_in(tokens)
    first, *others = statements_in(tokens[:at])
    if not others:
        return [tokens]
    rest = tokens[next(index for index, token in enumerate(tokens) if token is others[0][0]) :]
    return [first, *_apart_from_arrows(rest)] if letters_in(first).isdisjoint(letters_in(rest)) else [tokens]


def statements_in(tokens: list[Token], marks: tuple[str, ...] = (",", ";", "&", r"\quad", *AND)) -> list[list[Token]]:
    """Cut `a = b, \\quad c = d` in two: at a separator between two relations that has a side either way."""
    relations = [index for index, token in outer(tokens) if is_relation(token)]
    separators = [index for index, token in outer(tokens) if token.text in marks]
    found, start = [], 0
    for left, right in pairwise(relations):
        cuts = [index for index in separators if left < index < right and _separates(tokens, left, index, right)]
        if cuts:
            cut = next((index for index in cuts if tokens[index].text in AND), None)
            cut = cut or next((index for index in cuts if tokens[index].text != ","), cuts[0])
            found.append(trimmed(tokens[start:cut]))
            start = cut + 1
    return [*found, tokens[start:]]


def _separates(tokens: list[Token], left: int, cut: int, right: int) -> bool:
    before = [token for token in tokens[left + 1 : cut] if not is_gap(token)]
    after = [token for token in tokens[cut + 1 : right] if not is_gap(token)]
    if not before or before[-1].text in OPERATORS:
        return False
    if not after:  # the next column goes on from its own row above
        return texts(tokens[cut:right]).count("&") > 1
    is_term = after[0].text in OPERATORS and (after[0].text != "-" or tokens[cut].text == "&")
    return not is_term or tokens[cut].text in (",", ";", *AND)


def finish(chain: Chain, is_unchecked: Callable[[Row], bool]) -> None:
    """Pair each row's brackets, now that no more can be joined to it."""
    for row in chain.rows:
        try:
            row.tokens = list(nest(row.tokens))
        except Fault:
            if not is_unchecked(row):
                raise
            row.tokens = ink(row.tokens)
    first = chain.tokens[0]
    if chain.may_continue and not relates(chain.tokens):
        raise Fault(first, "rows.loose-formula")
    if first.text in ORDERINGS:
        raise Fault(first, "rows.no-left-side", sign=first.text)
