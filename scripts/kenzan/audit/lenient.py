"""The parser for a page that declares nothing.

Its forms leave open what only a whole step can settle, in nodes that `readings` takes out again:

mean cov        moments; the name tells the measures apart, and further arguments are what the measure depends on
density         p(x | y), with one `outcome` or `given` for each argument, named after its variable
sized           a matrix written with dots, and the `rel` that says at which size it is written out
"""

from dataclasses import dataclass, field

from kenzan.audit.usage import Usage
from kenzan.read.parser import Parser
from kenzan.read.tokens import Token
from kenzan.tree import Node, var

UNSTATED = Node("set", name=r"\mathcal{D}")  # the range of an integral that has none written


@dataclass
class Lenient(Parser):
    """Reads on where there are two ways, and remembers that it did."""

    usage: Usage = field(default_factory=Usage)
    doubts: list[Token] = field(default_factory=list)
    narrow: bool = True

    def doubt(self, token: Token, message: str) -> bool:
        self.doubts.append(token)
        return self.narrow


def function(text: str, args: list[Node]) -> Node:
    """One invisible `{}` for each argument in brackets keeps M, M(t) and M(s, t) apart."""
    return Node("call", args, text + "{}" * (len(args) - text.count("#"))) if args else var(text)


def usage_in(parser: Parser) -> Usage:
    assert isinstance(parser, Lenient)
    return parser.usage
