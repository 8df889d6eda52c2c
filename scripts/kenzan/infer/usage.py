"""How a page uses its letters, from a look at its tokens: which are indices, families and functions."""

from dataclasses import dataclass, field

from kenzan.infer.spellings import totals
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Cut, Name, cuts, is_name, placed_names, whole_name
from kenzan.syntax.tokens import Token, Tokens, descend, pieces, spell, texts

FUNCTION_LETTERS = {"f", "g", "h", "F", "G", "H", r"\Phi"}


@dataclass
class Usage:
    indices: set[str] = field(default_factory=lambda: {"i", "j"})
    families: set[tuple[str, int]] = field(default_factory=set)  # a letter, and how many indices it takes
    bare: set[str] = field(default_factory=set)  # somewhere not followed by a bracket
    applied: set[str] = field(default_factory=set)  # somewhere followed by what can only be arguments

    def subscript(self, name: Name) -> Cut:
        """With its indices cut out, if the letter has a family."""
        found = (cut for cut in _cuts(name) if (name.base, len(cut.indices)) in self.families)
        return next(found, Cut(spell(name.subscript)))

    def is_power_of_call(self, name: Name, bracket: Token) -> bool:
        """`f^2(x)` or `g^{-1}(y)`, but not `p^2 (1 - p)`."""
        function = name.text("") in self.applied and (name.text("") not in self.bare or _is_simple(bracket))
        return bracket.text == "( )" and (function or name.base in ("f", "g", "h", r"\Phi") or _is_word(name))

    def is_call(self, name: Name, bracket: Token, following: Token) -> bool:
        """Whether the bracket after a name holds its arguments or is the next factor."""
        if bracket.kind == "bracket" and any(map(is_relation, bracket.inside)):
            return True
        if bracket.text == "[ ]":
            return _is_word(name) and name.text("") not in self.bare
        if bracket.text != "( )" or not bracket.inside:
            return False
        if len(pieces(bracket)) > 1 or (_is_simple(bracket) and following.text != "^"):
            return True
        letter = name.text("")
        usual = letter in self.applied or name.base in FUNCTION_LETTERS or _is_word(name)
        return letter not in self.bare and (usual or not any(token.text in "+-" for token in bracket.inside))


def _is_word(name: Name) -> bool:
    return name.base.startswith((r"\mathrm", r"\mathcal", r"\mathbb"))


def _is_simple(bracket: Token) -> bool:
    """Nobody brackets a lone letter or number to multiply by it."""
    inside = bracket.inside if bracket.parts else ()
    return bool(whole_name(inside)) or [token.kind for token in inside] == ["number"]


def _cuts(name: Name) -> list[Cut]:
    """In notes, the `2j` of `a_{2j}` is two indices rather than a product."""
    return cuts(tuple(name.subscript))[::-1] if name.subscript else []


def usage_of(formulas: list[Tokens]) -> Usage:
    usage = Usage()
    for below, _, _ in (total for formula in formulas for total in totals(formula)):
        usage.indices.update([token.text for token in below if token.kind == "name"][:1])
    for formula in (formula for formula in formulas if not whole_name(formula)):  # prose names its functions too
        for tokens in descend(formula):
            _note_names(usage, tokens)
    return usage


def _note_names(usage: Usage, tokens: Tokens) -> None:
    is_list = any(token.text in (r"\dots", "&") for token in tokens)
    for name, at, end in placed_names(tokens):
        if name.text() == "d" and (not at or (end < len(tokens) and is_name(tokens[end]))):
            continue  # most likely a differential
        runs = any(token.text in usage.indices for token in name.subscript)
        if runs or (is_list and spell(name.subscript) in ("1", "1,1")):
            usage.families.update((name.base, len(cut.indices)) for cut in _cuts(name)[:1])
        _note_use(usage, name, tokens[end : end + 2])


def _note_use(usage: Usage, name: Name, rest: Tokens) -> None:
    following = texts(rest)
    if following[:1] == ["( )"]:
        if _is_simple(rest[0]) or len(pieces(rest[0])) > 1:
            usage.applied.add(name.text(""))
    elif not ((following == ["^", "( )"] and _is_simple(rest[1])) or (following[:1] == ["[ ]"] and _is_word(name))):
        usage.bare.add(name.text(""))
