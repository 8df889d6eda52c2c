"""Pair the brackets and bars of tidied tokens, and join digits into numbers."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.syntax.tokens import Token, Tokens

DEEPEST = 40
LONGEST_NUMBER = 1000
OPENERS = {"(": ")]", "[": "])", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\langle": r"\rangle"}
OPENERS |= {r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
CLOSERS = {")", "]", r"\}", r"\rfloor", r"\rceil", r"\rangle", r"\rvert", r"\rVert"}
BARS = {"|": r"\lvert \rvert", r"\|": r"\lVert \rVert"}
TOO_DEEP = f"入れ子が深すぎます（上限は {DEEPEST} 段）。一部に `:=` で名前を付けて分けてください。"


def nest(tokens: Tokens) -> tuple[Token, ...]:
    """Pair the brackets and join the digits. Spaces and alignment marks go."""
    levels: list[list[Token]] = [[]]
    unseen: dict[int, int] = {}  # where the last `\left.` of each level stood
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
            levels[-1].append(
                Token(f"{opener.text} {token.text}", opener.offset, token.end, "bracket", (_pair(inner),))
            )
        elif token.text == r"\rvert":
            if inner := levels[-1][unseen.pop(len(levels), len(levels[-1])) :]:
                levels[-1][-len(inner) :] = [Token("( )", inner[0].offset, token.offset, "bracket", (_pair(inner),))]
            levels[-1].append(replace(token, text=r"\mid"))
        elif token.text in CLOSERS:
            raise Fault(token.offset, f"`{token.text}` に対応する開き括弧がありません。括弧の対応を直してください。")
        elif token.kind != "space" and token.text != "&":
            levels[-1].append(token)
    if len(levels) > 1:
        opener = levels[-1][0]
        raise Fault(opener.offset, f"`{opener.text}` が閉じていません。対になる閉じ括弧を書いてください。")
    return _pair(levels[0])


def _pair(tokens: list[Token]) -> tuple[Token, ...]:
    """A bar after an operand closes the last open one. A bar that is left over means "given"."""
    found: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        last = found[-1] if found else token
        after_operand = last.kind != "sign" or bool(last.parts) or last.text in ("!", "'", r"\infty")
        if token.text in BARS and opened and found[opened[-1]].text == token.text and after_operand:
            start = opened.pop()
            inner = _conditioning(found[start + 1 :])
            found[start:] = [Token(BARS[token.text], found[start].offset, token.end, "bracket", (inner,))]
        elif token.kind == "number" and (digits := _digits_before(found)):
            text = "".join(part.text for part in found[-digits:]) + token.text
            found[-digits:] = [Token(text, found[-digits].offset, token.end, "number")]
            if len(text) > LONGEST_NUMBER:
                raise Fault(token.offset, f"数が長すぎます（上限は {LONGEST_NUMBER} 桁）。指数で書いてください。")
        else:
            if token.text == "_" and opened[-1:] == [len(found) - 1]:
                opened.pop()  # the bar of `f |_{x=a}` opens nothing
            opened += [len(found)] * (token.text in BARS)
            found.append(token)
    return _conditioning(found)


def _digits_before(found: list[Token]) -> int:
    """How many of the last tokens begin the number that a further digit continues."""
    if found and found[-1].kind == "number":
        return 1
    return 2 * (len(found) > 1 and found[-1].text == "." and found[-2].text.isdigit())


def _conditioning(tokens: list[Token]) -> tuple[Token, ...]:
    return tuple(replace(token, text=r"\mid") if token.text in BARS else token for token in tokens)
