"""What the words of a note say, in Japanese and English, and conditions in words as formulas."""

import re
from dataclasses import replace
from functools import cache

from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.spelling import AND, OR
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, Tokens, split, word_of

OPENS_CONDITION = re.compile(
    r"(?:if|for|when|whenever|where|with|provided|assuming|given|s\.t\.|subject to)\b"
    r"|ただし|但し|ここで|(?:すべて|全て|任意)の",
    re.I,
)
CLOSES_CONDITION = re.compile(r"(?:とき|時|場合|ならば?|に対して?|について)(?:に?は)?$")
LEADS_ON = re.compile(r"より|よって|したがって|従って|ゆえに|故に|なので|だから|から|so|thus|hence|therefore", re.I)
CLOSES_SENTENCE = re.compile(r"[ぁ-ん]$|^(?:then|so|thus|hence|therefore|\w\.\w\.)$")
OPENS_HINT = re.compile(r"(?:by|since|because|as|using|from|see|cf|let|setting|putting|substituting)\b|なぜなら", re.I)
EXPLAINS = re.compile(r"where|with|ここで", re.I)
HINTS = re.compile(r"より$|から$|ため$|代入|置換|[おと]く$|[置お]い[たて]$|[使用]")
# Words that make a remark restrict its row, and words that make it say something else than the row does.
RESTRICTS = re.compile(
    r"\b(?:if|for|when|whenever|where|provided|assuming|unless|except|only|is|are"
    r"|even|odd|positive|negative|at|on|mod|modulo|up to)\b"
    r"|とき|時|場合|なら|ただし|但し|[<>≤≥≦≧≠]|[^で]は|が|除|限|以[上下外]|未満|近似",
    re.I,
)
DENIES = re.compile(
    r"\b(?:only if|iff|not (?:hold|true|equal)|false|never|otherwise)\b"
    r"|^(?:plus|minus|times|divided|squared)\b|^の.*[倍乗]$|(?:たない|ではない|でない|限らない|ません|偽|に限る)$",
    re.I,
)
OTHERWISE = re.compile(
    r"(?:otherwise|else|elsewhere|o\.w\.?|その他|そのほか|それ以外|上記以外)(?:の(?:とき|時|場合))?", re.I
)
PROPERTIES = {
    r"\frac{#1}{2} \in \mathbb{Z}": ("even", "偶数"),
    r"\frac{#1 + 1}{2} \in \mathbb{Z}": ("odd", "奇数"),
    "#1 > 0": ("positive", "正"),
    "#1 < 0": ("negative", "負"),
    r"#1 \ge 0": ("nonnegative", "non-negative", "非負"),
    r"#1 \ne 0": ("nonzero", "non-zero"),
    r"#1 \in \mathbb{Z}": ("integer", "integers", "整数"),
    r"#1 \in \mathbb{N}": ("natural", "自然数"),
    r"#1 \in \mathbb{R}": ("real", "reals", "実数"),
}
PROPERTY = {word: formula for formula, words in PROPERTIES.items() for word in words}
FILLERS = (
    r"\b(?:is an?|is|are|as|if|for|when|whenever|where|with|provided|assuming|given|that|then|"
    r"all|any|every|each|numbers?|"
    r"subject to)\b|s\.t\.|"
    r"ただし|但し|ここで|すべて|全て|任意|とき|時|場合|ならば?|に対して?|について|である|とする|[のはがで]|数|\s"
)
PIECE = re.compile(
    rf"(?P<word>{'|'.join(sorted([*PROPERTY, 'and', 'or', 'かつ', 'または'], key=len, reverse=True))})(?![a-z])"
    rf"|(?P<filler>{FILLERS})|(?P<math>[A-Za-z](?![A-Za-z])|[0-9<>=≤≥≦≧≠+\-,.、]+)|(?P<other>[A-Za-z]+|.)",
    re.A,
)


def wording(tokens: Tokens) -> str:
    return " ".join(filter(None, map(word_of, tokens)))


def in_symbols(condition: Tokens) -> list[Token] | None:
    """`n is even` as `n/2 \\in \\mathbb{Z}`, and `if x > 0` without its `if`. None if a word is not understood."""
    pieces = [piece for token in condition for piece in _pieces(token)]
    if any(piece.kind == "text" and piece.text not in (*PROPERTY, *AND, *OR) for piece in pieces):
        return None
    found: list[Token] = []
    clause: list[Token] = []
    for piece in [*pieces, None]:
        is_complete = any(is_relation(token) or token.kind == "text" for token in clause)
        if piece is None or (is_complete and piece.text in (",", *AND, *OR)):
            if (formula := _formula(clause)) is None:
                return None
            found += [*formula, piece] if piece else formula
            clause = []
        else:
            clause.append(replace(piece, text=",", kind="sign") if piece.text in AND else piece)
    while found and found[0].text == ",":
        del found[0]
    return found


def _pieces(token: Token) -> list[Token]:
    word = word_of(token)
    if token.kind != "text":
        return [replace(token, text=word, kind="text") if word in PROPERTY else token]
    found: list[Token] = []
    for match in PIECE.finditer(word[:1].lower() + word[1:] if word[1:2].islower() else word):
        if match.lastgroup == "math":
            found += [_placed(part, token) for part in _parsed(match[0].replace("、", ","))]
        elif match.lastgroup != "filler":
            found.append(replace(token, text=match[0]))
    return found


def _formula(clause: list[Token]) -> list[Token] | None:
    words = [token for token in clause if token.kind == "text"]
    if not words:
        return clause
    subjects = [subject for subject in split([token for token in clause if token.kind != "text"], ",", ":") if subject]
    if not subjects or any(map(is_relation, clause)) or any(word.text not in PROPERTY for word in words):
        return None
    found: list[Token] = []
    for word in words:
        for subject in subjects:
            found += [replace(word, text=",", kind="sign"), *_filled(_parsed(PROPERTY[word.text]), subject, word)]
    return found[1:]


def _filled(template: Tokens, subject: Tokens, word: Token) -> list[Token]:
    found: list[Token] = []
    for token in template:
        parts = (_filled(part, subject, word) for part in token.parts)
        found += subject if token.text == "#1" else [_placed(token.instead(token.text, token.kind, *parts), word)]
    return found


def _placed(token: Token, word: Token) -> Token:
    return replace(token, offset=word.offset, end=word.end, guessed=True)


@cache
def _parsed(tex: str) -> tuple[Token, ...]:
    return nest(tidy(Lexer().tokens(tex, 0)))
