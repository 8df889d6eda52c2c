"""A name that appears for the first time as a whole side, which its author means to define."""

from dataclasses import replace

from kenzan.meaning.arrows import statements_of
from kenzan.meaning.heads import is_built_in
from kenzan.meaning.scope import Reader
from kenzan.syntax.chains import Chain
from kenzan.syntax.names import Name, is_name, names_in, read_name
from kenzan.syntax.tokens import Tokens

BUILT_IN = {"e", r"\mathrm{e}", r"\pi", r"\Gamma", r"\psi", r"\delta", "B", r"\mathrm{B}", "I", "P"}


def new_name(parser: Reader, side: Tokens, other: Tokens) -> str:
    """The name that a side consists of, with or without arguments, unless the page or the other side has it."""
    if not side or not is_name(side[0]):
        return ""
    name, end = read_name(side, 0)
    after = [token.text for token in side[end:]]
    if name.rest or name.primes or after not in ([], ["( )"]) or _has_meaning(parser, name, is_called=bool(after)):
        return ""
    recurs = any((each.base, bool(each.subscript)) == (name.base, bool(name.subscript)) for each in names_in(other))
    return "" if recurs else name.text()


def _has_meaning(parser: Reader, name: Name, *, is_called: bool) -> bool:
    scope = parser.scope
    if name.base in ("E", "V") and any(scope.law(each) or scope.is_random(each) for each in scope.declarations):
        return True
    if name.base in BUILT_IN or (len(name.base) > 1 and name.base in parser.forms):
        return True
    spellings = {name.text(), *(name.template(count) for count in range(1, 4) if name.subscript)}
    is_used = any(text in scope.seen or scope.knows(text) for text in spellings)
    return is_used or bool(scope.shape(name.text(""))) or (is_called and scope.joints.has(name.base))


def _is_new_head(parser: Reader, side: Tokens, other: Tokens) -> bool:
    """Also with a power or under a logarithm: `\\sigma^2`, `\\ln p(x)`."""
    core = [token for token in side if token.text not in (r"\log", "^")]
    return any(new_name(parser, tokens, other) for tokens in (side, core))


def settle_equivalences(parser: Reader, chain: Chain) -> None:
    """`\\equiv` defines a new name, as in PRML. Between known things it is an identity. So is `\\Gamma(x) := …`."""
    meant = {}
    for statement in statements_of(chain.tokens):
        for position, link in enumerate(statement.links):
            if link.sign.text == ":=" and not chain.inline and is_built_in(parser.scope, link.left):
                meant[link.sign] = "="
            elif link.sign.text == r"\equiv" and not position and _is_new_head(parser, link.left, link.right):
                meant[link.sign] = ":="
            elif link.sign.text == r"\equiv":
                meant[link.sign] = "=:" if new_name(parser, link.right, link.left) else "="
    for row in chain.rows if meant else ():
        row.tokens = [replace(token, text=meant[token]) if token in meant else token for token in row.tokens]
