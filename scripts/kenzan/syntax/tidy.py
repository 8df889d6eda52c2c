"""Keep what the reader sees and drop the rest: one spelling for each sign, no decoration, no invisible braces."""

import re
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.syntax import spelling
from kenzan.syntax.brackets import BARS, CLOSERS, DEEPEST, OPENERS, TOO_DEEP, nest
from kenzan.syntax.scan import ENVIRONMENTS
from kenzan.syntax.tokens import Stream, Token, Tokens, spell, split

INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}


def tidy(raw: Tokens, depth: int = 0) -> list[Token]:
    """Commands get their arguments. Brackets are left open, since they may close on a later row."""
    if raw and depth > DEEPEST:
        raise Fault(raw[0].offset, TOO_DEEP)
    tidier = Tidier(Stream(raw), depth + 1)
    while tidier.stream.peek():
        tidier.step()
    found = _bare_words(tidier.found)
    for index, token in enumerate(found):
        if token.text in INFIX:
            parts = (nest(found[:index]), nest(found[index + 1 :]))
            return [Token(INFIX[token.text], found[0].offset, found[-1].end, parts=parts)]
    return found


class Tidier:
    def __init__(self, stream: Stream, depth: int) -> None:
        self.stream, self.depth = stream, depth
        self.found: list[Token] = []

    def step(self) -> None:
        token = self._next()
        text = token.text
        if text == "{":
            self.stream.stack.append(token)
            self._splice(token, self.stream.argument(token))
        elif text in ("}", r"\end"):
            raise Fault(token.offset, f"`{text}` に対応する始まりがありません。消すか、始まりを補ってください。")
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
        return token if text == token.text else replace(token, text=text)

    def _single(self, token: Token) -> Token:
        text, stream = token.text, self.stream
        if text in spelling.ARITY or text == r"\sqrt":
            degree = stream.optional() if text in (r"\sqrt", r"\xrightarrow") else None
            raw = [stream.argument(token) for _ in range(spelling.ARITY.get(text, 1))]
            return self._command(token, raw, degree)
        if text in (r"\text", r"\tag", r"\label", r"\eqref", r"\ref"):
            stream.accept("*")
            raw_word = stream.argument(token)
            word = Token(Stream(raw_word).word(token), token.offset, raw_word[-1].end, "text")
            if text != r"\text":
                return replace(token, end=word.end, parts=((word,),))
            return word if word.text else replace(word, text=r"\,", kind="space")
        if text == "\\\\" and stream.stack and stream.stack[-1].text == "[":
            ahead = "".join(part.text for part in stream.stack[:-16:-1])
            if re.match(r"\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", ahead):
                stream.optional()
        if text == r"\not" and stream.peek() in ("=", r"\in"):
            return replace(token, text={"=": r"\ne", r"\in": r"\notin"}[self._next().text])
        if text == "." and [part.text for part in stream.stack[-2:]] == [".", "."]:
            end = stream.stack[-2].end
            del stream.stack[-2:]
            return Token(r"\dots", token.offset, end)
        if text == ":" and stream.accept("="):
            return replace(token, text=":=")
        if text in "¥￥":
            raise Fault(token.offset, f"円記号 `{text}` は命令になりません。バックスラッシュ `\\` に直してください。")
        return Token(text, token.offset, token.end, _kind(text))

    def _command(self, token: Token, raw: list[list[Token]], degree: list[Token] | None) -> Token:
        for index, argument in enumerate(raw):
            first = spelling.ALIASES.get(argument[0].text, argument[0].text)
            if first == "(":
                cause = f"`{token.text}(` では、括弧の中ではなく `(` だけが引数になります。"
                raise Fault(token.offset, cause + f"全体なら `{token.text}{{…}}` と波括弧で書いてください。")
            if index == len(raw) - 1 and first in spelling.FONTS | spelling.ACCENTS | {r"\text", r"\frac", r"\sqrt"}:
                for _ in range(spelling.ARITY.get(first, 1)):
                    argument += self.stream.argument(token)
        parts = [nest(tidy(argument, self.depth)) for argument in [*raw, *([degree] if degree else [])]]
        if token.text == "^" and parts[0] and all(part.text == r"\prime" for part in parts[0]):
            self.found += [replace(token, text="'")] * (len(parts[0]) - 1)
            return replace(token, text="'", end=raw[-1][-1].end)
        return Token(token.text, token.offset, raw[-1][-1].end, parts=tuple(parts))

    def _splice(self, start: Token, raw: list[Token]) -> None:
        """Braces are invisible, so they group nothing: `2{a+b}` shows as 2a + b."""
        inner = tidy(raw[1:-1] if raw[0].text == "{" else raw, self.depth)
        ahead = "".join(token.text for token in self.stream.stack[:-8:-1] if token.text not in ("{", "}", r"\mathrm"))
        if not inner and ahead.lstrip().startswith(("_", "^t")):
            inner = [replace(start, text="{}")]
        self._stretch(inner, start, raw[-1].end)

    def _stretch(self, inner: list[Token], start: Token, end: int) -> None:
        if inner:
            inner[0] = inner[0] if inner[0].text in spelling.RELATIONS else replace(inner[0], offset=start.offset)
            inner[-1] = replace(inner[-1], end=end)
        self.found += inner

    def _decoration(self, token: Token) -> None:
        dropped, keeps = spelling.DECORATIONS[token.text]
        self.stream.accept("*")
        label = "".join(self.stream.word(token) for _ in range(dropped))
        if not keeps:
            return
        raw = self.stream.argument(token)
        if token.text.endswith("brace") and self.stream.peek() in ("_", "^"):
            raw[-1] = replace(raw[-1], end=self.stream.argument(self.stream.stack.pop())[-1].end)
        self._splice(token, raw)
        if self.found and self.found[-1].text in spelling.RELATIONS and label:
            self.found[-1] = _labelled(self.found[-1], label)

    def _styled(self, style: Token, raw: list[Token]) -> None:
        inner = [token for token in tidy(raw, self.depth) if token.kind != "space"]
        end = raw[-1].end if raw else style.end
        count = next((i for i, token in enumerate(inner) if token.kind not in ("name", "number")), len(inner))
        if style.text in spelling.ACCENTS and [token.text for token in inner[1:2]] != ["_"]:
            count = len(inner)
        word = spell(nest(inner[:count]))
        if style.text == r"\mathrm" and re.fullmatch(r"d(\\?[a-zA-Z]+)", word) and count == 2:
            inner[0] = replace(inner[0], text=r"\mathrm{d}")
        elif count and not (word == "0" and style.text == r"\boldsymbol"):
            text = spelling.WORDS.get(word) if style.text == r"\mathrm" else None
            text = text or (r"\mathrm{Var}" if (style.text, word) == (r"\mathbb", "V") else f"{style.text}{{{word}}}")
            inner[:count] = [Token(text, style.offset, end, "name" if "{" in text else "sign")]
        self._stretch(inner, style, end)

    def _sized(self, size: Token) -> None:
        token = replace(self._next(), offset=size.offset) if self.stream.peek() else size
        if token.text not in (*OPENERS, *CLOSERS, *BARS, r"\mid", ".", "<", ">", "/"):
            raise Fault(size.offset, f"`{size.text}` の後に括弧がありません。括弧を続けてください。")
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
        if name.startswith(("array", "alignat", "alignedat")):
            self.stream.argument(begin)
        raw, end = self._until_end(begin, name)
        inner = tidy(raw, self.depth)
        in_brace = bool(self.found) and self.found[-1].text == r"\{"
        if name in spelling.TABLES or in_brace:
            rows = [row for row in split(inner, "\\\\") if any(token.kind != "space" for token in row)]
            name = "cases" if name.endswith("cases") else name
            self.found.append(Token(name, begin.offset, end, "table", tuple(map(tuple, rows))))
        elif re.fullmatch(ENVIRONMENTS, name):
            self.found += [token for token in inner if token.text != "\\\\" or not name.startswith("multline")]
        else:
            raise Fault(begin.offset, f"環境 `{name}` は読めません。`align` や `pmatrix` などを使ってください。")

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
        raise Fault(begin.offset, f"環境 `{name}` が閉じていません。`\\end{{{name}}}` を書いてください。")


def _kind(text: str) -> str:
    if text in spelling.SPACES:
        return "space"
    if text.isascii() and text.isalnum():
        return "number" if text.isdigit() else "name"
    return "name" if text in spelling.GREEK else "sign"


def _labelled(relation: Token, label: str) -> Token:
    """A label over a relation is a hint, except the few that change which relation it is."""
    word = re.sub(r"\\(text|mathrm|rm)|[^a-zA-Z]", "", label)
    if relation.text == "=" and word == "def":
        return replace(relation, text=":=")
    if relation.text == "=" and word in ("d", "D", "mathcalD"):
        return replace(relation, text=r"\sim")
    return replace(relation, parts=((Token(word if word == "iid" else label, relation.offset, relation.end, "text"),),))


def _bare_words(tokens: list[Token]) -> list[Token]:
    """`exp(x)` without its backslash still reads as the function."""
    for index in range(len(tokens) - 4, -1, -1):
        if tokens[index].text in "elsct" and [token.text for token in tokens[index + 3 : index + 4]] == ["("]:
            word = "".join(token.text for token in tokens[index : index + 3])
            if word in spelling.WORDS and tokens[index].offset + 3 == tokens[index + 2].end:
                tokens[index : index + 3] = [Token(spelling.WORDS[word], tokens[index].offset, tokens[index + 2].end)]
    return tokens
