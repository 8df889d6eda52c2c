"""Read a line that is taken for granted, a given or a hypothesis, together with its range."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import Node
from kenzan.meaning.givens import declarations
from kenzan.meaning.givens.conditions import Clause, quantified
from kenzan.meaning.givens.context import within_ranges
from kenzan.meaning.joints import is_density
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.rows.steps import Assumption
from kenzan.meaning.scope import Given, Reader
from kenzan.meaning.statements import read_statement
from kenzan.meaning.trees import arguments_in
from kenzan.syntax import phrases
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import Row, ink, is_relation
from kenzan.syntax.displays import statements_in
from kenzan.syntax.notes import read_line
from kenzan.syntax.tokens import Token, Tokens, texts

IID = re.compile(r"i\.? ?i\.? ?d\.?|独立同(?:一)?分布", re.I)


def given_rows(tokens: Tokens) -> list[Row]:
    """The statements of one line of `given:`, with their brackets paired."""
    if dollar := next((token for token in tokens if token.text == "$"), None):
        raise Fault(dollar, "rows.dollar-in-given")
    rows = read_line(tokens, lists_statements=True) if ink(tokens) else []
    rows = [replace(row, tokens=part) for row in rows for part in statements_in(row.tokens, (";", r"\quad"))]
    for row in rows:
        if not row.tokens:
            raise Fault(tokens[0], "rows.only-notes")
        row.tokens = [_as_given(token, row) for token in nest(row.tokens)]
        if sign := next((token for token in (row.tokens[0], row.tokens[-1]) if token.text == ":="), None):
            raise Fault(sign, "rows.half-a-definition", sign=sign.text)
        if any(token.kind == "text" for token in row.tokens):
            row.tokens = phrases.in_symbols(row.tokens) or row.tokens
        for remark in row.remarks:
            words = phrases.wording(remark)
            if phrases.RESTRICTS.search(words) or phrases.DENIES.search(words) or any(map(is_relation, remark)):
                raise Fault(remark[0], "rows.condition-in-words", words=words)
    return rows


def _as_given(token: Token, row: Row) -> Token:
    if token.text == r"\sim" and any(IID.fullmatch(phrases.wording(remark)) for remark in row.remarks):
        return token.instead(token.text, "sign", [token.instead("iid", "text")])
    return replace(token, text=":=") if token.text == r"\equiv" else token


def grant(parser: Reader, tokens: Tokens, text: str, conditions: Sequence[Clause]) -> None:
    """Add a line to the scope's givens, for all the values that its conditions allow."""
    scope, stated = parser.scope, [clause.tokens for clause in conditions if clause.tokens]
    if not conditions or ":=" in texts(tokens):
        declarations.constrain(parser, tokens, text, stated)
        return
    local = [each for clause in conditions for each in clause.letters if clause.for_all or not scope.knows(each)]
    inner = parser.within(tokens, *local)
    guards = [read_statement(inner, each) for each in stated]
    count = len(scope.givens)
    declarations.constrain(inner, tokens, text)
    ranged = {letter for clause in conditions if clause.for_all for letter in clause.letters}
    shapes = Shapes(scope.declarations, tokens[0].offset)
    for index, given in enumerate(scope.givens[count:], count):
        written = given.written or given.statement
        letters = (inner.bound - parser.bound) & (arguments_in(written) | ranged & written.free)
        own = [guard for guard in guards if guard.free & letters or not guard.free & ranged]
        statement = quantified(scope, written, letters, own)
        scope.givens[index] = replace(given, statement=shapes.settle(statement), written=statement)


def suppose(parser: Reader, tokens: Tokens, text: str, conditions: Sequence[Clause]) -> Assumption:
    """Read a hypothesis like a given, but keep it out of the scope: it holds for one section only."""
    scope = parser.scope
    count, before = len(scope.givens), dict(scope.declarations)
    try:
        grant(parser, tokens, text, conditions)
        kinds = [entry for name, entry in scope.declarations.items() if _says_more(entry, before.get(name))]
        supposed = [given for given in scope.givens[count:] if given.text == text]
    finally:
        scope.givens[count:] = [given for given in scope.givens[count:] if given.text != text]
    for entry in kinds:
        del scope.declarations[entry.name]
    scope.declarations |= before
    return Assumption(tuple(supposed), tuple(kinds))


def _says_more(entry: Declaration, before: Declaration | None) -> bool:
    return entry != before and bool(before or entry.law or entry.values.op == Op.MATRICES)


def relates_densities(statement: Node) -> bool:
    """Such as a factorisation, which holds for all arguments. With a derivative it is an equation for a parameter."""
    is_equation = statement.op == Op.REL and statement.name == "=" and not statement.has(Op.DIFF, Op.GRADIENT)
    return is_equation and all(any(map(is_density, side.parts)) for side in statement.args)


def generalised(parser: Reader, statement: Node, text: str, conditions: Sequence[Clause]) -> Assumption:
    """An equation that is being solved holds for every index, but only at the unknown: `f'(x) = 0` is no identity."""
    scope = parser.scope
    stated = [Given(read_statement(parser, clause.tokens), "") for clause in conditions if clause.tokens]
    statement, implied = within_ranges(statement, scope, stated)
    ranged = {letter for clause in conditions if clause.for_all for letter in clause.letters} & statement.free
    ranged |= {
        name for each in implied for name in each.statement.free if scope.is_index(name) and not scope.knows(name)
    }
    guards = [given.statement for given in (*stated, *implied)]
    unknowns = {name for name in statement.free if name not in scope.usage.slots or scope.knows(name)}
    if relates_densities(statement):
        unknowns = set()
    fixed = frozenset(unknowns.union(ranged, *(guard.free for guard in guards)))
    whole = quantified(scope, declarations.for_all(scope, statement, fixed), ranged, guards)
    return Assumption((Given(whole, text),))
