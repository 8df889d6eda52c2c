"""Pose a problem again with some of its defined names standing for undefined functions."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Fact, Problem
from kenzan.core.tree import BINDERS, REALS, Node, apply, var
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.rows.grounds import Pattern
from kenzan.meaning.trees import parts_of


class Unhidable(Exception):
    """No undefined function can take the name's place."""


@dataclass(frozen=True)
class Spelling:
    """A problem's statements as they were written."""

    claim: Node
    others: tuple[tuple[Node, Node], ...]  # a given or a fact as the engines see it, and as written
    patterns: tuple[Pattern, ...]  # a definition comes before those that it uses

    def spoken(self, problem: Problem, hidden: Collection[str]) -> set[str]:
        """The definitions that the problem still speaks of."""
        present = {*problem.givens, *(fact.statement for fact in problem.facts)}
        stack = [self.claim, *(spelled for statement, spelled in self.others if statement in present)]
        found, seen = {hint.body.name for hint in problem.hints}, set()
        while stack:
            if (node := stack.pop()).has(Op.NAMED) and node not in seen:
                seen.add(node)
                if node.op == Op.NAMED:
                    found.add(node.name)
                if node.op != Op.NAMED or node.name not in hidden:
                    stack += node.args
        return found

    def hiding(self, problem: Problem, hidden: Collection[str]) -> Problem | None:
        """The problem in which these names stand for undefined functions; None if it cannot be posed so."""
        if not hidden:
            return problem
        try:
            hider = Hider(problem, self, hidden)
            claim = hider.reposed(problem.claim, self.claim)
            others = {old: hider.reposed(old, spelled) for old, spelled in self.others}
        except (Fault, Unhidable):
            return None

        def again(statements: Iterable[Node]) -> tuple[Node, ...]:
            return tuple(others.get(statement, statement) for statement in statements)

        def restated(fact: Fact) -> Fact:
            (statement,) = again([fact.statement])
            return Fact(statement, again(fact.givens), (*fact.declarations, *hider.opaque))

        hints = tuple(hint for hint in problem.hints if hint.body.name not in hidden)
        kinds, facts = tuple(hider.kinds.values()), tuple(map(restated, problem.facts))
        givens = again(problem.givens)
        return replace(problem, claim=claim, givens=givens, declarations=kinds, hints=hints, facts=facts, named=())


class Hider:
    """Replaces each use of a hidden name by a call on all the letters that may vary in it."""

    def __init__(self, problem: Problem, spelling: Spelling, hidden: Collection[str]) -> None:
        self.problem, self.patterns = problem, {each.name: each for each in spelling.patterns if each.name in hidden}
        self.kinds = {entry.name: entry for entry in problem.declarations}
        self.shapes, self.opaque = Shapes(dict(self.kinds), 0), list[Declaration]()
        whole = apply(Op.AND, spelling.claim, *(spelled for _, spelled in spelling.others))
        self.varying = {part.name for part in whole.parts if part.op in BINDERS}
        for use in parts_of(whole, Op.NAMED):
            if use.name in self.patterns:
                values = self.patterns[use.name].values(use) or {}
                self.varying.update(name for name, value in values.items() if value != var(name))
        self.done: dict[Node, Node] = {}

    def reposed(self, statement: Node, spelled: Node) -> Node:
        if (hidden := self._hide(spelled)) == spelled:
            return statement
        if self.shapes.settle(spelled) != statement:  # more was done to it than is known here
            raise Unhidable
        return Shapes(self.kinds, 0).settle(hidden)

    def _hide(self, node: Node) -> Node:
        if not node.has(Op.NAMED):
            return node
        if node not in self.done:
            is_hidden = node.op == Op.NAMED and node.name in self.patterns
            self.done[node] = self._call(self.patterns[node.name], node) if is_hidden else node.map(self._hide)
        return self.done[node]

    def _call(self, pattern: Pattern, use: Node) -> Node:
        values = pattern.values(use)
        if values is None or (self.problem.claim.has(Op.EXPECT) and self._draws(pattern.body)):
            raise Unhidable
        letters = [*pattern.parameters, *sorted((pattern.body.free & self.varying) - set(pattern.parameters))]
        args = [self._hide(values.get(letter, var(letter))) for letter in letters]
        name = pattern.name + "{}"  # prints the same, and is no variable of the page
        if name not in self.kinds:
            self.kinds[name] = Declaration(name, self._kind(use), tuple(map(self._kind, args)))
            self.opaque.append(self.kinds[name])
        return Node(Op.CALL, args, name) if args else var(name)

    def _kind(self, node: Node) -> Node:
        shape = Shapes(self.kinds, 0).of(node)[1]
        return apply(Op.MATRICES, *shape) if shape else REALS

    def _draws(self, node: Node) -> bool:
        """An undefined name would pass for a constant inside an expectation."""
        if node.op == Op.EXPECT or not self.problem.is_random(node):
            return False
        return (node.op == Op.CALL and bool(self.problem.declared(node.name).law)) or any(map(self._draws, node.args))
