"""Where a formula's sides are defined: which names must be whole, positive or below one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.tree import ONE, REALS, Node, bind, rel, var
from kenzan.infer.atoms import letter_of

SCALES = {r"\sigma", r"\tau", r"\lambda", r"\nu", "s", "n", "N"}
NAMED = ("var", "call")


@dataclass
class Ranges:
    whole: set[str] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)  # whole, and at least one
    positive: set[str] = field(default_factory=set)
    fractions: set[str] = field(default_factory=set)  # between 0 and 1

    def note(self, formula: Node, *, terms: bool) -> None:
        """With `terms`, a sum that must be positive is made so term by term, which is more than it needs."""
        for node in formula.parts:
            if node.op in (Op.RANGE, Op.IDENTITY):
                self.counts |= node.free
            elif node.op in (Op.CALL, Op.ENTRY):
                indices = node.args[: node.name.count("#")] if node.op == Op.CALL else node.args[1:]
                self.counts.update(*(index.free for index in indices))
            elif node.op == Op.BINOM:
                self.counts |= node.free
            elif node.op in (Op.LOG, Op.GAMMA, Op.DIGAMMA) or (node.op == Op.POW and not _is_whole(node.args[1])):
                self._require(node.body, terms=terms)
            if node.op == Op.RANGE:
                self.whole |= {part.name for part in node.parts if part.op == Op.CALL}
        self.positive |= self.whole

    def _require(self, node: Node, *, terms: bool) -> None:
        if node.op in NAMED:
            self.positive.add(node.name)
        elif node.op == Op.ADD and len(node.args) == 2 and node.args[0] == ONE and node.args[1].args[:1] == (-ONE,):
            self.fractions.update([node.args[1].args[1].name] * (node.args[1].args[1].op in NAMED))
        elif node.op in (Op.MUL, Op.DIV) or (node.op == Op.ADD and terms):
            for arg in node.args:
                self._require(arg, terms=terms)
        elif node.op in (Op.SUM, Op.PROD, Op.INT) or (node.op == Op.POW and not _is_even(node.args[1])):
            self._require(node.body, terms=terms)

    def givens(self, subject: Node) -> Iterator[Node]:
        name = subject.name
        if name in self.counts:
            yield for_all(subject, r"\ge", 1)
        elif name in self.positive or name in self.fractions:
            yield for_all(subject, ">", 0)
            yield from [for_all(subject, "<", 1)] * (name in self.fractions)


def is_scale(name: str) -> bool:
    return letter_of(name) in SCALES


def _is_whole(exponent: Node) -> bool:
    return exponent.op == Op.NUM and exponent.value.denominator == 1


def _is_even(exponent: Node) -> bool:
    return exponent.op == Op.NUM and exponent.value % 2 == 0


def for_all(subject: Node, sign: str, limit: Node | int) -> Node:
    letters = [f"u_{{{position}}}" for position in range(len(subject.args))]
    statement = rel(Node(subject.op, map(var, letters), subject.name), sign, limit)
    for letter in letters:
        statement = bind(Op.ALL, letter, statement, REALS)
    return statement
