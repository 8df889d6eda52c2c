"""Words in a formula: prose in `\\text`, names in upright letters, and functions typed without their backslash."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

from kenzan.core.diagnostic import Fault
from kenzan.syntax import spelling
from kenzan.syntax.tokens import Token, Tokens, split, texts

CONSTANT = r"\const"  # no command of TeX, so the parser refuses it wherever it is not a term of a side
CONSTANT_WORD = re.compile(r"\(?(?:[Cc]onst(?:ant)?s?|定数項?)\.?\)?")
# Single words that are prose, where any other is a name.
PROSE = re.compile(
    r"if|for|when|whenever|where|with|and|or|then|thus|hence|so|therefore|since|because|by|using|as|is|are|all|"
    r"otherwise|else|elsewhere|unless|even|odd|positive|negative|nonnegative|nonzero|integers?",
    re.I,
)
EDGE = re.compile(r"[\s,.;:、。，．]*")
FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan|cot)h?|sec|csc|exp|log|ln|det|max|min")
# Before a bracket these are no products, and nor is a capitalised word or a long one.
CALLED = re.compile(
    r"tr|Tr|lg|sd|sig|Pr|KL|St|MSE|var|cov|erf|abs|sgn|std|sqrt|diag|rank|sign|relu|[A-Z][a-z]{2,}|[a-z]{5,}"
)
BARE_PROSE = re.compile(r"if|for|when|where|and|or|otherwise")
OPERAND_SIGNS = ("(", "[", r"\{", "|", r"\lvert", r"\sum", r"\prod", r"\int")
DOLLARS = ("$", r"\(", r"\)")
CIRCLED = re.compile(r"[①-⑳]")
JAPANESE = re.compile(r"[ぁ-んァ-ヶー一-龠々]")


def upright(word: str, place: Token) -> list[Token]:
    """What a word in upright letters is, whether it was set with `\\mathrm`, `\\text` or `\\operatorname`."""
    if CONSTANT_WORD.fullmatch(word):
        return [replace(place, text=CONSTANT, kind="sign")]
    if PROSE.fullmatch(word) and not word.isupper() and word not in ("all", "odd", "even"):
        return [replace(place, text=word, kind="text")]
    if word in ("argmax", "argmin"):
        return [replace(place, text=text, kind="sign") for text in (r"\arg", "\\" + word[3:])]
    text = spelling.WORDS.get(word, rf"\mathrm{{{word}}}")
    return [replace(place, text=text, kind="name" if "{" in text else "sign")]


def is_phrase(letters: str) -> bool:
    """Whether upright letters are prose or an abbreviation, rather than a name."""
    words = re.split(r"\\[ ,;]|~", letters)
    if JAPANESE.search(letters) or CONSTANT_WORD.fullmatch(letters) or re.fullmatch(r"(\w\.){2,}", letters):
        return "\\" not in "".join(words)
    return len(words) > 1 and bool(PROSE.fullmatch(words[0].strip())) and "\\" not in "".join(words)


def cut_at_math(raw: Tokens) -> Iterator[tuple[bool, list[Token]]]:
    """The stretches of a `\\text`, each with whether it stands between dollars."""
    dollars = [token for token in raw if token.text in DOLLARS]
    if len(dollars) % 2:
        raise Fault(dollars[-1], "tex.unclosed", opener=dollars[-1].text, closer="$")
    return zip(cycle((False, True)), split(raw, *DOLLARS))


def prose(raw: Tokens, font: str) -> list[Token]:
    """One stretch of text. The spaces, stops and brackets around its words are those of the formula."""
    if not raw:
        return []
    text = "".join(" " if token.text in spelling.SPACES else token.text for token in raw)
    place = Token("", raw[0].offset, raw[-1].end)
    before, core, after = _peeled(text)
    return [*_marks(before, place), *_core(core, font, place), *_marks(after, place)]


def _peeled(text: str) -> tuple[str, str, str]:
    start, end = 0, len(text)
    while start < end and not CONSTANT_WORD.fullmatch(core := text[start:end]):
        depth = sum((char in "(（") - (char in ")）") for char in core)
        encloses = core[0] in "(（" and core[-1] in ")）" and not re.search(r"[)）].*[(（]", core)
        if EDGE.fullmatch(core[0]) or (core[0] in "(（" and (depth > 0 or encloses)) or core[0] in ")）":
            start += 1
        elif re.fullmatch(r"(\w\.){2,}", core):
            break
        elif EDGE.fullmatch(core[-1]) or (core[-1] in ")）" and depth < 0) or core[-1] in "(（":
            end -= 1
        else:
            break
    return text[:start], text[start:end], text[end:]


def _marks(text: str, place: Token) -> Iterator[Token]:
    for char in text:
        yield place.instead("\\ ", "space") if char.isspace() else place.instead(spelling.ALIASES.get(char, char))


def _core(text: str, font: str, place: Token) -> list[Token]:
    if font == r"\textbf" and re.fullmatch(r"[A-Za-z1]", text):
        return [replace(place, text=rf"\boldsymbol{{{text}}}", kind="name")]
    if font == r"\textit" and re.fullmatch(r"[A-Za-z]", text):
        return [replace(place, text=text, kind="name")]
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return [replace(place, text=char, kind="sign" if char == "." else "number") for char in text]
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*|arg ?m(ax|in)", text) or CONSTANT_WORD.fullmatch(text):
        return upright(text.replace(" ", ""), place)
    if text in ("=", "<", ">", "+", "-"):
        return [replace(place, text=text)]
    return [replace(place, text=text, kind="sign" if CIRCLED.fullmatch(text) else "text")] if text else []


def joined_signs(tokens: list[Token], *, subscript: bool) -> list[Token]:
    """One token for what is typed as several: `\\perp\\!\\!\\!\\perp`, `1{,}000`, Japanese outside `\\text`."""
    found: list[Token] = []
    for index, token in enumerate(tokens):
        last = found[-1].text if found else ""
        if (token.text, last) in ((r"\perp", r"\perp"), (".", CONSTANT)):
            found[-1] = replace(found[-1], end=token.end)
        elif token.kind == "sign" and JAPANESE.fullmatch(token.text):
            runs_on = bool(found) and found[-1].kind == "text" and found[-1].end == token.offset
            before = found.pop() if runs_on else replace(token, text="")
            found.append(Token(before.text + token.text, before.offset, token.end, "text"))
        elif token.text in (",", r"\,") and not subscript and _groups_digits(tokens, index):
            found[-1] = replace(found[-1], guessed=True)
        else:
            found.append(token)
    return found


def _groups_digits(tokens: Tokens, index: int) -> bool:
    """`1{,}200` and `1,000` are one number anywhere. `1,200` is too, except in brackets, which hold lists."""
    before = "".join(_digit(token) for token in tokens[max(index - 4, 0) : index])
    after = "".join(_digit(token) for token in tokens[index + 1 : index + 5])
    if not (re.search(r"(?<![\d.])\d{1,3}$", before) and re.match(r"\d{3}(?!\d)", after)):
        return False
    comma = tokens[index]
    if comma.guessed or comma.text == r"\," or after[0] == "0":
        return True
    depth = sum((token.text in ("(", "[", r"\{")) - (token.text in (")", "]", r"\}")) for token in tokens[:index])
    return not depth and comma.end == tokens[index + 1].offset


def _digit(token: Token) -> str:
    return token.text if token.kind == "number" or token.text == "." else " "


def bare_words(tokens: list[Token]) -> list[Token]:
    """`ln x` and `Var[X]` are no products of their letters. `np(1-p)` is one."""
    found: list[Token] = []
    start = 0
    for end, following in enumerate([*tokens[1:], None], 1):
        if not (following and _runs_into(tokens[end - 1], following)):
            run, start = tokens[start:end], end
            found += _words_in(run, found[-1] if found else None, following) if len(run) > 1 else run
    return found if len(found) == len(tokens) else joined_signs(found, subscript=True)


def _runs_into(one: Token, other: Token) -> bool:
    """Whether they are letters that were typed with nothing between them."""
    return one.kind == other.kind == "name" and len(one.text) == len(other.text) == 1 and one.end == other.offset


def _words_in(run: list[Token], before: Token | None, following: Token | None) -> list[Token]:
    word = "".join(texts(run))
    place = Token("", run[0].offset, run[-1].end, guessed=True)
    called = following is not None and following.text in ("(", "[", r"\{")
    apart = all(token is None or token.kind == "space" or token.text in "&(,\\\\" for token in (before, following))
    is_word = FUNCTION.fullmatch(word[1:]) is None and called and CALLED.fullmatch(word)
    is_prose = apart and before is not None and BARE_PROSE.fullmatch(word)
    if is_word or is_prose or CONSTANT_WORD.fullmatch(word) or word in ("argmax", "argmin", "Var", "Cov"):
        return upright(word, place)
    function = FUNCTION.search(word)
    if not function or not (function.end() < len(word) or (following and _opens_operand(following))):
        return run
    start, end = function.span()
    place = replace(place, offset=run[start].offset, end=run[end - 1].end)
    rest = _words_in(run[end:], place, following) if len(run) > end + 1 else run[end:]
    return [*run[:start], *upright(function[0], place), *rest]


def _opens_operand(token: Token) -> bool:
    return token.kind != "sign" or bool(token.parts) or token.text in OPERAND_SIGNS
