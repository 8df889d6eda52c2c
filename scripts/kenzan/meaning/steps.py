"""Cut a chain into steps, each a problem for the judge or already settled by its form."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from kenzan.core.diagnostic import Fault, Span
from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Fact, Problem
from kenzan.core.tree import REALS, ZERO, Node, apply, bind, conjuncts, names, rel, substitute
from kenzan.core.verdict import Citation
from kenzan.meaning import claims
from kenzan.meaning.calculus import bars_to_brackets
from kenzan.meaning.givens import define
from kenzan.meaning.grammar import parser_for
from kenzan.meaning.misleading import refuse_misleading
from kenzan.meaning.operators import read_approach
from kenzan.meaning.scope import Background, Given, Scope, definitions_in
from kenzan.meaning.shapes import Shapes
from kenzan.meaning.statements import clauses, has_double_sign, read_claim, read_statement, sides
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import Chain, Row
from kenzan.syntax.names import whole_name
from kenzan.syntax.source import Source
from kenzan.syntax.spelling import LOGIC, ORDERINGS
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split, word_of

MISTAKE, LATER = "誤り", "後述"
LONGEST_CHAIN = 500
REFERENCE = re.compile(r"[(（]([^()（）]+)[)）]|\\(?:eq)?ref\{(?:\\text\{)?([^{}]+)\}")


@dataclass(eq=False)
class Step:
    offset: int
    relation: str = ""
    left: str = ""
    right: str = ""
    sides: tuple[Span, Span] | None = None
    where: tuple[str, ...] = ()
    changed: tuple[Span, ...] = ()
    fault: Fault | None = None
    defines: str = ""
    problem: Problem | None = None  # None also for a statement that cannot be evaluated
    conditions: tuple[str, ...] = ()
    unfolded: tuple[str, ...] = ()
    citation: Citation | None = None
    mistake: bool = False
    deferred: bool = False
    tags: tuple[str, ...] = ()
    refers: tuple[str, ...] = ()
    head: Node | None = None  # the chain's first side
    value: Node | None = None  # the right side
    result: Fact | None = None  # what the chain has shown by this step: head, relation, right side
    links: list["Step"] = field(default_factory=list)  # the steps that the result rests on


def pose(scope: Scope, claim: Node, conditions: list[Given], offset: int) -> tuple[Problem, Background]:
    """The claim with just the part of the scope that bears on it."""
    parts = [claim, *(given.statement for given in conditions)]
    known = scope.background(frozenset().union(*map(names, parts), *map(definitions_in, parts)), conditions)
    kinds = {entry.name: entry for entry in known.declarations}
    shapes = Shapes(kinds, offset)
    claim = shapes.settle(claim)
    givens = [
        part
        for given in known.givens
        for part in conjuncts(shapes.settle(given.statement) if given in conditions else given.statement)
    ]
    whole = apply(Op.AND, claim, *givens)
    for call in (node for node in whole.parts if node.op == Op.CALL and node.name in kinds):
        for arg, domain in zip(call.args, kinds[call.name].domain, strict=False):
            # Whatever is handed to a function on an abstract set is an element of that set.
            if domain.op == Op.SET and (arg.op == Op.CALL or arg.name in whole.free) and arg.name not in kinds:
                kinds[arg.name] = Declaration(arg.name, domain, (REALS,) * len(arg.args))
    return Problem(claim, tuple(givens), tuple(kinds.values())), known


class ChainReader:
    def __init__(self, source: Source, scope: Scope, chain: Chain) -> None:
        self.source, self.scope, self.chain = source, scope, chain
        tokens = chain.tokens
        self.logical = any(token.text in LOGIC for token in tokens)
        self.sides, self.signs = sides(tokens, LOGIC if self.logical else None)
        self.parser = parser_for(scope, tokens[0].offset)
        self.values: dict[int, Node] = {}
        self.side: Callable[[int], Node] = cache(self._read_side)
        self.run: list[tuple[Step, Node, list[Given]]] = []  # the latest steps whose relations compose

    def steps(self) -> list[Step]:
        if not self.signs:
            for piece in split(self.sides[0], ","):
                self.parser.read(bars_to_brackets(piece))
        if len(self.signs) > LONGEST_CHAIN:
            raise Fault(
                self.signs[0].offset, f"式変形が長すぎます（上限は {LONGEST_CHAIN} 段）。途中で分けてください。"
            )
        return [
            self._step(index, sign) for index, sign in enumerate(self.signs[:1] if self.chain.inline else self.signs)
        ]

    def _read_side(self, index: int) -> Node:
        tokens = bars_to_brackets(self.sides[index])
        if index in self.values:
            return self.values[index]
        self.parser.where = self.signs[min(index, len(self.signs) - 1)].offset
        return read_statement(self.parser, tokens) if self.logical else self.parser.read(tokens)

    def _step(self, index: int, sign: Token) -> Step:
        row = self.chain.row_of(sign)
        step = Step(sign.offset, sign.text, self._typed(self.sides[index]), self._typed(self.sides[index + 1]))
        left, right = self.sides[index : index + 2]
        if left and right:
            step.sides = (Span(left[0].offset, left[-1].end), Span(right[0].offset, right[-1].end))
        step.where = tuple(self._typed_note(condition) for condition in row.conditions if condition)
        self._read_notes(step, row, sign)
        try:
            if sign.text in (":=", "=:"):
                self._define(step, index, sign)
            else:
                self._claim(step, index, sign, row)
        except claims.Unevaluable:
            self.run = []
        except Fault as fault:
            step.fault, step.problem, self.run = fault, None, []
        return step

    def _typed(self, side: Tokens) -> str:
        pieces = []
        for row in self.chain.rows:
            if mine := [token for token in side if row.tokens[0].offset <= token.offset <= row.tokens[-1].offset]:
                pieces.append(self.source.text[mine[0].offset : mine[-1].end])
        text = " ".join(pieces)
        balanced = text.count("{") == text.count("}") and "$" not in text and "&" not in text and "\\\\" not in text
        return text if balanced or r"\begin" in text else spell(side)

    def _read_notes(self, step: Step, row: Row, sign: Token) -> None:
        """A row's tag and its words speak of one relation: the last of the row."""
        words = [word for tokens in descend([*row.because, sign]) for token in tokens if (word := word_of(token))]
        found = REFERENCE.finditer(spell(row.because) + "".join(words))
        step.refers = tuple(match[1] or match[2] for match in found)
        if sign is [other for other in self.signs if any(token is other for token in row.tokens)][-1]:
            cited = [
                Citation(word, self.source.cite[word], self.source.conditions.get(word, ()))
                for word in words
                if word in self.source.cite
            ]
            step.tags, step.citation = tuple(row.tags), next(iter(cited), None)
            step.mistake, step.deferred = MISTAKE in words, LATER in words

    def _define(self, step: Step, index: int, sign: Token) -> None:
        body, head = (index + 1, index) if sign.text == ":=" else (index, index + 1)
        if self.logical or (sign.text == ":=" and index):
            raise Fault(sign.offset, "`:=` は式の最初の関係にだけ使えます。定義は別の式に分けてください。")
        value, parameters = define(self.parser, self.sides[head], bars_to_brackets(self.sides[body]))
        self.parser.bound = frozenset(parameters)
        self.values[index] = self.values[index + 1] = value
        step.defines, step.value, self.run = value.name, value, []

    def _claim(self, step: Step, index: int, sign: Token, row: Row) -> None:
        if any(token.text in (r"\exists", r"\forall") for token in row.tokens):
            raise claims.Unevaluable
        approach, conditions = self._conditions(row)
        claim, other = self._relation(index, sign, approach)
        claim = claims.without_differentials(claim)
        refuse_misleading(claim, self.scope, sign.offset)
        problem, known = pose(self.scope, claim, conditions, sign.offset)
        step.problem = replace(_at_both_points(problem, other), hints=self._hints(row, claim))
        step.conditions = tuple(dict.fromkeys(given.text for given in known.givens))
        step.unfolded = tuple(sorted(definitions_in(claim)))
        if sign.text in ORDERINGS and index + 1 not in self.values:
            step.value = claim.args[1] if claim.op == Op.REL else None
        self._conclude(step, claim, conditions, composes=sign.text in ORDERINGS and not approach)

    def _relation(self, index: int, sign: Token, approach: tuple[str, Node] | None) -> tuple[Node, dict[str, Node]]:
        if self.logical:
            left, right = (self.side(index), self.side(index + 1))[:: -1 if sign.text == r"\impliedby" else 1]
            return apply(Op.IFF if sign.text == r"\iff" else Op.IMPLIES, left, right), {}
        tokens = [*self.sides[index], sign, *self.sides[index + 1]]
        several = has_double_sign(tokens) or any(token.text == "," for token in tokens)
        if sign.text in (r"\in", r"\notin") or (sign.text in ORDERINGS and several):
            return read_claim(self.parser, tokens), {}
        if sign.text not in (*ORDERINGS, r"\propto") and not (sign.text == r"\to" and approach):
            raise claims.Unevaluable
        left, right = self.side(index), self.side(index + 1)
        if left.has(Op.ORDER_SYMBOL) or right.has(Op.ORDER_SYMBOL):
            return claims.order(left, right, sign, approach), {}
        if sign.text == r"\propto":
            return claims.proportional(left, right, claims.arguments_of(self.sides[0], sign))
        if sign.text == r"\to" and approach:
            return rel(bind(Op.LIM, approach[0], left, approach[1]), "=", right), {}
        return rel(left, sign.text, right), {}

    def _conditions(self, row: Row) -> tuple[tuple[str, Node] | None, list[Given]]:
        approach, found = None, []
        for clause in (clause for condition in row.conditions for clause in clauses(condition)):
            if limit := read_approach(self.parser, clause):
                approach = limit
            else:
                found.append(Given(read_statement(self.parser, clause), self._typed_note(clause)))
        return approach, found

    def _typed_note(self, tokens: Tokens) -> str:
        return self.source.text[tokens[0].offset : tokens[-1].end]

    def _hints(self, row: Row, claim: Node) -> tuple[Node, ...]:
        """Substitutions to try: those after `\\because`, and the definitions of the variables of integration."""
        letters = sorted({node.name for node in claim.parts if node.op in (Op.INT, Op.SUM)})
        defined = [(name, self.scope.definitions.get(name)) for name in letters]
        found = [
            rel(Node(Op.VAR, name=name), "=", meaning.body)
            for name, meaning in defined
            if meaning and not meaning.parameters
        ]
        seen = set(self.scope.seen)
        try:
            for piece in split(nest([token for token in row.because if token.kind != "text"]), ","):
                operands, signs = sides(piece)
                if len(signs) == 1 and (name := whole_name(operands[0])):
                    found.append(rel(Node(Op.VAR, name=name.text()), "=", self.parser.read(operands[1], *letters)))
            return tuple(
                Shapes(self.scope.declarations, 0).settle(hint)
                for hint in reversed(found)
                if not hint.has(Op.DIFFERENTIAL)
            )
        except Fault:
            return ()  # a hint is never trusted, so one that cannot be read is only a remark
        finally:
            self.scope.seen = seen

    def _conclude(self, step: Step, claim: Node, conditions: list[Given], *, composes: bool) -> None:
        """Record what the chain has shown so far."""
        assert step.problem
        composes = composes and claim.op == Op.REL and claim.name != r"\ne" and not step.mistake
        signs = {earlier.name for _, earlier, _ in self.run} | {claim.name}
        if not composes or (signs & {"<", r"\le"} and signs & {">", r"\ge"}):
            self.run, signs = [], {claim.name}
        run = [*self.run, (step, claim, conditions)]
        self.run = run if composes else []
        problem = step.problem
        if len(run) > 1:
            sign = next(sign for sign in ("<", ">", r"\le", r"\ge", "=") if sign in signs)
            whole = rel(run[0][1].args[0], sign, claim.args[1])
            # The middle sides stay in sight, so that the result keeps every given that they needed.
            posed, _ = pose(
                self.scope,
                apply(Op.AND, whole, *(part for _, part, _ in run)),
                [given for *_, given_here in run for given in given_here],
                step.offset,
            )
            problem = posed.asking(posed.claim.args[0])
        step.head = problem.claim.body if problem.claim.args else ZERO
        step.result = Fact(problem.claim, problem.givens, problem.declarations)
        step.links = [link for link, _, _ in run]


def _at_both_points(problem: Problem, other: dict[str, Node]) -> Problem:
    givens = [substitute(given, other) for given in problem.givens if given.free & other.keys()]
    kinds = [replace(entry, name=other[entry.name].name) for entry in problem.declarations if entry.name in other]
    return replace(problem, givens=(*problem.givens, *givens), declarations=(*problem.declarations, *kinds))
