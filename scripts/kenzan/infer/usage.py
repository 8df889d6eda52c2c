"""How a page uses its letters, from a look at its tokens: which are indices, families and functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, is_name, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

SEPARATORS = (",", ";", r"\mid")
FUNCTION_LETTERS = {"f", "g", "h", "F", "G", "H", r"\Phi"}


@dataclass
class Usage:
    indices: set[str] = field(default_factory=lambda: {"i", "j"})
    families: set[tuple[str, int]] = field(default_factory=set)  # a letter, and how many subscripts it takes
    bare: set[str] = field(default_factory=set)  # somewhere not followed by a bracket
    applied: set[str] = field(default_factory=set)  # somewhere followed by what can only be arguments

    def subscripts(self, name: Name) -> list[Tokens]:
        """The places of a family's subscript; none if the subscript is a label."""
        found = [each for each in _places(name.subscript) if (name.base, len(each)) in self.families]
        return found[0] if found else []

    def is_power_of_call(self, name: Name, bracket: Token) -> bool:
        """`f^2(x)` or `g^{-1}(y)`, but not `p^2 (1 - p)`."""
        function = name.text("") in self.applied and (name.text("") not in self.bare or _is_simple(bracket))
        return bracket.text == "( )" and (function or name.base in FUNCTION_LETTERS - {"F", "G", "H"} or is_word(name))

    def is_call(self, name: Name, bracket: Token, following: Token) -> bool:
        """Whether the bracket after a name holds its arguments or is the next factor."""
        if bracket.kind == "bracket" and any(map(is_relation, bracket.inside)):
            return True
        if bracket.text == "[ ]":
            return is_word(name) and name.text("") not in self.bare
        if bracket.text != "( )" or not bracket.inside:
            return False
        if len(split(bracket.inside, *SEPARATORS)) > 1 or (_is_simple(bracket) and following.text != "^"):
            return True
        letter = name.text("")
        usual = letter in self.applied or name.base in FUNCTION_LETTERS or is_word(name)
        return letter not in self.bare and (usual or not any(token.text in "+-" for token in bracket.inside))


def is_word(name: Name) -> bool:
    return name.base.startswith((r"\mathrm", r"\mathcal", r"\mathbb"))


def is_label(place: Tokens) -> bool:
    if not any(token.kind in ("name", "number") for token in place):
        return True
    return place[0].kind == "text" or place[0].text.startswith(r"\mathrm")


def _is_simple(bracket: Token) -> bool:
    """Nobody brackets a lone letter or number to multiply by it."""
    inside = bracket.inside if bracket.parts else ()
    return bool(whole_name(inside)) or [token.kind for token in inside] == ["number"]


def _places(subscript: Tokens) -> Iterator[list[Tokens]]:
    """The ways to cut a subscript, the likeliest first: `ij` is two places and `n+1` is one."""
    if not subscript:
        return
    if any(token.text in (",", "+", "-") for token in subscript):
        yield [*split(subscript, ",")]
        return
    singles: list[list[Token]] = []
    for token in subscript:
        if singles and token.text in ("_", "'", "^"):
            singles[-1].append(token)
        else:
            singles.append([token])
    yield [*singles]
    if len(subscript) == 1 and subscript[0].text.isdigit():
        yield [[replace(subscript[0], text=digit)] for digit in subscript[0].text]


def usage_of(formulas: list[Tokens]) -> Usage:
    usage = Usage()
    lists = [tokens for formula in formulas for tokens in descend(formula)]
    for tokens in lists:
        for at in (at for at, token in enumerate(tokens) if token.text in (r"\sum", r"\prod")):
            for below in (script for script in tokens[at + 1 : at + 3] if script.text == "_" and script.parts):
                usage.indices.update([token.text for token in below.inside if token.kind == "name"][:1])
    for tokens in lists:
        dotted = any(token.text == r"\dots" for token in tokens)
        outermost = any(tokens is formula for formula in formulas)
        for at in (at for at, token in enumerate(tokens) if is_name(token)):
            name, end = read_name(tokens, at)
            if name.text() == "d" and (not at or (end < len(tokens) and is_name(tokens[end]))):
                continue  # most likely a differential
            _note_family(usage, name, dotted=dotted or (at + 2 < len(tokens) and tokens[at + 2].text == "&"))
            _note_use(usage, name, tokens[end:], alone=outermost and not at)
    return usage


def _note_family(usage: Usage, name: Name, *, dotted: bool) -> None:
    letters = {token.text for token in name.subscript if token.kind == "name"}
    if letters & usage.indices or (dotted and spell(name.subscript) in ("1", "1,1")):
        usage.families.add((name.base, len(next(_places(name.subscript)))))


def _note_use(usage: Usage, name: Name, rest: Tokens, *, alone: bool) -> None:
    if len(rest) > 1 and rest[0].text == "^" and rest[1].text == "( )" and _is_simple(rest[1]):
        return
    if rest and rest[0].text == "( )":
        if _is_simple(rest[0]) or len(split(rest[0].inside, *SEPARATORS)) > 1:
            usage.applied.add(name.text(""))
    elif not (alone and not rest) and not (rest and rest[0].text == "[ ]" and is_word(name)):
        usage.bare.add(name.text(""))
