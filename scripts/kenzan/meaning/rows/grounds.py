"""What a step was posed from: its givens, and its claim with the defined names still in it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.template import written
from kenzan.core.tree import Node, conjuncts, match, var
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Background, Definition, Given, Scope
from kenzan.meaning.trees import parts_of


@dataclass(frozen=True)
class Pattern:
    """A definition, without its place on a page."""

    name: str
    parameters: tuple[str, ...]
    body: Node

    @lru_cache(maxsize=4096)  # noqa: B019, as a pattern is a value and holds on to nothing
    def values(self, use: Node) -> dict[str, Node] | None:
        """What each letter of the body has become in one use of the name."""
        found: dict[str, Node] = {}
        return found if use.body == self.body or match(self.body, use.body, self.body.free, found) else None

    def label(self, use: Node) -> str:
        if (values := self.values(use)) is None:
            return ""
        return written(self.name, [latex(values.get(letter, var(letter))) for letter in self.parameters])


@dataclass(frozen=True)
class Grounds:
    claim: Node  # as written, with its defined names in it
    known: Background
    definitions: dict[str, Definition]

    @classmethod
    def of(cls, scope: Scope, claim: Node, known: Background) -> "Grounds":
        statements = [claim, *(given.written or given.statement for given in known.givens)]
        spoken = [use.name for statement in statements for use in parts_of(statement, Op.NAMED)]
        spoken += [part.name for part in parts_of(claim, Op.INT, Op.SUM)]  # as a substitution
        return cls(claim, known, {name: scope.definitions[name] for name in spoken if name in scope.definitions})

    @cached_property
    def patterns(self) -> dict[str, Pattern]:
        return {name: Pattern(name, each.parameters, each.body) for name, each in self.definitions.items()}

    def values(self) -> tuple[tuple[str, Node], ...]:
        """Each name that the row itself spells, as LaTeX and as the engines see it. A built-in one has no label."""
        shapes, found = Shapes({entry.name: entry for entry in self.known.declarations}, 0), []

        def visit(node: Node) -> None:
            if node.op == Op.NAMED:
                label = self.patterns[node.name].label(node) if node.name in self.patterns else ""
                with suppress(Fault):  # it may make sense only under its binder
                    found.append((label, shapes.settle(node)))
            elif node.has(Op.NAMED):
                for arg in node.args:
                    visit(arg)

        visit(self.claim)
        return tuple(dict.fromkeys(found))


def statements_of(given: Given, problem: Problem) -> list[Node]:
    """What a given has become in a problem."""
    if given.statement.has(Op.NAMED) or given.written is None:
        with suppress(Fault):
            return conjuncts(Shapes({entry.name: entry for entry in problem.declarations}, 0).settle(given.statement))
    return conjuncts(given.statement)
