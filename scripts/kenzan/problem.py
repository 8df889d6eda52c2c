"""A step as the judge gets it: a claim with everything that it may rely on, and nothing else of the page."""

from dataclasses import dataclass, replace

from kenzan.tree import REALS, Node


@dataclass(frozen=True)
class Declaration:
    """What kind of thing a name is. Ranges such as `> 0` are givens, not kinds."""

    name: str
    values: Node = REALS  # REALS, INTEGERS, an abstract `set`, or `matrices` (rows, columns), maybe named "definite"
    domain: tuple[Node, ...] = ()  # one set for each argument; empty for a variable
    law: Node | None = None  # for independent draws, the `int` of their density


@dataclass(frozen=True)
class Fact:
    """An earlier result. It holds for all values of its free variables that satisfy its givens."""

    statement: Node
    givens: tuple[Node, ...]
    declarations: tuple[Declaration, ...]


@dataclass(frozen=True)
class Problem:
    """The claim is a `rel`, an `implies` or `iff` of statements, an `order` (O, o_p, O_p), or just TRUE."""

    claim: Node
    givens: tuple[Node, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    hints: tuple[Node, ...] = ()  # equations between an old and a new variable of integration
    facts: tuple[Fact, ...] = ()

    def declared(self, name: str) -> Declaration:
        return next((entry for entry in self.declarations if entry.name == name), None) or Declaration(name)

    def asking(self, claim: Node) -> "Problem":
        return replace(self, claim=claim)
