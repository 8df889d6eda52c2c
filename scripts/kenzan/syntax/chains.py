"""Join the rows of a page's displays into chains, and take the notes off their ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.diagnostic import Fault
from kenzan.syntax.brackets import CLOSERS, OPENERS, nest
from kenzan.syntax.spelling import LOGIC, ORDERINGS, RELATIONS
from kenzan.syntax.tokens import Token, Tokens, split

OPERATORS = {"+", "-", r"\times", r"\cdot", "/", r"\pm", r"\mp"}
PUNCTUATION = {",", ".", ";"}
CONDITION_WORDS = {"if", "for", "for all", "when", "ただし", "但し"}
NUMBER = re.compile(r"[(（](\d[\d.]*'*|\\cdot|\\star|[A-Z※])[)）]|([①-⑳※☆★])")
JOINING_WORDS = {"and", "with", "where", "and thus", "および"}


@dataclass
class Row:
    """One row as the reader takes it in: the rows that only continue its last side are part of it."""

    tokens: list[Token] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # its \tag and \label
    because: list[Token] = field(default_factory=list)
    conditions: list[Tokens] = field(default_factory=list)


@dataclass
class Chain:
    rows: list[Row] = field(default_factory=list)
    inline: bool = False

    @property
    def tokens(self) -> list[Token]:
        return [token for row in self.rows for token in row.tokens]

    def row_of(self, relation: Token) -> Row:
        return next(row for row in self.rows if any(token is relation for token in row.tokens))


def is_relation(token: Token) -> bool:
    return token.text in RELATIONS and token.kind == "sign"


def _is_gap(token: Token) -> bool:
    return token.kind == "space" or (token.kind == "sign" and (token.text == "&" or token.text in PUNCTUATION))


def _outer(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """The tokens outside brackets, with the outermost opening brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        if depth <= 0 and token.text not in CLOSERS:
            yield index, token
        depth += (token.text in OPENERS) - (token.text in CLOSERS)


def _relates(tokens: Tokens) -> bool:
    return any(is_relation(token) for _, token in _outer(tokens))


def _ink(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind != "space" and token.text != "&"]


def add_display(chains: list[Chain], tokens: Tokens) -> None:
    """Add a display's rows to the page's chains."""
    ink = _ink(tokens)
    if ink and ink[0].kind == "table" and any(map(_relates, ink[0].parts)) and not _relates(ink):
        system = [token for row in ink[0].parts for token in (*row, Token("\\\\", 0, 0))]
        tokens = system[:-1] + ink[1:]
    opened: Chain | None = None
    for line in split(tokens, "\\\\"):
        row = _take_notes(line)
        last = next((chain for chain in reversed(chains) if not chain.inline), None)
        if not _ink(row.tokens):
            if opened:
                _merge(opened.rows[-1], row)
        elif last and _continues_side(last.rows[-1], row, line, same_display=opened is not None):
            _merge(last.rows[-1], row)
            opened = last
        else:
            opened = _add_row(chains, last, row)


def _add_row(chains: list[Chain], last: Chain | None, row: Row) -> Chain:
    logical = any(token.text in LOGIC for _, token in _outer(row.tokens))
    for statement in [row.tokens] if logical else _statements(row.tokens):
        part = Row(statement, row.tags.copy(), row.because.copy(), row.conditions.copy())
        if not (last and is_relation(_ink(statement)[0])):
            chains.append(last := Chain())
        last.rows.append(part)
    assert last
    return last


def _merge(row: Row, more: Row) -> None:
    row.tokens += more.tokens
    row.tags += more.tags
    row.because += more.because
    row.conditions += more.conditions


def _continues_side(previous: Row, row: Row, line: Tokens, *, same_display: bool) -> bool:
    before, first = _ink(previous.tokens)[-1], _ink(row.tokens)[0]
    if not same_display:
        return first.text in OPERATORS - {"-", r"\pm", r"\mp"}
    unclosed = sum((token.text in OPENERS) - (token.text in CLOSERS) for token in previous.tokens) > 0
    if unclosed or before.text in OPERATORS or is_relation(before):
        if before.text in OPERATORS and first.text == before.text != "-":
            row.tokens.remove(first)  # the sign is repeated at the break
        return True
    indented = next(token for token in line if token.kind != "space").text == "&"
    if first.text in OPERATORS:
        # `-a &= -b` is a new equation, not more of the row above.
        return first.text != "-" or not _relates(row.tokens) or indented
    # Juxtaposition continues a product; a row with a relation of its own starts afresh.
    return indented and not _relates(row.tokens)


def _take_notes(line: Tokens) -> Row:
    row = Row()
    for token in line:
        if token.text in (r"\tag", r"\label") and token.parts:
            row.tags.append(token.inside[0].text)
        else:
            row.tokens.append(token)
    _take_number(row)
    for index, token in enumerate(row.tokens):
        if token.text == r"\because":
            bracketed = bool(index) and _ink(row.tokens[:index] + [token])[-2:][0].text == "("  # noqa: RUF005
            opener = max(i for i in range(index) if row.tokens[i].text == "(") if bracketed else index
            row.because, row.tokens = (
                _trimmed(row.tokens[index + 1 :])[: -1 if bracketed else None],
                row.tokens[:opener],
            )
            break
    row.tokens = _take_conditions(row.tokens, row.conditions)
    found: list[Tokens] = []
    if (hint := _take_conditions(row.because, found)) and found:
        row.because, row.conditions = hint, row.conditions + found
    return row


def _take_number(row: Row) -> None:
    """`\\cdots (1)` at the end of a row is its number, as on a blackboard. In `n (n-1) \\cdots (1)` it is not."""
    dots = [index for index, token in enumerate(row.tokens) if token.text == r"\dots"]
    number = NUMBER.fullmatch("".join(token.text for token in _ink(row.tokens[dots[-1] + 1 :]))) if dots else None
    if number:
        start = min(index for index in dots if all(t.text == r"\dots" for t in _ink(row.tokens[index : dots[-1]])))
        before = row.tokens[start - 1].text if start else "+"
        if before not in OPERATORS and not (before == ")" and number[1] == "1"):
            row.tags.append(number[1] or number[2])
            del row.tokens[start:]


def _trimmed(tokens: list[Token]) -> list[Token]:
    end = len(tokens)
    while end and _is_gap(tokens[end - 1]):
        end -= 1
    return tokens[:end]


def _take_conditions(tokens: list[Token], conditions: list[Tokens]) -> list[Token]:
    """Move `\\quad (x > 0)` and `\\text{if } x > 0` from the end of a row to its conditions; drop a closing remark."""
    tokens = _trimmed(tokens)
    outer = list(_outer(tokens))
    for index, token in outer:
        if token.kind == "text" and token.text in CONDITION_WORDS and _relates(tokens[index:]):
            conditions.append(nest(tokens[index + 1 :]))
            return _take_conditions(tokens[:index], conditions)
    index, last = outer[-1] if outer else (0, None)
    if last and index and _is_gap(tokens[index - 1]):
        if last.text == "(" and tokens[-1].text == ")" and _relates(tokens[index + 1 : -1]):
            conditions.append(nest(tokens[index + 1 : -1]))
            return _take_conditions(tokens[:index], conditions)
        remark = all(token.kind == "text" or token.text in "()" for token in tokens[index:])
        before = _ink(tokens[:index])
        if remark and before and not is_relation(before[-1]) and before[-1].text not in OPERATORS:
            return _take_conditions(tokens[:index], conditions)
    return tokens


def _statements(tokens: list[Token]) -> list[list[Token]]:
    """Cut `a = b, \\quad c = d` in two: at the last separator between two relations that has a side either way."""
    outer = list(_outer(tokens))
    relations = [index for index, token in outer if is_relation(token)]
    separators = [
        index
        for index, token in outer
        if token.text in (",", ";", "&", r"\quad") or (token.kind == "text" and token.text in JOINING_WORDS)
    ]
    found, start = [], 0
    for left, right in zip(relations, relations[1:], strict=False):  # noqa: RUF007
        cuts = [index for index in separators if left < index < right and _separates(tokens, left, index, right)]
        if cuts:
            cut = next((index for index in cuts if tokens[index].text != ","), cuts[0])
            found.append(_trimmed(tokens[start:cut]))
            start = cut + 1
    return [*found, tokens[start:]]


def _separates(tokens: list[Token], left: int, cut: int, right: int) -> bool:
    before = [token for token in tokens[left + 1 : cut] if not _is_gap(token)]
    after = [token for token in tokens[cut + 1 : right] if not _is_gap(token)]
    if not before or not after or before[-1].text in OPERATORS or before[-1].kind == "text" or after[0].kind == "text":
        return bool(before and after) and tokens[cut].kind == "text"
    return after[0].text not in OPERATORS or tokens[cut].text in (",", ";")


def finish(chain: Chain) -> None:
    """Pair each row's brackets, now that no more can be joined to it."""
    for row in chain.rows:
        row.tokens = list(nest(row.tokens))
    first = chain.tokens[0]
    if first.text in ORDERINGS | LOGIC:
        raise Fault(first.offset, f"`{first.text}` の左辺がありません。続きなら、この前に式を書いてください。")
