"""Which relations define a name: `\\equiv` may, `:=` before a known function does not, and a first `=` was meant to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kenzan.core.op import Op
from kenzan.core.tree import Node, names
from kenzan.meaning.chance.factors import is_determined
from kenzan.meaning.joints import is_density
from kenzan.meaning.letters.calls import CONSTANTS
from kenzan.meaning.letters.heads import is_built_in
from kenzan.meaning.rows.arrows import Link, statements_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.chains import Chain
from kenzan.syntax.names import is_name, names_in, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell


def settle_equivalences(givens: Sequence[Tokens], chains: Sequence[Chain]) -> None:
    """`\\equiv` defines a name that has not appeared before, as in PRML. Between known things it is an identity."""
    earlier = list(givens)
    for chain in chains:
        meant = {}
        for position, link in _links(chain, r"\equiv"):
            before = [*earlier, [token for token in chain.tokens if token.offset < link.sign.offset]]
            # In `E[X] \equiv m` both sides are new to the page, and it is the letter that is being named.
            names_a_moment = spell(link.left).endswith("]") and whole_name(link.right) and _is_new(link.right, before)
            if not position and not names_a_moment and _is_new(link.left, [*earlier, link.right]):
                meant[link.sign] = ":="
            else:
                meant[link.sign] = "=:" if _is_new(link.right, before) else "="
        _respell(chain, meant)
        earlier.append(chain.tokens)


def settle_recalled(parser: Reader, chain: Chain) -> None:
    """`:=` after a function that everyone knows, or after a density that the page's factors fix, is a claim."""
    links = [link for _, link in _links(chain, ":=")]
    known = [link for link in links if is_built_in(parser.scope, link.left) or is_determined(parser, link.left)]
    _respell(chain, {link.sign: "=" for link in known})


def _links(chain: Chain, sign: str) -> list[tuple[int, Link]]:
    statements = statements_of(chain.tokens) if any(token.text == sign for token in chain.tokens) else []
    return [(at, link) for each in statements for at, link in enumerate(each.links) if link.sign.text == sign]


def _respell(chain: Chain, meant: Mapping[Token, str]) -> None:
    for row in chain.rows if meant else ():
        for at, token in enumerate(row.tokens):
            if token in meant:
                row.tokens[at] = replace(token, text=meant[token], guessed=token.text == r"\equiv")


def _is_new(side: Tokens, earlier: Sequence[Tokens]) -> bool:
    """Also with a power or under a logarithm: `\\frac{1}{\\sigma^2}`, `\\ln p(x)`."""
    if len(side) == 1 and spell(side).startswith(r"\frac{1}"):
        side = side[0].parts[1]
    side = side[1:] if spell(side[:1]) == r"\log" else side
    if not side or not is_name(side[0]):
        return False
    name, end = read_name(side, 0)
    after = [token.text for token in (*name.rest, *side[end:])]
    if after not in ([], ["^"], ["( )"], ["[ ]"]):
        return False
    if after in (["( )"], ["[ ]"]):
        return not any(spell(side) in spell(tokens) for tokens in earlier)
    return name.text() not in {
        *CONSTANTS,
        "I",
        r"\delta",
        *(each.text() for part in earlier for each in names_in(part)),
    }


def new_name(scope: Scope, equation: Node, in_use: set[str]) -> Node | None:
    """The left side, if it is a name that neither the right side has nor the page had before this was read."""
    if equation.op != Op.REL or equation.name != "=":
        return None
    left, right = equation.args
    while left.op == Op.LOG or (left.op == Op.POW and left.args[1].op == Op.NUM):
        left = left.body
    if is_density(left):
        return None if left.body.name in in_use or any(map(is_density, right.parts)) else left.body
    if left.op not in (Op.VAR, Op.CALL):
        return None
    if left.name in in_use | names(right):
        # Beside `\mu_0`, the name `\mu_N` looks like one more member of a family that nobody declared.
        is_labelled = bool(left.free) and left.op == Op.CALL and left.free <= scope.declared - scope.indices
        return left if is_labelled and not scope.knows(left.name) and left not in right.parts else None
    return left
