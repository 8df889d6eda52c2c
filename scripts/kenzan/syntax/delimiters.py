"""Tell a delimiter of math from a price, a shell variable or Markdown's own escape, by what stands around it."""

import re

GROUP = re.compile(r"\{[^{}]*\}|(?<!\\)%.*")
JAPANESE = r"[ぁ-んァ-ヶ一-龠、。，．]"
HEADING_OR_WORDS = r"^#+ |(?<![\\\w])[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}"
PROSE = re.compile(rf"[ぁ-んァ-ヶ一-龠]|{HEADING_OR_WORDS}", re.M)
SENTENCE = re.compile(rf"[ぁ-ん、。`]|{HEADING_OR_WORDS}", re.M)  # a formula may hold a Japanese noun
SMALL_WORD = re.compile(r" (?:and|or|is|are|be|the|of|if|for|with|where|then|to|in|by|as|at) ")
STARTS_FORMULA = re.compile(r"[A-Za-z0-9\\(\[|{+\-]")
TEX = re.compile(r"\\[A-Za-z]|[=<>^_]")
AMOUNT = r"\d+(?:[.,]\d+)*(?:[kKMB]|bn)?"
FORMULA_GOES_ON = r"[A-Za-z$^_({]| *(?!</)[-+*/=<>\\]| +[A-Zb-z]\b"
PRICE = re.compile(rf"\$(?>{AMOUNT}(?:[-–]{AMOUNT})?)(?:/[a-z]{{2,}}|[-–/]\$\d|\+\s|(?!{FORMULA_GOES_ON}))")
SHOUTED = r"[A-Z]{3}[A-Z0-9]*(?:_[A-Z0-9]{2,})*|[A-Z]+_[A-Z]{2,}"
WORD = r"[a-z]{4,}|(?<=[a-z]\$)[a-z]{2,}|\{[A-Za-z_]\w+\}|\([a-z]{4,}\)"  # $scope, df$id, ${name}, $(date)
VARIABLE = re.compile(rf"\$(?>{SHOUTED}|{WORD})(?![$^_({{]| *[=\\])")
CURRENCY_CODE = re.compile(r"\b(?:US|AU|CA|HK|NZ|NT)\Z", re.A)
CURRENCY = re.compile(r"(?:(?<![\w\\^{=<>+/.,-])(?<![=<>+/-] )\d[\d.,]*)\Z|" + CURRENCY_CODE.pattern, re.A)
SPACED_FORMULA = re.compile(r"\$ +(?:\\[A-Za-z]|[A-Za-z](?![A-Za-z ]) *[=<>^_(]|[A-Za-z] [=<>+\\])")


def outside_braces(tex: str) -> str:
    removed = 1
    while removed:
        tex, removed = GROUP.subn("", tex)
    return tex


def has_prose(tex: str) -> bool:
    return bool(PROSE.search(outside_braces(tex)))


def is_dollar_sign(text: str, at: int, close: int | None) -> bool:
    """Whether the `$` is only itself. `close` is the one that would end its formula."""
    before, after = text[max(at - 20, 0) : at], text[at + 1 : at + 2]
    follows_amount = CURRENCY.search(before) and not re.search(r"\\[A-Za-z]", before)
    money = PRICE.match(text, at) or VARIABLE.match(text, at) or follows_amount
    if close is None:
        apart = not re.search(r"[!-~]\Z", before.rstrip("(\"'")) and not STARTS_FORMULA.match(after)
        return bool(money) or (apart and not SPACED_FORMULA.match(text, at))
    tex, follows = text[at + 1 : close], text[close + 1 : close + 2]
    if not money:
        return False
    sign_before = (CURRENCY if follows_amount else CURRENCY_CODE).search(tex)
    is_another_sign = PRICE.match(text, close) or VARIABLE.match(text, close) or sign_before
    runs_on = is_another_sign or _ends_like_an_opener(tex, follows) or re.search(r'"|</?[a-z]+>', tex)
    return has_prose(tex) or bool(runs_on and not TEX.search(re.sub(r"_|</?[a-z]+>", "", tex)))


def _ends_like_an_opener(tex: str, follows: str) -> bool:
    return bool(STARTS_FORMULA.match(follows) and re.search(rf"(?:[\s(（「]|{JAPANESE})\Z", tex))


def lacks_its_closer(tex: str, follows: str, *, one_left_over: bool) -> bool:
    """Whether `$tex$` runs on to the `$` that opens the next formula. If so, the paragraph has `one_left_over`."""
    bare = outside_braces(tex)
    if _ends_like_an_opener(tex, follows):
        return one_left_over or bool(SENTENCE.search(bare))
    return one_left_over and bool(SENTENCE.search(bare) or re.search(JAPANESE, bare) or SMALL_WORD.search(bare))


def is_escaped_bracket(inside: str, *, alone: bool) -> bool:
    r"""Whether `\[inside\]` is Markdown for brackets. It is `alone` if it has its lines to itself."""
    if alone and not re.fullmatch(r"[\d,\- ]*", inside):
        return not TEX.search(inside) and (has_prose(inside) or bool(re.fullmatch(r"[A-Za-z ]{3,}", inside.strip())))
    bare = re.sub(r"\\_|\w\w+_\w\w+", "", inside)
    return not TEX.search(bare) and not re.search(r"\w *[+*/] *\w", bare)


def is_escaped_parenthesis(inside: str) -> bool:
    r"""Whether `\(inside\)` is Markdown for parentheses."""
    words = re.fullmatch(r"[A-Za-z][a-z]{3,}[A-Za-z0-9 .,']*", inside)
    return not TEX.search(inside) and (has_prose(inside) or bool(words))
