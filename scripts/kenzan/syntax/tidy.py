"""Keep what the reader sees and drop the rest: one spelling for each sign, no decoration, no invisible braces."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from kenzan.core.diagnostic import Fault
from kenzan.syntax import spelling
from kenzan.syntax.brackets import BARS, CLOSERS, DEEPEST, OPENERS, TOO_DEEP, nest
from kenzan.syntax.tokens import Stream, Token, Tokens, spell, split, text_at, texts, word_of
from kenzan.syntax.words import bare_words, cut_at_math, is_phrase, joined_signs, prose, upright

WITH_ARGUMENTS = spelling.FONTS | spelling.ACCENTS | spelling.TEXTS | {r"\frac", r"\sqrt"}
INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}


def tidy(raw: Tokens, depth: int = 0, *, subscript: bool = False) -> list[Token]:
    """Commands get their arguments. Brackets are left open, since they may close on a later row."""
    if raw and depth > DEEPEST:
        raise Fault(raw[0].offset, TOO_DEEP)
    tidier = Tidier(Stream(raw), depth + 1, subscript)
    while tidier.stream.peek():
        tidier.step()
    found = joined_signs(tidier.found, subscript=subscript)
    if len(found) > 1 and not subscript:
        found = bare_words(found)
    for index, token in enumerate(found):
        if token.text in INFIX:
            parts = (nest(found[:index]), nest(found[index + 1 :]))
            return [Token(INFIX[token.text], found[0].offset, found[-1].end, parts=parts)]
    return found


class Tidier:
    def __init__(self, stream: Stream, depth: int, subscript: bool) -> None:
        self.stream, self.depth = stream, depth
        self.subscript = subscript  # here, and under a font, letters spell a name and no function
        self.found: list[Token] = []

    def step(self) -> None:
        token = self._next()
        text = token.text
        if text == "{":
            self._splice(token, [token, *self.stream.until("}", token)])
        elif text in spelling.TEXTS:
            self._text(token, self.stream.argument(token))
        elif text in spelling.STACKS or text in spelling.LABELLED_ARROWS:
            self._stacked(token)
        elif text in ("_", "^") and self.found and self.found[-1].text in spelling.RELATIONS:
            self.found[-1] = self._labelled(self.found[-1], self.stream.argument(token))
        elif text in (r"\argmax", r"\argmin"):
            self.found += upright(text[1:], token)
        elif text == r"\hspace":
            self._space(token)
        elif text in spelling.DECORATIONS:
            self._decoration(token)
        elif text in spelling.FONTS or text in spelling.ACCENTS:
            self.stream.accept("*")
            self._styled(token, self.stream.argument(token))
        elif text in spelling.SWITCHES:
            rest, self.stream.stack = self.stream.stack[::-1], []
            self._styled(replace(token, text=spelling.SWITCHES[text]), rest)
        elif text in spelling.SIZES:
            self._sized(token)
        elif text == r"\begin":
            self._environment(token)
        elif text not in spelling.SILENT:
            self.found.append(self._single(token))

    def _next(self) -> Token:
        token = self.stream.stack.pop()
        text = spelling.ALIASES.get(token.text, token.text)
        return token if text == token.text else token.instead(text)

    def _single(self, token: Token) -> Token:
        text, stream = token.text, self.stream
        if text in spelling.ARITY or text == r"\sqrt":
            degree = stream.optional() if text == r"\sqrt" else None
            raw = [stream.argument(token) for _ in range(spelling.ARITY.get(text, 1))]
            return self._command(token, raw, degree)
        if text in (r"\tag", r"\label", r"\eqref", r"\ref"):
            stream.accept("*")
            raw_word = stream.argument(token)
            word = Token(Stream(raw_word).word(token), token.offset, raw_word[-1].end, "text")
            return replace(token, end=word.end, parts=((word,),))
        if text == "\\\\" and re.match(r"\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", stream.ahead(15)):
            stream.optional()
        if text == r"\not" and stream.peek() in ("=", r"\in"):
            return replace(token, text={"=": r"\ne", r"\in": r"\notin"}[self._next().text])
        if text in (".", r"\cdot") and stream.ahead(2) in ("..", "・・"):
            end = stream.stack[-2].end
            del stream.stack[-2:]
            return Token(r"\dots", token.offset, end)
        if text == ":" and stream.accept("="):
            return replace(token, text=":=")
        if text in ("}", r"\end"):
            raise Fault(token, "tex.unopened", closer=text)
        if text in "¥￥":
            raise Fault(token, "tex.yen", sign=text)
        return Token(text, token.offset, token.end, _kind(text))

    def _command(self, token: Token, raw: list[list[Token]], degree: list[Token] | None) -> Token:
        for index, argument in enumerate(raw):
            first = spelling.ALIASES.get(argument[0].text, argument[0].text)
            if first == "(":
                raise Fault(token, "tex.bracket-as-argument", command=token.text)
            if index == len(raw) - 1 and first in WITH_ARGUMENTS:
                for _ in range(spelling.ARITY.get(first, 1)):
                    argument += self.stream.argument(token)
        if degree:
            raw = [*raw, degree]
        parts = [nest(tidy(argument, self.depth, subscript=token.text == "_")) for argument in raw]
        if token.text == "^" and spell(parts[0]) == r"\mathrm{T}":
            parts = [(replace(parts[0][0], text=r"\top", kind="sign"),)]
        if token.text == "^" and parts[0] and all(part.text == r"\prime" for part in parts[0]):
            self.found += [replace(token, text="'")] * (len(parts[0]) - 1)
            return replace(token, text="'", end=raw[-1][-1].end)
        return Token(token.text, token.offset, raw[-1][-1].end, parts=tuple(parts))

    def _splice(self, start: Token, raw: list[Token]) -> None:
        """Braces are invisible, so they group nothing: `2{a+b}` shows as 2a + b."""
        inner = tidy(raw[1:-1] if raw[0].text == "{" else raw, self.depth, subscript=self.subscript)
        if not inner and self._bare_ahead().startswith(("_", "^t")):
            inner = [replace(start, text="{}")]
        elif text_at(inner, 0) == "_" and re.match(r"(\\mathrm\{)?[CP]", text_at(inner, 1) or self._bare_ahead()):
            inner.insert(0, replace(start, text="{}"))  # `{ _n C _k}`
        elif raw[0].text == "{" and texts(inner) == [","]:
            inner = [replace(inner[0], guessed=True)]  # typed so as to stand between digits
        self._stretch(inner, start, raw[-1].end)

    def _bare_ahead(self) -> str:
        return re.sub(r"(?<!\\)[{}]|\\mathrm", "", self.stream.ahead(7)).lstrip()

    def _stretch(self, inner: list[Token], start: Token, end: int) -> None:
        if inner:
            inner[0] = inner[0] if inner[0].text in spelling.RELATIONS else inner[0].at(start.offset, inner[0].end)
            inner[-1] = inner[-1].at(inner[-1].offset, end)
        self.found += inner

    def _decoration(self, token: Token) -> None:
        dropped, keeps = spelling.DECORATIONS[token.text]
        self.stream.accept("*")
        for _ in range(dropped):
            self.stream.argument(token)
        if not keeps:
            return
        raw = self.stream.argument(token)
        if token.text.endswith("brace") and self.stream.peek() in ("_", "^"):
            raw[-1] = replace(raw[-1], end=self.stream.argument(self.stream.stack.pop())[-1].end)
        inner = Stream(raw).content(token)
        if token.text == r"\underline" and len(inner) == 1 and _kind(inner[0].text) == "name":
            self._styled(token, raw)  # on one letter it is an accent, as for a vector or a lower bound
        elif token.text == r"\mathit" and re.fullmatch(r"[A-Za-z]{3,}", word := Stream(raw).word(token)):
            self.found += upright(word, replace(token, end=raw[-1].end))
        else:
            self._splice(token, raw)

    def _space(self, token: Token) -> None:
        self.stream.accept("*")
        width = re.match(r"(\d*\.?\d+)\s*(\w*)", self.stream.word(token))
        if width:
            wide = float(width[1]) >= {"pt": 8, "mm": 3, "mu": 15, "px": 10, "cm": 0.3}.get(width[2], 0.8)
            self.found.append(replace(token, text=r"\quad" if wide else r"\,", kind="space"))

    def _text(self, command: Token, raw: list[Token]) -> None:
        """Words, and the formulas between dollars among them."""
        inner: list[Token] = []
        for is_math, piece in cut_at_math(Stream(raw).content(command)):
            inner += tidy(piece, self.depth) if is_math else prose(piece, command.text)
        self._stretch(inner, command, raw[-1].end)

    def _stacked(self, command: Token) -> None:
        """What is set over or under something is a relation's label, an operator's range, or a remark in words."""
        if command.text in spelling.LABELLED_ARROWS:
            below, above = self.stream.optional() or [], self.stream.argument(command)
            arrow = Token(spelling.LABELLED_ARROWS[command.text], command.offset, above[-1].end)
            self.found.append(self._labelled(self._labelled(arrow, above), below))
            return
        label, raw = self.stream.argument(command), self.stream.argument(command)
        count = len(self.found)
        self._splice(command, raw)
        base = next((token.text for token in reversed(self.found[count:]) if token.text not in ("_", "^")), "")
        if base in spelling.RELATIONS:
            self.found[-1] = self._labelled(self.found[-1], label)
        elif base in spelling.BIG_OPERATORS:
            script = replace(command, text="_" if command.text == r"\underset" else "^")
            self.found.append(replace(self._command(script, [label], None), end=raw[-1].end))
        elif not _is_remark(tidy(label, self.depth), self.found[count:]):
            raise Fault(command, "tex.stacked", command=command.text)

    def _labelled(self, relation: Token, raw: list[Token]) -> Token:
        """A label on a relation is a hint, except the few that change which relation it is."""
        typed = "".join(texts(raw))
        word = re.sub(r"\\(text\w*|math\w+|rm)|[^a-zA-Z]", "", typed)
        if relation.text == "=" and word.lower() in ("def", "delta", "triangle"):
            return replace(relation, text=":=")
        if relation.text == "=" and word in ("d", "D"):
            return replace(relation, text=r"\sim")
        label: Tokens = [Token("iid" if word.lower() == "iid" else typed, relation.offset, relation.end, "text")]
        if word.lower() != "iid":
            with suppress(Fault):  # it stays a remark
                label = nest(tidy(raw, self.depth))
        return replace(relation, parts=(*relation.parts, tuple(label))) if label else relation

    def _styled(self, style: Token, raw: list[Token]) -> None:
        letters = "".join(token.text for token in raw if token.text not in ("{", "}"))
        end = raw[-1].end if raw else style.end
        if style.text == r"\mathrm" and is_phrase(letters):
            self.found += prose([replace(style, text=re.sub(r"\\[ ,;]|~", " ", letters), end=end)], style.text)
            return
        inner = [token for token in tidy(raw, self.depth, subscript=True) if token.kind != "space"]
        count = next((i for i, token in enumerate(inner) if token.kind not in ("name", "number")), len(inner))
        if style.text in spelling.ACCENTS and texts(inner[1:2]) != ["_"]:
            count = len(inner)
        word = spell(nest(inner[:count]))
        if style.text == r"\mathrm" and re.fullmatch(r"d(\\?[a-zA-Z]+)", word) and count == 2:
            inner[0] = replace(inner[0], text=r"\mathrm{d}")
        elif count and style.text == r"\mathrm" and not word[0].isdigit():
            inner[:count] = upright(word, replace(style, end=end))
        elif count and not (word == "0" and style.text == r"\boldsymbol") and style.text != r"\mathrm":
            text = r"\mathrm{Var}" if (style.text, word) == (r"\mathbb", "V") else f"{style.text}{{{word}}}"
            inner[:count] = [Token(text, style.offset, end, "name")]
        self._stretch(inner, style, end)

    def _sized(self, size: Token) -> None:
        token = self._next() if self.stream.peek() else size
        token = token.at(size.offset, token.end)
        if token.text not in (*OPENERS, *CLOSERS, *BARS, r"\mid", ".", "<", ">", "/"):
            raise Fault(size, "tex.size-without-bracket", size=size.text)
        if token.text in BARS and size.text in (r"\left", r"\right"):
            token = replace(token, text=BARS[token.text].split()[size.text == r"\right"])
        elif token.text in BARS and (size.text == r"\middle" or size.text.endswith("m")):
            token = replace(token, text=r"\mid")
        elif token.text in "<>":
            token = replace(token, text={"<": r"\langle", ">": r"\rangle"}[token.text])
        if token.text != ".":
            self.found.append(token)
        elif size.text == r"\left":
            self.found.append(replace(token, text=r"\left.", kind="space"))
        elif len(self.found) > 1 and self.found[-2].text == r"\{" and self.found[-1].kind == "table":
            self.found[-2:] = [replace(self.found[-1], text="cases", offset=self.found[-2].offset, end=token.end)]

    def _environment(self, begin: Token) -> None:
        name = self.stream.word(begin)
        if name.endswith(("ed", "array")) and re.match(r"\[[tbc]\]", self.stream.ahead(3)):
            self.stream.optional()
        if name.startswith("array") or "alignat" in name or "alignedat" in name:
            self.stream.argument(begin)
        raw, end = self._until_end(begin, name)
        inner = tidy(raw, self.depth)
        in_brace = bool(self.found) and self.found[-1].text == r"\{"
        if name.rstrip("*") in spelling.TABLES or in_brace:
            rows = [row for row in split(inner, "\\\\") if any(token.kind != "space" for token in row)]
            name = "cases" if "cases" in name else name
            self.found.append(Token(name, begin.offset, end, "table", tuple(map(tuple, rows))))
        elif name.rstrip("*") in spelling.ALIGNMENTS:
            self.found += [token for token in inner if token.text != "\\\\" or not name.startswith("multline")]
        else:
            raise Fault(begin, "tex.unknown-environment", name=name)

    def _until_end(self, begin: Token, name: str) -> tuple[list[Token], int]:
        raw, depth = list[Token](), 0
        while self.stream.stack:
            token = self.stream.stack.pop()
            depth += (token.text == r"\begin") - (token.text == r"\end")
            if depth < 0:
                closing = self.stream.argument(token)
                if Stream(closing).word(token) == name:
                    return raw, closing[-1].end
                break
            raw.append(token)
        raise Fault(begin, "tex.unclosed-environment", name=name)


@lru_cache(maxsize=1024)
def _kind(text: str) -> str:
    if text in spelling.SPACES:
        return "space"
    if text.isascii() and text.isalnum():
        return "number" if text.isdigit() else "name"
    return "name" if text in spelling.GREEK or text.startswith(r"\mathbb{") else "sign"


def _is_remark(label: Tokens, base: Tokens) -> bool:
    """Words are, but one upright word on one letter may be part of its name."""
    words = [token for token in label if token.kind != "space"]
    is_part = [token.kind for token in (*words, *base)] == ["name", "name"]
    return all(map(word_of, words)) and not is_part
