"""The parser for a page that declares nothing.

Its forms leave open what only a whole step can settle, in nodes that `readings` takes out again:

mean cov        moments; the name tells the measures apart, and further arguments are what the measure depends on
density         p(x | y), with one `outcome` or `given` for each argument, named after its variable
sized           a matrix written with dots, and the `rel` that says at which size it is written out
"""

from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.tree import Node, var
from kenzan.infer.usage import Usage
from kenzan.meaning.scope import Reader
from kenzan.syntax.tokens import Token

UNSTATED = Node(Op.SET, name=r"\mathcal{D}")  # the range of an integral that has none written


@dataclass
class Lenient(Reader):
    """Reads on where there are two ways, and remembers that it did."""

    usage: Usage = field(default_factory=Usage)
    doubts: list[Token] = field(default_factory=list)
    narrow: bool = True

    def doubt(self, token: Token, message: str) -> bool:
        self.doubts.append(token)
        return self.narrow


def function(text: str, args: list[Node]) -> Node:
    """One invisible `{}` for each argument in brackets keeps M, M(t) and M(s, t) apart."""
    return Node(Op.CALL, args, text + "{}" * (len(args) - text.count("#"))) if args else var(text)


def usage_in(parser: Reader) -> Usage:
    assert isinstance(parser, Lenient)
    return parser.usage
