"""A step as the judge gets it: a claim with everything that it may rely on, and nothing else of the page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from kenzan.core.op import Op
from kenzan.core.tree import REALS, Node, match, var

SMALLEST_PATTERN = 3  # a shorter side would match almost anywhere

# A random variable is a function of one outcome, and an expectation an integral against its probability.
SAMPLE_SPACE = Node(Op.SET, name=r"\Omega")
OUTCOME = var(r"\omega_{*}")
PROBABILITY = Node(Op.CALL, (OUTCOME,), r"\mathbb{P}")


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

    def matches(self, claim: Node) -> Iterator[dict[str, Node]]:
        """Values of its variables that make a side of it, or a sum or integral in it, a part of the claim."""
        matrices = {entry.name for entry in self.declarations if entry.values.op == Op.MATRICES}
        sides = self.statement.args if self.statement.op == Op.REL else ()
        binders = [part for side in sides for part in side.parts if part.op in (Op.INT, Op.SUM, Op.SUP)]
        nodes = claim.parts
        for pattern in dict.fromkeys([*(side for side in sides if side.size > SMALLEST_PATTERN), *binders]):
            for node in (node for node in nodes if node.op == pattern.op):
                found: dict[str, Node] = {}
                if match(pattern, node, self.statement.free - matrices, found):
                    yield found


@dataclass(frozen=True)
class Problem:
    """The claim is a `rel`, an `implies` or `iff` of statements, an `order` (O, o_p, O_p), or just TRUE."""

    claim: Node
    givens: tuple[Node, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    hints: tuple[Node, ...] = ()  # equations between an old and a new variable of integration
    facts: tuple[Fact, ...] = ()

    def declared(self, name: str) -> Declaration:
        return self._by_name.get(name) or Declaration(name)

    @cached_property
    def _by_name(self) -> dict[str, Declaration]:
        return {entry.name: entry for entry in reversed(self.declarations)}

    def is_random(self, node: Node) -> bool:
        """Whether it speaks of the draws of an independent family."""
        return any(part.op == Op.CALL and self.declared(part.name).law for part in node.parts)

    def asking(self, claim: Node) -> "Problem":
        return replace(self, claim=claim)
