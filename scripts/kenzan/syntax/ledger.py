"""Account for every visible token of a display, so that a kind of text that nobody foresaw cannot be dropped."""

from collections.abc import Iterator
from itertools import chain

from kenzan.syntax.chains import is_gap
from kenzan.syntax.spelling import AND
from kenzan.syntax.tokens import Token, Tokens


class Ledger:
    """A token is entered when it reaches a claim, a condition, a hint or a row's decoration. Gaps need no entry."""

    def __init__(self) -> None:
        self.displays: list[Tokens] = []
        self.entered: set[int] = set()  # places in the page's text

    def enter(self, *stretches: Tokens) -> None:
        for token in chain(*stretches):
            self.entered.update(range(token.offset, token.end))

    def left_over(self) -> Iterator[Token]:
        """The first token of each display that went nowhere."""
        for display in self.displays:
            yield from list(self._missing(display))[:1]

    def _missing(self, tokens: Tokens) -> Iterator[Token]:
        for token in tokens:
            if token.offset in self.entered or is_gap(token) or token.text in ("\\\\", *AND):
                continue
            if token.kind == "table":  # of equations, each a row of its own
                yield from self._missing([part for row in token.parts for part in row])
            else:
                yield token
