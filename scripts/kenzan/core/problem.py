"""A step as the judge gets it: a claim with everything that it may rely on, and nothing else of the page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from kenzan.core.diagnostic import Message
from kenzan.core.op import Op
from kenzan.core.tree import REALS, Node, match, substitute, var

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
        fixed = {entry.name for entry in self.declarations if entry.values.op == Op.MATRICES}
        fixed.update(*(entry.law.free for entry in self.declarations if entry.law))  # the draws depend on these
        sides = self.statement.args if self.statement.op == Op.REL else ()
        binders = [part for side in sides for part in side.parts if part.op in (Op.INT, Op.SUM, Op.SUP)]
        nodes = claim.parts
        for pattern in dict.fromkeys([*(side for side in sides if side.size > SMALLEST_PATTERN), *binders]):
            for node in (node for node in nodes if node.op == pattern.op):
                found: dict[str, Node] = {}
                if match(pattern, node, self.statement.free - fixed, found):
                    yield found


@dataclass(frozen=True)
class Rule:
    """A rule of probability, written out for the densities of one problem."""

    statement: Node
    sources: tuple[Node, ...] = ()  # the givens that it follows from


@dataclass(frozen=True)
class Formula:
    pattern: Node
    parameters: frozenset[str]
    value: Node


@dataclass(frozen=True)
class Example:
    """How to make models that obey a problem's rules: each density is a formula in freely chosen factors."""

    formulas: tuple[Formula, ...] = ()
    sets: tuple[tuple[Node, Node], ...] = ()  # an abstract set, and the range that is tried for it
    met: tuple[Node, ...] = ()  # the givens that hold in all such models, and that the rules stand in for
    givens: tuple[Node, ...] = ()  # on the factors
    declarations: tuple[Declaration, ...] = ()
    narrow: bool = False  # they are special cases, so agreement in them is no evidence
    doubt: Message | None = None  # why a reader may not accept a counterexample among them
    advice: Message | None = None  # what the page may have left unsaid, for a step that does not pass

    def written_out(self, node: Node) -> Node:
        if node.op == Op.SET:
            return dict(self.sets).get(node, node)
        node = node.map(self.written_out)
        for formula in self.formulas if node.op in (Op.CALL, Op.VAR) else ():
            found: dict[str, Node] = {}
            if formula.pattern.name == node.name and match(formula.pattern, node, formula.parameters, found):
                return substitute(replace(self, formulas=()).written_out(formula.value), found)
        return node


@dataclass(frozen=True)
class Problem:
    """The claim is a `rel`, an `implies` or `iff` of statements, an `order` (O, o_p, O_p), or just TRUE."""

    claim: Node
    givens: tuple[Node, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    hints: tuple[Node, ...] = ()  # equations between an old and a new variable of integration
    facts: tuple[Fact, ...] = ()
    named: tuple[tuple[str, Node], ...] = ()  # LaTeX and value of each defined name, for a counterexample to show
    rules: tuple[Rule, ...] = ()
    example: Example = Example()

    @property
    def premises(self) -> tuple[Node, ...]:
        """What a proof starts from: the givens, and the rules that follow from them."""
        holding = [rule.statement for rule in self.rules if set(rule.sources) <= set(self.givens)]
        return (*(given for given in self.givens if given not in self.example.met), *holding)

    def for_models(self) -> "Problem":
        """The special case in which to look for counterexamples. It needs no rules."""
        example = self.example
        if not (example.formulas or example.givens or example.met):
            return self
        givens = [*example.givens, *(given for given in self.givens if given not in example.met)]
        return replace(
            self,
            claim=example.written_out(self.claim),
            givens=tuple(map(example.written_out, givens)),
            declarations=(*example.declarations, *self.declarations),
            named=tuple((text, example.written_out(value)) for text, value in self.named),
            rules=(),
            example=Example(narrow=example.narrow, doubt=example.doubt, advice=example.advice),
        )

    def declared(self, name: str) -> Declaration:
        if name not in self._by_name:
            self._by_name[name] = Declaration(name)
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Declaration]:
        return {entry.name: entry for entry in reversed(self.declarations)}

    @cached_property
    def size_letters(self) -> frozenset[str]:
        """Those that give a matrix its size."""
        return frozenset[str]().union(*(entry.values.free for entry in self.declarations))

    def is_random(self, node: Node) -> bool:
        """Whether it speaks of the draws of an independent family."""
        return any(part.op == Op.CALL and self.declared(part.name).law for part in node.parts)

    def asking(self, claim: Node) -> "Problem":
        return replace(self, claim=claim)
