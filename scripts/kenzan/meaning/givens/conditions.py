"""The conditions at the end of a row or a given: ranges, limits, and what holds for every index."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, INFINITY, INTEGERS, REALS, Node, apply, bind, conjuncts, joined, var
from kenzan.meaning.forms.operators import read_approach
from kenzan.meaning.letters.ranges import natural_domain
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.meaning.statements import clauses, read_statement, sides, subjects_of
from kenzan.meaning.trees import arguments_in, parts_of
from kenzan.syntax.chains import Row
from kenzan.syntax.fields import is_names, is_range
from kenzan.syntax.names import whole_name
from kenzan.syntax.phrases import in_symbols, wording
from kenzan.syntax.tokens import Token, Tokens, spell, split, text_at, texts

Approach = tuple[str, Node]


@dataclass(frozen=True)
class Clause:
    tokens: Tokens  # a statement in symbols; empty after a bare `\forall x`
    letters: tuple[str, ...]  # those that it speaks of by themselves, as the k of `k = 1, \dots, K`
    for_all: bool  # it gives them a range, or stands after `\forall`

    @property
    def is_range(self) -> bool:
        items = (item for token in self.tokens for part in token.parts for item in split(part, ","))
        return is_range(self.tokens) or r"\dots" in map(spell, items)


def clauses_of(conditions: Iterable[Tokens]) -> list[Clause]:
    found = []
    for condition in conditions:
        symbols = in_symbols(condition)
        if symbols is None:
            raise Fault(condition[0], "rows.condition-in-words", words=wording(condition))
        for position, piece in enumerate(split(symbols, r"\forall")):
            inner = piece[0].inside if texts(piece) == ["( )"] else piece
            found += [_clause(tokens, for_all=bool(position)) for tokens in clauses(_with_commas(inner))]
    return found


def _with_commas(tokens: Tokens) -> list[Token]:
    """`k = 1 \\dots K` as `k = 1, \\dots, K`."""
    found: list[Token] = []
    for at, token in enumerate(tokens):
        is_bare = token.text == r"\dots" and text_at(tokens, at - 2) == "=" and tokens[at - 1].kind == "number"
        found += [token.instead(","), token, token.instead(",")] if is_bare else [token]
    return found


def _clause(tokens: Tokens, *, for_all: bool) -> Clause:
    operands, signs = sides(tokens)
    compares_two = len(signs) == 1 and signs[0].text in ("<", ">", r"\le", r"\ge", r"\ne") and not for_all
    found = map(whole_name, [*subjects_of(tokens), *(split(operands[1], ",") if compares_two else ())])
    letters = tuple(name.text() for name in found if name and not name.subscript)
    clause = Clause(tokens if signs or not is_names(tokens) else (), letters, for_all)
    return replace(clause, for_all=for_all or clause.is_range or not signs)


def ranges_of(row: Row) -> list[Clause]:
    """Those of its conditions that let a letter run through integers."""
    return [clause for clause in clauses_of(filter(in_symbols, row.conditions)) if clause.is_range]


def read_conditions(parser: Reader, found: Iterable[Clause]) -> tuple[Approach | None, list[Given]]:
    approach, givens = None, []
    for tokens in (clause.tokens for clause in found if clause.tokens):
        if not (limit := read_approach(parser, tokens)):
            givens.append(Given(read_statement(parser, tokens), typed(parser.scope, tokens)))
            _refuse_new_shape(parser.scope, givens[-1].statement, tokens[0])
        elif approach in (None, limit):
            approach = limit
        else:
            raise Fault(tokens[0], "rows.two-limits")
    return approach, givens


def _refuse_new_shape(scope: Scope, condition: Node, place: Token) -> None:
    """The row has been read with a number for each letter that the page does not declare."""
    for member in (part for part in parts_of(condition, Op.MEMBER) if part.args[1].op == Op.MATRICES):
        if not scope.shape(member.body.name):
            raise Fault(place, "rows.shape-in-condition", name=latex(member.body))


def typed(scope: Scope, tokens: Tokens) -> str:
    """A condition that was in words is shown in symbols."""
    return spell(tokens) if any(token.guessed for token in tokens) else scope.typed(tokens)


def over_every_index(scope: Scope, claim: Node, conditions: list[Given]) -> list[Given]:
    """Beside a sum over i, `(x_i > 0)` speaks of every i, and `i = 1, \\dots, n` says which those are."""
    parts = [replace(given, statement=part) for given in conditions for part in conjuncts(given.statement)]
    general = {name for given in parts for name in _general_letters(scope, claim, given.statement)}
    guards = [given for given in parts if given.statement.free & general and not arguments_in(given.statement)]
    found = []
    for given in parts:
        letters = general & given.statement.free
        if letters and given not in guards:
            own = [guard.statement for guard in guards if guard.statement.free & letters]
            found.append(replace(given, statement=quantified(scope, given.statement, letters, own)))
        if letters <= claim.free:
            found.append(given)
    return found + _whole_indices(scope, claim, found)


def _general_letters(scope: Scope, claim: Node, condition: Node) -> Iterator[str]:
    """Its indices, and the arguments of a function that the claim integrates. The a of `f(a) = 0` is one point."""
    bound = {node.name for node in parts_of(claim, *BINDERS - {Op.DIFF})}
    integrated = {node.name for node in claim.parts if node.op == Op.CALL and node.free & bound}
    is_integrated = any(node.op == Op.CALL and node.name in integrated for node in condition.parts)
    for name in arguments_in(condition):
        is_open = name not in claim.free and not scope.knows(name)
        is_index, is_plain = name in scope.usage.slots, name.lstrip("\\").isalpha()
        if (is_index or is_integrated) and (name in bound or (is_open and (is_index or is_plain))):
            yield name


def _whole_indices(scope: Scope, claim: Node, conditions: list[Given]) -> list[Given]:
    """`1 \\le k \\le K` does not say that an index is an integer, and need not."""
    statements = {given.statement for given in conditions}
    spoken = claim.free & frozenset[str]().union(*(statement.free for statement in statements))
    letters = [name for name in sorted(spoken) if scope.is_index(name) and name in scope.usage.slots]
    wholes = [apply(Op.MEMBER, var(name), INTEGERS) for name in letters if not scope.knows(name)]
    return [Given(whole, latex(whole)) for whole in wholes if whole not in statements]


def quantified(scope: Scope, statement: Node, letters: Collection[str], guards: Iterable[Node]) -> Node:
    """The statement for all values of the letters that meet the guards."""
    left = [part for guard in guards for part in conjuncts(guard)]
    domains = {letter: _take_domain(scope, letter, statement, left, letters) for letter in sorted(letters)}
    if not letters:
        return apply(Op.IMPLIES, joined(Op.AND, left), statement) if left else statement
    for letter, domain in reversed(domains.items()):
        statement, left = bind(Op.ALL, letter, statement, domain, joined(Op.AND, left)), []
    return statement


def _take_domain(scope: Scope, letter: str, statement: Node, guards: list[Node], letters: Collection[str]) -> Node:
    """The range of an index, whose bounds then leave the guards."""
    whole = apply(Op.MEMBER, var(letter), INTEGERS)
    if whole not in guards and not (scope.is_index(letter) and any(letter in guard.free for guard in guards)):
        shaped = scope.declarations[letter].values if scope.shape(letter) and letter in scope.declarations else None
        return shaped or natural_domain(scope, letter, statement) or REALS
    ends = {r"\ge": -INFINITY, r"\le": INFINITY}
    for guard in [*guards]:
        subject, end = guard.args if guard.op == Op.REL else (guard, guard)
        sign = guard.name
        if end == var(letter) and sign == r"\le":
            subject, end, sign = end, subject, r"\ge"
        is_bound = subject == var(letter) and sign in ends and end.free.isdisjoint(letters)
        if is_bound and ends[sign].has(Op.INFINITY):
            ends[sign] = end
            guards.remove(guard)
    guards[:] = [guard for guard in guards if guard != whole]
    return apply(Op.RANGE, *ends.values())
