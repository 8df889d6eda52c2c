"""The `given:` lines that say what each name of a row is: a number, an array, a function or a random variable."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from kenzan.infer.arrays import is_bold, is_capital
from kenzan.infer.kinds import Kinds
from kenzan.infer.quantities import (
    IDENTITIES,
    Formula,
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
    walk,
)
from kenzan.infer.spellings import interleaved, sign
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, Tokens

REAL = r"\mathbb{R}"
OPEN = r"\mathfrak{n}"  # the letter of a size that the page does not give
Shape = tuple[str, str]


@lru_cache(maxsize=1024)
def _typed(tex: str) -> Formula:
    return nest(tidy(Lexer().tokens(tex, 0)))


def _subject(name: Key) -> Token:
    text = name.text.rstrip("'") if name.arguments == 1 else name.text
    return quantity(text, interleaved([[quantity(letter)] for letter in "ijklm"[: name.indices]], ","))


def with_one_meaning_each(row: Formula) -> dict[Key, str]:
    """A strict page gives a name one meaning, so M beside M(t) gets braces, which print as nothing."""
    uses: dict[tuple[str, int], list[int]] = {}
    found = {}
    for token in sorted(filter(is_quantity, walk(row)), key=lambda token: not is_call(token)):
        name = key(token)
        counts = uses.setdefault((token.text, name.indices), [])
        count = -1 if is_density(token) or is_moment(token) else name.arguments
        counts += [] if count in counts else [count]
        if depth := counts.index(count):
            found[name] = "{" * depth + token.text + "}" * depth
    return found


@dataclass
class Sizes:
    """Every array starts with sizes of its own, and two become one when the reader finds that they must agree."""

    kinds: Kinds
    same: dict[str, str] = field(default_factory=dict)

    def shape(self, name: Key) -> Shape:
        if name not in self.kinds.arrays:
            return "1", "1"
        place = 2 * self.kinds.arrays.index(name)
        rows, columns = (self._find(f"{OPEN}_{{{place + side}}}") for side in (1, 2))
        return rows, columns if is_capital(name.text) else "1"

    def _find(self, size: str) -> str:
        return self._find(self.same[size]) if size in self.same else size

    def merge(self, one: str, other: str) -> bool:
        loose, firm = sorted(map(self._find, (one, other)), key=lambda size: OPEN not in size)
        if loose == firm or not loose.startswith(OPEN):
            return False
        self.same[loose] = firm
        return True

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
    inside = names - (bound(row) - {*kinds.random}) - counts(row)
    evident = {name for name in inside if name in kinds.random or (is_capital(name.text) and name not in kinds.arrays)}
    return evident if fewest and evident else evident | (inside - {*_outside_moments(row)})


def _outside_moments(tokens: Tokens) -> Iterator[Key]:
    for token in (token for token in tokens if not is_moment(token)):
        yield from [key(token)] if is_quantity(token) else []
        for part in token.parts:
            yield from _outside_moments(part)


@lru_cache(maxsize=1024)
def counts(row: Formula) -> set[Key]:
    """The names in indices, and at the ends of sums."""
    places: list[Tokens] = []
    for tokens in (row, *(part for token in walk(row) for part in token.parts)):
        for at, token in enumerate(tokens):
            if is_quantity(token) and not is_moment(token):
                places.append(token.parts[0])
            elif token.text in (r"\sum", r"\prod"):
                places += [script.inside for script in tokens[at + 1 : at + 3] if script.text == "^"]
    return {name for place in places for name in quantities(tuple(place)) if not name.arguments} - bound(row)


def declarations(row: Formula, sizes: Sizes, random: set[Key], *, independent: bool) -> Iterator[Formula]:
    tokens = {key(token): token for token in walk(row) if is_quantity(token) and not is_known(token)}
    for name, token in tokens.items():
        if is_density(token):
            yield from [] if _is_event(token) else [(token, *_typed("> 0"))]
        elif said := _kind(name, row, sizes, random, iid=independent and len(random) == 1):
            yield (_subject(name), *_typed(said))
            rows, columns = sizes.shape(name)
            if rows == columns != "1" and name in sizes.kinds.symmetric and name not in random:
                yield (_subject(name), *_typed(r"\succ 0"))
    for one, other in combinations(sorted(random), 2) if independent else ():
        yield _subject(one), sign(r"\perp"), _subject(other)


def _kind(name: Key, row: Formula, sizes: Sizes, random: set[Key], *, iid: bool) -> str:
    rows, columns = sizes.shape(name)
    values = rf"{REAL}^{{{rows} \times {columns}}}".replace(r" \times 1}", "}").removesuffix("^{1}")
    if name.arguments:
        return ": " + r" \times ".join([REAL] * name.arguments) + rf" \to {values}"
    if name in random:
        return r"\overset{\text{iid}}{\sim} \mathfrak{q}" if iid and name.indices == 1 else rf": \Omega \to {values}"
    is_identity = name.text in IDENTITIES and (name.indices == 1 or bool(sizes.kinds.arrays))
    if is_identity or (name in bound(row) and values == REAL):
        return ""
    return r"\in \mathbb{N}" if name in counts(row) or name.text in sizes.same.values() else rf"\in {values}"
