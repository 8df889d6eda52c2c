"""Pair the brackets and bars of tidied tokens, and join digits into numbers."""

from dataclasses import replace
from itertools import pairwise

from kenzan.core.diagnostic import Fault, message
from kenzan.syntax.tokens import Token, Tokens, texts

DEEPEST = 40
LONGEST_NUMBER = 1000
OPENERS = {"(": ")]", "[": "])", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\langle": r"\rangle"}
OPENERS |= {r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
CLOSERS = {")", "]", r"\}", r"\rfloor", r"\rceil", r"\rangle", r"\rvert", r"\rVert"}
BARS = {"|": r"\lvert \rvert", r"\|": r"\lVert \rVert"}
TOO_DEEP = message("tex.too-deep", limit=DEEPEST)


def nest(tokens: Tokens) -> tuple[Token, ...]:
    """Pair the brackets and join the digits. Spaces and alignment marks go."""
    levels: list[list[Token]] = [[]]
    unseen: dict[int, int] = {}  # where the last `\left.` of each level stood
    _refuse_numbers_apart(tokens)
    for token in tokens:
        if token.kind == "text":
            levels[-1].append(token)
        elif token.text == r"\left.":
            unseen[len(levels)] = len(levels[-1])
        elif token.text in OPENERS:
            levels.append([token])
            if len(levels) > DEEPEST:
                raise Fault(token.offset, TOO_DEEP)
        elif token.text in CLOSERS and len(levels) > 1 and token.text in OPENERS[levels[-1][0].text]:
            opener, *inner = levels.pop()
            levels[-1].append(_bracket(f"{opener.text} {token.text}", opener, _pair(inner), token))
        elif token.text == r"\rvert":
            if inner := levels[-1][unseen.pop(len(levels), len(levels[-1])) :]:
                levels[-1][-len(inner) :] = [Token("( )", inner[0].offset, token.offset, "bracket", (_pair(inner),))]
            levels[-1].append(replace(token, text=r"\mid"))
        elif token.text in CLOSERS:
            raise Fault(token, "tex.unopened-bracket", closer=token.text)
        elif token.kind != "space" and token.text != "&":
            levels[-1].append(token)
    if len(levels) > 1:
        opener = levels[-1][0]
        raise Fault(opener, "tex.unclosed-bracket", opener=opener.text)
    return _pair(levels[0])


def _refuse_numbers_apart(tokens: Tokens) -> None:
    """`2 \\quad 3` is not 23."""
    shown = [(at, token) for at, token in enumerate(tokens) if token.kind != "space" and token.text != "&"]
    for (before, last), (at, token) in pairwise(shown):
        if at > before + 1 and last.kind == token.kind == "number":
            raise Fault(token, "tex.numbers-apart")


def _bracket(pair: str, opener: Token, inner: tuple[Token, ...], closer: Token) -> Token:
    """`||x||` prints like a norm, and nobody takes an absolute value twice."""
    if pair == BARS["|"] and texts(inner) == [pair]:
        return Token(BARS[r"\|"], opener.offset, closer.end, "bracket", inner[0].parts, guessed=True)
    return Token(pair, opener.offset, closer.end, "bracket", (inner,))


def _pair(tokens: list[Token]) -> tuple[Token, ...]:
    """A bar after an operand closes the last open one. A bar that is left over means "given"."""
    found: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if opened and found[opened[-1]].text == token.text and _ends_operand(found[-1]):
            start = opened.pop()
            inner = _conditioning(found[start + 1 :])
            found[start:] = [_bracket(BARS[token.text], found[start], inner, token)]
        elif token.kind == "number" and (digits := _digits_before(found)):
            text = "".join(texts(found[-digits:])) + token.text
            guessed = found[-1].guessed or token.guessed
            found[-digits:] = [Token(text, found[-digits].offset, token.end, "number", guessed=guessed)]
            if len(text) > LONGEST_NUMBER:
                raise Fault(token, "tex.long-number", limit=LONGEST_NUMBER)
        else:
            if token.text == "_" and opened[-1:] == [len(found) - 1]:
                opened.pop()  # the bar of `f |_{x=a}` opens nothing
            if token.text in BARS:
                opened.append(len(found))
            found.append(token)
    return _conditioning(found)


def _ends_operand(last: Token) -> bool:
    return last.kind != "sign" or bool(last.parts) or last.text in ("!", "'", r"\infty")


def _digits_before(found: list[Token]) -> int:
    """How many of the last tokens begin the number that a further digit continues."""
    if found and found[-1].kind == "number":
        return 1
    return 2 if len(found) > 1 and found[-1].text == "." and found[-2].text.isdigit() else 0


def _conditioning(tokens: list[Token]) -> tuple[Token, ...]:
    found: list[Token] = []
    for token in tokens:
        if token.text not in BARS:
            found.append(token)
        elif found and found[-1].text == r"\mid":  # the `||` of a divergence
            found[-1] = replace(found[-1], end=token.end)
        else:
            found.append(replace(token, text=r"\mid"))
    return tuple(found)
