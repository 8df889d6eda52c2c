"""The statements that the arrows of a chain part, and which link of each an arrow speaks of."""

import re
from dataclasses import dataclass
from functools import cached_property

from kenzan.meaning.statements import sides
from kenzan.syntax.chains import is_arrow, is_relation, trimmed
from kenzan.syntax.fields import is_names, letters_in
from kenzan.syntax.spelling import AND, OR, ORDERINGS
from kenzan.syntax.tokens import Token, Tokens, spell
from kenzan.syntax.words import CONSTANT

COMPARISONS = ORDERINGS | {r"\in", r"\notin"}
ASSUMABLE = COMPARISONS | {r"\sim", r"\perp", r"\succ"}
ZEROS = ("0", r"\vec{0}", "O", r"\boldsymbol{O}")
ORDER_SYMBOL = re.compile(r"(?<![A-Za-z])(?:[oO]|\\mathcal\{O\})(?:_\{[^()]*\})?\(")


@dataclass(frozen=True)
class Link:
    left: Tokens
    sign: Token
    right: Tokens

    @property
    def tokens(self) -> list[Token]:
        return [*self.left, self.sign, *self.right]


@dataclass(frozen=True)
class Statement:
    tokens: Tokens
    arrow: Token | None  # the one that leads to it

    @cached_property
    def links(self) -> list[Link]:
        operands, signs = sides(self.tokens)
        return [Link(operands[at], sign, operands[at + 1]) for at, sign in enumerate(signs)]

    @property
    def is_compound(self) -> bool:
        """Whether it is one condition, and no derivation: `0 < x < 1`, `a = b = 0`, `x = 1 \\lor x = 2`."""
        links = self.links
        if len(links) < 2:
            return not links and self._is_grouped
        if self.has_connectives:
            return True
        signs = {link.sign.text for link in links}
        if signs == {"="}:
            return all(is_names(link.left) for link in links) and len({spell(link.left) for link in links}) > 1
        is_monotone = signs <= {"<", r"\le"} or signs <= {">", r"\ge"}
        outermost = letters_in([*links[0].left, *links[-1].right])
        return is_monotone and all(letters_in(link.left) - outermost for link in links[1:])

    @property
    def _is_grouped(self) -> bool:
        """Whether its relations are all in brackets and tables: `(x > 0) \\land (y > 0)`, or a system."""
        groups = [token for token in self.tokens if token.text not in AND | OR]
        inside = [token for group in groups for part in group.parts for token in part]
        return all(token.kind in ("table", "bracket") for token in groups) and any(map(is_relation, inside))

    @property
    def has_connectives(self) -> bool:
        return any(token.text in (",", *AND, *OR) for link in self.links[1:] for token in link.left)

    @property
    def set_to_zero(self) -> Link | None:
        """Its closing `= 0`, or else its opening `0 =`."""
        first, last = self.links[0], self.links[-1]
        if last.sign.text == "=" and spell(last.right) in ZEROS:
            return last
        return first if first.sign.text == "=" and spell(first.left) in ZEROS else None

    def through(self, link: Link) -> Tokens:
        """The link, with its right side as the equations after it have rewritten it."""
        later = self.links[self.links.index(link) + 1 :]
        is_rewritten = later and all(each.sign.text == "=" and is_plain(each.tokens) for each in later)
        return [*link.left, link.sign, *later[-1].right] if is_rewritten else link.tokens


def statements_of(tokens: Tokens) -> list[Statement]:
    stretches, arrows = sides(tokens, is_arrow)
    return [Statement(trimmed(each), arrow) for each, arrow in zip(stretches, [None, *arrows], strict=True)]


def is_plain(tokens: Tokens, signs: frozenset[str] = COMPARISONS) -> bool:
    """Whether it is true or false at each point, so that an arrow can lead from it or to it."""
    is_special = any(spell([token]) in (CONSTANT, f"({CONSTANT})", r"\arg") for token in tokens)
    return not (is_special or ORDER_SYMBOL.search(spell(tokens))) and all(
        sign.text in signs for sign in sides(tokens)[1]
    )
