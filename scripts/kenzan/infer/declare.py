"""The `given:` lines that say what each name of a row is: a number, an array, a function or a random variable."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, cycle

from kenzan.infer.arrays import is_bold, is_capital
from kenzan.infer.kinds import Kinds
from kenzan.infer.quantities import (
    IDENTITIES,
    Key,
    bound,
    is_call,
    is_density,
    is_known,
    is_moment,
    is_quantity,
    key,
    quantities,
    quantity,
)
from kenzan.infer.spellings import ZERO, Formula, interleaved, sign, totals
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, rewritten, walk

REAL = r"\mathbb{R}"
OPEN = re.compile(r"\\mathfrak\{n\d+\}")  # a size that the page does not give
Shape = tuple[str, str]


@lru_cache(maxsize=1024)
def _line(name: Key, tex: str) -> Formula:
    return _subject(name), *nest(tidy(Lexer().tokens(tex, 0)))


def _subject(name: Key) -> Token:
    text = name.text.rstrip("'") if name.arguments == 1 else name.text
    return quantity(text, interleaved([[quantity(letter)] for letter in "ijklm"[: name.indices]], ","))


def with_one_meaning_each(row: Formula) -> Formula:
    """A strict page gives a name one meaning, so M beside M(t) gets braces, which print as nothing."""
    uses: dict[tuple[str, int], list[int]] = {}
    braced = {}
    for token in sorted(filter(is_quantity, walk(row)), key=lambda token: not is_call(token)):
        name = key(token)
        counts = uses.setdefault((token.text, name.indices), [])
        count = -1 if is_density(token) or is_moment(token) else name.arguments
        if count not in counts:
            counts.append(count)
        if depth := counts.index(count):
            braced[name] = "{" * depth + token.text + "}" * depth

    def renamed(token: Token) -> Token:
        return quantity(braced[key(token)], *token.parts) if is_quantity(token) and key(token) in braced else token

    return rewritten(row, renamed) if braced else row


@dataclass
class Sizes:
    """Every array starts with sizes of its own, and two become one when the reader finds that they must agree."""

    kinds: Kinds
    same: dict[str, str] = field(default_factory=dict)

    def shape(self, name: Key) -> Shape:
        if name not in self.kinds.arrays:
            return "1", "1"
        place = 2 * self.kinds.arrays.index(name)
        rows, columns = (self._find(rf"\mathfrak{{n{place + side}}}") for side in (1, 2))
        return rows, columns if is_capital(name.text) else "1"

    def _find(self, size: str) -> str:
        return self._find(self.same[size]) if size in self.same else size

    def merge(self, one: str, other: str) -> bool:
        loose, firm = sorted(map(self._find, (one, other)), key=lambda size: not OPEN.fullmatch(size))
        if loose in firm or not OPEN.fullmatch(loose):
            return False
        self.same[loose] = firm
        return True

    def unnamed(self, row: Formula) -> list[str]:
        sizes = (size for name in sorted(quantities(row)) for size in self.shape(name))
        return list(dict.fromkeys(filter(OPEN.fullmatch, sizes)))

    def named(self, row: Formula, letters: Sequence[str]) -> "Sizes":
        """With the letters in turn for the row's open sizes."""
        pairs = zip(self.unnamed(row), cycle(letters))
        return Sizes(self.kinds, self.same | {size: letter for size, letter in pairs if size != letter})

    def collapses(self, name: Key) -> bool:
        """A missing transposition fits if every size is 1, and then the row would pass."""
        shape, matrix = self.shape(name), is_capital(name.text) and name not in self.kinds.random
        shown = name in self.kinds.transposed or is_bold(name.text)
        return name in self.kinds.arrays and shown and (shape == ("1", "1") or (matrix and "1" in shape))


def _is_event(token: Token) -> bool:
    return is_density(token) and any(map(is_relation, token.parts[1]))


def random_names(row: Formula, kinds: Kinds, *, fewest: bool) -> set[Key]:
    """The most that can be random is everything that never leaves the moments; the fewest, what the page says is."""
    moments = [token for token in walk(row) if is_moment(token) or _is_event(token)]
    names = {name for moment in moments for name in quantities(moment.parts[1]) if not name.arguments}
    inside = names - (bound(row) - {*kinds.random}) - _counts(row)
    evident = {name for name in inside if name in kinds.random or (is_capital(name.text) and name not in kinds.arrays)}
    outside = walk(rewritten(row, lambda token: sign("") if is_moment(token) else token)) if inside else []
    return evident if fewest and evident else evident | (inside - {*map(key, filter(is_quantity, outside))})


def _counts(row: Formula) -> set[Key]:
    """The names in indices, and at the ends of sums."""
    places = [token.parts[0] for token in walk(row) if is_quantity(token) and not is_moment(token)]
    places += [above for _, above, _ in totals(row)]
    return {name for place in filter(None, places) for name in quantities(place) if not name.arguments} - bound(row)


def declarations(row: Formula, sizes: Sizes, random: set[Key], *, independent: bool) -> Iterator[Formula]:
    whole, local = _counts(row) | {*map(Key, sizes.same.values())}, bound(row)
    for name, token in {key(each): each for each in walk(row) if is_quantity(each) and not is_known(each)}.items():
        rows, columns = sizes.shape(name)
        values = rf"{REAL}^{{{rows} \times {columns}}}".replace(r" \times 1}", "}").removesuffix("^{1}")
        is_identity = name.text in IDENTITIES and (name.indices == 1 or bool(sizes.kinds.arrays))
        if is_density(token):
            if not _is_event(token):
                yield token, sign(">"), *ZERO
        elif name.arguments:
            yield _line(name, ": " + r" \times ".join([REAL] * name.arguments) + rf" \to {values}")
        elif name in random:
            is_sample = independent and len(random) == 1 and name.indices == 1
            yield _line(name, r"\overset{\text{iid}}{\sim} \mathfrak{q}" if is_sample else rf": \Omega \to {values}")
        elif not (is_identity or (name in local and values == REAL)):
            yield _line(name, r"\in \mathbb{N}" if name in whole else rf"\in {values}")
        if rows == columns != "1" and name in sizes.kinds.symmetric and name not in random:
            yield _line(name, r"\succ 0")
    for one, other in combinations(sorted(random), 2) if independent else ():
        yield _subject(one), sign(r"\perp"), _subject(other)
