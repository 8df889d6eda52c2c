"""Sort the tokens of one line into statements and their notes: numbers, conditions, hints and remarks."""

from enum import Enum, auto

from kenzan.core.diagnostic import Fault
from kenzan.syntax import phrases
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import (
    OPERATORS,
    PUNCTUATION,
    Row,
    first_relation,
    ink,
    is_arrow,
    is_relation,
    outer,
    relates,
    trimmed,
)
from kenzan.syntax.fields import Field, fields, is_names, is_note, is_range, is_simple, joins, letters_in, opens_note
from kenzan.syntax.numbering import NUMBER, without_numbers
from kenzan.syntax.spelling import AND, OR
from kenzan.syntax.tokens import Token, Tokens, texts, word_of


class Role(Enum):
    STATEMENT = auto()
    CONDITION = auto()
    HINT = auto()
    REMARK = auto()


def read_line(line: Tokens, *, lists_statements: bool = False) -> list[Row]:
    """In a line that lists statements, as a given does, a bare `, a > 0` is one more of them and no condition."""
    line, numbers, tags = without_numbers(line)
    line = _with_arrows(line)
    sorter = _Sorter(lists_statements or any(map(is_arrow, line)))
    for piece in fields(line):
        sorter.add(piece)
    rows = sorter.finished()
    rows[-1].decoration += numbers
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        if not (following and following.tokens and is_relation(ink(following.tokens)[0])):
            row.tags = tags.copy()
    return rows


def _with_arrows(line: list[Token]) -> list[Token]:
    """Between two statements, `より` and a `\\to` with space around it lead from one to the other."""
    limits = [token for token in line if token.text == r"\to"]
    for index, token in outer(line):
        is_spaced = 0 < index < len(line) - 1 and line[index - 1].kind == line[index + 1].kind == "space"
        leads_on = phrases.LEADS_ON.fullmatch(word_of(token)) or (limits == [token] and is_spaced and not token.parts)
        if opens_note(token):
            break
        if leads_on and relates(line[:index]) and relates(line[index + 1 :]):
            line[index] = token.instead(r"\therefore")
    return line


class _Sorter:
    def __init__(self, lists_statements: bool) -> None:
        self.lists_statements = lists_statements
        self.rows = [Row()]
        self.role = Role.STATEMENT
        self.note: list[Token] | None = None  # the note that the next field may go on with

    @property
    def row(self) -> Row:
        return self.rows[-1]

    def finished(self) -> list[Row]:
        self._statement_after_condition()
        for row in self.rows:
            row.tokens = trimmed(row.tokens)
            _refuse_link_in_hint(row.because)
            row.conditions = [nest(condition) for condition in row.conditions]
        return self.rows

    def add(self, piece: Field) -> None:
        first = piece.tokens[0]
        if self.note is not None and self._goes_on(self.note, piece):
            is_parted = relates(self.note) and not joins(first) and not joins(self.note[-1]) and not word_of(first)
            self.note += [Token(",", first.offset, first.offset), *piece.tokens] if is_parted else piece.tokens
        elif self._is_complete() and is_note(piece):
            self._bracketed(piece)
        elif opens_note(first):
            self._introduced(piece.tokens)
        elif role := self._unmarked(piece):
            self._open(role, piece.tokens)
        else:
            self._statement(piece)

    def _is_complete(self) -> bool:
        body = ink(self.row.tokens)
        return not (body and joins(body[-1]))

    def _goes_on(self, note: list[Token], piece: Field) -> bool:
        first = piece.tokens[0]
        is_only_opened = len(note) == 1 and opens_note(note[0]) and not _says_more(note[0])
        if not note or joins(note[-1]) or is_only_opened:
            return True
        if first.text in AND | OR:
            return len(piece.tokens) == 1 or is_simple(piece.tokens[1:]) or not piece.is_wide
        if joins(first):
            # An arrow after a hint leads on from the row, and so does a relation that the hint has no side for.
            return not is_arrow(first) and not piece.is_wide
        if is_note(piece) or opens_note(first) or not self.row.tokens:
            return False
        return is_simple(piece.tokens) or not relates(piece.tokens)

    def _open(self, role: Role, tokens: Tokens) -> None:
        self.role, self.note = role, [*tokens]
        if role == Role.CONDITION:
            self.row.conditions.append(self.note)
        elif role == Role.REMARK:
            self.row.remarks.append(self.note)
            self.note = None
        else:
            self.row.because += [*tokens]
            self.note = self.row.because

    def _bracketed(self, piece: Field) -> None:
        inside = piece.inside or []
        if not self.row.tokens and not piece.gap and not opens_note(inside[0]):
            self._statement(piece)  # it opens the line, as in `(x > 0) \land (y > 0)`
            return
        self.row.decoration += [piece.tokens[0], piece.tokens[-1]]
        if is_relation(inside[0]):
            self._statement(Field(piece.gap, inside))
        elif opens_note(inside[0]):
            self._introduced(inside)
        else:
            self._open(_role_of(inside), inside)
        self.note = None

    def _introduced(self, tokens: list[Token]) -> None:
        word, rest = tokens[0], tokens[1:]
        defines = any(token.text in (":=", r"\equiv") for _, token in outer(rest))
        equates = "=" in texts(rest) and not is_simple(rest)
        if word.text == r"\because":
            self.row.decoration.append(word)
            self._open(Role.HINT, rest)
        elif phrases.OPENS_HINT.match(word.text) and r"\to" not in texts(rest):
            self._open(Role.HINT, tokens)
        elif defines or (equates and phrases.EXPLAINS.fullmatch(word.text)):
            self.rows.append(Row(rest, decoration=[word], explains=defines))
            self.role, self.note = Role.STATEMENT, None
        elif rest or _says_more(word):
            self._open(_role_of(tokens), tokens)
        else:
            self._open(Role.CONDITION, tokens)  # its formula is the next field

    def _unmarked(self, piece: Field) -> Role | None:
        """The role of a field that no bracket or opening word marks as a note."""
        tokens, body = piece.tokens, ink(self.row.tokens)
        if joins(tokens[0]) or not self._is_complete():
            return None
        if phrases.CLOSES_CONDITION.search(word_of(tokens[-1])):
            return _role_of(tokens)
        if not relates(body):
            return None
        if not relates(tokens) and word_of(tokens[-1]) and (piece.is_wide or tokens[-1].kind == "text"):
            return _role_of(tokens)
        if is_simple(tokens) and phrases.HINTS.search(word_of(tokens[-1])):
            return Role.HINT
        if is_range(tokens) and not is_arrow(body[-1]):
            return Role.CONDITION
        return Role.CONDITION if not self.lists_statements and _restricts(tokens, body) else None

    def _statement(self, piece: Field) -> None:
        tokens, closing = _without_remark(piece.tokens)
        opening = self._opening_words(tokens)
        tokens = tokens[1:] if opening and opening[-1] is tokens[0] else tokens
        follows_note = self.role != Role.STATEMENT or bool(opening)
        if follows_note and self.row.tokens and relates(tokens) and tokens[0].text not in OPERATORS - {"-"}:
            self.rows.append(Row())
        gap = piece.gap if self.row.tokens else [token for token in piece.gap if token.text not in PUNCTUATION]
        self.row.tokens += [*gap, *tokens]
        self.row.remarks += filter(None, (opening, closing))
        self.role, self.note = Role.REMARK if closing else Role.STATEMENT, None

    def _opening_words(self, tokens: Tokens) -> list[Token]:
        """Such as "hence", in a field before a statement or at the start of its own."""
        found = ink(self.row.tokens)
        if found and all(token.kind == "text" for token in found) and not joins(tokens[0]):
            self.row.tokens = []
            return found
        first, *rest = ink(tokens)
        is_words = first.kind == "text" and not joins(first) and relates(rest) and not joins(rest[0])
        return [first] if is_words and self._is_complete() else []

    def _statement_after_condition(self) -> None:
        """In `\\forall x > 0, A = B` the statement follows the last comma or colon of what began as a condition."""
        if self.row.tokens or self.role != Role.CONDITION or not self.note:
            return
        cuts = [index for index, token in outer(self.note) if token.text in (",", ":", ";", "then")]
        rest = self.note[cuts[-1] + 1 :] if cuts else []
        if relates(rest) and (not is_simple(rest) or "_" in texts(rest)):
            self.row.tokens = rest
            self.row.decoration.append(self.note[cuts[-1]])
            del self.note[cuts[-1] :]


def _refuse_link_in_hint(hint: Tokens) -> None:
    """A relation with only words or a reference before it may be the next link of the chain."""
    at = first_relation(hint)
    if at is None:
        return
    before = "".join(token.text for token in ink(hint[:at]) if not word_of(token))
    if not before or NUMBER.fullmatch(before):
        raise Fault(hint[at], "rows.link-in-hint", sign=hint[at].text)


def _says_more(word: Token) -> bool:
    """Whether it is a whole phrase, and not only the opening of a condition or a hint."""
    opening = phrases.OPENS_HINT.fullmatch(word.text)
    return word.kind == "text" and not opening and phrases.in_symbols([word]) != []


def _role_of(note: Tokens) -> Role:
    """It is a condition if all of its words can be put into symbols."""
    symbols = phrases.in_symbols(ink(note))
    if not symbols:
        return Role.REMARK
    quantifies = symbols[0].text == r"\forall" or (opens_note(note[0]) and is_names(symbols))
    return Role.CONDITION if quantifies or relates(symbols) else Role.REMARK


def _restricts(tokens: Tokens, body: Tokens) -> bool:
    """In `\\sqrt{x^2} = x, \\quad x > 0` the inequality is a condition, unless it speaks of what the row computes."""
    if not is_simple(tokens) or any(token.text in ("=", ":=", r"\equiv", r"\sim") for token in tokens):
        return False
    left = body[: first_relation(body)]
    spoken = letters_in(tokens)
    return bool(spoken) and not spoken.isdisjoint(letters_in(body)) and not (is_names(left) and left[0].text in spoken)


def _without_remark(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Closing words such as `である` need no wide space before them, since no factor ends like that."""
    last, before = tokens[-1], ink(tokens[:-1])
    is_words = last.kind == "text" and phrases.CLOSES_SENTENCE.search(last.text)
    if is_words and before and not joins(before[-1]) and not joins(last):
        return trimmed(tokens[:-1]), [last]
    return tokens, []
