"""Cut LaTeX into tokens that know their place in the page, and expand the page's macros."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from kenzan.core.diagnostic import Fault

LONGEST_FORMULA = 100_000  # tokens, counting those that macros add
LEXEME = re.compile(r"%.*|\s+|\\[a-zA-Z]+|\\[\s\S]|:=|=:|#\d|[\s\S]")
ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
UPRIGHT = re.compile(r"\\mathrm\{([A-Za-z]\w+)\}")
DEFINERS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareMathOperator", r"\def"}
SEPARATORS = (",", ";", r"\mid")  # between arguments


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes three times as long to make
class Token:
    text: str
    offset: int
    end: int
    kind: str = "sign"  # or: name, number, text, space, bracket (its text is the pair), table (its parts are rows)
    parts: tuple[tuple["Token", ...], ...] = ()  # the arguments of a command, or what a bracket holds
    guessed: bool = False  # readers could take its spelling another way, and it has the usual meaning
    _tex: str = field(default="", init=False, compare=False, repr=False)  # for `spell` to remember

    @property
    def inside(self) -> tuple["Token", ...]:
        return self.parts[0]

    def instead(self, text: str, kind: str = "sign", *parts: "Tokens") -> "Token":
        """Another token in its place."""
        return Token(text, self.offset, self.end, kind, tuple(map(tuple, parts)), self.guessed)

    def at(self, offset: int, end: int) -> "Token":
        return Token(self.text, offset, end, self.kind, self.parts, self.guessed)


Tokens = Sequence[Token]


def word_of(token: Token) -> str:
    """What `\\text{…}` or `\\mathrm{…}` says; empty for any other token."""
    upright = UPRIGHT.fullmatch(token.text)
    return token.text if token.kind == "text" else upright[1] if upright else ""


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def text_at(tokens: Tokens, at: int) -> str:
    """Empty beyond either end."""
    return tokens[at].text if 0 <= at < len(tokens) else ""


def split(tokens: Tokens, *separators: str) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators and token.kind != "text":
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def pieces(bracket: Token) -> list[list[Token]]:
    """The arguments in a bracket."""
    return split(bracket.inside, *SEPARATORS)


def scripts_at(tokens: Tokens, at: int) -> tuple[Tokens, Tokens, int]:
    """What stands below and above an operator, and where that ends."""
    found: dict[str, Tokens] = {}
    while text_at(tokens, at) in {"_", "^"} - found.keys() and tokens[at].parts:
        found[tokens[at].text] = tokens[at].inside
        at += 1
    return found.get("_", ()), found.get("^", ()), at


def with_commas(items: Sequence[Tokens]) -> tuple[Token, ...]:
    return tuple(token for item in items for token in (item[0].instead(","), *item))[1:]


def descend(tokens: Tokens) -> Iterator[Tokens]:
    """This list and every list inside it."""
    yield tokens
    for token in tokens:
        for part in token.parts:
            yield from descend(part)


def walk(tokens: Tokens) -> Iterator[Token]:
    """Every token at any depth, in the order of writing."""
    for token in tokens:
        yield token
        for part in token.parts:
            yield from walk(part)


def rewritten(tokens: Tokens, change: Callable[[Token], Token]) -> tuple[Token, ...]:
    """With every token changed, each after those that it holds."""
    inner = (each.instead(each.text, each.kind, *(rewritten(part, change) for part in each.parts)) for each in tokens)
    return tuple(map(change, inner))


def spell(tokens: Tokens) -> str:
    """LaTeX for tidied tokens, the same however they were typed."""
    tex = last = ""
    for token in tokens:
        piece = token._tex = token._tex or _spelled(token)
        is_apart = "\\" in last and piece[:1].isalnum() and ENDS_IN_COMMAND.search(last)
        tex, last = f"{tex} {piece}" if is_apart else tex + piece, piece
    return tex


def _spelled(token: Token) -> str:
    if token.kind == "text":
        return rf"\text{{{token.text}}}"
    if token.kind == "bracket":
        opener, closer = token.text.split()
        return f"{opener}{' ' if opener[-1].isalpha() else ''}{spell(token.inside)}{closer}"
    return token.text + "".join([f"{{{spell(part)}}}" for part in token.parts])


class Stream:
    """Raw tokens, read from the front. Macros push their expansion back."""

    def __init__(self, tokens: Tokens) -> None:
        self.stack = list(reversed(tokens))

    def peek(self) -> str:
        while self.stack and self.stack[-1].text.isspace():
            self.stack.pop()
        return self.stack[-1].text if self.stack else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.stack.pop())

    def argument(self, command: Token) -> list[Token]:
        """One token, or a braced group with its braces."""
        if self.peek() in ("", "}", "&", "\\\\"):
            raise Fault(command, "tex.no-argument", command=command.text)
        found = [self.stack.pop()]
        return found + self.until("}", found[0]) if found[0].text == "{" else found

    def content(self, command: Token) -> list[Token]:
        found = self.argument(command)
        return found[1:-1] if len(found) > 1 else found

    def word(self, command: Token) -> str:
        return "".join(texts(self.content(command))).strip()

    def ahead(self, count: int) -> str:
        return "".join(texts(self.stack[: -count - 1 : -1]))

    def optional(self) -> list[Token] | None:
        return self.until("]", self.stack.pop())[:-1] if self.peek() == "[" else None

    def until(self, closer: str, opener: Token) -> list[Token]:
        found, depth = [], 0
        while self.stack:
            found.append(self.stack.pop())
            if found[-1].text == closer and depth == 0:
                return found
            depth += (found[-1].text == "{") - (found[-1].text == "}")
        raise Fault(opener, "tex.unclosed", opener=opener.text, closer=closer)


@dataclass(frozen=True)
class Macro:
    arity: int
    default: list[Token] | None
    body: list[Token]


@dataclass
class Lexer:
    """One for a page: a macro holds from its definition on."""

    macros: dict[str, Macro] = field(default_factory=dict)
    escaped: bool = False  # written for a Markdown engine that takes a backslash off before TeX sees it

    @classmethod
    def knowing(cls, macros: str, *, escaped: bool = False) -> Self:
        """With the site's own macros, one definition a line."""
        lexer = cls(escaped=escaped)
        for line in macros.splitlines():
            with suppress(Fault):  # the site reports a fault in its own settings
                lexer.tokens(line, 0)
        return lexer

    def tokens(self, tex: str, offset: int) -> list[Token]:
        if self.escaped:
            tex = _unescaped(tex)
        stream = Stream(_lex(tex, offset))
        found: list[Token] = []
        for _ in range(LONGEST_FORMULA):
            if not stream.stack:
                return found
            token = stream.stack.pop()
            if token.text in DEFINERS:
                self._define(token, stream)
            elif token.text in self.macros:
                stream.stack += reversed(self._expand(token, stream))
            else:
                found.append(token)
            if len(stream.stack) > LONGEST_FORMULA:
                break
        raise Fault(offset, "tex.too-long", limit=f"{LONGEST_FORMULA:,}")

    def _define(self, command: Token, stream: Stream) -> None:
        stream.accept("*")
        name = stream.word(command)
        count = "".join(texts(stream.optional() or ())).strip() or "0"
        while command.text == r"\def" and stream.peek().startswith("#"):
            count = stream.stack.pop().text[1:]
        default, body = stream.optional(), stream.content(command)
        if not (re.fullmatch(r"\\[a-zA-Z]+", name) and re.fullmatch("[0-9]", count)):
            raise Fault(command, "tex.bad-macro")
        if any(token.text.startswith("#") and not "#1" <= token.text <= f"#{count}" for token in body):
            raise Fault(command, "tex.macro-arity", name=name)
        if command.text == r"\DeclareMathOperator":
            body = [*_lex(r"\operatorname{", 0), *body, *_lex("}", 0)]
        self.macros[name] = Macro(int(count), default, body)

    def _expand(self, use: Token, stream: Stream) -> list[Token]:
        macro = self.macros[use.text]
        args = []
        if macro.default is not None:
            given = stream.optional()
            args.append(macro.default if given is None else given)
        args += [stream.content(use) for _ in range(macro.arity - len(args))]
        end = max(use.end, stream.stack[-1].offset if stream.stack else use.end + 1) if args else use.end
        found: list[Token] = []
        for token in macro.body:
            found += args[int(token.text[1]) - 1] if token.text.startswith("#") else [token]
            if len(found) > LONGEST_FORMULA:
                break
        return [token.at(use.offset, end) for token in found]


def _unescaped(tex: str) -> str:
    """`\\_`, and mdBook's `\\\\{` and three backslashes for two. Spaces keep every other character in its place."""
    tex = re.sub(r"(?<!\\)\\(?=[_*]|\\\\(?!\\)(?![a-zA-Z]))", " ", tex)
    if re.search(r"(?<!\\)\\\\[},;!|]", tex):  # no row begins with one of these
        tex = re.sub(r"(?<!\\)\\(?=\\[{},;!|])", " ", tex)
    return tex


def _lex(tex: str, offset: int) -> list[Token]:
    return [Token(m[0], offset + m.start(), offset + m.end()) for m in LEXEME.finditer(tex) if m[0][0] != "%"]
