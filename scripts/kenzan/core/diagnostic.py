"""What the checker has to say, as data: a code, arguments and a place. Only `say` turns it into words."""

from dataclasses import dataclass
from typing import Protocol

from kenzan.locale import template, user_language


@dataclass(frozen=True)
class Message:
    """In its wording, `$...$` holds LaTeX to typeset and backticks hold text to type."""

    code: str
    arguments: tuple[tuple[str, "Argument"], ...] = ()

    def then(self, other: "Message") -> "Message":
        return message("common.then", first=self, second=other)

    def __str__(self) -> str:
        return say(self, user_language())


Text = Message | str  # a string is the same in every language: LaTeX, a number or the author's own words
Argument = Text | int | tuple[Text, ...]  # a tuple is worded as a list


def message(code: str, /, **arguments: Argument) -> Message:
    return Message(code, tuple(arguments.items()))


def say(what: Argument, language: str) -> str:
    if isinstance(what, tuple):
        return template("common.list-separator", language).join(say(item, language) for item in what)
    if not isinstance(what, Message):
        return str(what)
    text = template(what.code, language)
    return text % {name: say(value, language) for name, value in what.arguments} if what.arguments else text


class Placed(Protocol):
    """Anything that covers a stretch of a document's text, such as a token."""

    @property
    def offset(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Span:
    offset: int
    end: int


class Fault(Exception):
    """The author's text cannot be read. The message gives the cause, then the remedy."""

    def __init__(self, place: Placed | int, code: str | Message, /, **arguments: Argument) -> None:
        self.span = Span(place, place + 1) if isinstance(place, int) else Span(place.offset, place.end)
        self.message = code if isinstance(code, Message) else message(code, **arguments)
        super().__init__(self.span, self.message)

    @property
    def offset(self) -> int:
        return self.span.offset
